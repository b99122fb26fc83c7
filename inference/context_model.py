"""How a rule's prior, its senses and its fit to a hypothesis make a likelihood.

`benchmarks/fit_context.py` and `fit_hypothesis.py` fit every number here to people's labels.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..text.embeddings import Encoded, Vectors, unit

_SURE = 0.9999


class Parameters(NamedTuple):
    """The weights of five log-linear models, and the least likelihoods at which a rule applies."""

    sense: tuple[float, ...]
    """Of `Senses.evidence`: which sense a word has."""
    read_sense: tuple[float, ...]
    """The same, in a text that the model has read."""
    substitute: tuple[float, ...]
    """Of `substitute_evidence`: what a sentence adds to the prior of a rule without senses."""
    sense_fit: tuple[float, ...]
    """Of `Fit.evidence`: whether a rule with senses leads to a hypothesis."""
    plain_fit: tuple[float, ...]
    """The same, for a rule without."""
    floor: float
    """With no hypothesis, as a share of what the rule would have if its left side had one sense."""
    fit_floor: float
    """With a hypothesis: as likely as a rule of `wn-d` is with no check."""
    study_floor: float
    """In a study, which is after recall: `wn-d` loses over half of its invalid applications."""
    fused_floor: float
    """In a study of fused rules, which is after yield: their precision is no lower than unchecked `wn-d`'s."""


FITTED = Parameters(
    sense=(0.89, 6.61),
    read_sense=(0.83, 4.81, 5.01, 3.79),
    substitute=(-0.22, 4.46, -1.53, -0.11, 12.77),
    sense_fit=(-0.49, 0.48, 0.61, -0.55),
    plain_fit=(-5.69, 0.51, 2.48, -0.52),
    floor=0.35,
    fit_floor=0.249,
    study_floor=0.123,
    fused_floor=0.064,
)


class Read(NamedTuple):
    """A text as the model reads it, and the unit vector of some words in it."""

    text: Encoded
    span: Vectors


class Place(NamedTuple):
    """Where some words stand. `around` is the unit vector of the other words, the nearer ones counting more."""

    around: Vectors
    read: Read | None = None


class Fit(NamedTuple):
    """How an application suits a hypothesis h. The first three are cosines.

    Attributes:
        text: Of the text and h.
        intermediate: Of h and h′, which is h with the rule's left side in place of its right.
        nearest: Of the right side in h, and the word of the text that is nearest to it.
        other_pos: Whether the tagger gives the left side another part of speech than the rule does.
    """

    text: float
    intermediate: float
    nearest: float
    other_pos: bool

    @classmethod
    def of(cls, text: Encoded, hypothesis: Read, intermediate: Vectors, other_pos: bool) -> "Fit":
        whole, nearest = hypothesis.text.whole, (unit(text.pieces) @ hypothesis.span).max()
        return cls(float(text.whole @ whole), float(intermediate @ whole), float(nearest), other_pos)

    def evidence(self, chance: float) -> tuple[float, ...]:
        """With the chance that the rule holds, which covers the senses of both sides if it has senses."""
        # The cosines move together, and there are too few labels to give each a weight of its own.
        return 1.0, logit(chance), self.text + self.intermediate + self.nearest, self.other_pos


def substitute_evidence(around: Vectors, shift: Vectors | None, lhs: Vectors, rhs: Vectors) -> Vectors:
    """What a context says about rules without senses, whose sides are rows: a row of evidence for each.

    `shift` is how far the context moves the left side's expected signature, if it has several senses.
    """
    moved = np.zeros(len(rhs)) if shift is None else rhs @ shift
    return np.array([np.ones(len(rhs)), rhs @ around, lhs @ around, (lhs * rhs).sum(axis=1), moved]).T


def logit(chance: float) -> float:
    """The log odds of a chance, which is kept off 0 and 1."""
    chance = min(max(chance, 1 - _SURE), _SURE)
    return math.log(chance / (1 - chance))


def shifted(prior: float, move: float) -> float:
    """A prior with something added to its log odds. Nothing revives a prior of 0."""
    return 1 / (1 + math.exp(-logit(prior) - move)) if prior else 0.0


def logistic(weights: Sequence[float], evidence: Sequence[float]) -> float:
    return shifted(0.5, sum(weight * value for weight, value in zip(weights, evidence, strict=True)))
