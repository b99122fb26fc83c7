"""Chains of rules: steps that hold in one context and pass through the same senses."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple, TypedDict

import msgspec

from ..ontology.relations import RELATIONS
from .priors import lhs_share, rounded, weight_of
from .reader import Term
from .rule import Rule, SensePair, Side, display_order

Fetch = Callable[[Side, Sequence[Term]], Iterable[Rule]]
"""Gets the rules that may be steps, and have one of some terms on one side."""


class Step(NamedTuple):
    """A rule, and the senses in which a chain uses it."""

    rule: Rule
    senses: SensePair | None


class ChainFields(TypedDict):
    """A chain as JSON output shows it."""

    terms: list[str]
    relation: str
    contexts: list[str]
    prior: float
    steps: list[dict[str, object]]


class Chain(msgspec.Struct, frozen=True, gc=False):
    """Steps from a left term to a right term.

    Attributes:
        relation: What the first term is to the last.
        contexts: Those in which every step holds.
        strength: The chance that the chain holds if its first term has the first step's sense.
    """

    steps: tuple[Step, ...]
    relation: str
    contexts: tuple[str, ...]
    strength: float

    @property
    def terms(self) -> list[str]:
        return [self.steps[0].rule.lhs, *(step.rule.rhs for step in self.steps)]

    @property
    def prior(self) -> float:
        """The chance that an application is valid, given that the first term occurs."""
        return rounded(self.strength * _share(self.steps[0].senses))

    def as_dict(self, glosses: Mapping[str, str]) -> ChainFields:
        """The chain as plain values. A step's `sense` and `gloss` are those of its right side."""
        steps: list[dict[str, object]] = [
            {
                "lhs": rule.lhs,
                "rhs": rule.rhs,
                "relation": rule.relation,
                "contexts": list(rule.contexts),
                "resource": rule.resource,
                "lhs_sense": pair and pair.lhs,
                "sense": pair and pair.rhs,
                "gloss": pair and glosses.get(pair.rhs),
            }
            for rule, pair in self.steps
        ]
        return ChainFields(
            terms=self.terms,
            relation=self.relation,
            contexts=list(self.contexts),
            prior=self.prior,
            steps=steps,
        )

    def __str__(self) -> str:
        return " ⇒ ".join(self.terms)


def _share(senses: SensePair | None) -> float:
    return lhs_share((senses,)) if senses else 1.0


def single_steps(rule: Rule) -> list[Chain]:
    """A rule as chains of one step, one for each of its pairs of senses."""
    # The division magnifies the stored prior's rounding, which would decide between equally strong chains.
    strength = min(1.0, round(rule.prior / lhs_share(rule.senses), 3)) if rule.senses else rule.prior
    return [
        Chain((Step(rule, pair),), rule.relation, rule.contexts, strength) for pair in rule.senses or [None]
    ]


@cache
def _shared(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    # Two flips of a negation cancel, and the chain would hold in no context of ours.
    return tuple(name for name in first if name in second and name != "negated")


@cache
def _combined(first: str, second: str) -> str | None:
    """The relation of a chain, from those of its two parts. Two loose associations in a row entail nothing."""
    if "syn" in (first, second):
        return second if first == "syn" else first
    loose = [name for name in (first, second) if not RELATIONS[name].substitutable]
    if loose:
        return loose[0] if len(loose) == 1 else None
    return first if first == second or (first, second) == ("instance", "hypo") else "untyped"


def join(left: Chain, right: Chain) -> Chain | None:
    """The chain that goes on from `left` with `right`, if that is valid."""
    (before, arriving), (after, leaving) = left.steps[-1], right.steps[0]
    chance = 1.0
    if arriving and leaving:
        if arriving.rhs != leaving.lhs:
            return None
    else:
        # A rule that names no sense is taken to be about the word's first one.
        if (arriving and arriving.rhs_rank > 1) or (leaving and leaving.lhs_rank > 1):
            return None
        if before.pos and after.pos and before.substitutable and before.pos != after.pos:
            return None
        chance = _share(leaving)
    contexts, relation = _shared(left.contexts, right.contexts), _combined(left.relation, right.relation)
    if not contexts or not relation:
        return None
    return Chain(left.steps + right.steps, relation, contexts, left.strength * chance * right.strength)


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
        if route not in routes or _chain_order(chain) < _chain_order(routes[route]):
            routes[route] = chain
            if len(routes) >= limit:
                floor = heapq.nlargest(limit, (found.prior for found in routes.values()))[-1]
    return sorted(routes.values(), key=_chain_order)[:limit]


def _chain_order(chain: Chain) -> tuple[float, int]:
    return -chain.prior, len(chain.steps)


def _route(chain: Chain) -> object:
    stops = (
        stop
        for rule, pair in chain.steps
        for stop in ((pair.lhs, pair.rhs) if pair else (rule.lhs, rule.rhs))
    )
    return tuple(stop for stop, _ in groupby(stops)), chain.relation, _resources(chain)


def _resources(chain: Chain) -> str:
    return "+".join(sorted({step.rule.resource for step in chain.steps}))


def as_rules(chains: Iterable[Chain]) -> list[Rule]:
    """One rule for each pair of terms, relation and set of resources. A rule that exists is given as it is."""
    groups: defaultdict[object, list[Chain]] = defaultdict(list)
    for chain in chains:
        first, last = chain.steps[0].rule, chain.steps[-1].rule
        groups[first.lhs, last.rhs, first.lang, first.pos, chain.relation, _resources(chain)].append(chain)
    return [_as_rule(group) for group in groups.values()]


def _as_rule(group: Sequence[Chain]) -> Rule:
    if direct := next((chain for chain in group if len(chain.steps) == 1), None):
        return direct.steps[0].rule
    best = min(group, key=_chain_order)
    by_sense: dict[str | None, float] = {}
    pairs = set()
    for chain in group:
        first, last = chain.steps[0].senses, chain.steps[-1].senses
        if chain.contexts == best.contexts:
            sense = first.lhs if first else None
            by_sense[sense] = max(chain.prior, by_sense.get(sense, 0.0))
            if first and last:
                pairs.add(first.ending_as(last))
    prior, senses = rounded(min(1.0, sum(by_sense.values()))), tuple(sorted(pairs))
    rules = [step.rule for step in best.steps]
    return Rule(
        rules[0].lhs,
        rules[-1].rhs,
        best.relation,
        rules[0].pos,
        rules[0].lang,
        best.contexts,
        prior,
        weight_of(prior, best.relation, best.contexts, senses),
        _resources(best),
        senses=senses,
        offensive=any(step.rule.offensive for chain in group for step in (chain.steps[0], chain.steps[-1])),
        usage=tuple(sorted({*rules[0].usage, *rules[-1].usage})),
        via=tuple(best.terms[1:-1]),
    )
