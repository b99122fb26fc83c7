"""Words as sparse vectors of their contexts, and each word's nearest neighbours, found a block at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack

from .triples import Triples

Floats = NDArray[np.float64]
Places = NDArray[np.intp]

BLOCK_CELLS = 4_000_000
"""The most similarities that are held at once."""


@dataclass(frozen=True)
class Vectors:
    """How often each word has each feature. A feature is a relation and a word, such as *object of drink*.

    Attributes:
        words: The rows' words, sorted.
        relations: For each column, a number for its relation.
    """

    words: list[str]
    counts: csr_array
    relations: Places

    def frequent(self, min_count: int) -> Places:
        """The rows of the words that have been seen in at least so many contexts."""
        return np.flatnonzero(self.counts.sum(axis=1) >= min_count)

    def without_rare_features(self, min_count: int) -> "Vectors":
        """Only the features seen so often. Mutual information overrates the others, and few words share them."""
        kept = np.flatnonzero(self.counts.sum(axis=0) >= min_count)
        return Vectors(self.words, self.counts[:, kept], self.relations[kept])


def dependency_vectors(triples: Triples, pos: str) -> tuple[Vectors, list[tuple[str, bool]], Places]:
    """The vectors of one part of speech, from both ends of each dependency.

    Also gives each relation's name with whether the row's word is its head, and each column's word as a
    place in `triples.names`.
    """
    names = triples.names
    word = np.concatenate([triples.left, triples.right])
    other = np.concatenate([triples.right, triples.left]).astype(np.int64)
    symmetric = triples.relation == triples.place("conj")
    relation = np.concatenate([2 * triples.relation + ~symmetric, 2 * triples.relation]).astype(np.int64)
    ids = sorted((id for id in np.unique(word).tolist() if names[id][0] == pos), key=names.__getitem__)
    row_of = np.full(len(names), -1)
    row_of[ids] = np.arange(len(ids))
    kept = row_of[word] >= 0
    features, columns = np.unique(relation[kept] * len(names) + other[kept], return_inverse=True)
    kinds, relations = np.unique(features // max(len(names), 1), return_inverse=True)
    cells = np.tile(triples.counts, 2)[kept].astype(float), (row_of[word[kept]], columns)
    vectors = Vectors([names[id][1:] for id in ids], csr_array(cells, (len(ids), len(features))), relations)
    return vectors, [(names[kind // 2], bool(kind % 2)) for kind in kinds], features % max(len(names), 1)


def lin_information(vectors: Vectors) -> csr_array:
    """Lin 1998: I(w, r, w′) = log(‖w, r, w′‖ ‖*, r, *‖ / (‖w, r, *‖ ‖*, r, w′‖)), where it is positive."""
    cells = vectors.counts.tocoo()
    relation = vectors.relations[cells.col]
    _, word_relation = np.unique(relation * len(vectors.words) + cells.row, return_inverse=True)

    def totals(group: NDArray[Any]) -> Floats:
        return np.asarray(np.bincount(group, cells.data)[group], np.float64)

    return _positive(
        cells, np.log(cells.data * totals(relation) / (totals(word_relation) * totals(cells.col)))
    )


def discounted_pmi(vectors: Vectors) -> csr_array:
    """Pantel and Lin 2002: mutual information, discounted for rare pairs, words and features, where positive."""
    cells = vectors.counts.tocoo()
    word, feature = vectors.counts.sum(axis=1)[cells.row], vectors.counts.sum(axis=0)[cells.col]
    rarer = np.minimum(word, feature)
    discount = cells.data / (cells.data + 1) * rarer / (rarer + 1)
    return _positive(cells, np.log(cells.data * cells.data.sum() / (word * feature)) * discount)


def _positive(cells: Any, values: Floats) -> csr_array:
    kept = values > 1e-9
    return csr_array((values[kept], (cells.row[kept], cells.col[kept])), cells.shape)


def unit_rows(matrix: csr_array) -> csr_array:
    """Each row at length 1, so that products are cosines. An empty row stays empty."""
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return csr_array(diags_array(1 / np.where(lengths, lengths, 1)) @ matrix)


def product_blocks(left: csr_array, right: csr_array, rows: Places) -> Iterator[tuple[Places, Floats]]:
    """These rows of `left @ right.T`, as dense blocks of at most `BLOCK_CELLS`."""
    transposed = right.T.tocsr()
    step = max(1, BLOCK_CELLS // max(1, right.shape[0]))
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        yield part, (left[part] @ transposed).toarray()


def lin_blocks(information: csr_array, rows: Places) -> Iterator[tuple[Places, Floats]]:
    """Lin's similarity: the information in the features that two words share, over that in all of theirs."""
    present, totals = information.sign(), information.sum(axis=1)
    left, right = hstack([information, present], "csr"), hstack([present, information], "csr")
    for part, shared in product_blocks(left, right, rows):
        yield part, shared / np.maximum(totals[part, None] + totals, 1e-9)


def nearest(blocks: Iterator[tuple[Places, Floats]], count: int) -> Iterator[tuple[int, Places, Floats]]:
    """Each row with its `count` most similar other rows, best first, and their similarities above 0."""
    for part, block in blocks:
        for row, scores in zip(part.tolist(), block, strict=True):
            scores[row] = 0
            yield row, (best := highest(scores, count)), scores[best]


def highest(scores: Floats, count: int) -> Places:
    """The places of the `count` highest scores above 0, best first. The earlier place wins a tie."""
    floor = np.partition(scores, -count)[-count] if count < len(scores) else 0
    places = np.flatnonzero((scores >= floor) & (scores > 0))
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def wanted_rows(words: Sequence[str], only: frozenset[str] | None) -> Places:
    """The rows of all the words, or of those whose lower case is in `only`."""
    return np.flatnonzero([only is None or word.lower() in only for word in words])
