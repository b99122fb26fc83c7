"""The sheets of an XLSX workbook as numbered rows of cells."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any

from ..errors import InputError
from .files import StrPath, check_unpacked, open_binary
from .table_cells import Record

MAX_ROWS = 1_048_576
"""Excel's own limit."""

_ESCAPE = re.compile(r"_x(00[0-9A-F]{2}|FFF[EF])_")
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")


@contextmanager
def workbook_sheets(path: StrPath) -> Iterator[list[Iterator[Record]]]:
    """The rows of each visible sheet, read on demand. A merged cell stands in each row that it spans."""
    import zipfile

    import openpyxl

    with open_binary(path) as opened:
        file = opened if opened.seekable() else io.BytesIO(opened.read())
        with _reading(path), warnings.catch_warnings():
            # openpyxl warns of styles and extensions that it drops, which hold no values.
            warnings.simplefilter("ignore")
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            check_unpacked(path, size, "Save it as CSV.")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        try:
            yield [_records(sheet, path) for sheet in book.worksheets if sheet.sheet_state == "visible"]
        finally:
            book.close()


@contextmanager
def _reading(path: StrPath) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise.
        cause = str(error.__cause__ or error)[:200]
        problem = f"not a readable XLSX workbook ({cause}). Save it again as .xlsx or CSV, with no password."
        raise InputError.at(path, None, problem) from error


def _records(sheet: Any, path: StrPath) -> Iterator[Record]:
    # Some programs record a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    with _reading(path):
        merges = _merges(sheet)
        spanning: dict[int, tuple[int, str]] = {}
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if line > MAX_ROWS:
                raise InputError.at(path, None, f"a sheet has over {MAX_ROWS:,} rows. Save it as CSV.")
            if not any(cells := ["" if value is None else _text(value) for value in values]):
                continue
            if spanning := {place: span for place, span in spanning.items() if span[0] >= line}:
                cells += [""] * (max(spanning) + 1 - len(cells))
                for place, (_, text) in spanning.items():
                    cells[place] = text
            for place, last in merges.get(line, ()):
                spanning[place] = last, cells[place] if place < len(cells) else ""
            yield line, cells


def _merges(sheet: Any) -> dict[int, set[tuple[int, int]]]:
    """By their first row, the column and last row of merged cells.

    They are listed after the rows, and openpyxl gives them only for a sheet that it holds whole in memory.
    """
    from openpyxl.utils import column_index_from_string

    merges, tail = defaultdict(set), b""
    with sheet._get_source() as source:
        while chunk := source.read(1 << 20):
            for letters, first, last in _MERGED.findall(tail + chunk):
                merges[int(first)].add((column_index_from_string(letters.decode()) - 1, int(last)))
            tail = chunk[-50:]
    return merges


def _text(value: object) -> str:
    match value:
        case str():
            return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
        case bool():
            return str(value).lower()
        case float() if value.is_integer():
            return str(int(value))
        case datetime() if value.time() == time():
            return value.date().isoformat()
    return str(value)
