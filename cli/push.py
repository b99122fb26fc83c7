"""`lexent push`."""

from typing import Annotated

import typer

from ..errors import InputError
from .common import Format, FormatOption, emit, note, workspace

app = typer.Typer()


@app.command()
def push(
    ctx: typer.Context,
    url: Annotated[
        str | None, typer.Argument(help="The store's SPARQL endpoint. Default: that of --endpoint.")
    ] = None,
    resource: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A whole resource. Repeatable. Default: all.")
    ] = None,
    update_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the store takes updates, if that is elsewhere.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Upload a resource that is there already.")] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Take the named resources out of the store instead.")
    ] = False,
    format: FormatOption = Format.table,
) -> None:
    """Upload resources to an outside SPARQL store, each as a named graph."""
    graph = workspace(ctx)
    if not (url := url or graph.endpoint):
        raise InputError("Name the store, as in: lexent push http://localhost:8890/sparql-auth")
    if not remove:
        done = graph.push(url, resource or (), update_url=update_url, force=force)
        emit((one._asdict() for one in done), format)
    elif resource:
        for name in resource:
            graph.unpush(url, name, update_url=update_url)
            note(f"Removed {name} from {url}.")
    else:
        raise InputError("Name what to remove, as in: --remove --resource wordnet")
