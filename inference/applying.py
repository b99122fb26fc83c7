"""Applying rules to sentences: the terms that each entails, and those that its context blocks."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress

import msgspec

from ..kg.chains import Chain, as_rules, resources_of
from ..kg.rule import MAX_TERM_LENGTH, Rule
from ..kg.search import Search
from ..ontology.relations import PARTS_OF_SPEECH
from .alignment_words import Sentence
from .applying_groups import Fault, Group, Grouper
from .applying_rules import HeldRules, Route, Routes
from .applying_words import Mention, candidates, mentions
from .context import Context, Occurrence, Target, sense_match
from .polarity import Polarity
from .senses import Chances

DEPTH = 8

#: With the fitted floor and no hypothesis, a sense this unlikely seldom lifts a term over it.
_FAINT = 0.05
_WEAKEST_CHAIN = 0.1
_OBJECTS_BETWEEN_COLLECTIONS = 500_000


class Application(msgspec.Struct, frozen=True, gc=False):
    """A term that a sentence entails, or would entail but for the reason in `blocked`.

    Attributes:
        sentence: The sentence's number, from 1. `text[start:end]` is the `span` that the rule fires on.
        likelihood: The chance that the term is entailed, if the logical context allows the rule.
        weight: The likelihood, discounted for a rare term, an unusual sense of it and a long chain.
    """

    term: str
    sentence: int
    text: str
    start: int
    end: int
    chain: Chain
    polarity: Polarity
    likelihood: float
    weight: float
    blocked: str | None = None

    @property
    def span(self) -> str:
        return self.text[self.start : self.end]

    @property
    def rule(self) -> Rule:
        """The rule that fired, or a chain as one rule."""
        return as_rules([self.chain])[0]

    def as_dict(self) -> dict[str, object]:
        """The application as plain values, as JSON output shows it."""
        steps = self.chain.steps
        (first, pair), direct = steps[0], len(steps) == 1
        return {
            "sentence": self.sentence,
            "term": self.term,
            "span": self.text[self.start : self.end],
            "start": self.start,
            "end": self.end,
            "rule": f"{first.lhs} ⇒ {self.term}",
            "lhs": first.lhs,
            "rhs": self.term,
            "relation": self.chain.relation,
            "via": list(first.via) if direct else [rule.lhs for rule, _ in steps[1:]],
            "sense": pair.lhs if pair else None,
            "resource": first.resource if direct else resources_of(self.chain),
            "polarity": str(self.polarity),
            "prior": first.prior if direct else self.chain.prior,
            "likelihood": self.likelihood,
            "weight": self.weight,
            "blocked": self.blocked,
        }


class Applier:
    """Applies the rules of one search, and keeps what it fetches.

    Args:
        floor: The least likelihood of an entailed term. By default, the fitted one.
        blocked: Whether to give the blocked applications too.
        offensive: Whether to give slurs and obscenities.
    """

    def __init__(
        self,
        context: Context,
        search: Search | None = None,
        *,
        depth: int = DEPTH,
        hypothesis: str | None = None,
        floor: float | None = None,
        blocked: bool = False,
        offensive: bool = False,
    ) -> None:
        self._context, self._floor, self._blocked = context, floor, blocked
        self._rules = HeldRules(search, context.rules) if search else context.rules
        self._targets: Mapping[str, Target] = context.targets(hypothesis) if hypothesis else {}
        self._grouper = Grouper(
            Routes(self._rules, depth, _WEAKEST_CHAIN),
            self._targets if hypothesis else None,
            _FAINT if floor is None and not hypothesis else 0.0,
            faulty=blocked,
            offensive=offensive,
        )
        self._terms: set[str] = set()

    def apply(self, batches: Iterable[Sequence[Sentence]]) -> Iterator[list[Application]]:
        """Each sentence's applications: the entailed terms by falling weight, and then the blocked ones."""
        done = 0
        for batch in batches:
            with rare_collections():
                results = self._batch(batch, done + 1)
            done += len(batch)
            yield from results

    def _batch(self, sentences: Sequence[Sentence], first: int) -> list[list[Application]]:
        rows = self._context.occurrences([*zip(sentences, self._mentions(sentences), strict=True)])
        places = [place for place, row in enumerate(rows) for _ in row]
        occurrences = [at for row in rows for at in row]
        groups = self._grouper.groups(occurrences)
        if self._targets:
            occurrences = self._reread([sentences[place].text for place in places], occurrences, groups)
        results: list[list[Application]] = [[] for _ in sentences]
        for place, at, own in zip(places, occurrences, groups, strict=True):
            results[place] += self._applications(first + place, sentences[place].text, at, own)
        for found in results:
            found.sort(key=lambda one: (bool(one.blocked), -one.weight, one.term, one.start))
        return results

    def _reread(
        self, texts: list[str], occurrences: list[Occurrence], groups: list[list[Group]]
    ) -> list[Occurrence]:
        """Have the model read the sentences in which a rule leads to a part of the hypothesis."""
        context, targets = self._context, self._targets
        fitted = [[one for one in own if not targets[one.rhs].alone] for own in groups]
        context.prepare(targets[one.rhs].intermediate(one.lhs) for own in fitted for one in own)
        encoded = context.encode(compress(texts, fitted))
        reads = (encoded.get(text) if own else None for text, own in zip(texts, fitted, strict=True))
        return context.reread([*zip(occurrences, reads, strict=True)])

    def _mentions(self, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        found = [[*candidates(sentence)] for sentence in sentences]
        spelled = {term for row in found for _, spellings in row for group in spellings for term in group}
        new = sorted(term for term in spelled - self._terms if len(term) <= MAX_TERM_LENGTH)
        rules = self._rules
        entries = rules.reader.entries([(term, lang) for term in new for lang in rules.langs], rules.names)
        terms = {term for term, _ in entries}
        rules.learn(terms)
        self._context.senses.learn(terms)
        # A term that entails nothing must not hide the words that it is made of.
        self._terms.update(term for term in terms if any(rule.contexts for rule in rules.of(term)))
        return [
            mentions(sentence, row, self._terms.__contains__, self._context.senses)
            for sentence, row in zip(sentences, found, strict=True)
        ]

    def _applications(
        self, number: int, text: str, at: Occurrence, groups: list[Group]
    ) -> Iterable[Application]:
        context, mention = self._context, at.mention
        where, best = (number, text, mention.start, mention.end), dict[str, Application]()
        promise = partial(_promise, chances=at.chances)
        plain = [max(one.routes, key=promise) for one in groups if not one.has_senses]
        substitutes = iter(context.substitutes([route.chain for route in plain], at))
        for lhs, rhs, has_senses, fault, routes in groups:
            route = routes[0] if len(routes) == 1 else max(routes, key=promise)
            chains = [one.chain for one in routes] if has_senses else [route.chain]
            likelihood = sense_match(chains, at.chances) if has_senses else next(substitutes)
            target, reason = self._targets.get(rhs), None
            if fitted := target is not None and not target.alone:
                likelihood = context.towards(chains, at, self._targets[rhs])
            floor = context.floor(route.chain, fitted) if self._floor is None else self._floor
            if fault or likelihood < floor:
                if not self._blocked:
                    continue
                reason = _reason(fault, route.chain, at, lhs, fitted)
                likelihood *= fault != "pos"
            weight = round(likelihood * (1.0 if target else route.salience), 4)
            known = best.get(rhs)
            if known is None or (not reason, weight) > (not known.blocked, known.weight):
                scores = round(likelihood, 4), weight
                best[rhs] = Application(rhs, *where, route.chain, mention.mark.polarity, *scores, reason)
        return best.values()


@contextmanager
def rare_collections() -> Iterator[None]:
    """Applying keeps a million small objects. The usual search for cycles takes a fifth of the time."""
    if (usual := gc.get_threshold())[0] in (0, _OBJECTS_BETWEEN_COLLECTIONS):
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _promise(route: Route, chances: Chances) -> tuple[float, float]:
    rule, pair = route.chain.steps[0]
    return route.chain.strength * (chances.get((rule.lhs, pair.lhs), 0.0) if pair else 1.0), route.salience


def _reason(fault: Fault, chain: Chain, at: Occurrence, lhs: str, with_hypothesis: bool) -> str:
    mark = at.mention.mark
    if fault == "pos":
        return f"part of speech: the rule is for the {PARTS_OF_SPEECH[chain.steps[0].rule.pos]}"
    if fault == "logic" and not chain.contexts:
        return f"logical context: a {chain.relation} rule holds in none"
    if fault == "logic":
        cause = f" ({mark.reason})" if mark.reason else ""
        return f"logical context: {mark.polarity}{cause}, and the rule needs {' or '.join(chain.contexts)}"
    pair = chain.steps[0].senses
    if pair and (chance := at.chances.get((lhs, pair.lhs), 1.0)) < 0.5:
        return f"lexical context: the sense {pair.lhs} has a chance of {chance:.2f} here"
    if with_hypothesis:
        return "lexical context: a poor fit to the hypothesis"
    return (
        "lexical context: a poor fit to the sentence"
        if chain.strength > _WEAKEST_CHAIN
        else "prior: the rule is weak"
    )
