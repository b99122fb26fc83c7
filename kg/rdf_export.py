"""Chosen rules as a whole RDF document: the ontology, the rules, their terms and senses, and their resources."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from operator import attrgetter
from typing import BinaryIO

import pyoxigraph as ox
from msgspec.structs import replace

from ..ontology.vocabulary import PREFIXES
from .index import documents
from .reader import Reader
from .resource import Resource
from .rule import Rule
from .triples import RuleWriter, describe

FORMATS = {"ntriples": ox.RdfFormat.N_TRIPLES, "turtle": ox.RdfFormat.TURTLE}
_RULES_AT_A_TIME = 10_000


def statements(
    reader: Reader, rules: Iterable[Rule], counts: defaultdict[str, Counter[str]]
) -> Iterator[str]:
    """Turtle statements for rules and what they refer to. `counts` gathers each resource's rules by relation."""
    writers: dict[str, RuleWriter] = {}
    senses: defaultdict[str, set[str]] = defaultdict(set)
    rest = iter(rules)
    while batch := sorted(islice(rest, _RULES_AT_A_TIME), key=attrgetter("resource", "rhs", "lang")):
        for name, same in groupby(batch, attrgetter("resource")):
            own = list(same)
            counts[name].update(rule.relation for rule in own)
            senses[name].update(
                sense for rule in own for pair in rule.senses for sense in (pair.lhs, pair.rhs)
            )
            yield (writers.get(name) or writers.setdefault(name, RuleWriter(name))).rules(own)
    for name, writer in writers.items():
        yield from writer.rest(reader.glosses(senses[name]).items())
        # A chain through several resources belongs to none that is loaded.
        whole = reader.resources.get(name) or Resource(name=name, method="chains")
        yield describe(replace(whole, relations=dict(counts[name].most_common())))


def write_rdf(reader: Reader, rules: Iterable[Rule], file: BinaryIO, format: str) -> int:
    """Write the document in one of `FORMATS`, and return the number of rules."""
    from ..ontology.owl import ontology_ntriples

    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def quads() -> Iterator[ox.Quad]:
        yield from ox.parse(ontology_ntriples(), ox.RdfFormat.N_TRIPLES)
        for document in documents(statements(reader, rules, counts)):
            yield from ox.parse(document, ox.RdfFormat.TURTLE, lenient=True)

    ox.serialize(quads(), file, FORMATS[format], prefixes=PREFIXES)
    return sum(relations.total() for relations in counts.values())
