"""The routes that lead from an occurrence to each term, and what forbids them there."""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from .applying_rules import CHAINING, Route, Routes, Start
from .applying_words import Mention
from .context import Occurrence
from .polarity import Polarity

#: Chains are followed from the senses that are at least this likely.
_PLAUSIBLE = 0.2
_GROUPINGS_KEPT = 20_000

Fault = Literal["", "pos", "logic", "sense"]


class Group(NamedTuple):
    """The routes between two terms that all start with a sense, or all without."""

    lhs: str
    rhs: str
    has_senses: bool
    fault: Fault
    routes: list[Route]


class _Sense(NamedTuple):
    """A sense that a mention may have. No `name` stands for the rules that name none."""

    term: str
    name: str | None
    faint: bool
    plausible: bool


class Grouper:
    """Groups routes, once for each word in each logical context and set of likely senses.

    Args:
        goals: The only terms to lead to, or None for any.
        faintest: A sense with a lower chance is a fault.
        faulty: Whether to give the groups that have a fault too.
        offensive: Whether to lead to slurs and obscenities.
    """

    def __init__(
        self, routes: Routes, goals: Container[str] | None, faintest: float, *, faulty: bool, offensive: bool
    ) -> None:
        self._routes, self._goals, self._faintest = routes, goals, faintest
        self._faulty, self._offensive = faulty, offensive
        self._kept: dict[object, list[Group]] = {}

    def groups(self, occurrences: Sequence[Occurrence]) -> list[list[Group]]:
        """Those of each occurrence, whose terms' rules were learned."""
        if len(self._kept) > _GROUPINGS_KEPT:
            self._kept.clear()
        senses = [(at.mention, tuple(self._senses(at))) for at in occurrences]
        self._routes.follow(start for one in senses for start in self._starts(*one))
        found = []
        for mention, own in senses:
            if (key := (mention.readings, mention.mark.polarity, mention.flag, own)) not in self._kept:
                self._kept[key] = self._grouped(mention, own)
            found.append(self._kept[key])
        return found

    def _kinds(self, mention: Mention) -> tuple[bool, ...]:
        return (False, True) if self._faulty or mention.mark.polarity is Polarity.downward else (False,)

    def _senses(self, at: Occurrence) -> Iterator[_Sense]:
        parts = {"", *(reading.pos for reading in at.mention.readings)}
        for term in dict.fromkeys(reading.term for reading in at.mention.readings):
            held = (self._routes.senses(term, kinds) for kinds in self._kinds(at.mention))
            for sense, pos in {sense: rules[0].pos for one in held for sense, rules in one.items()}.items():
                chance = at.chances.get((term, sense)) if sense else 1.0
                faint = chance is not None and chance < self._faintest
                if self._faulty or (not faint and (not sense or pos in parts)):
                    yield _Sense(term, sense, faint, chance is not None and chance >= _PLAUSIBLE)

    def _starts(self, mention: Mention, senses: Sequence[_Sense]) -> list[Start]:
        directions = [way for way in CHAINING if self._faulty or way == mention.mark.polarity]
        return [Start(one.term, one.name, way) for one in senses if one.plausible for way in directions]

    def _grouped(self, mention: Mention, senses: Sequence[_Sense]) -> list[Group]:
        terms, allows = {reading.term for reading in mention.readings}, cache(mention.allows)
        parts, direct = {"", *(reading.pos for reading in mention.readings)}, self._routes.direct
        lists = [(direct(s.term, s.name, kinds), s.faint) for s in senses for kinds in self._kinds(mention)]
        lists += [(self._routes.chains[start], False) for start in self._starts(mention, senses)]
        groups: dict[tuple[str, str, bool, Fault], list[Route]] = {}
        for routes, faint in lists:
            for route in routes:
                if route.rhs in terms or (route.offensive and not self._offensive):
                    continue
                if self._goals is not None and route.rhs not in self._goals:
                    continue
                rule, pair = route.chain.steps[0]
                fault: Fault = "sense" if faint else ""
                if rule.pos not in parts:
                    fault = "pos"
                elif not allows(route.chain.contexts):
                    fault = "logic"
                if self._faulty or not fault:
                    groups.setdefault((rule.lhs, route.rhs, pair is not None, fault), []).append(route)
        return [Group(*ends, routes) for ends, routes in groups.items()]
