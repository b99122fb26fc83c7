"""Uncertainty by the bootstrap over hypotheses, which are the independent units of a study."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from .estimates import Floats

RESAMPLES = 4000
CONFIDENCE = 0.95


class Spread(NamedTuple):
    """A mean over `n` hypotheses, and its standard error.

    Student's t takes the place of the bootstrap's percentiles, which cover too little with 25 hypotheses.
    """

    mean: float
    error: float
    n: int

    @property
    def varies(self) -> bool:
        """Whether the values differ. Equal ones would give an interval of no width, as if nothing were unsure."""
        return self.error > 1e-12

    def interval(self, low: float, high: float) -> tuple[float, float]:
        """The confidence interval, kept within what the measure can be."""
        margin = float(stdtrit(self.n - 1, (1 + CONFIDENCE) / 2)) * self.error
        return min(max(self.mean - margin, low), high), max(min(self.mean + margin, high), low)

    @property
    def p_value(self) -> float | None:
        """Two-sided, against a mean of zero. Undefined if the values do not vary."""
        return float(2 * stdtr(self.n - 1, -abs(self.mean) / self.error)) if self.varies else None


def bootstrap(values: Floats, seed: int) -> Spread | None:
    """The spread of the mean of the defined values, or None if there are fewer than two."""
    values = values[~np.isnan(values)]
    n = len(values)
    if n < 2:
        return None
    generator = np.random.default_rng(seed)
    draws = (generator.integers(n, size=(RESAMPLES // 4, n)) for _ in range(4))
    means = np.concatenate([values[drawn].mean(axis=1) for drawn in draws])
    return Spread(float(values.mean()), float(means.std() * np.sqrt(n / (n - 1))), n)
