"""The store on this machine: a read-only view of the current snapshot, which follows changes as they land."""

import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

import pyoxigraph as ox

from ..errors import StorageError
from ..progress import Progress
from ..storage import tidy_if_idle
from . import snapshots
from .snapshots import Snapshot
from .store import Answer, Cell, decode_results

if TYPE_CHECKING:
    from .sparql_pool import WorkerPool

#: Raise the first number when the triples or the priors change. An index built another way is rebuilt.
INDEX_VERSION = f"2, Oxigraph {ox.__version__.rpartition('.')[0]}"


def open_index(snapshot: Snapshot) -> ox.Store | None:
    """A snapshot's index, or None if it is missing, damaged or from another version."""
    if snapshot.contents.index == INDEX_VERSION:
        with suppress(OSError, RuntimeError):
            return ox.Store.read_only(str(snapshot.index))
    return None


def _damaged(cause: object) -> StorageError:
    return StorageError(f"The graph's index cannot be read ({cause}). Rebuild it with: lexent reindex")


class EmbeddedStore:
    """One snapshot as a `Store`. With no snapshot, it is the empty graph."""

    def __init__(self, snapshot: Snapshot | None) -> None:
        self.snapshot = snapshot
        self.name = snapshot.folder.name if snapshot else None
        if (index := open_index(snapshot) if snapshot else ox.Store()) is None:
            raise _damaged("it does not open")
        self.index = index

    def select(self, query: str) -> list[dict[str, Cell]]:
        try:
            # Serialising runs without the GIL, and is faster than making a Python object of each term. The solutions
            # get no name, since a traceback would carry them to another thread, which Oxigraph does not survive.
            body = cast("ox.QuerySolutions", self.index.query(query)).serialize(
                format=ox.QueryResultsFormat.JSON
            )
        except (OSError, RuntimeError) as error:
            raise _damaged(error) from error
        return decode_results(body or b"").results.bindings

    @cached_property
    def _workers(self) -> "WorkerPool":
        from .sparql_pool import WorkerPool

        resources = self.snapshot.contents.resources if self.snapshot else []
        langs = sorted({lang for resource in resources for lang in resource.langs})
        return WorkerPool(self.snapshot.index if self.snapshot else None, langs)

    def answer(self, query: str, timeout: float, table_type: str, graph_type: str) -> Answer:
        return self._workers.answer(query, timeout, table_type, graph_type)


class CurrentStore:
    """Call it to get the store of the snapshot that is current in a graph's folder."""

    def __init__(self, root: Path, progress: Progress) -> None:
        self._root, self._progress = root, progress
        self._store: EmbeddedStore | None = None
        self._lock = threading.Lock()

    def __call__(self) -> EmbeddedStore:
        store = self._store
        if store is None or store.name != snapshots.current_name(self._root):
            with self._lock:
                if self._store is None or self._store is store:
                    self._store = self._open()
                store = self._store
            self.tidy()
        return store

    def _open(self) -> EmbeddedStore:
        snapshot = snapshots.open_current(self._root)
        with suppress(StorageError):
            return EmbeddedStore(snapshot)
        from .writer import reindex

        self._progress.note(
            "The graph's index is missing, damaged or from another version. Rebuilding it, once."
        )
        del snapshot
        reindex(self._root, self._progress, only_if_needed=True)
        return EmbeddedStore(snapshots.open_current(self._root))

    def release(self) -> None:
        """Let go of the snapshot. The next call opens the current one."""
        self._store = None

    def tidy(self) -> None:
        """Delete what a killed or finished writer left, unless one is at work."""
        if snapshots.litter(self._root):
            tidy_if_idle(self._root / snapshots.LOCK, lambda: snapshots.sweep(self._root))
