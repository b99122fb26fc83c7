"""Deciding whether one sentence entails another that differs from it in words and modifiers, with a proof.

The differences are taken one at a time. Each makes its phrase broader or narrower, and must stand in a logical
context that allows that: broader where upward, narrower where downward.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from . import entailment_syntax as syntax
from .alignment import Alignment, Edit, Link, crossed
from .alignment_words import Span
from .entailment_amounts import NONE, SOME, Amount
from .entailment_side import Side, shifted_negation, sides
from .polarity import Mark
from .polarity_operators import DOWN, UP, Polarity


class Step(NamedTuple):
    """One difference between the sentences, the context that it stands in, and whether that allows it."""

    text: str
    hypothesis: str
    edit: str
    polarity: Polarity
    operators: str
    valid: bool
    reason: str


@dataclass(frozen=True)
class Proof:
    """The steps from a text to a hypothesis. If one is not valid, no proof was found, which is no disproof."""

    text: str
    hypothesis: str
    steps: tuple[Step, ...]

    @property
    def entails(self) -> bool:
        return all(step.valid for step in self.steps)

    def as_dict(self) -> dict[str, object]:
        """The verdict and the proof as plain values."""
        steps = [step._asdict() | {"polarity": step.polarity.value} for step in self.steps]
        return {"text": self.text, "hypothesis": self.hypothesis, "entails": self.entails, "proof": steps}


def prove(alignment: Alignment) -> Proof:
    """Check every difference that an alignment shows."""
    text, hypothesis = alignment.text, alignment.hypothesis
    if not (text and hypothesis):
        steps = [Step(text.text, hypothesis.text, "replaced", UP, "", False, "a sentence has no words")]
    else:
        steps = list(_Prover(alignment).steps())
    return Proof(text.text, hypothesis.text, tuple(steps))


class _Prover:
    def __init__(self, alignment: Alignment) -> None:
        self.alignment = alignment
        self.text, self.hypothesis = sides(alignment)
        self.same_operators = [found.word for found in alignment.text.operators] == [
            found.word for found in alignment.hypothesis.operators
        ]

    def steps(self) -> Iterator[Step]:
        yield from self._amounts()
        yield from (self._replaced(link) for link in self.alignment.paired if link.edit is not Edit.same)
        inserted = {run[0]: run for run in self.hypothesis.loose_runs()}
        for run in self.text.loose_runs():
            slot = self.text.facing(run[0])
            step = self._dropped(self.text, run)
            if slot is not None and (other := inserted.pop(slot, None)):
                second = self._dropped(self.hypothesis, other)
                if step.valid and second.valid:
                    yield second
                else:
                    step = self._step(
                        run, other, "replaced", self.text.mark(run), False, "no rule links these"
                    )
            yield step
        yield from (self._dropped(self.hypothesis, run) for run in inserted.values())
        yield from self._moves()

    def _step(self, here: Span, there: Span, edit: str, mark: Mark, valid: bool, reason: str) -> Step:
        written = self.text.sentence.written(here), self.hypothesis.sentence.written(there)
        return Step(*written, edit, mark.polarity, mark.reason, valid, reason)

    def _directed(self, here: Span, there: Span, edit: str, mark: Mark, broader: bool, reason: str) -> Step:
        needed = UP if broader else DOWN
        if mark.polarity is not needed:
            reason += f", which needs {'an upward' if broader else 'a downward'} context"
        return self._step(here, there, edit, mark, mark.polarity is needed, reason)

    def _amounts(self) -> Iterator[Step]:
        ours = {self.text.partners[at]: found for at, found in self.text.determiners().items()}
        theirs = self.hypothesis.determiners()
        for at in sorted(ours.keys() | theirs.keys()):
            here, before = ours.get(at) or self.text.bare(self.hypothesis.partners[at])
            there, after = theirs.get(at) or self.hypothesis.bare(at)
            if self.text.spare.isdisjoint(here) and self.hypothesis.spare.isdisjoint(there):
                continue
            self.text.spare -= set(here)
            self.hypothesis.spare -= set(there)
            # "The" and "a" mostly differ in what the reader knows, and not in what is so.
            if before == after or {before, after} == {SOME, Amount(name="the")}:
                continue
            negated = (self.hypothesis, at) if before == NONE else (self.text, self.hypothesis.partners[at])
            if {before, after} == {NONE, SOME} and negated[0].spend_negation(negated[1]):
                yield self._step(here, there, "synonym", Mark(), True, "'no' is 'not any'")
                continue
            mark = self.text.mark(here) if here else self.hypothesis.mark(there)
            if before.implies(after):
                yield self._directed(here, there, "broader", mark, True, "a weaker determiner")
            elif after.implies(before):
                yield self._directed(here, there, "narrower", mark, False, "a stronger determiner")
            else:
                yield self._step(here, there, "replaced", mark, False, "neither determiner implies the other")

    def _replaced(self, link: Link) -> Step:
        here, there, edit, chain, _ = link
        mark, later = self.text.mark(here), self.hypothesis.mark(there)
        if edit in (Edit.broader, Edit.narrower):
            # Where an operator changes too, the word may be replaced before that or after it.
            if not self.same_operators and later.polarity is (UP if edit is Edit.broader else DOWN):
                mark = later
            return self._directed(here, there, edit.value, mark, edit is Edit.broader, str(chain))
        if edit is Edit.opposite:
            # Dead gives not alive. Not hot does not give cold.
            adjacent = later.negated and all(
                map(self.hypothesis.is_idle, range(later.operators[-1].at + 1, there[0]))
            )
            flips = adjacent and mark.polarity is UP and self.hypothesis.spend_negation(there[0])
            return self._step(here, there, edit.value, later, flips, "an opposite" + ", negated" * flips)
        valid = edit is Edit.synonym
        return self._step(
            here, there, edit.value, mark, valid, str(chain) if valid else "only the root is shared"
        )

    def _dropped(self, side: Side, run: Span) -> Step:
        """Words that only one side has."""
        sentence, deleted, mark = side.sentence, side is self.text, side.mark(run)
        here, there = (run, ()) if deleted else ((), run)
        edit, change = ("deleted", "less") if deleted else ("inserted", "more")
        if problem := side.objection(run):
            return self._step(here, there, edit, mark, False, problem)
        if sentence.is_condition(run):
            return self._directed(here, there, edit, mark, not deleted, f"a condition {change}")
        ends = {sentence.words[run[0]], sentence.words[run[-1]]}
        # "All boys and girls" covers more than "all boys", as "or" would.
        universal = mark.operators and mark.operators[-1].word in ("generic", "all", "every", "each")
        if sentence.is_alternative(run) or (
            universal and "and" in ends and syntax.is_joined_noun(sentence, run)
        ):
            return self._directed(here, there, edit, mark, not deleted, f"an alternative {change}")
        kind = "a conjunct" if "and" in ends else "a modifier"
        return self._directed(here, there, edit, mark, deleted, f"{kind} {change}")

    def _moves(self) -> Iterator[Step]:
        text, hypothesis = self.text.sentence, self.hypothesis.sentence
        if places := shifted_negation(self.text, self.hypothesis):
            yield self._step(places[:1], places[1:], "moved", Mark(), False, "it negates something else")
        fixed = (
            link
            for link in self.alignment.shared
            if not (self.text.is_fronted(link.text[0]) or self.hypothesis.is_fronted(link.hypothesis[0]))
        )
        moved = {link.text for link in crossed(fixed)}
        for link in self.alignment.shared:
            before, above = syntax.role(text, link.text[-1])
            after, then = syntax.role(hypothesis, link.hypothesis[-1])
            same_head = then == (None if above is None else self.text.partners.get(above, -1))
            swapped = {before, after} == {"subject", "object"} and same_head
            if swapped or (link.text in moved and not (before and before == after and same_head)):
                yield self._step(
                    link.text,
                    link.hypothesis,
                    "moved",
                    self.text.mark(link.text),
                    False,
                    "it has another role",
                )
