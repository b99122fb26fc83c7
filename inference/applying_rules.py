"""What the graph lets a term entail, fetched in batches and kept for the run."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from typing import NamedTuple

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
    """The rules that a search takes, by left side, but for a relation that has no flag and very many rules.

    `within` holds the rules of every resource, which saves asking the graph for the same ones again.
    """

    def __init__(self, search: Search, within: "HeldRules | None" = None) -> None:
        # Whether a rule is among a right side's best cannot be told from the rules of its left side.
        self._within = None if any(one.top for one in search.selections) else within
        self.reader, self.langs, self.names = search.reader, search.langs, search.names
        sizes: Counter[str] = Counter()
        for name in search.names:
            sizes.update(search.reader.resources[name].relations)
        # While they are few they are read, since a source may have given them flags.
        usable = (name for name, kind in RELATIONS.items() if kind.contexts or sizes[name] <= _FEW_RULES)
        # A filter costs as much as reading a rule, so WordNet's parts are no reason for one.
        only = Selection(relation=frozenset([*usable, "mero"]))
        self._search = copy(search)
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


class Route(NamedTuple):
    """A chain to a term. `salience` says how well that term names the sense that the chain ends in."""

    rhs: str
    pos: str
    chain: Chain
    salience: float
    offensive: bool

    @classmethod
    def of(cls, chain: Chain) -> "Route":
        first, (last, pair) = chain.steps[0].rule, chain.steps[-1]
        salience = _STEP ** (len(chain.steps) + len(first.via) - 1)
        if pair:
            usual = sense_share(pair.rhs_count, pair.rhs_total, pair.rhs_rank, pair.rhs_senses)
            common = min(1.0, math.log1p(pair.rhs_count) / math.log1p(_COMMON))
            salience *= math.sqrt(usual) * (_RARE + (1 - _RARE) * common)
        else:
            salience *= _UNCOUNTED
        salience *= 1.0 if first.substitutable else _LOOSE
        offensive = first.offensive or last.offensive or (last.lang.startswith("en") and is_slur(last.rhs))
        return cls(last.rhs, first.pos, chain, salience, offensive)


class Routes:
    """Rules and chains from terms.

    Chains obey `join`, as those of `explore` do. They are walked here sense by sense, since a text needs
    only one or two of each word's senses.
    """

    def __init__(self, rules: HeldRules, depth: int, floor: float) -> None:
        self._rules, self._depth, self._floor = rules, depth, floor
        self._by_sense = cache(self._sort_by_sense)
        self.senses = cache(self._senses)
        self.direct = cache(self._direct)
        """The rules of a learned term in one sense: its `hyper` rules if `kinds` is set, else the others."""
        self._chains: dict[Start, list[Route]] = {}

    def _senses(self, term: str, kinds: bool) -> dict[str | None, str]:
        """The senses for which `direct` has rules, with their parts of speech. None is for rules that name none."""
        return {sense: rules[0].pos for sense, rules in self._by_sense(term, kinds).items()}

    def chains(self, start: Start) -> list[Route]:
        """The chains of several steps from a start that was followed."""
        return self._chains[start]

    def follow(self, starts: Iterable[Start]) -> None:
        """Find the chains of many starts, in a few queries for each step of depth."""
        walks = {start: _Walk(start) for start in set(starts).difference(self._chains)}
        for start, walk in walks.items():
            firsts = self._steps(start.term, [start.sense], start.direction)
            walk.advance(firsts, self._floor)
        for _ in range(1, self._depth):
            self._rules.learn(chain.steps[-1].rule.rhs for walk in walks.values() for chain in walk.ends)
            for walk in walks.values():
                if walk.ends:
                    longer = [one for chain in walk.ends for one in self._longer(chain, walk.start.direction)]
                    walk.found += longer
                    walk.advance(longer, self._floor)
        self._chains.update((start, [*map(Route.of, walk.found)]) for start, walk in walks.items())

    def _longer(self, chain: Chain, direction: str) -> Iterator[Chain]:
        (last, pair), down = chain.steps[-1], direction == "downward"
        senses = [pair.rhs, None] if pair else self.senses(last.rhs, down)
        for step in self._steps(last.rhs, senses, direction, later=True):
            rule, own = step.steps[0]
            # The last step has reached every word of its sense already.
            if not (pair and own and rule.relation == "syn") and (joined := join(chain, step)):
                yield joined

    def _steps(
        self, term: str, senses: Iterable[str | None], direction: str, later: bool = False
    ) -> list[Chain]:
        sources = [False] if direction == "upward" else [True] if later else [False, True]
        return [
            route.chain
            for kinds in sources
            for sense in senses
            for route in self.direct(term, sense, kinds)
            if route.chain.relation in CHAINING[direction] and direction in route.chain.contexts
        ]

    def _sort_by_sense(self, term: str, kinds: bool) -> dict[str | None, list[Rule]]:
        found: dict[str | None, list[Rule]] = {}
        for rule in (rule for rule in self._rules.of(term) if (rule.relation == "hyper") == kinds):
            for sense in {pair.lhs for pair in rule.senses} or [None]:
                found.setdefault(sense, []).append(rule)
        return {sense: found[sense] for sense in sorted(found, key=str)}

    def _direct(self, term: str, sense: str | None, kinds: bool) -> list[Route]:
        rules = sorted(self._by_sense(term, kinds).get(sense, ()), key=display_order)
        chains = (chain for rule in rules for chain in single_steps(rule))
        return [Route.of(c) for c in chains if (pair := c.steps[0].senses) is None or pair.lhs == sense]


class _Walk:
    """The chains from one start so far, and the `ends` from which they go on."""

    def __init__(self, start: Start) -> None:
        self.start, self.found, self.ends = start, list[Chain](), list[Chain]()
        self._passed: set[str | None] = {start.sense or start.term}

    def advance(self, chains: Sequence[Chain], floor: float) -> None:
        self.ends = []
        for chain in chains:
            last, pair = chain.steps[-1]
            # The words of one sense all lead to the same places, so one of them is followed.
            place = pair.rhs if pair else last.rhs
            # The kinds of a verb are manners, too many and too far from it to follow.
            manner = last.relation == "hyper" and last.pos == "v"
            if not (place in self._passed or last.offensive or manner or chain.strength < floor):
                self._passed.add(place)
                self.ends.append(chain)
        if len(self._passed) > MAX_BRANCHES:
            self.ends = []
