"""Applying rules to sentences: the terms that each entails, and those that its context blocks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain as chained
from itertools import islice, pairwise
from typing import NamedTuple

import msgspec

from ..kg.chains import Chain, as_rules
from ..kg.rule import MAX_TERM_LENGTH, Rule
from ..kg.search import Search
from ..ontology.relations import PARTS_OF_SPEECH
from ..text.embeddings import Encoded
from .alignment_words import Sentence
from .applying_rules import CHAINING, HeldRules, Route, Routes, Start
from .applying_words import Mention, candidates, mentions
from .context import Context, Occurrence, Target
from .polarity import Polarity

DEPTH = 8

_SENTENCES_AT_A_TIME = 250
#: Chains are followed from the senses that are at least this likely.
_PLAUSIBLE = 0.15
_FAINT = 0.03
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
        (first, pair), terms = self.chain.steps[0], self.chain.terms
        direct = len(terms) == 2
        return {
            "sentence": self.sentence,
            "term": self.term,
            "span": self.span,
            "start": self.start,
            "end": self.end,
            "rule": f"{first.lhs} ⇒ {self.term}",
            "lhs": first.lhs,
            "rhs": self.term,
            "relation": self.chain.relation,
            "via": list(first.via) if direct else terms[1:-1],
            "sense": pair.lhs if pair else None,
            "resource": "+".join(sorted({step.rule.resource for step in self.chain.steps})),
            "polarity": self.polarity.value,
            "prior": first.prior if direct else self.chain.prior,
            "likelihood": self.likelihood,
            "weight": self.weight,
            "blocked": self.blocked,
        }


_Groups = dict[tuple[str, str, bool, str], list[Route]]


class _Sense(NamedTuple):
    """A sense that a mention may have. No `name` stands for the rules that name none."""

    term: str
    name: str | None
    faint: bool
    plausible: bool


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
        self._rules = HeldRules(search, context.rules) if search else context.rules
        self._routes = Routes(self._rules, depth, _WEAKEST_CHAIN)
        self._targets: Mapping[str, Target] | None = context.targets(hypothesis) if hypothesis else None
        self._terms: set[str] = set()
        self._grouped: dict[object, _Groups] = {}

    def apply(self, sentences: Iterable[str]) -> Iterator[list[Application]]:
        """Each sentence's applications: the entailed terms by falling weight, and then the blocked ones."""
        stream, done = iter(sentences), 0
        # The model works without the GIL, so it reads the next batch on another core meanwhile.
        with ThreadPoolExecutor(1) as pool:
            batches = iter(lambda: [*islice(stream, _SENTENCES_AT_A_TIME)], [])
            started = ((texts, pool.submit(self._context.encode, texts)) for texts in batches)
            for batch, _ in pairwise(chained(started, [None])):
                assert batch is not None
                for text, occurrences in zip(batch[0], self._occurrences(*batch), strict=True):
                    done += 1
                    found = [one for at in occurrences for one in self._applications(done, text, *at)]
                    yield sorted(found, key=lambda one: (bool(one.blocked), -one.weight, one.term, one.start))

    def _occurrences(
        self, texts: Sequence[str], encoding: "Future[list[Encoded | None]]"
    ) -> list[list[tuple[Occurrence, _Groups]]]:
        context = self._context
        found = self._mentions(context.read(texts))
        encoded = zip(found, encoding.result(), strict=True)
        flat = context.occurrences([(mention, text) for row, text in encoded for mention in row])
        senses = [tuple(self._senses(at)) for at in flat]
        self._routes.follow(
            s for at, own in zip(flat, senses, strict=True) for s in self._starts(at.mention, own)
        )
        grouped = [(at, self._groups(at.mention, own)) for at, own in zip(flat, senses, strict=True)]
        context.prepare(phrase for _, groups in grouped for phrase in self._phrases(groups))
        stream = iter(grouped)
        return [[*islice(stream, len(row))] for row in found]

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

    def _goes_down(self, mention: Mention) -> bool:
        return self._blocked or mention.mark.polarity is Polarity.downward

    def _senses(self, at: Occurrence) -> Iterator[_Sense]:
        # With the fitted floor and no hypothesis, a sense this unlikely can lift no term over it.
        faintest = _FAINT if self._floor is None and self._targets is None else 0.0
        parts = {"", *(reading.pos for reading in at.mention.readings)}
        for term in dict.fromkeys(reading.term for reading in at.mention.readings):
            kinds = self._routes.senses(term, True) if self._goes_down(at.mention) else {}
            for sense, pos in {**self._routes.senses(term, False), **kinds}.items():
                chance = at.chances.get((term, sense)) if sense else 1.0
                faint = chance is not None and chance < faintest
                if self._blocked or (not faint and (not sense or pos in parts)):
                    yield _Sense(term, sense, faint, chance is not None and chance >= _PLAUSIBLE)

    def _starts(self, mention: Mention, senses: Sequence[_Sense]) -> list[Start]:
        directions = [way for way in CHAINING if self._blocked or way == mention.mark.polarity]
        return [Start(one.term, one.name, way) for one in senses if one.plausible for way in directions]

    def _groups(self, mention: Mention, senses: tuple[_Sense, ...]) -> _Groups:
        """The routes from a mention by their ends, whether they have senses, and what forbids them."""
        key = mention.readings, mention.mark.polarity, mention.denied, senses
        if key in self._grouped:
            return self._grouped[key]
        groups = self._grouped[key] = {}
        terms = {reading.term for reading in mention.readings}
        parts = {"", *(reading.pos for reading in mention.readings)}
        sources = (False, True) if self._goes_down(mention) else (False,)
        lists = [(self._routes.direct(s.term, s.name, kinds), s.faint) for s in senses for kinds in sources]
        lists += [(self._routes.chains(start), False) for start in self._starts(mention, senses)]
        for route, faint in ((route, faint) for routes, faint in lists for route in routes):
            if route.rhs in terms or (route.offensive and not self._offensive):
                continue
            if self._targets is not None and route.rhs not in self._targets:
                continue
            allowed = mention.allows(route.chain.contexts)
            fault = "pos" if route.pos not in parts else "logic" if not allowed else "sense" if faint else ""
            if self._blocked or not fault:
                rule, pair = route.chain.steps[0]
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
