"""Changing the graph. Every change builds the next snapshot aside, so a failure leaves the last one whole."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph as ox

from ..errors import InputError, StorageError
from ..progress import Progress
from ..storage import check_name, reason, writer_lock
from . import index, snapshots
from .dumps import dump_files
from .embedded import INDEX_VERSION, open_index
from .resource import Resource, Source, missing_resource
from .selection import ALIASES
from .snapshots import Snapshot
from .staging import stage

#: Deleting a rule from the index costs about as much as indexing this many.
_DELETE_COST = 2
#: Compaction rewrites the whole index, so it waits for a change of at least this share.
_WORTH_COMPACTING = 0.2
#: From this many rules, a third of the disk is worth a second compaction.
_WORTH_COMPRESSING = 2_000_000


class _Change:
    """A draft snapshot, and the snapshot that it follows."""

    def __init__(self, draft: Path, last: Snapshot | None, progress: Progress) -> None:
        self.draft, self.last, self.progress = draft, last, progress
        self.before = last.contents.resources if last else []

    def commit(self, dropped: str | None = None, added: Resource | None = None, afresh: bool = False) -> None:
        kept = [resource for resource in self.before if resource.name != dropped]
        if self.last:
            for resource in kept:
                for file in dump_files(self.last.folder, resource.digest):
                    _share(file, self.draft / file.name)
        resources = sorted([*kept, added] if added else kept, key=lambda resource: resource.name)
        self._index(resources, afresh)
        snapshots.publish(self.draft, snapshots.Contents(snapshots.FORMAT, INDEX_VERSION, resources))

    def _index(self, resources: list[Resource], afresh: bool) -> None:
        gone = [resource for resource in self.before if resource not in resources]
        new = [resource for resource in resources if resource not in self.before]
        folder = self.draft / "index"
        reuse = not afresh and _DELETE_COST * _size(gone) < _size(resources) - _size(new)
        if reuse and self.last and (last := open_index(self.last)) is not None:
            last.backup(folder)
            del last
        else:
            gone, new, afresh = [], resources, True
        store = ox.Store(folder)
        try:
            for resource in gone:
                index.delete(store, resource, self.progress)
            for resource in new:
                index.add(store, resource, self.draft, self.progress)
            if afresh:
                # RocksDB compresses only what it merges into a large level that is there already. The ontology's
                # keys fall all over that level, so adding them afterwards has it written again.
                if _size(new) >= _WORTH_COMPRESSING:
                    with self.progress.task("Ordering the index"):
                        store.optimize()
                index.add_ontology(store)
            store.flush()
            if _size(new) >= _WORTH_COMPACTING * _size(resources):
                with self.progress.task("Compacting the index"):
                    store.optimize()
        finally:
            # Dropping the last reference is the only way to close a store.
            del store


def _size(resources: list[Resource]) -> int:
    return sum(resource.size for resource in resources)


def _share(source: Path, target: Path) -> None:
    if not target.exists():
        try:
            target.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, target)


@contextmanager
def _changing(root: Path, progress: Progress) -> Iterator[_Change]:
    try:
        with writer_lock(root / snapshots.LOCK, "the graph", progress), snapshots.drafting(root) as draft:
            change = _Change(draft, snapshots.open_current(root), progress)
            try:
                yield change
            finally:
                change.last = None
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"The graph in {root} could not be changed: {reason(error)}. It is as it was. "
            "Check that the disk has room (up to 2 KB a rule while loading) and that you may write there."
        ) from error


def put(root: Path, source: Source, plan: Resource, progress: Progress) -> Resource:
    """Store a source's rules as the resource that `plan` names and restricts, in place of any of that name."""
    check_name("resource", plan.name)
    if plan.name in ALIASES:
        raise InputError(f"{plan.name} already stands for {ALIASES[plan.name]}. Choose another --name.")
    with _changing(root, progress) as change:
        resource = stage(source, plan, change.draft, progress)
        if not resource.size:
            reasons = "".join(f" Skipped {count:,}: {why}." for why, count in resource.skipped.items())
            limits = " Check --only-rhs." if plan.only_rhs is not None else ""
            raise InputError(
                f"{resource.origin or plan.name} gave no rules, so the graph is unchanged.{reasons}{limits}"
            )
        change.commit(dropped=plan.name, added=resource)
    return resource


def remove(root: Path, name: str, progress: Progress) -> None:
    """Delete a resource."""
    with _changing(root, progress) as change:
        names = [resource.name for resource in change.before]
        if name not in names:
            raise missing_resource(name, names)
        change.commit(dropped=name)


def reindex(root: Path, progress: Progress, only_if_needed: bool = False) -> None:
    """Build the index again from the dumps."""
    with _changing(root, progress) as change:
        if not (only_if_needed and change.last and open_index(change.last) is not None):
            change.commit(afresh=True)
