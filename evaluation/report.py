"""A study's whole analysis, worked out from its file alone."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from ..plurals import counted
from .agreement import Concord, agreement
from .analysis import Portion, RuleKinds, RuleRecord, portions, rule_kinds, top_rules, unique_yield
from .consensus import MIN_TRUST, Annotator, Consensus, consensus
from .judging import model_answers
from .labels import Estimates, Labels, Source, by_hypothesis, choose_source, verdicts
from .results import Comparison, Result, comparisons, result
from .sample import BASELINE, Coverage, Design, Origin, Sample
from .study import Study
from .sweep import Point, sweep
from .tasks import APPLICATIONS, RULE_KIND, RULES, Verdict

FEW_CHECKS = 30


class Judging(msgspec.Struct, frozen=True):
    """Who or what judged, and how much.

    Attributes:
        labels: Whose verdicts the measures rest on: `people`, `model` or `corrected`.
        settlers: Who gave gold answers or adjudicated.
        agreement: Among the trusted annotators.
        model_agreement: Between the model and people's consensus.
    """

    labels: Source
    items: int
    by_people: int
    by_model: int
    tied: int
    model: str | None
    annotators: list[Annotator]
    settlers: list[str]
    agreement: list[Concord]
    model_agreement: list[Concord]

    @property
    def statement(self) -> str:
        """One sentence on where the labels come from."""
        names = ", ".join(dict.fromkeys([a.name for a in self.annotators if a.trusted] + self.settlers))
        people = f"people ({names}) on {self.by_people:,} of {self.items:,} items"
        model = f"a model ({self.model}) on {self.by_model:,} of {self.items:,} items"
        if self.labels is Source.corrected:
            return f"Labels by {model}, corrected for its bias with labels by {people}."
        if self.labels is Source.model and self.by_model:
            return f"Model-labelled: labels by {model}, with no correction by people."
        return f"Labels by {people}." if self.labels is Source.people and self.by_people else "No labels yet."


class Analysis(msgspec.Struct, frozen=True):
    """What lies behind one resource's measures. In a corrected report, this rests on the model's labels."""

    coverage: Coverage
    rule_kinds: RuleKinds | None
    most_valid: list[RuleRecord]
    most_invalid: list[RuleRecord]
    portions: list[Portion]
    unique_yield: float
    unique_share: float | None
    sweep: list[Point]


class Report(msgspec.Struct, frozen=True):
    """A study's results, with all that is needed to state how they were got."""

    study: str
    resources: dict[str, Result]
    comparisons: list[Comparison]
    analysis: dict[str, Analysis]
    judging: Judging
    design: Design
    origin: Origin
    notes: list[str]

    def as_dict(self) -> dict[str, Any]:
        """The report as plain values, as JSON output shows it."""
        return dict(msgspec.json.decode(msgspec.json.encode(self)))


def build_report(study: Study, source: Source = Source.auto, min_trust: float = MIN_TRUST) -> Report:
    """Estimate and analyse. Items that are not judged yet are taken to be missing at random."""
    sample = study.sample()
    design = sample.design
    people = consensus(study, APPLICATIONS, min_trust)
    model, answers = model_answers(study, people.items)
    source = choose_source(source, len(people.items), len(people.labels), len(people.tied), len(answers))
    labels = Labels(source, verdicts(people.labels), verdicts(answers), people.gold)
    quality = agreement(APPLICATIONS, people, answers)
    judging = Judging(
        source,
        len(people.items),
        len(people.labels),
        len(answers),
        len(people.tied),
        model,
        list(people.annotators),
        list(people.settlers),
        list(quality.questions),
        list(quality.model),
    )
    values = by_hypothesis(sample, labels)
    kinds = {id: label[RULE_KIND.name] for id, label in consensus(study, RULES, min_trust).labels.items()}
    return Report(
        study.name,
        {
            row: result(values[row], design.hypotheses, design.seed, sample.origin.resources[row].rebuilt)
            for row in design.resources
        },
        comparisons(values, design.seed),
        {row: _analysis(sample, row, labels, people, kinds) for row in design.resources},
        judging,
        design,
        sample.origin,
        list(_notes(sample, judging, labels, values)),
    )


def _analysis(sample: Sample, row: str, labels: Labels, people: Consensus, kinds: dict[str, str]) -> Analysis:
    cells, plain = sample.of(row), labels.plain
    unique, whole = unique_yield(cells, plain)
    return Analysis(
        Coverage.of(sample, row),
        rule_kinds(cells, plain, kinds),
        top_rules(cells, plain, people.items, Verdict.VALID),
        top_rules(cells, plain, people.items, Verdict.INVALID),
        list(portions(cells, plain)),
        unique,
        unique / whole if whole else None,
        sweep(cells, plain),
    )


def _notes(sample: Sample, judging: Judging, labels: Labels, values: dict[str, Estimates]) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    by_people = labels.source is not Source.model
    if by_people and judging.tied:
        yield f"Annotators are tied on {counted(judging.tied, 'item')}, whose labels are left out until adjudicated."
    missing = judging.items - len(labels.plain) - (judging.tied if labels.source is Source.people else 0)
    if missing:
        yield f"{missing:,} of {judging.items:,} items are not judged. The judged ones stand for them."
    if by_people and (untrusted := [a.name for a in judging.annotators if not a.trusted]):
        yield f"Left out for failing too many gold items: {', '.join(untrusted)}."
    steadied = not all(np.allclose(one.plain, one.averaged, equal_nan=True) for one in values.values())
    if steadied and labels.source is not Source.corrected:
        yield "Few texts are judged for each hypothesis, so the average recall-share is corrected for small samples."
    if labels.source is Source.corrected:
        yield (
            "The correction takes people's items to be a random subset. It covers the averages, their "
            "intervals and the comparisons; the analyses of rules rest on the model's labels alone."
        )
        for row in (BASELINE, *sample.design.resources):
            items = {item for cell in sample.of(row) for item in cell.items}
            if (checked := len(items & labels.people.keys() - labels.gold)) < min(FEW_CHECKS, len(items)):
                yield (
                    f"People checked only {counted(checked, 'item')} of {row or 'the baseline'}: too few to rely on "
                    f"the correction or its intervals. Check at least {FEW_CHECKS}."
                )
