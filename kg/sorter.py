"""Gathering more rules than fit in memory by one of their terms."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby, islice
from operator import attrgetter, itemgetter
from pathlib import Path

import msgspec

from .rule import Rule, Side

_RULES_IN_MEMORY = 200_000


class Sorter:
    """Takes rules in any order, and gives back once those of each term on one side, in order of the term.

    What outgrows memory goes to `file`, or to a temporary file that even a kill does not leave behind.
    """

    def __init__(self, side: Side, file: Path | None = None) -> None:
        self.size = 0
        self._term, self._file = attrgetter("lang", side), file
        self._held: defaultdict[tuple[str, str], list[Rule]] = defaultdict(list)
        self._room = _RULES_IN_MEMORY
        self._runs = sqlite3.connect(file or "", check_same_thread=False)
        self._runs.executescript(
            "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; CREATE TABLE runs (lang, term, rules)"
        )

    def add(self, rules: Iterable[Rule]) -> None:
        held, term, rest = self._held, self._term, iter(rules)
        while some := list(islice(rest, self._room)):
            for rule in some:
                held[term(rule)].append(rule)
            self.size += len(some)
            self._room -= len(some)
            if not self._room:
                self._spill()

    def _spill(self) -> None:
        runs = ((*term, msgspec.msgpack.encode(run)) for term, run in self._held.items())
        self._runs.executemany("INSERT INTO runs VALUES (?, ?, ?)", runs)
        self._held.clear()
        self._room = _RULES_IN_MEMORY

    def groups(self) -> Iterator[list[Rule]]:
        decode = msgspec.msgpack.Decoder(list[Rule]).decode
        with closing(self._runs):
            self._spill()
            self._runs.execute("CREATE INDEX terms ON runs (lang, term)")
            for _, runs in groupby(
                self._runs.execute("SELECT * FROM runs ORDER BY lang, term"), itemgetter(0, 1)
            ):
                yield [rule for run in runs for rule in decode(run[2])]
        if self._file:
            self._file.unlink()

    def __del__(self) -> None:
        # Windows deletes no open file, and the draft of a load that failed is to be swept away.
        self._runs.close()
