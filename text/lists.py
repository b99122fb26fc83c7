"""Files with one item to a line, such as words or hypotheses, as typed or as a spreadsheet saves one column."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from ..errors import InputError
from .files import WORKBOOKS, StrPath, plain_suffix, read_lines
from .table_rows import shown
from .table_workbook import workbook_sheets
from .tables import SEP_LINE

_COMMENT = re.compile(r"#+(?:\s|$)")
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')
# In running text, a space follows a comma.
_CSV_COLUMNS = re.compile(r"[,;]\S")


def read_list(path: StrPath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield each item with its line. Blank lines, and comments that start with `#` and a space, are skipped."""
    if plain_suffix(path) in WORKBOOKS:
        return (item for item in _cells(path) if not _COMMENT.match(item[1]))
    return items_of(read_lines(path, encoding), path)


def items_of(lines: Iterable[tuple[int, str]], path: StrPath) -> Iterator[tuple[int, str]]:
    """The items in the lines of a text file, less a spreadsheet's quotes and its separators before empty cells."""
    is_csv = plain_suffix(path) == ".csv"
    for number, line in lines:
        text = line.strip(",; \t")
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[1].replace('""', '"').strip()
        if not text or _COMMENT.match(text) or (number == 1 and SEP_LINE.fullmatch(line)):
            continue
        if not quoted and ("\t" in text or (is_csv and _CSV_COLUMNS.search(text))):
            raise _several_columns(path, number, [text])
        yield number, text


def _cells(path: StrPath) -> Iterator[tuple[int, str]]:
    with workbook_sheets(path) as sheets:
        filled = [chain([first], sheet) for sheet in sheets if (first := next(sheet, None))]
        if len(filled) > 1:
            raise InputError.at(path, None, f"{len(filled)} sheets could be the list. Hide the others.")
        for number, row in chain(*filled):
            if len(cells := [cell.strip() for cell in row if cell.strip()]) > 1:
                raise _several_columns(path, number, cells)
            yield from ((number, cell) for cell in cells)


def _several_columns(path: StrPath, line: int, cells: list[str]) -> InputError:
    problem = f"several columns, where one item is expected: {shown(cells)}."
    return InputError.at(path, line, f"{problem} Keep one column, or put the item in quotes.")
