"""Priors updated from a study's judgments: each relation shifts as a whole, then each judged rule on its own."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from ..kg.priors import rounded
from ..kg.rule import UNRATED, Rule
from .estimates import Verdicts
from .sample import Cell
from .tasks import Verdict

STRENGTH = 4.0
"""How many judgments a rule's old prior is worth."""

_SHIFT_SPREAD = 1.0
_CERTAIN = 0.999


class Record(NamedTuple):
    """How many of a pair's applications were judged, and how many were valid."""

    judged: int
    valid: int


@dataclass(frozen=True)
class Lessons:
    """What the judgments say of pairs of terms, and the shift in log odds of each resource's relations."""

    records: Mapping[tuple[str, str], Record]
    shifts: Mapping[tuple[str, str], float]

    def applied_to(self, rule: Rule) -> Rule:
        """The rule with the mean of its Beta posterior as its prior."""
        prior = rule.prior
        if _tested(rule):
            prior = _shifted(prior, self.shifts.get((rule.resource, rule.relation), 0.0))
            judged, valid = self.records.get((rule.lhs, rule.rhs), (0, 0))
            prior = rounded((STRENGTH * prior + valid) / (STRENGTH + judged))
        weight = rule.weight if prior == rule.prior else UNRATED
        return replace(
            rule, prior=prior, weight=weight, sources=rule.sources or tuple(rule.resource.split("+"))
        )


def learn(cells: Sequence[Cell], verdicts: Verdicts) -> Lessons:
    """Count each item once, however many cells share it. A text that does not entail h′ says nothing of a rule."""
    outcomes: defaultdict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
    priors: defaultdict[tuple[str, str], dict[tuple[str, str], float]] = defaultdict(dict)
    for stratum in (stratum for cell in cells for stratum in cell.strata):
        for application in stratum.applications:
            if (verdict := verdicts.get(application.item, Verdict.DISCARDED)) is not Verdict.DISCARDED:
                outcomes[stratum.pair][application.item] = verdict is Verdict.VALID
        # The likeliest of a pair's rules answers for its applications.
        if rule := max(filter(_tested, stratum.rules), key=lambda rule: rule.prior, default=None):
            priors[rule.resource, rule.relation][stratum.pair] = rule.prior
    records = {pair: Record(len(valid), sum(valid.values())) for pair, valid in outcomes.items()}
    shifts = {
        kind: _shift([(prior, records[pair]) for pair, prior in old.items() if pair in records])
        for kind, old in priors.items()
    }
    return Lessons(records, shifts)


def _tested(rule: Rule) -> bool:
    """A study applies rules in any context, so it cannot tell how `mammal ⇒ whale` does under a negation."""
    return not rule.contexts or "upward" in rule.contexts


def _shifted(prior: float, shift: float) -> float:
    if not shift:
        return prior
    odds = min(prior, _CERTAIN) / (1 - min(prior, _CERTAIN)) * math.exp(shift)
    return odds / (1 + odds)


def _shift(judged: Sequence[tuple[float, Record]]) -> float:
    """The likeliest shift, under a normal prior around 0. One rule's judgments are worth less as they add up."""
    from scipy.optimize import brentq

    def slope(shift: float) -> float:
        misses = (
            (valid - count * _shifted(prior, shift)) * (STRENGTH + 1) / (STRENGTH + count)
            for prior, (count, valid) in judged
        )
        return sum(misses) - shift / _SHIFT_SPREAD**2

    return float(brentq(slope, -20, 20)) if slope(-20) > 0 > slope(20) and slope(0) else 0.0
