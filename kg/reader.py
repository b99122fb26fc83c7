"""lexent's own questions to one state of a graph. Each is a query in `queries/`, so any store can answer it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeVar

import msgspec
from pyoxigraph import Literal, NamedNode

from ..ontology.vocabulary import RESOURCE, SENSE, expand, slug, term_iri
from ..queries.binding import bind
from . import bundles
from .resource import Resource, missing_resource
from .rule import Rule, Side
from .store import Row, Store

Term = tuple[str, str]
"""A written form and its language."""

T = TypeVar("T")

_TERMS_PER_QUERY = 100
_THREADS = 4


def _terms(rows: Iterable[Row]) -> list[Term]:
    return sorted({(row["label"].value, row["label"].lang) for row in rows})


def read_resources(store: Store) -> dict[str, Resource]:
    """Every resource's description, in order of name."""
    rows = store.select(bind("resources"))
    found = (msgspec.json.decode(row["description"].value, type=Resource) for row in rows)
    return {resource.name: resource for resource in sorted(found, key=lambda resource: resource.name)}


class Reader:
    """Reads rules, terms and descriptions from a store. `names` are the resources that a question is about."""

    def __init__(self, store: Store, resources: dict[str, Resource]) -> None:
        self.store, self.resources = store, resources

    def resource(self, name: str) -> Resource:
        if name not in self.resources:
            raise missing_resource(name, self.resources)
        return self.resources[name]

    def langs(self, names: Collection[str], wanted: str | None) -> list[str]:
        """The languages of these resources that `wanted` covers. `pt` and `pt-br` cover each other; None covers all."""
        langs = sorted({lang for name in names for lang in self.resources[name].langs})
        return [
            lang
            for lang in langs
            if wanted in (None, lang) or lang.startswith(f"{wanted}-") or f"{wanted}".startswith(f"{lang}-")
        ]

    def rules(
        self, side: Side, terms: Sequence[Term], names: Collection[str], relations: Collection[str] | None
    ) -> list[Rule]:
        """The rules that have one of these terms, exactly, on one side."""
        useful = [
            resource
            for resource in map(self.resources.__getitem__, names)
            if relations is None or not resource.relations.keys().isdisjoint(relations)
        ]
        holders = [
            NamedNode(bundles.holder(resource.name, term_iri(term, lang)))
            for term, lang in dict.fromkeys(terms)
            for resource in useful
            if lang in resource.langs
        ]

        def ask(batch: Sequence[NamedNode]) -> list[Rule]:
            rows = self.store.select(bind("rules", holders=batch, side=NamedNode(bundles.PROPERTY[side])))
            found = bundles.unpack(row["bundle"].value for row in rows)
            return found if relations is None else [rule for rule in found if rule.relation in relations]

        return _batched(ask, holders)

    def entries(self, forms: Sequence[Term], names: Collection[str], any_case: bool = False) -> list[Term]:
        """The terms that are written as one of `forms`, or with `any_case`, that are one of them in lower case."""

        def ask(batch: Sequence[Term]) -> list[Row]:
            literals = [Literal(form, language=lang) for form, lang in batch]
            spellings = [NamedNode(expand(name)) for name in ("rdfs:label", "lx:key")[: 1 + any_case]]
            queries = (
                bind("entries", forms=literals, spelling=s, resources=self._among(names)) for s in spellings
            )
            return [row for query in queries for row in self.store.select(query)]

        return _terms(_batched(ask, forms))

    def terms(self, names: Collection[str]) -> list[Term]:
        """Every term."""
        return _terms(
            row for node in _nodes(names) for row in self.store.select(bind("terms", resource=node))
        )

    def glosses(self, senses: Iterable[str]) -> dict[str, str]:
        """The definitions of those senses that have one."""
        named = {SENSE + slug(sense): sense for sense in senses}

        def ask(batch: Sequence[str]) -> Sequence[Row]:
            return self.store.select(bind("glosses", senses=[NamedNode(iri) for iri in batch]))

        found = sorted((named[row["sense"].value], row["gloss"].value) for row in _batched(ask, list(named)))
        return dict(found)

    def _among(self, names: Collection[str]) -> list[NamedNode] | None:
        return None if len(names) == len(self.resources) else _nodes(names)


def _nodes(names: Collection[str]) -> list[NamedNode]:
    return [NamedNode(RESOURCE + slug(name)) for name in sorted(names)]


Item = TypeVar("Item")


def _batched(ask: Callable[[Sequence[Item]], Sequence[T]], items: Sequence[Item]) -> list[T]:
    """Ask about a long list in batches, several at a time, since stores work without the GIL."""
    if len(items) <= _TERMS_PER_QUERY:
        return list(ask(items)) if items else []
    from concurrent.futures import ThreadPoolExecutor

    batches = (items[start : start + _TERMS_PER_QUERY] for start in range(0, len(items), _TERMS_PER_QUERY))
    with ThreadPoolExecutor(_THREADS) as pool:
        return [found for answer in pool.map(ask, batches) for found in answer]
