"""What every table format shares: finding the wanted columns in a header, and reading a row's cells."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import InputError
from .files import StrPath

FORMULA = re.compile(r"['\s]*[=+@-]")
"""Cells that a spreadsheet would run. Leading apostrophes count, so that adding one can be undone."""

_NOT_NAME = re.compile(r"[\s_#\ufeff\u200b-]+")
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?")
_SHEET_ERROR = re.compile(r"#(?:N/A|(?:NAME|NOME|NOM)\?|(?:REF|VALUE|VALOR|WERT|DIV/0|NUM|NULL|SPILL)!)")
_YES = frozenset({"yes", "y", "true", "1", "1.0"})
_NO = frozenset({"no", "n", "false", "0", "0.0"})


def header_key(name: str) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return _NOT_NAME.sub("", name).casefold()


def shown(cells: Iterable[str]) -> str:
    """Cells as a short list for a message."""
    text = ", ".join(repr(cell.strip()) for cell in cells if cell.strip())
    return text if len(text) <= 200 else f"{text[:200]}…"


@dataclass(frozen=True)
class Wanted:
    """The columns that a caller asks of a file."""

    path: StrPath
    required: Sequence[str]
    optional: Sequence[str]
    columns: Sequence[str] | None
    rename: Mapping[str, str]
    aliases: Mapping[str, Sequence[str]]
    renamable: bool = False
    """Whether the command has --column."""

    @property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    def places(self, header: Sequence[str]) -> dict[str, list[int]]:
        """The positions in `header` of each wanted column that it has. A column's own name beats an alias."""
        positions: dict[str, list[int]] = {}
        for position, cell in enumerate(header):
            positions.setdefault(header_key(cell), []).append(position)
        found = {name: positions.pop(header_key(theirs), []) for name, theirs in self.rename.items()}
        for name in self.names:
            if name not in self.rename:
                found[name] = positions.pop(header_key(name), [])
        for name in self.names:
            for alias in () if name in self.rename else self.aliases.get(name, ()):
                found[name] = found[name] or positions.pop(header_key(alias), [])
        return {name: places for name, places in found.items() if places}

    def lacking(self, header: Sequence[str]) -> list[str]:
        """The columns that must be in `header` and are not, as the file should spell them."""
        found = self.places(header)
        needed = dict.fromkeys([*self.required, *self.rename])
        return [self.rename.get(name, name) for name in needed if name not in found]

    def index(self, header: Sequence[str], line: int | None) -> dict[str, int]:
        """The position of each wanted column in `header`, with -1 for an absent one."""
        index = dict.fromkeys(self.names, -1)
        for name, places in self.places(header).items():
            if len(places) > 1:
                problem = (
                    f"{len(places)} columns are named {header[places[0]].strip()!r}. Rename all but one."
                )
                raise InputError.at(self.path, line, problem)
            index[name] = places[0]
        return index


@dataclass(frozen=True)
class Layout:
    """What the rows under one header share."""

    path: StrPath
    index: Mapping[str, int]
    guarded: bool = False
    """Whether an apostrophe before a formula is a guard, and no part of the value."""
    semicolons: bool = False
    decimal_marks: set[tuple[str, str]] = field(default_factory=set)
    """Each column and mark that an unambiguous number has shown to go together."""


class Row:
    """One row of a table. `row[name]` is a cell's stripped text, empty if the file lacks that column."""

    __slots__ = ("_cells", "_layout", "line")

    def __init__(self, layout: Layout, line: int, cells: list[str]) -> None:
        """`cells` may be short. It ends with an extra empty cell, which absent columns point to."""
        self._layout = layout
        self._cells = cells
        self.line = line

    def __getitem__(self, name: str) -> str:
        try:
            text = self._cells[self._layout.index[name]].strip()
        except IndexError:
            return ""
        if "'" in text and text[0] == "'" and self._layout.guarded and FORMULA.match(text):
            return text[1:].lstrip()
        return text

    def __contains__(self, name: str) -> bool:
        """Whether the file has this column."""
        return self._layout.index.get(name, -1) >= 0

    def __repr__(self) -> str:
        return f"Row(line={self.line}, { {name: self[name] for name in self._layout.index} })"

    def error(self, problem: str) -> InputError:
        """An error that names this row's file and line."""
        return InputError.at(self._layout.path, self.line, problem)

    def filled(self, name: str) -> str:
        """A cell that must hold text, and not a blank or a spreadsheet's error such as `#N/A`."""
        text = self[name]
        if not text:
            raise self.error(f"{name} is empty. Fill it in, or remove the row.")
        if text[0] == "#" and _SHEET_ERROR.fullmatch(text):
            raise self.error(
                f"{name} is {text}, a spreadsheet's error. Format the cell as text, and retype it."
            )
        return text

    def flag(self, name: str) -> bool | None:
        """A yes-or-no cell, or None if it is blank."""
        text = self[name].lower()
        if text in _YES or text in _NO:
            return text in _YES
        if text:
            raise self.error(f"{name} is {shown([self[name]])}. Write yes or no, or leave it blank.")
        return None

    def number(self, name: str) -> float | None:
        """A finite number, written as `0.5`, `0,5`, `50%` or `1,234.5`, or None if the cell is blank."""
        text = self[name]
        if not text:
            return None
        try:
            if self._layout.semicolons or "," in text:
                raise ValueError
            value = float(text)
        except ValueError:
            value = self._local_number(name, text)
        if not math.isfinite(value) or "_" in text:
            raise self.error(f"{name} is {shown([text])}. Write a number such as 0.5, or leave it blank.")
        return value

    def _local_number(self, name: str, text: str) -> float:
        """Read a number in any spreadsheet's regional style. NaN if it is none."""
        digits = text.replace("−", "-").removesuffix("%").rstrip()
        mark = "," if "," in digits else "."
        if _THOUSANDS_OR_DECIMAL.fullmatch(digits):
            usual = mark == "." and not self._layout.semicolons
            if not usual and (name, mark) not in self._layout.decimal_marks:
                raise self.error(
                    f"{name} is {text!r}, where {mark!r} could mark thousands or decimals. "
                    f"Write {digits.replace(mark, '')} or {digits}0."
                )
        elif grouped := _GROUPED.fullmatch(digits):
            digits = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
        elif mark in digits:
            self._layout.decimal_marks.add((name, mark))
        try:
            # An exponent keeps 7% exactly 0.07, where a division might not.
            return float(digits.replace(",", ".") + ("e-2" if text.endswith("%") else ""))
        except ValueError:
            return math.nan
