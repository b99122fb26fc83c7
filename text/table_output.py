"""Writing tables whose text stays text in a spreadsheet, and reads back as it was."""

import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import BinaryIO, Literal, TextIO, get_args

from ..errors import InputError
from ..storage import replacing
from .files import StrPath, plain_suffix, through_compression
from .table_cells import CALLS_FOR_QUOTES, quoted
from .table_rows import FORMULA
from .table_workbook import MAX_ROWS

TableFormat = Literal["csv", "tsv", "jsonl", "xlsx"]
Rows = Iterable[Mapping[str, object]]

MAX_XLSX_CELL = 32_767

_TSV_SPECIAL = re.compile(r'^"|[\t\r\n]')
_XLSX_SPECIAL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-F]{4})")


def write_table(
    target: StrPath | TextIO, columns: Sequence[str], rows: Rows, format: TableFormat | None = None
) -> int:
    """Write `rows` under the header `columns`, and return how many there were.

    A file is replaced only once it is whole, and its suffix gives the compression and the default format.
    A missing value or None is an empty cell and a list is joined with `+`; JSON Lines keeps both as they are.
    """
    if format is not None and format not in get_args(TableFormat):
        raise InputError.unknown("table format", format, get_args(TableFormat))
    if not isinstance(target, str | PathLike):
        if format == "xlsx":
            raise InputError("A workbook cannot be printed. Name an .xlsx file to write it to.")
        return _write_text(target, columns, rows, format or "csv")
    chosen = format or plain_suffix(target).removeprefix(".")
    if chosen not in get_args(TableFormat):
        raise InputError.at(
            target, None, "the name gives no format. End it with .csv, .tsv, .jsonl or .xlsx."
        )
    with replacing(Path(target)) as draft, draft.open("wb") as raw, through_compression(raw, target) as file:
        if chosen == "xlsx":
            return _write_workbook(file, columns, rows)
        with io.TextIOWrapper(file, "utf-8", newline="") as text:
            return _write_text(text, columns, rows, chosen)


def _flat(value: object) -> object:
    """A value that fits one cell."""
    if isinstance(value, set | frozenset):
        value = sorted(value)
    return "+".join(map(str, value)) if isinstance(value, list | tuple) else value


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value).lower()
    text = value if isinstance(value, str) else str(_flat(value))
    return f"'{text}" if FORMULA.match(text) else text


def _csv_line(cells: list[str]) -> str:
    return ",".join([quoted(cell) if CALLS_FOR_QUOTES.search(cell) else cell for cell in cells])


def _tsv_line(cells: list[str]) -> str:
    # With every cell quoted, a reader cannot take the quotes for part of the text.
    return "\t".join(map(quoted, cells) if any(map(_TSV_SPECIAL.search, cells)) else cells)


def _json_value(value: object) -> object:
    return sorted(value) if isinstance(value, set | frozenset) else str(value)


def _write_text(file: TextIO, columns: Sequence[str], rows: Rows, format: str) -> int:
    count = 0
    if format == "jsonl":
        encode = json.JSONEncoder(ensure_ascii=False, default=_json_value).encode
        for count, row in enumerate(rows, 1):  # noqa: B007
            file.write(encode({name: row.get(name) for name in columns}) + "\n")
        return count
    line = _csv_line if format == "csv" else _tsv_line
    file.write(line([_cell(name) for name in columns]) + "\n")
    for count, row in enumerate(rows, 1):  # noqa: B007
        file.write(line([_cell(row.get(name)) for name in columns]) + "\n")
    return count


def _write_workbook(file: BinaryIO, columns: Sequence[str], rows: Rows) -> int:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("lexent")
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float):
            return value
        text = _XLSX_SPECIAL.sub(lambda special: f"_x{ord(special[0]):04X}_", str(_flat(value)))
        if len(text) > MAX_XLSX_CELL:
            raise InputError(
                f"A workbook's cell holds at most {MAX_XLSX_CELL:,} characters. Write CSV instead."
            )
        made = WriteOnlyCell(sheet, text)
        made.data_type = "s"
        return made

    count = 0
    try:
        sheet.append([cell(name) for name in columns])
        for count, row in enumerate(rows, 1):
            if count >= MAX_ROWS:
                raise InputError(f"A workbook holds at most {MAX_ROWS:,} rows. Write CSV instead.")
            sheet.append([cell(row.get(name)) for name in columns])
    finally:
        # Saving is also what closes and removes openpyxl's temporary file. A failed draft is discarded.
        book.save(saved := io.BytesIO())
    # A zip file is written with seeks, which a compressed file does not allow.
    file.write(saved.getbuffer())
    return count
