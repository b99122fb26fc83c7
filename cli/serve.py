"""`lexent serve`."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from ..errors import needs_extra
from .common import note, workspace

app = typer.Typer()


@app.command()
def serve(
    ctx: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token in LEXENT_TOKEN.")
    ] = "127.0.0.1",
    timeout: Annotated[float, typer.Option(help="Stop a query after so many seconds.")] = 30.0,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A name that clients use for it. Repeatable.")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="A site whose pages may call it. Repeatable.")
    ] = None,
    log: Annotated[bool, typer.Option("--log", help="Print a line for each request.")] = False,
) -> None:
    """Serve the workspace: web pages, a SPARQL endpoint and a JSON API."""
    from ..api.hints import why_empty
    from ..service.settings import Settings

    token = os.environ.get("LEXENT_TOKEN", "")
    settings = Settings(host, port, token, timeout, tuple(allow_host or ()), tuple(allow_origin or ()))
    with needs_extra("serve", "The service"):
        from ..service import server
    graph = workspace(ctx)

    def ready(url: str) -> None:
        note(f"Serving {graph.endpoint or graph.home} at {url}")
        note(f"SPARQL is at {url}/sparql, and the API's documentation at {url}/docs. Ctrl-C stops it.")
        if not graph.resources():
            note(why_empty(graph))

    with suppress(KeyboardInterrupt):
        server.serve(graph, settings, ready, log)
