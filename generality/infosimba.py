"""InfoSimba and its asymmetric forms (Pais et al. 2014, equations 9 to 11), for many pairs at once.

A sentence is its distinct terms, each with weight 1. Terms that the corpus lacks are left out.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..text.counts import Counts, Ints, Phrase
from ..text.parallel import batches
from ..text.shards import ranges
from .measures import Floats, Measure, Table, symmetric_conditional_probability

Bag = Sequence[Phrase]
BagPair = tuple[Bag, Bag]

#: How many pairs of words are held at once. Each batch costs a pass over the corpus and about 400 MB.
_BATCH_CELLS = 4_000_000
#: Sums of the same terms in another order differ by far less than this share of the terms' sizes.
_ROUNDING = 1e-12


class Scores(NamedTuple):
    """One measure's score of each pair: `forward` is (T‖H), and `backward` is (H‖T)."""

    forward: Floats
    backward: Floats

    @property
    def by_generality(self) -> np.typing.NDArray[np.bool_]:
        """The paper's decision, which needs no threshold. A tie is not by generality."""
        return self.forward < self.backward


def aiss(counts: Counts, pairs: Sequence[BagPair], measures: Sequence[Measure]) -> list[Scores]:
    """Equation 11, for each measure: AISs(T‖H) is the sum of AS(t‖h) over every t in T and h in H."""
    sized = batches(pairs, _BATCH_CELLS, lambda pair: len(pair[0]) * len(pair[1]))
    parts = [list(_sums(counts, batch, measures)) for batch in sized]
    if not parts:
        return [Scores(np.zeros(0), np.zeros(0)) for _ in measures]
    return [Scores(*np.concatenate(sums, axis=1)) for sums in zip(*parts, strict=True)]


def ais(counts: Counts, pairs: Sequence[BagPair], measures: Sequence[Measure]) -> list[tuple[Scores, Scores]]:
    """AISs and AIS for each measure. Equation 10 is AISs(T‖H) / (AISs(T‖T) + AISs(H‖H) − AISs(T‖H)).

    AIS is NaN where that denominator is 0.
    """
    triples = [
        pair for text, hypothesis in pairs for pair in ((text, hypothesis), (text, text), (hypothesis,) * 2)
    ]
    found = []
    for forward, backward in aiss(counts, triples, measures):
        across, own = np.array([forward[::3], backward[::3]]), forward[1::3] + forward[2::3]
        ratios = np.divide(across, own - across, out=np.full_like(across, np.nan), where=own != across)
        found.append((Scores(*across), Scores(*ratios)))
    return found


def infosimba(
    counts: Counts, pairs: Sequence[BagPair], similarity: Measure = symmetric_conditional_probability
) -> Floats:
    """IS, equation 9: the same ratio as AIS, with a symmetric measure."""
    return ais(counts, pairs, [similarity])[0][1].forward


def _sums(counts: Counts, pairs: Sequence[BagPair], measures: Sequence[Measure]) -> Iterator[Floats]:
    """For each measure, the two rows of sums. A pair of words is counted and measured once, however often it recurs."""
    from scipy.sparse import csr_array

    bags = [dict.fromkeys(bag) for pair in pairs for bag in pair]
    numbers = {term: number for number, term in enumerate(dict.fromkeys(chain.from_iterable(bags)))}
    words = np.fromiter(map(numbers.__getitem__, chain.from_iterable(bags)), np.int64)
    sizes = np.fromiter(map(len, bags), np.int64)
    left, right = _cells(words, sizes)
    distinct, same = np.unique(left * len(numbers) + right, return_inverse=True)
    left, right = np.divmod(distinct, max(len(numbers), 1))
    single, joint = counts.joint(list(numbers), left, right)
    known = np.flatnonzero((single[left] > 0) & (single[right] > 0))
    x, y, xy = (column[known].astype(float) for column in (single[left], single[right], joint))
    table = Table(x, y, xy, counts.total)
    ends = np.concatenate([[0], np.cumsum(sizes[::2] * sizes[1::2])])
    # Each pair of sentences by the pairs of words that it sums over.
    holds = csr_array((np.ones(len(same)), same, ends), (len(pairs), len(distinct)))[:, known]
    for measure in measures:
        there = measure(table)
        forward, backward, size = (
            holds @ values for values in (there, measure(table.swapped), np.abs(there))
        )
        yield np.array([forward, np.where(np.abs(forward - backward) <= _ROUNDING * size, forward, backward)])


def _cells(words: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Every word of each even bag with every word of the next. `words` holds bags of these `sizes`, end to end."""
    starts = np.cumsum(sizes) - sizes
    widths = np.repeat(sizes[1::2], sizes[::2])
    left = np.repeat(words[ranges(starts[::2], sizes[::2])], widths)
    return left, words[ranges(np.repeat(starts[1::2], sizes[::2]), widths)]
