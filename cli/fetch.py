"""`lexent fetch`: get public data and models ahead of their use."""

from typing import Annotated

import typer

from .common import Format, FormatOption, emit

app = typer.Typer()


@app.command()
def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(help="What to fetch, or 'all'.", metavar="[NAME]...")
    ] = None,
    source: Annotated[
        str | None, typer.Option(help="auto, nltk or conda-forge. Default: LEXENT_DATA_SOURCE, else auto.")
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """Download public data and models. With no name, list them with their licences."""
    from dataclasses import asdict

    from ..downloads.cache import Downloads
    from .progress import TerminalProgress

    downloads = Downloads(source=source, progress=TerminalProgress())
    names = list(downloads.manifest.entries) if names and "all" in names else names or []
    downloads.fetch(*names)
    rows = [
        asdict(item)
        | {"path": item.path and str(item.path), "fetched": bool(item.path), "MB": item.size / 1e6}
        for item in downloads.catalogue()
        if item.name in names or not names
    ]
    emit(
        rows, format, ["name", "MB", "path"] if names else ["name", "MB", "fetched", "description", "licence"]
    )
