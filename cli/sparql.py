"""`lexent sparql`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .common import EncodingOption, Format, FormatOption, emit, emit_json, note, printable, workspace

app = typer.Typer()


class Syntax(StrEnum):
    """A standard serialisation."""

    turtle = "turtle"
    ntriples = "ntriples"
    json = "json"
    xml = "xml"


#: The media types of a table and of a graph.
_MEDIA_TYPES = {
    Syntax.turtle: ("text/tab-separated-values", "text/turtle"),
    Syntax.ntriples: ("text/tab-separated-values", "application/n-triples"),
    Syntax.json: ("application/sparql-results+json", "application/ld+json"),
    Syntax.xml: ("application/sparql-results+xml", "application/rdf+xml"),
}


@app.command()
def sparql(
    ctx: typer.Context,
    query: Annotated[str | None, typer.Argument(help="A SELECT, ASK, CONSTRUCT or DESCRIBE query.")] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="Read the query from a file, or - for stdin.")
    ] = None,
    timeout: Annotated[float, typer.Option(help="Stop the query after so many seconds.")] = 60.0,
    examples: Annotated[bool, typer.Option("--examples", help="Print queries to copy.")] = False,
    syntax: Annotated[
        Syntax | None, typer.Option(help="Print a standard serialisation, with datatypes and language tags.")
    ] = None,
    encoding: EncodingOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Query the graph in SPARQL. The prefixes lx:, en:, pt:, res:, sense: and the usual ones are declared."""
    from ..kg import sparql_results
    from ..kg.store import N_TRIPLES, SPARQL_JSON

    if examples:
        from ..queries.binding import examples as all_examples

        print("\n".join(all_examples().values()), end="")
        return
    text, graph = _text(query, file, encoding), workspace(ctx)
    store = graph.reader().store
    if syntax:
        print(sparql_results.answer(store, text, timeout, *_MEDIA_TYPES[syntax]).body.decode().rstrip("\n"))
        return
    columns, result = sparql_results.plain(
        sparql_results.answer(store, text, timeout, SPARQL_JSON, N_TRIPLES)
    )
    if isinstance(result, bool):
        emit_json(result)
        return
    if format is Format.table:
        result = [{name: sparql_results.shortened(value) for name, value in row.items()} for row in result]
    emit(result, format, columns)
    if not result:
        from ..api.hints import why_no_rows

        note(printable(why_no_rows(graph, text)))


def _text(query: str | None, file: Path | None, encoding: str | None) -> str:
    from ..kg.sparql_results import MAX_QUERY_LENGTH
    from ..text.files import not_text, open_text

    if file is None and query is not None:
        return query
    if file is None or query is not None:
        raise InputError("Give either a query or -f FILE. 'lexent sparql --examples' prints some to copy.")
    if str(file) == "-":
        return sys.stdin.read(MAX_QUERY_LENGTH + 1)
    with open_text(file, encoding) as opened:
        if "\0" in (text := opened.read(MAX_QUERY_LENGTH + 1))[:2]:
            raise not_text(file, encoding)
        return text
