"""SKOS thesauri, with SKOS-XL labels and ISO 25964's kinds of broader term."""

from pathlib import Path

from rdflib import SKOS, Namespace

from ..kg.resource import Source
from .base import LoadEnv
from .concepts import Concepts
from .rdf_files import read_graph, using_rdflib

_ISO = Namespace("http://purl.org/iso25964/skos-thes#")

# `A skos:broader B` says that B is the broader one.
SKOS_LINKS = {
    **dict.fromkeys([SKOS.broader, SKOS.broaderTransitive, SKOS.broadMatch, _ISO.broaderGeneric], "hypo"),
    **dict.fromkeys(
        [SKOS.narrower, SKOS.narrowerTransitive, SKOS.narrowMatch, _ISO.narrowerGeneric], "hyper"
    ),
    **dict.fromkeys([SKOS.related, SKOS.relatedMatch, SKOS.closeMatch], "similar"),
    SKOS.exactMatch: "syn",
    _ISO.broaderPartitive: "mero",
    _ISO.narrowerPartitive: "holo",
    _ISO.broaderInstantial: "instance",
    _ISO.narrowerInstantial: "^instance",
}


def load(path: Path, *, env: LoadEnv) -> Source:
    """A SKOS thesaurus in any RDF syntax, in all its languages or the one that --lang names."""
    with using_rdflib(path):
        concepts = Concepts(read_graph(path, env.progress), path, env, name_by_iri=False)
        concepts.link_by(SKOS_LINKS)
        return concepts.source()
