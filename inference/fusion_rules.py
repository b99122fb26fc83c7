"""One resource from many: evidence joined across sources and along chains, and neighbours given a type."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from msgspec.structs import replace

from ..kg.chain_search import explore
from ..kg.chains import Chain, as_rules
from ..kg.priors import RELIABILITY, VALID_IF_CORRECT, rounded
from ..kg.reader import Term
from ..kg.rule import UNRATED, Rule, Side
from ..ontology.relations import CONTEXTS, RELATIONS
from ..text.parallel import batches
from .fusion import PairModel, either
from .fusion_features import Features

#: A pair entails both ways if its lower score is at least this share of its higher one.
_MUTUAL = 0.8
#: The nearness of two words whose fairly usual senses have one parent or grandparent.
_SISTERS = 0.25
_SIDES_AT_A_TIME = 250
_PAIRS_AT_A_TIME = 5000
_STEP_TERMS_IN_MEMORY = 200_000


@dataclass
class _Pair:
    """What the sources hold on one pair of terms. `noticed` are the rules of thesauri and of counts."""

    asserted: list[Rule] = field(default_factory=list)
    chained: list[Rule] = field(default_factory=list)
    noticed: list[Rule] = field(default_factory=list)


@dataclass(frozen=True)
class Fusion:
    """Makes fused rules.

    Attributes:
        depth: The most steps in a chain.
        neighbours: How far down each entry of a thesaurus candidates are taken.
        min_score: The least score of a rule that no source asserts.
        min_prior: The least prior of any rule that inference may apply.
        occurs: If given, only the left sides that it accepts get rules.
        skipped: Counts what is left out, by reason.
    """

    model: PairModel
    depth: int
    neighbours: int
    min_score: float
    min_prior: float
    occurs: Callable[[str], bool] | None = None
    skipped: Counter[str] = field(default_factory=Counter)
    _steps: dict[Term, list[Rule]] = field(default_factory=dict, init=False)

    def rules(self, sides: Sequence[str]) -> Iterator[tuple[int, list[Rule]]]:
        """The rules for these right sides, in batches, each with the number of sides that it covers."""
        alike = [list(same) for _, same in groupby(sorted(sides, key=str.lower), str.lower)]
        for start in range(0, len(alike), _SIDES_AT_A_TIME):
            batch = [side for same in alike[start : start + _SIDES_AT_A_TIME] for side in same]
            yield len(batch), list(self._fused(self._gather(batch)))

    def _fused(self, pairs: dict[tuple[str, str, str], _Pair]) -> Iterator[Rule]:
        self.model.read(word for lhs, rhs, _ in pairs for word in (lhs, rhs))
        for keys in batches(sorted(pairs), _PAIRS_AT_A_TIME):
            found = self.model.features([key[:2] for key in keys])
            noticed = [one.reversed() for key, one in zip(keys, found, strict=True) if pairs[key].noticed]
            converses = iter(self.model.chances(noticed))
            for key, one, chance in zip(keys, found, self.model.chances(found), strict=True):
                yield from self._fuse(pairs[key], one, chance, next(converses) if pairs[key].noticed else 0.0)

    def _gather(self, sides: Sequence[str]) -> dict[tuple[str, str, str], _Pair]:
        evidence = self.model.evidence
        pairs: defaultdict[tuple[str, str, str], _Pair] = defaultdict(_Pair)
        found = evidence.rules(["asserted", "counted", "similar"], "rhs", sides)
        for rule in found["asserted"]:
            pairs[rule.lhs, rule.rhs, rule.lang].asserted.append(rule)
        close = [rule for rule in found["similar"] if (rule.rank or 0) <= self.neighbours]
        for rule in self._respelled(close + found["counted"]):
            pairs[rule.lhs, rule.rhs, rule.lang].noticed.append(rule)
        chains = explore(self._upward_steps, "rhs", evidence.terms(sides), self.depth, self._worth_extending)
        for rule in as_rules(
            chain for chain in chains if len(chain.steps) > 1 and chain.prior >= self.min_prior
        ):
            pairs[rule.lhs, rule.rhs, rule.lang].chained.append(rule)
        if self.occurs is None:
            return pairs
        kept = {key: pair for key, pair in pairs.items() if self.occurs(key[0])}
        self.skipped.update(["a pair whose left side is not in the corpus"] * (len(pairs) - len(kept)))
        return kept

    def _upward_steps(self, side: Side, terms: Sequence[Term]) -> list[Rule]:
        """Chains into many right sides pass through one term, so its steps are kept."""
        if len(self._steps) > _STEP_TERMS_IN_MEMORY:
            self._steps.clear()
        new = [term for term in terms if term not in self._steps]
        self._steps.update((term, []) for term in new)
        for rule in self.model.evidence.upward_steps(side, new):
            self._steps[getattr(rule, side), rule.lang].append(rule)
        return [rule for term in terms for rule in self._steps[term]]

    def _respelled(self, rules: Sequence[Rule]) -> Iterator[Rule]:
        """Rules from text, in a dictionary's spelling if there is one: `governor` for `Governors`."""
        forms = self.model.evidence.forms(word for rule in rules for word in (rule.lhs, rule.rhs))
        for rule in rules:
            lhs, rhs = forms.get(rule.lhs, rule.lhs), forms.get(rule.rhs, rule.rhs)
            if lhs != rhs:
                yield replace(rule, lhs=lhs, rhs=rhs if rhs.lower() == rule.rhs.lower() else rule.rhs)

    def _worth_extending(self, chain: Chain) -> bool:
        if len(chain.steps) == 1:
            return True
        # Every word of a sense has that sense's rules, so a further synonym leads nowhere new.
        idle = any(step.senses and step.rule.relation == "syn" for step in chain.steps)
        return not idle and RELATIONS[chain.relation].substitutable and chain.strength >= self.min_prior

    def _fuse(self, pair: _Pair, found: Features, chance: float, converse: float) -> Iterator[Rule]:
        stated = (r.prior for r in pair.asserted + pair.chained if "upward" in r.contexts and not r.senses)
        score = either(chance, max(stated, default=0.0))
        direct = any("upward" in rule.contexts for rule in pair.asserted)
        chained = pair.chained if direct or score >= self.min_score else []
        rules = [_joined(alike) for alike in _alike(pair.asserted, chained)]
        if pair.noticed:
            rules = self._with_noticed(rules, pair.noticed, found, score, converse)
        if not rules:
            self.skipped["a pair with a score below --min-score"] += 1
        for rule in rules:
            if rule.relation == "cohypo" or (rule.contexts and rule.prior >= self.min_prior):
                yield replace(rule, score=score, weight=UNRATED)
            else:
                self.skipped["a prior below --min-prior" if rule.contexts else "holds in no context"] += 1

    def _with_noticed(
        self, rules: list[Rule], noticed: Sequence[Rule], found: Features, score: float, converse: float
    ) -> list[Rule]:
        """Let thesauri and counts back the rules that a pair has. If none holds upward, they may give one."""
        names = {rule.resource for rule in noticed}
        prior = rounded(score * VALID_IF_CORRECT)
        if upward := [rule for rule in rules if "upward" in rule.contexts]:
            best = max(upward, key=lambda rule: rule.prior)
            backed = replace(
                best, prior=max(best.prior, prior), sources=tuple(sorted({*best.sources, *names}))
            )
            return [backed if rule is best else rule for rule in rules]
        # A source that calls the two opposites or sisters knows better than their likeness.
        if any(rule.relation in ("antonym", "cohypo") for rule in rules):
            return rules
        relation = type_of(found, score, converse, self.min_score)
        if relation is None or (rules and relation in ("hyper", "cohypo")):
            return rules
        prior = {"hyper": rounded(converse * VALID_IF_CORRECT), "cohypo": RELIABILITY["cohypo"]}.get(
            relation, prior
        )
        first = min(noticed, key=lambda rule: (rule.rank or 0, rule.resource, rule.pos))
        contexts = RELATIONS[relation].contexts
        made = Rule(first.lhs, first.rhs, relation, first.pos, first.lang, contexts, prior)
        return [
            *rules,
            replace(made, sources=tuple(sorted(names)), offensive=any(r.offensive for r in noticed)),
        ]


