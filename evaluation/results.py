"""Table 1 of Mirkin et al.: each resource's measures, their intervals, and comparisons between resources."""

import math
from collections.abc import Mapping
from itertools import combinations

import msgspec
import numpy as np

from .estimates import MEASURES, Floats, macro_average
from .intervals import bootstrap
from .labels import Estimates

Interval = tuple[float, float]


class Measures(msgspec.Struct, frozen=True):
    """Shares from 0 to 1, and a number of texts. None where a measure is undefined."""

    precision: float | None
    weighted_precision: float | None
    recall_share: float | None
    yield_: float | None = msgspec.field(name="yield")


class Result(Measures, frozen=True):
    """A resource's measures, macro-averaged over the hypotheses, but for the yield, which is summed.

    Attributes:
        intervals: A 95% interval for each share that varies between hypotheses.
        undefined: For each measure, the hypotheses that are left out of it.
        rebuilt: Whether lexent made the resource again by its published method.
    """

    intervals: dict[str, Interval]
    undefined: dict[str, list[str]]
    hypotheses: dict[str, Measures]
    rebuilt: bool = False


class Comparison(msgspec.Struct, frozen=True):
    """`first` less `second`, on the hypotheses that define the measure for both. `means` are over those."""

    first: str
    second: str
    measure: str
    means: tuple[float, float]
    difference: float
    interval: Interval | None
    p_value: float | None
    hypotheses: int


def defined(value: float) -> float | None:
    """None for NaN."""
    return None if math.isnan(value) else float(value)


def _bounded(values: Floats) -> list[float | None]:
    # A corrected estimate can overshoot. It is averaged as it is, and bounded only to be shown.
    return [defined(value) for value in np.clip(values, 0, [1, 1, 1, np.inf])]


def result(estimates: Estimates, hypotheses: tuple[str, ...], seed: int, rebuilt: bool = False) -> Result:
    """Summarise one resource's estimates."""
    values = estimates.averaged
    *shares, yields = values.T
    # A sum that lacks some hypotheses would pass for the whole.
    total = yields.sum()
    precision, weighted, recall_share, yield_ = _bounded(np.array([*map(macro_average, shares), total]))
    spreads = {name: bootstrap(column, seed) for name, column in zip(MEASURES, shares, strict=False)}
    return Result(
        precision,
        weighted,
        recall_share,
        yield_,
        intervals={name: one.interval(0.0, 1.0) for name, one in spreads.items() if one and one.varies},
        undefined={
            name: [
                hypothesis for hypothesis, value in zip(hypotheses, column, strict=True) if np.isnan(value)
            ]
            for name, column in zip(MEASURES, values.T, strict=True)
        },
        hypotheses={
            name: Measures(*_bounded(row)) for name, row in zip(hypotheses, estimates.plain, strict=True)
        },
        rebuilt=rebuilt,
    )


def comparisons(estimates: Mapping[str, Estimates], seed: int) -> list[Comparison]:
    """The paired difference between each two resources, in each share."""
    found = []
    for first, second in combinations(estimates, 2):
        for place, measure in enumerate(MEASURES[:-1]):
            both = np.array([estimates[name].averaged[:, place] for name in (first, second)])
            both = both[:, ~np.isnan(both).any(axis=0)]
            if gap := bootstrap(both[0] - both[1], seed):
                means = tuple(both.mean(axis=1).clip(0, 1).tolist())
                interval = gap.interval(-1.0, 1.0) if gap.varies else None
                found.append(
                    Comparison(first, second, measure, means, gap.mean, interval, gap.p_value, gap.n)
                )
    return found
