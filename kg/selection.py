"""A selection: a resource with filters, such as `lin-dep:top=50`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

import msgspec

from ..errors import InputError
from ..ontology.relations import context_named, pos_named, relation_named
from .rule import Rule, display_order

MAX_DEPTH = 30

#: Names that stand for a selection. No resource can take one.
ALIASES = {"wn-d": "wordnet:pos=n,relation=syn+hypo+instance"}

Names = str | Iterable[str] | None


def named(values: Names, meaning: Callable[[str], str]) -> frozenset[str] | None:
    """The set that one name, `a+b`, `a,b` or several names stand for; None if none is given."""
    texts = [values] if isinstance(values, str) else values or ()
    return frozenset(meaning(part) for text in texts for part in re.split("[+,]", text)) or None


def _both(first: frozenset[str] | None, second: frozenset[str] | None) -> frozenset[str] | None:
    return second if first is None else first if second is None else first & second


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number.") from None


def _whole(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text):
        raise InputError(f"{text!r} is not a whole number.")
    return int(text)


_FILTERS: dict[str, Callable[[str], object]] = {
    "relation": lambda text: named(text, relation_named),
    "context": lambda text: named(text, context_named),
    "pos": lambda text: named(text, pos_named),
    "min-prior": _number,
    "min-score": _number,
    "sense": _whole,
    "top": _whole,
    "depth": _whole,
}


class Selection(msgspec.Struct, frozen=True):
    """Which rules to take. A filter left at None takes all, and so does an empty `resource`.

    Attributes:
        context: Rules that hold in any of these contexts.
        pos: Rules for any of these parts of speech, and rules that name none.
        sense: Rules for the first so many senses of the right side, and rules that name none.
        top: The best so many rules for each right side, of those that pass the other filters.
        depth: Chains of up to so many steps count as rules.
    """

    resource: str = ""
    relation: frozenset[str] | None = None
    context: frozenset[str] | None = None
    pos: frozenset[str] | None = None
    min_prior: float | None = None
    min_score: float | None = None
    sense: int | None = None
    top: int | None = None
    depth: int | None = None
    text: str = ""

    def __post_init__(self) -> None:
        if self.min_prior is not None and not 0 <= self.min_prior <= 1:
            raise InputError(f"min-prior is a probability, from 0 to 1, not {self.min_prior}.")
        if self.depth is not None and not 1 <= self.depth <= MAX_DEPTH:
            raise InputError(f"depth runs from 1 to {MAX_DEPTH}, not {self.depth}.")
        if self.sense == 0 or self.top == 0:
            raise InputError("sense and top count from 1.")

    @classmethod
    def parse(cls, text: "str | Selection") -> "Selection":
        """Read `NAME` or `NAME:filter=value,...`."""
        if isinstance(text, Selection):
            return text
        name, _, filters = (part.strip() for part in text.partition(":"))
        if not name:
            raise InputError(f"The selection {text!r} names no resource. Write one such as lin-dep:top=50.")
        values = {}
        for item in re.split(r",(?=[^,]*=)", filters) if filters else ():
            key, _, value = (part.strip() for part in item.partition("="))
            key = key.lower().replace("_", "-")
            if key not in _FILTERS:
                raise InputError.unknown(f"filter in {text!r}:", key, _FILTERS)
            if key.replace("-", "_") in values:
                raise InputError(f"{text!r} gives {key} twice. Join several values with '+'.")
            values[key.replace("-", "_")] = _FILTERS[key](value)
        own = msgspec.structs.replace(cls(name, text=text.strip()), **values)
        own.__post_init__()
        if name in ALIASES:
            return msgspec.structs.replace(cls.parse(ALIASES[name]).narrowed(own), text=own.text)
        return own

    def narrowed(self, other: "Selection") -> "Selection":
        """This selection with another's filters added. Its own depth stands."""
        return Selection(
            self.resource,
            _both(self.relation, other.relation),
            _both(self.context, other.context),
            _both(self.pos, other.pos),
            max((x for x in (self.min_prior, other.min_prior) if x is not None), default=None),
            max((x for x in (self.min_score, other.min_score) if x is not None), default=None),
            min(filter(None, (self.sense, other.sense)), default=None),
            min(filter(None, (self.top, other.top)), default=None),
            self.depth or other.depth,
            self.text,
        )

    @property
    def only_top(self) -> bool:
        """Whether no other filter comes before `top`, so that a rule's stored rank decides it."""
        return self == Selection(self.resource, top=self.top, depth=self.depth, text=self.text) and (
            (self.depth or 1) == 1
        )

    def admits_step(self, rule: Rule) -> bool:
        """Whether the rule may be a step of a chain: it passes the filters on its kind and source."""
        return (
            (not self.resource or rule.resource == self.resource)
            and (self.relation is None or rule.relation in self.relation)
            and (self.context is None or not self.context.isdisjoint(rule.contexts))
            and (self.pos is None or not rule.pos or rule.pos in self.pos)
            and (self.min_score is None or (rule.score is not None and rule.score >= self.min_score))
        )

    def admits_whole(self, rule: Rule) -> bool:
        """Whether a rule, or a whole chain, passes the filters on its prior and its right sense."""
        return (self.min_prior is None or rule.prior >= self.min_prior) and (
            self.sense is None or not rule.senses or any(pair.rhs_rank <= self.sense for pair in rule.senses)
        )

    def admits(self, rule: Rule) -> bool:
        """Whether a rule passes every filter that can be told from it alone.

        That leaves out `top` beside other filters, which depends on the right side's other rules: see `best`.
        """
        return bool(self.passing([rule]))

    def passing(self, rules: Iterable[Rule]) -> list[Rule]:
        """The rules that `admits` lets through. A chain's steps were checked when it was made."""
        if self.top and self.only_top:
            rules = (rule for rule in rules if (rule.rank or 0) <= self.top)
        if self.min_prior is not None or self.sense:
            rules = filter(self.admits_whole, rules)
        return [rule for rule in rules if self.admits_step(rule) or (rule.rank is None and self._made(rule))]

    def _made(self, chain: Rule) -> bool:
        return (
            (self.depth or 1) > 1
            and (not self.resource or self.resource in chain.resource.split("+"))
            and (self.context is None or not self.context.isdisjoint(chain.contexts))
        )

    def best(self, rules: Iterable[Rule]) -> list[Rule]:
        """The `top` rules for each right side, of rules that pass the other filters."""
        if self.top is None:
            return list(rules)
        taken: Counter[tuple[str, str]] = Counter()
        kept = []
        for rule in sorted(rules, key=lambda rule: (rule.steps, rule.rank or 0, display_order(rule))):
            taken[rule.rhs, rule.lang] += 1
            if taken[rule.rhs, rule.lang] <= self.top:
                kept.append(rule)
        return kept

    def __str__(self) -> str:
        return self.text or self.resource
