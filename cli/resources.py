"""`lexent resources`, `remove`, `validate` and `reindex`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from ..plurals import counted
from .common import Format, FormatOption, emit, note, printable, workspace

if TYPE_CHECKING:
    from ..kg.graph import RuleGraph
    from ..kg.resource import Resource

app = typer.Typer()

_PROBLEMS_SHOWN = 20


def show_resources(graph: "RuleGraph", chosen: "Iterable[Resource]", format: Format) -> None:
    from msgspec.structs import asdict

    rows = []
    for resource in chosen:
        stale = graph.stale_sources(resource.name)
        remarks = [
            "rebuilt" * resource.rebuilt,
            resource.restrictions,
            f"stale: {', '.join(stale)} changed" * bool(stale),
        ]
        row = {"name": resource.name, "rules": resource.size, **asdict(resource), "stale": bool(stale)}
        row["notes"] = "; ".join(filter(None, remarks)) or None
        rows.append(row if format is Format.json else row | {"relations": list(resource.relations)})
    emit(rows, format, ["name", "rules", "langs", "method", "notes", "relations"])


@app.command()
def resources(ctx: typer.Context, format: FormatOption = Format.table) -> None:
    """List the loaded resources. JSON has their versions, licences and counts by relation."""
    from ..api.hints import why_empty

    graph = workspace(ctx)
    show_resources(graph, graph.resources(), format)
    if not graph.resources():
        note(why_empty(graph))


@app.command()
def remove(ctx: typer.Context, name: Annotated[str, typer.Argument(help="The resource.")]) -> None:
    """Delete a resource from the graph."""
    workspace(ctx).remove(name)
    note(f"Removed {name}.")


@app.command()
def validate(
    ctx: typer.Context,
    name: Annotated[str | None, typer.Argument(help="One resource. Default: each.")] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Check every rule, and not a sample of a large resource's.")
    ] = False,
    format: FormatOption = Format.table,
) -> None:
    """Check resources against the SHACL shapes. Exits with 1 if anything is wrong."""
    from ..api.hints import why_empty

    graph = workspace(ctx)
    results = graph.validate(name, None) if everything else graph.validate(name)
    rows = ({**result._asdict(), "conforms": not result.problems} for result in results)
    emit(rows, format, ["resource", "rules", "checked", "conforms"])
    if not results:
        note(why_empty(graph))
    if problems := [problem for result in results for problem in result.problems]:
        for problem in problems[:_PROBLEMS_SHOWN]:
            note(printable(problem))
        note(
            f"{counted(len(problems), 'problem')}. 'lexent reindex' builds the index again from the resources' dumps."
        )
        raise typer.Exit(1)


@app.command()
def reindex(ctx: typer.Context) -> None:
    """Build the graph's index again from the resources' dumps, if it is damaged."""
    workspace(ctx).reindex()
    note("The index is rebuilt.")