def type_of(found: Features, score: float, converse: float, min_score: float) -> str | None:
    """What a word is to its distributional neighbour, given the scores both ways. None if it is nothing."""
    sisters = found.shared.sisters >= _SISTERS
    if max(score, converse) < (max(0.5, min_score) if sisters else min_score):
        return "cohypo" if sisters else None
    if found.right.path.a_kind and not found.left.path.a_kind and score < converse:
        return "hyper"
    if min(score, converse) >= max(0.5, min_score, _MUTUAL * max(score, converse)):
        return "syn"
    if score < max(min_score, _MUTUAL * converse):
        return "hyper" if converse >= max(0.5, min_score) else None
    ties = found.left.ties
    if found.left.path.a_kind or ties.opens_gloss or ties.ends_with or ties.seen_as_a_kind:
        return "hypo"
    return "topical" if ties.in_gloss else "untyped"


def _alike(asserted: Iterable[Rule], chained: Iterable[Rule]) -> list[list[Rule]]:
    """A pair's rules in groups that say the same, each led by its most specific. A chain joins a direct rule."""

    def order(rule: Rule) -> tuple[bool, bool, bool, float, str, str, str]:
        vague = rule.relation == "untyped", not rule.senses, not rule.pos
        return *vague, -rule.prior, rule.relation, rule.pos, rule.resource

    groups: list[list[Rule]] = []
    for loose, rules in (False, asserted), (True, chained):
        for rule in sorted(rules, key=order):
            for group in groups:
                head = group[0]
                covered = (loose or rule.relation == "untyped") and set(rule.contexts) <= set(head.contexts)
                if (rule.relation == head.relation or covered) and rule.pos in ("", head.pos or rule.pos):
                    group.append(rule)
                    break
            else:
                groups.append([rule])
    return groups


def _joined(alike: Sequence[Rule]) -> Rule:
    """One rule that fails only if each independent source is wrong. Rules that share a source count once."""
    doubt, counted = 1.0, set[str]()
    for rule in sorted(alike, key=lambda rule: -rule.prior):
        if counted.isdisjoint(names := rule.resource.split("+")):
            doubt *= 1 - rule.prior
            counted.update(names)
    same = [rule for rule in alike if rule.relation == alike[0].relation]
    return replace(
        alike[0],
        contexts=tuple(name for name in CONTEXTS if any(name in rule.contexts for rule in same)),
        prior=rounded(1 - doubt),
        senses=tuple(sorted({p for r in alike if r.resource == alike[0].resource for p in r.senses})),
        offensive=any(rule.offensive for rule in alike),
        usage=tuple(sorted({label for rule in alike for label in rule.usage})),
        sources=tuple(sorted({name for rule in alike for name in rule.resource.split("+")})),
    )
