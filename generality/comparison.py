"""The default method: align two sentences by the graph's rules, and weigh what each says beyond the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import tanh
from typing import TYPE_CHECKING

from ..inference.alignment import Edit, align
from ..inference.alignment_rules import Lexicon
from ..inference.alignment_words import Sentence
from ..progress import SILENT, Progress
from .conflicts import conflict
from .evidence import Evidence, Rarity
from .features import features

if TYPE_CHECKING:
    from ..text.counts import Counts
    from .trees import Trees

#: Chains that start in a rarer sense than this cost time and add little.
MIN_PRIOR = 0.02

#: Where a sentence has more spare content words than this, a long chain is more often an accident than a link.
CROWD = 6

#: Both are in log odds.
_BENEFIT_OF_DOUBT, _PLAIN = 1.5, 0.5


class Relation(StrEnum):
    """What the hypothesis is to the text."""

    general = "more general"
    equivalent = "equivalent"
    specific = "more specific"
    none = "none"


@dataclass(frozen=True)
class Comparison:
    """The verdict on a pair, and the evidence for it.

    Attributes:
        probability: The chance that the hypothesis is more general, given that the text entails it.
        reverse: The same with the two exchanged.
    """

    relation: Relation
    probability: float
    reverse: float
    reason: str
    evidence: Evidence

    @property
    def generality(self) -> bool:
        """Whether the text entails the hypothesis by generality."""
        return self.relation is Relation.general

    def as_dict(self) -> dict[str, object]:
        """The verdict as plain values. The alignment leaves out the function words that both sentences have."""
        evidence, alignment = self.evidence, self.evidence.alignment
        return {
            "text": alignment.text.text,
            "hypothesis": alignment.hypothesis.text,
            "generality": self.generality,
            "relation": self.relation.value,
            "probability": round(self.probability, 6),
            "reason": self.reason,
            "alignment": [
                alignment.describe(link, evidence.mark(link))
                for link in alignment.links
                if link.edit is not Edit.same or alignment.text.content[link.text[0]]
            ],
        }


def gather(
    pairs: Sequence[tuple[Sentence, Sentence]],
    lexicon: Lexicon,
    counts: "Counts | None",
    progress: Progress = SILENT,
) -> list[Evidence]:
    """The evidence on each pair, from the rules and the corpus that there are."""
    rarity = Rarity()
    if counts:
        lemmas = sorted({lemma for pair in pairs for sentence in pair for lemma in sentence.content_lemmas})
        frequencies = counts.frequencies([(lemma,) for lemma in lemmas]).tolist()
        rarity = Rarity(counts.total, dict(zip(lemmas, frequencies, strict=True)))
    return [Evidence(alignment, lexicon, rarity) for alignment in align(pairs, lexicon, progress, CROWD)]


def decide(evidence: Sequence[Evidence], trees: "Trees | None" = None) -> list[Comparison]:
    """The verdict on each pair, by the shipped model unless another is given."""
    from .trees import shipped_trees

    odds = (trees or shipped_trees()).log_odds([row for found in evidence for row in features(found)])
    return list(map(_verdict, evidence, odds[::2], odds[1::2]))


def _verdict(evidence: Evidence, forward: float, backward: float) -> Comparison:
    """A side is the more general if the other has something to show for it, and its chance is over a half.

    Both can be, when each has words that no rule explains. Then the paper's premise decides, that the text entails
    the hypothesis, unless the evidence is far stronger the other way.
    """
    if reason := conflict(evidence):
        return Comparison(Relation.none, 0.0, 0.0, reason, evidence)
    text, hypothesis = evidence.text, evidence.hypothesis
    if evidence.is_plain:
        # The model must not contradict a verdict that needs no weighing.
        forward, backward = (max(forward, _PLAIN), backward) if text else (forward, max(backward, _PLAIN))
    forward, backward = (
        forward if text else min(forward, -_PLAIN),
        backward if hypothesis else min(backward, -_PLAIN),
    )
    if forward > max(backward - _BENEFIT_OF_DOUBT, 0):
        relation, reason = (
            Relation.general,
            "the text says more" + ", if it entails the hypothesis" * bool(hypothesis),
        )
    elif backward > 0:
        relation, reason = Relation.specific, "the hypothesis says more"
    elif text and hypothesis:
        relation, reason = Relation.none, "each says something that the other does not"
    else:
        relation, reason = Relation.equivalent, "neither says clearly more"
    return Comparison(relation, _chance(forward), _chance(backward), reason, evidence)


def _chance(log_odds: float) -> float:
    return (1 + tanh(log_odds / 2)) / 2
