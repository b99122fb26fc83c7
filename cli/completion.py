"""The values that a shell offers at Tab. An option means the same in every command, so its name decides them."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from typer._click.shell_completion import CompletionItem

from ..errors import LexentError

if TYPE_CHECKING:
    from ..api.workspace import Workspace

Values = Callable[["Workspace"], Iterable[str]]


def _listed(module: str, name: str) -> Values:
    return lambda _: getattr(import_module(f"..{module}", __package__), name)


def _resources(workspace: "Workspace") -> list[str]:
    from ..kg.snapshots import open_current

    # Opening the graph itself could start to rebuild its index, which takes minutes.
    snapshot = open_current(workspace.graph_folder)
    return [resource.name for resource in snapshot.contents.resources] if snapshot else []


def _selections(workspace: "Workspace") -> list[str]:
    from ..kg.selection import ALIASES, Selection

    loaded = _resources(workspace)
    return loaded + [alias for alias in ALIASES if Selection.parse(alias).resource in loaded]


def _corpora(workspace: "Workspace") -> list[str]:
    return [info.name for info in workspace.corpus.list()]


#: By a parameter's name, or by its command and name where that says more.
_VALUES: dict[str, Values] = {
    "resource": _selections,
    "resources": _selections,
    "check_context": _selections,
    "prefer": _resources,
    "push resource": _resources,
    "remove name": _resources,
    "validate name": _resources,
    "corpus": _corpora,
    **{f"corpus {verb} name": _corpora for verb in ("remove", "search", "parse", "multiwords")},
    "corpus add name": _listed("text.builtin_corpora", "BUILTIN"),
    "study": lambda workspace: workspace.eval.names(),
    "fetch names": lambda workspace: [*workspace.downloads.manifest.entries, "all"],
    "relation": _listed("ontology.relations", "RELATIONS"),
    "context": _listed("ontology.relations", "CONTEXTS"),
    "pos": _listed("ontology.relations", "PARTS_OF_SPEECH"),
    "export format": _listed("api.exports", "FORMATS"),
    "side": _listed("kg.synonyms", "SIDES"),
    "method": _listed("api.generality", "METHODS"),
    "generality order method": _listed("api.generality_order", "METHODS"),
    "measure": _listed("generality.measures", "MEASURES"),
    "level": _listed("generality.levels", "LEVELS"),
}


def offer_values(command: Any, path: str) -> None:
    """Have the parameters of a command, and of those under it, complete their values."""
    for parameter in command.params:
        if values := _VALUES.get(f"{path} {parameter.name}") or _VALUES.get(parameter.name):
            parameter.shell_complete = partial(_complete, values)
    for name, below in getattr(command, "commands", {}).items():
        offer_values(below, f"{path} {name}")


def _complete(values: Values, ctx: Any, typed: str) -> list[CompletionItem]:
    from ..api.workspace import Workspace

    try:
        with Workspace(ctx.find_root().params.get("home")) as workspace:
            return [CompletionItem(value) for value in values(workspace) if value.startswith(typed)]
    except (LexentError, OSError):
        # A message would land in the middle of the line that is being typed.
        return []
