"""A corpus's parses, made once and kept shard by shard beside it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import SupportsIndex

import msgspec
import numpy as np
import zstandard

from ..downloads.cache import Downloads
from ..errors import NotFoundError, StorageError
from ..progress import SILENT, Progress
from ..storage import check_version, swapping, writer_lock
from .corpus import Corpus
from .corpus_store import disk_errors, parses_name
from .parallel import ALL_CORES, Workers, map_shards
from .parsing import Parse, Parser

FORMAT_VERSION = 1

# About five seconds of parsing, which is all that a kill can cost a worker. It is part of the format.
SHARD_BYTES = 200_000


class _Stored(msgspec.Struct, array_like=True):
    version: int
    parses: msgspec.Raw


@dataclass(frozen=True)
class ParseShard:
    """The parses of consecutive texts from the id `first`, still packed, to hand to `map_shards`."""

    first: int
    data: bytes
    path: Path

    def parses(self, ids: Iterable[int] | None = None) -> list[Parse]:
        """Unpack the parses: all, or those of some of the shard's texts."""
        try:
            stored = msgspec.msgpack.decode(zstandard.decompress(self.data), type=_Stored)
            check_version(f"The file {self.path}", stored.version, FORMAT_VERSION)
            if ids is None:
                return msgspec.msgpack.decode(stored.parses, type=list[Parse])
            packed = msgspec.msgpack.decode(stored.parses, type=list[msgspec.Raw])
            return [msgspec.msgpack.decode(packed[id - self.first], type=Parse) for id in ids]
        except (zstandard.ZstdError, msgspec.DecodeError) as error:
            raise StorageError(f"{self.path} is damaged. Delete it, and parse the corpus again.") from error


class Parses:
    """The stored parses of one corpus by one model. Reading gives those made so far, in order of id."""

    def __init__(self, corpus: Corpus, parser: Parser) -> None:
        parser.check_language(corpus.lang)
        self.corpus, self.parser = corpus, parser
        self.folder = corpus.folder.parent / parses_name(corpus.info) / parser.key
        offsets = corpus.text_offsets
        cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], SHARD_BYTES))
        self._bounds: list[int] = np.union1d(cuts, [len(corpus)]).tolist()

    def __len__(self) -> int:
        """How many texts, from the first on, have been parsed."""
        return next((span.start for span in self._spans() if not self._path(span).exists()), len(self.corpus))

    def __iter__(self) -> Iterator[Parse]:
        for shard in self.shards():
            yield from shard.parses()

    @property
    def complete(self) -> bool:
        """Whether every text has been parsed."""
        return len(self) == len(self.corpus)

    def shards(self) -> Iterator[ParseShard]:
        """The parses in shards of about 2,000 sentences."""
        for span in self._spans():
            if not self._path(span).exists():
                return
            yield self._shard(span)

    def get(self, ids: Iterable[SupportsIndex]) -> list[Parse]:
        """The parses of some texts, in the order given. Each shard that holds one is read once."""
        numbers, done = [number.__index__() for number in ids], len(self)
        if missing := [number for number in numbers if not 0 <= number < done]:
            raise NotFoundError(
                f"Text {missing[0]} has no parse: {done:,} of {len(self.corpus):,} are parsed. "
                f"Parse the rest with: lexent corpus parse {self.corpus.name}"
            )
        found: dict[int, Parse] = {}
        for after, group in groupby(sorted(numbers), partial(bisect_right, self._bounds)):
            shard = self._shard(range(self._bounds[after - 1], self._bounds[after]))
            wanted = list(group)
            found.update(zip(wanted, shard.parses(wanted), strict=True))
        return [found[number] for number in numbers]

    def fill(
        self, limit: int | None = None, workers: Workers = ALL_CORES, progress: Progress = SILENT
    ) -> None:
        """Parse what is missing: all, or at least the first `limit` texts. Finished shards outlive a kill."""
        wanted = [span for span in self._spans() if limit is None or span.start < limit]
        if all(self._path(span).exists() for span in wanted):
            return
        name = self.corpus.name
        with disk_errors(name), writer_lock(self.folder / "lock", f"the parses of {name!r}", progress):
            for draft in self.folder.glob(".draft-*"):
                draft.unlink()
            missing = [span for span in wanted if not self._path(span).exists()]
            texts = (list(self.corpus.iter_texts(span.start, span.stop)) for span in missing)
            # A cluster's workers keep the default model in caches of their own.
            cache = None if workers.scheduler else self.parser.downloads.cache
            parse = partial(_parse_shard, model=self.parser.model, cache=cache)
            with (
                progress.task(f"Parsing {name}", sum(map(len, missing)), f"{self.corpus.unit}s") as advance,
                closing(map_shards(parse, texts, workers, progress)) as results,
            ):
                for span, data in zip(missing, results, strict=True):
                    with swapping(self._path(span)) as draft:
                        draft.write_bytes(data)
                    advance(len(span))

    def _spans(self) -> Iterator[range]:
        return (range(start, stop) for start, stop in pairwise(self._bounds))

    def _path(self, span: range) -> Path:
        return self.folder / f"{span.start:012}-{len(span)}.zst"

    def _shard(self, span: range) -> ParseShard:
        return ParseShard(span.start, self._path(span).read_bytes(), self._path(span))


@lru_cache(maxsize=1)
def worker_parser(model: str, cache: Path | None) -> Parser:
    return Parser(Downloads(cache), model)


def _parse_shard(texts: list[str], model: str, cache: Path | None) -> bytes:
    parses = msgspec.msgpack.encode(list(worker_parser(model, cache).parse_all(texts)))
    packer = zstandard.ZstdCompressor(level=9, write_checksum=True)
    return packer.compress(msgspec.msgpack.encode(_Stored(FORMAT_VERSION, msgspec.Raw(parses))))
