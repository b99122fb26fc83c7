"""Context checks for a study: whether a rule that retrieved a text applies in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..kg.chains import Chain, single_steps
from ..kg.rule import Rule
from ..text.embeddings import Encoded
from ..text.parallel import batches
from ..text.parsing import Parse
from ..text.terms import Term
from .alignment_words import Sentence
from .applying_words import Mention, readings_of
from .context import Context, Occurrence, Target

_TRIALS_AT_A_TIME = 1000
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
        self._sentences: dict[str, Sentence] = {}
        self._encoded: dict[str, Encoded] = {}

    def passes(self, trials: Sequence[Trial], hypothesis: str) -> list[bool]:
        """Whether each rule is allowed and likely enough at some occurrence of its left side."""
        context, fitted, passed = self._context, self._context.parameters, [False] * len(trials)
        fused = {one.name for one in context.rules.reader.resources.values() if one.method == "build fused"}
        for place, (chains, at, target, _) in self.attempts(trials, hypothesis):
            floor = fitted.fused_floor if trials[place].rule.resource in fused else fitted.study_floor
            passed[place] = passed[place] or context.towards(chains, at, target) >= floor
        return passed

    def attempts(
        self, trials: Sequence[Trial], hypothesis: str, blocked: bool = False
    ) -> Iterator[tuple[int, Attempt]]:
        """Each occurrence of each trial's left side that is allowed, or `blocked` too, with the trial's position."""
        context = self._context
        targets = context.targets(hypothesis, {trial.rule.rhs for trial in trials})
        terms = {lhs: Term(lhs, context.analyzer) for lhs in {trial.rule.lhs for trial in trials}}
        context.senses.learn(terms)
        for places in batches(sorted(range(len(trials)), key=lambda at: trials[at].id), _TRIALS_AT_A_TIME):
            texts = {place: _window(trials[place].text, terms[trials[place].rule.lhs]) for place in places}
            self._parse({texts[p]: trials[p].id if texts[p] == trials[p].text else None for p in places})
            found = [
                (place, rule, mention)
                for place, rule in ((place, trials[place].rule) for place in places)
                for mention in self._mentions(texts[place], terms[rule.lhs], rule)
                if blocked or _allows(mention, rule)
            ]
            context.prepare({targets[rule.rhs].intermediate(rule.lhs) for _, rule, _ in found})
            occurrences = self._occurrences([(texts[place], mention) for place, _, mention in found])
            for (place, rule, mention), at in zip(found, occurrences, strict=True):
                yield place, Attempt(single_steps(rule), at, targets[rule.rhs], _allows(mention, rule))

    def _parse(self, ids: Mapping[str, int | None]) -> None:
        """Read texts as sentences. A hypothesis's rows share many, so the latest are kept."""
        if len(self._sentences) > _TEXTS_REMEMBERED:
            self._sentences, self._encoded = {}, {}
        new = {text: id for text, id in ids.items() if text not in self._sentences}
        stored = self._parses([id for id in new.values() if id is not None])
        parses = [None if id is None else stored.get(id) for id in new.values()]
        self._sentences.update(zip(new, self._context.read([*new], parses), strict=True))

    def _occurrences(self, found: Sequence[tuple[str, Mention]]) -> list[Occurrence]:
        self._encoded |= self._context.encode(text for text, _ in found if text not in self._encoded)
        rows = self._context.occurrences([(self._sentences[text], [mention]) for text, mention in found])
        return self._context.reread(
            [(at, self._encoded.get(text)) for (text, _), (at,) in zip(found, rows, strict=True)]
        )

    def _mentions(self, text: str, term: Term, rule: Rule) -> list[Mention]:
        sentence, senses = self._sentences[text], self._context.senses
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
