"""The `lexent eval` commands for people's judgments: the terminal, sheets, agreement and labelled sets."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..plurals import counted
from .common import (
    ColumnsOption,
    EncodingOption,
    Format,
    FormatOption,
    column_names,
    emit,
    emit_json,
    note,
    printable,
    workspace,
)
from .eval_options import MinTrust, Seed, StudyName, TaskOption, emit_structs
from .eval_report import print_table

if TYPE_CHECKING:
    from ..evaluation.agreement import Disagreement
    from ..evaluation.annotation import Card, Desk
    from ..evaluation.tasks import Answers, Question

AnnotatorName = Annotated[str, typer.Option(help="Whose answers these are.")]
RoleOption = Annotated[
    str,
    typer.Option(
        help="annotator; gold, for answers known to be right; adjudicator, to settle ties; or model."
    ),
]
Limit = Annotated[int | None, typer.Option(min=1, help="Only this many items, taken at random.")]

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


def assign(
    ctx: typer.Context,
    study: StudyName,
    annotators: Annotated[list[str], typer.Option("--annotator", help="An annotator. Repeat it.")],
    overlap: Annotated[float, typer.Option(help="The share of the items that everyone judges.")] = 0.2,
    votes: Annotated[int, typer.Option(help="How many annotators judge each of the other items.")] = 1,
    limit: Limit = None,
    task: TaskOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Split the work between annotators. Without a split, each gets every item."""
    shares = workspace(ctx).eval.assign(
        study, annotators, overlap=overlap, votes=votes, limit=limit, task=task
    )
    emit(({"annotator": name, "items": items} for name, items in shares.items()), format)


def export_sheet(
    ctx: typer.Context,
    study: StudyName,
    annotator: AnnotatorName,
    output: Annotated[Path, typer.Option("--output", "-o", help="The sheet: .csv, .tsv, .jsonl or .xlsx.")],
    task: TaskOption = None,
    role: RoleOption = "annotator",
    pending: Annotated[bool, typer.Option("--pending", help="Leave out the items already judged.")] = False,
    limit: Limit = None,
    min_trust: MinTrust = 0.7,
    force: Annotated[bool, typer.Option("--force", help="Overwrite answers that were not imported.")] = False,
) -> None:
    """Write an annotator's items to a sheet, shuffled and blind to the resource."""
    desk = workspace(ctx).eval.desk(study, annotator, task=task, role=role, min_trust=min_trust)
    rows = desk.export_sheet(output, pending=pending, limit=limit, force=force)
    note(f"Wrote {counted(rows, 'item')} to {output}.\n{desk.task.guide}")
    if len(desk.task.questions) > 1:
        note("Fill in entails_hypothesis only after a yes to entails_intermediate.")


def import_sheet(
    ctx: typer.Context,
    study: StudyName,
    sheet: Annotated[Path, typer.Argument(help="A sheet from eval export, filled in.")],
    annotator: AnnotatorName,
    task: TaskOption = None,
    role: RoleOption = "annotator",
    encoding: EncodingOption = None,
    columns: ColumnsOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Save a sheet's answers, all or none. It is safe to repeat."""
    desk = workspace(ctx).eval.desk(study, annotator, task=task, role=role)
    emit_structs([desk.import_sheet(sheet, encoding, column_names(columns))], format)


def agreement(
    ctx: typer.Context,
    study: StudyName,
    task: TaskOption = None,
    disagreements: Annotated[
        bool, typer.Option("--disagreements", help="Print only the disputed items.")
    ] = False,
    min_trust: MinTrust = 0.7,
    format: FormatOption = Format.table,
) -> None:
    """Show kappa, alpha and raw agreement, each annotator's trust, and the disputed items."""
    import msgspec

    from ..evaluation.tables import Table, concord_rows

    result = workspace(ctx).eval.agreement(study, task=task, min_trust=min_trust)
    concords = concord_rows([*result.questions, *result.model])
    disputes = list(map(_dispute, result.disagreements))
    if format is Format.json:
        emit_json(result.disagreements if disagreements else result)
    elif disagreements or format is not Format.table:
        emit(disputes if disagreements else concords, format)
    else:
        print_table(
            Table("agreement", "Agreement", concords, "A dash: undefined, or not for this many judges.")
        )
        print_table(Table("annotators", "Annotators", msgspec.to_builtins(result.annotators)))
        if disputes:
            print(f"Disagreements: {min(len(disputes), 10)} of {len(disputes):,}")
            emit(disputes[:10], format)
    if tied := sum(dispute.label is None for dispute in result.disagreements):
        option = f" --task {task}" if task else ""
        note(
            f"Tied: {tied:,}. To settle: lexent eval annotate {study} --annotator NAME --role adjudicator{option}"
        )


def _dispute(dispute: "Disagreement") -> dict[str, object]:
    def said(answers: "Answers") -> str:
        return "/".join(answers.values())

    item = dispute.item
    return {
        "item": item.id,
        "answers": "; ".join(f"{name}: {said(answers)}" for name, answers in dispute.answers.items()),
        "label": dispute.label and said(dispute.label),
        **({"intermediate": item.intermediate} if item.intermediate else {}),
        "hypothesis": item.hypothesis,
        "text": item.text,
    }


def collect(
    ctx: typer.Context,
    study: StudyName,
    file: Annotated[
        Path, typer.Argument(help="A table with the columns text, hypothesis and, optionally, gold.")
    ],
    seed: Seed = 0,
    columns: ColumnsOption = None,
    encoding: EncodingOption = None,
) -> None:
    """Start a study in which people label sentence pairs as generality, entailment or other."""
    size = workspace(ctx).eval.collect(
        study, file, columns=column_names(columns), encoding=encoding, seed=seed
    )
    note(
        f"The study {study} has {counted(size, 'pair')}. Next: lexent eval annotate {study} --annotator NAME"
    )


def labels(
    ctx: typer.Context,
    study: StudyName,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write them to this file.")] = None,
    task: TaskOption = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Keep the sentence pairs labelled other.")
    ] = False,
    min_trust: MinTrust = 0.7,
    format: FormatOption = Format.table,
) -> None:
    """Give the labels that people agreed on, as a data set."""
    from ..errors import InputError
    from ..text.tables import write_table

    rows = workspace(ctx).eval.labels(study, task=task, min_trust=min_trust, everything=everything)
    if not rows:
        raise InputError(
            f"People have agreed on no labels yet. Run: lexent eval annotate {study} --annotator NAME"
        )
    if output:
        note(f"Wrote {counted(write_table(output, list(rows[0]), rows), 'labelled item')} to {output}.")
    else:
        emit(rows, format)


COMMANDS: dict[str, Callable[..., None]] = {
    "annotate": annotate,
    "assign": assign,
    "export": export_sheet,
    "import": import_sheet,
    "agreement": agreement,
    "collect": collect,
    "labels": labels,
}
