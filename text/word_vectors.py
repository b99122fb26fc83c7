"""Vectors of words out of context, from a sentence model's input table. No network runs, so they cost microseconds."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from ..errors import StorageError
from ..storage import swapping
from .embeddings import Embedder, Vectors, unit

FORMAT_VERSION = 1

#: The piece at this place in order of frequency has half the weight of a rare one.
_HALF_WEIGHT = 100
_WORDS_REMEMBERED = 1 << 16
_WORD = re.compile(r"\w+")
#: A piece of two letters or more, after the mark with which its tokenizer joins or parts words.
_WORDLIKE = re.compile(r"(?:##|[▁Ġ])?\w{2}")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


class WordVectors:
    """A word's vector is the mean of its pieces'. The table is taken from the model once, and kept in `folder`."""

    def __init__(self, embedder: Embedder, folder: Path) -> None:
        self._embedder, self._folder = embedder, folder
        self._word = lru_cache(_WORDS_REMEMBERED)(self._of_pieces)
        self.term = lru_cache(_WORDS_REMEMBERED)(lambda term: self.bags([words_of(term)])[0])
        """The unit vector of a word or phrase."""

    def each(self, words: Sequence[str]) -> Vectors:
        """A row for each word. That of a frequent word is short."""
        return np.array([*map(self._word, words)])

    def bags(self, bags: Sequence[Sequence[str]]) -> Vectors:
        """A unit vector for each group of words, or zero for an empty one."""
        rows = (self.each(bag or [""]) for bag in bags)
        return unit(np.array([np.ones(len(own), np.float32) @ own for own in rows]))

    def _of_pieces(self, word: str) -> Vectors:
        ids = self._embedder.tokenizer.encode(word, add_special_tokens=False).ids
        vector: Vectors = (
            self._table[ids[0]] if len(ids) == 1 else self._table[ids].sum(axis=0) / max(len(ids), 1)
        )
        return vector

    @cached_property
    def _table(self) -> Vectors:
        path = self._folder / f"{self._embedder.key}-words-v{FORMAT_VERSION}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path, mmap_mode="r"))
        table = _weighted(self._embedder.input_table(), self._embedder.tokenizer.get_vocab())
        # A cache that cannot be written only costs the time to do this again.
        with suppress(OSError, StorageError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with swapping(path) as draft, draft.open("wb") as file:
                np.save(file, table)
        return table


def _weighted(table: Vectors, vocabulary: dict[str, int]) -> Vectors:
    """The rows centred, and weighted by rarity. A vocabulary lists its pieces from the most frequent."""
    ids = sorted(id for piece, id in vocabulary.items() if _WORDLIKE.match(piece))
    ranks = np.arange(1, len(ids) + 1)[:, None]
    weighted = np.zeros_like(table)
    weighted[ids] = (table[ids] - table[ids].mean(axis=0)) * (ranks / (ranks + _HALF_WEIGHT))
    return weighted
