"""Checking stored rules against the SHACL shapes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyoxigraph as ox
import pyshacl
import rdflib
from rdflib.namespace import SH

from ..ontology.shapes import shapes_turtle
from ..ontology.vocabulary import RESOURCE, expand, slug
from ..plurals import counted
from ..progress import Progress
from ..queries.binding import bind
from .resource import Resource
from .store import N_TRIPLES, SPARQL_JSON, Store

_BATCH = 500
_TIMEOUT = 600.0


class Validation(NamedTuple):
    """The result for one resource: how many of its rules were checked, and what is wrong."""

    resource: str
    rules: int
    checked: int
    problems: list[str]


def validate(store: Store, resource: Resource, sample: int | None, progress: Progress) -> Validation:
    """Count a resource's rules, and check them all or the first `sample`, with the terms and senses they name.

    The embedded store orders rules by a hash, so its first ones are a fair sample.
    """
    node = ox.NamedNode(RESOURCE + slug(resource.name))
    size = sum(int(row["rules"].value) for row in store.select(bind("count_rules", resource=node)))
    problems = []
    if size != resource.size:
        problems.append(f"The store has {counted(size, 'rule')}, and the description says {resource.size:,}.")
    query = bind("members", property=ox.NamedNode(expand("lx:resource")), resource=node, limit=sample)
    chosen = sorted(row["node"].value for row in store.select(query))
    shapes = rdflib.Graph().parse(data=shapes_turtle(), format="turtle")
    with progress.task(f"Validating {resource.name}", len(chosen), "rules") as advance:
        for start in range(0, len(chosen), _BATCH):
            batch = chosen[start : start + _BATCH]
            problems += violations(_around(store, batch, node), shapes)
            advance(len(batch))
    return Validation(resource.name, size, len(chosen), list(dict.fromkeys(problems)))


def _around(store: Store, rules: Sequence[str], resource: ox.NamedNode) -> rdflib.Graph:
    query = bind("neighbourhood", rules=[ox.NamedNode(rule) for rule in rules], resource=resource)
    return rdflib.Graph().parse(data=store.answer(query, _TIMEOUT, SPARQL_JSON, N_TRIPLES).body, format="nt")


def violations(data: rdflib.Graph, shapes: rdflib.Graph) -> Iterator[str]:
    """A line for each way in which `data` breaks the shapes."""
    _, report, _ = pyshacl.validate(data, shacl_graph=shapes, inplace=True)
    for result in report.objects(None, SH.result):
        node, path, message = (
            report.value(result, part) for part in (SH.focusNode, SH.resultPath, SH.resultMessage)
        )
        yield f"{node} {path}: {message}"
