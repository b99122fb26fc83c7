"""Sanderson and Croft's (1999) subsumption: x is above y when most units that hold y also hold x."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

from ..errors import InputError
from .counts import Counts, Phrase

THRESHOLD = 0.8

#: How many terms' rows of co-occurrence are held at once.
_ROWS = 5000


def subsumption(
    counts: Counts, terms: Sequence[Phrase], threshold: float = THRESHOLD, min_count: int = 1
) -> "nx.DiGraph[int]":
    """The hierarchy of distinct terms, by their numbers, after transitive reduction.

    An edge runs from x to y if P(x|y) ≥ `threshold`, P(y|x) < P(x|y), and they share `min_count` units. Its
    `weight` is P(x|y). The second condition makes x the more frequent, so there are no cycles.
    """
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold is a probability above 0 and up to 1, not {threshold}.")
    single = counts.frequencies(terms)
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(len(terms)))
    for start in range(0, len(terms), _ROWS):
        joint = counts.rows(terms, np.arange(start, min(start + _ROWS, len(terms)))).tocoo()
        below, above = joint.row + start, joint.col
        share = joint.data / single[below]
        kept = (share >= threshold) & (single[above] > single[below]) & (joint.data >= min_count)
        graph.add_weighted_edges_from(
            sorted(zip(*(c[kept].tolist() for c in (above, below, share)), strict=True))
        )
    return reduced(graph)


def reduced(graph: "nx.DiGraph[int]") -> "nx.DiGraph[int]":
    """An acyclic graph less the edges that a longer path makes needless. The others keep their attributes."""
    needed = nx.transitive_reduction(graph)
    graph = graph.copy()
    graph.remove_edges_from([edge for edge in graph.edges if not needed.has_edge(*edge)])
    return graph
