"""Writing a corpus's files and its tantivy index from a stream of documents."""

import hashlib
from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..progress import SILENT, Progress
from ..storage import sync_file
from .corpus_files import ARRAYS, FORMAT_VERSION, INDEX, STRINGS, CorpusInfo
from .corpus_index import index_writer
from .parallel import ALL_CORES, Workers, batches, map_shards
from .sentences import Document, Unit
from .shards import Shard, analyse_shard, numbered, numbering

SHARD_CHARACTERS = 2_000_000


def write_corpus(
    folder: Path,
    documents: Iterable[Document],
    *,
    name: str,
    lang: str,
    unit: Unit,
    presplit: bool = False,
    workers: Workers = ALL_CORES,
    progress: Progress = SILENT,
) -> CorpusInfo:
    """Fill an empty folder. With `presplit`, each line of a document is already one unit.

    Memory holds the vocabulary and a few shards. The files do not depend on where the shards ran.
    """
    analyse = partial(analyse_shard, lang=lang, unit="line" if presplit else unit)
    work = batches(documents, SHARD_CHARACTERS, lambda document: len(document.text) + 50)
    with ExitStack() as stack:
        files = _Files(folder, stack)
        add_to_index = stack.enter_context(index_writer(folder / INDEX))
        advance = stack.enter_context(progress.task(f"Indexing {name}", unit=f"{unit}s"))
        for shard in stack.enter_context(closing(map_shards(analyse, work, workers, progress))):
            add_to_index(shard.index_lines.split("\n")[:-1])
            files.add(shard)
            advance(len(shard.lengths))
        if not files.texts:
            raise InputError(
                f"There is no text for the corpus {name!r}: its files are empty or hold no words."
            )
        files.finish()
    digest = hashlib.sha256(f"{FORMAT_VERSION} {lang} {unit}".encode())
    for file, part in files.digests.items():
        sync_file(folder / file)
        digest.update(part.digest())
    return CorpusInfo(
        version=FORMAT_VERSION,
        name=name,
        lang=lang,
        unit=unit,
        texts=files.texts,
        words=files.words,
        lemmas=len(files.lemmas),
        digest=digest.hexdigest(),
        text_digest=files.digests["texts"].hexdigest(),
    )


class _Files:
    """Appends shards to the corpus's files, renumbering their words in order of first appearance."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        names = (*ARRAYS, *STRINGS)
        self._files = {name: stack.enter_context((folder / name).open("wb")) for name in names}
        self.digests = {name: hashlib.sha256() for name in names}
        self.texts = self.words = self._sources = 0
        self.lemmas, self._forms = numbering(), numbering()
        self._bytes = {"texts": 0, "sources": 0}
        for name in ("offsets", "texts_offsets", "sources_offsets"):
            self._array(name, [0])

    def add(self, shard: Shard) -> None:
        known = len(self._forms)
        forms, lemmas = numbered(shard.forms, self._forms), numbered(shard.lemmas, self.lemmas)
        self._array("form_lemmas", lemmas[forms >= known])
        self._array("form_ids", forms[shard.form_ids])
        self._array("lemma_ids", lemmas[shard.form_ids])
        self._array("gaps", shard.gaps)
        self._array("offsets", self.words + np.cumsum(shard.lengths))
        self._array("source_ids", shard.source_ids + self._sources)
        self._array("lines", shard.lines)
        self._strings("texts", shard.texts)
        self._strings("sources", _joined(source.replace("\n", " ") for source in shard.sources))
        self.texts += len(shard.lengths)
        self.words += len(shard.form_ids)
        self._sources += len(shard.sources)

    def finish(self) -> None:
        self._write("forms", _joined(self._forms))
        self._write("lemmas", _joined(self.lemmas))

    def _strings(self, name: str, lines: bytes) -> None:
        ends = np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")) + 1
        self._array(f"{name}_offsets", ends + self._bytes[name])
        self._write(name, lines)
        self._bytes[name] += len(lines)

    def _array(self, name: str, values: ArrayLike) -> None:
        self._write(name, np.asarray(values, ARRAYS[name]).tobytes())

    def _write(self, name: str, data: bytes) -> None:
        self._files[name].write(data)
        self.digests[name].update(data)


def _joined(lines: Iterable[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()
