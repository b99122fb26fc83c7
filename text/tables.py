"""The one place where users' tables are read and written: CSV, TSV, JSON Lines and XLSX."""

import re
from collections.abc import Iterator, Mapping, Sequence
from io import StringIO
from itertools import chain, islice
from typing import TextIO

from ..errors import InputError
from .files import MAX_LINE, StrPath, bounded_lines, not_text, open_text, plain_suffix
from .table_cells import Record, csv_records, tsv_records, workbook_sheets
from .table_json import json_rows
from .table_output import TableFormat, write_table
from .table_rows import Layout, Row, Wanted, header_key, shown

__all__ = ["Row", "TableFormat", "read_table", "write_table"]

HEADER_LINES = 100
"""How far down a file the header may stand."""

_SEP_LINE = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".zip")


def read_table(
    path: StrPath,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    columns: Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    aliases: Mapping[str, Sequence[str]] | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> Iterator[Row]:
    """Stream the rows of a table that has the `required` columns. Other columns are ignored.

    The separator and the header are found by the required names. `columns` names the columns by position
    for a file with no header, with `-` for one to skip. `rename` maps a wanted name to the file's name
    for it, and `aliases` to other names that it may go by. A required column may still have blank cells.
    """
    wanted = Wanted(path, required, optional, columns or None, rename or {}, aliases or {})
    _check_names(wanted)
    suffix = plain_suffix(path)
    if suffix in _OTHER_FORMATS:
        raise InputError.at(path, None, f"lexent does not read {suffix} tables. Save it as CSV or .xlsx.")
    if suffix in (".xlsx", ".xlsm"):
        return _workbook_rows(wanted)
    return _text_rows(wanted, encoding, _checked_delimiter(delimiter))


def _check_names(wanted: Wanted) -> None:
    for name in wanted.rename:
        if name not in wanted.names:
            raise InputError.unknown("column", name, wanted.names)
    if wanted.columns:
        known = {place for places in wanted.places(wanted.columns).values() for place in places}
        for place, name in enumerate(wanted.columns):
            if place not in known and header_key(name):
                raise InputError.unknown("name in --columns", name, [*wanted.names, "or - to skip a column"])
        if lacking := wanted.lacking(wanted.columns):
            raise InputError(f"--columns must also say which column is {shown(lacking)}.")


def _checked_delimiter(delimiter: str | None) -> str | None:
    if delimiter in ("tab", r"\t"):
        return "\t"
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise InputError(f"{delimiter!r} cannot separate columns. Give one character, or the word tab.")
    return delimiter


def _workbook_rows(wanted: Wanted) -> Iterator[Row]:
    with workbook_sheets(wanted.path) as sheets:
        heads = [list(islice(sheet, HEADER_LINES)) for sheet in sheets]
        tables = [
            (header, chain(head, sheet))
            for head, sheet in zip(heads, sheets, strict=True)
            if any(any(cells) for _, cells in head) and (header := _find_header(head, wanted))
        ]
        if len(tables) > 1:
            problem = (
                f"{len(tables)} sheets could be the table. Hide the others, or save the right one as CSV."
            )
            raise InputError.at(wanted.path, None, problem)
        if not tables:
            raise _no_header(list(chain(*heads)), wanted)
        (line, names), records = tables[0]
        layout = Layout(wanted.path, wanted.index(names, line))
        yield from _rows((record for record in records if record[0] > line), names, layout, wanted, grid=True)


def _text_rows(wanted: Wanted, encoding: str | None, delimiter: str | None) -> Iterator[Row]:
    suffix = plain_suffix(wanted.path)
    with open_text(wanted.path, encoding, newline="") as file:
        start = 1
        while (first := file.readline(MAX_LINE + 1)).isspace():
            start += 1
        if "\0" in first[:2]:
            raise not_text(wanted.path, encoding)
        if not first:
            raise _no_header([], wanted)
        if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*(\[\s*)?\{\s*"', first):
            yield from json_rows(file, first, start, wanted)
        else:
            yield from _delimited_rows(file, first, start, wanted, delimiter)


def _delimited_rows(
    file: TextIO, first: str, start: int, wanted: Wanted, delimiter: str | None
) -> Iterator[Row]:
    path = wanted.path
    lines = chain(
        bounded_lines(StringIO(first, newline=""), path, start), bounded_lines(file, path, start + 1)
    )
    if stated := _SEP_LINE.fullmatch(first):
        delimiter, start = delimiter or _checked_delimiter(stated[1]), start + 1
        next(lines)
    head = list(islice(lines, HEADER_LINES))
    candidates = delimiter or (",\t;|" if plain_suffix(path) == ".csv" else "\t,;|")
    readings = {candidate: _split_each(head, candidate, start) for candidate in candidates}
    headers = {mark: header for mark in candidates if (header := _find_header(readings[mark], wanted))}
    if not headers:
        raise _no_header(list(chain(*readings.values())), wanted)

    def fit(candidate: str) -> tuple[int, int]:
        line, names = headers[candidate]
        if wanted.columns:
            widths = [len(cells) for _, cells in readings[candidate]]
            # Text has commas in it far more often than tabs.
            tabbed = candidate == "\t" and min(widths, default=0) > 1
            return tabbed, 2 * widths.count(len(names)) + sum(width > 1 for width in widths)
        return len(wanted.places(names)), -line

    delimiter = max(headers, key=fit)
    line, names = headers[delimiter]
    skipped = max(line - start + 1, 0)
    body = chain(head[skipped:], lines)
    if delimiter == "\t":
        quoting = skipped > 0 and '"' in head[skipped - 1]
        records = tsv_records(body, start + skipped, len(names), quoting)
    else:
        records = csv_records(body, delimiter, path, start + skipped)
    layout = Layout(path, wanted.index(names, line), guarded=True, semicolons=delimiter == ";")
    return _rows(records, names, layout, wanted, grid=False)


def _split_each(lines: Sequence[str], delimiter: str, start: int) -> list[Record]:
    """Split each line by itself, so that a stray quote in a title cannot hide the header."""
    records: list[Record] = []
    for number, line in enumerate(lines, start):
        if line.strip():
            try:
                records.extend(csv_records([line], delimiter, "", number))
            except InputError:
                records.append((number, line.split(delimiter)))
    return records


def _find_header(records: Sequence[Record], wanted: Wanted) -> Record | None:
    """The header and its line, which is 0 for names given by position."""
    if wanted.columns:
        return 0, list(wanted.columns)
    return next((record for record in records if not wanted.lacking(record[1])), None)


def _no_header(records: Sequence[Record], wanted: Wanted) -> InputError:
    filled = [record for record in records if any(cell.strip() for cell in record[1])]
    if not filled:
        return InputError.at(
            wanted.path, None, f"empty. Expected a table with the columns {shown(wanted.required)}."
        )

    def likeness(record: Record) -> tuple[int, bool, int, int]:
        # A spreadsheet pads a title row with empty cells, which must not make it look like the header.
        width = sum(bool(cell.strip()) for cell in record[1])
        return len(wanted.places(record[1])), width > 1, -record[0], width

    line, cells = max(filled, key=likeness)
    return InputError.at(
        wanted.path,
        line,
        f"no column named {shown(wanted.lacking(cells))}. Found: {shown(cells)}. Correct the header or, "
        f"if the file has none, name its columns in order, as in --columns {','.join(wanted.required)}.",
    )


def _rows(
    records: Iterator[Record], names: list[str], layout: Layout, wanted: Wanted, grid: bool
) -> Iterator[Row]:
    """Rows from records, less the empty ones and repeats of the header. In a `grid`, cells cannot shift."""
    width = len(names)
    keys = [header_key(name) for name in names]
    named = [place for place, key in enumerate(keys) if key]
    least = 1 + max((layout.index[name] for name in wanted.required), default=0)
    # One cell tells nearly every row from an empty one and from a header, at a fraction of the cost.
    probe = least - 1
    suspects = {"", names[probe].strip().lower(), keys[probe]}
    for line, cells in records:
        if len(cells) != width:
            if not "".join(cells).strip():
                continue
            if not grid and (len(cells) < least or "".join(cells[width:]).strip()):
                raise _ragged(line, cells, width, wanted)
            cells += [""] * (width - len(cells))
        if cells[probe].strip().lower() in suspects:
            if not "".join(cells).strip():
                continue
            # Under a single name, a cell that repeats it is as likely to be a value.
            if len(named) > 1 and all(header_key(cells[place]) == keys[place] for place in named):
                continue
        cells.append("")
        yield Row(layout, line, cells)


def _ragged(line: int, cells: list[str], width: int, wanted: Wanted) -> InputError:
    if len(cells) < width:
        remedy = "Add the missing cells, or remove the line."
    elif wanted.columns:
        remedy = "Name every column, with - for one to skip, and quote a cell that holds the separator."
    else:
        remedy = "Put quotes around a cell that holds the separator."
    source = "--columns" if wanted.columns else "the header"
    count = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
    return InputError.at(wanted.path, line, f"{count} where {source} has {width}: {shown(cells)}. {remedy}")
