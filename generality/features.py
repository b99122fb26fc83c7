"""The evidence on a pair as the numbers that the default method weighs. None names a word, or needs a language."""

from math import asinh, log, log1p
from typing import NamedTuple

from ..inference.alignment import Edit, Link
from ..inference.alignment_words import Sentence, Span
from ..inference.entailment_side import Side
from .evidence import Claim, Evidence, Run


class Features(NamedTuple):
    """The evidence that one sentence, the general one, says less than the other.

    A word is *dropped* if it narrows the specific sentence and nothing answers to it, and *added* in the other
    case. A link is *broader* if its rule makes the general sentence say less. Information is `Rarity`'s.
    """

    loses: float  # 1 if a word is dropped or a link is broader.
    broader: float  # ln(1 + steps), summed over the broader links.
    prior: float  # The highest prior of a broader link.
    lost: float  # The information of the dropped words.
    rarest_lost: float
    balance: float  # `lost`, less the information of the added words.
    share: float  # The share of its content that one sentence drops, less the share that the other adds.
    run: float  # The most words dropped in a row.
    content_ratio: float
    letter_ratio: float
    trigrams_lost: float  # A share. Trigrams of letters see kinships that lemmas miss.

    added: float
    narrower: float
    trigrams_added: float
    reordered: float  # 1 if shared words changed places, so that spare words are more likely to be glue.
    echoes: float  # Spare content words of the general sentence that only repeat a word or stem of the other.

    size: float  # Content words in all. Long paraphrases always lose some word.
    overlap: float  # The share of those that are linked.
    words: float  # How many more words of any kind the specific sentence has.
    glue: float  # The same for spare function words.
    glue_added: float
    synonym: float  # The highest likelihood of a synonym link.
    likelihood: float  # The same for a broader link.
    narrow_end: float  # The most information at the narrow end of a broader link.
    broad_end: float  # The least at the broad end.
    fall: float  # The difference of those two.
    rarest_added: float
    rarer: float  # `rarest_lost` less `rarest_added`, if there are both.
    longest: float  # The letters of the longest dropped word.
    inflected: float  # The share of dropped words that are not their own lemma.
    after_content: float  # Runs of dropped words that start right after a shared content word.
    before_content: float
    final: float  # 1 if a run ends its sentence.
    replaced: float  # Runs that have other words in their place.
    nouns: (
        float  # Dropped nouns. Like the next two, this is known only where a few words replace a few others.
    )
    verbs: float
    depth: float  # ln of how many times more terms are above a dropped word than above an added one.


#: With all else equal, more of these never makes generality less likely, or for the second, more likely.
FOR = Features._fields[: Features._fields.index("added")]
AGAINST = Features._fields[len(FOR) : Features._fields.index("size")]


class _Profile:
    """One sentence's part in the features."""

    def __init__(self, evidence: Evidence, claim: Claim, side: Side) -> None:
        sentence = side.sentence
        self.claim, self.sentence, self.content = claim, sentence, len(sentence.content_lemmas)
        information = [evidence.rarity.information(word) for word in sorted(claim.words)]
        self.information, self.rarest = sum(information), max(information, default=0)
        self.share = len(claim.words) / max(self.content, 1)
        self.steps = sum(log1p(len(link.chain.steps)) for link in claim.links if link.chain)
        letters = " ".join(sentence.words)
        self.letters, self.trigrams = len(letters), {letters[at : at + 3] for at in range(len(letters) - 2)}
        spare = [sentence.lemmas[at] for at in side.spare if sentence.content[at]]
        self.glue, self.echoes = len(side.spare) - len(spare), sum(word not in claim.words for word in spare)


def features(evidence: Evidence) -> tuple[Features, Features]:
    """The evidence that the hypothesis is more general than the text, and the reverse."""
    # Under a negation it is the longer sentence that says less.
    ours, theirs = evidence.sides[:: -1 if evidence.inverted else 1]
    text, hypothesis = (
        _Profile(evidence, evidence.text, ours),
        _Profile(evidence, evidence.hypothesis, theirs),
    )
    return _features(evidence, text, hypothesis), _features(evidence, hypothesis, text)


