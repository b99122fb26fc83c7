"""The graph's folder: immutable snapshots, one pointer to the current one, and leases that keep one alive.

current                   the name of the current snapshot
snapshot-*/contents.json  the format version and every resource's description
snapshot-*/*.jsonl.zst    the dumps: each resource's rules and glosses
snapshot-*/index/         the Oxigraph store, which can be rebuilt from the dumps
snapshot-*/lease          an empty database, on which each reader holds a shared lock
"""

import io
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from ..errors import StorageError
from ..storage import check_version, delete, swapping, sync_file
from .resource import Resource

FORMAT = 1
POINTER = "current"
LOCK = "writer.lock"
_PREFIX = "snapshot-"


class Contents(msgspec.Struct):
    """What a snapshot holds. `index` names the way its index was built."""

    format: int
    index: str
    resources: list[Resource]


class _Version(msgspec.Struct):
    format: int


class Snapshot:
    """One state of the graph, which stays on disk for as long as this object lives."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.index = folder / "index"
        # SQLite's locks are the standard library's only shared ones that work on every platform.
        address = f"{(folder / 'lease').absolute().as_uri()}?mode=ro"
        self._lease = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
        self._lease.executescript("BEGIN; SELECT * FROM sqlite_master")
        written = (folder / "contents.json").read_bytes()
        check_version("The graph", msgspec.json.decode(written, type=_Version).format, FORMAT)
        self.contents = msgspec.json.decode(written, type=Contents)

    def __del__(self) -> None:
        with suppress(AttributeError):
            self._lease.close()


def current_name(root: Path) -> str | None:
    """The name of the current snapshot, if anything was ever loaded."""
    try:
        # Every question asks this, and pathlib would take a tenth of a lookup's time over it.
        with io.FileIO(f"{root}/{POINTER}") as pointer:
            return pointer.read(100).decode(errors="replace")
    except FileNotFoundError:
        return None


def open_current(root: Path) -> Snapshot | None:
    """Take a lease on the current snapshot."""
    while (name := current_name(root)) is not None:
        try:
            snapshot = Snapshot(root / name)
        except (OSError, ValueError, sqlite3.Error, msgspec.DecodeError) as error:
            if current_name(root) == name:
                raise StorageError(
                    f"The graph in {root} cannot be opened ({error}). "
                    "Restore that folder from a backup, or delete it and load the resources again."
                ) from error
        else:
            # Only a snapshot that was still current once it was leased is safe from the sweep.
            if current_name(root) == name:
                return snapshot
    return None


@contextmanager
def drafting(root: Path) -> Iterator[Path]:
    """Yield an empty folder for the next snapshot, and sweep it away unless it is published. Hold the lock."""
    import secrets

    sweep(root)
    draft = root / f"{_PREFIX}{secrets.token_hex(6)}"
    draft.mkdir()
    try:
        yield draft
    finally:
        sweep(root)


def publish(draft: Path, contents: Contents) -> None:
    """Make a finished draft the current snapshot, in one step."""
    (draft / "lease").touch()
    (draft / "contents.json").write_bytes(msgspec.json.format(msgspec.json.encode(contents)))
    for path in draft.iterdir():
        if path.is_file():
            sync_file(path)
    with swapping(draft.parent / POINTER) as pointer:
        pointer.write_bytes(draft.name.encode())


def litter(root: Path) -> list[Path]:
    """Old snapshots and unfinished drafts."""
    current = current_name(root)
    found = [path for path in root.glob(f"{_PREFIX}*") if path.name != current]
    if found and not (root / (current or "") / "contents.json").is_file():
        # With the pointer lost, a finished snapshot may be the only copy of the graph.
        found = [path for path in found if not (path / "contents.json").exists()]
    return [*found, *root.glob(".draft-*")]


def sweep(root: Path) -> None:
    """Delete the litter that no reader is using. Hold the lock."""
    for path in litter(root):
        if not _is_leased(path):
            delete(path)


def _is_leased(folder: Path) -> bool:
    if not (folder / "lease").exists():
        return False
    with closing(sqlite3.connect(folder / "lease", timeout=0, isolation_level=None)) as lease:
        try:
            lease.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
