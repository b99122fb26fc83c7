"""Differences that leave neither of two sentences the more general, whatever else is weighed."""

from collections.abc import Iterator
from itertools import product
from os.path import commonprefix

from ..inference.alignment import COORDINATORS, Alignment, Edit
from ..inference.alignment_words import MAX_TERM_WORDS, Sentence, Span
from ..inference.entailment_side import shifted_negation
from ..inference.polarity_operators import word_set
from .evidence import FEW_WORDS, SURE, Evidence

#: Function words, which resources have no opposites for.
_CONTRASTS = frozenset(
    frozenset(pair.split("/"))
    for pair in word_set(
        """on/under on/off over/under above/below before/after up/down to/from with/without for/against
        may/must might/must can/must com/sem ele/ela con/sin"""
    )
)
#: The forms of each English personal pronoun.
_PERSONS = {
    form: forms.partition("/")[0]
    for forms in ("i/me/my", "you/your", "he/him/his", "she/her", "we/us/our", "they/them/their")
    for form in forms.split("/")
}


def conflict(evidence: Evidence) -> str | None:
    """Why the sentences cannot be compared, if they cannot."""
    alignment = evidence.alignment
    text, hypothesis = alignment.text, alignment.hypothesis
    if text and text.lemmas == hypothesis.lemmas:
        return None
    if not any(text.content) or not any(hypothesis.content):
        return "a sentence has no content word"
    spare = [*evidence.text.words, *evidence.hypothesis.words]
    # Two single words that no rule links can still be compared by their counts, if the corpus has both.
    if not alignment.shared and (len(spare) > 2 or not all(map(evidence.rarity.frequencies.get, spare))):
        return "the sentences have nothing in common"
    if alignment.crowded or len(spare) > FEW_WORDS:
        return None
    checks = (
        _rivals(evidence),
        _denials(evidence),
        _contrasts(evidence),
        _hedges(evidence),
        _exchanges(alignment),
    )
    return next((reason for check in checks for reason in check), None)


def _rivals(evidence: Evidence) -> Iterator[str]:
    """One word for another of the same rank: a sister term, or another number or pronoun."""
    lost, gained = evidence.text.words, evidence.hypothesis.words
    if len(lost) == len(gained) == 1 and lost != gained and not evidence.text.links:
        (ours,), (theirs,) = lost, gained
        if ours[-1].isdigit() and theirs[-1].isdigit():
            yield f"{ours!r} and {theirs!r} are different numbers"
        runs = evidence.text.runs[0], evidence.hypothesis.runs[0]
        for first, second in product(*(run.side.sentence.spellings(run.news[:1]) for run in runs)):
            if kind := evidence.lexicon.kinship(first, second):
                yield f"{first!r} and {second!r} are different kinds of {kind}"
    here, there = ({*_people(side.sentence)} & _PERSONS.keys() for side in evidence.sides)
    if here - there and there - here:
        yield f"{min(here - there)!r} and {min(there - here)!r} are different people"


def _people(sentence: Sentence) -> list[str]:
    """The lemmas, with one spelling for all forms of a pronoun, which no content word has."""
    columns = zip(sentence.words, sentence.lemmas, sentence.content, strict=True)
    return [lemma.upper() if content else _PERSONS.get(word, lemma) for word, lemma, content in columns]


def _denials(evidence: Evidence) -> Iterator[str]:
    text, hypothesis = evidence.alignment.text, evidence.alignment.hypothesis
    for link in evidence.alignment.shared:
        here, there = _is_denied(text, link.text), _is_denied(hypothesis, link.hypothesis)
        if link.edit is Edit.opposite:
            alone = not (evidence.text or evidence.hypothesis)
            if here == there and (link.likelihood >= SURE or alone):
                yield f"{text.written(link.text)!r} and {hypothesis.written(link.hypothesis)!r} are opposites"
        elif (here and not _negates(hypothesis)) or (there and not _negates(text)):
            yield f"only one sentence negates {text.written(link.text)!r}"
    if not evidence.alignment.moved and shifted_negation(*evidence.sides):
        yield "the sentences negate different words"


def _negates(sentence: Sentence) -> bool:
    return any(operator.kind in ("negation", "exclusion", "implicative") for operator in sentence.operators)


def _is_denied(sentence: Sentence, span: Span) -> bool:
    """Whether some words are the first content that a negation, or a verb such as *refuse*, governs."""
    return any(
        operator.kind in ("negation", "implicative")
        and min((at for at in operator.scope if sentence.content[at]), default=-1) in span
        for operator in sentence.marks[span[0]].operators
    )


def _contrasts(evidence: Evidence) -> Iterator[str]:
    """A function word in the very place of its opposite."""
    text, hypothesis = evidence.sides
    for here in sorted(text.spare):
        there = text.facing(here)
        if there is not None and there in hypothesis.spare and here + 1 not in text.spare:
            ours, theirs = text.sentence.words[here], hypothesis.sentence.words[there]
            if {ours, theirs} in _CONTRASTS:
                yield f"{ours!r} and {theirs!r} are opposites"


def _hedges(evidence: Evidence) -> Iterator[str]:
    for side in evidence.sides:
        for run in side.loose_runs():
            if (at := side.hedge(run)) is not None and side.sentence.content[at]:
                yield f"{side.sentence.words[at]!r} is no ordinary modifier"


def _exchanges(alignment: Alignment) -> Iterator[str]:
    """Two phrases in each other's places, with all else the same: "A chased B" and "B chased A"."""
    text, ours, theirs = alignment.text, _people(alignment.text), _people(alignment.hypothesis)
    if len(ours) != len(theirs):
        return
    start = len(commonprefix([ours, theirs]))  # noqa: RUF071
    end = len(ours) - len(commonprefix([ours[::-1], theirs[::-1]]))  # noqa: RUF071
    for first, second in product(range(1, MAX_TERM_WORDS + 1), repeat=2):
        left, right = start + first, end - second
        between = ours[left:right]
        exchanged = theirs[start:end] == ours[right:end] + between + ours[start:left]
        # The items of a list, and the adjectives of a noun, may come in any order.
        listed = not COORDINATORS.isdisjoint(text.words[left:right]) or any(
            token.gap for token in text.tokens[start + 1 : end]
        )
        if left < right and exchanged and not listed and ours[start:left] not in (["a"], ["an"], ["the"]):
            spans = tuple(range(start, left)), tuple(range(right, end))
            yield "{!r} and {!r} have changed roles".format(*map(text.written, spans))