def _features(evidence: Evidence, specific: _Profile, general: _Profile) -> Features:
    alignment, size = evidence.alignment, specific.content + general.content
    return Features(
        loses=bool(specific.claim),
        broader=specific.steps,
        lost=specific.information,
        rarest_lost=specific.rarest,
        balance=asinh(2 * (specific.information - general.information)),
        share=specific.share - general.share,
        content_ratio=log((specific.content + 1) / (general.content + 1)),
        letter_ratio=log((specific.letters + 1) / (general.letters + 1)),
        trigrams_lost=len(specific.trigrams - general.trigrams) / max(len(specific.trigrams), 1),
        added=len(general.claim.words),
        narrower=general.steps,
        trigrams_added=len(general.trigrams - specific.trigrams) / max(len(general.trigrams), 1),
        reordered=bool(alignment.moved),
        echoes=general.echoes,
        size=size,
        overlap=2 * len(alignment.shared) / max(size, 1),
        words=len(specific.sentence) - len(general.sentence),
        glue=specific.glue - general.glue,
        glue_added=general.glue,
        synonym=max((link.likelihood for link in alignment.paired if link.edit is Edit.synonym), default=0),
        rarest_added=general.rarest,
        rarer=specific.rarest - general.rarest if specific.claim.words and general.claim.words else 0,
        **_of_links(evidence, specific.claim.links),
        **_of_runs(evidence, specific.claim.runs),
        **_of_swap(evidence, specific.claim.words, general.claim.words),
    )


def _of_links(evidence: Evidence, links: list[Link]) -> dict[str, float]:
    def information(sentence: Sentence, span: Span) -> float:
        return max(evidence.rarity.information(sentence.lemmas[at]) for at in span)

    narrow, broad = 0.0, 1.0
    for link in links:
        here = information(evidence.alignment.text, link.text)
        there = information(evidence.alignment.hypothesis, link.hypothesis)
        start, end = (here, there) if link.edit is Edit.broader else (there, here)
        narrow, broad = max(narrow, start), min(broad, end)
    return {
        "prior": max((link.chain.prior for link in links if link.chain), default=0),
        "likelihood": max((link.likelihood for link in links), default=0),
        "narrow_end": narrow,
        "broad_end": broad,
        "fall": narrow - broad if links else 0,
    }


def _of_runs(evidence: Evidence, runs: list[Run]) -> dict[str, float]:
    def is_shared(side: Side, at: int) -> bool:
        return at in side.partners and side.sentence.content[at]

    opposite = dict(zip(evidence.sides, reversed(evidence.sides), strict=True))
    forms = [(side.sentence.words[at], side.sentence.lemmas[at]) for side, _, news in runs for at in news]
    return {
        "run": max((len(run.news) for run in runs), default=0),
        "longest": max((len(word) for word, _ in forms), default=0),
        "inflected": sum(word != lemma for word, lemma in forms) / max(len(forms), 1),
        "after_content": sum(is_shared(side, news[0] - 1) for side, _, news in runs),
        "before_content": sum(is_shared(side, news[-1] + 1) for side, _, news in runs),
        "final": any(span[-1] + 1 == len(side.sentence) for side, span, _ in runs),
        "replaced": sum(side.facing(span[0]) in opposite[side].spare for side, span, _ in runs),
    }


def _of_swap(evidence: Evidence, dropped: set[str], added: set[str]) -> dict[str, float]:
    # Otherwise the graph was not asked about these words, and what is known of them depends on other pairs.
    asked = not evidence.alignment.crowded and all(side.has_spare_content for side in evidence.sides)
    if not (asked and dropped and added):
        return {"nouns": 0, "verbs": 0, "depth": 0}
    parts = list(map(evidence.lexicon.part_of_speech, dropped))
    ours, theirs = (
        1 + max(len(evidence.lexicon.above(word)) for word in words) for words in (dropped, added)
    )
    return {"nouns": parts.count("n"), "verbs": parts.count("v"), "depth": log(ours / theirs)}
