"""The registry of loaders and builders. A module is imported only when its source is used."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from ..errors import InputError

if TYPE_CHECKING:
    from ..kg.resource import Source

Verb = Literal["load", "build"]

DEFAULT_CORPUS = "english"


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
    "xwn": Entry(".xwn:load", "eXtended WordNet's logical forms."),
    "snow": Entry(".snow:load", "The hyponyms that Snow's augmented WordNet adds."),
    "cbc": Entry(".cbc:load", "CBC's clusters, with a table of their labels."),
    "wikifs": Entry(".wikifs:load", "Wikipedia's first sentences, from a dump or a table of abstracts."),
    "table": Entry(".table:load", "Your own rules, as CSV, TSV, JSON Lines or XLSX.", True),
    "skos": Entry(".skos:load", "A SKOS thesaurus.", True),
    "rdf": Entry(".rdf:load", "Any RDF, including lexent's own exports.", True),
    "owl": Entry(".owl:load", "An OWL ontology.", True),
    "lmf": Entry(".lmf:load", "A wordnet in WN-LMF, such as Open English WordNet.", True),
    "conceptnet": Entry(".conceptnet:load", "ConceptNet's assertions file."),
    "solr": Entry(".solr:load", "A Solr or Elasticsearch synonym file.", True),
}

BUILDERS: dict[str, Entry] = {
    "fused": Entry("lexent.api.fusion:build", "All that is loaded in one resource, typed and scored."),
    "lin-dep": Entry(".lin_builders:build_dep", "Lin's dependency thesaurus, from a corpus."),
    "lin-prox": Entry(
        ".lin_builders:build_prox", "Lin's proximity thesaurus, from a corpus in any language."
    ),
    "cbc": Entry(".cbc_builder:build", "CBC's labelled clusters, from a corpus."),
    "snow": Entry(".snow_builder:build", "New hyponyms for WordNet, from a corpus."),
    "xwn": Entry(".gloss_builders:build_xwn", "eXtended WordNet's rules, from WordNet's glosses."),
    "glosses": Entry(
        ".gloss_builders:build_glosses", "Topics, participants and consequences in the glosses."
    ),
    "subsumption": Entry(".subsumption:build", "Topics above and below each other, by Sanderson and Croft."),
}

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
