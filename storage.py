"""What every stored thing shares: safe names, format versions, one writer, all-or-nothing files."""

import errno
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError, LexentError, StorageError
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


def reason(error: Exception) -> str:
    """Why a write failed, without the wrapping in which the index libraries report a full disk."""
    usual = map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES))
    text = getattr(error, "strerror", None) or str(error)
    return next((words for words in usual if words in text), text)


@contextmanager
def write_errors(
    what: object, remedy: str = "Check that the disk has room and that you may write there."
) -> Iterator[None]:
    """Report a full or read-only disk as a `StorageError`."""
    try:
        yield
    except (LexentError, BrokenPipeError):
        raise
    except OSError as error:
        raise StorageError(f"Cannot write {what}: {reason(error)}. {remedy}") from error


@contextmanager
def writer_lock(path: Path, what: str, progress: Progress = SILENT) -> Iterator[None]:
    """Be the only writer of `what`, waiting for any other. The lock ends with its process."""
    from filelock import FileLock, Timeout

    with write_errors(f"{what} in {path.parent}"):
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


def tidy_if_idle(lock: Path, tidy: Callable[[], object]) -> None:
    """Call `tidy` as the writer. A busy lock or a read-only folder skips it, since neither stops a reader."""
    from filelock import FileLock

    with suppress(OSError), FileLock(lock, blocking=False):
        tidy()


def delete(path: Path) -> None:
    """Delete a file or folder as far as possible. Windows refuses what a reader has open."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def sync_file(path: Path) -> None:
    """Force a finished file onto the disk."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def swapping(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds.

    A kill leaves a file named `.draft-*` beside it, for the folder's owner to delete.
    """
    draft = _draft(path.parent, path.name)
    try:
        yield draft
        sync_file(draft)
        with suppress(OSError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        delete(draft)
    # The new name must outlast a power cut too. Windows cannot open a folder.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """`swapping` for a file that the user names. It also deletes the drafts of killed runs from that folder."""
    if path.name.startswith(_draft_prefix()):
        # An outer call swaps it, and names the user's file in any error.
        yield path
        return
    with write_errors(path):
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder. Name a file inside it.")
        if path.exists() and not path.is_file():
            # A pipe or device cannot be swapped.
            yield path
            return
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        if path.exists() and not os.access(path, os.W_OK):
            raise StorageError(f"Cannot write {path}: it is read-only. Name another file, or allow writing.")
        target = path.resolve()
        _delete_abandoned(target.parent)
        with swapping(target) as draft:
            yield draft


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield an empty temporary folder. One that a kill leaves behind is deleted by the next call."""
    from tempfile import gettempdir

    folder = _draft(Path(gettempdir()), "scratch")
    _delete_abandoned(folder.parent)
    with write_errors(f"temporary files in {folder.parent}", "Make room there, or set TMPDIR."):
        folder.mkdir(0o700)
        try:
            yield folder
        finally:
            delete(folder)


def is_running(pid: int) -> bool:
    """Whether a process of this machine is still at work."""
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)


def _draft_prefix() -> str:
    from platform import node

    # A folder may be shared with other machines, whose process ids mean nothing here.
    return f".draft-lexent-{zlib.crc32(ascii(node()).encode()):08x}-"


def _draft(folder: Path, name: str) -> Path:
    # The end of the name keeps the suffix, and leaves room within the limit on a name's length.
    return folder / f"{_draft_prefix()}{os.getpid()}-{os.urandom(4).hex()}-{name[-40:]}"


def _delete_abandoned(folder: Path) -> None:
    prefix = _draft_prefix()
    for draft in folder.glob(f"{prefix}*"):
        pid = draft.name.removeprefix(prefix).partition("-")[0]
        if pid.isdecimal() and not is_running(int(pid)):
            delete(draft)
