"""What an alignment shows about generality, as the few numbers that the default method weighs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from math import asinh, log1p
from os.path import commonprefix
from typing import NamedTuple

from ..inference.alignment import Alignment, Edit, Link
from ..inference.alignment_rules import Lexicon
from ..inference.alignment_words import Sentence, Span
from ..inference.polarity import Mark, compose
from ..inference.polarity_operators import DOWN, UNIVERSALS, UP

#: With no corpus, every word carries this much information.
_MIDDLING = 0.5
#: A word in more than this share of a corpus's texts is a function word, even where no list says so.
_UBIQUITOUS = 0.15
_ENOUGH_TEXTS = 1000
#: A rule between verbs that is less likely than this mostly joins two ways to say one thing, as slice ⇒ cut does.
_SURE = 0.3
#: Up to so many words are a small difference. In a large one, a negation or an opposite may be about something else.
_FEW_WORDS = 4
#: The content words of a short pair and of a long one.
_SHORT, _LONG = 12, 20


class Features(NamedTuple):
    """The evidence that one sentence is more general than another, or the weight of each piece of it.

    A word is *dropped* if it narrows the specific side and nothing answers to it, and *added* in the other case.

    Attributes:
        loses: 1 if a word is dropped, or replaced by a broader one.
        broader: For each such replacement, ln(1 + the steps of its chain), summed.
        shorter: 1 if the general side has fewer content words.
        information: The information of the dropped words less that of the added ones, through asinh(2x).
        verbs: 1 if only verbs are dropped, and something is added. That is mostly a paraphrase.
        reordered: 1 if shared words changed places, so that spare words are more likely to be glue.
        long: `loses` again, scaled from 0 to 1 as the pair grows. Long paraphrases always lose some word.
    """

    bias: float
    loses: float
    broader: float
    shorter: float
    information: float
    verbs: float
    reordered: float
    long: float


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


@dataclass
class Claim:
    """What one sentence says beyond the other: lemmas of its own, and the lengths of chains from its terms."""

    words: set[str] = field(default_factory=set)
    chains: list[int] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.words or self.chains)


class Evidence:
    """An alignment's differences, sorted by which sentence each makes the more specific.

    Only the operators that both sentences have count, since an unshared one goes with the words that it governs.
    """

    def __init__(self, alignment: Alignment, lexicon: Lexicon, rarity: Rarity) -> None:
        self.alignment, self._lexicon, self._rarity = alignment, lexicon, rarity
        text, hypothesis = alignment.text, alignment.hypothesis
        paired = [link for link in alignment.links if link.text and link.hypothesis]
        self.shared = [link for link in paired if text.content[link.text[0]]]
        self._marks = (
            _shared_marks(text, {at for link in paired for at in link.text}),
            _shared_marks(hypothesis, {at for link in paired for at in link.hypothesis}),
        )
        self.text, self.hypothesis = Claim(), Claim()
        for link in alignment.links:
            self._weigh(link)

    def mark(self, link: Link) -> Mark:
        """The context in which a link was weighed."""
        return self._marks[0][link.text[-1]] if link.text else self._marks[1][link.hypothesis[-1]]

    def features(self, backward: bool = False) -> Features:
        """The evidence that the hypothesis is more general than the text, or the reverse."""
        dropped, added = (self.hypothesis, self.text) if backward else (self.text, self.hypothesis)
        lost, gained = (sum(map(self._rarity.information, sorted(claim.words))) for claim in (dropped, added))
        sizes = sum(self.alignment.text.content), sum(self.alignment.hypothesis.content)
        swapped = bool(dropped.words and added.words) and not self.alignment.crowded
        return Features(
            bias=1.0,
            loses=float(bool(dropped)),
            broader=sum(map(log1p, dropped.chains)),
            shorter=float(sizes[not backward] < sizes[backward]),
            information=asinh(2 * (lost - gained)),
            verbs=float(swapped and all(map(self._lexicon.is_verb, dropped.words))),
            reordered=float(any(a.hypothesis > b.hypothesis for a, b in pairwise(self.shared))),
            long=bool(dropped) * min(max((sum(sizes) - _SHORT) / (_LONG - _SHORT), 0.0), 1.0),
        )

    @property
    def is_plain(self) -> bool:
        """Whether only one sentence says more, and the rest is word for word the same. That needs no weighing."""
        extra = Edit.inserted if self.text else Edit.deleted
        tidy = all(link.edit not in (Edit.synonym, Edit.related, extra) for link in self.alignment.links)
        return bool(self.text) != bool(self.hypothesis) and tidy and not self.features().reordered

    def conflict(self) -> str | None:
        """Why the sentences cannot be compared, if they cannot."""
        text, hypothesis = self.alignment.text, self.alignment.hypothesis
        if not any(text.content) or not any(hypothesis.content):
            return "a sentence has no content word"
        ours, theirs = sorted(self.text.words), sorted(self.hypothesis.words)
        # Two single words that no rule links can still be compared by their counts, if the corpus has both.
        counted = all(self._rarity.frequencies.get(word) for word in ours + theirs)
        if not self.shared and (len(ours) + len(theirs) > 2 or not counted):
            return "the sentences have nothing in common"
        if self.alignment.crowded or len(ours) + len(theirs) > _FEW_WORDS:
            return None
        if (
            len(ours) == len(theirs) == 1
            and not self.text.chains
            and (kind := self._lexicon.kinship(ours[0], theirs[0]))
        ):
            return f"{ours[0]!r} and {theirs[0]!r} are different kinds of {kind}"
        for link in self.shared:
            here, there = _is_denied(text, link.text), _is_denied(hypothesis, link.hypothesis)
            if link.edit is Edit.opposite:
                if here == there and link.likelihood >= _SURE:
                    return f"{text.written(link.text)!r} and {hypothesis.written(link.hypothesis)!r} are opposites"
            elif (here and not _negates(hypothesis)) or (there and not _negates(text)):
                return f"only one sentence negates {text.written(link.text)!r}"
        return None

    def _weigh(self, link: Link) -> None:
        text, hypothesis = self.alignment.text, self.alignment.hypothesis
        if link.edit in (Edit.deleted, Edit.inserted):
            own, other, span = (
                (text, hypothesis, link.text) if link.text else (hypothesis, text, link.hypothesis)
            )
            alternative = len(span) <= _FEW_WORDS and own.is_alternative(span)
            for at in span:
                if self._is_news(own, at, other):
                    polarity = self._marks[own is not text][at].polarity
                    for claim in self._claims((own is text) != alternative, polarity):
                        claim.words.add(own.lemmas[at])
        elif link.chain and link.edit in (Edit.broader, Edit.narrower):
            sure = link.chain.steps[0].rule.pos != "v" or link.likelihood >= _SURE
            if sure:
                for claim in self._claims(link.edit is Edit.broader, self.mark(link).polarity):
                    claim.chains.append(len(link.chain.steps))

    def _claims(self, text_is_narrower: bool, polarity: str) -> list[Claim]:
        """The sentences that a narrower phrase makes say more. Where it is downward, that is the other one."""
        narrower, broader = (self.text, self.hypothesis) if text_is_narrower else (self.hypothesis, self.text)
        return [narrower] if polarity is UP else [broader] if polarity is DOWN else [narrower, broader]

    def _is_news(self, sentence: Sentence, at: int, other: Sentence) -> bool:
        lemma = sentence.lemmas[at]
        if lemma in UNIVERSALS and any(operator.at == at for operator in sentence.operators):
            return UNIVERSALS.isdisjoint(other.lemmas)
        if lemma in ("someone", "somebody"):
            # Rules can reach these, so they count as content, but by themselves they say nothing.
            return False
        if not sentence.content[at] or self._rarity.is_ubiquitous(lemma) or lemma in other.lemmas:
            return False
        return not any(_share_a_stem(lemma, word) for word in other.content_lemmas)


def _shared_marks(sentence: Sentence, paired: set[int]) -> list[Mark]:
    return compose((operator for operator in sentence.operators if operator.at in paired), len(sentence))


def _negates(sentence: Sentence) -> bool:
    return any(operator.kind in ("negation", "exclusion", "implicative") for operator in sentence.operators)


def _is_denied(sentence: Sentence, span: Span) -> bool:
    """Whether some words are the first content that a negation governs."""
    return any(
        operator.kind == "negation"
        and min((at for at in operator.scope if sentence.content[at]), default=-1) in span
        for operator in sentence.marks[span[0]].operators
    )


def _share_a_stem(first: str, second: str) -> bool:
    """A guess that needs no rules and suits many languages: sun and sunny, rocha and rochoso, stage and onstage."""
    short, long = sorted((first, second), key=len)
    if not short.isalpha():
        return False
    common = len(commonprefix((short, long)))  # noqa: RUF071
    return common >= min(5, max(3, len(short) - 2, len(long) / 2)) or (len(short) >= 4 and short in long)
