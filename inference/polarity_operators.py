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


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = word_set("not n't never nowhere nor neither")
WEAK_NEGATIONS = word_set("hardly scarcely barely rarely seldom")
NEGATIVE_PRONOUNS = word_set("none nobody nothing noone")
UNIVERSALS = word_set("all every each everyone everybody everything whoever whatever")
#: Universal in the subject of a positive statement, and existential elsewhere.
FREE_CHOICE = word_set("any anyone anybody anything")
CONDITIONS = word_set("if whenever wherever")
#: Verbs and adjectives that deny their infinitive or clause, and verbs that also deny their object.
DENY_CLAUSE = word_set(
    "fail forget neglect decline unable impossible unlikely unwilling reluctant doubtful false untrue"
)
DENY_OBJECT = word_set("refuse deny doubt prohibit forbid prevent avoid lack ban")
#: Words that deny what follows `of`.
DENY_OF = word_set("lack absence instead devoid incapable free")
_COUNTING = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_TENS = "thirty forty fifty sixty seventy eighty ninety hundred"
NUMBERS = {
    **{word: number for number, word in enumerate(_COUNTING.split(), 1)},
    **{word: 10 * number for number, word in enumerate(_TENS.split(), 3)},
    "thousand": 10**3,
    "million": 10**6,
}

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
_BEFORE_FEW = word_set("a the these those last next first past every some his her its my our their your")


def is_number(word: str) -> bool:
    return word in NUMBERS or word == "half" or word[:1].isdigit()


def quantifier_kind(word: str) -> Kind:
    return "negation" if word in ("no", "no one", "neither", *NEGATIVE_PRONOUNS) else "quantifier"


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
