"""A study's whole analysis, worked out from its file alone."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from ..plurals import counted
from ..text.files import StrPath
from .agreement import Concord, agreement
from .analysis import (
    Portion,
    RuleKinds,
    RuleRecord,
    portions,
    precision_if_settled,
    rule_kinds,
    top_rules,
    unique_yield,
)
from .consensus import MIN_TRUST, Annotator, Consensus, by_item, consensus
from .estimates import MEASURES, macro_average
from .judging import model_answers
from .labels import Estimates, Labels, Source, by_hypothesis, choose_source, verdicts
from .results import Comparison, Interval, Result, comparisons, result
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
    def mark(self) -> str:
        """What a table or figure that stands alone must say of its labels: nothing if they are people's."""
        marks = {Source.model: "Model-labelled.", Source.corrected: "Model-labelled, corrected by people."}
        return marks.get(self.labels, "")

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
    """What lies behind one resource's measures. In a corrected report, this rests on the model's labels.

    Attributes:
        applications: The judged ones whose text entails the intermediate hypothesis, which precision counts.
        tied: The items that are left out because annotators tie on them.
        precision_if_settled: The range that settling those as someone voted could give the precision.
    """

    coverage: Coverage
    applications: int
    tied: int
    precision_if_settled: Interval | None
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
    titles: dict[str, str]
    """What tables and figures call each row."""

    def as_dict(self) -> dict[str, Any]:
        """The report as plain values, as JSON output shows it."""
        return dict(msgspec.json.decode(msgspec.json.encode(self)))

    def table(self, name: str = "resources") -> list[dict[str, object]]:
        """One table's rows of plain values, as `pandas.DataFrame` takes them."""
        from .tables import chosen

        return list(chosen(self, [name])[0].rows)

    def write(self, path: StrPath, table: str | Iterable[str] = (), format: str | None = None) -> None:
        """Write tables to a file, by default in the format of its suffix: `.tex`, `.md`, `.html`, `.csv` and so on."""
        from .documents import write

        write(self, Path(path), [table] if isinstance(table, str) else list(table), format)

    def write_figures(self, folder: StrPath) -> list[Path]:
        """Write each figure as PDF, SVG and PNG, named after the study, and return the files."""
        from .figures import write

        return write(self, Path(folder))


def build_report(
    study: Study, source: Source = Source.auto, min_trust: float = MIN_TRUST, titles: Mapping[str, str] = {}
) -> Report:
    """Estimate and analyse. Items that are not judged yet are taken to be missing at random."""
    sample = study.sample()
    design, titles = sample.design, _titles(sample, titles)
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
    analysis = {row: _analysis(sample, row, labels, people, kinds) for row in design.resources}
    ties = [_ties(judging.tied, analysis, titles)] if judging.tied and source is not Source.model else []
    return Report(
        study.name,
        {
            row: result(values[row], design.hypotheses, design.seed, sample.origin.resources[row].rebuilt)
            for row in design.resources
        },
        comparisons(values, design.seed),
        analysis,
        judging,
        design,
        sample.origin,
        [*ties, *_notes(sample, judging, labels, values, titles), *sample.warnings()],
        titles,
    )


def _titles(sample: Sample, given: Mapping[str, str]) -> dict[str, str]:
    rows = sample.design.resources
    if unknown := [row for row in given if row not in rows]:
        raise InputError.unknown("row", unknown[0], rows)
    titles = {
        row: (given.get(row) or row) + " (rebuilt)" * sample.origin.resources[row].rebuilt for row in rows
    }
    if len(set(titles.values())) < len(rows):
        raise InputError("Two rows have the same title. Give each its own.")
    return titles


def _analysis(sample: Sample, row: str, labels: Labels, people: Consensus, kinds: dict[str, str]) -> Analysis:
    cells, plain = sample.of(row), labels.plain
    unique, whole = unique_yield(cells, plain)
    own = {item for cell in cells for item in cell.items} if labels.source is Source.people else set()
    votes = by_item(people.votes)
    tied = {item: list(map(Verdict.of, votes[item].values())) for item in people.tied if item in own}
    points = sweep(cells, plain)
    return Analysis(
        Coverage.of(sample, row),
        points[0].applications,
        len(tied),
        precision_if_settled(cells, plain, tied) if tied else None,
        rule_kinds(cells, plain, kinds),
        top_rules(cells, plain, people.items, Verdict.VALID),
        top_rules(cells, plain, people.items, Verdict.INVALID),
        list(portions(cells, plain)),
        unique,
        unique / whole if whole else None,
        points,
    )


def _ties(count: int, analysis: Mapping[str, Analysis], titles: Mapping[str, str]) -> str:
    """Disputed items are the hard ones, and not missing at random, so a reader is told how much rides on them."""
    ranges = [
        f"{ends[0]:.1%} to {ends[1]:.1%} for {titles[row]}"
        for row, one in analysis.items()
        if (ends := one.precision_if_settled)
    ]
    stakes = f" Settling them could make the precision {'; '.join(ranges)}." if ranges else ""
    return f"Annotators are tied on {counted(count, 'item')}, left out until adjudicated.{stakes}"


def _notes(
    sample: Sample,
    judging: Judging,
    labels: Labels,
    values: Mapping[str, Estimates],
    titles: Mapping[str, str],
) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    by_people = labels.source is not Source.model
    missing = judging.items - len(labels.plain) - (judging.tied if labels.source is Source.people else 0)
    if missing and labels.plain:
        yield f"{missing:,} of {judging.items:,} items are not judged. The judged ones stand for them."
    if by_people and (untrusted := [a.name for a in judging.annotators if not a.trusted]):
        yield f"Left out for failing too many gold items: {', '.join(untrusted)}."
    recall = MEASURES.index("recall_share")
    means = {row: [macro_average(kind[:, recall]) for kind in one] for row, one in values.items()}
    moved = [
        f"{plain:.1%} for {titles[row]}" for row, (plain, mean) in means.items() if abs(plain - mean) > 5e-4
    ]
    if moved and labels.source is not Source.corrected:
        yield (
            "Few texts are judged for each hypothesis, so the average recall-share is corrected for small "
            f"samples. Uncorrected, it is {'; '.join(moved)}."
        )
    if labels.source is Source.corrected:
        yield (
            "The correction takes people's items to be a random subset. It covers the averages, their "
            "intervals and the comparisons; the analyses of rules rest on the model's labels alone."
        )
        for row in (BASELINE, *sample.design.resources):
            items = {item for cell in sample.of(row) for item in cell.items}
            if (checked := len(items & labels.people.keys() - labels.gold)) < min(FEW_CHECKS, len(items)):
                yield (
                    f"People checked only {counted(checked, 'item')} of {titles.get(row, 'the baseline')}: "
                    f"too few to rely on the correction or its intervals. Check at least {FEW_CHECKS}."
                )
