"""Reading JSON Lines, and a JSON array of objects, as a table."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import TextIO

from ..errors import InputError
from .files import StrPath, bounded_lines
from .table_rows import Layout, Row, Wanted, shown

MAX_ARRAY = 500_000_000
"""The most characters in a JSON array, which is held in memory."""

_OPENING = re.compile(r"\s*\[\s*")
_COMMA = re.compile(r"\s*,\s*")
_CLOSING = re.compile(r"\s*\]\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_rows(file: TextIO, first: str, line: int, wanted: Wanted) -> Iterator[Row]:
    """The rows of a JSON file, of which `first`, at `line`, has been read."""
    path = wanted.path
    # Numbers stay as they were typed, so that the term 1.10 is not 1.1.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    if first.lstrip().startswith("["):
        values = _array_values(decoder, first + file.read(MAX_ARRAY), line, path)
    else:
        values = _line_values(decoder, chain([first], bounded_lines(file, path, line + 1)), line, path)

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
        if text := text.lstrip("\ufeff").strip():
            try:
                value, end = decoder.raw_decode(text)
                if end < len(text):
                    raise json.JSONDecodeError("Extra data", text, end)
            except (json.JSONDecodeError, RecursionError) as error:
                raise _invalid(path, line, error) from None
            yield line, value


def _array_values(
    decoder: json.JSONDecoder, text: str, start: int, path: StrPath
) -> Iterator[tuple[int, object]]:
    """The items of an array, decoded one by one so that each has its line."""
    if len(text) > MAX_ARRAY:
        problem = (
            f"the JSON array has over {MAX_ARRAY:,} characters. Write one object a line, which has no limit."
        )
        raise InputError.at(path, None, problem)
    line, begin, end = start, 0, 0
    try:
        while gap := (_COMMA if end else _OPENING).match(text, end):
            if _CLOSING.fullmatch(text, gap.end()):
                return
            line += text.count("\n", begin, gap.end())
            begin = gap.end()
            value, end = decoder.raw_decode(text, begin)
            yield line, value
        if not _CLOSING.fullmatch(text, end):
            raise json.JSONDecodeError("Expecting ',' or a final ']'", text, end)
    except json.JSONDecodeError as error:
        raise _invalid(path, start + error.lineno - 1, error) from None
    except RecursionError as error:
        raise _invalid(path, line, error) from None
