"""Prediction-powered estimates: a model's verdicts on everything, corrected by people's on a random subset.

Three steps. The model's verdicts are calibrated into the chances of each true verdict. The measures are
worked out from people's verdicts where there are any, and from those chances elsewhere. Then each of people's
verdicts also stands for the unchecked items like it: the change that it made to a measure is added
(1/p − 1) more times, where p is the share that people checked. For a total, this is the difference estimator
of prediction-powered inference, which is unbiased however poor the model; for a ratio it is so to first order.
"""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np

from .estimates import Floats, Tally, Verdicts, credits, measures
from .sample import Cell
from .tasks import Verdict
from .thin_samples import Thin


@dataclass(frozen=True)
class Rectified:
    """A cell's tally, what each randomly checked application changed in it, and the share that was checked."""

    tally: Tally
    changes: Sequence[Floats]
    checked: float
    thin: Thin

    def without(self, change: Floats) -> Tally:
        """The tally had one application not been checked."""
        return Tally(*(np.array(self.tally) - change))


def calibration(items: Sequence[str], model: Verdicts, people: Verdicts) -> Floats:
    """P(people's verdict | the model's), by row. It starts from one agreeing case, so no row is empty."""
    counts = np.eye(len(Verdict))
    for item in items:
        counts[model[item], people[item]] += 1
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def rectify(cells: Sequence[Cell], model: Verdicts, people: Verdicts, gold: Set[str]) -> list[Rectified]:
    """Tally one row's cells. Gold items were chosen and not drawn, so they speak only for themselves."""
    drawn = [item for cell in cells for item in cell.items if item not in gold]
    checked = [item for item in drawn if item in people]
    chances = calibration(checked, model, people)
    best = {**model, **people}
    rectified = []
    for cell in cells:
        total, changes, found = np.zeros(len(Tally._fields)), [], []
        for (place, application, first), (*_, truly_first) in zip(
            credits(cell, model), credits(cell, best), strict=True
        ):
            weight = 1 / cell.strata[place].chance
            share = predicted = _share(chances[model[application.item]], weight, first)
            if application.item in people:
                share = _share(np.eye(len(Verdict))[people[application.item]], weight, truly_first)
                if application.item not in gold:
                    changes.append(share - predicted)
            total += share
            found.append((application, weight, Tally(*share).texts))
        rectified.append(
            Rectified(Tally(*total), changes, len(checked) / max(len(drawn), 1), Thin.of(cell, found))
        )
    return rectified


def _share(chances: Floats, weight: float, first: bool) -> Floats:
    valid = chances[Verdict.VALID]
    return np.array(Tally.of(chances[Verdict.INVALID] + valid, valid, weight, first))


def corrected_measures(resource: Rectified, baseline: Rectified) -> Floats:
    """θ + Σ (1/p − 1)(θ − θ without that check). One hypothesis's value may lie outside 0 to 1."""
    estimate = measures(resource.tally, baseline.tally)
    unchecked = [(measures(resource.without(c), baseline.tally), resource.checked) for c in resource.changes]
    unchecked += [(measures(resource.tally, baseline.without(c)), baseline.checked) for c in baseline.changes]
    return estimate + sum((1 / p - 1) * np.nan_to_num(estimate - before) for before, p in unchecked)
