"""Chains of rules: steps that hold in one context and pass through the same senses."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypedDict

import msgspec

from ..ontology.relations import RELATIONS
from .priors import lhs_share, rounded, weight_of
from .rule import Rule, SensePair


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


def chain_order(chain: Chain) -> tuple[float, int]:
    return -chain.prior, len(chain.steps)


def resources_of(chain: Chain) -> str:
    return "+".join(sorted({step.rule.resource for step in chain.steps}))


def as_rules(chains: Iterable[Chain]) -> list[Rule]:
    """One rule for each pair of terms, relation and set of resources. A rule that exists is given as it is."""
    groups: defaultdict[object, list[Chain]] = defaultdict(list)
    for chain in chains:
        first, last = chain.steps[0].rule, chain.steps[-1].rule
        groups[first.lhs, last.rhs, first.lang, first.pos, chain.relation, resources_of(chain)].append(chain)
    return [_as_rule(group) for group in groups.values()]


def _as_rule(group: Sequence[Chain]) -> Rule:
    if direct := next((chain for chain in group if len(chain.steps) == 1), None):
        return direct.steps[0].rule
    best = min(group, key=chain_order)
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
        resources_of(best),
        senses=senses,
        offensive=any(step.rule.offensive for chain in group for step in (chain.steps[0], chain.steps[-1])),
        usage=tuple(sorted({*rules[0].usage, *rules[-1].usage})),
        via=tuple(best.terms[1:-1]),
    )
