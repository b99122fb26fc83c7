"""Whose verdicts a report rests on: people's, a model's, or a model's corrected by people's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from .correction import corrected_measures, rectify
from .estimates import MEASURES, Floats, Verdicts, credits, measures, tally, weights
from .sample import BASELINE, Cell, Sample
from .tasks import Answers, Verdict
from .thin_samples import Thin, steady_recall_shares


class Source(StrEnum):
    """Where a report's verdicts come from."""

    auto = "auto"
    """People's if they judged everything; else corrected if possible; else whoever judged more."""
    people = "people"
    model = "model"
    corrected = "corrected"


@dataclass(frozen=True)
class Labels:
    """People's and a model's verdicts by item, kept apart. `source` is never `auto`."""

    source: Source
    people: Verdicts = field(default_factory=dict)
    model: Verdicts = field(default_factory=dict)
    gold: frozenset[str] = frozenset()

    @property
    def plain(self) -> Verdicts:
        """The verdicts behind the figures that have no correction."""
        return self.people if self.source is Source.people else self.model


def verdicts(answers: Mapping[str, Answers]) -> dict[str, Verdict]:
    """The verdict on each item that is judged in full."""
    return {id: Verdict.of(given) for id, given in answers.items()}


def choose_source(wanted: Source, items: int, people: int, tied: int, model: int) -> Source:
    """The source to report on, given how many items each kind of judge has labelled."""
    correctable = model == items and people > 0
    if wanted is Source.corrected and not correctable:
        raise InputError(
            f"A correction needs a model's labels on all {items:,} items and people's on some. The model has "
            f"{model:,} and people have {people:,}. Run lexent eval judge, and lexent eval annotate."
        )
    if wanted is not Source.auto:
        return wanted
    if people + tied == items:
        return Source.people
    if correctable:
        return Source.corrected
    return Source.people if people >= model else Source.model


class Estimates(NamedTuple):
    """A row of `MEASURES` for each hypothesis.

    Attributes:
        plain: The paper's formulas on the verdicts at hand.
        averaged: The same with the corrections that keep an average unbiased, which mean little one by one.
    """

    plain: Floats
    averaged: Floats


def by_hypothesis(sample: Sample, labels: Labels) -> dict[str, Estimates]:
    """Each resource's estimates."""
    rows = (BASELINE, *sample.design.resources)
    if labels.source is Source.corrected:
        fixed = {row: rectify(sample.of(row), labels.model, labels.people, labels.gold) for row in rows}
        tallies = {row: [cell.tally for cell in fixed[row]] for row in rows}
        thin = {row: [cell.thin for cell in fixed[row]] for row in rows}
    else:
        fixed = {}
        tallies = {row: [tally(cell, labels.plain) for cell in sample.of(row)] for row in rows}
        thin = {row: [_thin(cell, labels.plain) for cell in sample.of(row)] for row in rows}
    estimates = {}
    for row in sample.design.resources:
        plain = np.array(list(map(measures, tallies[row], tallies[BASELINE])))
        averaged = (
            np.array(list(map(corrected_measures, fixed[row], fixed[BASELINE]))) if fixed else plain.copy()
        )
        if (steady := steady_recall_shares(thin[row], thin[BASELINE])) is not None:
            recall = MEASURES.index("recall_share")
            averaged[:, recall] = steady + np.nan_to_num(averaged[:, recall] - plain[:, recall])
        estimates[row] = Estimates(plain, averaged)
    return estimates


def _thin(cell: Cell, verdicts: Verdicts) -> Thin:
    weight = weights(cell, verdicts)
    judged = (
        (application, weight[place], weight[place] * (first and verdicts[application.item] is Verdict.VALID))
        for place, application, first in credits(cell, verdicts)
        if application.item in verdicts
    )
    return Thin.of(cell, judged)
