"""The asymmetric association measures of Pais et al. (2014), equations 1 to 8. Each gives AS(x‖y).

They take arrays, and are finite wherever x and y both occur.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

Floats = NDArray[np.float64]


def _over(top: Floats, bottom: Floats) -> Floats:
    """A ratio that is 0 where it is conditioned on something that never happens."""
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom != 0)


@dataclass(frozen=True)
class Table:
    """The contingency table of two words: how many of `n` units hold `x`, `y` and both."""

    x: Floats
    y: Floats
    xy: Floats
    n: float

    @cached_property
    def p_x(self) -> Floats:
        return self.x / self.n

    @cached_property
    def p_x_given_y(self) -> Floats:
        return self.xy / self.y

    @cached_property
    def swapped(self) -> "Table":
        """The table of y and x."""
        return Table(self.y, self.x, self.xy, self.n)


Measure = Callable[[Table], Floats]


def added_value(t: Table) -> Floats:
    """P(x|y) − P(x)."""
    return t.p_x_given_y - t.p_x


def braun_blanket(t: Table) -> Floats:
    """f(x,y) / (f(x,y) + f(x̄,y)), as printed, which equals the conditional probability.

    The textbook form divides by max(f(x), f(y)). That is symmetric, so every decision would be a tie.
    """
    return t.xy / (t.xy + (t.y - t.xy))


def certainty_factor(t: Table) -> Floats:
    """(P(x|y) − P(x)) / (1 − P(x))."""
    return _over(t.p_x_given_y - t.p_x, 1 - t.p_x)


def conviction(t: Table) -> Floats:
    """P(x) P(ȳ) / P(x,ȳ), with half a count in an empty cell. It points the other way from the rest."""
    return t.p_x * (t.n - t.y) / np.maximum(t.x - t.xy, 0.5)


def reversed_conviction(t: Table) -> Floats:
    """Conviction with x and y exchanged, so that it points the same way as the rest. Not in the paper."""
    return conviction(t.swapped)


def gini_index(t: Table) -> Floats:
    """P(y) (P(x|y)² + P(x̄|y)²) − P(x)² + P(ȳ) (P(x|ȳ)² + P(x̄|ȳ)²) − P(x̄)². The paper misprints the + as ×."""
    p_y, with_y, without_y = t.y / t.n, t.p_x_given_y, _over(t.x - t.xy, t.n - t.y)
    return (
        p_y * (with_y**2 + (1 - with_y) ** 2)
        - t.p_x**2
        + (1 - p_y) * (without_y**2 + (1 - without_y) ** 2)
        - (1 - t.p_x) ** 2
    )


def j_measure(t: Table) -> Floats:
    """P(x,y) ln(P(x|y) / P(x)) + P(x̄,y) ln(P(x̄|y) / P(x̄)), with 0 ln 0 = 0."""

    def term(joint: Floats, given: Floats, prior: Floats) -> Floats:
        return joint / t.n * np.log(_over(given, prior), out=np.zeros_like(joint), where=joint > 0)

    return term(t.xy, t.p_x_given_y, t.p_x) + term(t.y - t.xy, 1 - t.p_x_given_y, 1 - t.p_x)


def laplace(t: Table) -> Floats:
    """(N P(x,y) + 1) / (N P(y) + 2)."""
    return (t.xy + 1) / (t.y + 2)


def conditional_probability(t: Table) -> Floats:
    """P(x|y)."""
    return t.p_x_given_y


def symmetric_conditional_probability(t: Table) -> Floats:
    """P(x|y) P(y|x): the symmetric S(x, y) that InfoSimba needs, where the paper allows any."""
    return t.p_x_given_y * t.swapped.p_x_given_y


def chi_squared(t: Table) -> Floats:
    """Pearson's χ², negative for words that avoid each other."""
    excess = t.n * t.xy - t.x * t.y
    return _over(t.n * excess * np.abs(excess), t.x * t.y * (t.n - t.x) * (t.n - t.y))


PAPER_MEASURES: dict[str, Measure] = {
    "av": added_value,
    "bb": braun_blanket,
    "cf": certainty_factor,
    "co": conviction,
    "gi": gini_index,
    "jm": j_measure,
    "lp": laplace,
    "p": conditional_probability,
}
MEASURES = PAPER_MEASURES | {"co-reversed": reversed_conviction}


def measure_named(name: str) -> Measure:
    """The measure that the paper abbreviates so, in any case."""
    if name.lower() not in MEASURES:
        raise InputError.unknown("measure", name, MEASURES)
    return MEASURES[name.lower()]
