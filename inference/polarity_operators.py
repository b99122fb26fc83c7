"""The words that change polarity, and what each does to its scope."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple


class Polarity(StrEnum):
    """What may take a word's place. The first two are also the names of rules' context flags."""

    upward = "upward"
    """A more general word: "I saw a dog" gives *mammal*."""
    downward = "downward"
    """A more specific word: "I saw no dog" gives *poodle*."""
    neither = "neither"
    """Only a synonym: "Exactly two dogs barked"."""


UP, DOWN, NEITHER = Polarity

Kind = Literal["negation", "quantifier", "exclusion", "condition", "implicative", "generic", "superlative"]


class Operator(NamedTuple):
    """A word, the token it stands `at`, and the tokens whose polarity it reverses (`downward`) or removes."""

    word: str
    at: int
    kind: Kind
    effect: Polarity
    scope: frozenset[int]


class Quantifier(NamedTuple):
    """A determiner of `length` tokens, with its effect on its noun phrase and on what is said of that."""

    length: int
    restriction: Polarity
    body: Polarity


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _words("not n't never nowhere nor neither")
WEAK_NEGATIONS = _words("hardly scarcely barely rarely seldom")
NEGATIVE_PRONOUNS = _words("none nobody nothing noone")
UNIVERSALS = _words("all every each everyone everybody everything whoever whatever")
#: Universal in the subject of a positive statement, and existential elsewhere.
FREE_CHOICE = _words("any anyone anybody anything")
CONDITIONS = _words("if whenever wherever")
#: Verbs and adjectives that deny their infinitive or clause, and verbs that also deny their object.
DENY_CLAUSE = _words("fail forget neglect decline unable impossible unlikely unwilling reluctant doubtful")
DENY_OBJECT = _words("refuse deny doubt prohibit forbid prevent avoid lack ban")
#: Words that deny what follows `of`.
DENY_OF = _words("lack absence instead devoid incapable free")
NUMBERS = _words(
    """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand
    million billion dozen half"""
)

_BEFORE_NUMBER = {
    ("at", "most"): DOWN,
    ("less", "than"): DOWN,
    ("fewer", "than"): DOWN,
    ("no", "more", "than"): DOWN,
    ("not", "more", "than"): DOWN,
    ("at", "least"): UP,
    ("more", "than"): UP,
    ("no", "less", "than"): UP,
    ("no", "fewer", "than"): UP,
    ("exactly",): NEITHER,
    ("precisely",): NEITHER,
    ("only",): NEITHER,
    ("just",): NEITHER,
}
_BEFORE_FEW = _words("a the these those last next first past every some his her its my our their your")


def is_number(word: str) -> bool:
    return word in NUMBERS or word[:1].isdigit()


def quantifier_at(words: Sequence[str], at: int) -> Quantifier | None:
    """The English quantifier that starts at one of these lower-case words. A bound includes its number."""
    word, before, after = words[at], words[at - 1] if at else "", " ".join(words[at + 1 : at + 2])
    for phrase, effect in _BEFORE_NUMBER.items():
        end = at + len(phrase)
        if (
            word == phrase[0]
            and tuple(words[at:end]) == phrase
            and end < len(words)
            and is_number(words[end])
        ):
            return Quantifier(len(phrase) + 1, effect, effect)
    if word == "no":
        idiom = after in ("longer", "matter", "doubt", "sooner", ",", ".", "!", "")
        return None if idiom else Quantifier(1 + (after == "one"), DOWN, DOWN)
    if word in NEGATIVE_PRONOUNS or (word == "few" and before not in _BEFORE_FEW):
        return Quantifier(1, DOWN, DOWN)
    if word in UNIVERSALS:
        idiom = word == "all" and (before in ("at", "after") or tuple(words[at + 1 : at + 3]) == ("of", "a"))
        return None if idiom or (word, after) == ("each", "other") else Quantifier(1, DOWN, UP)
    if word == "most" and before not in ("the", "at", "a"):
        return Quantifier(1, NEITHER, UP)
    return None
