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
from ..text.embeddings import Vectors
from .applying_rules import HeldRules
from .context_model import Place

_SYNONYMS = 3
_CLASSES = 2


class Reading(NamedTuple):
    """A term and a part of speech that some words may stand for. `share` is of the term's occurrences."""

    term: str
    pos: str
    share: float = 1.0


class Sense(NamedTuple):
    """One sense of a term: its evidence, as the left side of a pair, and its nearest words."""

    pair: SensePair
    neighbours: tuple[str, ...]


Chances = Mapping[tuple[str, str], float]
"""The chance of each term and sense."""


class Senses:
    """The senses of terms, as the rules of every loaded resource show them. Call `learn` first."""

    def __init__(self, rules: HeldRules, vectors: KeptVectors | None, weights: Sequence[float]) -> None:
        self._rules, self._vectors, self.weights = rules, vectors, np.array(weights)
        self._entries: dict[str, dict[str, list[Sense]]] = {}
        self._descriptions: dict[tuple[str, str], str] = {}

    def learn(self, terms: Iterable[str]) -> None:
        """Fetch the senses of many terms at once."""
        new = sorted(set(terms).difference(self._entries))
        self._rules.learn(new)
        self._entries.update((term, _entries(self._rules.of(term))) for term in new)

    def parts_of_speech(self, term: str) -> list[str]:
        """Those in which a term has senses."""
        return list(self._entries[term])

    def of(self, readings: Iterable[Reading]) -> list[tuple[Reading, Sense]]:
        """The senses that compete for some words."""
        return [(one, sense) for one in readings for sense in self._entries[one.term].get(one.pos, ())]

    def describe(self, occurrences: Iterable[Sequence[Reading]]) -> None:
        """Embed the senses of many occurrences at once. `chances` needs this, if it is given a place."""
        if self._vectors is None:
            return
        new = {
            (reading.term, sense.pair.lhs): sense
            for readings in set(map(tuple, occurrences))
            if len(senses := self.of(readings)) > 1
            for reading, sense in senses
            if (reading.term, sense.pair.lhs) not in self._descriptions
        }
        glosses = self._rules.reader.glosses(name for _, name in new)
        for (term, name), sense in new.items():
            self._descriptions[term, name] = (
                f"{', '.join((term, *sense.neighbours))}: {glosses.get(name, '')}"
            )
        self._vectors.learn([self._descriptions[key] for key in new])

    def chances(self, readings: Sequence[Reading], place: Place | None) -> Chances:
        """The chance of each sense at a place in a text, or with None, in any text."""
        return self.weigh(self.of(readings), place)

    def weigh(self, senses: Sequence[tuple[Reading, Sense]], place: Place | None) -> Chances:
        """`chances`, for senses with other counts than the graph's."""
        shares, unseen = prior_shares(senses)
        if place is not None and len(senses) > 1:
            shares = self._in_context(self.evidence(senses, shares, place)) * (1 - unseen)
        keys = ((reading.term, sense.pair.lhs) for reading, sense in senses)
        return dict(zip(keys, shares.tolist(), strict=True))

    def evidence(
        self, senses: Sequence[tuple[Reading, Sense]], shares: NDArray[np.float64], place: Place
    ) -> NDArray[np.float64]:
        """A row for each sense: its log share, and its description's cosine with the text and with the words."""
        described = self._described(senses)
        return np.array([np.log(shares), described @ place.whole, described @ place.span]).T

    def shift(self, readings: Sequence[Reading], place: Place) -> Vectors:
        """How far a place moves the expected description of some words. Zero if they have one sense or none."""
        senses = self.of(readings)
        if len(senses) < 2:
            return np.zeros_like(place.whole)
        shares, unseen = prior_shares(senses)
        moved = self._in_context(self.evidence(senses, shares, place)) * (1 - unseen) - shares
        return (moved @ self._described(senses)).astype(np.float32)

    def _in_context(self, evidence: NDArray[np.float64]) -> NDArray[np.float64]:
        odds: NDArray[np.float64] = np.exp(evidence @ self.weights)
        return odds / float(odds.sum())

    def _described(self, senses: Sequence[tuple[Reading, Sense]]) -> Vectors:
        assert self._vectors is not None
        return self._vectors.embed([self._descriptions[one.term, sense.pair.lhs] for one, sense in senses])


def prior_shares(senses: Sequence[tuple[Reading, Sense]]) -> tuple[NDArray[np.float64], float]:
    """The chance of each sense in any text, and what is left for senses that no rule names."""
    sizes = {reading: reading.share * (sense.pair.lhs_total + 1) for reading, sense in senses}
    total = math.fsum(sizes.values())
    shares = [
        sense_share(pair.lhs_count, pair.lhs_total, pair.lhs_rank, pair.lhs_senses) * sizes[reading] / total
        for reading, (pair, _) in senses
    ]
    named = math.fsum(shares)
    return np.array(shares) / max(named, 1.0), max(1 - named, 0.0)


def _entries(rules: Sequence[Rule]) -> dict[str, list[Sense]]:
    """A term's senses by part of speech. Two wordnets would count each twice, so the fuller one is taken."""
    found: defaultdict[tuple[str, str], dict[str, list[tuple[Rule, SensePair]]]] = defaultdict(dict)
    for rule in rules:
        for pair in rule.senses if rule.relation != "hyper" else ():
            found[rule.pos, rule.resource].setdefault(pair.lhs, []).append((rule, pair))

    def fullness(key: tuple[str, str]) -> tuple[int, bool, tuple[str, str]]:
        derived = any(rule.sources for uses in found[key].values() for rule, _ in uses)
        return len(found[key]), not derived, key

    fullest = {pos: found[pos, resource] for pos, resource in sorted(found, key=fullness)}
    return {
        pos: [_sense(uses) for _, uses in sorted(senses.items())] for pos, senses in sorted(fullest.items())
    }


def _sense(uses: Sequence[tuple[Rule, SensePair]]) -> Sense:
    synonyms: list[str] = []
    classes: dict[str, str] = {}
    for rule, pair in sorted(uses, key=lambda use: (-use[1].rhs_count, use[1].rhs_rank, use[0].rhs)):
        if rule.relation == "syn":
            synonyms.append(rule.rhs)
        elif rule.relation in ("hypo", "instance") and not rule.via:
            classes.setdefault(pair.rhs, rule.rhs)
    return Sense(uses[0][1], (*synonyms[:_SYNONYMS], *list(classes.values())[:_CLASSES]))
