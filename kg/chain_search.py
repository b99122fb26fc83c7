"""Finding chains, level by level, with one question to the store for each level."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby

from .chains import Chain, chain_order, join, resources_of, single_steps
from .reader import Term
from .rule import Rule, Side, display_order

Fetch = Callable[[Side, Sequence[Term]], Iterable[Rule]]
"""Gets the rules that may be steps, and have one of some terms on one side."""


def _end(chain: Chain, side: Side) -> tuple[Term, str | None, str]:
    rule, senses = chain.steps[0 if side == "lhs" else -1]
    return (getattr(rule, side), rule.lang), getattr(senses, side, None), rule.pos


class _Steps:
    """The steps that have a term on one side. Most are in senses that no chain reaches, so each is made on demand."""

    def __init__(self, fetch: Fetch, side: Side) -> None:
        self._fetch, self._side = fetch, side
        self._far_count = "rhs_count" if side == "lhs" else "lhs_count"
        self._rules: dict[Term, dict[str | None, list[Rule]]] = {}
        self._steps: dict[tuple[Term, str | None], list[Chain]] = {}

    def learn(self, terms: Iterable[Term]) -> None:
        new, side = sorted(set(terms).difference(self._rules)), self._side
        self._rules.update((term, defaultdict(list)) for term in new)
        for rule in self._fetch(side, new):
            by_sense = self._rules[getattr(rule, side), rule.lang]
            for sense in {getattr(pair, side) for pair in rule.senses} or [None]:
                by_sense[sense].append(rule)

    def at(self, term: Term, sense: str | None) -> list[Chain]:
        """Those in a sense of the term and those that name none, or all if no sense is given."""
        if (steps := self._steps.get((term, sense))) is None:
            by_sense = self._rules[term]
            rules = [*by_sense[sense], *by_sense[None]] if sense else set().union(*by_sense.values())
            steps = self._steps[term, sense] = [
                step
                for rule in sorted(rules, key=display_order)
                for step in single_steps(rule)
                if not sense or getattr(step.steps[0].senses, self._side, sense) == sense
            ]
            # Among equal chains the first is kept, so a sense's most usual word comes first: dog, not Canis.
            steps.sort(key=lambda step: -getattr(step.steps[0].senses, self._far_count, 0))
        return steps


def explore(
    fetch: Fetch,
    side: Side,
    starts: Sequence[Term],
    depth: int,
    go_on: Callable[[Chain], bool] = lambda _: True,
) -> Iterator[Chain]:
    """Chains of up to `depth` steps with one of `starts` on one side, shortest first. None visits a term twice.

    Of the chains that agree in their ends, senses, relation and contexts, only the strongest is extended.
    """
    far: Side = "rhs" if side == "lhs" else "lhs"
    steps = _Steps(fetch, side)
    strongest: dict[object, float] = {}

    def longer(chain: Chain) -> Iterator[Chain]:
        visited, contexts = chain.terms, set(chain.contexts)
        for step in steps.at(*_end(chain, far)[:2]):
            if contexts.isdisjoint(step.contexts) or getattr(step.steps[0].rule, far) in visited:
                continue
            if joined := join(chain, step) if side == "lhs" else join(step, chain):
                yield joined

    steps.learn(starts)
    level: Iterable[Chain] = [chain for term in dict.fromkeys(starts) for chain in steps.at(term, None)]
    for length in range(1, depth + 1):
        frontier = {}
        for chain in level:
            yield chain
            key = _end(chain, "lhs"), _end(chain, "rhs"), chain.relation, chain.contexts
            if length < depth and chain.contexts and chain.strength > strongest.get(key, -1):
                strongest[key] = chain.strength
                frontier[key] = chain
        open_ends = [chain for chain in frontier.values() if go_on(chain)]
        steps.learn(_end(chain, far)[0] for chain in open_ends)
        level = (joined for chain in open_ends for joined in longer(chain))


def towards(
    fetch: Fetch,
    lhs: Sequence[Term],
    rhs: Sequence[Term],
    depth: int,
    floor: Callable[[], float] = lambda: 0.0,
) -> Iterator[Chain]:
    """Chains from one of `lhs` to one of `rhs`, leaving out some whose prior is below the floor at the time.

    A hierarchy is far narrower going up. So downward chains are sought from the right, and others from the left.
    """

    def search(side: Side, starts: Sequence[Term], goals: Collection[Term]) -> Iterator[Chain]:
        far: Side = "rhs" if side == "lhs" else "lhs"

        def go_on(chain: Chain) -> bool:
            fits = chain.contexts != ("downward",) if side == "lhs" else "downward" in chain.contexts
            return fits and chain.strength >= floor() and _end(chain, far)[0] not in goals

        return (chain for chain in explore(fetch, side, starts, depth, go_on) if _end(chain, far)[0] in goals)

    yield from search("lhs", lhs, set(rhs))
    yield from search("rhs", rhs, set(lhs))


def best_chains(
    fetch: Fetch,
    lhs: Sequence[Term],
    rhs: Sequence[Term],
    depth: int,
    limit: int,
    admits: Callable[[Chain], bool],
) -> list[Chain]:
    """The likeliest chains between two terms. Chains that differ only in their choice of synonyms count as one."""
    routes: dict[object, Chain] = {}
    floor = 0.0
    for chain in filter(admits, towards(fetch, lhs, rhs, depth, lambda: floor)):  # noqa: B023 (it is meant to rise)
        route = _route(chain)
        if route not in routes or chain_order(chain) < chain_order(routes[route]):
            routes[route] = chain
            if len(routes) >= limit:
                floor = heapq.nlargest(limit, (found.prior for found in routes.values()))[-1]
    return sorted(routes.values(), key=chain_order)[:limit]


def _route(chain: Chain) -> object:
    stops = (
        stop
        for rule, pair in chain.steps
        for stop in ((pair.lhs, pair.rhs) if pair else (rule.lhs, rule.rhs))
    )
    return tuple(stop for stop, _ in groupby(stops)), chain.relation, resources_of(chain)
