"""Lexical context: which of its senses a word has in a text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kg.priors import sense_share
from ..kg.rule import Rule, SensePair
from ..text.embedding_cache import KeptVectors
from ..text.embeddings import Vectors, unit
from ..text.word_vectors import WordVectors, words_of
from .applying_rules import HeldRules
from .context_model import Place

_SYNONYMS = 3
_CLASSES = 2


class Reading(NamedTuple):
    """A term and a part of speech that some words may stand for. `share` is of the term's occurrences."""

    term: str
    pos: str
    share: float = 1.0


Readings = tuple[Reading, ...]
Key = tuple[str, str]
"""A term, and the name of one of its senses."""
Chances = Mapping[Key, float]
Sense = list[tuple[Rule, SensePair]]
"""The rules of a term in one sense."""


class Choice(NamedTuple):
    """The senses that compete for some words, and the chance of each in any text.

    The `shares` leave room for senses that no rule names. `signatures` has a unit vector for each sense, of
    its definition and the right sides of its rules, if there is a choice and a model.
    """

    keys: list[Key]
    shares: NDArray[np.float64]
    signatures: Vectors | None


class Senses:
    """The senses of terms, as the rules of every loaded resource show them."""

    def __init__(self, rules: HeldRules, words: WordVectors | None, vectors: KeptVectors | None) -> None:
        self._rules, self._words, self._vectors = rules, words, vectors
        self._entries: dict[str, dict[str, dict[str, Sense]]] = {}
        self._glosses: dict[str, str] = {}
        self.choices: dict[Readings, Choice] = {}
        """Those that were prepared."""

    def learn(self, terms: Iterable[str]) -> None:
        """Fetch the senses of many terms at once. Every other method needs this first."""
        new = sorted(set(terms).difference(self._entries))
        self._rules.learn(new)
        self._entries.update((term, _entries(self._rules.of(term))) for term in new)

    def parts_of_speech(self, term: str) -> list[str]:
        """Those in which a term has senses."""
        return list(self._entries[term])

    def of(self, readings: Readings) -> list[tuple[Reading, Sense]]:
        """The senses that compete for some words."""
        return [
            (one, sense) for one in readings for sense in self._entries[one.term].get(one.pos, {}).values()
        ]

    def prepare(self, many: Iterable[Readings]) -> None:
        """Make the `choices` of many words at once."""
        new = {readings: self.of(readings) for readings in set(many).difference(self.choices)}
        if self._words:
            names = {sense[0][1].lhs for senses in new.values() if len(senses) > 1 for _, sense in senses}
            self._glosses.update(self._rules.reader.glosses(sorted(names.difference(self._glosses))))
        for readings, senses in new.items():
            pairs = [(reading, sense[0][1]) for reading, sense in senses]
            keys = [(reading.term, pair.lhs) for reading, pair in pairs]
            self.choices[readings] = Choice(keys, prior_shares(pairs), self._signatures(senses))

    def describe(self, many: Iterable[Readings]) -> None:
        """Have the model read the definitions of many prepared words at once, which is faster than one by one."""
        if self._vectors:
            self._vectors.learn([text for readings in set(many) for text in self._descriptions(readings)])

    def chances(self, readings: Readings, place: Place | None, weights: Sequence[float]) -> Chances:
        """The chance of each sense at a place in a text, or with None, in any text."""
        keys, shares, signatures = self.choices[readings]
        if place is not None and signatures is not None:
            odds = np.exp(np.dot(weights, self.evidence(readings, place)))
            shares = odds * (shares.sum() / odds.sum())
        return dict(zip(keys, shares.tolist(), strict=True))

    def evidence(self, readings: Readings, place: Place) -> list[NDArray[np.floating]]:
        """For each sense: its log share, and its signature's cosine with the words around.

        If the model has read the text, the cosines of its description with the text and with the words follow.
        """
        _, shares, signatures = self.choices[readings]
        assert signatures is not None
        rows = [np.log(shares), signatures @ place.around]
        if place.read and self._vectors:
            described = self._vectors.embed(self._descriptions(readings))
            rows += [described @ place.read.text.whole, described @ place.read.span]
        return rows

    def shift(self, readings: Readings, chances: Chances) -> Vectors | None:
        """How far some chances move the expected signature of some words, if they have several senses."""
        keys, shares, signatures = self.choices[readings]
        if signatures is None:
            return None
        moved: Vectors = ([chances[key] for key in keys] - shares).astype(np.float32) @ signatures
        return moved

    def _signatures(self, senses: Sequence[tuple[Reading, Sense]]) -> Vectors | None:
        if self._words is None or len(senses) < 2:
            return None
        own = {word for reading, _ in senses for word in words_of(reading.term)}
        texts = []
        for _, sense in senses:
            texts += [self._glosses.get(sense[0][1].lhs, ""), " ".join({rule.rhs: 0 for rule, _ in sense})]
        bags = self._words.bags([[word for word in words_of(text) if word not in own] for text in texts])
        return unit(bags[::2] + bags[1::2])

    def _descriptions(self, readings: Readings) -> list[str]:
        if self.choices[readings].signatures is None:
            return []
        return [
            f"{', '.join([reading.term, *_neighbours(sense)])}: {self._glosses.get(sense[0][1].lhs, '')}"
            for reading, sense in self.of(readings)
        ]


def prior_shares(senses: Sequence[tuple[Reading, SensePair]]) -> NDArray[np.float64]:
    """The chance in any text of each pair's left sense."""
    sizes = {reading: reading.share * (pair.lhs_total + 1) for reading, pair in senses}
    total = math.fsum(sizes.values())
    shares = [
        sense_share(pair.lhs_count, pair.lhs_total, pair.lhs_rank, pair.lhs_senses) * sizes[reading] / total
        for reading, pair in senses
    ]
    named = max(math.fsum(shares), 1.0)
    return np.array([share / named for share in shares])


def _entries(rules: Sequence[Rule]) -> dict[str, dict[str, Sense]]:
    """A term's senses by part of speech. Two wordnets would count each twice, so the fuller one is taken."""
    found: defaultdict[tuple[str, str], defaultdict[str, Sense]] = defaultdict(lambda: defaultdict(list))
    for rule in rules:
        for pair in rule.senses:
            found[rule.pos, rule.resource][pair.lhs].append((rule, pair))

    def fullness(key: tuple[str, str]) -> tuple[int, bool, tuple[str, str]]:
        derived = next(iter(found[key].values()))[0][0].sources
        return len(found[key]), not derived, key

    fullest = {pos: found[pos, resource] for pos, resource in sorted(found, key=fullness)}
    return {pos: {name: senses[name] for name in sorted(senses)} for pos, senses in sorted(fullest.items())}


def _neighbours(sense: Sense) -> list[str]:
    """A sense's most usual synonyms and classes."""
    synonyms: list[str] = []
    classes: dict[str, str] = {}
    for rule, pair in sorted(sense, key=lambda use: (-use[1].rhs_count, use[1].rhs_rank, use[0].rhs)):
        if rule.relation == "syn":
            synonyms.append(rule.rhs)
        elif rule.relation in ("hypo", "instance") and not rule.via:
            classes.setdefault(pair.rhs, rule.rhs)
    return [*synonyms[:_SYNONYMS], *list(classes.values())[:_CLASSES]]
