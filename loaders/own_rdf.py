"""Rules in lexent's own vocabulary, as its RDF exports hold them.

The flat triples are the truth, so a file that was edited or made by CONSTRUCT loads as it reads. `lx:record`
only supplies the evidence that they leave out.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote

import msgspec
import pyoxigraph as ox

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import UNRATED, Rule, SensePair
from ..ontology.vocabulary import LX, SENSE, TERM, expand

Facts = dict[str, list[ox.NamedNode | ox.BlankNode | ox.Literal]]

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
        with TemporaryDirectory(prefix="lexent-", ignore_cleanup_errors=True) as folder:
            store = ox.Store(folder)
            store.bulk_extend(quads)
            for quad in store.quads_for_pattern(None, _RHS, None):
                try:
                    yield _rule(store, _facts(store, quad.subject))
                except (LookupError, ValueError, AttributeError, msgspec.DecodeError) as error:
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


def _rule(store: ox.Store, facts: Facts) -> Rule:
    def values(name: str) -> list[str]:
        return sorted(node.value.removeprefix(LX) for node in facts.get(name, ()))

    (lhs, _), (rhs, lang) = _term(store, facts["lhs"][0]), _term(store, facts["rhs"][0])
    record = msgspec.json.decode(facts["record"][0].value, type=Rule) if "record" in facts else Rule(lhs, rhs)
    recorded = {(pair.lhs, pair.rhs): pair for pair in record.senses}
    pairs = [_facts(store, node) for node in facts.get("senses", ())]
    senses = sorted((_sense(pair["lhsSense"][0]), _sense(pair["rhsSense"][0])) for pair in pairs)
    return Rule(
        lhs,
        rhs,
        (values("relation") or ["untyped"])[0],
        (values("pos") or [""])[0],
        lang,
        tuple(values("context")) if "context" in facts or "record" in facts else record.contexts,
        max(map(float, values("prior")), default=UNRATED),
        max(map(float, values("weight")), default=UNRATED),
        score=max(map(float, values("score")), default=None),
        senses=tuple(recorded.get(pair) or SensePair(*pair) for pair in senses),
        offensive="true" in values("offensive"),
        usage=tuple(values("usage")),
        sources=record.sources,
        via=record.via,
    )
