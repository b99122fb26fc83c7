"""`lexent export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from ..kg.synonyms import MAX_PER_TERM, MIN_WEIGHT
from ..plurals import counted
from ..storage import scratch_folder
from . import filters as by
from .common import note, printable, workspace

app = typer.Typer()


def _for_synonyms(text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel="For solr and elasticsearch")


@contextmanager
def _destination(output: Path, format: str) -> Iterator[Path]:
    """The file to write. For `-` it is a temporary one, which is printed once it is whole."""
    if str(output) != "-":
        yield output
        return
    if format.lower() == "xlsx":
        raise InputError("A workbook cannot be printed. Name a file, as in: -o rules.xlsx")
    with scratch_folder() as folder:
        yield folder / "rules"
        with (folder / "rules").open(encoding="utf-8") as printed:
            sys.stdout.writelines(printed)


@app.command()
def export(
    ctx: typer.Context,
    format: Annotated[
        str,
        typer.Argument(
            help="ntriples, turtle, csv, tsv, jsonl, xlsx, solr or elasticsearch.", metavar="FORMAT"
        ),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="The file, or - for stdout. End it with .gz to compress it."),
    ],
    rhs: by.Rhs = None,
    lhs: by.Lhs = None,
    relation: by.Relation = None,
    context: by.Context = None,
    pos: by.Pos = None,
    resource: by.Resource = None,
    min_prior: by.MinPrior = None,
    depth: by.Depth = None,
    lang: by.Lang = None,
    side: Annotated[str | None, _for_synonyms("When the file is applied: query (default) or index.")] = None,
    min_weight: Annotated[
        float | None, _for_synonyms(f"Leave out lighter rules. Default: {MIN_WEIGHT}, sparing rare words.")
    ] = None,
    max_per_term: Annotated[
        int | None, _for_synonyms(f"The most terms that one adds. Default: {MAX_PER_TERM}.")
    ] = None,
    corpus: Annotated[
        str | None, _for_synonyms("Keep only rules whose left side occurs in this corpus.")
    ] = None,
    exclude: Annotated[
        Path | None, _for_synonyms("Leave out terms with these words, one to a line.", metavar="WORDS_FILE")
    ] = None,
    prefer: Annotated[
        list[str] | None,
        _for_synonyms(
            "A resource whose rules come first, whatever their weight and the corpus. Repeatable. "
            "Default: those loaded from synonym files.",
            metavar="NAME",
        ),
    ] = None,
    keep_offensive: Annotated[bool | None, _for_synonyms("Keep offensive terms.", "--keep-offensive")] = None,
    keep_stop_words: Annotated[
        bool | None, _for_synonyms("For an analyzer that removes no stop words.", "--keep-stop-words")
    ] = None,
) -> None:
    """Write rules as RDF or a table, which load back to the same rules, or as a search engine's synonyms."""
    graph = workspace(ctx)
    filters = by.chosen(ctx)
    with _destination(output, format) as path:
        written = graph.export(
            format,
            path,
            rhs,
            lhs,
            side=side,
            min_weight=min_weight,
            max_per_term=max_per_term,
            corpus=corpus,
            exclude=exclude,
            prefer=prefer,
            keep_offensive=keep_offensive,
            keep_stop_words=keep_stop_words,
            **filters,
        )
    if path == output:
        note(f"Wrote {counted(written, 'rule')} to {output}.")
    if not written and next(graph.iter_rules(rhs, lhs, **filters), None) is None:
        from ..api.hints import why_no_rules

        note(printable(why_no_rules(graph, rhs or [], lhs or [], **filters)))
