"""Rules in lexent's own vocabulary, as its RDF exports hold them.

The flat triples are the truth, so a file that was edited or made by CONSTRUCT loads as it reads. Bundles
only supply the evidence that they leave out.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import unquote

import pyoxigraph as ox

from ..errors import InputError, StorageError
from ..kg import bundles
from ..kg.resource import Provenance, Source
from ..kg.rule import UNRATED, Rule, SensePair, normal_term
from ..ontology.vocabulary import LX, RESOURCE, SENSE, TERM, expand, term_iri
from ..storage import scratch_folder

Facts = dict[str, list[ox.NamedNode | ox.BlankNode | ox.Literal]]
Bundled = dict[tuple[str, str, str], Rule]
"""The rules of one right side, by left side, relation and part of speech."""

_RHS = ox.NamedNode(f"{LX}rhs")
_DEFINITION = ox.NamedNode(expand("skos:definition"))


def is_own(triple: ox.Triple | ox.Quad) -> bool:
    """Whether a triple shows that its file holds lexent's rules."""
    return triple.predicate == _RHS


def from_triples(quads: Iterable[ox.Quad], path: Path) -> Source:
    """The rules among the statements that were parsed from `path`."""
    glosses: dict[str, str] = {}

    def rules() -> Iterator[Rule]:
        # A file's statements come in any order and may outgrow memory, so they are joined on disk.
        with scratch_folder() as folder:
            store = ox.Store(folder)
            store.bulk_extend(quads)
            # The rules of one right side come together.
            bundled = lru_cache(64)(partial(_bundled, store))
            for quad in store.quads_for_pattern(None, _RHS, None):
                try:
                    yield _rule(store, _facts(store, quad.subject), bundled)
                except (LookupError, ValueError, AttributeError, StorageError) as error:
                    problem = f"it lacks {error}" if isinstance(error, KeyError) else error
                    raise InputError.at(
                        path, None, f"the rule {quad.subject} cannot be read: {problem}"
                    ) from None
            for quad in store.quads_for_pattern(None, _DEFINITION, None):
                glosses[_sense(quad.subject)] = str(getattr(quad.object, "value", ""))

    return Source(rules(), Provenance(origin=path.name), glosses)


def _facts(store: ox.Store, node: object) -> Facts:
    facts: Facts = {}
    if isinstance(node, ox.NamedNode | ox.BlankNode):
        for quad in store.quads_for_pattern(node, None, None):
            if not isinstance(quad.object, ox.Triple):
                facts.setdefault(quad.predicate.value.removeprefix(LX), []).append(quad.object)
    return facts


def _sense(node: object) -> str:
    return unquote(str(getattr(node, "value", "")).removeprefix(SENSE))


def _term(store: ox.Store, node: ox.NamedNode | ox.BlankNode | ox.Literal) -> tuple[str, str]:
    if node.value.startswith(TERM):
        lang, _, written = node.value.removeprefix(TERM).partition(":")
        return unquote(written), lang
    label = node if isinstance(node, ox.Literal) else _facts(store, node)[expand("rdfs:label")][0]
    return label.value, getattr(label, "language", None) or "en"


def _bundled(store: ox.Store, resource: str, rhs: str, lang: str) -> Bundled:
    holder = bundles.holder(unquote(resource.removeprefix(RESOURCE)), term_iri(normal_term(rhs), lang))
    packed = _facts(store, ox.NamedNode(holder)).get("rhsBundle", ())
    return {(rule.lhs, rule.relation, rule.pos): rule for rule in bundles.unpack(one.value for one in packed)}


def _rule(store: ox.Store, facts: Facts, bundled: Callable[[str, str, str], Bundled]) -> Rule:
    def values(name: str) -> list[str]:
        return sorted(node.value.removeprefix(LX) for node in facts.get(name, ()))

    (lhs, _), (rhs, lang) = _term(store, facts["lhs"][0]), _term(store, facts["rhs"][0])
    relation, pos = (values("relation") or ["untyped"])[0], (values("pos") or [""])[0]
    known = bundled(facts["resource"][0].value, rhs, lang) if "resource" in facts else {}
    record = known.get((normal_term(lhs), relation, pos)) or Rule(lhs, rhs)
    # In a whole description, no flag means none. In a part of one, it means the relation's own.
    states_flags = "context" in facts or {"resource", "prior", "weight"} <= facts.keys()
    recorded = {(pair.lhs, pair.rhs): pair for pair in record.senses}
    pairs = [_facts(store, node) for node in facts.get("senses", ())]
    senses = sorted((_sense(pair["lhsSense"][0]), _sense(pair["rhsSense"][0])) for pair in pairs)
    return Rule(
        lhs,
        rhs,
        relation,
        pos,
        lang,
        tuple(values("context")) if states_flags else record.contexts,
        max(map(float, values("prior")), default=UNRATED),
        max(map(float, values("weight")), default=UNRATED),
        score=max(map(float, values("score")), default=None),
        senses=tuple(recorded.get(pair) or SensePair(*pair) for pair in senses),
        offensive="true" in values("offensive"),
        usage=tuple(values("usage")),
        sources=record.sources,
        via=record.via,
    )
