"""One question about rules, with its selections and filters, answered from one state of the graph."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from .chain_search import best_chains, explore, towards
from .chains import Chain, as_rules
from .lookup import Lemmatiser, find_entries
from .reader import Reader, Term
from .rule import Rule, Side
from .selection import Selection

_SIDES_AT_A_TIME = 2000


class Search:
    """The rules that any of some selections takes, in the languages that `lang` covers."""

    def __init__(
        self, reader: Reader, selections: Sequence[Selection], lang: str | None, lemmas: Lemmatiser
    ) -> None:
        self.reader, self.selections, self._lemmas = reader, selections, lemmas
        self.names = self._names(selections)
        self.langs = reader.langs(self.names, lang)

    def entries(self, words: Sequence[str]) -> dict[str, list[Term]]:
        """The terms that each word stands for."""
        return find_entries(self.reader, words, self.langs, self.names, self._lemmas)

    def terms(self, words: Sequence[str]) -> list[Term]:
        return sorted({term for terms in self.entries(words).values() for term in terms})

    def about(self, side: Side, words: Sequence[str], exact: bool = False) -> list[Rule]:
        """The rules with one of these words on one side."""
        # Most words are terms as they stand, and asking for their rules at once saves a query.
        asked = [(word, lang) for word in words for lang in self.langs]
        rules = self.on_side(side, asked)
        answered = {getattr(rule, side) for rule in rules}
        if not exact and (unanswered := [word for word in words if word not in answered]):
            rules += self.on_side(side, sorted(set(self.terms(unanswered)).difference(asked)))
        return rules

    def between(self, lhs: Sequence[Term], rhs: Sequence[Term]) -> list[Rule]:
        """The rules from one of some terms to one of some others."""
        side, terms = ("lhs", lhs) if len(lhs) <= len(rhs) else ("rhs", rhs)
        left, right = set(lhs), set(rhs)
        rules = self.on_side("lhs" if side == "lhs" else "rhs", terms, (lhs, rhs))
        return [rule for rule in rules if (rule.lhs, rule.lang) in left and (rule.rhs, rule.lang) in right]

    def everything(self) -> Iterator[list[Rule]]:
        """Every rule, for a few right sides at a time."""
        terms = [term for term in self.reader.terms(self.names) if term[1] in self.langs]
        for start in range(0, len(terms), _SIDES_AT_A_TIME):
            yield self.on_side("rhs", terms[start : start + _SIDES_AT_A_TIME])

    def on_side(
        self, side: Side, terms: Sequence[Term], ends: tuple[Sequence[Term], Sequence[Term]] | None = None
    ) -> list[Rule]:
        """The rules with one of these very terms on one side. `ends` lets a search for chains aim at both."""
        by_depth: defaultdict[int, list[Selection]] = defaultdict(list)
        for selection in self.selections:
            by_depth[selection.depth or 1].append(selection)
        taken = []
        for depth, group in by_depth.items():
            if depth == 1:
                found = self._fetch(group, side, terms)
            else:
                steps = partial(self._steps, group)
                found = as_rules(towards(steps, *ends, depth) if ends else explore(steps, side, terms, depth))
            taken += [self._taken(selection, found, side == "rhs" and not ends) for selection in group]
        return taken[0] if len(taken) == 1 else list(dict.fromkeys(rule for rules in taken for rule in rules))

    def chains(self, lhs: Sequence[Term], rhs: Sequence[Term], depth: int, limit: int) -> list[Chain]:
        """The likeliest chains between two terms, no longer than `depth` where a selection sets no depth."""

        def admits(chain: Chain) -> bool:
            (rule,) = as_rules([chain])
            return any(
                len(chain.steps) <= (s.depth or depth) and s.admits_whole(rule) for s in self.selections
            )

        deepest = max(selection.depth or depth for selection in self.selections)
        return best_chains(partial(self._steps, self.selections), lhs, rhs, deepest, limit, admits)

    def _names(self, selections: Sequence[Selection]) -> list[str]:
        named = {self.reader.resource(s.resource).name for s in selections if s.resource}
        return sorted(named) if all(s.resource for s in selections) else list(self.reader.resources)

    def _fetch(self, selections: Sequence[Selection], side: Side, terms: Sequence[Term]) -> list[Rule]:
        relations: set[str] | None = None
        if all(selection.relation is not None for selection in selections):
            relations = {name for selection in selections for name in selection.relation or ()}
        return self.reader.rules(side, terms, self._names(selections), relations)

    def _steps(self, selections: Sequence[Selection], side: Side, terms: Sequence[Term]) -> list[Rule]:
        rules = self._fetch(selections, side, terms)
        if len(selections) == 1:
            return list(filter(selections[0].admits_step, rules))
        return [rule for rule in rules if any(s.admits_step(rule) for s in selections)]

    def _taken(self, selection: Selection, found: list[Rule], whole_sides: bool) -> list[Rule]:
        """Those of `found` that a selection takes. `whole_sides` says that no right side's rules are missing."""
        passing = selection.passing(found)
        if not selection.top or selection.only_top:
            return passing
        if whole_sides:
            return selection.best(passing)
        alone = Search(self.reader, [selection], None, self._lemmas)
        best = set(alone.on_side("rhs", sorted({(rule.rhs, rule.lang) for rule in passing})))
        return [rule for rule in passing if rule in best]
