"""How many texts of a corpus hold a term, or two terms together. Counted on demand, shard by shard."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..progress import SILENT, Progress
from .corpus import Corpus
from .parallel import ALL_CORES, Workers, map_shards

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Phrase = tuple[str, ...]
"""The lemmas of a word, or of words that stand together."""

Ints = NDArray[np.int64]
R = TypeVar("R")

SHARD_WORDS = 8_000_000
"""About a second of counting. A corpus up to this size is counted without starting a process."""

_BLOCK_CELLS = 1_000_000


class Stretch(NamedTuple):
    """Whole texts, as the arrays of a `Corpus`, with `offsets` counted from the first."""

    lemma_ids: NDArray[np.int32]
    gaps: NDArray[np.uint8]
    offsets: Ints


def stretches(corpus: Corpus) -> Iterator[Stretch]:
    """A corpus in shards of about `SHARD_WORDS` words."""
    offsets = corpus.offsets
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], SHARD_WORDS))
    for first, last in pairwise(np.union1d(cuts, [0, len(corpus)]).tolist()):
        words = slice(offsets[first], offsets[last])
        yield Stretch(corpus.lemma_ids[words], corpus.gaps[words], offsets[first : last + 1] - offsets[first])


class _Finder:
    """Finds distinct phrases in a stretch by walking a trie, all places at once."""

    def __init__(self, corpus: Corpus, phrases: Sequence[Phrase]) -> None:
        self.size, self.radix = len(phrases), corpus.info.lemmas
        # A phrase's node is its number. Mere prefixes come after.
        nodes = {phrase: number for number, phrase in enumerate(phrases)}
        self.first = np.full(self.radix, -1, np.int32)
        steps: dict[int, int] = {}
        for phrase in phrases:
            ids = [id for lemma in phrase if (id := corpus.lemma_id(lemma)) is not None]
            if ids and len(ids) == len(phrase):
                self.first[ids[0]] = node = nodes.setdefault(phrase[:1], len(nodes))
                for end, id in enumerate(ids[1:], 2):
                    key, node = node * self.radix + id, nodes.setdefault(phrase[:end], len(nodes))
                    steps[key] = node
        self.keys, self.targets = np.array(sorted(steps.items()), np.int64).reshape(-1, 2).T
        self.goes_on = np.zeros(len(nodes), bool)
        self.goes_on[self.keys // self.radix] = True

    def places(self, stretch: Stretch) -> Iterator[tuple[Ints, NDArray[Any]]]:
        """For each length of phrase, where occurrences end, in order, and which phrase each is."""
        at = np.flatnonzero((self.first >= 0)[stretch.lemma_ids])
        nodes: NDArray[Any] = self.first[stretch.lemma_ids[at]]
        while len(self.keys):
            whole = nodes < self.size
            yield at[whole], nodes[whole]
            alive = self.goes_on[nodes] & (at + 1 < len(stretch.gaps))
            at, nodes = at[alive] + 1, nodes[alive]
            keys = nodes.astype(np.int64) * self.radix + stretch.lemma_ids[at]
            step = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
            found = (self.keys[step] == keys) & (stretch.gaps[at] == 0)
            if not found.any():
                return
            at, nodes = at[found], self.targets[step[found]]
        yield at, nodes

    def incidence(self, stretch: Stretch) -> "csr_array":
        """Phrases by texts, with 1 where the text holds the phrase."""
        from scipy.sparse import csr_array

        shape = len(stretch.offsets) - 1, self.size
        first, *rest = (
            csr_array(
                (np.ones(len(at), bool), nodes, at.searchsorted(stretch.offsets).astype(np.int32)), shape
            )
            for at, nodes in self.places(stretch)
        )
        # Transposing puts each phrase's texts in order, so that repeats merge without a sort.
        matrix = sum((part.T.tocsr() for part in rest), first.T.tocsr())
        matrix.sum_duplicates()
        return csr_array((np.ones(matrix.nnz, np.int32), matrix.indices, matrix.indptr), matrix.shape)


def _frequencies(finder: _Finder, stretch: Stretch) -> Ints:
    # No SciPy here: importing it would be a fifth of the time that one pair of sentences takes.
    totals = np.zeros(finder.size, np.int64)
    for at, nodes in finder.places(stretch):
        keys = np.sort(stretch.offsets.searchsorted(at, "right") * finder.size + nodes)
        totals += np.bincount(keys[np.diff(keys, prepend=-1) > 0] % finder.size, minlength=finder.size)
    return totals


def _row_blocks(matrix: "csr_array", rows: Ints) -> Iterator[tuple[int, "csr_array"]]:
    """The co-occurrence of some phrases with all, a few rows at a time, with a 1 for each shared text to add up.

    A row is the rows of its phrase's texts end to end. That takes a third of the time of a sparse product.
    """
    from scipy.sparse import csr_array

    by_text = matrix.T.tocsr()
    costs = np.cumsum((matrix @ np.diff(by_text.indptr))[rows] + matrix.shape[0], dtype=np.int64)
    cuts = np.flatnonzero(np.diff(costs // _BLOCK_CELLS, prepend=-1)).tolist()
    for start, stop in pairwise([*cuts, len(rows)]):
        texts = matrix[rows[start:stop]]
        held = by_text[texts.indices]
        yield (
            start,
            csr_array((held.data, held.indices, held.indptr[texts.indptr]), (stop - start, matrix.shape[0])),
        )


def _joint(finder: _Finder, left: Ints, right: Ints, stretch: Stretch) -> Ints:
    matrix = finder.incidence(stretch)
    single = np.diff(matrix.indptr).astype(np.int64)
    # A row costs as much as its phrase is frequent, so each pair is read from the row of its rarer phrase.
    swap = single[left] > single[right]
    rare, common = np.where(swap, right, left), np.where(swap, left, right)
    joint = single[rare]
    asked = np.flatnonzero(rare != common)
    asked = asked[rare[asked].argsort()]
    rows, row_of = np.unique(rare[asked], return_inverse=True)
    for start, block in _row_blocks(matrix, rows):
        part = slice(*row_of.searchsorted([start, start + block.shape[0]]))
        joint[asked[part]] = block.toarray()[row_of[part] - start, common[asked[part]]]
    return np.concatenate([single, joint])


def _rows(finder: _Finder, rows: Ints, stretch: Stretch) -> "csr_array":
    matrix = finder.incidence(stretch)
    return matrix[rows] @ matrix.T


@dataclass(frozen=True)
class Counts:
    """Counts of a corpus's units: sentences, lines or documents. A unit counts once, however often it has a term.

    Every method takes distinct phrases, and costs one pass over the corpus: ask for all that you need at once.
    """

    corpus: Corpus
    workers: Workers = ALL_CORES
    progress: Progress = SILENT

    @property
    def total(self) -> int:
        """The number of units."""
        return len(self.corpus)

    def frequencies(self, phrases: Sequence[Phrase]) -> Ints:
        """f(x) for each phrase, which is 0 for one that the corpus lacks."""
        if not phrases:
            return np.zeros(0, np.int64)
        return sum(
            self.map(partial(_frequencies, _Finder(self.corpus, phrases))), np.zeros(len(phrases), np.int64)
        )

    def joint(self, phrases: Sequence[Phrase], left: Ints, right: Ints) -> tuple[Ints, Ints]:
        """f(x) for each phrase, and f(x, y) for the pairs of them that `left` and `right` number."""
        totals = np.zeros(len(phrases) + len(left), np.int64)
        if phrases:
            totals = sum(self.map(partial(_joint, _Finder(self.corpus, phrases), left, right)), totals)
        return totals[: len(phrases)], totals[len(phrases) :]

    def rows(self, phrases: Sequence[Phrase], rows: Ints) -> "csr_array":
        """f(x, y) as a sparse matrix, for each x that `rows` numbers and every y. `rows` is not empty."""
        parts = self.map(partial(_rows, _Finder(self.corpus, phrases), rows))
        return sum(parts, next(parts))

    def map(self, count: Callable[[Stretch], R], extra: Iterable[Stretch] = ()) -> Iterator[R]:
        """What a picklable function gives for each stretch of the corpus, and then for each of `extra`."""
        shards = list(stretches(self.corpus))
        results = map_shards(count, shards, self.workers, self.progress)
        yield from self.progress.track(results, "Counting", len(shards), step=1) if shards[1:] else results
        yield from map(count, extra)


def usual_spellings(corpus: Corpus, phrases: Sequence[Phrase]) -> list[str]:
    """How the corpus most often writes each of some distinct phrases: `United States` for `unite state`."""
    seen: list[Counter[tuple[int, ...]]] = [Counter() for _ in phrases]
    finder, start = _Finder(corpus, phrases), 0
    for stretch in stretches(corpus):
        for length, (ends, nodes) in enumerate(finder.places(stretch), 1):
            forms = corpus.form_ids[start + ends[:, None] + np.arange(1 - length, 1)]
            for node, row in zip(nodes.tolist(), forms.tolist(), strict=True):
                seen[node][tuple(row)] += 1
        start += len(stretch.gaps)
    return [
        " ".join([corpus.forms[id] for id in forms.most_common(1)[0][0]] if forms else phrase)
        for phrase, forms in zip(phrases, seen, strict=True)
    ]
