"""Applying rules to sentences: the terms that each entails, and those that its context blocks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import msgspec

from ..kg.chains import Chain, as_rules
from ..kg.rule import MAX_TERM_LENGTH, Rule
from ..kg.search import Search
from ..ontology.relations import PARTS_OF_SPEECH
from .alignment_words import Sentence
from .applying_rules import HeldRules, Route, Routes, Start, usable_relations
from .applying_words import Mention, candidates, mentions
from .context import Context, Occurrence, Target
from .polarity import Polarity

DEPTH = 8

_SENTENCES_AT_A_TIME = 250
#: Chains are followed from the senses that are at least this likely.
_PLAUSIBLE = 0.15
_WEAKEST_CHAIN = 0.1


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
        rule, pair = self.rule, self.chain.steps[0].senses
        return {
            "sentence": self.sentence,
            "term": self.term,
            "span": self.span,
            "start": self.start,
            "end": self.end,
            "rule": str(rule),
            "lhs": rule.lhs,
            "rhs": rule.rhs,
            "relation": rule.relation,
            "via": list(rule.via),
            "sense": pair.lhs if pair else None,
            "resource": rule.resource,
            "polarity": self.polarity.value,
            "prior": rule.prior,
            "likelihood": self.likelihood,
            "weight": self.weight,
            "blocked": self.blocked,
        }


_Groups = dict[tuple[str, str, bool, str], list[Route]]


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
        self._context, self._floor, self._blocked, self._offensive = context, floor, blocked, offensive
        self._search = search or context.rules.search
        self._rules = HeldRules(search, usable_relations(search) - {"hyper"}) if search else context.rules
        self._kinds = HeldRules(self._search, {"hyper"})
        self._routes = Routes(self._rules, self._kinds, depth, _WEAKEST_CHAIN)
        self._targets: Mapping[str, Target] | None = context.targets(hypothesis) if hypothesis else None
        self._terms: set[str] = set()

    def apply(self, sentences: Iterable[str]) -> Iterator[list[Application]]:
        """Each sentence's applications: the entailed terms by falling weight, and then the blocked ones."""
        stream, done = iter(sentences), 0
        while texts := [*islice(stream, _SENTENCES_AT_A_TIME)]:
            for text, occurrences in zip(texts, self._occurrences(texts), strict=True):
                done += 1
                found = [one for at in occurrences for one in self._applications(done, text, *at)]
                yield sorted(found, key=lambda one: (bool(one.blocked), -one.weight, one.term, one.start))

    def _occurrences(self, texts: Sequence[str]) -> list[list[tuple[Occurrence, _Groups]]]:
        context = self._context
        # The model works without the GIL, so it has a core to itself while the rules are fetched.
        with ThreadPoolExecutor(1) as pool:
            encoding = pool.submit(context.encode, texts)
            found = self._mentions(context.read(texts))
            self._kinds.learn(r.term for row in found for m in row if self._goes_down(m) for r in m.readings)
            encoded = encoding.result()
        flat = context.occurrences([(m, text) for row, text in zip(found, encoded, strict=True) for m in row])
        self._routes.follow(start for at in flat for start in self._starts(at))
        grouped = [(at, self._groups(at)) for at in flat]
        context.prepare(phrase for _, groups in grouped for phrase in self._phrases(groups))
        stream = iter(grouped)
        return [[*islice(stream, len(row))] for row in found]

    def _mentions(self, sentences: Sequence[Sentence]) -> list[list[Mention]]:
        found = [[*candidates(sentence)] for sentence in sentences]
        spelled = {term for row in found for _, spellings in row for group in spellings for term in group}
        new = sorted(term for term in spelled - self._terms if len(term) <= MAX_TERM_LENGTH)
        search = self._search
        entries = search.reader.entries([(term, lang) for term in new for lang in search.langs], search.names)
        terms = {term for term, _ in entries}
        self._rules.learn(terms)
        self._context.senses.learn(terms)
        # A term that entails nothing must not hide the words that it is made of.
        idle = {term for term in terms if not any(rule.contexts for rule in self._rules.of(term))}
        self._kinds.learn(idle)
        self._terms.update(term for term in terms if term not in idle or self._kinds.of(term))
        return [
            mentions(sentence, row, self._terms.__contains__, self._context.senses)
            for sentence, row in zip(sentences, found, strict=True)
        ]

    def _goes_down(self, mention: Mention) -> bool:
        return self._blocked or mention.mark.polarity is Polarity.downward

    def _starts(self, at: Occurrence) -> Iterator[Start]:
        directions = ("upward", "downward") if self._blocked else (at.mention.mark.polarity.value,)
        for term in dict.fromkeys(
            reading.term for reading in at.mention.readings if directions != ("neither",)
        ):
            for sense in self._routes.direct(term, self._goes_down(at.mention)):
                if sense is None or at.chances.get((term, sense), 0.0) >= _PLAUSIBLE:
                    yield from (Start(term, sense, direction) for direction in directions)

    def _groups(self, at: Occurrence) -> _Groups:
        """The routes from an occurrence by their ends, whether they have senses, and what forbids them."""
        mention, groups = at.mention, _Groups()
        terms = dict.fromkeys(reading.term for reading in mention.readings)
        parts = {"", *(reading.pos for reading in mention.readings)}
        direct = (self._routes.direct(term, self._goes_down(mention)).values() for term in terms)
        lists = [*(one for routes in direct for one in routes), *map(self._routes.chains, self._starts(at))]
        for route in (route for routes in lists for route in routes):
            if route.rhs in terms or (route.offensive and not self._offensive):
                continue
            if self._targets is not None and route.rhs not in self._targets:
                continue
            chain = route.chain
            fault = "pos" if route.pos not in parts else "" if mention.allows(chain.contexts) else "logic"
            if self._blocked or not fault:
                rule, pair = chain.steps[0]
                groups.setdefault((rule.lhs, route.rhs, pair is not None, fault), []).append(route)
        return groups

    def _phrases(self, groups: _Groups) -> Iterator[str]:
        for lhs, rhs, has_senses, _ in groups:
            if self._targets is not None:
                yield self._targets[rhs].intermediate(lhs)
            elif not has_senses:
                yield from (lhs, rhs)

    def _applications(self, number: int, text: str, at: Occurrence, groups: _Groups) -> Iterable[Application]:
        context, mention = self._context, at.mention
        best: dict[str, Application] = {}
        for (lhs, rhs, _, fault), routes in groups.items():
            if len(routes) > 1:
                routes.sort(key=lambda route: (-_promise(route, at), -route.salience))
            chains, target = [route.chain for route in routes], self._targets and self._targets[rhs]
            likelihood = context.towards(chains, at, target) if target else context.in_text(chains, at)
            floor = context.floor(chains[0], bool(target)) if self._floor is None else self._floor
            reason = None
            if fault or likelihood < floor:
                if not self._blocked:
                    continue
                reason = _reason(fault, routes[0], at, lhs, bool(target))
                likelihood *= fault != "pos"
            weight = likelihood * (1.0 if target else routes[0].salience)
            known = best.get(rhs)
            if known is None or (not reason, weight) > (not known.blocked, known.weight):
                where = number, text, mention.start, mention.end
                scores = round(likelihood, 4), round(weight, 4)
                best[rhs] = Application(rhs, *where, chains[0], mention.mark.polarity, *scores, reason)
        return best.values()


def _promise(route: Route, at: Occurrence) -> float:
    rule, pair = route.chain.steps[0]
    return route.chain.strength * (at.chances.get((rule.lhs, pair.lhs), 0.0) if pair else 1.0)


def _reason(fault: str, route: Route, at: Occurrence, lhs: str, with_hypothesis: bool) -> str:
    mark, chain = at.mention.mark, route.chain
    if fault == "pos":
        return f"part of speech: the rule is for the {PARTS_OF_SPEECH[route.pos]}"
    if fault and not chain.contexts:
        return f"logical context: a {chain.relation} rule holds in none"
    if fault:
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
