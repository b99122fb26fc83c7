"""Multiword units by Mutual Expectation and LocalMaxs, as in SENTA (Dias, Guilloré and Lopes 1999).

Units are contiguous lemmas with no punctuation inside. An n-gram seen only once is neither a unit nor a rival.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..progress import SILENT
from .counts import Counts, Ints, Phrase, Stretch, usual_spellings
from .lemmas import Token
from .stopwords import function_word_test

MAX_WORDS = 7
DEFAULT_WORDS = 4

Keys = NDArray[np.uint64]
Grams = NDArray[np.int32]
"""One n-gram a row, as lemma ids."""
Shape = tuple[int, ...]
"""The places of a pattern's words: (0, 2) is two words with any one between them."""

_SIEVE = np.uint64((1 << 22) - 1)


class Multiword(NamedTuple):
    """A unit, how often it occurs, and its Mutual Expectation times the number of words in the corpus."""

    lemmas: Phrase
    occurrences: int
    expectation: float
    text: str = ""
    """How the corpus most often writes it. Only `glossary` looks that up."""


class _Level(NamedTuple):
    """The n-grams of one length, in order of key."""

    keys: Keys
    grams: Grams
    counts: Ints


def multiwords(
    counts: Counts, max_words: int = DEFAULT_WORDS, sentences: Iterable[Sequence[Token]] | None = None
) -> list[Multiword]:
    """The units of up to `max_words` words, strongest first.

    With `sentences`, those are added to the corpus, and only the units that occur in them are sought.
    """
    if not 2 <= max_words <= MAX_WORDS:
        raise InputError(f"A multiword unit has from 2 to {MAX_WORDS} words, not {max_words}.")
    vocabulary, own = _added(counts, sentences)
    codes = _codes(len(vocabulary))
    progress = SILENT if own else counts.progress
    lengths = progress.track(range(2, max_words + 2), "Counting n-grams", max_words, "lengths", step=1)
    levels = {n: _repeated(counts, own, codes, n) for n in lengths}
    rated = progress.track(levels.items(), "Rating n-grams", len(levels), "lengths", step=1)
    glue = {n: _mutual_expectation(level, counts, own, codes) for n, level in rated}
    found = []
    for n, peaks in _local_maxs(levels, glue, codes):
        if own:
            peaks &= np.isin(levels[n].keys, _window_keys(own[0], codes, tuple(range(n)))[1])
        rows = zip(*(column[peaks].tolist() for column in (*levels[n][1:], glue[n])), strict=True)
        found += [Multiword(tuple(vocabulary[id] for id in ids), *figures) for ids, *figures in rows]
    return sorted(found, key=lambda unit: (-unit.expectation, unit.lemmas))


def glossary(counts: Counts, max_words: int, min_count: int, function_words: bool) -> list[Multiword]:
    """A corpus's units as a person would read them. `function_words` lets one start or end with such a word."""
    is_function_word = function_word_test(counts.corpus.analyzer.base_lang)
    units = [
        unit
        for unit in multiwords(counts, max_words)
        if unit.occurrences >= min_count
        and (function_words or not (is_function_word(unit.lemmas[0]) or is_function_word(unit.lemmas[-1])))
    ]
    texts = usual_spellings(counts.corpus, [unit.lemmas for unit in units])
    return [unit._replace(text=text) for unit, text in zip(units, texts, strict=True)]


def _mutual_expectation(
    level: _Level, counts: Counts, own: list[Stretch], codes: Keys
) -> NDArray[np.float64]:
    """f(W) × f(W) / FPE, where the Fair Point of Expectation is the mean count of W less one of its words."""
    n = level.grams.shape[1]
    patterns = []
    for lost in range(n):
        kept = [place for place in range(n) if place != lost]
        shape = tuple(place - kept[0] for place in kept)
        patterns.append((shape, _keys(level.grams[:, kept], codes, shape)))
    totals = sum(counts.map(partial(_occurrences, len(codes[0]), patterns), own), np.zeros(len(level.keys)))
    return level.counts**2 / (totals / n)  # type: ignore[no-any-return]


def _local_maxs(
    levels: dict[int, _Level], glue: dict[int, NDArray[np.float64]], codes: Keys
) -> Iterator[tuple[int, NDArray[np.bool_]]]:
    """The n-grams whose glue beats every (n+1)-gram that holds them, and is no less than that of their parts."""
    peaks = {n: np.ones(len(level.keys), bool) for n, level in levels.items()}
    for n in list(levels)[:-1]:
        shorter, longer = levels[n], levels[n + 1]
        for part in (longer.grams[:, :-1], longer.grams[:, 1:]):
            keys = _keys(part, codes, tuple(range(n)))
            whole = np.flatnonzero(np.isin(keys, shorter.keys))
            inside = shorter.keys.searchsorted(keys[whole])
            beaten = glue[n + 1][whole] >= glue[n][inside]
            peaks[n][inside[beaten]] = False
            peaks[n + 1][whole[~beaten]] = False
        yield n, peaks[n]


