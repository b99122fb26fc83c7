"""The `lexent eval` commands for people's judgments: shares, sheets, agreement and labelled sets."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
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
    workspace,
)
from .eval_annotate import annotate
from .eval_options import (
    AnnotatorName,
    Limit,
    MinTrust,
    RoleOption,
    Seed,
    StudyName,
    TaskOption,
    command,
    emit_structs,
    way_to_settle,
)
from .eval_report import print_table

if TYPE_CHECKING:
    from ..evaluation.agreement import Disagreement
    from ..evaluation.tasks import Answers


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
    note(f"Wrote {counted(rows, 'item')} to {output}.\n{desk.task.guide}\n{desk.task.filling}")
    note(f"Then run: {command(ctx, 'import', study, output, *_whose(annotator, task, role))}")


def _whose(annotator: str, task: str | None, role: str) -> list[str]:
    """The options that open the same desk again."""
    words = ["--annotator", annotator, *(["--task", task] if task else [])]
    return words if role == "annotator" else [*words, "--role", role]


def import_sheet(
    ctx: typer.Context,
    study: StudyName,
    sheet: Annotated[Path, typer.Argument(help="A sheet from eval export, filled in.")],
    annotator: AnnotatorName,
    task: TaskOption = None,
    role: RoleOption = "annotator",
    encoding: EncodingOption = None,
    columns: ColumnsOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Take a sheet of another annotator's items.")
    ] = False,
    format: FormatOption = Format.table,
) -> None:
    """Save a sheet's answers, all or none. It is safe to repeat."""
    desk = workspace(ctx).eval.desk(study, annotator, task=task, role=role)
    done = desk.import_sheet(sheet, encoding=encoding, columns=column_names(columns), force=force)
    emit_structs([done], format)
    whose = _whose(annotator, task, role)
    if done.same_as:
        note(
            f"Every answer in this sheet is {done.same_as}'s too. If it is the wrong file, import the right one "
            f"after: {command(ctx, 'withdraw', study, *whose, '--all')}"
        )
    elif done.blank or done.unfinished:
        rest = command(ctx, "export", study, *whose, "--pending", "-o", "rest.xlsx")
        note(
            f"{counted(done.blank + done.unfinished, 'row')} not judged in full. For a sheet of them: {rest}"
        )


def withdraw(
    ctx: typer.Context,
    study: StudyName,
    annotator: AnnotatorName,
    item: Annotated[str | None, typer.Option(help="The one item to take back.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Take back every item.")] = False,
    task: TaskOption = None,
    role: RoleOption = "annotator",
) -> None:
    """Take back an annotator's answers, as after an import under the wrong name or role."""
    if everything == bool(item):
        raise InputError("Give either --item ID or --all.")
    desk = workspace(ctx).eval.desk(study, annotator, task=task, role=role)
    if item:
        count = int(bool(desk.card(item).answers))
        desk.withdraw(item)
    else:
        count = desk.withdraw_all()
    if not count:
        raise InputError(f"{desk.annotator} has no such answers as {role}. Check --annotator and --role.")
    note(f"Withdrew the answers of {desk.annotator} on {counted(count, 'item')}.")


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
    from ..evaluation.tables import agreement_table, annotators_table

    result = workspace(ctx).eval.agreement(study, task=task, min_trust=min_trust)
    concords = agreement_table([*result.questions, *result.model])
    disputes = list(map(_dispute, result.disagreements))
    if format is Format.json:
        emit_json(result.disagreements if disagreements else result)
    elif disagreements or format is not Format.table:
        emit(disputes if disagreements else concords.rows, format)
    else:
        print_table(concords)
        print_table(annotators_table(result.annotators))
        if disputes:
            print(
                f"Disagreements: {min(len(disputes), 10)} of {len(disputes):,}. --disagreements lists them all."
            )
            emit(disputes[:10], format)
    if tied := sum(dispute.label is None for dispute in result.disagreements):
        note(f"Tied: {tied:,}. {way_to_settle(ctx, study, task)}")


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
    start = command(ctx, "annotate", study, "--annotator", "NAME")
    note(f"The study {study} has {counted(size, 'pair')}. Next: {start}")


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
    "withdraw": withdraw,
    "agreement": agreement,
    "collect": collect,
    "labels": labels,
}
