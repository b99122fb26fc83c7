"""Synonym files of Solr, Elasticsearch and OpenSearch."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, permutations, product
from pathlib import Path
from typing import Annotated

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import UNRATED, Rule
from ..kg.synonyms import SIDES
from ..text.files import bounded_lines, open_text, plain_suffix
from .base import Encoding, LoadEnv

MAX_TERMS = 1000
"""The most terms on one side of a line. Its rules grow with the square of it."""

_PIECE = re.compile(r"\\.?|=>|,|[^\\=,]+|=")
_QUOTED = re.compile(r'(^|,\s*|=>\s*)["“]([^"“”]*)["”](?=\s*(?:,|=>|$))')
_BOOST = re.compile(r"\d+(?:\.\d+)?|\.\d+")
_PROLOG = re.compile(r"s\(\d+,\d+,'")
_MISTYPED_ARROW = re.compile(r"\s(=|==|->|<=>?)\s|=\s>|→|⇒")
_LATE_COMMENT = re.compile(r"(?<!\S)#+\s")
_LINES_NAMED = 20


def load(
    path: Path,
    *,
    env: LoadEnv,
    side: Annotated[
        str | None, "When the file is applied: query or index. One-way lines depend on it."
    ] = None,
    encoding: Encoding = None,
) -> Source:
    """A Solr or Elasticsearch synonym file."""
    if side is not None and side not in SIDES:
        raise InputError.unknown("side", side, SIDES)
    if plain_suffix(path) in (".json", ".yml", ".yaml", ".xml"):
        raise InputError.at(path, None, "synonyms are read from plain text. Copy them out, one rule a line.")
    skipped: Counter[str] = Counter()
    provenance = Provenance(origin=path.name, parameters={"side": side} if side else {})
    return Source(_rules(path, encoding, side, env.lang, skipped), provenance, skipped=skipped)


def _rules(
    path: Path, encoding: str | None, side: str | None, lang: str, skipped: Counter[str]
) -> Iterator[Rule]:
    for line, text in _lines(path, encoding):
        if _PROLOG.match(text):
            raise InputError.at(path, line, "this is WordNet's Prolog format. Use: lexent load wordnet")
        sides = _split(text)
        if len(sides) > 2:
            raise InputError.at(
                path, line, r"more than one '=>'. Split the line, or write \=> inside a term."
            )
        if max(map(len, sides)) > MAX_TERMS:
            raise InputError.at(path, line, f"over {MAX_TERMS:,} terms, which is the limit. Split the line.")
        if problem := _fault(text, sides):
            place = f"line {line}" if len(skipped) < _LINES_NAMED else "a later line"
            skipped[f"{place} {problem}"] += 1
        elif len(sides) == 1:
            yield from (Rule(a, b, "syn", lang=lang) for a, b in permutations(sides[0], 2))
        else:
            matched, added = sides
            for a, b in product(matched, added):
                if a == b:
                    continue
                if a in added and b in matched:
                    yield Rule(a, b, "syn", lang=lang)
                elif side is None:
                    raise _side_needed(path, line, a, b)
                else:
                    lhs, rhs = (b, a) if side == "query" else (a, b)
                    yield Rule(lhs, rhs, lang=lang, prior=added[b])


def _lines(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    with open_text(path, encoding) as file:
        for line, raw in enumerate(bounded_lines(file, path, encoding), 1):
            # As in Solr, a comment starts only in the first column.
            if not raw.startswith(("#", '"# ')) and (text := raw.strip()).strip(","):
                # A spreadsheet's quotes do no harm in Solr, whose analyzer drops them.
                yield line, _QUOTED.sub(r"\1\2", text)


def _split(text: str) -> list[dict[str, float]]:
    """The terms on each side of `=>`, with the prior that a boost such as `lake|0.8` states.

    It stops at a third side, or at one term too many.
    """
    sides: list[dict[str, float]] = [{}]
    pieces: list[str] = []
    for piece in chain((found[0] for found in _PIECE.finditer(text)), ","):
        if piece not in (",", "=>"):
            pieces.append(piece.removeprefix("\\"))
            continue
        term, pieces = " ".join("".join(pieces).split()), []
        word, _, boost = term.rpartition("|")
        if word and _BOOST.fullmatch(boost):
            sides[-1][word.rstrip()] = min(float(boost), 1.0)
        elif term:
            sides[-1][term] = UNRATED
        if piece == "=>":
            sides.append({})
        if len(sides) > 2 or len(sides[-1]) > MAX_TERMS:
            break
    return sides


def _fault(text: str, sides: list[dict[str, float]]) -> str | None:
    if _LATE_COMMENT.search(text):
        return "has a comment that does not start in the first column, which Solr reads as terms"
    if len(sides) == 2:
        return None if all(sides) else "has nothing on one side of '=>'"
    if _MISTYPED_ARROW.search(text) or (len(sides[0]) == 1 and "=" in text):
        return "has '=' or an arrow where '=>' or a comma belongs"
    if len(sides[0]) == 1 and (";" in text or "\t" in text):
        return "has a semicolon or a tab where a comma belongs"
    return "has only one term" if len(sides[0]) < 2 else None


def _side_needed(path: Path, line: int, a: str, b: str) -> InputError:
    return InputError.at(
        path,
        line,
        f"'{a} => {b}' means {b} ⇒ {a} if it is applied to queries, and {a} ⇒ {b} if it is applied to "
        "documents. Say which with --side query or --side index.",
    )
