"""The features of a pair of words. None names a word."""

from collections.abc import Mapping
from math import log, log1p, sqrt
from typing import NamedTuple

from .fusion_profiles import MAX_NEIGHBOURS, PULL, Entry, Generality, Profile, Reading, Shape

_UNKNOWN = Reading()
_NO_LINKS: Mapping[str, float] = {}
_NOUN_ODDS = 3
_FAR = 8
_APART = 0.0, _FAR, _FAR, 0
_ROOT = 5
_GLOSS_OPENING = 5
_CLOSEST = 10


class Shared(NamedTuple):
    """What holds of a pair either way round."""

    same_part_of_speech: float = 0.0
    verbs: float = 0.0
    synonyms: float = 0.0
    antonyms: float = 0.0
    same_root: float = 0.0
    nearness: float = 0.0
    sisters: float = 0.0
    depth_of_meeting: float = 0.0
    both_have_neighbours: float = 0.0
    embedded: float = 0.0
    cosine: float = 0.0
    cosine_squared: float = 0.0


class Path(NamedTuple):
    """How usual the senses are in which a word is the same as the other, or a kind of it."""

    share_that_is_synonymous: float = 0.0
    a_kind: float = 0.0
    share_that_is_a_kind: float = 0.0
    share_that_it_is_a_kind_of: float = 0.0
    joint_share: float = 0.0
    directness: float = 0.0
    directness_by_share: float = 0.0
    cosine_if_a_kind: float = 0.0


class Ties(NamedTuple):
    """What else leads from a word to the other."""

    steps_to_meeting: float = 0.0
    in_gloss: float = 0.0
    opens_gloss: float = 0.0
    has_as_part: float = 0.0
    implies: float = 0.0
    ends_with: float = 0.0
    counted: float = 0.0
    seen_as_a_kind: float = 0.0
    times_seen_as_a_kind: float = 0.0


class Place(NamedTuple):
    """Where a word, its relatives and its neighbours stand in the other's thesaurus entry."""

    a_neighbour: float = 0.0
    closeness: float = 0.0
    share_of_best_score: float = 0.0
    score: float = 0.0
    neighbours_included: float = 0.0
    closest_included: float = 0.0
    relatives_listed: float = 0.0
    hypernyms_listed: float = 0.0
    hyponyms_listed: float = 0.0
    synonyms_listed: float = 0.0
    usual_hypernyms_listed: float = 0.0
    usual_hyponyms_listed: float = 0.0
    usual_synonyms_listed: float = 0.0


class Side(NamedTuple):
    """One word of a pair: by itself, and towards the other."""

    generality: Generality = Generality()
    shape: Shape = Shape()
    path: Path = Path()
    ties: Ties = Ties()
    place: Place = Place()


class Features(NamedTuple):
    shared: Shared
    left: Side
    right: Side

    def reversed(self) -> "Features":
        return Features(self.shared, self.right, self.left)

    def row(self) -> tuple[float, ...]:
        """The values, in the order of `NAMES`."""
        return sum(self.right, sum(self.left, self.shared))


NAMES = (
    *Shared._fields,
    *(f"{side}.{name}" for side in ("left", "right") for group in Side() for name in group._fields),
)

_NO_PATH, _NO_PLACE = Path(), Place()


def features(left: Profile, right: Profile, cosine: float | None = None) -> Features:
    """Compare two words, in the part of speech that suits them both best. `cosine` is that of their embeddings."""
    pos, (near, left_steps, right_steps, depth) = _common_ground(left, right)
    a, b = (_usual(left), _usual(right)) if pos is None else (left.readings[pos], right.readings[pos])
    # Ranks are sorted, so that sums do not depend on the order of a set.
    x, y = left.entry.ranks, right.entry.ranks
    common = sorted([(x[word], y[word]) for word in x.keys() & y.keys()]) if x and y else []
    left_place = _place(left, right.entry, common)
    right_place = _place(right, left.entry, [(theirs, own) for own, theirs in common])
    likeness = cosine or 0.0
    shared = Shared(
        same_part_of_speech=pos is not None,
        verbs=pos == "v",
        synonyms=not a.senses.keys().isdisjoint(b.senses.keys()),
        antonyms=right.word in left.links.get("opposite", ()) or left.word in right.links.get("opposite", ()),
        same_root=len(left.word) >= _ROOT and left.word[:_ROOT] == right.word[:_ROOT],
        nearness=near,
        sisters=near if left_steps and right_steps else 0.0,
        depth_of_meeting=log1p(depth),
        both_have_neighbours=bool(x and y),
        embedded=cosine is not None,
        cosine=likeness,
        cosine_squared=likeness**2,
    )
    return Features(
        shared,
        Side(
            a.generality,
            left.entry.shape,
            _path(a, b, likeness),
            _ties(left, a, right, left_steps),
            left_place,
        ),
        Side(
            b.generality,
            right.entry.shape,
            _path(b, a, likeness),
            _ties(right, b, left, right_steps),
            right_place,
        ),
    )


