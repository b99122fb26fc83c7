"""A study's file: one SQLite database with its sample, its items and every answer ever given."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

import msgspec

from ..errors import InputError, NotFoundError, StorageError
from ..storage import check_version, write_errors
from .sample import Sample
from .tasks import APPLICATIONS, Answers, Item, Task

T = TypeVar("T")

FORMAT_VERSION = 1
_WAIT_SECONDS = 60

_SCHEMA = (
    "CREATE TABLE documents (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
    """CREATE TABLE items (id TEXT PRIMARY KEY, task TEXT NOT NULL, text TEXT NOT NULL,
        hypothesis TEXT NOT NULL, intermediate TEXT NOT NULL, sampled INTEGER NOT NULL)""",
    # Rows are only ever added. A judge's latest row for an item stands.
    """CREATE TABLE answers (number INTEGER PRIMARY KEY, item TEXT NOT NULL, role TEXT NOT NULL,
        judge TEXT NOT NULL, json TEXT NOT NULL, time TEXT NOT NULL)""",
    "CREATE INDEX answers_by_judge ON answers (role, judge, item)",
    """CREATE TABLE scores (scorer TEXT, text TEXT, phrase TEXT, score REAL NOT NULL,
        PRIMARY KEY (scorer, text, phrase))""",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Role(StrEnum):
    """The standing of a judge's answers."""

    annotator = "annotator"
    gold = "gold"
    """Answers known to be right, against which annotators are scored."""
    adjudicator = "adjudicator"
    """Answers that settle an item, whatever others said."""
    model = "model"


Judgments = dict[str, dict[str, Answers]]
"""Answers by judge, then by item."""


