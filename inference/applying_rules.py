"""What the graph lets a term entail, fetched in batches and kept for the run."""

import math
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec

from ..kg.chains import Chain, join, single_steps
from ..kg.priors import sense_share
from ..kg.rule import Rule, display_order
from ..kg.search import Search
from ..kg.selection import Selection
from ..kg.slurs import is_slur
from ..ontology.relations import RELATIONS

#: The relations whose rules make chains in a positive statement, and in a downward one.
CHAINING = {"upward": ("syn", "hypo", "instance", "untyped"), "downward": ("syn", "hyper")}

MAX_BRANCHES = 250
"""Chains stop at the step that takes them past this many senses. `person` has ten thousand below it."""

_FEW_RULES = 50_000

#: What is left of a route's salience after each further step, and if its right side was never seen.
_STEP = 0.8
_RARE = 0.3
_COMMON = 20
_UNCOUNTED = 0.5
_LOOSE = 0.5


class HeldRules:
    """The rules that a search takes, by left side, less those of a thesaurus's size that have no flag.

    `within` holds the rules of every resource, which saves asking the graph for the same ones again.
    """

    def __init__(self, search: Search, within: "HeldRules | None" = None) -> None:
        # Whether a rule is among a right side's best cannot be told from the rules of its left side.
        self._within = None if any(one.top for one in search.selections) else within
        self.reader, self.langs, self.names = search.reader, search.langs, search.names
        self._search = copy(search)
        # While they are few they are read, since a source may have given them flags.
        if sum(self.reader.resources[name].relations.get("similar", 0) for name in self.names) > _FEW_RULES:
            only = Selection(relation=frozenset(RELATIONS.keys() - {"similar"}))
            # `top` counts within the selection's own relations, so such a selection is not narrowed.
            self._search.selections = [one if one.top else one.narrowed(only) for one in search.selections]
        self._rules: dict[str, list[Rule]] = {}

    def learn(self, terms: Iterable[str]) -> None:
        """Fetch the rules of many terms at once."""
        new: dict[str, list[Rule]] = {term: [] for term in sorted(set(terms).difference(self._rules))}
        if self._within:
            self._within.learn(new)
            for term in new:
                taken = (one.passing(self._within.of(term)) for one in self._search.selections)
                self._rules[term] = [*dict.fromkeys(rule for rules in taken for rule in rules)]
        elif new:
            for rule in self._search.on_side("lhs", [(term, lang) for term in new for lang in self.langs]):
                new[rule.lhs].append(rule)
            self._rules.update(new)

    def of(self, term: str) -> list[Rule]:
        """The rules of a term that was learned."""
        return self._rules[term]


class Start(NamedTuple):
    """A term, in one sense or with None in rules that name no sense, and the way that its chains go."""

    term: str
    sense: str | None
    direction: str


class Route(msgspec.Struct, frozen=True, gc=False):
    """A chain to a term. `salience` says how well that term names the sense that the chain ends in."""

    rhs: str
    chain: Chain
    salience: float
    offensive: bool

    @classmethod
    def of(cls, step: Chain) -> "Route":
        """The route of one rule."""
        rule, pair = step.steps[0]
        salience = _STEP ** len(rule.via) * (1.0 if rule.substitutable else _LOOSE)
        salience *= (
            _usual(pair.rhs_count, pair.rhs_total, pair.rhs_rank, pair.rhs_senses) if pair else _UNCOUNTED
        )
        return cls(
            rule.rhs, step, salience, rule.offensive or (rule.lang.startswith("en") and is_slur(rule.rhs))
        )


@lru_cache(1 << 16)
def _usual(count: int, total: int, rank: int, senses: int) -> float:
    common = min(1.0, math.log1p(count) / math.log1p(_COMMON))
    return math.sqrt(sense_share(count, total, rank, senses)) * (_RARE + (1 - _RARE) * common)


