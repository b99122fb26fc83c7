"""Reading JSON Lines, and a JSON array of objects, as a table."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TextIO

from ..errors import InputError
from .files import MAX_LINE, StrPath, too_long
from .table_rows import Layout, Row, Wanted, shown

_OPENING = re.compile(r"\s*\[\s*")
_COMMA = re.compile(r"\s*,\s*")
_CLOSING = re.compile(r"\s*\]\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_rows(file: TextIO, first: str, lines: Iterator[str], line: int, wanted: Wanted) -> Iterator[Row]:
    """The rows of a JSON file, of which `first`, at `line`, has been read. `lines` are the file's from there on."""
    path = wanted.path
    # Numbers stay as they were typed, so that the term 1.10 is not 1.1.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    if first.lstrip().startswith("["):
        values = _array_values(decoder, first, file, line, path)
    else:
        values = _line_values(decoder, lines, line, path)

    @lru_cache(maxsize=256)
    def plan(keys: tuple[str, ...]) -> tuple[Layout, list[str]]:
        if lacking := wanted.lacking(keys):
            problem = f"the object has no key {shown(lacking)}. Its keys are: {shown(keys) or 'none'}."
            raise InputError.at(path, line, problem)
        index = wanted.index(keys, line)
        present = {name: keys[place] for name, place in index.items() if place >= 0}
        return Layout(path, index | {name: n for n, name in enumerate(present)}), list(present.values())

    for line, value in values:
        if not isinstance(value, dict):
            raise InputError.at(path, line, f"expected an object with the keys {shown(wanted.required)}.")
        layout, keys = plan(tuple(value))
        cells = [
            cell if type(cell := value[key]) is str and cell.isascii() else _text(cell, key, path, line)
            for key in keys
        ]
        cells.append("")
        yield Row(layout, line, cells)


def _text(value: object, key: str, path: StrPath, line: int) -> str:
    match value:
        case str() if _SURROGATE.search(value):
            raise InputError.at(path, line, f"{key!r} holds half of a \\u surrogate pair. Mend or remove it.")
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case list() if not any(isinstance(item, list) for item in value):
            return "+".join(_text(item, key, path, line) for item in value)
    raise InputError.at(path, line, f"{key!r} is nested. Give it text, a number or a flat list.")


def _invalid(path: StrPath, line: int, error: Exception) -> InputError:
    cause = error.msg if isinstance(error, json.JSONDecodeError) else "nested too deeply"
    return InputError.at(
        path, line, f"not valid JSON ({cause}). Write one object a line, or one array of objects."
    )


def _line_values(
    decoder: json.JSONDecoder, lines: Iterator[str], start: int, path: StrPath
) -> Iterator[tuple[int, object]]:
    for line, text in enumerate(lines, start):
        if text := text.strip():
            try:
                value, end = decoder.raw_decode(text)
                if end < len(text):
                    raise json.JSONDecodeError("Extra data", text, end)
            except (json.JSONDecodeError, RecursionError) as error:
                raise _invalid(path, line, error) from None
            yield line, value


def _array_values(
    decoder: json.JSONDecoder, text: str, file: TextIO, line: int, path: StrPath
) -> Iterator[tuple[int, object]]:
    """The items of an array that starts in `text`, each with its line, through a window that holds any one."""
    begin, end, before, more = 0, 0, _OPENING, text
    try:
        while True:
            while more and len(text) - end < 2 * MAX_LINE:
                line += text.count("\n", begin, end)
                text, begin, end = text[end:] + (more := file.read(MAX_LINE)), 0, 0
            gap = before.match(text, end)
            if closing := _CLOSING.match(text, gap.end() if gap else end):
                if closing.end() == len(text) and not file.read(1):
                    return
                raise json.JSONDecodeError("Extra data", text, closing.end())
            if not gap:
                raise json.JSONDecodeError("Expecting ',' or a final ']'", text, end)
            line += text.count("\n", begin, gap.end())
            begin, before = gap.end(), _COMMA
            value, end = decoder.raw_decode(text, begin)
            if end - begin > MAX_LINE:
                raise too_long(path, line, "object")
            yield line, value
    except json.JSONDecodeError as error:
        if (len(text) if error.msg.startswith("Unterminated") else error.pos) - begin > MAX_LINE:
            raise too_long(path, line, "object") from None
        raise _invalid(path, line + text.count("\n", begin, error.pos), error) from None
    except RecursionError as error:
        raise _invalid(path, line, error) from None
