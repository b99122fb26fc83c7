"""All that some resources say about a word, read once so that each pair of words is cheap to compare."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..kg.priors import lhs_share
from ..kg.rule import Rule, SensePair
from .fusion_senses import Hierarchy

MAX_NEIGHBOURS = 200
"""How far down a distributional thesaurus's entry is read."""

_STEP = 0.75
_ASIDE = re.compile(r"\(.*?\)")
_WORD = re.compile(r"\w+")
_ENDING = re.compile(r"(?<=...)(ies|es|s|ing|ed|e|y)$")


@dataclass(frozen=True, slots=True)
class Sense:
    """A sense of a word.

    Attributes:
        share: The chance that the word has it, given the part of speech.
        above: The number of steps to itself and to each sense above it.
        stems: Those of its gloss, in order.
    """

    share: float
    above: Mapping[str, int]
    hyponyms: int
    gloss: str
    stems: tuple[str, ...]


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


@dataclass(frozen=True, slots=True)
class Profile:
    """A word's evidence.

    Attributes:
        sightings: How often it was tagged with a sense, plus half a count for each sense.
        mentions: How often it occurs in glosses.
        links: By relation, the right sides of its rules, with the chance that it has their sense.
        neighbours: The rank of each word in its entry in a distributional thesaurus, nearest first and in lower
            case, since Lin's has `Beer` for `beer`.
        counts: How often it was seen as a kind of each word, in resources that count.
    """

    word: str
    readings: Mapping[str, Reading] = field(default_factory=dict)
    sightings: float = 0.0
    mentions: int = 0
    links: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    neighbours: Mapping[str, int] = field(default_factory=dict)
    counts: Mapping[str, float] = field(default_factory=dict)


def stem(word: str) -> str:
    """Enough of an English word to find it in a gloss. A lemmatiser would take most of the time of scoring."""
    return sys.intern(_ENDING.sub("", word.lower()))


def profile(
    word: str,
    rules: Sequence[Rule],
    similar: Iterable[Rule],
    counted: Iterable[Rule],
    hierarchy: Hierarchy,
    glosses: Mapping[str, str],
) -> Profile:
    """Sum up the `rules` and `counted` rules that have a word on the left, and the `similar` on its right."""
    links: defaultdict[str, dict[str, float]] = defaultdict(dict)
    by_pos: defaultdict[str, dict[str, SensePair]] = defaultdict(dict)
    below: defaultdict[str, set[str]] = defaultdict(set)
    for rule in rules:
        linked = links[rule.relation]
        linked[sys.intern(rule.rhs)] = max(lhs_share(rule.senses), linked.get(rule.rhs, 0.0))
        for pair in rule.senses:
            by_pos[rule.pos][pair.lhs] = max(pair, by_pos[rule.pos].get(pair.lhs, pair), key=_seen)
            if rule.relation == "hyper":
                below[pair.lhs].add(pair.rhs)
    seen = {pos: max(map(_seen, pairs.values())) for pos, pairs in sorted(by_pos.items())}
    readings = {
        pos: _reading(word, count / sum(seen.values()), by_pos[pos], below, hierarchy, glosses)
        for pos, count in seen.items()
    }
    mentions = max(
        (pair.lhs_mentions or 0 for pairs in by_pos.values() for pair in pairs.values()), default=0
    )
    neighbours: dict[str, int] = {}
    for rank, lhs in sorted((rule.rank or 1, rule.lhs) for rule in similar):
        if rank <= MAX_NEIGHBOURS:
            neighbours.setdefault(sys.intern(lhs.lower()), rank)
    counts: defaultdict[str, float] = defaultdict(float)
    for rule in counted:
        counts[rule.rhs] += rule.score or 0.0
    return Profile(word, readings, sum(seen.values()), mentions, dict(links), neighbours, dict(counts))


def _seen(pair: SensePair) -> float:
    return pair.lhs_total + pair.lhs_senses / 2


def _reading(
    word: str,
    share: float,
    pairs: Mapping[str, SensePair],
    below: Mapping[str, set[str]],
    hierarchy: Hierarchy,
    glosses: Mapping[str, str],
) -> Reading:
    shares = {sense: lhs_share((pairs[sense],)) for sense in sorted(pairs)}
    # Two wordnets each share the word out among senses of their own.
    whole = max(1.0, sum(shares.values()))
    senses = {}
    reach: dict[str, tuple[float, int, int]] = {}
    for name in sorted(shares, key=lambda name: -shares[name]):
        above, gloss = hierarchy.above(word, name), glosses.get(name, "")
        stems = tuple(map(stem, _WORD.findall(_ASIDE.sub("", gloss))))
        senses[name] = Sense(shares[name] / whole, above, len(below.get(name, ())), gloss, stems)
        height, usual = max(above.values()), senses[name].share ** 0.25
        for higher, steps in above.items():
            way = usual * _STEP**steps, steps, height - steps
            reach[higher] = max(way, reach.get(higher, way))
    return Reading(share, senses, reach)
