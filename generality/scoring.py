"""How well predictions agree with labels. Class A is entailment by generality, and class B any other."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from typing import NamedTuple

_Z = 1.959964


class Estimate(NamedTuple):
    """A share with its 95% interval."""

    value: float
    low: float
    high: float


def wilson(hits: float, trials: float) -> Estimate | None:
    """A proportion with Wilson's score interval, or None with no trials."""
    if not trials:
        return None
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z * sqrt(hits * (trials - hits) / trials + _Z**2 / 4) / (trials + _Z**2)
    return Estimate(hits / trials, max(centre - margin, 0.0), min(centre + margin, 1.0))


def _average(parts: Sequence[Estimate | None], weights: Sequence[float]) -> Estimate | None:
    """A weighted mean whose margins add in squares. It is undefined if a part that has weight is."""
    known = [(part, weight) for part, weight in zip(parts, weights, strict=True) if part and weight]
    if len(known) < sum(map(bool, weights)):
        return None
    mean = sum(part.value * weight for part, weight in known)
    below = hypot(*((part.value - part.low) * weight for part, weight in known))
    above = hypot(*((part.high - part.value) * weight for part, weight in known))
    return Estimate(mean, mean - below, mean + above)


@dataclass(frozen=True)
class Result:
    """One method's figures on one set of pairs. `measure` and `level` are those of AISs."""

    method: str
    measure: str | None
    level: str | None
    figures: dict[str, Estimate | None]

    def __getitem__(self, figure: str) -> float | None:
        return estimate.value if (estimate := self.figures[figure]) else None

    def as_dict(self) -> dict[str, object]:
        """The result as plain values. `low` and `high` bound the accuracy, and `intervals` every figure."""
        _, low, high = self.figures["accuracy"] or (None, None, None)
        return {
            "method": self.method,
            "measure": self.measure,
            "level": self.level,
            "accuracy": self["accuracy"],
            "low": low,
            "high": high,
            **{name: self[name] for name in self.figures},
            "intervals": {name: found and [found.low, found.high] for name, found in self.figures.items()},
        }


def figures(
    labels: Sequence[bool], predictions: Sequence[bool], twice: bool = False
) -> dict[str, Estimate | None]:
    """Accuracy, and each class's precision and recall with their averages, weighted by the sizes of the classes.

    `twice` says that each pair was asked in both directions, and so is one trial and not two.
    """
    cells = Counter(zip(labels, predictions, strict=True))
    sizes = [cells[kind, True] + cells[kind, False] for kind in (True, False)]
    precision = [wilson(cells[kind, kind], cells[True, kind] + cells[False, kind]) for kind in (True, False)]
    recall = [wilson(cells[kind, kind], size) for kind, size in zip((True, False), sizes, strict=True)]
    shares = [size / len(labels) for size in sizes]
    accuracy = wilson((cells[True, True] + cells[False, False]) / (1 + twice), len(labels) / (1 + twice))
    return {
        "accuracy": accuracy,
        "balanced_accuracy": accuracy if twice else _average(recall, [0.5, 0.5]),
        "precision_a": precision[0],
        "recall_a": recall[0],
        "precision_b": precision[1],
        "recall_b": recall[1],
        "weighted_precision": _average(precision, shares),
        "weighted_recall": accuracy,
    }
