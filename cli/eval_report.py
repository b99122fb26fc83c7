"""`lexent eval report`: a study's tables on the terminal, as data, or as documents and figures."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from .common import Format, emit, note, printable, workspace
from .eval_options import MinTrust, StudyName, way_to_settle, ways_to_judge

if TYPE_CHECKING:
    from ..evaluation.report import Report
    from ..evaluation.tables import Table


class ReportFormat(StrEnum):
    """How a report is printed."""

    table = "table"
    json = "json"
    csv = "csv"
    tsv = "tsv"
    markdown = "markdown"
    latex = "latex"


ReportFormatOption = Annotated[
    ReportFormat, typer.Option("--format", case_sensitive=False, help="How to print results.")
]
HtmlOption = Annotated[Path | None, typer.Option(help="Also write the whole report as one web page.")]


def report(
    ctx: typer.Context,
    study: StudyName,
    table: Annotated[
        list[str] | None,
        typer.Option(
            help="all, resources, comparisons, hypotheses, rule-kinds, valid-rules, invalid-rules, relations, "
            "unique, sweep, coverage, agreement or annotators. Repeat it."
        ),
    ] = None,
    title: Annotated[
        list[str] | None,
        typer.Option(metavar="ROW=TITLE", help="What to call a row, as in wn-d=WordNet. Repeat it."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write to this file: .tex, .md, .html, .json, .csv or .xlsx."),
    ] = None,
    html: HtmlOption = None,
    figures: Annotated[
        Path | None, typer.Option(help="Also write the figures to this folder, as PDF, SVG and PNG.")
    ] = None,
    labels: Annotated[
        str, typer.Option(help="Whose labels to use: auto, people, model or corrected.")
    ] = "auto",
    min_trust: MinTrust = 0.7,
    format: ReportFormatOption = ReportFormat.table,
) -> None:
    """Print a study's precision and recall-share, or any of its other tables."""
    if unpaired := [item for item in title or () if "=" not in item]:
        raise InputError(f"Write --title as ROW=TITLE, such as wn-d=WordNet, and not as {unpaired[0]!r}.")
    # A row's own name may hold a "=", as in lin-dep:top=50.
    titles = {row.strip(): name.strip() for row, _, name in (item.rpartition("=") for item in title or ())}
    result = workspace(ctx).eval.report(study, labels=labels, min_trust=min_trust, titles=titles)
    if output:
        result.write(output, table or (), None if format is ReportFormat.table else format)
        _caution(result)
        note(f"Wrote {output}.")
    else:
        show_report(result, format, table or ())
    write_page(result, html)
    if figures:
        written = result.write_figures(figures)
        note(f"Wrote {', '.join(map(str, written))}." if written else "There is nothing to draw yet.")
    judging = result.judging
    if judging.tied and judging.labels != "model":
        note(way_to_settle(ctx, study))
    elif judging.items and not (judging.by_people or judging.by_model):
        note(ways_to_judge(ctx, study))


def show_report(report: "Report", format: ReportFormat, names: Sequence[str] = ()) -> None:
    """Print the named tables. By default, a document has them all, and the other formats the first."""
    from ..evaluation.documents import DOCUMENTS, only_table
    from ..evaluation.provenance import provenance
    from ..evaluation.tables import chosen

    if format is ReportFormat.table:
        for table in chosen(report, names or ["resources"]):
            print_table(table)
        print(*map(printable, provenance(report)), sep="\n")
    elif format in DOCUMENTS:
        print(DOCUMENTS[format](report, names), end="")
        if format is ReportFormat.latex:
            _caution(report)
    else:
        emit(only_table(report, names).rows, Format(format))
        _caution(report)


def write_page(report: "Report", path: Path | None) -> None:
    """Write the whole report as a web page, if one is asked for."""
    if path:
        report.write(path, format="html")
        note(f"Wrote {path}.")


def _caution(report: "Report") -> None:
    """Say what a bare table cannot: whose labels it rests on, and what it leaves out."""
    for line in (report.judging.statement, *report.notes):
        note(printable(line))


def print_table(table: "Table") -> None:
    """Print a table for a reader, under its title."""
    print(table.title)
    columns = list(zip(*table.cells, strict=True))
    for place, numeric in enumerate(table.numeric):
        if numeric:
            width = max(map(len, (table.headings[place], *columns[place])))
            columns[place] = tuple(cell.rjust(width) for cell in columns[place])
    emit((dict(zip(table.headings, row, strict=True)) for row in zip(*columns, strict=True)), Format.table)
    print(f"{table.note}\n".lstrip() if table.rows else "(Nothing to show: it needs more labels.)\n")
