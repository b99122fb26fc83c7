"""People's work on one task of a study: what to judge next, saving and correcting answers, and sheets."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from ..errors import InputError
from ..text.files import StrPath
from .assignment import Assignment, shuffled
from .consensus import MIN_TRUST, complete, consensus
from .sheets import has_answers, read_sheet, write_sheet
from .study import Role, Study
from .tasks import APPLICATIONS, Answers, Item, Question, Task, applicable, next_question, phrase, questions

MAX_NAME = 200

#: Two people seldom give the same answers to this many items.
_TELLING = 30


@dataclass(frozen=True)
class Card:
    """An item as one annotator has it: their answers so far, and the question to ask next, if any."""

    item: Item
    answers: Answers

    @property
    def questions(self) -> tuple[Question, ...]:
        """The questions that apply, given the answers so far."""
        return questions(self.item, self.answers)

    @property
    def question(self) -> Question | None:
        """The open question, or None once the item is judged."""
        return next_question(self.item, self.answers)


class Imported(msgspec.Struct, frozen=True):
    """What a sheet's rows did.

    Attributes:
        unfinished: The rows with a yes to the first question only.
        same_as: Another annotator who has given every one of these answers, which suggests a mixed-up file.
    """

    new: int
    changed: int
    unchanged: int
    blank: int
    unfinished: int
    same_as: str | None = None


def annotator_name(name: str) -> str:
    """`name` without stray spaces, if it can name a judge."""
    name = " ".join(name.split())
    if not name or len(name) > MAX_NAME or not name.isprintable():
        raise InputError(f"An annotator's name needs 1 to {MAX_NAME} printable characters.")
    return name


def assign(study: Study, task: Task, assignment: Assignment) -> dict[str, int]:
    """Split a task between annotators, in place of any earlier split. Returns each one's number of items."""
    study.put(f"assignment/{task.name}", assignment)
    return {name: len(Desk(study, task, name).cards()) for name in assignment.annotators}


