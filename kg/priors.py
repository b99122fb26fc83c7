"""From a rule's evidence to its prior and its weight. `FITTED` is fitted to people's labels; the rest is stated."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from ..ontology.relations import RELATIONS
from .rule import UNRATED, Rule, SensePair


class Parameters(NamedTuple):
    """The fitted part of the prior.

    Attributes:
        pseudo_count: Sightings that are assumed for each sense of a word before any is counted.
        zipf: They are shared out among the senses in proportion to this negative power of their ranks.
        nearest: The prior of a word's nearest distributional neighbour.
        decay: A scored rule's prior falls as this negative power of its rank.
    """

    pseudo_count: float
    zipf: float
    nearest: float
    decay: float


#: benchmarks/fit_priors.py measures these, and fits them afresh.
FITTED = Parameters(pseudo_count=1.8, zipf=1.33, nearest=0.56, decay=0.21)

#: The share of applications of Lin's correct rules that people found valid (Mirkin et al. 2009, Table 2).
VALID_IF_CORRECT = 15 / 21

#: The chance that a rule holds when its left side has the right sense and stands in a context it allows.
RELIABILITY = {
    "syn": 0.95,
    "hypo": 0.95,
    "instance": 0.95,
    "hyper": 0.9,
    "holo": 0.6,
    "mero": 0.3,
    "antonym": 0.8,
    "topical": 0.6,
    "consequence": 0.7,
    "participant": 0.6,
    "derivation": 0.7,
    "untyped": 0.8,
    "similar": FITTED.nearest,
    "cohypo": 0.05,
}

#: A pair seen this often has half the prior of one seen without end.
_HALF_COUNT = 2.0
#: A left side seen this often in its sense counts as fully common.
_COMMON = 50
#: Mentions are not tagged (`in` is rarely an inch), so only this many count for each tagged sighting.
_MENTIONS_A_SIGHTING = 10
#: What is left of the weight of a rule whose left side was never seen, or has no counts.
_RARE = 0.1
_UNCOUNTED = 0.5
#: What is left of the weight of a rule that does not hold in an ordinary positive statement.
_UNUSUAL_CONTEXT = 0.3
#: What is left of the weight of a rule whose right side cannot take the place of its left side.
_LOOSE = 0.5


def rounded(share: float) -> float:
    """A prior or a weight, to the six places that are stored."""
    return int(share * 1e6 + 0.5) / 1e6


@lru_cache(1 << 12)
def _by_rank(rank: int, senses: int, zipf: float) -> float:
    # No real word has this many senses, and a file that claims more must not stall a load.
    return math.pow(rank, -zipf) / sum(math.pow(n, -zipf) for n in range(1, min(senses, 1000) + 1))


def sense_share(count: int, total: int, rank: int, senses: int, fitted: Parameters = FITTED) -> float:
    """The chance that a word has one of its senses: its count, smoothed towards Zipf's law on its rank."""
    expected, assumed = _by_rank(rank, senses, fitted.zipf), fitted.pseudo_count * senses
    return min(1.0, (count + assumed * expected) / (total + assumed))


def lhs_share(pairs: Sequence[SensePair], fitted: Parameters = FITTED) -> float:
    """The chance that the left side has the sense of one of these pairs. With none, it is 1."""
    if len(pairs) == 1:
        only = pairs[0]
        return sense_share(only.lhs_count, only.lhs_total, only.lhs_rank, only.lhs_senses, fitted)
    shares = {p.lhs: sense_share(p.lhs_count, p.lhs_total, p.lhs_rank, p.lhs_senses, fitted) for p in pairs}
    return min(1.0, sum(shares.values())) if shares else 1.0


def prior_of(
    rule: Rule, score_rank: int = 1, scores_are_counts: bool = False, fitted: Parameters = FITTED
) -> float:
    """The chance that an application is valid, given that the left side occurs in a context the rule allows.

    `score_rank` is one more than the number of rules for the same right side that have a higher score.
    """
    prior = fitted.nearest if rule.relation == "similar" else RELIABILITY[rule.relation]
    if rule.senses:
        prior *= lhs_share(rule.senses, fitted)
    if rule.score is not None and scores_are_counts:
        prior *= rule.score / (rule.score + _HALF_COUNT)
    elif rule.score is not None:
        prior *= math.pow(score_rank, -fitted.decay)
    return rounded(prior)


def _salience(pair: SensePair) -> float:
    usual = math.sqrt(sense_share(pair.rhs_count, pair.rhs_total, pair.rhs_rank, pair.rhs_senses))
    if pair.lhs_elsewhere:
        # The prior takes the part of speech as known. A reader or a search engine takes dog for a noun.
        here = pair.lhs_senses + pair.lhs_total
        usual *= here / (here + pair.lhs_elsewhere)
    if pair.lhs_mentions is None and not pair.lhs_count:
        return usual * _UNCOUNTED
    mentions = (
        min(pair.lhs_mentions * lhs_share((pair,)), _MENTIONS_A_SIGHTING * (pair.lhs_count + 1))
        if pair.lhs_mentions
        else 0
    )
    common = min(1.0, math.log1p(pair.lhs_count + mentions) / math.log1p(_COMMON))
    return usual * (_RARE + (1 - _RARE) * common)


def weight_of(prior: float, relation: str, contexts: Sequence[str], senses: Sequence[SensePair]) -> float:
    """The prior, times how usual the right sense, relation and context are, and how common the left side's use is."""
    weight = prior * (max(map(_salience, senses)) if senses else _UNCOUNTED)
    weight *= 1.0 if RELATIONS[relation].substitutable else _LOOSE
    return rounded(weight if "upward" in contexts else weight * _UNUSUAL_CONTEXT)


def rate(group: Sequence[Rule], resource: str, scores_are_counts: bool) -> list[Rule]:
    """One resource's rules for one right side, best first, with their ranks, priors and weights.

    A prior or a weight that the source states is kept.
    """
    rated = []
    score_rank, last_score = 1, None
    for place, rule in enumerate(sorted(group, key=_by_score), 1):
        if rule.score != last_score:
            score_rank, last_score = place, rule.score
        prior = prior_of(rule, score_rank, scores_are_counts) if rule.prior == UNRATED else rule.prior
        weight = (
            weight_of(prior, rule.relation, rule.contexts, rule.senses)
            if rule.weight == UNRATED
            else rule.weight
        )
        rated.append((score_rank, -weight, place, prior, rule))
    return [
        replace(rule, prior=prior, weight=-against, resource=resource, rank=rank)
        for rank, (_, against, _, prior, rule) in enumerate(sorted(rated), 1)
    ]


def _by_score(rule: Rule) -> float:
    return math.inf if rule.score is None else -rule.score
