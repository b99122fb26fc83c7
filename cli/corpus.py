"""`lexent corpus`: index, search and parse the texts that rules are tried on."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .common import (
    ColumnsOption,
    EncodingOption,
    Format,
    FormatOption,
    JobsOption,
    LimitOption,
    SchedulerOption,
    column_names,
    emit,
    most_shown,
    note,
    say_if_cut,
    workspace,
)

if TYPE_CHECKING:
    from ..text.corpus_files import CorpusInfo

app = typer.Typer(help="Index, search and parse corpora.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The corpus's name in the workspace.", metavar="NAME")]


class Unit(StrEnum):
    """What one text of a corpus is."""

    sentence = "sentence"
    line = "line"
    document = "document"


@app.command()
def add(
    ctx: typer.Context,
    name: Name,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Text files, folders, JSON Lines, tables or TREC SGML.", metavar="[PATH]..."),
    ] = None,
    lang: Annotated[str | None, typer.Option(help="The texts' language, such as pt. Default: en.")] = None,
    unit: Annotated[Unit, typer.Option(case_sensitive=False, help="What one text is.")] = Unit.sentence,
    encoding: EncodingOption = None,
    columns: ColumnsOption = None,
    text_column: Annotated[
        str | None, typer.Option(help="The column or JSON key that holds the text, if it is not 'text'.")
    ] = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Index files as a corpus, replacing any of that name. Built in, with no PATH: english, portuguese."""
    corpus = workspace(ctx).corpus.add(
        name,
        paths or (),
        lang=lang,
        unit=unit.value,
        encoding=encoding,
        columns=column_names(columns),
        text_column=text_column,
        jobs=jobs,
        scheduler=scheduler,
    )
    _describe([corpus.info], format)


@app.command("list")
def list_(ctx: typer.Context, format: FormatOption = Format.table) -> None:
    """List the workspace's corpora."""
    corpora = workspace(ctx).corpus.list()
    _describe(corpora, format)
    if not corpora:
        note("No corpora yet. Add the built-in one with: lexent corpus add english")


@app.command()
def remove(ctx: typer.Context, name: Name) -> None:
    """Delete a corpus with its parses. The files it was read from stay."""
    workspace(ctx).corpus.remove(name)
    note(f"Removed the corpus {name!r}.")


@app.command()
def search(
    ctx: typer.Context,
    name: Name,
    terms: Annotated[
        list[str], typer.Argument(help="Words, or phrases in quotes, in any order.", metavar="TERM...")
    ],
    without: Annotated[
        list[str] | None, typer.Option(help="Leave out texts that hold every term given with this option.")
    ] = None,
    limit: LimitOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Find the texts that hold every term, by lemma, as an evaluation does."""
    corpora = workspace(ctx).corpus
    found = corpora.search(name, terms, without=without or (), limit=most_shown(limit, format))
    emit(
        map(vars, found.hits),
        format,
        ["source", "text"] if format is Format.table else ["id", "source", "text"],
    )
    if not found.total:
        note(corpora.why_none(name, terms))
    say_if_cut(len(found.hits), found.total, format)


@app.command()
def parse(
    ctx: typer.Context,
    name: Name,
    model: Annotated[
        str | None, typer.Option(help="An installed spaCy model, or its folder. Default: en_core_web_sm.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop once this many texts are parsed.")] = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Parse a corpus once for all builders. Run it again to go on after an interruption."""
    parses = workspace(ctx).corpus.parse(name, model=model, limit=limit, jobs=jobs, scheduler=scheduler)
    emit(
        [{"name": name, "model": parses.parser.model, "parsed": len(parses), "texts": len(parses.corpus)}],
        format,
    )


@app.command()
def multiwords(
    ctx: typer.Context,
    name: Name,
    max_words: Annotated[int, typer.Option(help="The most words in a unit, up to 7.")] = 4,
    min_count: Annotated[int, typer.Option(min=2, help="The fewest occurrences of a unit.")] = 3,
    function_words: Annotated[
        bool, typer.Option("--function-words", help="Keep units that start or end with a function word.")
    ] = False,
    limit: LimitOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Extract multiword units by Mutual Expectation and LocalMaxs, strongest first."""
    units = workspace(ctx).corpus.multiwords(
        name,
        max_words=max_words,
        min_count=min_count,
        function_words=function_words,
        jobs=jobs,
        scheduler=scheduler,
    )
    shown = units[: most_shown(limit, format)]
    emit((unit._asdict() for unit in shown), format, ["text", "occurrences", "expectation"])
    say_if_cut(len(shown), len(units), format)
    if not units:
        note("No unit was found. Try --function-words, or a lower --min-count.")


def _describe(corpora: list["CorpusInfo"], format: Format) -> None:
    columns = ["name", "lang", "unit", "texts", "words", "lemmas"]
    emit(({key: getattr(info, key) for key in [*columns, "digest"]} for info in corpora), format, columns)
