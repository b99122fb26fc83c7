"""Any RDF: lexent's own exports, the usual vocabularies, and predicates that the user maps."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import pyoxigraph
from rdflib import DCTERMS, Graph, Namespace, URIRef

from ..errors import InputError
from ..kg.resource import Source
from ..ontology.relations import relation_named
from ..ontology.vocabulary import LX
from . import own_rdf
from .base import LoadEnv
from .concepts import Concepts, local_name
from .owl import link_classes
from .rdf_files import read_graph, statements, using_rdflib, xml_syntax
from .skos import SKOS_LINKS

_WIKIDATA = Namespace("http://www.wikidata.org/prop/direct/")
_LINKS = {
    **SKOS_LINKS,
    DCTERMS.isPartOf: "mero",
    DCTERMS.hasPart: "holo",
    _WIKIDATA.P279: "hypo",
    _WIKIDATA.P31: "instance",
    _WIKIDATA.P361: "mero",
    _WIKIDATA.P527: "holo",
}

Mappings = Annotated[
    list[str] | None,
    "PREDICATE=RELATION: what the subject is to the object, as in kindOf=hypo. Write ^RELATION for the "
    "reverse. The predicate is an IRI, a prefixed name or a bare name. Repeatable.",
]


def load(path: Path, *, env: LoadEnv, predicate: Mappings = None) -> Source:
    """RDF in any syntax: a lexent export, or concepts linked by SKOS, RDFS, OWL or your own predicates."""
    if not xml_syntax(path) and any(map(own_rdf.is_own, statements(path))):
        return own_rdf.from_triples(statements(path), path)
    with using_rdflib(path):
        graph = read_graph(path, env.progress)
        if (None, URIRef(f"{LX}rhs"), None) in graph:
            lines = graph.serialize(format="nt")
            return own_rdf.from_triples(pyoxigraph.parse(lines, pyoxigraph.RdfFormat.N_TRIPLES), path)
        mapped = _mapped(graph, [predicate] if isinstance(predicate, str) else predicate or (), path)
        concepts = Concepts(graph, path, env, name_by_iri=True)
        # A predicate is read once, so the user's meaning for it comes first.
        concepts.link_by(mapped)
        concepts.link_by(_LINKS)
        link_classes(concepts)
        return concepts.source()


def _mapped(graph: Graph, mappings: Sequence[str], path: Path) -> dict[URIRef, str]:
    present = {node for node in graph.predicates() if isinstance(node, URIRef)} if mappings else set()
    kinds = {}
    for mapping in mappings:
        name, _, kind = (part.strip(" <>") for part in mapping.rpartition("="))
        if not name:
            raise InputError(f"--predicate takes PREDICATE=RELATION, as in kindOf=hypo, not {mapping!r}.")
        found = {node for node in present if str(node) == name} or {
            node for node in present if local_name(node) == name.rpartition(":")[2]
        }
        if len(found) != 1:
            choices = ", ".join(sorted(map(str, found or present))[:30])
            problem = f"{len(found) or 'no'} predicates are named {name!r}. Choose from: {choices}"
            raise InputError.at(path, None, problem)
        kinds[found.pop()] = "^" * kind.startswith("^") + relation_named(kind.removeprefix("^"))
    return kinds
