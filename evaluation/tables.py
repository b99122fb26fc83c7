"""A report as tables, which every output format then draws in its own way."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import msgspec

from ..errors import InputError
from .agreement import Concord
from .consensus import Annotator
from .estimates import MEASURES
from .labels import Source
from .report import Report
from .results import Measures
from .tasks import HYPOTHESIS, RULE_KIND

Row = dict[str, object]

#: Mirkin et al.'s Table 1, on TREC with people's labels: precision and recall-share by resource.
PAPER = {
    "Snow": (0.56, 0.08),
    "WordNet": (0.55, 0.24),
    "XWN": (0.51, 0.09),
    "WikiFS": (0.45, 0.07),
    "CBC": (0.33, 0.09),
    "Lin-dep": (0.28, 0.45),
    "Lin-prox": (0.24, 0.36),
}

_KINDS = [f"{outcome}_{kind}" for outcome in ("invalid", "valid") for kind in RULE_KIND.choices]
_PERCENTAGES = {
    *MEASURES[:-1], *_KINDS, "lexical_precision", "labelled", "share", "relative_recall", "f1", "difference",
    "agreement", "trust", "first_mean", "second_mean",
}  # fmt: skip
_HEADINGS = {"recall_share": "recall-share", "f1": "F1", "p_value": "p"}


@dataclass(frozen=True)
class Table:
    """Rows of plain values. The columns `X_low` and `X_high` hold the interval of the column `X`."""

    name: str
    title: str
    rows: Sequence[Row]
    note: str = ""

    @property
    def columns(self) -> list[str]:
        """The columns that a reader sees."""
        unseen = () if any(row.get("tied") for row in self.rows) else ("tied",)
        names = self.rows[0] if self.rows else ()
        return [name for name in names if name not in unseen and not name.endswith(("_low", "_high"))]

    @property
    def headings(self) -> list[str]:
        """The columns' names, for a reader."""
        return [_HEADINGS.get(c, c.replace("_", " ")) + " %" * (c in _PERCENTAGES) for c in self.columns]

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers."""
        return [not any(isinstance(row[c], str | bool) for row in self.rows) for c in self.columns]

    @property
    def cells(self) -> list[list[str]]:
        """The rows, for a reader."""
        return [[_shown(row, column) for column in self.columns] for row in self.rows]


def one_line(text: str) -> str:
    """`text` with no line break or control character, either of which could end a cell or a comment."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _shown(row: Row, column: str) -> str:
    value = row[column]
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return "–" if value is None else str(value)
    if column in _PERCENTAGES:
        low, high = row.get(f"{column}_low"), row.get(f"{column}_high")
        bounded = isinstance(low, float) and isinstance(high, float)
        return f"{value * 100:z.1f}" + (f" [{low * 100:z.1f}, {high * 100:z.1f}]" if bounded else "")  # type: ignore[operator]
    if column == "p_value":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:z.2f}" if column in ("kappa", "alpha") else f"{value:,.0f}"


def _each(report: Report, rows: Callable[[str], Iterable[Row]]) -> list[Row]:
    return [{"resource": report.titles[name], **row} for name in report.resources for row in rows(name)]


def _plain(struct: msgspec.Struct) -> Row:
    return dict(msgspec.to_builtins(struct))


def _measures(measures: Measures, intervals: Mapping[str, tuple[float, float]] | None = None) -> Row:
    row: Row = {}
    for name, value in zip(MEASURES, msgspec.structs.astuple(measures), strict=False):
        row[name] = value
        if intervals is not None and name != "yield":
            row[f"{name}_low"], row[f"{name}_high"] = intervals.get(name, (None, None))
    return row


def agreement_table(concords: Sequence[Concord]) -> Table:
    """Agreement figures by question and judges."""
    note = "Cohen's kappa and Krippendorff's alpha, on the items that at least two of the judges answered."
    if any(concord.question == HYPOTHESIS.name for concord in concords):
        note += " The second question counts baseline texts, and other texts after a yes to the first."
    if any(concord.kappa is None for concord in concords):
        note += " Kappa needs exactly two judges, and answers that vary."
    rows = [_plain(concord) | {"judges": ", ".join(concord.judges)} for concord in concords]
    return Table("agreement", "Agreement", rows, note)


def annotators_table(annotators: Iterable[Annotator]) -> Table:
    """Each annotator's work and trust."""
    note = "Trust is the share of an annotator's gold items that they got right."
    return Table("annotators", "Annotators", list(map(_plain, annotators)), note)


def tables(report: Report) -> dict[str, Table]:
    """Every table of a report by name, the empty ones too."""
    return {table.name: table for table in (*_results(report), *_analyses(report), *_quality(report))}


