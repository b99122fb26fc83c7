"""Running a loader or a builder, and storing what it gives."""

import inspect
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..errors import InputError
from ..kg import writer
from ..kg.graph import RuleGraph
from ..kg.resource import Resource, Source
from ..kg.rule import Rule, normal_lang, normal_term
from ..loaders.base import LoadEnv
from ..storage import check_name
from ..text.files import UTF8_ONLY, StrPath, plain_suffix
from ..text.lists import read_list
from .sources import DEFAULT_CORPUS, Verb, source_named

if TYPE_CHECKING:
    from .workspace import Workspace


class Restricted(Source, frozen=True):
    """A source that chooses its own right sides, in lower case. None stands for all."""

    only_rhs: frozenset[str] | None = None


def run_source(
    workspace: "Workspace",
    verb: Verb,
    source: str,
    arguments: dict[str, object],
    name: str | None,
    lang: str | None,
    top_k: int | None,
    only_rhs: StrPath | Iterable[str] | None,
) -> Resource:
    """Store the rules of a registered source, called with `arguments`."""
    entry, method = source_named(verb, source), f"{verb} {source}"
    function = entry.function()
    if top_k is not None and top_k < 1:
        raise InputError(f"--top-k counts from 1, not {top_k}.")
    sides = None if only_rhs is None else frozenset(normal_term(w).lower() for w in listed_words(only_rhs))
    lang = lang and normal_lang(lang)
    env = LoadEnv(workspace.downloads, workspace.progress, workspace, lang, top_k, sides)
    signature = inspect.signature(function)
    if "corpus" in signature.parameters and signature.parameters["corpus"].default is not None:
        arguments = {"corpus": DEFAULT_CORPUS} | arguments
    try:
        signature.bind(env=env, **arguments)
    except TypeError as error:
        raise InputError(f"{method}: {error}. See: lexent {method} --help") from None
    if name is None:
        path = arguments.get("path")
        name = _stem(path) if entry.named_after_file and isinstance(path, Path) else source
        name += f"-{lang}" if lang and lang != "en" and name == source else ""
        refuse_to_replace_another_kind(workspace, name, method)
    plan = Resource(
        name=check_name("resource", name),
        method=method,
        top_k=top_k,
        only_rhs=None if sides is None else tuple(sorted(sides)),
    )
    options = {key: str(value) for key, value in arguments.items() if key not in ("path", "corpus")}
    if isinstance(corpus := arguments.get("corpus"), str):
        arguments = arguments | {"corpus": workspace.corpus.get(corpus)}
    made = function(env=env, **arguments)
    if isinstance(made, Restricted) and made.only_rhs is not None:
        plan = replace(plan, only_rhs=tuple(sorted(made.only_rhs)))
    provenance = replace(made.provenance, parameters=options | made.provenance.parameters)
    return writer.put(workspace.graph_folder, replace(made, provenance=provenance), plan, workspace.progress)


def with_glosses(graph: RuleGraph, rules: Iterable[Rule], glosses: dict[str, str]) -> Iterator[Rule]:
    """Pass derived rules through, then fill `glosses` for their senses, so that they outlast their sources."""
    senses: set[str] = set()
    for rule in rules:
        senses.update(sense for pair in rule.senses for sense in (pair.lhs, pair.rhs))
        yield rule
    glosses.update(graph.glosses(sorted(senses)))


def listed_words(words: StrPath | Iterable[str]) -> list[str]:
    """Some words, or those of a file that has one to a line. A string names a file, as it does in a command."""
    if isinstance(words, str | os.PathLike):
        return [line for _, line in read_list(words, UTF8_ONLY)]
    return list(words)


def _stem(path: Path) -> str:
    stem = path.name[: path.name.lower().rfind(suffix)] if (suffix := plain_suffix(path)) else path.name
    return re.sub(r"[^\w.-]+", "-", stem)[:64].strip(".-") or "rules"


def refuse_to_replace_another_kind(workspace: "Workspace", name: str, method: str) -> None:
    for resource in workspace.resources():
        if resource.name == name and resource.method != method:
            raise InputError(
                f"The resource {name} came from 'lexent {resource.method}'. "
                f"Give the new one another --name, or pass --name {name} to replace it."
            )
