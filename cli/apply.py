"""`lexent apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from . import filters as by
from .common import (
    EncodingOption,
    Format,
    FormatOption,
    LimitOption,
    emit,
    most_shown,
    note,
    printable,
    say_if_cut,
    workspace,
)

if TYPE_CHECKING:
    from ..inference.applying import Application

app = typer.Typer()

_COLUMNS = ["term", "span", "rule", "relation", "polarity", "likelihood", "weight", "resource"]


@app.command()
def apply(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Argument(help="A sentence, or several.")] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="A text file, a sentence to a line.")
    ] = None,
    hypothesis: Annotated[
        str | None, typer.Option(help="Give only the terms of this phrase, scored by their fit to it.")
    ] = None,
    blocked: Annotated[bool, typer.Option("--blocked", help="Also show what was blocked, and why.")] = False,
    resource: by.Resource = None,
    relation: by.Relation = None,
    depth: by.Depth = None,
    lang: by.Lang = None,
    min_likelihood: Annotated[
        float | None, typer.Option(help="Block terms that are less likely. Default: a fitted threshold.")
    ] = None,
    keep_offensive: Annotated[
        bool, typer.Option("--keep-offensive", help="Keep slurs and obscenities.")
    ] = False,
    embedding_model: Annotated[
        str | None, typer.Option(help="An ONNX sentence model on Hugging Face, or its folder.")
    ] = None,
    limit: LimitOption = None,
    encoding: EncodingOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List the terms that a text entails, best first. 'apply "I saw a dog"' gives animal."""
    from ..text.lists import read_list

    if (text is None) == (file is None):
        raise InputError('Give either a text, as in: lexent apply "I saw a dog", or --file.')
    home = workspace(ctx)
    limit = most_shown(limit, format)
    results = home.apply_each(
        (line for _, line in read_list(file, encoding)) if file else [text or ""],
        hypothesis=hypothesis,
        resource=resource,
        relation=relation,
        depth=depth,
        lang=lang,
        min_likelihood=min_likelihood,
        blocked=blocked,
        keep_offensive=keep_offensive,
        embedding_model=embedding_model,
    )
    results = home.progress.track(results, "Applying rules", unit="sentences", step=50) if file else results
    entailed = 0

    def shown(found: "list[Application]") -> "list[dict[str, object]]":
        nonlocal entailed
        kept = [one for one in found if not one.blocked]
        entailed += len(kept)
        return [one.as_dict() for part in (kept, found[len(kept) :]) for one in part[:limit]]

    columns = _COLUMNS + ["blocked"] * blocked
    if format is Format.table:
        for number, found in enumerate(results, 1):
            rows = shown(found)
            if found and (file or number > 1):
                print("\n" * (number > 1) + f"{number}. {printable(found[0].text)}")
            emit(rows, format, columns)
            say_if_cut(len(rows), len(found), format)
    else:
        rows_of_all = (row for found in results for row in shown(found))
        emit(rows_of_all, format, ["sentence", *columns[:2], "start", "end", *columns[2:]])
    if not entailed:
        note("No term is entailed." + ("" if blocked else " Add --blocked to see what was blocked, and why."))
