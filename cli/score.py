"""`lexent score`: rate word pairs."""

from pathlib import Path
from typing import Annotated

import typer

from . import filters
from .common import ColumnsOption, EncodingOption, Format, FormatOption, column_names, emit, note, workspace

app = typer.Typer()


@app.command()
def score(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="A table with the columns lhs and rhs.", metavar="PAIRS_FILE")],
    resource: filters.Resource = None,
    lang: filters.Lang = None,
    embeddings: Annotated[
        bool, typer.Option(help="Use embeddings too, if the context extra is installed.")
    ] = True,
    columns: ColumnsOption = None,
    encoding: EncodingOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Rate how surely each left word entails its right word, whether or not a rule exists."""
    from msgspec.structs import asdict

    scored = workspace(ctx).score(
        file,
        resource=resource,
        lang=lang,
        embeddings=embeddings,
        columns=column_names(columns),
        encoding=encoding,
    )
    emit(map(asdict, scored), format, ["lhs", "rhs", "score", "known"])
    if not scored:
        note("The file has no pairs. Write rows such as: lake,water")
    elif unknown := sum(not pair.known for pair in scored):
        note(f"{unknown:,} of {len(scored):,} pairs have a word that no resource knows.")
