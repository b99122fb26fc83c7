"""`lexent entails`: does the text entail the hypothesis, and why?"""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .common import (
    ColumnsOption,
    EncodingOption,
    Format,
    FormatOption,
    column_names,
    emit,
    emit_json,
    workspace,
)
from .filters import Lang, MinPrior, Resource

app = typer.Typer()

_COLUMNS = ["text", "hypothesis", "entails"]


@app.command()
def entails(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Argument(metavar="TEXT")] = None,
    hypothesis: Annotated[str | None, typer.Argument(metavar="HYPOTHESIS")] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="A table with the columns text and hypothesis.")
    ] = None,
    lang: Lang = None,
    resource: Resource = None,
    min_prior: MinPrior = None,
    parse: Annotated[
        bool | None,
        typer.Option(help="Whether to parse. Default: yes for English, if the extra is installed."),
    ] = None,
    encoding: EncodingOption = None,
    columns: ColumnsOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Decide a pair of sentences that differ in words or modifiers, and give the proof."""
    typed = [(text, hypothesis)] if text is not None and hypothesis is not None else []
    if (text is not None) if file else not typed:
        raise InputError("Give a text and a hypothesis, each in quotes, or else --file.")
    home = workspace(ctx)
    home.parser.lean = True
    proofs = home.entailment.pairs(
        file or typed,
        encoding=encoding,
        columns=column_names(columns),
        lang=lang,
        resource=resource,
        min_prior=min_prior,
        parse=parse,
    )
    if file or format in (Format.csv, Format.tsv):
        emit((proof.as_dict() for proof in proofs), format, _COLUMNS)
    elif format is Format.json:
        emit_json(proofs[0].as_dict())
    else:
        print("entails" if proofs[0].entails else "does not follow", end="\n\n" if proofs[0].steps else "\n")
        emit((step._asdict() for step in proofs[0].steps), format)