def chosen(report: Report, names: Sequence[str]) -> list[Table]:
    """The tables of these names. `all` stands for those that have rows."""
    every = tables(report)
    if unknown := [name for name in names if name not in (*every, "all")]:
        raise InputError.unknown("table", unknown[0], ["all", *every])
    return [table for table in every.values() if table.rows] if "all" in names else [every[n] for n in names]


def _results(report: Report) -> Iterator[Table]:
    results = report.resources

    def performance(name: str) -> Iterator[Row]:
        result, analysis = results[name], report.analysis[name]
        yield _measures(result, result.intervals) | {
            "hypotheses": len(result.hypotheses) - len(result.undefined["precision"]),
            "applications": analysis.applications,
            "tied": analysis.tied,
        }

    yield Table(
        "resources",
        "Performance of the resources",
        _each(report, performance),
        "Means over hypotheses, with 95% intervals (Student's t, bootstrap standard error). Yield is the estimated "
        "number of entailing texts that the rules add. Precision rests on the hypotheses and applications counted."
        + " Items on which annotators tie are left out."
        * any(one.tied for one in report.analysis.values()),
    )
    yield Table(
        "comparisons",
        "Paired comparisons",
        [
            {
                "first": report.titles[one.first],
                "second": report.titles[one.second],
                "measure": _HEADINGS.get(one.measure, one.measure.replace("_", " ")),
                "first_mean": one.means[0],
                "second_mean": one.means[1],
                "difference": one.difference,
                "difference_low": one.interval and one.interval[0],
                "difference_high": one.interval and one.interval[1],
                "p_value": one.p_value,
                "hypotheses": one.hypotheses,
            }
            for one in report.comparisons
        ],
        "On the hypotheses that define the measure for both, so a mean can differ from the resource's own. The "
        "p-values are two-sided, and not adjusted for the number of comparisons.",
    )
    yield Table(
        "hypotheses",
        "Each hypothesis",
        _each(
            report,
            lambda name: ({"hypothesis": h, **_measures(m)} for h, m in results[name].hypotheses.items()),
        ),
        "A dash is an undefined value, which is left out of the average.",
    )


def _analyses(report: Report) -> Iterator[Table]:
    analysis = report.analysis
    caveat = " From the model's labels, uncorrected." if report.judging.labels is Source.corrected else ""

    def kinds(name: str) -> Iterator[Row]:
        if found := analysis[name].rule_kinds:
            shares: Row = dict(zip(_KINDS, [*found.invalid.values(), *found.valid.values()], strict=True))
            yield shares | {"lexical_precision": found.lexical_precision, "labelled": found.labelled}

    def rules(valid: bool, name: str) -> Iterator[Row]:
        for record in analysis[name].most_valid if valid else analysis[name].most_invalid:
            rule: Row = {"rule": f"{record.lhs} ⇒ {record.rhs}", "relation": "+".join(record.relations)}
            yield rule | {key: getattr(record, key) for key in ("valid", "invalid", "hypothesis", "text")}

    def points(name: str) -> Iterator[Row]:
        for point in analysis[name].sweep:
            row = _plain(point) | {
                "filter": point.filter + (f"={point.value:g}" if point.value is not None else "")
            }
            yield {key: value for key, value in row.items() if key != "value"}

    yield Table(
        "rule-kinds",
        "Applications by the kind of their rule",
        _each(report, kinds),
        "A rule is incorrect, correct in the right logical context, or correct in the right lexical context. "
        f"The lower the precision of the last kind, the more sensitive to context the resource.{caveat}",
    )
    yield Table(
        "valid-rules",
        "Rules with the most valid applications",
        _each(report, lambda n: rules(True, n)),
        caveat.strip(),
    )
    yield Table(
        "invalid-rules",
        "Rules with the most invalid applications",
        _each(report, lambda n: rules(False, n)),
        caveat.strip(),
    )
    yield Table(
        "relations",
        "Yield by relation and context flag",
        _each(report, lambda name: map(_plain, analysis[name].portions)),
        f"A text can count under more than one.{caveat}",
    )
    yield Table(
        "unique",
        "Yield that no other resource has",
        _each(
            report,
            lambda name: [{"yield": analysis[name].unique_yield, "share": analysis[name].unique_share}],
        ),
        f"Entailing texts that no rule of another resource or selection in this study retrieves.{caveat}",
    )
    yield Table(
        "sweep",
        "Filtering the rules",
        _each(report, points),
        f"Recall is relative to the yield of the unfiltered resource.{caveat}",
    )
    yield Table(
        "coverage",
        "Coverage",
        _each(report, lambda name: [_plain(analysis[name].coverage) | {"resource": report.titles[name]}]),
        "The hypotheses and the rules for which a text was retrieved, those texts, and the items sampled.",
    )


def _quality(report: Report) -> Iterator[Table]:
    judging = report.judging
    yield agreement_table([*judging.agreement, *judging.model_agreement])
    yield annotators_table(judging.annotators)
