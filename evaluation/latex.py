"""A report's tables as LaTeX floats, which compile with the packages of any installation."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from .provenance import provenance
from .report import Report
from .tables import Table, chosen, one_line

_ROWS = 40

_PREAMBLE = (
    r"% Needs \usepackage{booktabs,graphicx}",
    r"\providecommand\lexentfit[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}",
)
_FALLBACK = (
    "% pdfLaTeX prints a character that it lacks by its code. XeLaTeX and LuaLaTeX take it from the font.",
    r"\providecommand\lexentchar[2]{\ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname"
    r"{\fontencoding{T1}\selectfont#1}\else[U+#2]\fi\fi}",
)
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_MATH = dict(zip("αβγδεζηθικλμνξπρστφχψω", _GREEK.split(), strict=True)) | {
    "⇒": "Rightarrow", "≤": "leq", "≥": "geq", "≈": "approx",
}  # fmt: skip
_SPELLED = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\dots{}", "−": "$-$"}
    | {character: f"$\\{name}$" for character, name in _MATH.items()}
)
#: Grave, acute, circumflex, tilde, diaeresis, ring and cedilla, which every font encoding can put on a letter.
_ACCENTED = re.compile("[a-zA-Z][\u0300-\u0303\u0308\u030a\u0327]")


def latex(report: Report, names: Sequence[str] = ()) -> str:
    """The named tables, or all, to be `\\input` in a paper. How the study was made is in comments."""
    floats = [line for table in chosen(report, names or ["all"]) for line in _floats(table, report)]
    fallback = _FALLBACK if any(r"\lexentchar" in line for line in floats) else ()
    comments = (f"% {one_line(line)}" for line in provenance(report))
    return "\n".join([*_PREAMBLE, *fallback, *comments, *floats]) + "\n"


def _character(character: str) -> str:
    if character in _SPELLED or character.isascii():
        return _SPELLED.get(character, character)
    if character <= "ÿ" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", character)):
        return character
    return rf"\lexentchar{{{character}}}{{{ord(character):04X}}}"


def _tex(text: str) -> str:
    return "".join(map(_character, one_line(text)))


def _line(cells: Sequence[str], numeric: Sequence[bool]) -> str:
    signed = (c.replace("-", "−") if number else c for c, number in zip(cells, numeric, strict=True))
    return " & ".join(map(_tex, signed)) + r" \\"


def _floats(table: Table, report: Report) -> Iterator[str]:
    """A float cannot break across pages, so a long table becomes several."""
    size = _ROWS // 4 if "text" in table.columns else _ROWS
    numeric = table.numeric
    kinds = zip(table.columns, numeric, strict=True)
    layout = "".join("p{8cm}" if column == "text" else "r" if number else "l" for column, number in kinds)
    heading = " & ".join(map(_tex, table.headings)) + r" \\"
    body = [_line(row, numeric) for row in table.cells]
    label = re.sub(r"[^A-Za-z0-9-]", "-", f"{report.study}-{table.name}")
    # A table is read apart from the file's comments, so it must say itself that its labels are a model's.
    caption = " ".join(filter(None, [f"{table.title}.", table.note, report.judging.mark]))
    for start in range(0, len(body), size):
        yield from (
            "",
            r"\begin{table*}[tp]",
            r"\centering\small",
            rf"\lexentfit{{\begin{{tabular}}{{{layout}}}",
        )
        yield from (r"\toprule", heading, r"\midrule", *body[start : start + size], r"\bottomrule")
        yield r"\end{tabular}}"
        if start:
            yield rf"\caption{{{_tex(table.title)}, continued.}}"
        else:
            yield rf"\caption{{{_tex(caption)}}}\label{{tab:{label}}}"
        yield r"\end{table*}"
