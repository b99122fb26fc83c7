"""Annotation sheets: a table of items with a column for each question."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path

from ..errors import InputError
from ..storage import replacing
from ..text.files import StrPath
from ..text.tables import Row, read_table, write_table
from .tasks import GENERALITY, HYPOTHESIS, INTERMEDIATE, Answers, Item, Question, Task, applicable

MAX_FAULTS = 10

_NOT_PLAIN = re.compile("[^a-z]+")
_NO_ANSWER = frozenset({"", "-", "–", "—", "n/a", "na"})


def write_sheet(path: StrPath, task: Task, rows: Iterable[tuple[Item, Answers]]) -> int:
    """Write items with the answers that they have so far, and return how many there were."""
    columns = ["item", *task.fields, *(question.name for question in task.questions)]
    cells = ({"item": item.id, **task.shown(item), **_cells(item, answers)} for item, answers in rows)
    if Path(path).suffix.lower() != ".xlsx":
        return write_table(path, columns, cells)
    with replacing(Path(path)) as draft:
        count = write_table(draft, columns, cells)
        _lay_out(draft, task)
    return count


def _lay_out(path: Path, task: Task) -> None:
    """Make a workbook fit to work in: whole sentences in view, a list of choices for each answer, and a guide."""
    from openpyxl import load_workbook
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.datavalidation import DataValidation

    book = load_workbook(path)
    sheet, wrapped = book.worksheets[0], Alignment(wrap_text=True, vertical="top")
    choices = {question.name: question.choices for question in task.questions}
    for heading, *cells in sheet.iter_cols():
        letter, name = heading.column_letter, heading.value
        wide = name == "text" or (name == "hypothesis" and task is GENERALITY)
        sheet.column_dimensions[letter].width = 70 if wide else 22
        for cell in cells:
            cell.alignment = wrapped
        if name in choices and cells:
            places = f"{letter}2:{letter}{sheet.max_row}"
            sheet.add_data_validation(
                DataValidation(type="list", formula1=f'"{",".join(choices[name])}"', sqref=places)
            )
    # Whoever fills it in gets the file, and not what the command printed.
    guide = book.create_sheet("how to answer")
    guide.column_dimensions["A"].width = 100
    for line, text in enumerate((task.guide, task.filling, "You may sort whole rows and add columns."), 1):
        guide.cell(line, 1, text).alignment = wrapped
    book.save(path)


def _cells(item: Item, answers: Answers) -> Answers:
    if item.intermediate == item.hypothesis and answers:
        return {INTERMEDIATE.name: answers[HYPOTHESIS.name], **answers}
    return answers


def read_sheet(
    path: StrPath,
    task: Task,
    items: Mapping[str, Item],
    encoding: str | None = None,
    columns: Sequence[str] | None = None,
) -> dict[str, Answers]:
    """The answers in each row of a sheet, by item: none for a row left blank. Bad rows make one error."""
    found: dict[str, Answers] = {}
    lines: dict[str, int] = {}
    faults: list[str] = []
    texts = {item.text for item in items.values()}
    required = ["item", *(question.name for question in task.questions)]
    for row in read_table(path, required, list(task.fields), columns=columns, encoding=encoding):
        try:
            given = {q.name: answer for q in task.questions if (answer := choice(row, q.name, q))}
            if row["item"] and (item := items.get(row["item"].lower())):
                _check_unmoved(row, task, item, texts)
                answers = _answers(row, item, given)
                if answers and found.get(item.id) and found[item.id] != answers:
                    problem = f"item {item.id} has other answers on line {lines[item.id]}."
                    raise row.error(f"{problem} Keep one of the rows.")
                if answers or item.id not in found:
                    found[item.id], lines[item.id] = answers, row.line
            elif row["item"] or given:
                raise row.error(
                    f"the study has no item {row['item']!r} among its {task.name}. "
                    "Is this sheet from another study, or was the item column edited?"
                )
        except InputError as fault:
            faults.append(str(fault))
            if len(faults) > MAX_FAULTS:
                faults[-1] = "Later rows have faults too."
                break
    if faults:
        raise InputError("\n".join([*faults, "Nothing was saved."]))
    return found


def has_answers(path: StrPath, task: Task) -> bool:
    """Whether `path` may be a sheet for `task` with an answer filled in."""
    names = [question.name for question in task.questions]
    try:
        return any(row[name] for row in read_table(path, names) for name in names)
    except InputError as error:
        # A file that is not UTF-8 cannot be shown to be free of answers.
        return isinstance(error.__cause__, UnicodeError)


def choice(row: Row, column: str, question: Question) -> str | None:
    """The answer to `question` in a cell, or None if the cell is blank or has a mark such as `n/a`."""
    text = row[column].lower()
    if text in _NO_ANSWER:
        return None
    if "yes" in question.choices:
        return "yes" if row.flag(column) else "no"
    if text not in question.choices:
        raise row.error(
            f"{column} is {row[column]!r}. Write {', '.join(question.choices)}, or leave it blank."
        )
    return text


def _answers(row: Row, item: Item, given: dict[str, str]) -> Answers:
    if item.intermediate == item.hypothesis and given:
        # No rule was applied, so both columns ask the same. A no in either stands.
        return {HYPOTHESIS.name: "no" if "no" in given.values() else "yes"}
    if list(given) == [HYPOTHESIS.name]:
        raise row.error(
            f"{HYPOTHESIS.name} is filled and {INTERMEDIATE.name} is blank. Fill it, or clear both."
        )
    return applicable(item, given)


def _letters(text: str) -> str:
    return _NOT_PLAIN.sub("", unicodedata.normalize("NFC", text).lower())


def _check_unmoved(row: Row, task: Task, item: Item, texts: Set[str]) -> None:
    """Catch a sheet in which some columns were sorted without the others, whatever else a spreadsheet did."""
    for column, expected in task.shown(item).items():
        letters = _letters(row[column])
        edited = letters and not row[column].startswith("#") and letters != _letters(expected)
        # Only ASCII letters outlast every encoding, and a text in another script has none.
        if edited or (expected == item.text != row[column] and row[column] in texts):
            raise row.error(
                f"the {column} is not that of item {item.id}, which is {expected[:60]!r}. "
                "Was it edited, or was one column sorted without the others?"
            )
