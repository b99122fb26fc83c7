"""`lexent eval report`: a study's tables on the terminal, as data, or as documents and figures."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..plurals import counted
from .common import Format, emit, emit_json, note, printable, workspace
from .eval_options import MinTrust, StudyName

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
    result = workspace(ctx).eval.report(study, labels=labels, min_trust=min_trust)
    show_report(result, format, table or (), html)
    if figures:
        from ..evaluation.documents import write_figures

        written = write_figures(result, figures)
        note(
            f"Wrote {counted(len(written), 'file')} to {figures}."
            if written
            else "There is nothing to draw yet."
        )
    if result.judging.items and not (result.judging.by_people or result.judging.by_model):
        note(f"Nothing is judged yet. Run lexent eval judge {study}, or lexent eval annotate {study}.")


def show_report(
    report: "Report", format: ReportFormat, names: Sequence[str] = (), html: Path | None = None
) -> None:
    """Print the named tables. By default, a document has them all, and the other formats the first."""
    from ..evaluation import documents
    from ..evaluation.tables import provenance, tables

    every = tables(report)
    if unknown := [name for name in names if name not in (*every, "all")]:
        raise InputError.unknown("table", unknown[0], ["all", *every])
    names = [name for name in every if every[name].rows] if "all" in names else names
    if format is ReportFormat.json:
        emit_json(report)
    elif format is ReportFormat.markdown:
        print(documents.markdown(report, names), end="")
    elif format is ReportFormat.latex:
        print(documents.latex(report, names), end="")
    elif format is ReportFormat.table:
        for name in names or ["resources"]:
            print_table(every[name])
        print(*map(printable, provenance(report)), sep="\n")
    elif len(names) > 1:
        raise InputError(f"--format {format} holds one table. Name one with --table.")
    else:
        emit(every[names[0] if names else "resources"].rows, Format(format))
        note(printable(report.judging.statement))
    if html:
        documents.write_html(report, html)
        note(f"Wrote {html}.")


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