@dataclass(frozen=True)
class Study:
    """Reads and writes one study. Each call is one transaction, so threads and processes can share it."""

    path: Path

    @property
    def name(self) -> str:
        """The study's name in its workspace."""
        return self.path.stem

    def exists(self) -> bool:
        """Whether the study has been made. A kill while it was being made leaves a file that has not."""
        if not self.path.is_file():
            return False
        with self._transaction() as db:
            return bool(_version(db))

    def fill(
        self, items: Iterable[Item], documents: Mapping[str, object], gold: Mapping[str, Answers] = {}
    ) -> None:
        """Make the study, or replace its sample. Answers are kept, and count again whenever their item does."""
        with write_errors(f"the study {self.path}"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction(write=True, create=True) as db:
            for statement in () if _version(db) else _SCHEMA:
                db.execute(statement)
            db.execute("UPDATE items SET sampled = 0")
            db.executemany(
                "REPLACE INTO items VALUES (?, ?, ?, ?, ?, 1)", map(msgspec.structs.astuple, items)
            )
            for name, value in documents.items():
                _put(db, name, value)
            _save(db, "gold", Role.gold, gold)

    def delete(self) -> None:
        """Delete the file, and any journal that a killed writer left beside it."""
        with write_errors(f"the study {self.path}"):
            self.path.unlink()
            Path(f"{self.path}-journal").unlink(missing_ok=True)

    def document(self, name: str, kind: type[T]) -> T | None:
        """A stored value, or None if there is none of that name."""
        with self._transaction() as db:
            row = db.execute("SELECT json FROM documents WHERE name = ?", [name]).fetchone()
            return msgspec.json.decode(row[0], type=kind) if row else None

    def put(self, name: str, value: object) -> None:
        """Store a value under a name."""
        with self._transaction(write=True) as db:
            _put(db, name, value)

    def sample(self) -> Sample:
        """The sample of a study of resources."""
        if sample := self.document("sample", Sample):
            return sample
        raise InputError(
            f"The study {self.name!r} labels sentence pairs and evaluates no resource. "
            f"For its results, run: lexent eval labels {self.name}"
        )

    def tasks(self) -> list[str]:
        """The tasks that have items, the main one first."""
        with self._transaction() as db:
            return [
                task for (task,) in db.execute("SELECT DISTINCT task FROM items WHERE sampled ORDER BY 1")
            ]

    def items(self, task: Task, retired: bool = False) -> dict[str, Item]:
        """A task's items by id. `retired` adds those of samples that have since been replaced."""
        query = "SELECT id, task, text, hypothesis, intermediate FROM items WHERE task = ? AND (sampled OR ?)"
        with self._transaction() as db:
            return {row[0]: Item(*row) for row in db.execute(f"{query} ORDER BY id", [task.name, retired])}

    def judgments(self, task: Task, role: Role) -> Judgments:
        """The standing answers, on the items of the present sample, of each judge in a role."""
        query = """SELECT judge, item, json, max(number) FROM answers JOIN items ON id = item
            WHERE role = ? AND task = ? AND sampled GROUP BY judge, item ORDER BY judge, item"""
        found: Judgments = {}
        with self._transaction() as db:
            for judge, item, json, _ in db.execute(query, [role, task.name]):
                if answers := msgspec.json.decode(json):
                    found.setdefault(judge, {})[item] = answers
        return found

    def save(self, judge: str, role: Role, answers: Mapping[str, Answers]) -> tuple[int, int]:
        """Record answers by item, all or none, and return how many items were new and how many changed.

        They are on the disk when this returns. Empty answers withdraw the earlier ones. A model that saves
        becomes the one that the study reports on.
        """
        with self._transaction(write=True) as db:
            if role is Role.model and answers and _about_applications(db, next(iter(answers))):
                _put(db, "model", judge)
            return _save(db, judge, role, answers)

    def holds_peoples_work(self) -> bool:
        """Whether a person has ever answered, in this sample or an earlier one."""
        with self._transaction() as db:
            return bool(db.execute("SELECT 1 FROM answers WHERE role != ? LIMIT 1", [Role.model]).fetchone())

    def scores(self, scorer: str) -> dict[tuple[str, str], float]:
        """What a model has scored so far, by text and phrase."""
        with self._transaction() as db:
            rows = db.execute("SELECT text, phrase, score FROM scores WHERE scorer = ?", [scorer])
            return {(text, phrase): score for text, phrase, score in rows}

    def save_scores(self, scorer: str, scores: Mapping[tuple[str, str], float]) -> None:
        """Record a model's scores, so that it is never asked them again."""
        with self._transaction(write=True) as db:
            rows = ((scorer, text, phrase, score) for (text, phrase), score in scores.items())
            db.executemany("REPLACE INTO scores VALUES (?, ?, ?, ?)", rows)

    @contextmanager
    def _transaction(self, write: bool = False, create: bool = False) -> Iterator[sqlite3.Connection]:
        if not create and not self.path.is_file():
            raise NotFoundError(
                f"The study {self.name!r} is gone. To list the studies, run: lexent eval list"
            )
        try:
            # The default rollback journal keeps a study in one file, which can be copied or mailed.
            with closing(sqlite3.connect(self.path, _WAIT_SECONDS, isolation_level=None)) as db:
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                check_version(f"The study {self.name!r}", _version(db), FORMAT_VERSION)
                yield db
                db.execute("COMMIT")
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            remedy = (
                "Close the program that holds it, and try again."
                if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
                else "Check the disk's free space and the file's permissions, or restore a copy of it."
            )
            raise StorageError(
                f"The study {self.path} cannot be {'written' if write else 'read'}: {error}. "
                f"What was saved before is kept. {remedy}"
            ) from error


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _about_applications(db: sqlite3.Connection, item: str) -> bool:
    return bool(
        db.execute("SELECT 1 FROM items WHERE id = ? AND task = ?", [item, APPLICATIONS.name]).fetchone()
    )


def _save(db: sqlite3.Connection, judge: str, role: Role, answers: Mapping[str, Answers]) -> tuple[int, int]:
    query = "SELECT json FROM answers WHERE role = ? AND judge = ? AND item = ? ORDER BY number DESC LIMIT 1"
    time = datetime.now(UTC).isoformat(timespec="seconds")
    new = changed = 0
    for item, given in answers.items():
        row = db.execute(query, [role, judge, item]).fetchone()
        before = msgspec.json.decode(row[0]) if row else {}
        if given != before:
            values = [item, role, judge, msgspec.json.encode(given).decode(), time]
            db.execute("INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?)", values)
            new, changed = new + (not before), changed + bool(before)
    return new, changed


def _put(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("REPLACE INTO documents VALUES (?, ?)", [name, msgspec.json.encode(value).decode()])
