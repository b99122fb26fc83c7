"""One sentence of a proof: which of its words are still to be explained, and which of those may simply go."""

from . import entailment_syntax as syntax
from .alignment import Alignment, runs
from .alignment_words import Sentence, Span
from .entailment_amounts import GENERIC, SOME, Amount, determiners
from .polarity import Mark, compose
from .polarity_operators import word_set

#: These add nothing that a proof needs.
_IDLE = word_set("do be that who which ever yet anymore even either something anything there")
_PREPOSITIONS = word_set("in on at after before during near under behind since with")
#: A phrase with one of these is seldom meant as a term, although a black cat is also a kind of marten.
_LITERAL = word_set("black white red blue green yellow brown grey gray big small little young old")
#: With these, a phrase does not imply the phrase without them: a fake gun is no gun.
_NOT_SUBSECTIVE = word_set(
    """fake former alleged allegedly supposed supposedly false imaginary fictional would-be so-called counterfeit
    artificial potential possible possibly probably perhaps maybe apparently almost nearly may might could
    would should can must will pretend say claim think believe hope want try dream toy half attempt
    plan intend promise wish threaten stop quit cease"""
)


class Side:
    """One sentence, with its words that the other has, and those that are still to be explained."""

    def __init__(self, sentence: Sentence, partners: dict[int, int], compounds: tuple[Span, ...]) -> None:
        self.sentence, self.partners, self.compounds = sentence, partners, compounds
        self.spare = set(range(len(sentence))).difference(partners)

    @property
    def has_spare_content(self) -> bool:
        return any(self.sentence.content[at] for at in self.spare)

    def facing(self, at: int) -> int | None:
        """The place in the other sentence that is opposite the first of some spare words."""
        before = self.partners.get(at - 1) if at else -1
        return None if before is None else before + 1

    def mark(self, span: Span) -> Mark:
        """The context of some words as a whole, which their own operators have no say in."""
        outer = [
            found for found in self.sentence.operators if found.at not in span or found.kind == "generic"
        ]
        content = [at for at in span if self.sentence.content[at]] or span
        return compose(outer, len(self.sentence))[content[0]]

    def determiners(self) -> dict[int, tuple[Span, Amount]]:
        """The determiners of the phrases that both sentences have, by the first shared word of each phrase."""
        sentence, found = self.sentence, {}
        for span, amount in determiners(sentence).items():
            at = span[-1] + 1
            while at in self.spare and sentence.content[at] and not sentence.tokens[at].gap:
                at += 1
            dropped = syntax.head(sentence, span[-1]) in range(span[-1] + 1, at) and span[0] - 1 in self.spare
            if at in self.partners and sentence.content[at] and not dropped:
                found[at] = span, amount
        return found

    def focus(self, at: int) -> int | None:
        """The first content word after a place that both sentences have."""
        later = range(at + 1, len(self.sentence))
        return next((word for word in later if word in self.partners and self.sentence.content[word]), None)

    def is_fronted(self, at: int) -> bool:
        """Whether a word is in an opening phrase that could stand anywhere: "In the park, a dog barked"."""
        if self.sentence.words[0] not in _PREPOSITIONS or 0 in self.spare:
            return False
        pauses = (place for place, token in enumerate(self.sentence.tokens) if place and token.gap)
        return at < next(pauses, 0)

    def bare(self, at: int) -> tuple[Span, Amount]:
        generic = any(operator.kind == "generic" for operator in self.sentence.marks[at].operators)
        return (), GENERIC if generic else SOME

    def spend_negation(self, at: int) -> bool:
        """Take a `not` over a word as explained, if the other sentence lacks it."""
        last = self.sentence.marks[at].operators[-1:]
        spent = {operator.at for operator in last if operator.word == "not"} & self.spare
        self.spare -= spent
        return bool(spent)

    def loose_runs(self) -> list[Span]:
        """The words still to be explained, less those that say nothing."""
        return [run for run in runs(sorted(self.spare)) if not all(map(self.is_idle, run))]

    def is_idle(self, at: int) -> bool:
        words = self.sentence.words
        at_all = ["at", "all"] in (words[at : at + 2], words[max(at - 1, 0) : at + 1])
        article = words[at] in ("a", "an", "the", "some", "any")
        return (
            at_all
            or article
            or self.sentence.lemmas[at] in _IDLE
            or (syntax.label(self.sentence, at), words[at]) in (("agent", "by"), ("dative", "to"))
        )

    def hedge(self, run: Span) -> int | None:
        """One of some spare words, such as *fake* or *tried to*, that takes back the shared word after them."""
        if run[-1] + 1 not in self.partners:
            return None
        lemmas, last = self.sentence.lemmas, max((at for at in run if not self.is_idle(at)), default=-1)
        # In "a toy and a ball", the toy is a thing of its own.
        places = [last] if self.sentence.words[last] in ("and", "or") else [last - 1, last]
        return next((at for at in places if at in run and lemmas[at] in _NOT_SUBSECTIVE), None)

    def broken_term(self, run: Span) -> str | None:
        """Why some words are no modifier, if they start a term such as "sea lion"."""
        for span in self.compounds:
            if self.sentence.words[span[0]] in _LITERAL:
                continue
            # Had a rule made it a kind of its last word, the alignment would have used that.
            if span[-1] in self.partners and self.sentence.content[span[-1]] and span[-2] == run[-1]:
                return f"{self.sentence.written(span)!r} is no kind of {self.sentence.words[span[-1]]!r}"
        return None

    def objection(self, run: Span) -> str | None:
        """Why some words are more than a modifier, if they are."""
        sentence = self.sentence
        kept = {at for at in self.partners if sentence.content[at]}
        for operator in sentence.operators:
            if (
                operator.at in run
                and operator.kind not in ("generic", "superlative")
                and operator.scope & kept
            ):
                return f"{operator.word!r} changes what the rest says"
        if (at := self.hedge(run)) is not None:
            return f"{sentence.words[at]!r} is no ordinary modifier"
        if problem := self.broken_term(run):
            return problem
        if (left := syntax.orphan(sentence, run, kept)) is not None:
            return f"{sentence.words[left]!r} only depends on these words"
        return None


def shifted_negation(text: Side, hypothesis: Side) -> tuple[int, int] | None:
    """The places of a `not` that both have, but about different words: "did not try to" and "tried not to"."""
    for found in text.sentence.operators:
        if found.word == "not" and found.at in text.partners:
            ours, theirs = text.focus(found.at), hypothesis.focus(text.partners[found.at])
            if ours is not None and theirs is not None and hypothesis.partners[theirs] != ours:
                return found.at, text.partners[found.at]
    return None


def sides(alignment: Alignment) -> tuple[Side, Side]:
    """The text and the hypothesis."""
    there = {at: link.hypothesis[0] for link in alignment.paired for at in link.text}
    back = {at: link.text[0] for link in alignment.paired for at in link.hypothesis}
    ours, theirs = alignment.compounds
    return Side(alignment.text, there, ours), Side(alignment.hypothesis, back, theirs)
