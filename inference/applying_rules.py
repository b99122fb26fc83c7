"""What the graph lets a term entail, fetched in batches and kept for the run."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from copy import copy
from typing import NamedTuple

from ..kg.chains import Chain, explore, single_steps
from ..kg.priors import sense_share
from ..kg.reader import Side, Term
from ..kg.rule import Rule
from ..kg.search import Search
from ..kg.selection import Selection
from ..kg.slurs import is_slur
from ..ontology.relations import RELATIONS

#: The relations whose rules make chains in a positive statement, and in a downward one.
CHAINING = {"upward": ("syn", "hypo", "instance", "untyped"), "downward": ("syn", "hyper")}

MAX_BRANCHES = 200
"""The most senses below one sense whose own kinds are listed. `person` has ten thousand."""

_FEW_RULES = 50_000

#: What is left of a route's salience after each further step, and if its right side was never seen.
_STEP = 0.8
_RARE = 0.3
_COMMON = 20
_UNCOUNTED = 0.5
_LOOSE = 0.5


def usable_relations(search: Search) -> set[str]:
    """The relations worth fetching. One with no flag is, while its rules are few: a source may give them flags."""
    sizes: Counter[str] = Counter()
    for name in search.names:
        sizes.update(search.reader.resources[name].relations)
    return {name for name, kind in RELATIONS.items() if kind.contexts or sizes[name] <= _FEW_RULES}


class HeldRules:
    """The rules of some relations that a search takes, by left side."""

    def __init__(self, search: Search, relations: Collection[str]) -> None:
        self.search, self.reader, self.langs = search, search.reader, search.langs
        self._search = copy(search)
        only = Selection(relation=frozenset(relations))
        # `top` counts within the selection's own relations, so such a selection is not narrowed.
        self._search.selections = [one if one.top else one.narrowed(only) for one in search.selections]
        self._relations = relations
        self._rules: dict[str, list[Rule]] = {}

    def learn(self, terms: Iterable[str]) -> None:
        """Fetch the rules of many terms at once."""
        new: dict[str, list[Rule]] = {term: [] for term in sorted(set(terms).difference(self._rules))}
        if new:
            for rule in self._search.on_side("lhs", [(term, lang) for term in new for lang in self.langs]):
                if rule.relation in self._relations:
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
        salience = _STEP ** (sum(rule.steps for rule, _ in chain.steps) - 1)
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
    """Rules and chains from terms. `kinds` holds the `hyper` rules, which are many and seldom needed."""

    def __init__(self, rules: HeldRules, kinds: HeldRules, depth: int, floor: float) -> None:
        self._rules, self._kinds, self._depth, self._floor = rules, kinds, depth, floor
        self._direct: dict[tuple[str, bool], dict[str | None, list[Route]]] = {}
        self._chains: dict[Start, list[Route]] = {}

    def direct(self, term: str, with_kinds: bool) -> dict[str | None, list[Route]]:
        """The rules of a term that was learned, by its sense."""
        if (term, with_kinds) not in self._direct:
            found = self._direct[term, with_kinds] = {}
            for rule in self._rules.of(term) + (self._kinds.of(term) if with_kinds else []):
                for chain in single_steps(rule):
                    pair = chain.steps[0].senses
                    found.setdefault(pair.lhs if pair else None, []).append(Route.of(chain))
        return self._direct[term, with_kinds]

    def follow(self, starts: Iterable[Start]) -> None:
        """Find the chains that `chains` gives, in a few queries for each step of depth."""
        new = set(starts).difference(self._chains)
        for direction in CHAINING:
            self._chains.update(
                self._explore({start for start in new if start.direction == direction}, direction)
            )

    def chains(self, start: Start) -> list[Route]:
        """The strongest chain of several steps to each term."""
        return self._chains[start]

    def _explore(self, starts: Collection[Start], direction: str) -> dict[Start, list[Route]]:
        sources = [self._rules] if direction == "upward" else [self._rules, self._kinds]
        best: dict[Start, dict[object, Chain]] = {start: {} for start in starts}
        passed: set[object] = set()
        branches: Counter[Start] = Counter()

        def fetch(side: Side, terms: Sequence[Term]) -> list[Rule]:
            for source in sources:
                source.learn(term for term, _ in terms)
            rules = (
                rule for term, lang in terms for one in sources for rule in one.of(term) if rule.lang == lang
            )
            return [
                rule for rule in rules if rule.relation in CHAINING[direction] and direction in rule.contexts
            ]

        def start_of(chain: Chain) -> Start:
            rule, pair = chain.steps[0]
            return Start(rule.lhs, pair.lhs if pair else None, direction)

        def go_on(chain: Chain) -> bool:
            start, (last, pair) = start_of(chain), chain.steps[-1]
            # The words of one sense all lead to the same places, so one of them is followed.
            place = start, chain.steps[0].rule.pos, pair.rhs if pair else last.rhs
            if start not in best or place in passed or (pair and pair.rhs == start.sense) or last.offensive:
                return False
            # The kinds of a verb are manners, too many and too far from it to follow.
            narrow = direction == "upward" or last.pos != "v"
            if not narrow or chain.strength < self._floor or branches[start] >= MAX_BRANCHES:
                return False
            passed.add(place)
            branches[start] += 1
            return True

        terms = sorted({(start.term, lang) for start in starts for lang in self._rules.langs})
        for chain in explore(fetch, "lhs", terms, self._depth, go_on) if terms and self._depth > 1 else ():
            if len(chain.steps) > 1:
                found, (last, pair) = best[start_of(chain)], chain.steps[-1]
                key = last.rhs, pair and pair.rhs, chain.steps[0].rule.pos
                if key not in found or chain.strength > found[key].strength:
                    found[key] = chain
        return {start: [*map(Route.of, found.values())] for start, found in best.items()}
