"""Rules as the lines of a Lucene synonym file, which Solr, Elasticsearch and OpenSearch read."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from ..errors import InputError
from ..ontology.relations import RELATIONS
from .priors import weight_of
from .rule import Rule, normal_term
from .selection import Selection
from .slurs import is_slur

SIDES = ("query", "index")
MIN_WEIGHT = 0.1
MAX_PER_TERM = 25
_SOUND = 0.3
_OFTEN = 10**6
_EXAMPLES = 3

#: The stop words of Lucene's English analyzer.
ENGLISH_STOP_WORDS = frozenset(
    """a an and are as at be but by for if in into is it no not of on or such that the their then there these
    they this to was will with""".split()  # noqa: SIM905
)

# As Lucene's standard tokenizer cuts them: `U.S.A.` is one word, and `mother-in-law` three.
_WORD = re.compile(r"[^\W\d]+(?:\.[^\W\d]+)+|\w+")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SPECIAL = re.compile(r'[\\,=]|^"|(?<!\S)#')


class Line(NamedTuple):
    """A term that the filter matches, and the terms that it adds."""

    term: str
    additions: tuple[str, ...]

    def __str__(self) -> str:
        # `a => b` would drop `a`.
        return f"{_escaped(self.term)} => {', '.join(map(_escaped, (self.term, *self.additions)))}"


@dataclass(frozen=True)
class Policy:
    """Which rules make safe synonyms.

    Attributes:
        side: `query` expands a right side to its left sides, and `index` a left side to its right sides.
        min_weight: With None it is `MIN_WEIGHT`, and spares a sound rule whose left side is merely rare.
        preferred: Resources that were written for search. Their rules come first, and need no usual weight.
        exclude: Words and phrases that no term may contain, in any case.
        is_stop_word: Whether the analyzer drops a lower-case word. A term with one fails the whole file.
        is_function_word: Whether a lower-case term would match grammar, as `WHO` and `He` do.
    """

    side: str = "query"
    min_weight: float | None = None
    max_per_term: int = MAX_PER_TERM
    keep_offensive: bool = False
    preferred: Collection[str] = ()
    exclude: Sequence[str] = ()
    is_stop_word: Callable[[str], bool] = ENGLISH_STOP_WORDS.__contains__
    is_function_word: Callable[[str], bool] = ENGLISH_STOP_WORDS.__contains__

    def __post_init__(self) -> None:
        if self.side not in SIDES:
            raise InputError.unknown("side", self.side, SIDES)
        if not 0 <= (self.min_weight or 0) <= 1:
            raise InputError(f"--min-weight runs from 0 to 1, not {self.min_weight}.")
        if self.max_per_term < 1:
            raise InputError(f"--max-per-term counts from 1, not {self.max_per_term}.")


def for_search(selection: Selection) -> Selection:
    """The selection, narrowed to substitutable and upward rules unless its user has asked for others."""
    substitutable = frozenset(name for name, relation in RELATIONS.items() if relation.substitutable)
    unusual = any("upward" not in RELATIONS[name].contexts for name in selection.relation or ())
    defaults = Selection(
        relation=substitutable if selection.relation is None else None,
        context=frozenset({"upward"}) if selection.context is None and not unusual else None,
    )
    return selection.narrowed(defaults)


@dataclass
class LeftOut:
    """The rules that gave no synonym, counted by reason. Those of a preferred resource are counted apart."""

    preferred: Collection[str]
    _counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    _examples: defaultdict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, rule: Rule, reason: str) -> None:
        key = rule.resource if rule.resource in self.preferred else "", reason
        self._counts[key] += 1
        if key[0] and len(self._examples[key]) < _EXAMPLES:
            self._examples[key].append(str(rule))

    def remarks(self) -> Iterator[str]:
        """A sentence for each reason. The preferred resources come last, with some of their rules."""
        for key, count in sorted(self._counts.items(), key=lambda item: (item[0][0], -item[1], item[0][1])):
            resource, reason = key
            if resource:
                named = self._examples[key] + ["..."] * (count > _EXAMPLES)
                yield f"Left out {count:,} of {resource}: {reason}: {'; '.join(named)}"
            else:
                yield f"Left out {count:,}: {reason}."


def synonym_lines(rules: Iterable[Rule], policy: Policy, left_out: LeftOut) -> Iterator[Line]:
    """A line for each term, in order, with its best additions first."""
    fault = _rule_check(policy)
    # An analyzer folds case, so `Turkey` and `turkey` share one cap.
    groups: defaultdict[str, list[tuple[bool, bool, float, str, str, str]]] = defaultdict(list)
    for rule in rules:
        term, addition = (rule.rhs, rule.lhs) if policy.side == "query" else (rule.lhs, rule.rhs)
        if reason := fault(rule):
            left_out.add(rule, reason)
        elif term.lower() != addition.lower():
            standing = rule.resource not in policy.preferred, _adds_nothing(rule), -rule.weight
            groups[term.lower()].append((*standing, term, addition, rule.resource))
    too_many = f"beyond the best {policy.max_per_term} for a term (see --max-per-term)"
    for _, group in sorted(groups.items()):
        seen: set[str] = set()
        spellings: defaultdict[str, list[str]] = defaultdict(list)
        for *_, term, addition, resource in sorted(group):
            if addition.lower() in seen:
                continue
            seen.add(addition.lower())
            if len(seen) <= policy.max_per_term:
                spellings[term].append(addition)
            else:
                lhs, rhs = (addition, term) if policy.side == "query" else (term, addition)
                left_out.add(Rule(lhs, rhs, resource=resource), too_many)
        yield from (Line(term, tuple(additions)) for term, additions in sorted(spellings.items()))


def _rule_check(policy: Policy) -> Callable[[Rule], str | None]:
    """A function that says why a rule is no safe synonym, if it is not."""
    least = MIN_WEIGHT if policy.min_weight is None else policy.min_weight
    too_light = f"a weight under {least:g} (see --min-weight)"
    term_fault, slur = cache(_term_check(policy)), cache(is_slur)

    def fault(rule: Rule) -> str | None:
        preferred = rule.resource in policy.preferred
        if rule.weight < least and not (policy.min_weight is None and (preferred or _is_only_rare(rule))):
            return too_light
        if not policy.keep_offensive and (
            rule.offensive or (rule.lang.partition("-")[0] == "en" and (slur(rule.lhs) or slur(rule.rhs)))
        ):
            return "an offensive term (see --keep-offensive)"
        if not preferred and (_is_letter(rule.lhs) or _is_letter(rule.rhs)):
            return "a single letter, which stands for too many things"
        return term_fault(rule.rhs) or term_fault(rule.lhs)

    return fault


def _is_letter(term: str) -> bool:
    # One character of a script without case, such as Chinese, can be a whole word.
    return len(term) == 1 and term.lower() != term.upper()


def _is_only_rare(rule: Rule) -> bool:
    """Whether a rule would weigh well if its left side were common. A rare word cannot flood any results."""
    if rule.prior < _SOUND or not rule.senses:
        return False
    senses = [replace(pair, lhs_count=_OFTEN) for pair in rule.senses]
    return weight_of(rule.prior, rule.relation, rule.contexts, senses) >= _SOUND


def _adds_nothing(rule: Rule) -> bool:
    """Whether the engine finds it anyway, as a query for `water` finds `tap water`."""
    return f" {rule.rhs.lower()} " in f" {rule.lhs.lower().replace('-', ' ')} "


def _term_check(policy: Policy) -> Callable[[str], str | None]:
    """A function that says why a term cannot be written, if it cannot."""
    excluded = {_pieces(normal_term(phrase)) for phrase in policy.exclude}
    lengths = {len(phrase) for phrase in excluded if phrase}

    def fault(term: str) -> str | None:
        pieces = _pieces(term) if lengths else ()
        if any(pieces[at : at + n] in excluded for n in lengths for at in range(len(pieces))):
            return "an excluded word"
        if not any(letter.isalpha() or letter.isdecimal() for letter in term):
            return "a term that an analyzer would erase"
        if _CONTROL.search(term):
            return "a control character in a term"
        if policy.is_function_word(term.lower()) or any(
            map(policy.is_stop_word, _WORD.findall(term.lower()))
        ):
            return "a stop word in a term (see --keep-stop-words)"
        return None

    return fault


def _pieces(text: str) -> tuple[str, ...]:
    # Signs count, so that excluding `C++` leaves `vitamin C`.
    return tuple(re.findall(r"\w+|[^\w\s-]", text.casefold()))


def _escaped(term: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", term)