@dataclass(frozen=True)
class Desk:
    """One annotator's view of one task. It holds no state, so any number may be open at once."""

    study: Study
    task: Task
    annotator: str
    role: Role = Role.annotator
    min_trust: float = MIN_TRUST

    def cards(self) -> list[Card]:
        """The annotator's items, shuffled, with gold items mixed in. An adjudicator's are the tied ones."""
        # Gold is made in an order of its own, or every annotator would meet it all at the start.
        seed = (self.study.document("seed", int) or 0) + (self.role is Role.gold)
        items = shuffled(self.study.items(self.task).values(), seed)
        given = self._given()
        mine = self._share(items) | set(given)
        return [Card(item, given.get(item.id, {})) for item in items if item.id in mine]

    def pending(self, limit: int | None = None) -> list[Card]:
        """The next items to judge."""
        return [card for card in self.cards() if card.question][:limit]

    def answer(self, item: str, question: str, choice: str) -> Card:
        """Save or correct one answer, and return the item as it then stands.

        Where the annotator meets the same text and phrase in another item, the answer holds there too.
        """
        items, given = self.study.items(self.task), self._given()
        subject = _known(items, item)
        asked = {asked.name: asked for asked in questions(subject, given.get(item, {}))}
        if question not in asked:
            raise InputError.unknown("question for this item:", question, asked)
        if choice not in asked[question].choices:
            raise InputError.unknown("answer", choice, asked[question].choices)
        if self.task is APPLICATIONS:
            updates = _carried(subject, asked[question], choice, items, given)
        else:
            updates = {item: {question: choice}}
        self.study.save(self.annotator, self.role, updates)
        return Card(subject, updates[item])

    def withdraw(self, item: str) -> Card:
        """Take back the answers about an item, so that it is asked again."""
        subject = _known(self.study.items(self.task), item)
        self.study.save(self.annotator, self.role, {item: {}})
        return Card(subject, {})

    def withdraw_all(self) -> int:
        """Take back every answer in this task and role, and return the number of items that had one."""
        return self.study.save(self.annotator, self.role, {id: {} for id in self._given()})[1]

    def card(self, item: str) -> Card:
        """One item, with the annotator's answers."""
        return Card(_known(self.study.items(self.task), item), self._given().get(item, {}))

    def export_sheet(
        self, path: StrPath, *, pending: bool = False, limit: int | None = None, force: bool = False
    ) -> int:
        """Write the annotator's items and answers to a sheet, and return the number of rows.

        Unless `force` is set, a file that holds answers which the study lacks is not overwritten.
        """
        if not force and Path(path).is_file() and has_answers(path, self.task) and not self._imported(path):
            problem = (
                "may hold answers that are not in the study. Import it, name another file, or add --force."
            )
            raise InputError.at(path, None, problem)
        cards = (self.pending() if pending else self.cards())[:limit]
        return write_sheet(path, self.task, ((card.item, card.answers) for card in cards))

    def import_sheet(
        self,
        path: StrPath,
        *,
        encoding: str | None = None,
        columns: Sequence[str] | None = None,
        force: bool = False,
    ) -> Imported:
        """Save a sheet's answers, all or none. A blank cell leaves any earlier answer as it was.

        Once the work is split, a sheet that is evidently someone else's needs `force`.
        """
        items = self.study.items(self.task, retired=True)
        rows = read_sheet(path, self.task, items, encoding, columns)
        if not force:
            self._check_owner(path, rows.keys())
        judges = self.study.judgments(self.task, self.role)
        given = judges.pop(self.annotator, {})
        filled = {id: applicable(items[id], {**given.get(id, {}), **new}) for id, new in rows.items() if new}
        new, changed = self.study.save(self.annotator, self.role, filled)
        unfinished = sum(bool(next_question(items[id], answers)) for id, answers in filled.items())
        twins = (name for name, theirs in judges.items() if len(filled) >= _TELLING and _within(rows, theirs))
        unchanged, blank = len(filled) - new - changed, len(rows) - len(filled)
        return Imported(new, changed, unchanged, blank, unfinished, next(twins, None))

    def _check_owner(self, path: StrPath, ids: Set[str]) -> None:
        assignment = self._assignment()
        if assignment is None or ids <= {card.item.id for card in self.cards()}:
            return
        for name in assignment.annotators:
            if ids <= {card.item.id for card in replace(self, annotator=name).cards()}:
                raise InputError.at(
                    path,
                    None,
                    f"has the items of {name}, and not those of {self.annotator}. Check --annotator. "
                    f"If {self.annotator} did fill it in, add --force.",
                )

    def _assignment(self) -> Assignment | None:
        """The split of the work, if it binds this desk."""
        if self.role is not Role.annotator:
            return None
        return self.study.document(f"assignment/{self.task.name}", Assignment)

    def _given(self) -> dict[str, Answers]:
        return self.study.judgments(self.task, self.role).get(self.annotator, {})

    def _share(self, items: Sequence[Item]) -> set[str]:
        if self.role is Role.adjudicator:
            return set(consensus(self.study, self.task, self.min_trust).tied)
        if (assignment := self._assignment()) is None:
            return {item.id for item in items}
        if self.annotator not in assignment.annotators:
            raise InputError(
                f"The work is split between {', '.join(assignment.annotators)}, and {self.annotator!r} has no "
                "share. Use one of those names, give another --role, or split it anew with: lexent eval assign"
            )
        gold = complete(self.study.judgments(self.task, Role.gold), {item.id: item for item in items})
        return assignment.shares(items)[self.annotator].union(*gold.values())

    def _imported(self, path: StrPath) -> bool:
        """Whether some one judge's saved answers include all of the sheet's."""
        try:
            rows = read_sheet(path, self.task, self.study.items(self.task, retired=True))
        except InputError:
            return False
        return any(
            _within(rows, given) for role in Role for given in self.study.judgments(self.task, role).values()
        )


def _within(rows: Mapping[str, Answers], given: Mapping[str, Answers]) -> bool:
    return all(answers.items() <= given.get(id, {}).items() for id, answers in rows.items())


def _known(items: Mapping[str, Item], id: str) -> Item:
    if id not in items:
        raise InputError(f"The study has no item {id!r} in this task.")
    return items[id]


def _carried(
    subject: Item, question: Question, choice: str, items: Mapping[str, Item], given: Mapping[str, Answers]
) -> dict[str, Answers]:
    """The answers about `subject`, and about the begun items with its text, once this answer is given."""
    kin = [
        item for item in items.values() if item.text == subject.text and (item.id in given or item is subject)
    ]
    said = {
        phrase(item, asked): answers[asked.name]
        for item in kin
        for answers in [given.get(item.id, {})]
        for asked in questions(item, answers)
        if asked.name in answers
    }
    said[phrase(subject, question)] = choice
    updates: dict[str, Answers] = {}
    for item in kin:
        answers = dict(given.get(item.id, {}))
        for asked in APPLICATIONS.questions:
            about = phrase(item, asked)
            if about == phrase(subject, question) or (about in said and asked.name not in answers):
                answers[asked.name] = said[about]
        updates[item.id] = applicable(item, answers)
    return updates
