"""`lexent export`."""

from pathlib import Path
from typing import Annotated

import typer

from . import filters as by
from .common import note, printable, workspace

app = typer.Typer()


@app.command()
def export(
    ctx: typer.Context,
    format: Annotated[str, typer.Argument(help="ntriples, turtle, csv, tsv, jsonl or xlsx.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file. End it with .gz to compress it.")],
    rhs: by.Rhs = None,
    lhs: by.Lhs = None,
    relation: by.Relation = None,
    context: by.Context = None,
    pos: by.Pos = None,
    resource: by.Resource = None,
    min_prior: by.MinPrior = None,
    depth: by.Depth = None,
    lang: by.Lang = None,
) -> None:
    """Write rules to a file that loads back to the same rules."""
    graph = workspace(ctx)
    filters = by.chosen(ctx)
    written = graph.export(format, output, rhs, lhs, **filters)
    note(f"Wrote {written:,} rules to {output}.")
    if not written:
        from ..api.hints import why_no_rules

        note(printable(why_no_rules(graph, rhs or [], lhs or [], **filters)))
