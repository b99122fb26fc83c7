"""Putting resources into an outside store and taking them out, in SPARQL updates of bounded size."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import pyoxigraph as ox

from ..errors import EndpointError
from ..ontology.owl import ontology_ntriples
from ..ontology.vocabulary import RESOURCE, SENSE, TERM, expand, slug
from ..plurals import counted
from ..progress import Progress
from ..queries.binding import bind
from .index import documents, resource_turtle
from .remote import FORMAT, LEASE_SECONDS, ONTOLOGY, SHARED
from .remote_http import Endpoint
from .resource import Resource

# Virtuoso refuses an INSERT DATA of a few thousand triples, and a transaction above 50 MB.
_INSERT_BATCH = 1000
_DELETE_BATCH = 20_000  # the LIMIT of remote_clear.rq

_DESCRIPTION, _RHS, _IN_DATASET = (
    ox.NamedNode(expand(name)) for name in ("lx:description", "lx:rhs", "void:inDataset")
)


def graph_of(name: str) -> ox.NamedNode:
    """A resource's named graph, which has the resource's own IRI."""
    return ox.NamedNode(RESOURCE + slug(name))


class RemoteWriter:
    """Changes a store that takes queries at one address and updates at the same or another."""

    def __init__(self, queries: Endpoint, updates: Endpoint, progress: Progress) -> None:
        self._queries, self._updates, self._progress = queries, updates, progress

    def put(self, resource: Resource, folder: Path) -> None:
        """Upload a resource from its dump in `folder`, in place of any of that name."""
        graph, ontology = graph_of(resource.name), ox.NamedNode(ONTOLOGY)
        self.remove(resource.name)
        self._clear(ontology)
        version = ox.Triple(ontology, ox.NamedNode(expand("lx:format")), ox.Literal(FORMAT))
        axioms = (quad.triple for quad in ox.parse(ontology_ntriples(), ox.RdfFormat.N_TRIPLES))
        self._insert((ontology, triple) for triple in [version, *axioms])
        description: list[tuple[ox.NamedNode, ox.Triple]] = []

        def placed() -> Iterator[tuple[ox.NamedNode, ox.Triple]]:
            shared = ox.NamedNode(SHARED)
            for document in documents(
                resource_turtle(resource, folder, self._progress, "Uploading"), 1 << 18
            ):
                for quad in ox.parse(document, ox.RdfFormat.TURTLE, lenient=True):
                    if quad.predicate == _DESCRIPTION:
                        description.append((graph, quad.triple))
                    elif quad.predicate != _IN_DATASET and str(quad.subject).startswith((TERM, SENSE), 1):
                        yield shared, quad.triple
                    else:
                        yield graph, quad.triple

        self._insert(placed())
        if (stored := self._count(graph, only=_RHS)) != resource.size:
            raise EndpointError(
                f"{self._queries.url} has {stored:,} of the {resource.size:,} rules of {resource.name} after the "
                "upload, so it was not published. Check that updates and queries go to the same store."
            )
        self._insert(description)

    def remove(self, name: str) -> bool:
        """Delete a resource, or what an unfinished push left of it, and say whether there was anything."""
        graph = graph_of(name)
        if not self._count(graph):
            return False
        self._clear(graph, only=_DESCRIPTION)
        time.sleep(LEASE_SECONDS)
        self._clear(graph, f"Removing {name}")
        self._clear(ox.NamedNode(SHARED), "Removing unused terms", unless=_IN_DATASET)
        return True

    def _insert(self, triples: Iterable[tuple[ox.NamedNode, ox.Triple]]) -> None:
        stream = iter(triples)
        while batch := list(islice(stream, _INSERT_BATCH)):
            by_graph: defaultdict[ox.NamedNode, list[str]] = defaultdict(list)
            for graph, triple in batch:
                by_graph[graph].append(f"{triple} .\n")
            blocks = (f"GRAPH {graph} {{\n{''.join(lines)}}}" for graph, lines in by_graph.items())
            self._updates.update(f"INSERT DATA {{ {' '.join(blocks)} }}")

    def _count(
        self, graph: ox.NamedNode, only: ox.NamedNode | None = None, unless: ox.NamedNode | None = None
    ) -> int:
        query = bind("remote_count", graph=graph, only=only, unless=unless)
        return sum(int(row["triples"].value) for row in self._queries.select(query, {}).results.bindings)

    def _clear(
        self,
        graph: ox.NamedNode,
        task: str = "Preparing",
        only: ox.NamedNode | None = None,
        unless: ox.NamedNode | None = None,
    ) -> None:
        """Delete a graph's triples: those with the property `only`, or about nodes that lack `unless`."""
        update = bind("remote_clear", graph=graph, only=only, unless=unless)
        left = self._count(graph, only, unless)
        with self._progress.task(task, left, "triples") as advance:
            while left:
                for start in range(0, left, _DELETE_BATCH):
                    self._updates.update(update)
                    advance(min(_DELETE_BATCH, left - start))
                before, left = left, self._count(graph, only, unless)
                if left >= before:
                    raise EndpointError(
                        f"{self._queries.url} still has {counted(left, 'triple')} in {graph} after they were deleted. "
                        "Check that updates and queries go to the same store."
                    )
