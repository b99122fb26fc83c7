"""Splitting delimited text into numbered rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from ..errors import InputError
from .files import MAX_LINE, StrPath

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_MAX_TSV_CELL_LINES = 10_000
CALLS_FOR_QUOTES = re.compile(r'[",;\t\r\n]')
"""Every separator counts, since a spreadsheet may split a line at one other than the file's."""


def quoted(cell: str) -> str:
    """A cell in CSV's quotes."""
    return '"' + cell.replace('"', '""') + '"'


def csv_records(lines: Iterable[str], delimiter: str, path: StrPath, start: int = 1) -> Iterator[Record]:
    """Rows of delimited text with CSV's quoting. `start` is the number of the first line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num
    except csv.Error as error:
        raise InputError.at(
            path,
            line,
            "a cell opens with a quote that is not closed at its end. Close it, "
            'and double each quote inside, as in "a ""big"" dog".',
        ) from error


def tsv_records(
    lines: Iterable[str], start: int = 1, width: int = 0, quoting: bool = False
) -> Iterator[Record]:
    """Rows of tab-separated text, whose quotes may be a spreadsheet's quoting or part of the text.

    `width` is the number of columns, if known. `quoting` says that the file quotes cells that do not need it.
    """
    source = iter(lines)
    ahead: deque[str] = deque()
    while text := (ahead.popleft() if ahead else next(source, "")):
        cells, extra = text.rstrip("\r\n").split("\t"), 0
        if '"' in text and (text[0] == '"' or '\t"' in text):
            cells, extra = _unquoted(text, ahead, source, width or len(cells), quoting) or (cells, 0)
            for _ in range(extra):
                ahead.popleft()
        yield start, cells
        start += 1 + extra


def _unquoted(
    first: str, ahead: deque[str], source: Iterator[str], width: int, quoting: bool
) -> tuple[list[str], int] | None:
    """A row's cells and its number of further lines, if a CSV writer evidently put its quotes there."""
    taken = [first]

    def lines() -> Iterator[str]:
        yield first
        closed = 0
        for position in range(_MAX_TSV_CELL_LINES):
            if position == len(ahead):
                if not (line := next(source, "")):
                    return
                ahead.append(line)
            taken.append(ahead[position])
            # Each such line ends a cell. Without this stop, every line could search all that follow it.
            closed += '"' in taken[-1].replace('""', "")
            if closed > width:
                return
            yield taken[-1]

    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    try:
        cells = next(csv.reader(lines(), delimiter="\t", strict=True))
    except csv.Error:
        return None
    text = "".join(taken).rstrip("\r\n")
    has_tab = any("\t" in cell for cell in cells)
    if len(cells) != width and (has_tab or len(taken) > 1):
        return None
    evident = quoting or text == "\t".join(map(quoted, cells))
    # Tabs and line ends between two quotes are far likelier to be whole rows than one cell.
    if not evident and not (has_tab and len(taken) > 1):
        evident = any(CALLS_FOR_QUOTES.search(cell) and quoted(cell) in text for cell in cells)
    return (cells, len(taken) - 1) if evident else None
