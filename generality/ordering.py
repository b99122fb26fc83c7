"""Sorting words or sentences from general to specific. Every graph here has its edges from general to specific."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np

from ..inference.alignment_rules import Lexicon
from ..text.counts import Counts, Phrase
from ..text.subsumption import reduced
from .infosimba import Bag, aiss
from .measures import Measure, Table, chi_squared

Edge = tuple[int, int, float]
"""The numbers of a general and a specific item, and the strength of the evidence."""

#: A sense is rare if it is less than this times as likely as another.
_RARE = 0.3


class Placed(NamedTuple):
    """An item's place. `parents` are the items right above it, and `known` says if there was evidence about it."""

    item: str
    rank: int
    score: float
    parents: tuple[str, ...]
    known: bool


@dataclass(frozen=True)
class Ordering:
    """Items from the most general on. An item always comes after its parents, the strongest of which is first."""

    method: str
    items: list[Placed]

    def to_networkx(self) -> "nx.DiGraph[str]":
        """The hierarchy, with each item's rank and score."""
        graph: nx.DiGraph[str] = nx.DiGraph(method=self.method)
        graph.add_nodes_from(
            (placed.item, {"rank": placed.rank, "score": placed.score}) for placed in self.items
        )
        graph.add_edges_from((parent, placed.item) for placed in self.items for parent in placed.parents)
        return graph

    def tree(self) -> Iterator[tuple[str, Placed]]:
        """Each item under its first parent, after the lines that lead to it in a drawing of the tree."""
        below: dict[str | None, list[Placed]] = {}
        for placed in self.items:
            below.setdefault(placed.parents[0] if placed.parents else None, []).append(placed)
        stack = [("", "", placed) for placed in reversed(below.get(None, []))]
        while stack:
            lead, indent, placed = stack.pop()
            yield lead, placed
            for place, child in enumerate(reversed(below.get(placed.item, []))):
                stack.append(
                    (indent + ("├─ " if place else "└─ "), indent + ("│  " if place else "   "), child)
                )


def acyclic(size: int, edges: Iterable[Edge]) -> "nx.DiGraph[int]":
    """A hierarchy from edges that may contradict each other. The weakest edge of a cycle gives way."""
    graph = nx.empty_graph(size, nx.DiGraph)
    for above, below, weight in sorted(edges, key=lambda edge: (-edge[2], edge)):
        if not nx.has_path(graph, below, above):
            graph.add_edge(above, below, weight=weight)
    return reduced(graph)


def by_descendants(hierarchy: "nx.DiGraph[int]") -> list[float]:
    """Scores an item by how many are below it."""
    return [float(len(nx.descendants(hierarchy, node))) for node in sorted(hierarchy)]


def textrank(size: int, edges: Iterable[Edge]) -> tuple["nx.DiGraph[int]", list[float]]:
    """Dias et al. (2008): each item votes for those more general than it, and PageRank counts the votes.

    In the hierarchy, an item hangs from the one that it votes for most, of those that outrank it.
    """
    votes = nx.empty_graph(size, nx.DiGraph)
    votes.add_weighted_edges_from((below, above, weight) for above, below, weight in edges)
    ranks = nx.pagerank(votes, tol=1e-12, max_iter=1000)
    scores = [round(ranks[node], 9) for node in range(size)]
    hierarchy = nx.empty_graph(size, nx.DiGraph)
    for below in range(size):
        higher = [
            (vote["weight"], -above) for above, vote in votes[below].items() if scores[above] > scores[below]
        ]
        if higher:
            hierarchy.add_edge(-max(higher)[1], below, weight=max(higher)[0])
    return hierarchy, scores


def rule_edges(lexicon: Lexicon, spellings: Sequence[Sequence[str]]) -> Iterator[Edge]:
    """x is above y when the likeliest chain between their spellings makes y a kind of x.

    An item that has a place by a usual sense gets none by a rare one: a nurse is a person, and need be no woman.
    """
    best: dict[tuple[int, int], tuple[float, str, float]] = {}
    owners = {spelling: at for at, own in enumerate(spellings) for spelling in own}
    for spelling, below in owners.items():
        for term, (chance, chain) in lexicon.above(spelling).items():
            if (above := owners.get(term, below)) != below and chain.relation not in (
                "antonym",
                "derivation",
            ):
                found = chance, chain.relation, chain.prior if chain.steps[0].senses else 1.0
                best[above, below] = max(found, best.get((above, below), found))
    usual = [0.0] * len(spellings)
    for (_, below), (_, _, prior) in best.items():
        usual[below] = max(usual[below], prior)
    for (above, below), (chance, relation, prior) in best.items():
        if (
            relation != "syn"
            and chance > best.get((below, above), (0.0,))[0]
            and prior >= _RARE * usual[below]
        ):
            yield above, below, chance


def association_edges(counts: Counts, bags: Sequence[Bag], measure: Measure) -> Iterator[Edge]:
    """x is above y when AS(x‖y) > AS(y‖x), and that is the weight. For sentences, AS is AISs."""
    pairs = list(combinations(range(len(bags)), 2))
    (scores,) = aiss(counts, [(bags[a], bags[b]) for a, b in pairs], [measure])
    for (a, b), forward, backward in zip(
        pairs, scores.forward.tolist(), scores.backward.tolist(), strict=True
    ):
        if forward != backward and max(forward, backward) > 0:
            yield (a, b, forward) if forward > backward else (b, a, backward)


def rank_edges(counts: Counts, terms: Sequence[Phrase]) -> Iterator[Edge]:
    """Michelbacher et al. (2007): x is above y when R(x‖y) < R(y‖x). The weight is 1 / R(x‖y).

    R(x‖y) is the rank of x among all words that attract y, by Pearson's χ².
    """
    everything = list(dict.fromkeys([*terms, *((lemma,) for lemma in counts.corpus.vocabulary)]))
    single = counts.frequencies(everything).astype(float)
    joint = counts.rows(everything, np.arange(len(terms)))
    ranks: dict[tuple[int, int], int] = {}
    for y in range(len(terms)):
        row = slice(joint.indptr[y], joint.indptr[y + 1])
        others, shared = joint.indices[row], joint.data[row].astype(float)
        strength = chi_squared(Table(single[others], np.full(len(others), single[y]), shared, counts.total))
        strength[others == y] = 0
        for at in np.flatnonzero((others < len(terms)) & (strength > 0)):
            ranks[int(others[at]), y] = 1 + int((strength > strength[at]).sum())
    for (x, y), rank in sorted(ranks.items()):
        if rank < ranks.get((y, x), 0):
            yield x, y, 1 / rank


def arranged(
    method: str,
    items: Sequence[str],
    hierarchy: "nx.DiGraph[int]",
    scores: Sequence[float],
    known: Sequence[bool],
    frequencies: Sequence[int],
) -> Ordering:
    """Items by falling score. Ties go to the more frequent, and then by name. Unknown items come last."""
    order = sorted(
        range(len(items)), key=lambda at: (-scores[at], not known[at], -frequencies[at], items[at])
    )

    def parents(at: int) -> tuple[str, ...]:
        above = sorted(
            (-weight, items[parent]) for parent, _, weight in hierarchy.in_edges(at, data="weight")
        )
        return tuple(item for _, item in above)

    return Ordering(
        method,
        [Placed(items[at], rank, scores[at], parents(at), known[at]) for rank, at in enumerate(order, 1)],
    )
