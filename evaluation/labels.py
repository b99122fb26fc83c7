"""Whose verdicts a report rests on: people's, a model's, or a model's corrected by people's."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from ..errors import InputError
from .correction import corrected_measures, rectify
from .estimates import Floats, Verdicts, measures, tally
from .sample import BASELINE, Sample
from .tasks import Answers, Verdict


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


def by_hypothesis(sample: Sample, labels: Labels) -> dict[str, Floats]:
    """For each resource, a row of `MEASURES` for each hypothesis."""
    rows = (BASELINE, *sample.design.resources)
    if labels.source is Source.corrected:
        fixed = {row: rectify(sample.of(row), labels.model, labels.people, labels.gold) for row in rows}
        return {row: np.array(list(map(corrected_measures, fixed[row], fixed[BASELINE]))) for row in rows[1:]}
    tallies = {row: [tally(cell, labels.plain) for cell in sample.of(row)] for row in rows}
    return {row: np.array(list(map(measures, tallies[row], tallies[BASELINE]))) for row in rows[1:]}
