"""What the graph says about pairs of terms, fetched in batches and kept for the run."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..kg.chains import Chain, explore, single_steps
from ..kg.graph import RuleGraph, Selections
from ..kg.priors import sense_share
from ..kg.reader import Side, Term
from ..kg.rule import MAX_TERM_LENGTH, Rule, normal_term

#: The relations whose right side can replace the left in a positive statement, and that make chains.
_KINDS = ("syn", "hypo", "instance", "untyped")
#: These count as one step only.
_NEIGHBOURS = ("antonym", "derivation")
#: A resource larger than this that has `hypo` rules is taken to hold one for each of its `hyper` rules.
_MIRRORED = 50_000

_USUAL = 0.4

DEPTH = 12


def likelihood(chain: Chain) -> float:
    """The chance that a chain holds between two words that both occur: its prior, and the right side's sense."""
    last = chain.steps[-1].senses
    share = sense_share(last.rhs_count, last.rhs_total, last.rhs_rank, last.rhs_senses) if last else 1.0
    return chain.prior * share


class Lexicon:
    """The terms that each term entails, with the likeliest chain to each. Call `learn` before `above`."""

    def __init__(
        self,
        graph: RuleGraph,
        lang: str,
        resource: Selections = None,
        depth: int = DEPTH,
        min_prior: float = 0.0,
    ) -> None:
        self._depth, self._min_prior = depth, min_prior
        # A text in pt-BR is served by rules in pt, and the reverse.
        base = lang.partition("-")[0]
        self._first = graph.search(resource=resource, lang=base, relation=_KINDS + _NEIGHBOURS)
        self._later = graph.search(resource=resource, lang=base, relation=_KINDS)
        self._classes = graph.search(resource=resource, lang=base, relation="hyper")
        resources = self._first.reader.resources
        self._classes.selections = [
            replace(selection, resource=name)
            for selection in self._classes.selections
            for name in ([selection.resource] if selection.resource else resources)
            if "hyper" in (held := resources[name].relations)
            and ("hypo" not in held or resources[name].size < _MIRRORED)
        ]
        self._rules: dict[Term, list[Rule]] = {}
        self._above: dict[str, dict[str, tuple[float, Chain]]] = {}

    @property
    def is_empty(self) -> bool:
        """Whether there are no rules at all in this language."""
        return not self._first.langs

    def above(self, spelling: str) -> dict[str, tuple[float, Chain]]:
        """Each term that this one entails or is the opposite of, with the likeliest chain and its likelihood."""
        return self._above.get(spelling, {})

    def is_verb(self, spelling: str) -> bool:
        """Whether the sense counts say that a term is mostly used as a verb."""
        firsts = (chain.steps[0] for _, chain in self.above(spelling).values())
        return max(((pair.lhs_total, rule.pos) for rule, pair in firsts if pair), default=(0, ""))[1] == "v"

    def kinship(self, first: str, second: str) -> str | None:
        """A class that is at most two steps above the usual senses of two nouns, as *carnivore* is for dog and cat."""

        def classes(spelling: str) -> dict[str, str]:
            near = (chain for _, chain in self.above(spelling).values() if len(chain.steps) <= 2)
            usual = (
                c for c in near if c.relation == "hypo" and c.prior > _USUAL and c.steps[0].rule.pos in "n"
            )
            return {pair.rhs if pair else rule.rhs: rule.rhs for rule, pair in (c.steps[-1] for c in usual)}

        ours, theirs = classes(first), classes(second)
        return min((ours[sense] for sense in ours.keys() & theirs.keys()), default=None)

    def learn(self, spellings: Iterable[str]) -> None:
        """Fetch the rules of any of these that are terms, in a few queries for each step of depth."""
        new = sorted({s for s in spellings if len(s) <= MAX_TERM_LENGTH and s not in self._above})
        self._above.update((spelling, {}) for spelling in new)
        starts = [(normal_term(spelling), lang) for spelling in new for lang in self._first.langs]
        spelled = {normal_term(spelling): spelling for spelling in new}
        self._rules.update((term, []) for term in starts)
        for rule in self._first.on_side("lhs", starts) + self._members(starts):
            if rule.relation in _NEIGHBOURS:
                for chain in single_steps(rule):
                    self._keep(spelled[rule.lhs], chain)
            elif "upward" in rule.contexts:
                self._rules[rule.lhs, rule.lang].append(rule)
        reached: set[object] = set()

        def go_on(chain: Chain) -> bool:
            # The words of one sense all lead to the same places, so one of them is followed.
            (first, start), end = chain.steps[0], chain.steps[-1].senses
            if chain.prior < self._min_prior or (start and end and start.lhs == end.rhs):
                return False
            place = (first.lhs, start and start.lhs, end.rhs) if end else chain
            return place not in reached and not reached.add(place)  # type: ignore[func-returns-value]

        for chain in explore(self._fetch, "lhs", starts, self._depth, go_on):
            self._keep(spelled[chain.steps[0].rule.lhs], chain)

    def _keep(self, spelling: str, chain: Chain) -> None:
        if chain.prior >= self._min_prior:
            known, chance, term = self._above[spelling], likelihood(chain), chain.steps[-1].rule.rhs
            # A shared root says less than any rule of substitution: a cook is a person who cooks.
            if term not in known or _rank(chance, chain) > _rank(*known[term]):
                known[term] = chance, chain

    def _fetch(self, side: Side, terms: Sequence[Term]) -> list[Rule]:
        new = [term for term in terms if term not in self._rules]
        self._rules.update((term, []) for term in new)
        for rule in self._later.on_side(side, new) + self._members(new):
            if "upward" in rule.contexts:
                self._rules[rule.lhs, rule.lang].append(rule)
        return [rule for term in terms for rule in self._rules[term]]

    def _members(self, terms: Sequence[Term]) -> list[Rule]:
        """`mammal ⇒ whale` under a negation is `whale ⇒ mammal` without one."""
        if not self._classes.selections:
            return []
        return [
            replace(rule, lhs=rule.rhs, rhs=rule.lhs, relation="hypo", contexts=("upward",), senses=())
            for rule in self._classes.on_side("rhs", terms)
            if "downward" in rule.contexts and not rule.senses
        ]


def _rank(chance: float, chain: Chain) -> tuple[bool, float]:
    return chain.relation != "derivation", chance
