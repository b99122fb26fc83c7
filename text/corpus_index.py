"""A corpus's tantivy index. Its format is tantivy's, so it can always be made again from the word arrays."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import tantivy

from ..errors import StorageError
from ..progress import Progress
from ..storage import scratch_folder

if TYPE_CHECKING:
    from .corpus import Corpus

_MEMORY = 250_000_000
_TEXTS_AT_A_TIME = 10_000


@contextmanager
def index_writer(folder: Path) -> Iterator[Callable[[Iterable[str]], None]]:
    """Make an index in a new folder. Call the yielded function with the next texts, each as a line of lemmas."""
    schema = tantivy.SchemaBuilder()
    schema.add_unsigned_field("id", fast=True)
    # No positions: phrases and case are checked on the word arrays, which have to be read for them anyway.
    schema.add_text_field("lemmas", tokenizer_name="whitespace", index_option="basic")
    folder.mkdir()
    with _as_os_errors():
        writer = tantivy.Index(schema.build(), str(folder)).writer(_MEMORY, num_threads=1)
    numbers = count()

    def add(lines: Iterable[str]) -> None:
        with _as_os_errors():
            for line, number in zip(lines, numbers, strict=False):
                document = tantivy.Document()
                document.add_unsigned("id", number)
                document.add_text("lemmas", line)
                writer.add_document(document)

    try:
        yield add
        with _as_os_errors():
            writer.commit()
    finally:
        with _as_os_errors():
            writer.wait_merging_threads()


def rebuild_index(corpus: "Corpus", folder: Path, progress: Progress) -> None:
    """Index a stored corpus's lemmas in a new folder."""
    vocabulary = np.array(corpus.vocabulary, object)
    with (
        index_writer(folder) as add,
        progress.task(f"Indexing {corpus.name}", len(corpus), f"{corpus.unit}s") as advance,
    ):
        for first in range(0, len(corpus), _TEXTS_AT_A_TIME):
            offsets = corpus.offsets[first : first + _TEXTS_AT_A_TIME + 1]
            lemmas = vocabulary[corpus.lemma_ids[offsets[0] : offsets[-1]]].tolist()
            add(" ".join(lemmas[start:stop]) for start, stop in pairwise((offsets - offsets[0]).tolist()))
            advance(len(offsets) - 1)


def open_index(folder: Path, texts: int) -> tantivy.Index | None:
    """The index of so many texts, or None if it is missing, damaged or not for this version of tantivy."""
    with suppress(OSError, ValueError, StorageError):
        if os.access(folder, os.W_OK):
            return _opened(folder, texts)
        # tantivy writes a lock file even to read. Once it has mapped the files, it needs the folder no more.
        with scratch_folder() as links:
            for file in folder.iterdir():
                if file.suffix != ".lock":
                    (links / file.name).symlink_to(file.absolute())
            return _opened(links, texts)
    return None


def _opened(folder: Path, texts: int) -> tantivy.Index | None:
    index = tantivy.Index.open(str(folder))
    index.config_reader("manual")
    return index if index.searcher().num_docs == texts else None


@contextmanager
def _as_os_errors() -> Iterator[None]:
    """tantivy reports the disk's failures as `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise OSError(str(error)) from error
