"""Clustering By Committee (Pantel and Lin 2002), on vectors of length 1."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from ..progress import Progress
from .vectors import Floats, Places, nearest, product_blocks, unit_rows

MOST_ROUNDS = 10
MOST_SENSES = 3


@dataclass(frozen=True)
class Thresholds:
    """The paper's parameters, all but the first as cosines.

    Attributes:
        neighbours: How many of a word's neighbours are clustered in search of a committee.
        distinct: θ1. A new committee is less similar than this to every earlier one.
        covered: θ2. A word this similar to a committee takes no part in the next round.
        member: σ. A word this similar to a committee may join its cluster.
    """

    neighbours: int
    distinct: float
    covered: float
    member: float


def find_committees(vectors: csr_array, thresholds: Thresholds, progress: Progress) -> list[Places]:
    """Phases I and II: tight, well separated groups of rows, sought again among the rows that none covers."""
    committees: list[Places] = []
    by_feature = vectors.T.tocsr()
    residue = np.arange(vectors.shape[0])
    closest = np.zeros(len(residue))
    for _ in range(MOST_ROUNDS):
        candidates = _candidates(vectors, residue, thresholds.neighbours, progress)
        if not candidates:
            break
        # Weights that make each candidate's members add up to its centroid at length 1.
        weights = _membership([members for members, _ in candidates], vectors.shape[0])
        weights.data /= np.repeat([length for _, length in candidates], np.diff(weights.indptr))
        overlap, before = np.zeros(len(candidates)), len(committees)
        if committees:
            earlier = centroids(vectors, committees)
            for _, block in product_blocks(earlier, vectors, np.arange(before)):
                overlap = np.maximum(overlap, (weights @ block.T).max(axis=1))
        for place, (members, _) in enumerate(candidates):
            if overlap[place] < thresholds.distinct:
                committees.append(members)
                similarity = (weights[[place]] @ vectors @ by_feature).toarray()[0]
                overlap, closest = np.maximum(overlap, weights @ similarity), np.maximum(closest, similarity)
        if len(committees) == before:
            break
        residue = np.flatnonzero(closest < thresholds.covered)
    return committees


def _candidates(
    vectors: csr_array, rows: Places, neighbours: int, progress: Progress
) -> list[tuple[Places, float]]:
    """The best cluster among each row's neighbours, best first, with the length of its vectors' sum."""
    own, scored = vectors[rows], {}
    found = nearest(product_blocks(own, own, np.arange(len(rows))), neighbours)
    for _, others, _ in progress.track(found, "Finding committees", len(rows), "words", 100):
        if len(others) > 1:
            score, members, total = best_cluster(_cosines(own[others]))
            if score > 0:
                scored[tuple(sorted(rows[others[members]].tolist()))] = round(score, 9), total**0.5
    ranked = sorted(scored, key=lambda members: (-scored[members][0], members))
    return [(np.array(members), scored[members][1]) for members in ranked]


def _cosines(few: csr_array) -> Floats:
    # Without its empty columns, the product costs nothing for the size of the vocabulary.
    used, columns = np.unique(few.indices, return_inverse=True)
    dense = csr_array((few.data, columns, few.indptr), (few.shape[0], len(used))).toarray()
    return dense @ dense.T  # type: ignore[no-any-return]


def best_cluster(cosines: Floats) -> tuple[float, list[int], float]:
    """Of the clusters that average-link makes, the one with the highest |c| × avgsim(c).

    Gives that score, the members, and the sum of all the cosines among them, their own included.
    """
    clusters, best = [[place] for place in range(len(cosines))], (0.0, [0], 1.0)
    totals = [1.0] * len(cosines)
    for a, b, distance, size in linkage(squareform(1 - cosines, checks=False).clip(0), "average").tolist():
        left, right = clusters[int(a)], clusters[int(b)]
        clusters.append(left + right)
        totals.append(totals[int(a)] + totals[int(b)] + 2 * len(left) * len(right) * (1 - distance))
        if (score := (totals[-1] - size) / (size - 1)) > best[0]:
            best = score, clusters[-1], totals[-1]
    return best


def _membership(groups: list[Places], size: int) -> csr_array:
    starts = np.cumsum([0, *map(len, groups)])
    return csr_array((np.ones(starts[-1]), np.concatenate(groups), starts), (len(groups), size))


def summed(vectors: csr_array, committees: list[Places]) -> csr_array:
    """The sum of each committee's rows."""
    return csr_array(_membership(committees, vectors.shape[0]) @ vectors)


def centroids(vectors: csr_array, committees: list[Places]) -> csr_array:
    """Each committee's centroid, at length 1."""
    return unit_rows(summed(vectors, committees))


def assign(vectors: csr_array, committees: list[Places], least: float) -> Iterator[tuple[int, int, float]]:
    """Phase III: each row with a committee that it joins, and their similarity.

    A word that joins a cluster loses the features that it shares with it, so that a rarer sense can show.
    """
    centres, rows = centroids(vectors, committees), np.arange(vectors.shape[0])
    for _ in range(MOST_SENSES):
        blocks = product_blocks(vectors, centres, np.arange(len(rows)))
        best, scores = np.concatenate(
            [[block.argmax(axis=1), block.max(axis=1)] for _, block in blocks], axis=1
        )
        joined = np.flatnonzero((scores >= least) & (scores > 0))
        if not len(joined):
            return
        vectors, rows, chosen = vectors[joined], rows[joined], best[joined].astype(np.intp)
        yield from zip(rows.tolist(), chosen.tolist(), scores[joined].tolist(), strict=True)
        centres.sort_indices()
        vectors.data[centres[np.repeat(chosen, np.diff(vectors.indptr)), vectors.indices] > 0] = 0
        vectors.eliminate_zeros()
