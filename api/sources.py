"""The registry of loaders and builders. A module is imported only when its source is used."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..errors import InputError

if TYPE_CHECKING:
    from ..kg.resource import Source

Verb = Literal["load", "build"]


class Entry(NamedTuple):
    """A source's function, as `module:name`, and whether its resource is named after the file by default."""

    target: str
    summary: str
    named_after_file: bool = False

    def function(self) -> "Callable[..., Source]":
        module, _, name = self.target.partition(":")
        function: Callable[..., Source] = getattr(import_module(module, "lexent.loaders"), name)
        return function


LOADERS = {
    "wordnet": Entry(".wordnet:load", "WordNet 3.0, or another language through Open Multilingual Wordnet."),
    "lin-dep": Entry(".lin:load_dep", "Lin's dependency thesaurus."),
    "lin-prox": Entry(".lin:load_prox", "Lin's proximity thesaurus."),
    "table": Entry(".table:load", "Your own rules, as CSV, TSV, JSON Lines or XLSX.", True),
    "skos": Entry(".skos:load", "A SKOS thesaurus.", True),
    "rdf": Entry(".rdf:load", "Any RDF, including lexent's own exports.", True),
    "owl": Entry(".owl:load", "An OWL ontology.", True),
    "lmf": Entry(".lmf:load", "A wordnet in WN-LMF, such as Open English WordNet.", True),
    "conceptnet": Entry(".conceptnet:load", "ConceptNet's assertions file."),
    "solr": Entry(".solr:load", "A Solr or Elasticsearch synonym file.", True),
}

BUILDERS: dict[str, Entry] = {}

_GROUPS = {"load": "lexent.loaders", "build": "lexent.builders"}


def registry(verb: Verb) -> dict[str, Entry]:
    """lexent's own sources, then those that other packages declare as entry points."""
    from importlib.metadata import entry_points

    own = LOADERS if verb == "load" else BUILDERS
    return own | {
        point.name: Entry(point.value, f"From the package {point.dist and point.dist.name}.", True)
        for point in entry_points(group=_GROUPS[verb])
        if point.name not in own
    }


def source_named(verb: Verb, name: str) -> Entry:
    entry = (LOADERS if verb == "load" else BUILDERS).get(name) or registry(verb).get(name)
    if entry is None:
        raise InputError.unknown("source" if verb == "load" else "method", name, registry(verb))
    return entry
