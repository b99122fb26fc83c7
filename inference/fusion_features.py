"""The features of a pair of words. None names a word, so the model cannot memorise one."""

from collections.abc import Mapping
from itertools import islice
from math import log, log1p, sqrt
from typing import NamedTuple

from ..text.embeddings import Vectors
from .fusion_profiles import MAX_NEIGHBOURS, Profile, Reading, stem

Values = dict[str, float]

_UNKNOWN = Reading()
_NOUN_ODDS = 3
_FAR = 8
_ROOT = 5
_GLOSS_OPENING = 5
_CLOSE_NEIGHBOURS = 50
_LOOSE = ("topical", "consequence", "participant", "derivation")


class Meaning(NamedTuple):
    """The embeddings of a word and of its usual glosses together. The second is zero if it has none."""

    word: Vectors
    gloss: Vectors


class Features(NamedTuple):
    """What holds of a pair either way round, of the left side towards the right, and of the right towards the left.

    A feature that is left out is 0.
    """

    shared: Values
    forward: Values
    backward: Values

    def reversed(self) -> "Features":
        return Features(self.shared, self.backward, self.forward)


def features(left: Profile, right: Profile, meanings: Mapping[str, Meaning] | None = None) -> Features:
    """Compare two words, in the part of speech that suits them both best."""
    pos, (near, left_steps, right_steps, depth) = _common_ground(left, right)
    if pos is None:
        a, b = _usual(left), _usual(right)
    else:
        a, b = left.readings[pos], right.readings[pos]
    shared = {
        "bias": 1.0,
        "same part of speech": pos is not None,
        "verbs": pos == "v",
        "synonyms": not a.senses.keys().isdisjoint(b.senses),
        "antonyms": right.word in left.links.get("antonym", ())
        or left.word in right.links.get("antonym", ()),
        "same root": len(left.word) >= _ROOT and left.word[:_ROOT] == right.word[:_ROOT],
        "nearness": near,
        "sisters": near if left_steps and right_steps else 0.0,
        "depth of meeting": log1p(depth),
    }
    forward, backward = _towards(left, a, right, b), _towards(right, b, left, a)
    if pos is not None:
        forward["steps to meeting"], backward["steps to meeting"] = log1p(left_steps), log1p(right_steps)
    if meanings is not None:
        x, y = meanings[left.word], meanings[right.word]
        cosine = float(x.word @ y.word)
        shared |= {"embedded": 1.0, "cosine": cosine, "cosine squared": cosine**2}
        shared["cosine of glosses"] = float(x.gloss @ y.gloss)
        for values, own, other in (forward, x, y), (backward, y, x):
            values["cosine if a kind"] = cosine * ("a kind" in values)
            values["cosine of gloss to other"] = float(own.gloss @ other.word)
            values["cosine of gloss to self"] = float(own.gloss @ own.word)
    return Features(shared, forward, backward)


def _usual(word: Profile) -> Reading:
    return max(word.readings.values(), key=lambda reading: reading.share, default=_UNKNOWN)


def _common_ground(left: Profile, right: Profile) -> tuple[str | None, tuple[float, int, int, int]]:
    """The pair's part of speech, and where the two meet: how near, each one's steps, and the depth there."""
    best, chosen, meeting = 0.0, None, (0.0, _FAR, _FAR, 0)
    for pos, a in left.readings.items():
        if b := right.readings.get(pos):
            ways = ((a.reach[sense], b.reach[sense]) for sense in a.reach.keys() & b.reach.keys())
            way = max(
                ((x[0] * y[0], x[1], y[1], min(x[2], y[2])) for x, y in ways), default=(0.0, _FAR, _FAR, 0)
            )
            fit = sqrt(a.share * b.share) * (_NOUN_ODDS if pos == "n" else 1) * (way[0] + 0.1) ** 2
            if fit > best:
                best, chosen, meeting = fit, pos, way
    return chosen, meeting


def _towards(word: Profile, own: Reading, other: Profile, theirs: Reading) -> Values:
    values = _generality(word, own) | _hierarchy(own, theirs) | _distribution(word, other)
    sought = stem(other.word)
    if mentioning := [sense for sense in own.senses.values() if sought in sense.stems]:
        values["in gloss"] = sqrt(sum(sense.share for sense in mentioning))
        values["opens gloss"] = sqrt(sum(s.share for s in mentioning if sought in s.stems[:_GLOSS_OPENING]))
    values["has as part"] = sqrt(word.links.get("holo", {}).get(other.word, 0.0))
    values["implies"] = sqrt(max(word.links.get(name, {}).get(other.word, 0.0) for name in _LOOSE))
    values["ends with"] = len(other.word) > 2 and word.word.endswith(other.word)
    if word.counts:
        values["counted"] = 1.0
        values["seen as a kind"] = other.word in word.counts
        values["times seen as a kind"] = log1p(word.counts.get(other.word, 0.0))
    return values


def _generality(word: Profile, own: Reading) -> Values:
    if not (senses := own.senses.values()):
        return {}
    return {
        "has senses": 1.0,
        "senses": log1p(len(senses)),
        "sightings": log1p(word.sightings),
        "mentions": log1p(word.mentions),
        "depth": sum(sense.share * max(sense.above.values()) for sense in senses) / _FAR,
        "hyponyms": sum(sense.share * log1p(sense.hyponyms) for sense in senses),
        "hyponyms of any sense": log1p(sum(sense.hyponyms for sense in senses)),
    }


def _hierarchy(own: Reading, theirs: Reading) -> Values:
    """How usual the senses are in which one word is the same as another, or a kind of it."""
    if not (met := [name for name in theirs.senses if name in own.reach]):
        return {}
    values = {"share that is synonymous": sqrt(sum(own.senses[n].share for n in met if n in own.senses))}
    paths = [
        (sense.share, *max(ends))
        for sense in own.senses.values()
        if (ends := [(theirs.senses[name].share, sense.above[name]) for name in met if sense.above.get(name)])
    ]
    if paths:
        joint, steps = max((start * end, steps) for start, end, steps in paths)
        values |= {
            "a kind": 1.0,
            "share that is a kind": sqrt(sum(start for start, _, _ in paths)),
            "share that it is a kind of": sqrt(max(end for _, end, _ in paths)),
            "joint share": sqrt(joint),
            "directness": 1 / steps,
            "directness by share": joint**0.25 / steps,
        }
    return values


def _distribution(word: Profile, other: Profile) -> Values:
    """Where a word and its relatives stand in another's thesaurus entry. Ranks compare across thesauri."""
    if not (entry := other.neighbours):
        return {}
    values = {"other has neighbours": 1.0}
    if rank := entry.get(word.word.lower()):
        values |= {"a neighbour": 1.0, "closeness": log((MAX_NEIGHBOURS + 1) / rank)}

    def presence(*relations: str) -> float:
        links = (word.links.get(name, {}) for name in relations)
        found = (linked[x] / sqrt(entry[x]) for linked in links for x in linked.keys() & entry.keys())
        return log1p(3 * sum(sorted(found)))

    values["hypernyms among neighbours"] = presence("hypo", "instance", "syn")
    values["hyponyms among neighbours"] = presence("hyper", "syn")
    if word.neighbours:
        close = list(islice(word.neighbours, _CLOSE_NEIGHBOURS))
        values["both have neighbours"] = 1.0
        values["neighbours included"] = sum(map(entry.__contains__, close)) / len(close)
    return values
