"""A report as a file: one self-contained HTML page, Markdown, LaTeX, JSON or a table."""

import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import msgspec

from ..errors import InputError
from ..storage import replacing
from ..text.files import plain_suffix
from ..text.tables import TableFormat, write_table
from .latex import latex
from .provenance import provenance
from .report import Report
from .tables import Table, chosen, one_line

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#!]|(?<=:)/(?=/)|(?<=www)\.")
_SUFFIXES = {".tex": "latex", ".md": "markdown", ".html": "html", ".json": "json"}
_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx")


def _filled(report: Report, names: Sequence[str]) -> list[Table]:
    return [table for table in chosen(report, names or ["all"]) if table.rows]


def html(report: Report, names: Sequence[str] = ()) -> str:
    """One page with the tables and the figures, which loads nothing and runs nothing."""
    from jinja2 import Environment, PackageLoader

    from .figures import draw

    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    figures = {name: b64encode(image).decode() for name, image in draw(report, "svg").items()}
    return environment.get_template("report.html").render(
        report=report, tables=_filled(report, names), provenance=provenance(report), figures=figures, zip=zip
    )


def markdown(report: Report, names: Sequence[str] = ()) -> str:
    """The named tables, or all, as GitHub-flavoured Markdown."""

    def text(value: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", one_line(value))

    lines = [f"# Study {text(report.study)}", "", *(f"- {text(line)}" for line in provenance(report))]
    for table in _filled(report, names):
        rule = ["--:" if numeric else "---" for numeric in table.numeric]
        heading, *body = ([*map(text, row)] for row in (table.headings, *table.cells))
        lines += ["", f"## {table.title}", "", *(f"| {' | '.join(row)} |" for row in (heading, rule, *body))]
        lines += ["", table.note] if table.note else []
    return "\n".join(lines) + "\n"


def only_table(report: Report, names: Sequence[str]) -> Table:
    """The table for a format that holds one: by default, that of the resources."""
    table, *others = chosen(report, names or ["resources"])
    if others:
        raise InputError("This format holds one table. Name one with --table.")
    return table


def _json(report: Report, names: Sequence[str]) -> str:
    return msgspec.json.format(msgspec.json.encode(report), indent=2).decode() + "\n"


DOCUMENTS = {"latex": latex, "markdown": markdown, "html": html, "json": _json}


def write(report: Report, path: Path, names: Sequence[str], format: str | None = None) -> None:
    """Write the named tables in `format`, or in that of the file's suffix."""
    format = format or _SUFFIXES.get(path.suffix.lower())
    if format in DOCUMENTS:
        text = DOCUMENTS[format](report, names)
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
    elif format or plain_suffix(path) in _TABLE_SUFFIXES:
        rows = only_table(report, names).rows
        write_table(path, list(rows[0] if rows else ()), rows, cast(TableFormat | None, format))
    else:
        endings = ", ".join([*_SUFFIXES, *_TABLE_SUFFIXES])
        raise InputError.at(path, None, f"the name gives no format. End it with one of {endings}.")
