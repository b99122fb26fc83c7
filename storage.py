"""What every stored thing shares: safe names, format versions, one writer, all-or-nothing files."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError, StorageError
from .progress import SILENT, Progress

_NAME = re.compile(r"\w[\w.-]{0,63}")


def check_name(kind: str, name: str) -> str:
    """Return `name` if it is safe as a file name, inside an IRI and inside a selection."""
    if not _NAME.fullmatch(name) or name.endswith("."):
        raise InputError(
            f"{name!r} cannot name a {kind}. Use up to 64 letters, digits, '-', '_' and '.', "
            "starting with a letter or digit."
        )
    return name


def check_version(what: str, found: int, supported: int) -> None:
    """Refuse data that a later release wrote, before anything reads or changes it."""
    if found > supported:
        raise StorageError(
            f"{what} has format version {found}, and this lexent reads up to version {supported}. "
            "Upgrade lexent to open it."
        )


@contextmanager
def writer_lock(path: Path, what: str, progress: Progress = SILENT) -> Iterator[None]:
    """Be the only writer of `what`, waiting for any other. The lock ends with its process."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress.note(f"Another lexent process is writing {what}. Waiting for it to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def sync_file(path: Path) -> None:
    """Force a finished file onto the disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        # A pipe or device cannot be swapped, and a folder fails with its own error.
        yield path
        return
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    path = path.resolve()
    draft = path.with_name(f".draft-{os.getpid()}-{path.name}")
    try:
        yield draft
        sync_file(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
