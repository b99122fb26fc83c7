"""English determiners as amounts, and which amount implies which: *all* gives *some*, and *five* gives *three*."""

from math import inf
from typing import NamedTuple

from .alignment_words import Sentence, Span
from .polarity_operators import NUMBERS, is_number, quantifier_at, word_set

_EXISTENTIAL = word_set("a an some any")
_DEFINITE = word_set("the this that these those my your his her its our their")
_MEASURING = word_set("is are was were am at cost costs weigh weighs weighed")
#: Each implies those after it.
_SCALE = ("all", "generic", "most", "many", "several")
_SPELLINGS = {
    "every": "all",
    "each": "all",
    "both": "all",
    "a few": "several",
    "much": "many",
    "a lot of": "many",
}


class Amount(NamedTuple):
    """How many things a determiner allows. One with a `name` says more than that range."""

    low: float = 1
    high: float = inf
    name: str = ""

    def implies(self, other: "Amount") -> bool:
        if self.name in _SCALE and other.name in _SCALE:
            return _SCALE.index(self.name) <= _SCALE.index(other.name)
        if other.name == "the":
            return self.name in _DEFINITE
        if other.name == "few":
            return self.name == "few" or self.high == 0
        return self == other or (not other.name and other.low <= self.low and self.high <= other.high)


SOME = Amount()
NONE = Amount(0, 0)
GENERIC = Amount(name="generic")


def determiners(sentence: Sentence) -> dict[Span, Amount]:
    """Each determiner of a sentence, with its amount."""
    words, found, at = sentence.words, {}, 0
    while at < len(words):
        length, amount = _determiner(words, at)
        if amount:
            # "All of the", "two of the" and "all the" are one determiner.
            rest = words[at + length : at + length + 2]
            length += 2 if rest == ["of", "the"] else rest[:1] == ["the"] and words[at] in ("all", "both")
            found[tuple(range(at, at + length))] = amount
        at += length
    return found


def _determiner(words: list[str], at: int) -> tuple[int, Amount | None]:
    for length in (3, 2, 1):
        phrase = " ".join(words[at : at + length])
        name = _SPELLINGS.get(phrase, phrase)
        # "At all" and "the most" are no determiners.
        real = name in ("many", "several") or phrase == "both" or quantifier_at(words, at)
        if at + length <= len(words) and name in _SCALE and real:
            return length, Amount(name=name)
    word = words[at]
    if (
        (quantifier := quantifier_at(words, at))
        and quantifier.length > 1
        and is_number(words[at + quantifier.length - 1])
    ):
        *bound, number = words[at : at + quantifier.length]
        if bound != ["no"]:
            return quantifier.length, _bounded(" ".join(bound), number)
    if quantifier and word in ("no", "none", "few"):
        return 1, Amount(0, inf, "few") if word == "few" else NONE
    if is_number(word):
        # "It is 5 dollars" and "at 5 o'clock" name a point on a scale, and count nothing.
        measures = at > 0 and words[at - 1] in _MEASURING and "there" not in words[max(at - 2, 0) : at]
        return 1, _bounded("exactly" if measures else "at least", word)
    return 1, SOME if word in _EXISTENTIAL else Amount(name=word) if word in _DEFINITE else None


def _bounded(bound: str, number: str) -> Amount:
    digits = number.replace(",", "")
    # A large number is more often a year or a code than a count.
    n = NUMBERS.get(number) or (
        int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 4 else None
    )
    if n is None:
        return Amount(0, inf, f"{bound} {number}")
    ranges = {
        "at most": (0, n), "no more than": (0, n), "not more than": (0, n),
        "less than": (0, n - 1), "fewer than": (0, n - 1), "more than": (n + 1, inf),
        "at least": (n, inf), "no less than": (n, inf), "no fewer than": (n, inf),
    }  # fmt: skip
    return Amount(*ranges.get(bound, (n, n)))
