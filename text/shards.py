"""A worker's part of indexing: documents in, texts and arrays of word ids out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count, islice

import numpy as np
from numpy.typing import NDArray

from .lemmas import Analyzer, Gap
from .sentences import Document, Unit, units

# No text holds a lone surrogate, so one can stand between texts.
_BETWEEN_TEXTS = "\ud800"
_NEW_TEXT = -3


@dataclass(frozen=True)
class Shard:
    """Consecutive texts of a corpus. Ids count from 0 within the shard."""

    texts: bytes
    """UTF-8, each followed by a newline."""
    sources: list[str]
    source_ids: NDArray[np.int32]
    lines: NDArray[np.int64]
    lengths: NDArray[np.int64]
    """The number of words in each text."""
    forms: list[str]
    lemmas: list[str]
    """The lemma of each form."""
    form_ids: NDArray[np.int32]
    gaps: NDArray[np.uint8]
    index_lines: str
    """Each text's lemmas, as a line."""


@lru_cache(maxsize=2)
def _analyzer(lang: str) -> Analyzer:
    return Analyzer(lang)


def analyse_shard(documents: Sequence[Document], lang: str, unit: Unit) -> Shard:
    """Cut documents into units, and those into the words that `Analyzer.tokens` gives."""
    analyzer = _analyzer(lang)
    sources: dict[str, int] = {}
    texts, source_ids, lines = [], [], []
    for source, body, first in documents:
        for line, text in units(body, unit, analyzer.base_lang):
            texts.append(text)
            source_ids.append(sources.setdefault(source, len(sources)))
            lines.append(first and first + line)
    forms, codes = _codes(texts, analyzer)
    lemmas = list(map(analyzer.word_lemma, forms))

    is_word = codes >= 0
    words_before = np.cumsum(is_word)
    gaps = np.zeros(int(is_word.sum()) + 1, np.uint8)
    gaps[words_before[codes == -Gap.PAUSE]] = Gap.PAUSE
    gaps[words_before[codes <= -Gap.OPENING]] = Gap.OPENING
    gaps[0] = Gap.OPENING
    ends = codes == _NEW_TEXT
    spelled = np.array([*lemmas, "\n", "", ""], object)[codes[is_word | ends]]
    return Shard(
        texts="\n".join([*texts, ""]).encode(),
        sources=list(sources),
        source_ids=np.array(source_ids, np.int32),
        lines=np.array(lines, np.int64),
        lengths=np.diff(words_before[ends], prepend=0),
        forms=forms,
        lemmas=lemmas,
        form_ids=codes[is_word],
        gaps=gaps[:-1],
        index_lines=" ".join(spelled.tolist()),
    )


def numbering() -> defaultdict[str, int]:
    """A mapping that gives each new key the next number."""
    return defaultdict(count().__next__)


def numbered(words: Iterable[str], numbers: defaultdict[str, int]) -> NDArray[np.int32]:
    """The number of each word."""
    return np.fromiter(map(numbers.__getitem__, words), np.int32)


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """`arange(start, start + length)` for each pair, end to end."""
    steps: NDArray[np.int64] = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    steps += np.arange(len(steps))
    return steps


def _codes(texts: list[str], analyzer: Analyzer) -> tuple[list[str], NDArray[np.int32]]:
    """The forms, and the texts as form ids, negated gaps and `_NEW_TEXT`.

    No token crosses a space, so each distinct run between spaces is cut once, and NumPy copies the result.
    """
    runs = numbering()
    runs[_BETWEEN_TEXTS]
    run_ids = numbered(f" {_BETWEEN_TEXTS} ".join([*texts, ""]).split(), runs)
    pieces = [(_BETWEEN_TEXTS,), *map(analyzer.pieces, islice(runs, 1, None))]
    marks = {_BETWEEN_TEXTS: _NEW_TEXT, Gap.PAUSE: -Gap.PAUSE, Gap.OPENING: -Gap.OPENING}
    forms = defaultdict(count().__next__, marks)
    codes = np.fromiter(map(forms.__getitem__, chain.from_iterable(pieces)), np.int32)
    lengths = np.fromiter(map(len, pieces), np.int64)
    starts = np.cumsum(lengths) - lengths
    words = [form for form in islice(forms, len(marks), None) if isinstance(form, str)]
    return words, codes[ranges(starts[run_ids], lengths[run_ids])]
