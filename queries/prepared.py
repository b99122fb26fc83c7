"""Users' queries, checked and rewritten once for all the terms that they are asked about.

A client sends the same query again and again with another term in it, and preparing it takes as long as running it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from ..errors import InputError
from ..ontology.vocabulary import TERM
from .guard import check
from .reorder import reordered
from .tokens import with_dots_escaped

_LONGEST = 5000
_SHAPES = 256
_BLANK = "lexentblank"
_BLANKS = re.compile(rf"{_BLANK}(\d+)x")
#: A term in an IRI, a prefixed name or a label. Any other term in its place would make the same kind of token.
_TERM = re.compile(
    rf"(?:(?<=<{TERM}[a-z]{{2}}:)[\w.%-]+(?=>))|(?:(?<=\s(?:en|pt):)\w+(?=\s))|(?:(?<=\")\w[\w -]*(?=\"@[a-z]))"
)
#: Without these, no choice of terms can spell SERVICE.
_UNSAFE = re.compile(rf"\\|serv|{_BLANK}", re.IGNORECASE)


def prepare(query: str, langs: Sequence[str]) -> str:
    """The text to run for a query, unless it is refused. `langs` are all the languages of the graph's labels."""
    query = with_dots_escaped(query)
    check(query)
    return reordered(query, langs)


class Preparer:
    """`prepare`, remembering the latest shapes. A term that no query may hold gives text that does not parse."""

    def __init__(self, langs: Sequence[str]) -> None:
        self._langs = langs
        self._prepared = lru_cache(_SHAPES)(lambda shape: prepare(shape, langs))

    def __call__(self, query: str) -> str:
        if len(query) > _LONGEST or _UNSAFE.search(query):
            return prepare(query, self._langs)
        terms: list[str] = []

        def blank(match: re.Match[str]) -> str:
            terms.append(match[0])
            return f"{_BLANK}{len(terms) - 1}x"

        try:
            text = self._prepared(_TERM.sub(blank, query))
        except InputError:
            return prepare(query, self._langs)
        return _BLANKS.sub(lambda match: terms[int(match[1])], text)