class Routes:
    """Rules and chains from terms.

    Chains obey `join`, as those of `explore` do. They are walked here sense by sense, since a text needs
    only one or two of each word's senses.
    """

    def __init__(self, rules: HeldRules, depth: int, floor: float) -> None:
        self._rules, self._depth, self._floor = rules, depth, floor
        self.senses = cache(self._by_sense)
        """The rules of a learned term by sense: its `hyper` rules if `kinds` is set, else the others."""
        self.direct = cache(self._direct)
        """Those of one sense, as routes."""
        self._onward = cache(self._next_steps)
        self.chains: dict[Start, list[Route]] = {}
        """The chains of several steps from each start that was followed."""

    def follow(self, starts: Iterable[Start]) -> None:
        """Find the chains of many starts, in a few queries for each step of depth."""
        walks = [_Walk(start, self._floor) for start in set(starts).difference(self.chains)]
        for walk in walks:
            term, sense, way = walk.start
            firsts = (one for kinds in {False, way == "downward"} for one in self.direct(term, sense, kinds))
            walk.advance([route.chain for route in firsts if _chains(route.chain, way)])
        going = walks
        for length in range(1, self._depth):
            going = [walk for walk in going if walk.ends]
            self._rules.learn(chain.steps[-1].rule.rhs for walk in going for chain in walk.ends)
            for walk in going:
                longer = [*self._longer(walk.ends, walk.start.direction, _STEP**length)]
                walk.found += longer
                walk.advance([route.chain for route in longer])
        self.chains.update((walk.start, walk.found) for walk in walks)

    def _longer(self, chains: Sequence[Chain], direction: str, discount: float) -> Iterator[Route]:
        for chain in chains:
            last, pair = chain.steps[-1]
            for step in self._onward(last.rhs, pair and pair.rhs, direction):
                if joined := join(chain, step.chain):
                    yield Route(step.rhs, joined, step.salience * discount, step.offensive)

    def _next_steps(self, term: str, arrival: str | None, direction: str) -> list[Route]:
        """The steps that may follow one that arrives at a term, in a sense or in none."""
        by_sense = self.senses(term, direction == "downward")
        return [
            route
            for sense in ([arrival, None] if arrival else by_sense)
            # The last step has reached every word of its sense already.
            for route in _routes(
                (
                    r
                    for r in by_sense.get(sense, ())
                    if _chains(r, direction) and not (arrival and sense and r.relation == "syn")
                ),
                sense,
            )
        ]

    def _by_sense(self, term: str, kinds: bool) -> dict[str | None, list[Rule]]:
        found: dict[str | None, list[Rule]] = {}
        for rule in self._rules.of(term):
            if (rule.relation == "hyper") == kinds:
                for sense in {pair.lhs for pair in rule.senses} or [None]:
                    found.setdefault(sense, []).append(rule)
        return {sense: found[sense] for sense in sorted(found, key=str)}

    def _direct(self, term: str, sense: str | None, kinds: bool) -> list[Route]:
        return _routes(self.senses(term, kinds).get(sense, ()), sense)


def _chains(step: Rule | Chain, direction: str) -> bool:
    return step.relation in CHAINING[direction] and direction in step.contexts


def _routes(rules: Iterable[Rule], sense: str | None) -> list[Route]:
    steps = (step for rule in sorted(rules, key=display_order) for step in single_steps(rule))
    return [Route.of(step) for step in steps if (pair := step.steps[0].senses) is None or pair.lhs == sense]


class _Walk:
    """The routes from one start so far, and the `ends` from which they go on."""

    def __init__(self, start: Start, floor: float) -> None:
        self.start, self.found, self.ends, self._floor = start, list[Route](), list[Chain](), floor
        self._passed = {start.sense or start.term}

    def advance(self, chains: Sequence[Chain]) -> None:
        self.ends = []
        for chain in chains:
            last, pair = chain.steps[-1]
            # The words of one sense all lead to the same places, so one of them is followed.
            if (place := pair.rhs if pair else last.rhs) in self._passed:
                continue
            # The kinds of a verb are manners, too many and too far from it to follow.
            manner = last.relation == "hyper" and last.pos == "v"
            if not (last.offensive or manner or chain.strength < self._floor):
                self._passed.add(place)
                self.ends.append(chain)
        if len(self._passed) > MAX_BRANCHES:
            self.ends = []
