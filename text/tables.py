"""The one place where users' tables are read and written: CSV, TSV, JSON Lines and XLSX."""

import re
from collections.abc import Iterator, Mapping, Sequence
from io import StringIO
from itertools import chain, islice

from ..errors import InputError
from ..plurals import counted
from .files import MAX_LINE, WORKBOOKS, StrPath, bounded_lines, not_text, open_text, plain_suffix
from .table_cells import Record, csv_records, tsv_records
from .table_json import json_rows
from .table_output import TableFormat, write_table
from .table_rows import Layout, Row, Wanted, header_key, shown
from .table_workbook import workbook_sheets

__all__ = ["Row", "TableFormat", "read_table", "write_table"]

HEADER_LINES = 100
"""How far down a file the header may stand."""
MAX_COLUMNS = 16_384
"""Excel's own limit."""

_HEADER_CHARACTERS = 1_000_000
SEP_LINE = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)


def read_table(
    path: StrPath,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    columns: str | Sequence[str] | None = None,
    rename: Mapping[str, str] | None = None,
    renamable: bool = False,
    aliases: Mapping[str, Sequence[str]] | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> Iterator[Row]:
    """Stream the rows of a table that has the `required` columns. Other columns are ignored.

    The separator and the header are found by the required names. `columns`, a list or `lhs,-,rhs`, names the
    columns by position for a file with no header, with `-` for one to skip. `rename` maps a wanted name to the
    file's name for it, and `aliases` to other names that it may go by. A required column may have blank cells.
    `renamable` says that the command has `--column`, which an error may then suggest.
    """
    columns = columns.split(",") if columns and isinstance(columns, str) else columns
    wanted = Wanted(path, required, optional, columns or None, rename or {}, aliases or {}, renamable)
    _check_names(wanted)
    if plain_suffix(path) in WORKBOOKS:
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
            if head and (header := _find_header(head, wanted))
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
        if not (first := first.lstrip("\ufeff")):
            raise _no_header([], wanted)
        if "\0" in first:
            raise not_text(wanted.path, encoding)
        lines = chain(
            bounded_lines(StringIO(first, newline=""), wanted.path, encoding, start),
            bounded_lines(file, wanted.path, encoding, start + 1),
        )
        if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*(\[\s*)?\{\s*"', first):
            yield from json_rows(file, first, lines, start, wanted)
        elif stated := SEP_LINE.fullmatch(first):
            delimiter = delimiter or _checked_delimiter(stated[1])
            yield from _delimited_rows(islice(lines, 1, None), start + 1, wanted, delimiter)
        else:
            yield from _delimited_rows(lines, start, wanted, delimiter)


def _delimited_rows(lines: Iterator[str], start: int, wanted: Wanted, delimiter: str | None) -> Iterator[Row]:
    path, head, size = wanted.path, [], 0
    for text in islice(lines, HEADER_LINES):
        head.append(text)
        if (size := size + len(text)) > _HEADER_CHARACTERS:
            break
    candidates = delimiter or (",\t;|" if plain_suffix(path) == ".csv" else "\t,;|")
    readings = {candidate: _split_each(head, candidate, start) for candidate in candidates}
    headers = {mark: header for mark in candidates if (header := _find_header(readings[mark], wanted))}
    if not headers:
        raise _no_header(list(chain(*readings.values())), wanted)

    def fit(candidate: str) -> tuple[int, ...]:
        line, names = headers[candidate]
        widths = [len(cells) for _, cells in readings[candidate]]
        if wanted.columns:
            # Text has commas in it far more often than tabs.
            tabbed = candidate == "\t" and min(widths, default=0) > 1
            return tabbed, 2 * widths.count(len(names)) + sum(width > 1 for width in widths)
        # A header of one name shows no separator, so the rows under it must.
        return len(wanted.places(names)), -line, len(names), widths.count(len(names))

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
                [(_, cells)] = csv_records([line], delimiter, "", number)
            except InputError:
                cells = line.split(delimiter)
            records.append((number, cells[: MAX_COLUMNS + 1]))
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
    if len(cells) == 1 and len(wanted.required) > 1:
        problem = f"expected the columns {shown(wanted.required)}, and found only one: {shown(cells)}."
        return InputError.at(wanted.path, line, f"{problem} Separate them by commas, tabs or semicolons.")
    renaming = f", give its own names as in --column '{wanted.required[0]}=NAME'," * wanted.renamable
    return InputError.at(
        wanted.path,
        line,
        f"no column named {shown(wanted.lacking(cells))}. Found: {shown(cells)}. Correct the header{renaming} or, "
        f"if the file has none, name its columns in order, as in --columns {','.join(wanted.required)}.",
    )


def _rows(
    records: Iterator[Record], names: list[str], layout: Layout, wanted: Wanted, grid: bool
) -> Iterator[Row]:
    """Rows from records, less the empty ones and repeats of the header. In a `grid`, cells cannot shift."""
    if (width := len(names)) > MAX_COLUMNS:
        raise InputError.at(wanted.path, None, f"over {MAX_COLUMNS:,} columns, which is the limit.")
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
            cells += [""] * (least - len(cells))
        if cells[probe].strip().lower() in suspects:
            if not "".join(cells).strip():
                continue
            # Under a single name, a cell that repeats it is as likely to be a value.
            if len(named) > 1 and all(
                place < len(cells) and header_key(cells[place]) == keys[place] for place in named
            ):
                continue
        cells.append("")
        yield Row(layout, line, cells)


def _ragged(line: int, cells: list[str], width: int, wanted: Wanted) -> InputError:
    if len(cells) < width:
        remedy = "Add the missing cells, or remove the line."
    elif wanted.columns:
        remedy = "Name every column, with - for one to skip, and quote a cell that holds the separator."
    else:
        remedy = "Put straight quotes around a cell that holds the separator."
    source = "--columns" if wanted.columns else "the header"
    count = counted(len(cells), "cell")
    return InputError.at(wanted.path, line, f"{count} where {source} has {width}: {shown(cells)}. {remedy}")
