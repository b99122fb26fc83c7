"""A user's query, rewritten so that Oxigraph starts from the term it is about. The results stay the same.

Oxigraph keeps no statistics, so it starts from the first pattern that has a constant. `lx:relation lx:hypo` matches
a quarter of the graph, and `lx:rhs en:water` a hundred rules. Each group of patterns gets these changes:

- Triples that name a term or a text come first, even from behind an OPTIONAL, MINUS or BIND that cannot affect them.
- A FILTER that pins a variable to constants is also stated as VALUES.
- If only a nested group or UNION names a term, it comes first and the triples are joined to it row by row.
- A plain OPTIONAL is evaluated row by row.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ..ontology.vocabulary import PREFIXES, RULE, SENSE, SENSE_PAIR, TERM
from .tokens import Token, tokenise

_CLAUSES = {"OPTIONAL", "MINUS", "FILTER", "BIND", "VALUES", "GRAPH", "LATERAL"}
_PATH_JOINTS = {"/", "|", "^", "!"}
_PATH_ENDINGS = {"*", "+", "?"}
_VAGUE = 3
_ABSOLUTE = re.compile(r"<[A-Za-z][\w+.-]*:")


class _Element(NamedTuple):
    """A triple, a nested group or union, or a clause, whose `kind` is its keyword."""

    kind: str
    tokens: Sequence[Token]


def reordered(query: str, langs: Sequence[str]) -> str:
    """An equivalent of a valid query. `langs` are all the languages that the graph's labels have."""
    tokens = tokenise(query)
    if any(map(_is_risky, _leaves(tokens))):
        return query
    prefixes = PREFIXES | {
        name.text[:-1]: iri.text[1:-1]
        for word, name, iri in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if word.keyword == "PREFIX"
    }
    try:
        return _Rewriter(prefixes, langs).outside(tokens)
    except (IndexError, ValueError):
        # Oxigraph accepts some spellings that the standard's tokens do not cover, such as `FILTERbound(?x)`.
        return query


def _is_risky(leaf: Token) -> bool:
    """Whether a token shows that the query must run as written.

    Labelled blank nodes are scoped to their block, RDF 1.2 has brackets that the tokeniser does not pair, and it
    takes comparisons such as `?a<2&&?b>0` for an IRI, which hides their variables, brackets and quotes.
    """
    if leaf.kind == "iri":
        return not _ABSOLUTE.match(leaf.text)
    return leaf.kind == "unclosed" or leaf.text.startswith("_:") or leaf.keyword in ("<<", "~", "BASE")


def _leaves(tokens: Iterable[Token]) -> list[Token]:
    return [leaf for token in tokens for leaf in token.leaves()]


def _variables(tokens: Iterable[Token]) -> set[str]:
    return {leaf.text[1:] for leaf in _leaves(tokens) if leaf.kind == "variable"}


def _text(tokens: Iterable[object]) -> str:
    """Tokens as they were spaced, and other pieces with a space before each."""
    return "".join(str(token) if isinstance(token, Token) else f" {token}" for token in tokens)


def _spaced(tokens: Sequence[Token]) -> list[Token]:
    return [tokens[0]._replace(lead=" "), *tokens[1:]]


def _split(tokens: Iterable[Token], mark: str) -> list[list[Token]]:
    return [list(run) for is_mark, run in groupby(tokens, lambda token: token.keyword == mark) if not is_mark]


def _elements(tokens: Sequence[Token]) -> Iterator[_Element]:
    start = 0
    while start < len(tokens):
        first, end = tokens[start], start + 1
        if first.kind == "{":
            while end < len(tokens) and tokens[end].keyword == "UNION":
                end += 2
            yield _Element("group", tokens[start:end])
        elif first.keyword in _CLAUSES:
            last = ("(", "{") if first.keyword in ("FILTER", "BIND") else ("{",)
            while tokens[end - 1].kind not in last:
                end += 1
            yield _Element(first.keyword, tokens[start:end])
        elif first.keyword != ".":
            while (
                end < len(tokens) and tokens[end].kind != "{" and tokens[end].keyword not in {".", *_CLAUSES}
            ):
                end += 1
            yield from _triples(tokens[start:end])
        start = end


