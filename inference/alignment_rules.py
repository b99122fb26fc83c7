"""What the graph says about pairs of terms, fetched in batches and kept for the run."""

from collections.abc import Container, Iterable, Sequence

from msgspec.structs import replace

from ..kg.chain_search import explore
from ..kg.chains import Chain, single_steps
from ..kg.graph import RuleGraph, Selections
from ..kg.priors import sense_share
from ..kg.reader import Term
from ..kg.rule import MAX_TERM_LENGTH, Rule, Side, normal_term
from ..kg.search import Search

Reach = dict[str, tuple[float, Chain]]
"""The terms at the far end of some chains, each with its likeliest chain and that chain's likelihood."""

DEPTH = 12

#: The relations whose right side can replace the left in a positive statement, and that make chains.
_KINDS = ("syn", "hypo", "instance", "untyped")
#: These count as one step only.
_NEIGHBOURS = ("antonym", "derivation")
#: A resource larger than this that has `hypo` rules is taken to hold one for each of its `hyper` rules.
_MIRRORED = 50_000
#: A chain with a higher prior starts from a word's usual sense.
_USUAL = 0.4


def _likelihood(chain: Chain, prior: float) -> float:
    """The chance that a chain holds between two words that both occur: its prior, and the right side's sense."""
    last = chain.steps[-1].senses
    return prior * (
        sense_share(last.rhs_count, last.rhs_total, last.rhs_rank, last.rhs_senses) if last else 1.0
    )


class Lexicon:
    """The terms that each term entails or is the opposite of. Ask only about spellings that it has learned."""

    def __init__(
        self, graph: RuleGraph, lang: str, resource: Selections = None, min_prior: float = 0.0
    ) -> None:
        self._min_prior = min_prior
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
        self._steps: dict[Term, list[Rule]] = {}
        self._above: dict[str, Reach] = {}
        self._near: dict[Side, dict[str, Reach]] = {"lhs": {}, "rhs": {}}

    @property
    def is_empty(self) -> bool:
        """Whether there are no rules at all in this language."""
        return not self._first.langs

    def above(self, spelling: str) -> Reach:
        """Where the chains from a term lead, after `learn`."""
        return self._above.get(spelling, {})

    def near(self, side: Side, spelling: str) -> Reach:
        """The other ends of the single rules that have a term on one side, after `learn_near`."""
        return self._near[side].get(spelling, {})

    def learn(self, spellings: Iterable[str]) -> None:
        """Fetch the chains from any of these that are terms, in a few queries for each step of depth."""
        starts = self._new_terms(spellings, self._above)
        self._above.update((spelling, {}) for spelling, _ in starts)
        self._steps.update((term, []) for term in starts)
        for rule in self._rules(self._first, "lhs", starts):
            if rule.relation in _NEIGHBOURS:
                self._keep(self._above[rule.lhs], rule.rhs, single_steps(rule))
            else:
                self._steps[rule.lhs, rule.lang].append(rule)
        reached: set[object] = set()

        def go_on(chain: Chain) -> bool:
            # The words of one sense all lead to the same places, so one of them is followed.
            (first, start), end = chain.steps[0], chain.steps[-1].senses
            place = first.lhs, start and start.lhs, end and end.rhs
            if end and (place in reached or place[1] == place[2]):
                return False
            if chain.prior < self._min_prior:
                return False
            reached.add(place)
            return True

        for chain in explore(self._fetch, "lhs", starts, DEPTH, go_on):
            self._keep(self._above[chain.steps[0].rule.lhs], chain.steps[-1].rule.rhs, [chain])

    def learn_near(self, spellings: Iterable[str]) -> None:
        """Fetch only the rules that have any of these on either side, which is far quicker than `learn`."""
        terms = self._new_terms(spellings, self._near["lhs"])
        for side, known in self._near.items():
            known.update((spelling, {}) for spelling, _ in terms)
            for rule in self._rules(self._first, side, terms):
                own, other = (rule.lhs, rule.rhs) if side == "lhs" else (rule.rhs, rule.lhs)
                self._keep(known[own], other, single_steps(rule))

    def part_of_speech(self, spelling: str) -> str:
        """What the sense counts say that a learned term is mostly used as, or nothing."""
        firsts = (chain.steps[0] for _, chain in self.above(spelling).values())
        uses = ((pair.lhs_total, pair.lhs_senses, rule.pos) for rule, pair in firsts if pair)
        return max(uses, default=(0, 0, ""))[2]

    def is_noun(self, spelling: str) -> bool:
        """Whether a learned term names a kind of thing."""
        chains = (chain for _, chain in self.above(spelling).values())
        return any(chain.relation == "hypo" and chain.steps[0].rule.pos == "n" for chain in chains)

    def kinship(self, first: str, second: str) -> str | None:
        """A class one step, or two, above the usual senses of both of two nouns: *carnivore* for dog and cat."""

        def classes(spelling: str) -> dict[tuple[str, int], str]:
            found: dict[tuple[str, int], str] = {}
            for _, chain in sorted(self.above(spelling).values(), key=lambda item: -item[0]):
                (rule, pair), steps = chain.steps[-1], len(chain.steps)
                is_class = chain.relation in ("hypo", "instance") and rule.pos in ("n", "")
                if is_class and steps <= 2 and chain.prior > _USUAL:
                    found.setdefault((pair.rhs if pair else rule.rhs, steps), rule.rhs)
            return found

        theirs = classes(second)
        return next((name for place, name in classes(first).items() if place in theirs), None)

    def _new_terms(self, spellings: Iterable[str], known: Container[str]) -> list[Term]:
        new = {
            spelling for spelling in spellings if spelling not in known and len(spelling) <= MAX_TERM_LENGTH
        }
        return [
            (form, lang) for form in sorted(new) if form == normal_term(form) for lang in self._first.langs
        ]

    def _keep(self, reach: Reach, term: str, chains: Iterable[Chain]) -> None:
        for chain in chains:
            if (prior := chain.prior) >= self._min_prior:
                found = _likelihood(chain, prior), chain
                if term not in reach or _rank(*found) > _rank(*reach[term]):
                    reach[term] = found

    def _fetch(self, side: Side, terms: Sequence[Term]) -> list[Rule]:
        new = [term for term in terms if term not in self._steps]
        self._steps.update((term, []) for term in new)
        for rule in self._rules(self._later, side, new):
            self._steps[rule.lhs, rule.lang].append(rule)
        return [rule for term in terms for rule in self._steps[term]]

    def _rules(self, search: Search, side: Side, terms: Sequence[Term]) -> list[Rule]:
        """The rules that hold upward, and opposites. `mammal ⇒ whale` downward counts as `whale ⇒ mammal`."""
        rules = search.on_side(side, terms)
        classes = (
            self._classes.on_side("rhs" if side == "lhs" else "lhs", terms)
            if self._classes.selections
            else ()
        )
        return [
            rule for rule in rules if ("negated" if rule.relation == "antonym" else "upward") in rule.contexts
        ] + [
            replace(rule, lhs=rule.rhs, rhs=rule.lhs, relation="hypo", contexts=("upward",))
            for rule in classes
            if "downward" in rule.contexts and not rule.senses
        ]


def _rank(chance: float, chain: Chain) -> tuple[bool, float]:
    # A shared root says less than any rule of substitution.
    return chain.relation != "derivation", chance
