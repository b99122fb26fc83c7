"""A stored corpus, opened for reading."""

import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, NotFoundError
from ..plurals import counted
from .corpus_files import ARRAYS, INDEX, STRINGS, CorpusInfo, damaged
from .corpus_index import open_index
from .lemmas import Analyzer
from .terms import Term

if TYPE_CHECKING:
    from .matching import Matcher

MAX_PARTS = 32
"""The most terms in one match."""

_TEXTS_AT_A_TIME = 2000
# Up to here, a corpus's own lemmas load faster than simplemma's dictionary.
_FEW_FORMS = 500_000


class Corpus:
    """Texts numbered from 0, with their words as memory-mapped arrays, and an index of their lemmas.

    The lemmas of text `i` are `lemma_ids[offsets[i]:offsets[i + 1]]`, as places in `vocabulary`. They are
    those of `analyzer.tokens(text)`: lower case, and no punctuation.

    Attributes:
        digest: Changes whenever the texts, their sources or their lemmas do.
        form_ids: Beside `lemma_ids`, each word as written, as a place in `forms`.
        gaps: Beside `lemma_ids`, the `Gap` before each word. It is 0 only where a phrase can run on, so
            never at the start of a text or after punctuation.
        form_lemmas: The lemma id of each of `forms`.
        text_offsets: How many bytes of text come before each text, and in all.
    """

    def __init__(self, folder: Path, info: CorpusInfo) -> None:
        self.folder, self.info = folder, info
        self.name, self.lang, self.unit, self.digest = info.name, info.lang, info.unit, info.digest
        self.analyzer = Analyzer(info.lang, self._stored_lemma)
        # Everything is opened now, so that replacing the corpus cannot take a file from under a reader.
        self._strings = {name: _mapped(folder / name) for name in STRINGS}
        self._arrays: dict[str, NDArray[Any]] = {
            name: np.frombuffer(_mapped(folder / name), kind) for name, kind in ARRAYS.items()
        }
        self.offsets: NDArray[np.int64] = self._arrays["offsets"]
        self.text_offsets: NDArray[np.int64] = self._arrays["texts_offsets"]
        self.lemma_ids: NDArray[np.int32] = self._arrays["lemma_ids"]
        self.form_ids: NDArray[np.int32] = self._arrays["form_ids"]
        self.form_lemmas: NDArray[np.int32] = self._arrays["form_lemmas"]
        self.gaps: NDArray[np.uint8] = self._arrays["gaps"]
        self._check_sizes()
        self._index = open_index(folder / INDEX, len(self))

    def __len__(self) -> int:
        return self.info.texts

    def __repr__(self) -> str:
        return f"<Corpus {self.name}: {counted(len(self), self.unit)}, {self.lang}>"

    @property
    def has_index(self) -> bool:
        """Whether the index could be read. A workspace builds it again before it hands out the corpus."""
        return self._index is not None

    @cached_property
    def vocabulary(self) -> list[str]:
        """The lemmas, in order of first appearance."""
        return self._lines("lemmas")

    @cached_property
    def forms(self) -> list[str]:
        """The words as written, in order of first appearance."""
        return self._lines("forms")

    def lemma_id(self, lemma: str) -> int | None:
        """The place of a lemma in `vocabulary`, or None if the corpus lacks it."""
        return self._lemma_ids.get(lemma)

    def texts(self, ids: Iterable[SupportsIndex]) -> list[str]:
        """The texts with these ids, in the order given."""
        return [self._string("texts", self._checked(number)) for number in ids]

    def iter_texts(self, start: int = 0, stop: int | None = None) -> Iterator[str]:
        """Stream the texts in order of id, all of them or a slice."""
        start, stop, _ = slice(start, stop).indices(len(self))
        offsets = self.text_offsets
        for first in range(start, stop, _TEXTS_AT_A_TIME):
            end = offsets[min(first + _TEXTS_AT_A_TIME, stop)]
            yield from self._strings["texts"][offsets[first] : end - 1].decode().split("\n")

    def source(self, id: SupportsIndex) -> str:
        """Where a text came from: its document's id, or `file:line`."""
        number = self._checked(id)
        source, line = (
            self._string("sources", self._arrays["source_ids"][number]),
            self._arrays["lines"][number],
        )
        return f"{source}:{line}" if line else source

    def match(self, parts: str | Sequence[str], without: str | Sequence[str] = ()) -> NDArray[np.int64]:
        """The sorted ids of the texts that match `parts`, less those that match `without`.

        A text matches when it holds every part by lemma, in any order, each on tokens of its own. A part of
        several words must stand as a phrase. A part's capitals must be in the text, and a part of one word
        never matches a function word: neither `in` nor `In` finds the preposition.
        """
        ids = self._matcher.match(_parts(parts))
        unwanted = _parts(without)
        if len(ids) and len(others := self._matcher.remembered(unwanted)):
            return ids[others.take(others.searchsorted(ids), mode="clip") != ids]  # type: ignore[no-any-return]
        return ids

    def occurrence_test(self) -> Callable[[str], bool]:
        """A function that says whether any text holds a term, and remembers its answers."""

        @cache
        def is_absent(word: str) -> bool:
            # Most terms have a plain word whose lemma the corpus lacks, and so need no search.
            if not (word.isascii() and word.isalpha()):
                return False
            lemma = self.analyzer.word_lemma
            return all(self.lemma_id(one) is None for one in (word.lower(), lemma(word.lower()), lemma(word)))

        return cache(lambda term: not any(map(is_absent, term.split())) and len(self.match(term)) > 0)

    def spans(self, text: str, term: str) -> list[tuple[int, int]]:
        """The start and end of each occurrence of `term` in any text, by the rules of `match`."""
        return Term(term, self.analyzer).spans(text)

    @cached_property
    def _lemma_ids(self) -> dict[str, int]:
        return dict(zip(self.vocabulary, count()))

    @cached_property
    def _form_ids(self) -> dict[str, int]:
        return dict(zip(self.forms, count())) if len(self.form_lemmas) <= _FEW_FORMS else {}

    def _stored_lemma(self, word: str) -> str | None:
        form = self._form_ids.get(word)
        return None if form is None else self.vocabulary[self.form_lemmas[form]]

    @cached_property
    def _matcher(self) -> "Matcher":
        from .matching import Matcher

        if self._index is None:
            raise damaged(self.name, "its index cannot be read")
        return Matcher(self, self._index)

    def _lines(self, name: str) -> list[str]:
        lines = self._strings[name][:-1].decode(errors="replace").split("\n")
        if len(lines) != (self.info.lemmas if name == "lemmas" else len(self.form_lemmas)):
            raise damaged(self.name, f"the file {name} has the wrong size")
        return lines

    def _string(self, name: str, number: int) -> str:
        offsets = self._arrays[f"{name}_offsets"]
        return self._strings[name][offsets[number] : offsets[number + 1] - 1].decode()

    def _checked(self, id: SupportsIndex) -> int:
        if not 0 <= (number := id.__index__()) < len(self):
            raise NotFoundError(f"The corpus {self.name!r} has no text {id}. Its ids end at {len(self) - 1}.")
        return number

    def _check_sizes(self) -> None:
        sizes = {name: len(data) for name, data in (self._strings | self._arrays).items()}
        expected = {
            **dict.fromkeys(("lemma_ids", "form_ids", "gaps"), self.info.words),
            **dict.fromkeys(("source_ids", "lines"), len(self)),
            **dict.fromkeys(("offsets", "texts_offsets"), len(self) + 1),
            **{name: self._arrays[f"{name}_offsets"][-1] for name in ("texts", "sources")},
        }
        if wrong := [name for name, size in expected.items() if sizes[name] != size]:
            raise ValueError(f"the file {wrong[0]} has the wrong size")


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _parts(parts: str | Sequence[str]) -> tuple[str, ...]:
    terms = (parts,) if isinstance(parts, str) else tuple(parts)
    if len(terms) > MAX_PARTS:
        raise InputError(f"A match takes up to {MAX_PARTS} terms, and this one has {len(terms)}.")
    return terms
