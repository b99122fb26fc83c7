"""One label per item from several people's answers, with the quality control of Pais et al., section 2."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from ..errors import InputError
from .study import Judgments, Role, Study
from .tasks import Answers, Item, Task, next_question

MIN_TRUST = 0.7


class Annotator(msgspec.Struct, frozen=True):
    """How much an annotator has done, and how well. `trust` is the share of their gold items answered right."""

    name: str
    judged: int
    gold: int
    trust: float | None
    trusted: bool


@dataclass(frozen=True)
class Consensus:
    """What people made of a task.

    Attributes:
        votes: The trusted annotators' answers on the items that they judged in full.
        labels: The adjudicator's answers, else the gold ones, else the majority's.
        tied: The items that have votes and no label.
        settlers: Who gave gold answers or adjudicated.
    """

    items: Mapping[str, Item]
    annotators: Sequence[Annotator]
    votes: Judgments
    labels: Mapping[str, Answers]
    gold: frozenset[str]
    tied: Sequence[str]
    settlers: Sequence[str]


def complete(judgments: Judgments, items: Mapping[str, Item]) -> Judgments:
    """The judgments less those with a question left open."""
    return {
        judge: {id: answers for id, answers in given.items() if not next_question(items[id], answers)}
        for judge, given in judgments.items()
    }


def majority(item: Item, votes: Sequence[Answers]) -> Answers | None:
    """The most common answer to each question in turn, or None if two answers tie."""
    decided: dict[str, str] = {}
    while question := next_question(item, decided):
        counts = Counter(vote[question.name] for vote in votes if question.name in vote).most_common(2)
        if not counts or (len(counts) == 2 and counts[0][1] == counts[1][1]):
            return None
        decided[question.name] = counts[0][0]
    return decided


def consensus(study: Study, task: Task, min_trust: float = MIN_TRUST) -> Consensus:
    """Combine people's answers. An annotator who has met no gold item is trusted."""
    if not 0 <= min_trust <= 1:
        raise InputError(f"--min-trust is a share from 0 to 1, not {min_trust}.")
    items = study.items(task)
    given, golds, rulings = (
        complete(study.judgments(task, role), items) for role in (Role.annotator, Role.gold, Role.adjudicator)
    )
    gold, ruled = _agreed(golds, items), _agreed(rulings, items)
    annotators = [_scored(name, answers, gold, min_trust) for name, answers in given.items()]
    votes = {annotator.name: given[annotator.name] for annotator in annotators if annotator.trusted}
    labels = _agreed(votes, items) | gold | ruled
    tied = [id for id in items if id not in labels and any(id in answers for answers in votes.values())]
    return Consensus(items, annotators, votes, labels, frozenset(gold), tied, sorted({*golds, *rulings}))


def by_item(judgments: Judgments) -> dict[str, dict[str, Answers]]:
    """The same answers by item, then by judge."""
    turned: dict[str, dict[str, Answers]] = {}
    for judge, given in judgments.items():
        for id, answers in given.items():
            turned.setdefault(id, {})[judge] = answers
    return turned


def _agreed(judgments: Judgments, items: Mapping[str, Item]) -> dict[str, Answers]:
    decided = ((id, majority(items[id], list(votes.values()))) for id, votes in by_item(judgments).items())
    return {id: answers for id, answers in decided if answers}


def _scored(
    name: str, given: Mapping[str, Answers], gold: Mapping[str, Answers], min_trust: float
) -> Annotator:
    right = [given[id] == answers for id, answers in gold.items() if id in given]
    trust = sum(right) / len(right) if right else None
    return Annotator(name, len(given), len(right), trust, trust is None or trust >= min_trust)
