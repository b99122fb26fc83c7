"""Rules, terms, senses and resources as Turtle. The index and the RDF exports are both made from this."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec
import zstandard
from pyoxigraph import NamedNode

from ..ontology.vocabulary import RESOURCE, RULE, SENSE, SENSE_PAIR, slug, term_iri
from . import bundles
from .resource import Resource
from .rule import Rule, Side
from .sorter import Sorter

_encode = msgspec.json.Encoder().encode


def _text(value: str) -> str:
    # Every JSON string is also a Turtle string.
    return _encode(value).decode()


@lru_cache(1 << 14)
def _decimal(value: float) -> str:
    written = repr(value)
    return f"{value:.20f}" if "e" in written else written


def _is_iri(sense: str) -> bool:
    """Whether a sense is named by the IRI of a concept in its source, as those of SKOS and OWL are."""
    try:
        return sense.startswith(("http://", "https://", "urn:")) and NamedNode(sense).value == sense
    except ValueError:
        return False


def resource_node(name: str) -> str:
    return f"<{RESOURCE}{slug(name)}>"


class RuleWriter:
    """Writes one resource's rules, and describes each term and pair of senses the first time it comes up."""

    def __init__(self, resource: str, scratch: Path | None = None) -> None:
        self._by_lhs = Sorter(scratch)
        self._compressor = zstandard.ZstdCompressor(level=1)
        self._name = slug(resource)
        self._resource = resource_node(resource)
        self._terms: dict[tuple[str, str], tuple[str, str]] = {}
        self._pairs: set[str] = set()
        self._kind = cache(self._describe_kind)
        self._senses: dict[str, str] = {}

    def _describe_kind(self, relation: str, pos: str, contexts: tuple[str, ...]) -> str:
        flags = "".join(f";lx:context lx:{name}" for name in contexts)
        tag = f';lx:pos "{pos}"' if pos else ""
        return f"a lx:Rule;lx:resource {self._resource};lx:relation lx:{relation}{flags}{tag}"

    def _new_term(self, term: str, lang: str, out: list[str]) -> tuple[str, str]:
        node = f"<{term_iri(term, lang)}>"
        key = "" if term.lower() == term else f";lx:key {_text(term.lower())}@{lang}"
        out.append(
            f"{node} a lx:Term;rdfs:label {_text(term)}@{lang};void:inDataset {self._resource}{key}.\n"
        )
        self._terms[term, lang] = known = node, slug(term)
        return known

    def _evidence(self, rule: Rule, out: list[str]) -> str:
        parts = [f";lx:usage {_text(label)}" for label in rule.usage] if rule.usage else []
        senses = self._senses
        for pair in rule.senses:
            left = senses.get(pair.lhs) or senses.setdefault(pair.lhs, slug(pair.lhs))
            right = senses.get(pair.rhs) or senses.setdefault(pair.rhs, slug(pair.rhs))
            node = f"<{SENSE_PAIR}{self._name}:{left}:{right}>"
            if node not in self._pairs:
                self._pairs.add(node)
                out.append(f"{node} lx:lhsSense <{SENSE}{left}>;lx:rhsSense <{SENSE}{right}>.\n")
            parts.append(f";lx:senses {node}")
        if rule.sense_sensitive:
            parts.append(";lx:senseSensitive true")
        if rule.offensive:
            parts.append(";lx:offensive true")
        return "".join(parts)

    def _bundles(self, side: Side, lang: str, term: str, records: Sequence[bytes]) -> str:
        packed = '","'.join(bundles.pack(records, self._compressor))
        return (
            f'<{bundles.holder(self._name, term_iri(term, lang))}> <{bundles.PROPERTY[side]}> "{packed}".\n'
        )

    def rules(self, rules: Iterable[Rule]) -> str:
        """The statements for some rated rules. Those that share a right side should come together."""
        return "".join(self._side(*key, same) for key, same in groupby(rules, attrgetter("rhs", "lang")))

    def _side(self, term: str, lang: str, rules: Iterable[Rule]) -> str:
        out: list[str] = []
        records, terms = [], self._terms
        rhs, right = terms.get((term, lang)) or self._new_term(term, lang, out)
        for rule in rules:
            records.append(_encode(rule))
            self._by_lhs.add(lang, rule.lhs, records[-1])
            lhs, left = terms.get((rule.lhs, lang)) or self._new_term(rule.lhs, lang, out)
            score = "" if rule.score is None else f';lx:score "{rule.score!r}"^^xsd:double'
            evidence = self._evidence(rule, out) if rule.senses or rule.usage or rule.offensive else ""
            out.append(
                f"<{RULE}{self._name}:{lang}:{rule.pos}:{rule.relation}:{left}:{right}> "
                f"{self._kind(rule.relation, rule.pos, rule.contexts)};lx:lhs {lhs};lx:rhs {rhs};"
                f"lx:prior {_decimal(rule.prior)};lx:weight {_decimal(rule.weight)}{score}{evidence}.\n"
            )
        return "".join(out) + self._bundles("rhs", lang, term, records)

    def rest(self, glosses: Iterable[tuple[str, str]]) -> Iterator[str]:
        """The statements that must wait for the last rule: bundles by left side, and what is known of senses."""
        for lang, term, records in self._by_lhs.groups():
            yield self._bundles("lhs", lang, term, records.split(b"\n"))
        for sense in filter(_is_iri, self._senses):
            yield f"<{SENSE}{slug(sense)}> skos:exactMatch <{sense}>;void:inDataset {self._resource}.\n"
        for sense, gloss in glosses:
            yield f"<{SENSE}{slug(sense)}> skos:definition {_text(gloss)};void:inDataset {self._resource}.\n"


def describe(resource: Resource) -> str:
    """The statements about a resource: VoID for what it holds and PROV for how it was made."""
    node = resource_node(resource.name)
    making = f"{node[:-1]}:activity>"
    texts = {
        "rdfs:label": resource.name,
        "dct:title": resource.title,
        "owl:versionInfo": resource.version,
        "dct:rights": resource.licence,
        "dct:bibliographicCitation": resource.citation,
        "dct:source": resource.origin,
        "dct:identifier": resource.digest,
        "lx:description": _encode(resource).decode(),
    }
    facts = [f"{name} {_text(text)}" for name, text in texts.items() if text]
    facts += [f"dct:language {_text(lang)}" for lang in resource.langs]
    facts += [f"prov:wasDerivedFrom {resource_node(name)}" for name in resource.derived_from]
    facts += [f"void:entities {resource.size}", f"lx:rebuilt {str(resource.rebuilt).lower()}"]
    steps = [f"rdfs:label {_text(resource.method)}"]
    steps += [f"prov:endedAtTime {_text(resource.loaded_at)}^^xsd:dateTime"] if resource.loaded_at else []
    steps += [f"rdfs:comment {_text(f'{name}={value}')}" for name, value in resource.parameters.items()]
    facts += [f"lx:topK {resource.top_k}"] if resource.top_k else []
    facts += [f"lx:onlyRhs {_text(term)}" for term in resource.only_rhs or ()]
    subsets = "".join(
        f"{node} void:subset {node[:-1]}:{name}>.\n"
        f"{node[:-1]}:{name}> a void:Dataset;lx:ofRelation lx:{name};void:entities {count}.\n"
        for name, count in resource.relations.items()
    )
    return (
        f"{node} a lx:Resource, void:Dataset, prov:Entity;prov:wasGeneratedBy {making};{';'.join(facts)}.\n"
        f"{making} a prov:Activity;{';'.join(steps)}.\n{subsets}"
    )
