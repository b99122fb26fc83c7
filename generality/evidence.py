"""An alignment's differences, sorted by which of the two sentences each makes the more specific."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import log1p
from os.path import commonprefix
from typing import NamedTuple

from ..inference.alignment import Alignment, Edit, Link
from ..inference.alignment_rules import Lexicon
from ..inference.alignment_words import Sentence, Span
from ..inference.entailment_side import Side, sides
from ..inference.polarity import Mark, compose
from ..inference.polarity_operators import DOWN, UNIVERSALS, UP

#: With no corpus, every word carries this much information.
_MIDDLING = 0.5
#: A word in more than this share of a corpus's texts is a function word, even where no list says so.
_UBIQUITOUS = 0.15
_ENOUGH_TEXTS = 1000
#: A rule between verbs that is less likely than this mostly joins two ways to say one thing, as slice ⇒ cut does.
SURE = 0.3
#: Up to so many words are a small difference. In a large one, a negation or an opposite may be about something else.
FEW_WORDS = 4


@dataclass(frozen=True)
class Rarity:
    """How many of a corpus's `total` texts hold each lemma. With no corpus, both are empty."""

    total: int = 0
    frequencies: Mapping[str, int] = field(default_factory=dict)

    def information(self, lemma: str) -> float:
        """From 0 for a word that is in every text to 1 for one that is in none."""
        if not self.total:
            return _MIDDLING
        return 1 - log1p(self.frequencies.get(lemma, 0)) / log1p(self.total)

    def is_ubiquitous(self, lemma: str) -> bool:
        return self.total >= _ENOUGH_TEXTS and self.frequencies.get(lemma, 0) > _UBIQUITOUS * self.total


class Run(NamedTuple):
    """Consecutive words of one sentence that the other lacks, and those of them that say something new."""

    side: Side
    span: Span
    news: Span


@dataclass
class Claim:
    """What one sentence says beyond the other: lemmas that nothing answers to, in their runs, and links by rules."""

    words: set[str] = field(default_factory=set)
    runs: list[Run] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.words or self.links)


class Evidence:
    """What the `text` and the `hypothesis` each claim beyond the other.

    Only the operators that both sentences have count, since an unshared one goes with the words that it governs.
    `inverted` says that each difference favours the sentence that lacks the word, as under a negation.
    """

    def __init__(self, alignment: Alignment, lexicon: Lexicon, rarity: Rarity) -> None:
        self.alignment, self.lexicon, self.rarity = alignment, lexicon, rarity
        self.sides = ours, theirs = sides(alignment)
        self._marks = {side: _shared_marks(side) for side in self.sides}
        self.text, self.hypothesis = Claim(), Claim()
        self._direct = False
        for link in alignment.links:
            if link.edit is Edit.deleted:
                self._add_words(ours, link.text, alignment.hypothesis)
            elif link.edit is Edit.inserted:
                self._add_words(theirs, link.hypothesis, alignment.text)
            elif link.edit in (Edit.broader, Edit.narrower) and _is_sure(link):
                for claim in self._claims(link.edit is Edit.broader, self.mark(link)):
                    claim.links.append(link)
        self.inverted = bool(self.text or self.hypothesis) and not self._direct

    def mark(self, link: Link) -> Mark:
        """The context in which a link was weighed."""
        return self._marks[self.sides[not link.text]][(link.text or link.hypothesis)[-1]]

    @property
    def is_plain(self) -> bool:
        """Whether only one sentence says more, and the rest is word for word the same. That needs no weighing."""
        extra = Edit.inserted if bool(self.text) != self.inverted else Edit.deleted
        tidy = all(link.edit not in (Edit.synonym, Edit.related, extra) for link in self.alignment.links)
        return bool(self.text) != bool(self.hypothesis) and tidy and not self.alignment.moved

    def _add_words(self, side: Side, span: Span, other: Sentence) -> None:
        own = side.sentence
        if not (news := [at for at in span if self._is_news(own, at, other)]):
            return
        widens = (len(span) <= FEW_WORDS and own.is_alternative(span)) or (
            not self.alignment.crowded and own.is_condition(span)
        )
        run = Run(side, span, tuple(news))
        for at in news:
            for claim in self._claims(side is self.sides[0], self._marks[side][at], widens):
                claim.words.add(own.lemmas[at])
                if run not in claim.runs[-1:]:
                    claim.runs.append(run)

    def _claims(self, in_text: bool, mark: Mark, widens: bool = False) -> list[Claim]:
        """The sentences that a narrower phrase in one makes say more. Where it is downward, that is the other."""
        own, other = (self.text, self.hypothesis) if in_text else (self.hypothesis, self.text)
        if mark.polarity is (UP if widens else DOWN):
            return [other]
        self._direct = True
        return [own] if mark.polarity in (UP, DOWN) else [own, other]

    def _is_news(self, sentence: Sentence, at: int, other: Sentence) -> bool:
        lemma = sentence.lemmas[at]
        if lemma in UNIVERSALS and any(operator.at == at for operator in sentence.operators):
            return UNIVERSALS.isdisjoint(other.lemmas)
        if lemma in ("someone", "somebody"):
            # Rules can reach these, so they count as content, but by themselves they say nothing.
            return False
        if not sentence.content[at] or self.rarity.is_ubiquitous(lemma) or lemma in other.lemmas:
            return False
        return not any(_share_a_stem(lemma, word) for word in other.content_lemmas)


def _is_sure(link: Link) -> bool:
    return link.likelihood >= SURE or not link.chain or link.chain.steps[0].rule.pos != "v"


def _shared_marks(side: Side) -> list[Mark]:
    return compose(
        (found for found in side.sentence.operators if found.at in side.partners), len(side.sentence)
    )


def _share_a_stem(first: str, second: str) -> bool:
    """A guess that needs no rules and suits many languages: sun and sunny, rocha and rochoso, stage and onstage."""
    short, long = (first, second) if len(first) <= len(second) else (second, first)
    if len(short) >= 4 and short in long[2:]:
        return short.isalpha()
    if short[:3] != long[:3] or not short.isalpha():
        return False
    return len(commonprefix((short, long))) >= min(5, max(3, len(short) - 2, len(long) / 2))  # noqa: RUF071
