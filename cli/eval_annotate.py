"""`lexent eval annotate`: judging items in the terminal."""

import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from .common import note, printable, workspace
from .eval_options import AnnotatorName, Limit, MinTrust, RoleOption, StudyName, TaskOption

if TYPE_CHECKING:
    from ..evaluation.annotation import Card, Desk
    from ..evaluation.tasks import Question

_MOVES = ("skip", "back", "quit")


def annotate(
    ctx: typer.Context,
    study: StudyName,
    annotator: AnnotatorName,
    task: TaskOption = None,
    role: RoleOption = "annotator",
    item: Annotated[str | None, typer.Option(help="Answer this one item again.")] = None,
    limit: Limit = None,
    min_trust: MinTrust = 0.7,
) -> None:
    """Judge items in the terminal. Each answer is saved at once."""
    desk = workspace(ctx).eval.desk(study, annotator, task=task, role=role, min_trust=min_trust)
    queue = [item] if item else [card.item.id for card in desk.pending(limit)]
    if queue:
        print(textwrap.fill(desk.task.guide, 100))
    place, again = 0, bool(item)
    while place < len(queue):
        card = desk.card(queue[place])
        move = _put(desk, card, f"{place + 1} of {len(queue)}", again) if again or card.question else None
        if move == "quit":
            break
        again = move == "back"
        # Going back from a second question means changing the answer to the first.
        begun = bool(desk.card(card.item.id).answers) and desk.card(card.item.id).question is not None
        place = max(place - (not begun), 0) if again else place + 1
    cards = desk.cards()
    note(f"{desk.annotator} has judged {sum(not card.question for card in cards):,} of {len(cards):,} items.")


def _put(desk: "Desk", card: "Card", position: str, again: bool) -> str | None:
    """Ask an item's open questions, or `again` all of them. Returns the move that cut it short, if any."""
    item = card.item
    print(f"\n[{position}] {item.id}")
    for column, text in desk.task.shown(item).items():
        if column == "text" or (column == "hypothesis" and not item.intermediate):
            print(
                textwrap.fill(printable(text), 100, initial_indent=f"  {column}: ", subsequent_indent="    ")
            )
    for question in desk.task.questions:
        if question in card.questions and (again or question == card.question):
            earlier = f" (was {card.answers[question.name]})" if question.name in card.answers else ""
            reply = _reply(question, printable(question.wording(item)) + earlier)
            if reply in _MOVES:
                return reply
            card = desk.answer(item.id, question.name, reply)
    return None


def _reply(question: "Question", wording: str) -> str:
    """The choice or move that the annotator types: its name, the start of it, or a choice's number."""
    options = (*question.choices, *_MOVES)
    numbered = len(question.choices) > 2
    numbers = {str(number): choice for number, choice in enumerate(question.choices, 1)} if numbered else {}
    menu = ", ".join([f"{number} {choice}" for number, choice in numbers.items()] or ["(y)es", "(n)o"])
    while True:
        try:
            typed = input(f"{wording} {menu}, (s)kip, (b)ack, (q)uit: ").strip().lower()
        except (EOFError, KeyboardInterrupt):
            print()
            return "quit"
        fitting = [option for option in options if option.startswith(numbers.get(typed, typed))]
        if len(fitting) == 1:
            return fitting[0]
