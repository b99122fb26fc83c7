"""Lexical entailment rules from any resource, in one typed RDF graph.

import lexent

graph = lexent.open()
graph.rules(rhs="water", relation=["syn", "hypo"], context="upward")
"""

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from .errors import (
    BusyError,
    DownloadError,
    EndpointError,
    InputError,
    JudgeError,
    LexentError,
    MissingExtraError,
    NotFoundError,
    QueryTimeoutError,
    StorageError,
    WorkerError,
)
from .progress import SILENT, Progress

if TYPE_CHECKING:
    from .api.workspace import Workspace
    from .kg.chains import Chain
    from .kg.graph import RuleGraph
    from .kg.resource import Provenance, Resource, Source
    from .kg.rule import Rule, SensePair
    from .kg.selection import Selection
    from .loaders.base import LoadEnv
    from .text.corpus import Corpus

__version__ = "0.1.0"

_HOMES = {
    "Chain": ".kg.chains",
    "Corpus": ".text.corpus",
    "LoadEnv": ".loaders.base",
    "Provenance": ".kg.resource",
    "Resource": ".kg.resource",
    "Rule": ".kg.rule",
    "RuleGraph": ".kg.graph",
    "Selection": ".kg.selection",
    "SensePair": ".kg.rule",
    "Source": ".kg.resource",
    "Workspace": ".api.workspace",
}

__all__ = [
    "BusyError",
    "Chain",
    "Corpus",
    "DownloadError",
    "EndpointError",
    "InputError",
    "JudgeError",
    "LexentError",
    "LoadEnv",
    "MissingExtraError",
    "NotFoundError",
    "Progress",
    "Provenance",
    "QueryTimeoutError",
    "Resource",
    "Rule",
    "RuleGraph",
    "Selection",
    "SensePair",
    "Source",
    "StorageError",
    "WorkerError",
    "Workspace",
    "open",
]


def open(
    home: str | PathLike[str] | None = None, *, endpoint: str | None = None, progress: Progress = SILENT
) -> "Workspace":
    """The workspace in `home`, else in `LEXENT_HOME`, else in the platform's data folder.

    With `endpoint`, its rules are read from that SPARQL endpoint. Corpora and studies stay in the folder.
    """
    from .api.workspace import Workspace

    return Workspace(home, endpoint=endpoint, progress=progress)


if not TYPE_CHECKING:

    def __dir__():
        return sorted({*globals(), *_HOMES})

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)
