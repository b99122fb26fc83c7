"""Step 4 of Mirkin et al. by a model: ask each distinct question once, and keep every score as it comes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

import msgspec

from ..progress import SILENT, Progress
from .consensus import complete
from .study import Role, Study
from .tasks import APPLICATIONS, Answers, Item, next_question, phrase

Pair = tuple[str, str]
"""A text, and a phrase that it may entail."""


class Judge(Protocol):
    """A model that scores entailment. A score of at least `threshold` is a yes."""

    @property
    def name(self) -> str:
        """All that decides its scores, in words for a report. Scores are kept under this name."""

    @property
    def threshold(self) -> float:
        """The least score that is a yes."""

    def scores(self, pairs: Sequence[Pair]) -> Iterator[Mapping[Pair, float]]:
        """Score every pair from 0 to 1, in any order, a few at a time."""


class Judged(msgspec.Struct, frozen=True):
    """What a run of a judge did. `asked` leaves out the questions that it had answered before."""

    judge: str
    items: int
    asked: int


def question_range(items: Iterable[Item]) -> tuple[int, int]:
    """The fewest and the most distinct questions that judging the items can take."""
    items = list(items)
    first = {(item.text, item.intermediate) for item in items}
    return len(first), len(first | {(item.text, item.hypothesis) for item in items})


def judge_study(study: Study, judge: Judge, progress: Progress = SILENT) -> Judged:
    """Have `judge` answer what it has not yet, and make it the model that the study reports on."""
    items = study.items(APPLICATIONS)
    scores = study.scores(judge.name)
    answers: dict[str, dict[str, str]] = {id: {} for id in items}
    asked = 0
    for turn in ("first", "second"):
        open_questions = [(i, q) for i in items.values() if (q := next_question(i, answers[i.id]))]
        pairs = dict.fromkeys((item.text, phrase(item, question)) for item, question in open_questions)
        if new := [pair for pair in pairs if pair not in scores]:
            with progress.task(f"Judging the {turn} question", len(new), "questions") as advance:
                for batch in judge.scores(new):
                    study.save_scores(judge.name, batch)
                    scores.update(batch)
                    advance(len(batch))
            asked += len(new)
        for item, question in open_questions:
            yes = scores[item.text, phrase(item, question)] >= judge.threshold
            answers[item.id][question.name] = "yes" if yes else "no"
    name = f"{judge.name}, threshold {judge.threshold:g}"
    study.save(name, Role.model, answers)
    return Judged(name, len(items), asked)


def model_answers(study: Study, items: Mapping[str, Item]) -> tuple[str | None, Mapping[str, Answers]]:
    """The name of the model that judged last, and its answers on the items that it judged in full."""
    name = study.document("model", str)
    answers = complete(study.judgments(APPLICATIONS, Role.model), items).get(name or "", {})
    return name if answers else None, answers
