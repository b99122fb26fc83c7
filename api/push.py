"""Publishing a workspace's resources in an outside SPARQL store."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import msgspec

from ..errors import NotFoundError
from ..kg.embedded import EmbeddedStore
from ..kg.remote import catalogue
from ..kg.remote_http import Endpoint
from ..kg.remote_rows import WholeRows
from ..kg.remote_writer import RemoteWriter, graph_of
from ..kg.resource import Resource, missing_resource
from ..progress import Progress
from .hints import EMPTY


class Pushed(NamedTuple):
    """What became of one resource, and its named graph."""

    resource: str
    rules: int
    outcome: Literal["added", "replaced", "unchanged"]
    graph: str


def _writer(url: str, update_url: str | None, progress: Progress) -> RemoteWriter:
    return RemoteWriter(Endpoint.at(url), Endpoint.at(update_url or url), progress)


def push(
    store: EmbeddedStore,
    url: str,
    names: Iterable[str],
    update_url: str | None,
    force: bool,
    progress: Progress,
) -> list[Pushed]:
    """Upload the named resources of a snapshot, or all of them. One that is there already needs `force`."""
    writer = _writer(url, update_url, progress)
    if store.snapshot is None or not store.snapshot.contents.resources:
        raise NotFoundError(EMPTY)
    local = {resource.name: resource for resource in store.snapshot.contents.resources}
    chosen = list(dict.fromkeys(names)) or list(local)
    for name in chosen:
        if name not in local:
            raise missing_resource(name, local)
    there = {entry.graph: entry.description for entry in catalogue(WholeRows(Endpoint.at(url)))}
    done = []
    for name in chosen:
        resource, graph = local[name], graph_of(name).value
        if graph in there and not force and msgspec.json.decode(there[graph], type=Resource) == resource:
            done.append(Pushed(name, resource.size, "unchanged", graph))
        else:
            writer.put(resource, store.snapshot.folder)
            done.append(Pushed(name, resource.size, "replaced" if graph in there else "added", graph))
    return done


def unpush(url: str, name: str, update_url: str | None, progress: Progress) -> None:
    """Take a resource out of an outside store."""
    if not _writer(url, update_url, progress).remove(name):
        raise NotFoundError(f"{url} has no resource named {name!r}. See: lexent --endpoint {url} resources")
