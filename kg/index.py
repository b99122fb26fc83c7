"""Adding a resource's triples to an Oxigraph store, and taking them out."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import pyoxigraph as ox

from ..ontology.vocabulary import RESOURCE, TURTLE_PREFIXES, expand, slug
from ..progress import Progress
from ..queries.binding import bind
from .dumps import read_glosses, read_groups
from .priors import rate
from .resource import Resource
from .triples import RuleWriter, describe

# Oxigraph sorts a whole bulk load in memory, so it gets a bounded piece at a time.
_CHUNK_CHARACTERS = 24_000_000
_LOADERS = 2
_DELETE_BATCH = 5000


def resource_turtle(
    resource: Resource, folder: Path, progress: Progress, task: str = "Indexing"
) -> Iterator[str]:
    """The statements of a resource whose dump is in `folder`, a few at a time."""
    writer = RuleWriter(resource.name)
    yield describe(resource)
    with progress.task(f"{task} {resource.name}", resource.size, "rules") as advance:
        for group in read_groups(folder, resource.digest):
            yield writer.rules(rate(group, resource.name, resource.scores_are_counts))
            advance(len(group))
    yield from writer.glosses(read_glosses(folder, resource.digest))


def documents(statements: Iterable[str], characters: int = _CHUNK_CHARACTERS) -> Iterator[bytes]:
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


def add(store: ox.Store, resource: Resource, folder: Path, progress: Progress) -> None:
    """Index a resource from its dump."""
    running: deque[Future[None]] = deque()
    with ThreadPoolExecutor(_LOADERS) as pool:
        for document in documents(resource_turtle(resource, folder, progress)):
            if len(running) == _LOADERS:
                running.popleft().result()
            running.append(pool.submit(store.bulk_load, document, ox.RdfFormat.TURTLE, lenient=True))
        for load in running:
            load.result()


def delete(store: ox.Store, resource: Resource, progress: Progress) -> None:
    """Take out a resource, with the terms and senses that no other has."""
    node = ox.NamedNode(RESOURCE + slug(resource.name))
    for tie, update in ("lx:resource", "delete_rules"), ("void:inDataset", "delete_shared"):
        found = store.query(bind("members", property=ox.NamedNode(expand(tie)), resource=node))
        assert isinstance(found, ox.QuerySolutions)
        members = [row[0] for row in found]
        with progress.task(f"Removing {resource.name}", len(members)) as advance:
            for start in range(0, len(members), _DELETE_BATCH):
                batch = members[start : start + _DELETE_BATCH]
                store.update(bind(update, nodes=batch, resource=node))
                advance(len(batch))
    store.update(bind("delete_resource", resource=node))
