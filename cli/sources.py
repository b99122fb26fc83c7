"""`lexent load` and `lexent build`. Each source's command is made from its function's signature."""

import inspect
from pathlib import Path
from typing import Annotated, Any, ClassVar, get_args, get_origin

import typer
from typer.core import TyperCommand, TyperGroup

from ..api.sources import DEFAULT_CORPUS, Verb, registry, source_named
from .common import Format, FormatOption, note, workspace
from .resources import show_resources


def _shared(
    ctx: typer.Context,
    *,
    name: Annotated[
        str | None, typer.Option(help="What to call the resource. It replaces any of that name.")
    ] = None,
    lang: Annotated[
        str | None, typer.Option(help="The language of terms that state none. Default: en.")
    ] = None,
    top_k: Annotated[
        int | None, typer.Option(min=1, help="Keep the best so many rules for each right side.")
    ] = None,
    only_rhs: Annotated[
        Path | None,
        typer.Option(metavar="WORDS_FILE", help="Keep the rules for these right sides, one to a line."),
    ] = None,
    format: FormatOption = Format.table,
) -> None:
    """The parameters that every source's command has."""


def _own(parameter: inspect.Parameter) -> inspect.Parameter:
    """A parameter of a source's function, as Typer should show it."""
    kind, *notes = (
        get_args(parameter.annotation)
        if get_origin(parameter.annotation) is Annotated
        else [parameter.annotation]
    )
    text = next((note for note in notes if isinstance(note, str)), None)
    if parameter.name == "path":
        shown: Any = Annotated[kind, typer.Argument(help=text or "What to read.")]
    elif parameter.name == "corpus" and parameter.default is None:
        shown = Annotated[str | None, typer.Option(help=text)]
    elif parameter.name == "corpus":
        shown = Annotated[str, typer.Option(help="The corpus to learn from.")]
        parameter = parameter.replace(default=DEFAULT_CORPUS)
    else:
        shown = Annotated[kind, typer.Option(help=text)]
    return parameter.replace(annotation=shown, kind=parameter.KEYWORD_ONLY)


def _command(verb: Verb, source: str) -> Any:
    function = source_named(verb, source).function()
    shared = inspect.signature(_shared).parameters
    theirs = inspect.signature(function, eval_str=True).parameters.values()
    own = {p.name: _own(p) for p in theirs if p.name != "env" and p.name not in shared}

    def run(ctx: typer.Context, format: Format, **given: Any) -> None:
        options = {key: value for key, value in given.items() if key not in own or value != own[key].default}
        graph = workspace(ctx)
        resource = graph.load(source, **options) if verb == "load" else graph.build(source, **options)
        show_resources(graph, [resource], format)
        for reason, count in resource.skipped.items():
            note(f"Skipped {count:,}: {reason}.")

    parameters = [shared["ctx"], *own.values(), *list(shared.values())[1:]]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    single = typer.Typer(add_completion=False)
    single.command(source, help=inspect.getdoc(function))(run)
    return typer.main.get_command(single)


class _Sources(TyperGroup):
    verb: ClassVar[Verb] = "load"

    def list_commands(self, ctx: Any) -> list[str]:
        return list(registry(self.verb))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """A stand-in that lists the source without importing it."""
        return TyperCommand(cmd_name, help=source_named(self.verb, cmd_name).summary)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if not ctx.resilient_parsing:
            return args[0], _command(self.verb, args[0]), args[1:]
        from .completion import offer_values

        if args[0] not in registry(self.verb):
            return None, None, args[1:]
        offer_values(command := _command(self.verb, args[0]), f"{self.verb} {args[0]}")
        return args[0], command, args[1:]


class _Methods(_Sources):
    verb: ClassVar[Verb] = "build"


app = typer.Typer()
app.add_typer(
    typer.Typer(cls=_Sources, no_args_is_help=True, subcommand_metavar="SOURCE [PATH]"),
    name="load",
    help="Load a resource into the graph.",
)
app.add_typer(
    typer.Typer(cls=_Methods, no_args_is_help=True, subcommand_metavar="METHOD"),
    name="build",
    help="Make a resource from a corpus, or from those that are loaded.",
)