def _added(counts: Counts, sentences: Iterable[Sequence[Token]] | None) -> tuple[list[str], list[Stretch]]:
    """The corpus's vocabulary with the sentences' new lemmas, and the sentences as a stretch."""
    if sentences is None:
        return counts.corpus.vocabulary, []
    tokens = [token for sentence in sentences for token in sentence]
    ids = {lemma: id for id, lemma in enumerate(counts.corpus.vocabulary)}
    lemma_ids = np.array([ids.setdefault(token.lemma, len(ids)) for token in tokens], np.int32)
    gaps = np.array([token.gap for token in tokens], np.uint8)
    return list(ids), [Stretch(lemma_ids, gaps, np.array([0, len(tokens)]))]


def _codes(size: int) -> Keys:
    """A random number for each lemma at each place. A pattern's key is the XOR of its words' numbers.

    That makes an n-gram one integer. Two of 20 million keys clash about once in 100,000 corpora.
    """
    return np.random.PCG64(0).random_raw((size, MAX_WORDS + 1)).T.copy()


def _keys(grams: Grams, codes: Keys, shape: Shape) -> Keys:
    keys = np.zeros(len(grams), np.uint64)
    for place, column in zip(shape, grams.T, strict=True):
        keys ^= codes[place][column]
    return keys


def _window_keys(stretch: Stretch, codes: Keys, shape: Shape) -> tuple[Ints, Keys]:
    """Where a pattern fits without crossing punctuation, and its key there."""
    ids, room = stretch.lemma_ids, max(len(stretch.gaps) - shape[-1], 0)
    fits = np.ones(room, bool)
    for place in range(1, shape[-1] + 1):
        fits &= stretch.gaps[place : place + room] == 0
    starts = np.flatnonzero(fits)
    keys = np.zeros(len(starts), np.uint64)
    for place in shape:
        keys ^= codes[place][ids[place:][starts]]
    return starts, keys


def _sifted(keys: Keys, wanted: Keys) -> NDArray[np.bool_]:
    """Marks the keys that are wanted, and a few others."""
    sieve = np.zeros(int(_SIEVE) + 1, bool)
    sieve[(wanted & _SIEVE).view(np.int64)] = True
    return sieve[(keys & _SIEVE).view(np.int64)]


def _repeated(counts: Counts, own: list[Stretch], codes: Keys, n: int) -> _Level:
    """The n-grams that occur twice or more: all, or at least those that can decide a unit of `own`."""
    focus = _window_keys(own[0], codes, tuple(range(max(n - 1, 2))))[1] if own else None
    parts = counts.map(partial(_ngrams, len(codes[0]), n, focus), own)
    level = next(parts)
    for part in parts:
        grams, times = np.concatenate([level.grams, part.grams]), np.append(level.counts, part.counts)
        keys, first, same = np.unique(
            np.append(level.keys, part.keys), return_index=True, return_inverse=True
        )
        level = _Level(keys, grams[first], np.bincount(same, times, len(keys)).astype(np.int64))
    again = level.counts > 1
    return _Level(level.keys[again], level.grams[again], level.counts[again])


def _ngrams(size: int, n: int, focus: Keys | None, stretch: Stretch) -> _Level:
    codes, shape = _codes(size), tuple(range(n))
    if focus is None:
        starts, keys = _window_keys(stretch, codes, shape)
    else:
        starts, keys = _window_keys(stretch, codes, shape[: max(n - 1, 2)])
        starts = starts[_sifted(keys, focus)]
        if n > 2:
            # An n-gram is a wanted one and the word before it, or the word after it.
            joined = np.append(stretch.gaps == 0, False)
            starts = np.union1d(starts[joined[starts]] - 1, starts[joined[starts + n - 1]])
        keys = _keys(stretch.lemma_ids[starts[:, None] + shape], codes, shape)
    order = keys.argsort()
    keys = keys[order]
    first = np.flatnonzero(np.append(True, keys[1:] != keys[:-1])[: len(keys)])
    grams = stretch.lemma_ids[starts[order[first], None] + shape]
    return _Level(keys[first], grams, np.diff(first, append=len(keys)))


def _occurrences(size: int, patterns: list[tuple[Shape, Keys]], stretch: Stretch) -> Ints:
    """For each row, the total of the occurrences of its patterns."""
    codes = _codes(size)
    totals = np.zeros(len(patterns[0][1]), np.int64)
    for shape in dict.fromkeys(shape for shape, _ in patterns):
        wanted = [keys for other, keys in patterns if other == shape]
        present = _window_keys(stretch, codes, shape)[1]
        present = np.sort(present[_sifted(present, np.concatenate(wanted))])
        for keys in wanted:
            # Keys in order are found several times faster.
            order = keys.argsort()
            totals[order] += present.searchsorted(keys[order], "right") - present.searchsorted(keys[order])
    return totals


def merged(tokens: Sequence[Token], units: dict[Phrase, float]) -> list[Phrase]:
    """A sentence's lemmas with each unit as one term. Of two that overlap, the stronger stands."""
    found = []
    for start in range(len(tokens)):
        for end in range(start + 2, min(start + MAX_WORDS, len(tokens)) + 1):
            if tokens[end - 1].gap:
                break
            if (phrase := tuple(token.lemma for token in tokens[start:end])) in units:
                found.append((-units[phrase], start, end, phrase))
    terms: dict[int, Phrase] = {at: (token.lemma,) for at, token in enumerate(tokens)}
    for _, start, end, phrase in sorted(found):
        if all(len(terms.get(at, ())) == 1 for at in range(start, end)):
            terms[start] = phrase
            for at in range(start + 1, end):
                del terms[at]
    return list(terms.values())
