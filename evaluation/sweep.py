"""Section 5.4 of Mirkin et al.: what filtering a resource's rules does, from the judgments already made."""

from collections.abc import Iterator, Sequence
from functools import partial

import msgspec
import numpy as np

from ..kg.selection import Selection
from .analysis import filtered
from .estimates import Keep, Verdicts, everything, f1
from .results import defined
from .sample import Cell, Stratum

TOPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
SENSES = (1, 2, 3, 5)
DEPTHS = (1, 2, 3, 5, 10)
QUANTILES = (0.95, 0.9, 0.75, 0.5, 0.25)


class Point(msgspec.Struct, frozen=True):
    """A resource under one filter, named as in a selection. Recall is relative to the unfiltered yield."""

    filter: str
    value: float | None
    applications: int
    precision: float | None
    relative_recall: float | None
    f1: float | None


def sweep(cells: Sequence[Cell], verdicts: Verdicts) -> list[Point]:
    """The unfiltered resource, then each filter that its rules have the evidence for, strictest first."""
    strata = [stratum for cell in cells for stratum in cell.strata]
    *_, whole = filtered(cells, verdicts, everything)

    def point(name: str, value: float | None, keep: Keep) -> Point:
        applications, precision, texts = filtered(cells, verdicts, keep)
        recall = texts / whole if whole else np.nan
        return Point(
            name, value, applications, defined(precision), defined(recall), defined(f1(precision, recall))
        )

    points = [point("none", None, everything)]
    sizes: set[tuple[str, int]] = set()
    for name, value in _filters(strata):
        keep = partial(_passes, msgspec.structs.replace(Selection.parse(f"any:{name}={value}"), resource=""))
        size = sum(map(keep, strata))
        if 0 < size < len(strata) and (name, size) not in sizes:
            sizes.add((name, size))
            points.append(point(name, value, keep))
    return points


def _filters(strata: Sequence[Stratum]) -> Iterator[tuple[str, float]]:
    for name, values in (("top", TOPS), ("sense", SENSES), ("depth", DEPTHS)):
        yield from ((name, value) for value in values)
    rules = [rule for stratum in strata for rule in stratum.rules]
    scores = [rule.score for rule in rules if rule.score is not None]
    for name, evidence in (("min-score", scores), ("min-prior", [rule.prior for rule in rules])):
        if evidence:
            yield from ((name, float(f"{value:.2g}")) for value in np.quantile(evidence, QUANTILES))


def _passes(selection: Selection, stratum: Stratum) -> bool:
    if selection.top:
        return stratum.rank <= selection.top
    if selection.depth:
        return any(rule.steps <= selection.depth for rule in stratum.rules)
    return any(map(selection.admits, stratum.rules))
