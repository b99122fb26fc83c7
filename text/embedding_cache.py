"""The vectors of definitions and terms, which are the same in every run and so are kept on disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from .embeddings import Embedder, Vectors

FORMAT_VERSION = 1

_TEXTS_AT_A_TIME = 500
_WAIT_SECONDS = 30


class KeptVectors:
    """An embedder with a memory. A file that cannot be read or written only costs the time to embed again."""

    def __init__(self, embedder: Embedder, folder: Path) -> None:
        self.embedder, self._folder = embedder, folder
        self._held: dict[str, bytes] = {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One vector per text. All are rounded to 16 bits, so that a fresh one equals a kept one."""
        self.learn(texts)
        packed = np.frombuffer(b"".join(map(self._held.__getitem__, texts)), "<f2")
        return packed.astype(np.float32).reshape(len(texts), -1) if texts else np.zeros((0, 0), np.float32)

    def learn(self, texts: Sequence[str]) -> None:
        """Get the vectors of many texts at once, which is several times faster than one by one."""
        new = sorted({text for text in texts if text not in self._held}, key=lambda text: (len(text), text))
        for start in range(0, len(new), _TEXTS_AT_A_TIME):
            batch = new[start : start + _TEXTS_AT_A_TIME]
            with suppress(sqlite3.Error, OSError), self._database() as database:
                query = f"SELECT text, vector FROM vectors WHERE text IN ({','.join('?' * len(batch))})"
                self._held.update(database.execute(query, batch))
            if missing := [text for text in batch if text not in self._held]:
                rows = list(zip(missing, map(bytes, self.embedder.embed(missing).astype("<f2")), strict=True))
                self._held.update(rows)
                with suppress(sqlite3.Error, OSError), self._database() as database:
                    database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @cached_property
    def _path(self) -> Path:
        return self._folder / f"{self.embedder.key}-v{FORMAT_VERSION}.sqlite"

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        self._folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=_WAIT_SECONDS)) as database, database:
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB NOT NULL)"
            )
            yield database
