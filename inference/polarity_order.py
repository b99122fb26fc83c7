"""Operators and their scopes from word order alone: for text with no parse, and in languages with no parser.

An operator reaches to the end of its clause. That is right for simple sentences. It knows no generics.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..text.lemmas import Gap, Token, fold
from . import polarity_operators as english
from .polarity_operators import DOWN, UP, Kind, Operator, Quantifier, word_set


class _Grammar(NamedTuple):
    """The closed classes of a language that open or end a scope."""

    negations: frozenset[str]
    without: frozenset[str]
    conditions: frozenset[str]
    universals: frozenset[str]
    contrasts: frozenset[str]
    conjunctions: frozenset[str]
    relatives: frozenset[str]
    auxiliaries: frozenset[str]
    concord: bool = True
    """Whether a clause's negative words make one negation together, as in *não viu nada*."""


def _grammar(*classes: str, concord: bool = True) -> _Grammar:
    return _Grammar._make([*map(word_set, classes), concord])


_GRAMMARS = {
    "en": _Grammar(
        english.NEGATIONS | english.WEAK_NEGATIONS,
        word_set("without"),
        english.CONDITIONS,
        frozenset(),
        word_set("but because although though while whereas so then"),
        word_set("and"),
        word_set("who which that"),
        word_set(
            "am is are was were has have had do does did can ca could will wo would may might must should"
        ),
        concord=False,
    ),
    "pt": _grammar(
        "não nunca jamais nem nenhum nenhuma ninguém nada",
        "sem",
        "",
        "todo toda todos todas cada",
        "mas porém porque embora enquanto",
        "e",
        "que",
        "é são está estão estava estavam foi foram era eram tem têm vai vão",
    ),
    "es": _grammar(
        "no nunca jamás ni ningún ninguno ninguna nadie nada",
        "sin",
        "si",
        "todo toda todos todas cada",
        "pero sino porque aunque mientras",
        "y",
        "que",
        "es son está están estaba estaban fue fueron era eran ha han",
    ),
}
LANGUAGES = tuple(_GRAMMARS)


def order_operators(tokens: Sequence[Token], base_lang: str) -> list[Operator]:
    """Every operator of a sentence in English, Portuguese or Spanish. Other languages have none."""
    if base_lang not in _GRAMMARS:
        return []
    return [
        found for found in _Line(tokens, _GRAMMARS[base_lang], base_lang == "en").operators() if found.scope
    ]


class _Line:
    def __init__(self, tokens: Sequence[Token], grammar: _Grammar, is_english: bool) -> None:
        self.tokens, self.grammar, self.is_english = tokens, grammar, is_english
        self.words = [fold(token.text) for token in tokens]

    def operators(self) -> Iterator[Operator]:
        grammar, at, negated_until = self.grammar, 0, 0
        while at < len(self.words):
            word, length = self.words[at], 1
            if quantifier := self._quantifier(at):
                length = quantifier.length
                yield from self._quantified(at, quantifier)
            elif word in grammar.negations and self.words[at + 1 : at + 2] != ["only"]:
                if at >= negated_until or not (grammar.concord or word == "nor"):
                    negated_until = self._clause_end(at)
                    yield self._operator(at, "negation", negated_until)
            elif word in grammar.without:
                yield self._operator(at, "exclusion", self._phrase_end(at))
                negated_until = max(negated_until, self._phrase_end(at))
            elif word in grammar.conditions:
                yield self._operator(at, "condition", self._clause_end(at, own_subject=True))
            elif self.is_english and self._denies(at):
                yield self._operator(at, "implicative", self._clause_end(at))
            at += length

    def _denies(self, at: int) -> bool:
        lemma, after = self.tokens[at].lemma, "".join(self.words[at + 1 : at + 2])
        if lemma in english.DENY_OBJECT:
            return after in ("to", "of", "that") or after.endswith("ing")
        return lemma in english.DENY_CLAUSE and after in ("to", "of", "that")

    def _operator(self, at: int, kind: Kind, end: int) -> Operator:
        word = "not" if self.words[at] == "n't" else self.words[at]
        return Operator(word, at, kind, DOWN, frozenset(range(at + 1, end)))

    def _quantifier(self, at: int) -> Quantifier | None:
        if self.is_english:
            return english.quantifier_at(self.words, at)
        return Quantifier(1, DOWN, UP) if self.words[at] in self.grammar.universals else None

    def _quantified(self, at: int, quantifier: Quantifier) -> Iterator[Operator]:
        last = at + quantifier.length - 1
        word = " ".join(self.words[at : last + 1])
        modifier = at > 0 and self.words[at - 1] == "with"
        split = self._phrase_end(last)
        if quantifier.restriction is not quantifier.body and not self._is_auxiliary(split):
            # Nothing marks where the verb starts, so the noun phrase is taken to be as short as it can be.
            noun = last + 1
            while noun < split and self.words[noun] in ("of", "the", "o", "a", "os", "as", "los", "las"):
                noun += 1
            split = min(split, noun + 1)
        end = split if modifier else self._clause_end(last, own_subject=True)
        for scope, effect in (
            (range(last + 1, split), quantifier.restriction),
            (range(split, end), quantifier.body),
        ):
            if effect is not UP:
                yield Operator(word, at, english.quantifier_kind(word), effect, frozenset(scope))

    def _is_auxiliary(self, at: int) -> bool:
        """Whether a finite auxiliary stands here that does not belong to a relative pronoun."""
        if at >= len(self.words) or self.words[at] not in self.grammar.auxiliaries:
            return False
        before = self.words[at - 1]
        return before not in self.grammar.relatives | self.grammar.negations | self.grammar.auxiliaries | {
            "to"
        }

    def _phrase_end(self, at: int) -> int:
        end = self._clause_end(at, own_subject=True)
        return next((later for later in range(at + 1, end) if self._is_auxiliary(later)), end)

    def _clause_end(self, at: int, own_subject: bool = False) -> int:
        grammar, size = self.grammar, len(self.words)
        # A relative clause in the subject ends at the main verb: "a man who is not smiling | is dancing".
        relative = not own_subject and not grammar.relatives.isdisjoint(self.words[max(at - 2, 0) : at])
        for later in range(at + 1, size):
            word = self.words[later]
            new_clause = word in grammar.conjunctions and any(
                map(self._is_auxiliary, range(later + 1, later + 6))
            )
            if word in grammar.contrasts or new_clause or (relative and self._is_auxiliary(later)):
                return later
            if self.tokens[later].gap is not Gap.NONE and later > at + 1 and word not in ("or", "nor"):
                return later
        return size
