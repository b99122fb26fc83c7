"""Gathering the records of more rules than fit in memory by a term."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

_RECORDS_IN_MEMORY = 500_000


class Sorter:
    """Takes lines of JSON in any order, and gives them back once, term by term.

    What outgrows memory goes to `file`, or to a temporary file that even a kill does not leave behind.
    """

    def __init__(self, file: Path | None = None) -> None:
        self.size, self._file = 0, file
        self._held: defaultdict[tuple[str, str], list[bytes]] = defaultdict(list)
        self._runs = sqlite3.connect(file or "", check_same_thread=False)
        self._runs.executescript(
            "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; CREATE TABLE runs (lang, term, records)"
        )

    def add(self, lang: str, term: str, record: bytes) -> None:
        self._held[lang, term].append(record)
        self.size += 1
        if not self.size % _RECORDS_IN_MEMORY:
            self._spill()

    def _spill(self) -> None:
        runs = ((*key, b"\n".join(run)) for key, run in self._held.items())
        self._runs.executemany("INSERT INTO runs VALUES (?, ?, ?)", runs)
        self._held.clear()

    def groups(self) -> Iterator[tuple[str, str, bytes]]:
        """Each language and term, in order, with its lines."""
        with closing(self._runs):
            self._spill()
            self._runs.execute("CREATE INDEX terms ON runs (lang, term)")
            rows = self._runs.execute("SELECT * FROM runs ORDER BY lang, term")
            for (lang, term), runs in groupby(rows, itemgetter(0, 1)):
                yield lang, term, b"\n".join([run[2] for run in runs])
        if self._file:
            self._file.unlink()

    def __del__(self) -> None:
        # Windows deletes no open file, and the draft of a load that failed is to be swept away.
        with suppress(AttributeError):  # Ctrl-C came before the file was open.
            self._runs.close()
