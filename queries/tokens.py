"""SPARQL text as tokens nested by their brackets: enough to tell code from text and to move patterns."""

import re
from typing import NamedTuple

from ..errors import InputError

MAX_NESTING = 100
FORMS = frozenset({"SELECT", "ASK", "CONSTRUCT", "DESCRIBE"})

# Beyond ASCII, SPARQL has no punctuation. Its names take much that `\w` does not, such as the vowel signs of Hindi.
_LETTER = r"[^\x00-/:-@\[-^`{-\x7f\s‘’“”„]"
_NAME = rf"(?:{_LETTER}|[-%]|\\.)"
_TOKEN = re.compile(
    r"(?P<space>\s+|#[^\r\n]*)"
    r"|(?P<iri><[^<>\"{}|^`\x00-\x20]*>)"
    r"|(?P<literal>(?:\"\"\"(?:\\.|[^\\])*?\"\"\"|'''(?:\\.|[^\\])*?'''"
    r"|\"(?!\"\")(?:\\.|[^\\\"\r\n])*\"|'(?!'')(?:\\.|[^\\'\r\n])*')(?:@[a-zA-Z0-9-]+)?)"
    # Taking all the rest spares a search for the end from each later quote.
    r"|(?P<unclosed>[\"'].*)"
    rf"|(?P<variable>[?$]{_LETTER}+)"
    rf"|(?P<name>(?:(?!\d){_LETTER}(?:{_LETTER}|[.-]){{0,200}})?:(?:(?:{_NAME}|:)(?:\.*(?:{_NAME}|:))*)?)"
    r"|(?P<number>[+-]?(?:\d+(?:\.\d+)?|\.\d+)(?:\.?[eE][+-]?\d+)?)"
    r"|(?P<word>\w+)"
    r"|(?P<mark>\^\^|&&|\|\||[!<>]=|<<|>>|.)",
    re.DOTALL,
)
_TWO_DOTS = re.compile(r"\.[^\s./<>]{1,200}\.")
_ESCAPE_OR_DOT, _ESCAPED_DOT = re.compile(r"(\\.)|\."), "\\."
_CLOSING = {"{": "}", "(": ")", "[": "]"}


class Token(NamedTuple):
    """A token. A bracket's `kind` is the opening mark, and `inside` is what it encloses.

    `lead` is a space if the token had white space before it. Oxigraph's grammar minds that in places.
    """

    kind: str
    text: str = ""
    inside: tuple["Token", ...] = ()
    lead: str = " "

    @property
    def keyword(self) -> str:
        """A word in upper case, or a mark; empty for other tokens."""
        return self.text.upper() if self.kind in ("word", "mark") else ""

    def leaves(self) -> list["Token"]:
        return [leaf for token in self.inside for leaf in token.leaves()] if self.kind in _CLOSING else [self]

    def __str__(self) -> str:
        if self.kind in _CLOSING:
            return f"{self.lead}{self.kind}{''.join(map(str, self.inside))}{_CLOSING[self.kind]}"
        return self.lead + self.text


def with_dots_escaped(query: str) -> str:
    """The same query in a spelling that Oxigraph reads: it ends a name such as `sense:lake.n.01` at the second dot."""

    def escaped(match: re.Match[str]) -> str:
        prefix, _, local = match[0].partition(":")
        if match.lastgroup != "name" or local.count(".") < 2:
            return match[0]
        return f"{prefix}:{_ESCAPE_OR_DOT.sub(lambda found: found[1] or _ESCAPED_DOT, local)}"

    return _TOKEN.sub(escaped, query) if _TWO_DOTS.search(query) else query


def tokenise(query: str) -> list[Token]:
    """The tokens of a query. A bracket that is never closed takes in the rest."""
    stack: list[tuple[Token, list[Token]]] = [(Token(""), [])]
    lead = ""

    def close() -> None:
        opening, inside = stack.pop()
        stack[-1][1].append(opening._replace(inside=tuple(inside)))

    for match in _TOKEN.finditer(query):
        kind, text = match.lastgroup or "", match[0]
        if text in _CLOSING:
            stack.append((Token(text, lead=lead), []))
            if len(stack) > MAX_NESTING:
                raise InputError(f"The query nests brackets deeper than the limit of {MAX_NESTING}.")
        elif text == _CLOSING.get(stack[-1][0].kind):
            close()
        elif kind != "space":
            stack[-1][1].append(Token(kind, text, lead=lead))
        lead = " " * (kind == "space")
    while len(stack) > 1:
        close()
    return stack[0][1]
