"""Adding a resource's triples to an Oxigraph store, and taking them out."""

import io
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import IO, cast

import pyoxigraph as ox

from ..ontology.vocabulary import RESOURCE, TERM, TURTLE_PREFIXES, expand, slug
from ..progress import Progress
from ..queries.binding import bind
from .bundles import holder
from .dumps import read_glosses, read_groups
from .priors import rate
from .resource import Resource
from .triples import RuleWriter, describe

_DELETE_BATCH = 250


def resource_turtle(
    resource: Resource, folder: Path, progress: Progress, task: str, scratch: Path | None = None
) -> Iterator[str]:
    """The statements of a resource whose dump is in `folder`, a few at a time."""
    writer = RuleWriter(resource.name, scratch)
    yield describe(resource)
    with progress.task(f"{task} {resource.name}", resource.size, "rules") as advance:
        for group in read_groups(folder, resource.digest):
            yield writer.rules(rate(group, resource.name, resource.scores_are_counts))
            advance(len(group))
    yield from writer.rest(read_glosses(folder, resource.digest))


def documents(statements: Iterable[str], characters: int = 1 << 20) -> Iterator[bytes]:
    """Turtle statements, gathered into whole documents of about this size."""
    held, size = [TURTLE_PREFIXES], 0
    for text in statements:
        held.append(text)
        size += len(text)
        if size >= characters:
            yield "".join(held).encode()
            held, size = [TURTLE_PREFIXES], 0
    yield "".join(held).encode()


def add_ontology(store: ox.Store) -> None:
    from ..ontology.owl import ontology_ntriples

    store.load(ontology_ntriples(), ox.RdfFormat.N_TRIPLES)


class _Stream(io.RawIOBase):
    """Documents as one file. Oxigraph would report an error in making them, or Ctrl-C, as one of its own."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._piece = pieces, io.BytesIO()
        self.error: BaseException | None = None

    def read(self, size: int = -1) -> bytes:
        try:
            if not (data := self._piece.read(size)):
                self._piece = io.BytesIO(next(self._pieces, b""))
                data = self._piece.read(size)
        except BaseException as error:
            self.error = error
            raise
        return data


def add(store: ox.Store, resource: Resource, folder: Path, progress: Progress) -> None:
    """Index a resource from its dump."""
    # One load adds all its files at the end. After each of several, the store would compact itself again.
    stream = _Stream(documents(resource_turtle(resource, folder, progress, "Indexing", folder / "sorter")))
    try:
        store.bulk_load(cast("IO[bytes]", stream), ox.RdfFormat.TURTLE, lenient=True)
    finally:
        if stream.error:
            raise stream.error from None


def _delete_some(store: ox.Store, update: str, resource: ox.NamedNode, nodes: list[ox.NamedNode]) -> int:
    store.update(bind(update, nodes=nodes, resource=resource))
    return len(nodes)


def delete(store: ox.Store, resource: Resource, progress: Progress) -> None:
    """Take out a resource, with the terms and senses that no other has."""
    node = ox.NamedNode(RESOURCE + slug(resource.name))
    for tie, update in ("lx:resource", "delete_rules"), ("void:inDataset", "delete_shared"):
        found = store.query(bind("members", property=ox.NamedNode(expand(tie)), resource=node, limit=None))
        assert isinstance(found, ox.QuerySolutions)
        members = [row[0] for row in found]
        terms = [member.value for member in members if member.value.startswith(TERM)]
        members += [ox.NamedNode(holder(resource.name, term)) for term in terms]
        batches = [members[start : start + _DELETE_BATCH] for start in range(0, len(members), _DELETE_BATCH)]
        with (
            progress.task(f"Removing {resource.name}", len(members)) as advance,
            ThreadPoolExecutor(os.cpu_count()) as pool,
        ):
            for size in pool.map(partial(_delete_some, store, update, node), batches):
                advance(size)
    store.update(bind("delete_resource", resource=node))
