"""What the commands share: the workspace, the output formats and the way results are printed."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..api.workspace import Workspace

_SCREENFUL = 30
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Format(StrEnum):
    """How results are printed."""

    table = "table"
    json = "json"
    csv = "csv"
    tsv = "tsv"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print results.")]
EncodingOption = Annotated[str | None, typer.Option(help="The file's encoding, if it is not UTF-8.")]
ColumnsOption = Annotated[
    str | None, typer.Option(help="For a file with no header: its columns in order, with - for one to skip.")
]
LimitOption = Annotated[
    int | None, typer.Option(min=0, help=f"Show the first so many; 0 for all. A terminal shows {_SCREENFUL}.")
]
JobsOption = Annotated[int | None, typer.Option(help="How many processes to use. Default: one a core.")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]


@dataclass(frozen=True)
class Settings:
    """The options that come before a command."""

    home: Path | None = None
    endpoint: str | None = None


def workspace(ctx: typer.Context) -> "Workspace":
    """The workspace that the command line names, showing progress on stderr."""
    from ..api.workspace import Workspace
    from .progress import TerminalProgress

    settings = ctx.find_object(Settings) or Settings()
    return ctx.with_resource(
        Workspace(settings.home, endpoint=settings.endpoint, progress=TerminalProgress())
    )


def column_names(columns: str | None) -> list[str] | None:
    """The names in a `--columns` option."""
    return [name.strip() for name in columns.split(",")] if columns else None


def most_shown(limit: int | None, format: Format) -> int | None:
    """How many rows a `--limit` option asks for, or None for all. Only a terminal's table is cut unasked."""
    if limit is None and format is Format.table and sys.stdout.isatty():
        return _SCREENFUL
    return limit or None


def say_if_cut(shown: int, total: int, format: Format) -> None:
    """End a table that `--limit` has cut short."""
    if shown < total and format is Format.table:
        print(f"{shown:,} of {total:,}. Add --limit 0 for all.")


def note(message: str) -> None:
    """Tell the user something that is not a result."""
    sys.stdout.flush()
    print(message, file=sys.stderr, flush=True)


def emit_json(value: object) -> None:
    """Print one JSON value."""
    import msgspec

    print(msgspec.json.format(msgspec.json.encode(value), indent=2).decode())


def emit(rows: Iterable[Mapping[str, object]], format: Format, columns: Sequence[str] | None = None) -> None:
    """Print rows. JSON has every field; the other formats have `columns`, by default those of the first row."""
    rows = list(rows)
    columns = columns or list(rows[0] if rows else ())
    if format is Format.json:
        emit_json(rows)
    elif format is not Format.table:
        from ..text.tables import write_table

        write_table(sys.stdout, columns, rows, "csv" if format is Format.csv else "tsv")
    elif rows:
        print(_aligned(rows, columns))


def printable(text: str) -> str:
    """`text` with its control characters spelled out, so that it cannot steer a terminal."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def _cell(value: object) -> str:
    if type(value) is str:
        return printable(value)
    match value:
        case float():
            return f"{value:.3f}"
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case list() | tuple():
            return ", ".join(map(_cell, value)) or "-"
    return printable(str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _aligned(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> str:
    # rich's tables would double the time of a cold lookup, and take minutes on a long result.
    padded = []
    for column in columns:
        values = [row.get(column) for row in rows]
        numeric = any(issubclass(kind, int | float) and kind is not bool for kind in set(map(type, values)))
        cells = [printable(column), *map(_cell, values)]
        widths = [*map(len if "".join(cells).replace("⇒", "").isascii() else _width, cells)]
        width, justify = max(widths), str.rjust if numeric else str.ljust
        cells = [justify(cell, width + len(cell) - own) for cell, own in zip(cells, widths, strict=True)]
        cells.insert(1, "-" * (width if column != columns[-1] or numeric else widths[0]))
        padded.append(cells)
    return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))
