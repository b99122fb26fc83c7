"""Reading JSON Lines, and a JSON array of objects, as a table."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import TextIO

from ..errors import InputError
from .files import MAX_LINE, StrPath, bounded_lines
from .table_rows import Layout, Row, Wanted, shown

_CHUNK = 1 << 16
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def json_rows(file: TextIO, first: str, line: int, wanted: Wanted) -> Iterator[Row]:
    """The rows of a JSON file, of which `first`, at `line`, has been read."""
    path = wanted.path
    # Numbers stay as they were typed, so that the term 1.10 is not 1.1.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    if first.lstrip().startswith("["):
        values = _array_values(decoder, file, first.lstrip()[1:], line, path)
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
    decoder: json.JSONDecoder, file: TextIO, text: str, line: int, path: StrPath
) -> Iterator[tuple[int, object]]:
    """The items of an array whose opening bracket has been read, holding little more than one in memory."""
    at = 0

    def read_more() -> bool:
        nonlocal text, at
        more = file.read(max(_CHUNK, len(text) - at))
        text, at = text[at:] + more, 0
        return bool(more)

    def advance(end: int) -> None:
        nonlocal at, line
        line += text.count("\n", at, end)
        at = end

    def next_character() -> str:
        while True:
            if space := _SPACE.match(text, at):
                advance(space.end())
            if at < len(text) or not read_more():
                return text[at : at + 1]

    while next_character() != "]":
        try:
            value, end = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            where = line + text.count("\n", at, error.pos)
            if len(text) - at <= MAX_LINE and read_more():
                continue
            raise _invalid(path, where, error) from None
        except RecursionError as error:
            raise _invalid(path, line, error) from None
        yield line, value
        advance(end)
        if (following := next_character()) == ",":
            at += 1
        elif following != "]":
            raise _invalid(path, line, json.JSONDecodeError("Expecting ',' or ']'", text, at))
    at += 1
    if next_character():
        raise _invalid(path, line, json.JSONDecodeError("Extra data", text, at))
