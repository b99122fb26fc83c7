"""How far judges agree: raw agreement, Cohen's kappa and Krippendorff's alpha."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations

import msgspec

from .consensus import Annotator, Consensus, by_item
from .study import Judgments
from .tasks import Answers, Item, Task


def cohen_kappa(pairs: Sequence[tuple[Hashable, Hashable]]) -> float | None:
    """κ = (observed − chance) / (1 − chance). Undefined when both judges always give the same one answer."""
    first, second = Counter(a for a, _ in pairs), Counter(b for _, b in pairs)
    n = len(pairs)
    observed = n * sum(a == b for a, b in pairs)
    chance = sum(first[answer] * second[answer] for answer in first)
    return (observed - chance) / (n * n - chance) if chance < n * n else None


def krippendorff_alpha(units: Iterable[Sequence[Hashable]]) -> float | None:
    """α = 1 − observed / expected disagreement, for nominal answers. A unit is the answers about one item."""

    def unlike_pairs(answers: Sequence[Hashable]) -> float:
        return (len(answers) ** 2 - sum(n * n for n in Counter(answers).values())) / (len(answers) - 1)

    pairable = [unit for unit in units if len(unit) > 1]
    expected = unlike_pairs([answer for unit in pairable for answer in unit]) if pairable else 0
    return 1 - sum(map(unlike_pairs, pairable)) / expected if expected else None


class Concord(msgspec.Struct, frozen=True):
    """Agreement on one question, over the items on which at least two of `judges` answered it.

    Kappa is given for two judges, and alpha for any number.
    """

    question: str
    judges: tuple[str, ...]
    items: int
    agreement: float
    kappa: float | None
    alpha: float | None


class Disagreement(msgspec.Struct, frozen=True):
    """An item that trusted annotators answered differently. `label` is None until a tie is adjudicated."""

    item: Item
    answers: Mapping[str, Answers]
    label: Answers | None


class Agreement(msgspec.Struct, frozen=True):
    """The quality of a task's labels. `model` compares the model judge with people's consensus."""

    task: str
    annotators: Sequence[Annotator]
    questions: Sequence[Concord]
    model: Sequence[Concord]
    disagreements: Sequence[Disagreement]


def concords(task: Task, judgments: Judgments) -> list[Concord]:
    """Agreement on each question between each two judges, and among all if there are more than two."""
    groups: list[tuple[str, ...]] = list(combinations(judgments, 2))
    if len(judgments) > 2:
        groups.append(tuple(judgments))
    votes = by_item(judgments).values()
    found = []
    for question in task.questions:
        for judges in groups:
            said = ([v[j][question.name] for j in judges if question.name in v.get(j, ())] for v in votes)
            if units := [unit for unit in said if len(unit) > 1]:
                pairs = [pair for unit in units for pair in combinations(unit, 2)]
                raw = sum(a == b for a, b in pairs) / len(pairs)
                kappa = cohen_kappa(pairs) if len(judges) == 2 else None
                found.append(
                    Concord(question.name, judges, len(units), raw, kappa, krippendorff_alpha(units))
                )
    return found


def disagreements(people: Consensus) -> list[Disagreement]:
    """The items on which trusted annotators differ, the unsettled ones first."""
    found = [
        Disagreement(people.items[id], votes, people.labels.get(id))
        for id, votes in sorted(by_item(people.votes).items())
        if any(a != b for a, b in combinations(votes.values(), 2))
    ]
    return sorted(found, key=lambda disagreement: disagreement.label is not None)


def agreement(task: Task, people: Consensus, model: Mapping[str, Answers]) -> Agreement:
    """Agreement among the trusted annotators, and between their consensus and a model's answers."""
    versus = concords(task, {"model": dict(model), "people": dict(people.labels)})
    return Agreement(
        task.name, people.annotators, concords(task, people.votes), versus, disagreements(people)
    )
