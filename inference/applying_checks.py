"""Context checks for a study: whether a rule that retrieved a text applies in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ..kg.chains import Chain, single_steps
from ..kg.rule import Rule
from ..text.embeddings import Encoded
from ..text.parsing import Parse
from ..text.terms import Term
from .alignment_words import Sentence
from .applying_words import Mention, readings_of
from .context import Context, Occurrence, Target

_TEXTS_AT_A_TIME = 1000
_TEXTS_REMEMBERED = 3000
#: A longer text, in characters, is read in a window of this size around the rule's left side.
_WINDOW = 1000


class Trial(NamedTuple):
    """A rule, and a text that holds its left side. `id` finds the text's stored parse."""

    id: int
    text: str
    rule: Rule


class Attempt(NamedTuple):
    """A trial's rule at one occurrence of its left side."""

    chains: list[Chain]
    at: Occurrence
    target: Target
    allowed: bool
    """Whether the logical context lets the rule fire."""


class Checker:
    """Scores trials as `apply` would with the hypothesis. `parses` gives those stored for some ids."""

    def __init__(
        self, context: Context, parses: Callable[[Sequence[int]], Mapping[int, Parse]] = lambda ids: {}
    ) -> None:
        self._context, self._parses = context, parses
        self._read: dict[str, tuple[Sentence, Encoded | None]] = {}

    def passes(self, trials: Sequence[Trial], hypothesis: str) -> list[bool]:
        """Whether each rule is allowed and likely enough at some occurrence of its left side."""
        context, fitted, passed = self._context, self._context.parameters, [False] * len(trials)
        for place, (chains, at, target, allowed) in self.attempts(trials, hypothesis):
            if allowed and not passed[place]:
                floor = fitted.fused_floor if trials[place].rule.sources else fitted.study_floor
                passed[place] = context.towards(chains, at, target) >= floor
        return passed

    def attempts(self, trials: Sequence[Trial], hypothesis: str) -> Iterator[tuple[int, Attempt]]:
        """Each occurrence of each trial's left side, with the trial's position."""
        context = self._context
        targets = context.targets(hypothesis, {trial.rule.rhs for trial in trials})
        terms = {lhs: Term(lhs, context.analyzer) for lhs in {trial.rule.lhs for trial in trials}}
        context.senses.learn(terms)
        context.prepare({targets[trial.rule.rhs].intermediate(trial.rule.lhs) for trial in trials})
        order = sorted(range(len(trials)), key=lambda place: trials[place].id)
        by_text = [[*places] for _, places in groupby(order, lambda place: trials[place].id)]
        for first in range(0, len(by_text), _TEXTS_AT_A_TIME):
            places = [place for group in by_text[first : first + _TEXTS_AT_A_TIME] for place in group]
            texts = {place: _window(trials[place].text, terms[trials[place].rule.lhs]) for place in places}
            self._learn({texts[p]: trials[p].id if texts[p] == trials[p].text else None for p in places})
            found = [
                (place, self._mentions(texts[place], terms[trials[place].rule.lhs], trials[place].rule))
                for place in places
            ]
            rows = context.occurrences([(self._read[texts[place]][0], own) for place, own in found])
            flat = [(place, at) for (place, _), row in zip(found, rows, strict=True) for at in row]
            occurrences = context.reread([(at, self._read[texts[place]][1]) for place, at in flat])
            for (place, _), at in zip(flat, occurrences, strict=True):
                rule = trials[place].rule
                yield place, Attempt(single_steps(rule), at, targets[rule.rhs], _allows(at.mention, rule))

    def _learn(self, ids: Mapping[str, int | None]) -> None:
        """Parse and embed texts. A hypothesis's rows share many, so the latest are kept."""
        if len(self._read) > _TEXTS_REMEMBERED:
            self._read = {text: self._read[text] for text in ids if text in self._read}
        new = {text: id for text, id in ids.items() if text not in self._read}
        stored = self._parses([id for id in new.values() if id is not None])
        sentences = self._context.read(
            [*new], [None if id is None else stored.get(id) for id in new.values()]
        )
        encoded = self._context.encode(new)
        self._read.update((one.text, (one, encoded.get(one.text))) for one in sentences)

    def _mentions(self, text: str, term: Term, rule: Rule) -> list[Mention]:
        sentence, senses = self._read[text][0], self._context.senses
        spans = (tuple(range(first, first + len(term.words))) for first in term.starts(sentence.tokens))
        found = (Mention.at(sentence, span) for span in spans)
        return [one._replace(readings=readings_of([rule.lhs], rule.pos or one.pos, senses)) for one in found]


def _allows(mention: Mention, rule: Rule) -> bool:
    # A raw neighbour names no context. Whoever asks to check it means an ordinary statement.
    flags = rule.contexts or ("upward",) * (rule.relation == "similar")
    # A study asks only whether a text refers to a thing, and "All lakes freeze" does refer to water.
    return mention.allows(flags) or ("upward" in flags and mention.exists)


def _window(text: str, term: Term) -> str:
    if len(text) <= _WINDOW:
        return text
    middle = next((start for start, _ in term.spans(text)), 0)
    return text[max(middle - _WINDOW // 2, 0) : middle + _WINDOW // 2]
