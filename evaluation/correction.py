"""Prediction-powered estimates: a model's verdicts on everything, corrected by people's on a random subset.

Three steps. The model's verdicts are calibrated into the chances of each true verdict. The measures are
worked out from people's verdicts where there are any, and from those chances elsewhere. Then each of people's
verdicts also stands for the unchecked items like it: the change that it made to a measure is added
(1/p − 1) more times, where p is the share that people checked. For a total, this is the difference estimator
of prediction-powered inference, which is unbiased however poor the model; for a ratio it is so to first order.
"""

from collections.abc import Iterable, Sequence, Set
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
    changes: Floats
    checked: float
    thin: Thin

    def without(self, change: Floats) -> Tally:
        """The tally had one application not been checked."""
        return Tally(*(self.tally - change).tolist())


def confusion(items: Iterable[str], model: Verdicts, people: Verdicts) -> Floats:
    """How often each verdict of the model's (a row) met each of people's (a column)."""
    counts = np.zeros((len(Verdict), len(Verdict)))
    for item in items:
        counts[model[item], people[item]] += 1
    return counts


def calibration(counts: Floats) -> Floats:
    """P(people's verdict | the model's). It starts from one agreeing case, so that no row is empty."""
    counts = counts + np.eye(len(Verdict))
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def rectify(cells: Sequence[Cell], model: Verdicts, people: Verdicts, gold: Set[str]) -> list[Rectified]:
    """Tally one row's cells. Gold items were chosen and not drawn, so they speak only for themselves."""
    drawn = [item for cell in cells for item in cell.items if item not in gold]
    checked = [item for item in drawn if item in people]
    counts = confusion(checked, model, people)
    best = {**model, **people}
    share = len(checked) / max(len(drawn), 1)
    rectified = []
    for cell in cells:
        items = cell.items
        # Calibrated on its own checks, a hypothesis would seem to need less correction than it does.
        own = confusion((item for item in items if item in people and item not in gold), model, people)
        chances = calibration(counts - own)
        weights = [1 / stratum.chance for stratum in cell.strata for _ in stratum.applications]
        predicted = _shares(cell, model, chances, weights)
        known = np.array([item in people for item in items], dtype=bool)
        shares = np.where(known[:, None], _shares(cell, best, np.eye(len(Verdict)), weights), predicted)
        changes = (shares - predicted)[known & np.array([item not in gold for item in items], dtype=bool)]
        applications = (application for stratum in cell.strata for application in stratum.applications)
        thin = Thin.of(cell, zip(applications, weights, shares[:, -1].tolist(), strict=True))
        rectified.append(Rectified(Tally(*shares.sum(axis=0)), changes, share, thin))
    return rectified


def _shares(cell: Cell, verdicts: Verdicts, chances: Floats, weights: Sequence[float]) -> Floats:
    """A row of `Tally` for each application, where a verdict stands for its row of `chances`."""
    outcomes = {
        verdict: (float(row[Verdict.INVALID] + row[Verdict.VALID]), float(row[Verdict.VALID]))
        for verdict, row in zip(Verdict, chances, strict=True)
    }
    rows = [
        Tally.of(*outcomes[verdicts[application.item]], weight, first)
        for (_, application, first), weight in zip(credits(cell, verdicts), weights, strict=True)
    ]
    return np.array(rows).reshape(-1, len(Tally._fields))


def corrected_measures(resource: Rectified, baseline: Rectified) -> Floats:
    """θ + Σ (1/p − 1)(θ − θ without that check). One hypothesis's value may lie outside 0 to 1."""
    estimate = measures(resource.tally, baseline.tally)
    unchecked = [(measures(resource.without(c), baseline.tally), resource.checked) for c in resource.changes]
    unchecked += [(measures(resource.tally, baseline.without(c)), baseline.checked) for c in baseline.changes]
    if not unchecked:
        return estimate
    before, p = map(np.array, zip(*unchecked, strict=True))
    return np.asarray(estimate + (1 / p - 1) @ np.nan_to_num(estimate - before))
