"""Sentence pairs to be labelled by generality, as in Pais et al., section 2, and the labelled sets that result."""

import unicodedata
from collections.abc import Sequence

from ..errors import InputError
from ..text.files import StrPath
from ..text.tables import read_table
from .consensus import Consensus, by_item
from .sheets import choice
from .tasks import GENERALITY, PAIR_KIND, Answers, Item, Task


def read_sentence_pairs(
    path: StrPath, columns: Sequence[str] | None = None, encoding: str | None = None
) -> tuple[list[Item], dict[str, Answers]]:
    """The distinct pairs in the columns `text` and `hypothesis`, and the answers in the column `gold`, if any."""
    items: dict[str, Item] = {}
    gold: dict[str, Answers] = {}
    for row in read_table(path, ["text", "hypothesis"], ["gold"], columns=columns, encoding=encoding):
        if not row["text"] or not row["hypothesis"]:
            raise row.error("a pair needs both a text and a hypothesis. Fill the row, or remove it.")
        item = Item.of(GENERALITY, _plain(row["text"]), _plain(row["hypothesis"]))
        items[item.id] = item
        if label := choice(row, "gold", PAIR_KIND):
            answers = {PAIR_KIND.name: label}
            if gold.setdefault(item.id, answers) != answers:
                raise row.error("an earlier row gives this pair another gold label. Keep one of them.")
    if not items:
        raise InputError.at(path, None, "no pairs under the header.")
    return list(items.values()), gold


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def labelled_rows(task: Task, people: Consensus, everything: bool = False) -> list[dict[str, object]]:
    """Each item that has a label, with the number of trusted votes and the share of them that agree.

    Pairs that do not entail are no cases of generality or of its absence, so only `everything` keeps them.
    """
    votes = by_item(people.votes)
    rows: list[dict[str, object]] = []
    for id, label in sorted(people.labels.items()):
        row: dict[str, object] = {"item": id, **task.shown(people.items[id])}
        row |= {question.name: label.get(question.name) for question in task.questions}
        if task is GENERALITY:
            if label[PAIR_KIND.name] == "other" and not everything:
                continue
            row["generality"] = label[PAIR_KIND.name] == "generality"
        cast = list(votes.get(id, {}).values())
        rows.append(row | {"votes": len(cast), "support": cast.count(label) / len(cast) if cast else None})
    return rows
