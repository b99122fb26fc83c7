"""All that some resources say about a word, read once so that each pair of words is cheap to compare."""

import re
import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import log1p, sqrt
from typing import NamedTuple

from ..kg.priors import lhs_share
from ..kg.rule import Rule, SensePair
from ..ontology.relations import RELATIONS
from .fusion_senses import Hierarchy

MAX_NEIGHBOURS = 200
"""How far down a distributional thesaurus's entry is read."""

PULL = tuple(1 / sqrt(rank + 3) for rank in range(MAX_NEIGHBOURS + 1))
"""How much the neighbour of each rank counts."""

#: The relations that make up each group of a profile's links.
_LINKS = {
    "any": tuple(RELATIONS),
    "above": ("hypo", "instance"),
    "below": ("hyper",),
    "same": ("syn",),
    "opposite": ("antonym",),
    "part": ("holo",),
    "implied": ("topical", "consequence", "participant", "derivation"),
}
_GROUPS = {name: [group for group, members in _LINKS.items() if name in members] for name in RELATIONS}
_STEP = 0.75
_ASIDE = re.compile(r"\(.*?\)")
_WORD = re.compile(r"\w+")
_ENDING = re.compile(r"(?<=...)(ies|es|s|ing|ed|e|y)$")


class Sense(NamedTuple):
    """A sense of a word.

    Attributes:
        share: The chance that the word has it, given the part of speech.
        above: The number of steps to itself and to each sense above it.
        stems: Those of its gloss, in order.
    """

    share: float
    above: Mapping[str, int]
    stems: tuple[str, ...]


class Generality(NamedTuple):
    """How common and how general a word is in one part of speech. Counts are on a log scale."""

    has_senses: float = 0.0
    senses: float = 0.0
    sightings: float = 0.0
    mentions: float = 0.0
    noun_share: float = 0.0
    depth: float = 0.0
    hyponyms: float = 0.0
    hyponyms_of_any_sense: float = 0.0


@dataclass(frozen=True, slots=True)
class Reading:
    """A word in one part of speech.

    Attributes:
        share: The chance that the word has this part of speech.
        reach: For each sense at or above the word's: how near it is from 0 to 1, in how many steps, and its depth.
    """

    share: float = 0.0
    senses: Mapping[str, Sense] = field(default_factory=dict)
    reach: Mapping[str, tuple[float, int, int]] = field(default_factory=dict)
    generality: Generality = field(default_factory=Generality)


class Shape(NamedTuple):
    """How a thesaurus's entry falls off. Scores at three ranks are given as shares of the best."""

    has_neighbours: float = 0.0
    neighbours: float = 0.0
    third: float = 0.0
    tenth: float = 0.0
    fiftieth: float = 0.0
    best: float = 0.0


@dataclass(frozen=True, slots=True)
class Entry:
    """A word's entries in distributional thesauri, as one.

    Attributes:
        ranks: Each neighbour's, nearest first and in lower case, since Lin's has `Beer` for `beer`.
        scores: The score at each rank, from the first, as a share of the best.
        pull: The sum of `PULL` over the neighbours.
    """

    ranks: Mapping[str, int] = field(default_factory=dict)
    scores: Sequence[float] = ()
    pull: float = 0.0
    shape: Shape = field(default_factory=Shape)


NO_ENTRY = Entry()


@dataclass(frozen=True, slots=True)
class Profile:
    """A word's evidence.

    Attributes:
        links: By group of relations, the right sides of its rules, with the chance that it has their sense.
        counts: How often it was seen as a kind of each word, in resources that count.
    """

    word: str
    stem: str
    readings: Mapping[str, Reading]
    links: Mapping[str, Mapping[str, float]]
    entry: Entry
    counts: Mapping[str, float]


def stem(word: str) -> str:
    """Enough of an English word to find it in a gloss. A lemmatiser would take most of the time of scoring."""
    return sys.intern(_ENDING.sub("", word.lower()))


def gloss_words(gloss: str) -> list[str]:
    """The words of a definition, without its asides."""
    return _WORD.findall(_ASIDE.sub("", gloss))


