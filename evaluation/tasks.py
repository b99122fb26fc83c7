"""What is put to a judge: the items, the three kinds of task, and their questions."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import msgspec

from ..errors import InputError

Answers = Mapping[str, str]
"""One judge's answers about one item, by the question's name."""


class Item(msgspec.Struct, frozen=True):
    """One thing to judge. It says nothing of the resource that led to it.

    A rule is an item whose `text` is its left side and whose `hypothesis` is its right side.
    """

    id: str
    task: str
    text: str
    hypothesis: str
    intermediate: str = ""

    @classmethod
    def of(cls, task: "Task", text: str, hypothesis: str, intermediate: str = "") -> "Item":
        """The item with this content. Equal content has one id, so it is judged once whoever asks."""
        digest = hashlib.blake2b(msgspec.json.encode([text, hypothesis, intermediate]), digest_size=6)
        # The prefix keeps a spreadsheet from reading the id as a number.
        return cls(f"{task.name[0]}-{digest.hexdigest()}", task.name, text, hypothesis, intermediate)


@dataclass(frozen=True)
class Question:
    """A question. Its name is its column in a sheet, and its prompt has places for an item's fields."""

    name: str
    prompt: str
    choices: tuple[str, ...] = ("yes", "no")

    def wording(self, item: Item) -> str:
        """The question about `item`."""
        return self.prompt.format(text=item.text, hypothesis=item.hypothesis, intermediate=item.intermediate)


@dataclass(frozen=True)
class Task:
    """A kind of item. `fields` maps each column that a sheet shows to the item's field.

    `guide` says how to judge, and `filling` how to put the answers in a sheet.
    """

    name: str
    fields: Mapping[str, str]
    questions: tuple[Question, ...]
    guide: str
    filling: str = "Write one of these words in the column label. Leave it blank to pass."

    def shown(self, item: Item) -> dict[str, str]:
        """What a judge sees of `item`, by column."""
        return {column: getattr(item, field) for column, field in self.fields.items()}


INTERMEDIATE = Question("entails_intermediate", "Does the text refer to “{intermediate}”?")
HYPOTHESIS = Question("entails_hypothesis", "Does the text refer to “{hypothesis}”?")
RULE_KIND = Question(
    "label", "What kind of rule is “{text} ⇒ {hypothesis}”?", ("incorrect", "logical", "lexical")
)
PAIR_KIND = Question(
    "label", "How does the text relate to the hypothesis?", ("generality", "entailment", "other")
)

APPLICATIONS = Task(
    "applications",
    {"text": "text", "intermediate": "intermediate", "hypothesis": "hypothesis"},
    (INTERMEDIATE, HYPOTHESIS),
    "Answer yes if the text refers, explicitly or by implication, to a possible meaning of the phrase. "
    "“Crude steel output is likely to fall” refers to “steel production”.",
    "Write yes or no in entails_intermediate, for the phrase in the column intermediate. Only after a yes, do the "
    "same in entails_hypothesis, for the phrase in hypothesis. If the two phrases are the same, one answer is "
    "enough. Leave a row blank to pass.",
)
RULES = Task(
    "rules",
    {"lhs": "text", "rhs": "hypothesis"},
    (RULE_KIND,),
    "lexical: in the right sense, the left side implies the right side in some natural text (lay ⇒ produce). "
    "logical: it does so only under a negation or a quantifier (mammal ⇒ whale). "
    "incorrect: it never does (soil ⇒ water).",
)
GENERALITY = Task(
    "generality",
    {"text": "text", "hypothesis": "hypothesis"},
    (PAIR_KIND,),
    "generality: the text entails the hypothesis, which is more general. "
    "entailment: it entails the hypothesis, which is no more general. other: it does not entail it.",
)
TASKS = {task.name: task for task in (APPLICATIONS, RULES, GENERALITY)}


def task_named(name: str) -> Task:
    """The task of this name."""
    if name not in TASKS:
        raise InputError.unknown("task", name, TASKS)
    return TASKS[name]


def questions(item: Item, answers: Answers) -> tuple[Question, ...]:
    """The questions that apply to `item` given these answers: step 4b is asked only after a yes to 4a."""
    if item.task != APPLICATIONS.name:
        return TASKS[item.task].questions
    if item.intermediate == item.hypothesis:
        return (HYPOTHESIS,)
    return (INTERMEDIATE, HYPOTHESIS) if answers.get(INTERMEDIATE.name) == "yes" else (INTERMEDIATE,)


def next_question(item: Item, answers: Answers) -> Question | None:
    """The first question left open, or None once the item is judged."""
    return next((question for question in questions(item, answers) if question.name not in answers), None)


def applicable(item: Item, answers: Answers) -> dict[str, str]:
    """`answers` less those to questions that do not apply."""
    return {q.name: answers[q.name] for q in questions(item, answers) if q.name in answers}


def phrase(item: Item, question: Question) -> str:
    """What `question` asks whether an application's text entails."""
    return item.intermediate if question is INTERMEDIATE else item.hypothesis


class Verdict(IntEnum):
    """What the two answers make of a rule application."""

    DISCARDED = 0
    """The text does not entail the intermediate hypothesis, so it says nothing of the rule."""
    INVALID = 1
    VALID = 2

    @classmethod
    def of(cls, answers: Answers) -> "Verdict":
        """The verdict on an item that is judged in full."""
        if answers.get(INTERMEDIATE.name) == "no":
            return cls.DISCARDED
        return cls.VALID if answers[HYPOTHESIS.name] == "yes" else cls.INVALID
