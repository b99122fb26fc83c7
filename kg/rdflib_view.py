"""The embedded store as an rdflib graph."""

import rdflib
from oxrdflib import OxigraphStore
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID

from ..ontology.vocabulary import PREFIXES
from .embedded import EmbeddedStore


class _LeasedStore(OxigraphStore):
    """Keeps its snapshot on disk for as long as rdflib uses it."""

    def __init__(self, embedded: EmbeddedStore) -> None:
        super().__init__(store=embedded.index)
        self._embedded = embedded


def rdflib_view(store: EmbeddedStore) -> rdflib.Graph:
    graph = rdflib.Graph(_LeasedStore(store), DATASET_DEFAULT_GRAPH_ID)
    for prefix, iri in PREFIXES.items():
        graph.bind(prefix, iri, replace=True)
    return graph