def entry(similar: Iterable[Rule], reach: int = MAX_NEIGHBOURS) -> Entry:
    """Sum up the `similar` rules that have a word on the right, down to a rank."""
    ranks: dict[str, int] = {}
    by_rank: dict[int, float] = {}
    for rank, lhs, score in sorted((rule.rank or 1, rule.lhs, rule.score or 0.0) for rule in similar):
        if rank > reach:
            break
        ranks.setdefault(sys.intern(lhs.lower()), rank)
        if score > by_rank.setdefault(rank, 0.0):
            by_rank[rank] = score
    if not ranks:
        return NO_ENTRY
    best = max(by_rank.values())
    scores = array("f", (by_rank.get(rank, 0.0) / (best or 1) for rank in range(1, max(by_rank) + 1)))
    third, tenth, fiftieth = (scores[min(rank, len(scores)) - 1] for rank in (3, 10, 50))
    shape = Shape(1.0, log1p(len(ranks)), third, tenth, fiftieth, best)
    return Entry(ranks, scores, sum(map(PULL.__getitem__, ranks.values())), shape)


def profile(
    word: str,
    rules: Iterable[Rule],
    similar: Entry,
    counted: Iterable[Rule],
    hierarchy: Hierarchy,
    stems: Mapping[str, tuple[str, ...]],
) -> Profile:
    """Sum up the `rules` and `counted` rules that have a word on the left. `stems` has each sense's gloss."""
    links: defaultdict[str, dict[str, float]] = defaultdict(dict)
    by_pos: defaultdict[str, dict[str, SensePair]] = defaultdict(dict)
    below: defaultdict[str, set[str]] = defaultdict(set)
    for rule in rules:
        rhs, share = sys.intern(rule.rhs), lhs_share(rule.senses)
        for group in _GROUPS[rule.relation]:
            if share > links[group].get(rhs, 0.0):
                links[group][rhs] = share
        for pair in rule.senses:
            if (held := by_pos[rule.pos].get(pair.lhs)) is None or pair.lhs_total > held.lhs_total:
                by_pos[rule.pos][sys.intern(pair.lhs)] = pair
            if rule.relation == "hyper":
                below[pair.lhs].add(pair.rhs)
    seen = {
        pos: max(pair.lhs_total + pair.lhs_senses / 2 for pair in pairs.values())
        for pos, pairs in sorted(by_pos.items())
    }
    sightings = sum(seen.values())
    mentions = max((p.lhs_mentions or 0 for pairs in by_pos.values() for p in pairs.values()), default=0)
    readings = {}
    for pos, count in seen.items():
        senses = _senses(word, by_pos[pos], hierarchy, stems)
        hyponyms = [(sense.share, len(below.get(name, ()))) for name, sense in senses.items()]
        generality = Generality(
            has_senses=1.0,
            senses=log1p(len(senses)),
            sightings=log1p(sightings),
            mentions=log1p(mentions),
            noun_share=seen.get("n", 0) / sightings,
            depth=sum(sense.share * max(sense.above.values()) for sense in senses.values()),
            hyponyms=sum(share * log1p(number) for share, number in hyponyms),
            hyponyms_of_any_sense=log1p(sum(number for _, number in hyponyms)),
        )
        readings[pos] = Reading(count / sightings, senses, _reach(senses.values()), generality)
    counts: defaultdict[str, float] = defaultdict(float)
    for rule in counted:
        counts[rule.rhs] += rule.score or 0.0
    return Profile(word, stem(word), readings, dict(links), similar, dict(counts))


def _senses(
    word: str, pairs: Mapping[str, SensePair], hierarchy: Hierarchy, stems: Mapping[str, tuple[str, ...]]
) -> dict[str, Sense]:
    shares = {name: lhs_share((pairs[name],)) for name in sorted(pairs)}
    # Two wordnets each share the word out among senses of their own.
    whole = max(1.0, sum(shares.values()))
    return {
        name: Sense(share / whole, hierarchy.above(word, name), stems[name]) for name, share in shares.items()
    }


def _reach(senses: Iterable[Sense]) -> dict[str, tuple[float, int, int]]:
    reach: dict[str, tuple[float, int, int]] = {}
    for sense in senses:
        height, usual = max(sense.above.values()), sense.share**0.25
        for higher, steps in sense.above.items():
            way = usual * _STEP**steps, steps, height - steps
            if way > reach.setdefault(higher, way):
                reach[higher] = way
    return reach