def _triples(statement: Sequence[Token]) -> Iterator[_Element]:
    """A statement's triples, without `;` and `,`. One whose subject is written in brackets stays whole."""
    if any(leaf.kind == "word" and leaf.keyword not in ("A", "TRUE", "FALSE") for leaf in _leaves(statement)):
        raise ValueError("not a triple")
    subject, *rest = statement
    if subject.kind not in ("variable", "iri", "name"):
        yield _Element("triple", statement)
        return
    for clause in _split(rest, ";"):
        end = 1
        while clause[end - 1].keyword in _PATH_JOINTS or clause[end].keyword in _PATH_JOINTS | _PATH_ENDINGS:
            end += 1
        for value in _split(clause[end:], ","):
            yield _Element("triple", [subject, *_spaced(clause[:end]), *_spaced(value)])


class _Rewriter:
    def __init__(self, prefixes: dict[str, str], langs: Sequence[str]) -> None:
        self._prefixes, self._langs = prefixes, langs

    def outside(self, tokens: Sequence[Token]) -> str:
        """A query or subquery, of which only the first group that is no template holds patterns."""
        parts: list[object] = list(tokens)
        for place, token in enumerate(tokens):
            if token.keyword == "VALUES":
                break
            if token.kind == "{" and tokens[place - 1].keyword != "CONSTRUCT":
                parts[place] = self._group(token)
                break
        return _text(parts)

    def _group(self, group: Token) -> str:
        if group.inside and group.inside[0].keyword == "SELECT":
            return f"{{ {self.outside(group.inside)} }}"
        filters, head, tail = self._arranged(_elements(group.inside))
        triples = sorted((element for element in head if element.kind == "triple"), key=self._vagueness)
        others = sorted((element for element in head if element.kind != "triple"), key=self._vagueness)
        pinned = [values for element in filters for values in self._pins(element.tokens[1:], triples)]
        if others and triples and self._vagueness(others[0]) < min(_VAGUE, self._vagueness(triples[0])):
            # To Oxigraph a variable that is already bound is one more constant, so its triples must lead too.
            known = _variables(others[0].tokens)
            triples.sort(key=lambda triple: known.isdisjoint(_variables(triple.tokens)))
            start = [self._written(others.pop(0)), "LATERAL {", *map(self._written, triples), "}"]
        else:
            start = [*map(self._written, triples)]
        return f"{{ {_text([*pinned, *start, *map(self._written, [*others, *tail, *filters])])} }}"

    @staticmethod
    def _arranged(elements: Iterable[_Element]) -> tuple[list[_Element], list[_Element], list[_Element]]:
        """The filters, the elements that may be joined in any order, and those that must follow in theirs."""
        filters: list[_Element] = []
        head: list[_Element] = []
        tail: list[_Element] = []
        bound: set[str] = set()
        uncertain: set[str] = set()
        for element in elements:
            variables = _variables(element.tokens)
            joins = element.kind in ("triple", "group", "VALUES")
            # A triple that shares no variable with the head would multiply the rows that the tail must see.
            free = element.kind == "triple" and not variables & uncertain and bool(variables & bound)
            if element.kind == "FILTER":
                filters.append(element)
            elif (joins and not tail) or free:
                head.append(element)
                bound |= variables if element.kind == "triple" else set()
            else:
                tail.append(element)
                uncertain |= variables - bound
        return filters, head, tail

    def _written(self, element: _Element) -> str:
        if element.kind == "triple":
            return f"{_text(element.tokens)} ."
        if element.kind not in ("group", "OPTIONAL", "MINUS"):
            return _text(element.tokens)
        if element.kind == "OPTIONAL" and self._is_plain(element.tokens[1]):
            return f"LATERAL {{ {_text(element.tokens)} }}"
        return _text(self._group(token) if token.kind == "{" else token for token in element.tokens)

    @staticmethod
    def _is_plain(group: Token) -> bool:
        """Whether a group is triples and filters only."""
        keywords = {leaf.keyword for leaf in group.leaves()}
        return not keywords & {"SELECT", "EXISTS"} and all(
            element.kind in ("triple", "FILTER") for element in _elements(group.inside)
        )

    def _iri(self, token: Token) -> str:
        if token.kind == "name":
            prefix, _, local = token.text.partition(":")
            return self._prefixes.get(prefix, "") + local.replace("\\", "")
        return token.text[1:-1] if token.kind == "iri" else ""

    def _vagueness(self, element: _Element) -> int:
        """Low for an element that few rules can match."""
        for leaf in _leaves(element.tokens):
            if self._iri(leaf).startswith((TERM, RULE, SENSE, SENSE_PAIR)):
                return 1
            if leaf.kind == "literal" and len(leaf.text) > len('"n"'):
                return 2
        return _VAGUE

    def _pins(self, condition: Sequence[Token], triples: Sequence[_Element]) -> Iterator[str]:
        """VALUES for each variable of `triples` that a condition allows only some constants for."""
        while len(condition) == 1 and condition[0].kind == "(":
            condition = condition[0].inside
        if len(_split(condition, "||")) == 1 and len(parts := _split(condition, "&&")) > 1:
            for part in parts:
                yield from self._pins(part, triples)
            return
        choices = [self._choice(part, triples) for part in _split(condition, "||")]
        names = {name for name, _ in choices}
        if len(names) == 1 and names <= _variables(token for triple in triples for token in triple.tokens):
            constants = _text(constant for _, constants in choices for constant in constants)
            yield f"{{ SELECT DISTINCT ?{min(names)} {{ VALUES ?{min(names)} {{ {constants} }} }} }}"

    def _choice(self, test: Sequence[Token], triples: Sequence[_Element]) -> tuple[str, list[str]]:
        """The variable and the constants of `?x = C`, `C = ?x` or `?x IN (C, ...)`; no variable for other tests."""
        if len(sides := _split(test, "=")) == 2:
            subject, values = (sides[0], sides[1:]) if _variables(sides[0]) else (sides[1], sides[:1])
        elif len(sides := _split(test, "IN")) == 2 and len(sides[1]) == 1:
            subject, values = sides[0], _split(sides[1][0].inside, ",")
        else:
            return "", []
        if not values or any(len(value) != 1 for value in values):
            return "", []
        constants = [value[0] for value in values]
        match subject:
            case [Token("variable", name)] if all(self._is_term(constant) for constant in constants):
                return name[1:], list(map(str, constants))
            case [Token("word") as word, Token("(", _, [Token("variable", name)])] if (
                word.keyword == "STR"
                and all(constant.kind == "literal" and constant.text[-1] in "\"'" for constant in constants)
                and any(self._is_label(name, triple) for triple in triples)
            ):
                tags = ["", *(f"@{lang}" for lang in self._langs)]
                return name[1:], [f"{constant}{tag}" for constant in constants for tag in tags]
        return "", []

    def _is_term(self, constant: Token) -> bool:
        """Whether a constant is selective, and equal only to itself, as `1` and `1.0` are not."""
        if constant.kind == "literal":
            return constant.text[-1] not in "\"'"
        return self._vagueness(_Element("triple", [constant])) == 1

    def _is_label(self, variable: str, triple: _Element) -> bool:
        *path, last, value = triple.tokens[1:] if len(triple.tokens) > 2 else [Token(""), Token("")]
        return (
            value.text == variable
            and self._iri(last) == f"{PREFIXES['rdfs']}label"
            and all(step.kind in ("iri", "name") or step.keyword == "/" for step in path)
        )
