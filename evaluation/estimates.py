"""The measures of Mirkin et al., section 5.1, for each hypothesis. An undefined value is NaN."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .sample import Application, Cell, Stratum
from .tasks import Verdict

Floats = NDArray[np.float64]
Verdicts = Mapping[str, Verdict]
Keep = Callable[[Stratum], bool]

MEASURES = ("precision", "weighted_precision", "recall_share", "yield")


class Tally(NamedTuple):
    """What applications add up to. The weighted counts and the yield are estimates for the whole corpus."""

    entailing: float = 0.0
    """Applications whose text entails the intermediate hypothesis."""
    valid: float = 0.0
    """Those whose text entails the hypothesis too."""
    weighted_entailing: float = 0.0
    weighted_valid: float = 0.0
    texts: float = 0.0
    """The yield: distinct texts with a valid application."""

    @classmethod
    def of(cls, entailing: float, valid: float, weight: float, counts: bool) -> "Tally":
        """One application's share. `counts` says whether its text's yield is credited to it."""
        return cls(entailing, valid, entailing * weight, valid * weight, valid * weight * counts)


def precision(valid: float, entailing: float) -> float:
    """count(entailing h) / count(entailing h′)"""
    return valid / entailing if entailing > 0 else np.nan


def recall_share(resource_yield: float, baseline_yield: float) -> float:
    """yield_R(h) / (yield(h) + yield_R(h))"""
    total = baseline_yield + resource_yield
    return resource_yield / total if total > 0 else np.nan


def f1(precision: float, recall: float) -> float:
    """2PR / (P + R)"""
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def measures(resource: Tally, baseline: Tally) -> Floats:
    """The `MEASURES` of a resource on one hypothesis."""
    return np.array(
        [
            precision(resource.valid, resource.entailing),
            precision(resource.weighted_valid, resource.weighted_entailing),
            recall_share(resource.texts, baseline.texts),
            resource.texts,
        ]
    )


def macro_average(values: Floats) -> float:
    """The mean over the hypotheses for which a measure is defined."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else np.nan


def everything(stratum: Stratum) -> bool:
    """The filter that keeps every rule."""
    return True


def credits(
    cell: Cell, verdicts: Verdicts, keep: Keep = everything
) -> Iterator[tuple[int, Application, bool]]:
    """Each kept application, with its stratum's place, and whether its text's yield is credited to it.

    A text counts once: for the first rule that validly applies to it. Strata come by falling chance and
    share their random keys, so an earlier rule has nearly always drawn the text too. One that has not, or
    has no verdict, is taken to be valid; its own sample then stands for the text.
    """
    kept = [keep(stratum) for stratum in cell.strata]
    failed: set[tuple[int, int]] = set()
    for place, stratum in enumerate(cell.strata):
        for application in stratum.applications if kept[place] else ():
            if verdicts.get(application.item, Verdict.VALID) != Verdict.VALID:
                failed.add((place, application.text))
            first = not application.rivals or all(
                not kept[rival] or (rival, application.text) in failed for rival in application.rivals
            )
            yield place, application, first


def weights(cell: Cell, verdicts: Verdicts) -> list[float]:
    """How many of the corpus's applications a judged one stands for, by stratum.

    The judged part of a sample is taken as a random part: of each rule's, or of the cell's if a rule has none.
    """
    sampled = [len(stratum.applications) for stratum in cell.strata]
    judged = [sum(a.item in verdicts for a in stratum.applications) for stratum in cell.strata]
    if any(n and not k for n, k in zip(sampled, judged, strict=True)):
        sampled, judged = [sum(sampled)] * len(sampled), [sum(judged)] * len(judged)
    return [n / k / s.chance if k else 0.0 for s, n, k in zip(cell.strata, sampled, judged, strict=True)]


def shares(
    cell: Cell, verdicts: Verdicts, keep: Keep = everything
) -> Iterator[tuple[Stratum, Application, Tally]]:
    """What each judged application of the kept rules adds to the cell's tally."""
    weight = weights(cell, verdicts)
    for place, application, first in credits(cell, verdicts, keep):
        if (verdict := verdicts.get(application.item)) is not None:
            share = Tally.of(verdict != Verdict.DISCARDED, verdict == Verdict.VALID, weight[place], first)
            yield cell.strata[place], application, share


def tally(cell: Cell, verdicts: Verdicts, keep: Keep = everything) -> Tally:
    """The cell's totals. Its yield is unknown while it has texts and none of them is judged."""
    if cell.strata and not any(item in verdicts for item in cell.items):
        return Tally(texts=np.nan)
    return Tally(
        *map(float, map(sum, zip(*(share for _, _, share in shares(cell, verdicts, keep)), strict=True)))
    )
