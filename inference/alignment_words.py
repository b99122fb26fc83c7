"""A sentence as the words that are aligned, each with its polarity."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from unicodedata import category, normalize

from ..errors import InputError
from ..text.lemmas import Analyzer, Token, fold
from ..text.stopwords import function_word_test
from .polarity import Mark, Operator, compose
from .polarity_operators import DOWN, word_set
from .polarity_order import order_operators
from .polarity_tree import tree_operators

if TYPE_CHECKING:
    from ..text.parsing import Parse

MAX_WORDS = 1000
"""The most words in one side of a pair. The work grows with the product of the two lengths."""

MAX_TERM_WORDS = 4

#: Indefinite pronouns and determiners, which lists of function words tend to lack.
_INDEFINITES = {
    "en": word_set("one something anyone anybody anything another"),
    "pt": word_set("é ser algo alguém algum alguma alguns algumas outro outra"),
    "es": word_set("ser algo alguien algún alguno alguna algunos algunas"),
}

#: In capitals, these are no pronouns.
_ACRONYMS = word_set("US IT WHO")
_DISJUNCTIONS = word_set("or nor ou")
#: Forms of English verbs that a dictionary takes for words of their own.
_PAST = {
    "bent": "bend", "bit": "bite", "bore": "bear", "broke": "break", "drunk": "drink", "felt": "feel",
    "left": "leave", "rose": "rise", "shot": "shoot", "thought": "think", "won": "win",
}  # fmt: skip

Span = tuple[int, ...]
"""The places of consecutive words."""


def checked_tokens(text: str, analyzer: Analyzer) -> list[Token]:
    """The words of one side of a pair."""
    if len(text) > 100 * MAX_WORDS or len(tokens := analyzer.tokens(text)) > MAX_WORDS:
        raise InputError(
            f"The text {text[:30]!r}... is over the limit of {MAX_WORDS:,} words. Compare single sentences."
        )
    return tokens


@dataclass(frozen=True)
class Sentence:
    """A text, and columns with one entry a word.

    Attributes:
        words: In lower case.
        content: Whether each is more than an article, pronoun, preposition or the like.
        operators: With their places and scopes counted in words.
        nodes: Each word's token in `parse`, if the text was parsed.
    """

    text: str
    tokens: list[Token]
    words: list[str]
    lemmas: list[str]
    content: list[bool]
    operators: list[Operator]
    marks: list[Mark]
    parse: "Parse | None" = None
    nodes: tuple[int, ...] = ()

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def content_lemmas(self) -> list[str]:
        return [lemma for lemma, kept in zip(self.lemmas, self.content, strict=True) if kept]

    def is_alternative(self, span: Span) -> bool:
        """Whether some words are one side of a disjunction, so that their phrase is broader with them."""
        return self.words[span[0]] in _DISJUNCTIONS or self.words[span[-1]] in _DISJUNCTIONS

    def is_condition(self, span: Span) -> bool:
        """Whether some words are a clause without which the rest would hold in more cases."""
        return self.words[span[0]] == "unless" or any(
            (found.at, found.word, found.effect) == (span[0], "if", DOWN) for found in self.operators
        )

    def written(self, span: Span) -> str:
        """Some words as the text has them."""
        return self.text[self.tokens[span[0]].start : self.tokens[span[-1]].end] if span else ""

    def spellings(self, span: Span) -> list[str]:
        """The terms that some words may be an occurrence of: as written, or with the first or last as a lemma."""
        first, last = span[0], span[-1]
        if first == last:
            word, lemma = self.words[first], self.lemmas[first]
            verbs = _verbs(word) if word == lemma else []
            return list(dict.fromkeys([lemma, word, normalize("NFC", self.tokens[first].text), *verbs]))
        words = self.words[first : last + 1]
        variants = words, [*words[:-1], self.lemmas[last]], [self.lemmas[first], *words[1:]]
        joints = " -" if "-" in self.written(span) else " "
        return list(dict.fromkeys([*(j.join(v) for v in variants for j in joints), self.written(span)]))

    def phrases(self, at: int) -> list[Span]:
        """The runs of words around one that could be a multiword term."""
        return [
            tuple(range(start, end))
            for start in range(max(at - MAX_TERM_WORDS + 1, 0), at + 1)
            for end in range(max(at + 1, start + 2), min(start + MAX_TERM_WORDS, len(self)) + 1)
            if self.content[start]
            and (self.content[end - 1] or end - start == 2)
            and not any(token.gap for token in self.tokens[start + 1 : end])
        ]


def _verbs(word: str) -> list[str]:
    """The verb that an English word such as *cutting* or *rose* may be a form of, although it is also a noun."""
    if word in _PAST:
        return [_PAST[word]]
    stem = word.removesuffix("ing")
    if stem == word or len(stem) < 4:
        return []
    return [stem, stem[:-1] if stem[-1] == stem[-2] else stem + "e"]


def _is_signed(text: str, token: Token) -> bool:
    """Whether a number has a minus or a currency before it, which the analyzer takes for punctuation."""
    at = token.start - 1
    if at < 0 or not token.text[0].isdigit():
        return False
    return category(text[at]) == "Sc" or (text[at] in "-−" and text[at - 1 : at] in ("", " ", "("))


def read_sentence(text: str, analyzer: Analyzer, parse: "Parse | None" = None) -> Sentence:
    """Cut a text into words, with polarity from its parse if there is one, and else from word order."""
    tokens = checked_tokens(text, analyzer)
    words = [fold(token.text) for token in tokens]
    is_function_word = function_word_test(analyzer.base_lang)
    indefinites = _INDEFINITES.get(analyzer.base_lang, frozenset())
    lemmas = [token.lemma for token in tokens]
    nodes: tuple[int, ...] = ()
    # A short sentence's only verb is often taken for a noun, as in "not all dogs bark". Such a tree misleads.
    if parse is not None and {"VERB", "AUX"}.isdisjoint(parse.pos):
        parse = None
    if parse is None:
        operators = order_operators(tokens, analyzer.base_lang)
    else:
        nodes = tuple(bisect_right(parse.starts, token.start) - 1 for token in tokens)
        # Only the context tells that "bit" is a form of "bite".
        for at, node in enumerate(nodes):
            if parse.pos[node] == "VERB" and parse.forms[node] == tokens[at].text:
                lemmas[at] = fold(parse.lemmas[node])
        operators = [
            found._replace(
                at=max(bisect_right(nodes, found.at) - 1, 0),
                scope=frozenset(at for at, node in enumerate(nodes) if node in found.scope),
            )
            for found in tree_operators(parse)
        ]
    for at, token in enumerate(tokens):
        if _is_signed(text, token):
            words[at] = lemmas[at] = text[token.start - 1 : token.end]
            tokens[at] = token._replace(text=words[at], lemma=words[at], start=token.start - 1)
    return Sentence(
        text,
        tokens,
        words,
        lemmas,
        [
            not (is_function_word(word) or word in indefinites or token.lemma in indefinites)
            or (token.text in _ACRONYMS and not text.isupper())
            for word, token in zip(words, tokens, strict=True)
        ],
        operators,
        compose(operators, len(tokens)),
        parse,
        nodes,
    )
