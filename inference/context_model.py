"""How a rule's prior, its senses and its fit to a hypothesis make a likelihood.

`benchmarks/fit_context.py` fits every number here to people's labels, and prints them in this form.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..text.embeddings import Encoded, Vectors

_SURE = 0.999


class Parameters(NamedTuple):
    """The weights of four log-linear models, and the least likelihoods at which a rule applies."""

    sense: tuple[float, ...]
    """Of `Senses.evidence`: which sense a word has."""
    substitute: tuple[float, ...]
    """Of `substitute_evidence`: what a sentence adds to the prior of a rule without senses."""
    sense_fit: tuple[float, ...]
    """Of `Fit.with_senses`: whether a rule with senses leads to a hypothesis."""
    plain_fit: tuple[float, ...]
    """Of `Fit.without_senses`: what a hypothesis adds to the prior of a rule without senses."""
    floor: float
    """With no hypothesis, as a share of what the rule would have if its left side had one sense."""
    fit_floor: float
    """With a hypothesis."""
    study_floor: float
    """For a rule with senses in a study, which is after recall."""


FITTED = Parameters(
    sense=(0.82, 6.52, 2.27),
    substitute=(0.61, 7.9, 0.53, 3.24, 14.49),
    sense_fit=(-0.17, 0.54, 0.69, 0.48, 1.34, -0.23),
    plain_fit=(-6.18, 3.37, 7.17, 0.13),
    floor=0.392,
    fit_floor=0.271,
    study_floor=0.094,
)


class Place(NamedTuple):
    """Some words in a text, as two unit vectors: the whole text's, and their own in that context."""

    whole: Vectors
    span: Vectors

    @classmethod
    def of(cls, text: Encoded, start: int, end: int) -> "Place":
        return cls(text.whole, text.span(start, end))


class Fit(NamedTuple):
    """How an application suits a hypothesis h. The first two are cosines.

    Attributes:
        text: Of the text and h.
        intermediate: Of h and h′, which is h with the rule's left side in place of its right.
        other_pos: Whether the tagger gives the left side another part of speech than the rule does.
    """

    text: float
    intermediate: float
    other_pos: bool

    @classmethod
    def of(cls, text: Place, hypothesis: Place, intermediate: Vectors, other_pos: bool) -> "Fit":
        return cls(float(text.whole @ hypothesis.whole), float(intermediate @ hypothesis.whole), other_pos)

    def with_senses(self, left: float, right: float) -> tuple[float, ...]:
        """`left` is the rule's likelihood in the text, and `right` the chance that h has its right sense."""
        return 1.0, math.log(max(left, 1 - _SURE)), math.log(max(right, 1 - _SURE)), *self

    def without_senses(self) -> tuple[float, ...]:
        return 1.0, *self


def substitute_evidence(place: Place, lhs: Vectors, rhs: Vectors, shift: Vectors) -> tuple[float, ...]:
    """How much nearer a context brings the left side to the right than it stands alone.

    `shift` is how far the context moves the left side's expected definition, if it has known senses.
    """
    alone = lhs @ rhs
    return 1.0, float(place.span @ rhs - alone), float(place.whole @ rhs), float(alone), float(shift @ rhs)


def logit(chance: float) -> float:
    """The log odds of a chance, which is kept off 0 and 1."""
    chance = min(max(chance, 1 - _SURE), _SURE)
    return math.log(chance / (1 - chance))


def logistic(weights: Sequence[float], evidence: Sequence[float], prior: float = 0.5) -> float:
    """A prior, with weighted evidence added to its log odds. No evidence revives a prior of 0."""
    odds = logit(prior) + sum(weight * value for weight, value in zip(weights, evidence, strict=True))
    return 1 / (1 + math.exp(-odds)) if prior else 0.0