def _usual(word: Profile) -> Reading:
    return max(word.readings.values(), key=lambda reading: reading.share, default=_UNKNOWN)


def _common_ground(left: Profile, right: Profile) -> tuple[str | None, tuple[float, int, int, int]]:
    """The pair's part of speech, and where the two meet: how near, each one's steps, and the depth there."""
    best, chosen, meeting = 0.0, None, _APART
    for pos, a in left.readings.items():
        if b := right.readings.get(pos):
            ways = [(a.reach[sense], b.reach[sense]) for sense in a.reach.keys() & b.reach.keys()]
            way = max([(x[0] * y[0], x[1], y[1], min(x[2], y[2])) for x, y in ways], default=_APART)
            fit = sqrt(a.share * b.share) * (_NOUN_ODDS if pos == "n" else 1) * (way[0] + 0.1) ** 2
            if fit > best:
                best, chosen, meeting = fit, pos, way
    return chosen, meeting


def _path(own: Reading, theirs: Reading, cosine: float) -> Path:
    if not (met := [name for name in theirs.senses if name in own.reach]):
        return _NO_PATH
    synonymous = sqrt(sum(own.senses[name].share for name in met if name in own.senses))
    paths = [
        (sense.share, *max(ends))
        for sense in own.senses.values()
        if (ends := [(theirs.senses[name].share, sense.above[name]) for name in met if sense.above.get(name)])
    ]
    if not paths:
        return Path(synonymous)
    joint, steps = max((start * end, steps) for start, end, steps in paths)
    return Path(
        share_that_is_synonymous=synonymous,
        a_kind=1.0,
        share_that_is_a_kind=sqrt(sum(start for start, _, _ in paths)),
        share_that_it_is_a_kind_of=sqrt(max(end for _, end, _ in paths)),
        joint_share=sqrt(joint),
        directness=1 / steps,
        directness_by_share=joint**0.25 / steps,
        cosine_if_a_kind=cosine,
    )


def _ties(word: Profile, own: Reading, other: Profile, steps: int) -> Ties:
    anywhere = opening = 0.0
    for share, _, stems in own.senses.values():
        if other.stem in stems:
            anywhere += share
            opening += share * (other.stem in stems[:_GLOSS_OPENING])
    times = word.counts.get(other.word)
    return Ties(
        steps_to_meeting=log1p(steps),
        in_gloss=sqrt(anywhere),
        opens_gloss=sqrt(opening),
        has_as_part=sqrt(word.links.get("part", _NO_LINKS).get(other.word, 0.0)),
        implies=sqrt(word.links.get("implied", _NO_LINKS).get(other.word, 0.0)),
        ends_with=len(other.word) > 2 and word.word.endswith(other.word),
        counted=bool(word.counts),
        seen_as_a_kind=times is not None,
        times_seen_as_a_kind=log1p(times or 0.0),
    )


def _place(word: Profile, entry: Entry, common: list[tuple[int, int]]) -> Place:
    """`common` has the ranks of each shared neighbour: in the word's own entry, and in the other's."""
    if not (ranks := entry.ranks):
        return _NO_PLACE
    rank = ranks.get(word.word.lower())
    share = entry.scores[rank - 1] if rank else 0.0
    return Place(
        rank is not None,
        log((MAX_NEIGHBOURS + 1) / rank) if rank else 0.0,
        share,
        share * entry.shape.best,
        # Weeds's precision, with neighbours in place of contexts.
        sum([PULL[own] for own, _ in common]) / word.entry.pull if common else 0.0,
        log1p(sum([PULL[theirs] for own, theirs in common if own <= _CLOSEST])),
        *_relatives(word.links, ranks),
    )


def _relatives(links: Mapping[str, Mapping[str, float]], ranks: Mapping[str, int]) -> list[float]:
    """The pull in an entry of all a word's relatives, of three groups of them, and of those by share of sense."""
    if not (found := sorted(links.get("any", _NO_LINKS).keys() & ranks.keys())):
        return []
    pulls = [sum([PULL[ranks[word]] for word in found])] + [0.0] * 6
    for at, group in enumerate(("above", "below", "same"), 1):
        linked = links.get(group, _NO_LINKS)
        for word in found:
            if word in linked:
                pulls[at] += PULL[ranks[word]]
                pulls[at + 3] += PULL[ranks[word]] * linked[word]
    return [log1p(3 * pull) for pull in pulls]
