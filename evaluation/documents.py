"""A report as a document: one self-contained HTML page, Markdown, or LaTeX."""

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..storage import replacing
from ..text.files import StrPath
from .report import Report
from .tables import Table, provenance, tables

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#!]|(?<=:)/(?=/)|(?<=www)\.")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"⇒": r"$\Rightarrow$", "–": "--", "“": "``", "”": "''", "…": r"\dots{}"}
)
_LATEX_ROWS = 40


def _filled(report: Report, names: Sequence[str]) -> list[Table]:
    every = tables(report)
    return [every[name] for name in names or every if every[name].rows]


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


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


def write_html(report: Report, path: StrPath) -> None:
    """Write the whole report as one page."""
    with replacing(Path(path)) as draft:
        draft.write_text(html(report), encoding="utf-8")


def write_figures(report: Report, folder: StrPath) -> list[Path]:
    """Write each figure as PDF, SVG and PNG, named after the study, and return the files."""
    from .figures import FORMATS, draw

    Path(folder).mkdir(parents=True, exist_ok=True)
    written = []
    for format in FORMATS:
        for name, image in draw(report, format).items():
            written.append(Path(folder) / f"{report.study}-{name}.{format}")
            with replacing(written[-1]) as draft:
                draft.write_bytes(image)
    return written


def markdown(report: Report, names: Sequence[str] = ()) -> str:
    """The named tables, or all, as GitHub-flavoured Markdown."""

    def text(value: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _one_line(value))

    lines = [f"# Study {text(report.study)}", "", *(f"- {text(line)}" for line in provenance(report))]
    for table in _filled(report, names):
        rule = ["--:" if numeric else "---" for numeric in table.numeric]
        heading, *body = ([*map(text, row)] for row in (table.headings, *table.cells))
        lines += ["", f"## {table.title}", "", *(f"| {' | '.join(row)} |" for row in (heading, rule, *body))]
        lines += ["", table.note] if table.note else []
    return "\n".join(lines) + "\n"


def latex(report: Report, names: Sequence[str] = ()) -> str:
    """The named tables, or all, to be `\\input` in a paper that uses the packages booktabs and adjustbox."""
    lines = [r"% Needs \usepackage{booktabs,adjustbox}", "", *(_tex(line) for line in provenance(report))]
    for table in _filled(report, names):
        lines += _latex_floats(table, report.study)
    return "\n".join(lines) + "\n"


def _tex(text: str) -> str:
    return _one_line(text).translate(_LATEX)


def _latex_floats(table: Table, study: str) -> Iterator[str]:
    """A float cannot break across pages, so a long table becomes several."""
    wordy = "text" in table.columns
    size = _LATEX_ROWS // 3 if wordy else _LATEX_ROWS
    kinds = zip(table.columns, table.numeric, strict=True)
    layout = "".join("p{8cm}" if column == "text" else "r" if numeric else "l" for column, numeric in kinds)
    heading, *body = (" & ".join(map(_tex, row)) + r" \\" for row in (table.headings, *table.cells))
    label = re.sub(r"[^A-Za-z0-9-]", "-", f"{study}-{table.name}")
    for start in range(0, len(body), size):
        caption = f"{table.title}, continued." if start else f"{table.title}. {table.note}"
        yield from (
            "",
            r"\begin{table*}[tp]",
            r"\centering\small",
            r"\begin{adjustbox}{max width=\linewidth}",
        )
        yield from (rf"\begin{{tabular}}{{{layout}}}", r"\toprule", heading, r"\midrule")
        yield from (*body[start : start + size], r"\bottomrule", r"\end{tabular}", r"\end{adjustbox}")
        yield rf"\caption{{{_tex(caption)}}}" + ("" if start else rf"\label{{tab:{label}}}")
        yield r"\end{table*}"
