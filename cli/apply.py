"""`lexent apply`."""

import gc
import sys
from collections.abc import Iterator
from itertools import chain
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

_Rows = list[dict[str, object]]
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
    jobs: Annotated[
        int | None, typer.Option(help="How many processes parse a long file. Default: two, on several cores.")
    ] = None,
    limit: LimitOption = None,
    encoding: EncodingOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List the terms that a text entails, best first. 'apply "I saw a dog"' gives animal."""
    from ..inference.applying import rare_collections
    from ..text.lists import read_list

    if (text is None) == (file is None):
        raise InputError('Give either a text, as in: lexent apply "I saw a dog", or --file.')
    home = workspace(ctx)
    ctx.with_resource(rare_collections())
    # Freeing the rules one by one at exit would take a second.
    ctx.call_on_close(gc.freeze)
    home.parser.lean = True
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
        jobs=jobs,
    )
    results = home.progress.track(results, "Applying rules", unit="sentences", step=50) if file else results
    entailed = 0

    def shown(found: "list[Application]") -> _Rows:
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
        _stream(
            filter(None, map(shown, results)),
            format,
            ["sentence", *columns[:2], "start", "end", *columns[2:]],
        )
    if not entailed:
        note("No term is entailed." + ("" if blocked else " Add --blocked to see what was blocked, and why."))


def _stream(parts: Iterator[_Rows], format: Format, columns: list[str]) -> None:
    """Print what `emit` would, without holding every row: a sentence has about a hundred."""
    import msgspec

    from ..text.tables import write_table

    if (first := next(parts, None)) is None:
        emit([], format, columns)
    elif format is Format.json:
        for number, rows in enumerate(chain([first], parts)):
            # Each part is printed as a list without its brackets.
            text = msgspec.json.format(msgspec.json.encode(rows), indent=2)[1:-2].decode()
            sys.stdout.write(("," if number else "[") + text)
        print("\n]")
    else:
        write_table(
            sys.stdout,
            columns,
            chain(first, chain.from_iterable(parts)),
            "csv" if format is Format.csv else "tsv",
        )
