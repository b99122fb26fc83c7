"""Rules as the lines of a Lucene synonym file, which Solr, Elasticsearch and OpenSearch read."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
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

#: The stop words of Lucene's English analyzer.
ENGLISH_STOP_WORDS = frozenset(
    """a an and are as at be but by for if in into is it no not of on or such that the their then there these
    they this to was will with""".split()  # noqa: SIM905
)

# As Lucene's standard tokenizer cuts them: `U.S.A.` is one word, and `mother-in-law` three.
_WORD = re.compile(r"[^\W\d]+(?:\.[^\W\d]+)+|\w+")
_SPECIAL = re.compile(r'[\\,=]|^[#"]')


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
        exclude: Words and phrases that no term may contain, in any case.
        is_stop_word: Whether the analyzer drops a lower-case word. A term with one fails the whole file.
        is_function_word: Whether a lower-case term would match grammar, as `WHO` and `He` do.
        in_documents: Whether a left side occurs in the text that is searched.
    """

    side: str = "query"
    min_weight: float | None = None
    max_per_term: int = MAX_PER_TERM
    keep_offensive: bool = False
    exclude: Sequence[str] = ()
    is_stop_word: Callable[[str], bool] = ENGLISH_STOP_WORDS.__contains__
    is_function_word: Callable[[str], bool] = ENGLISH_STOP_WORDS.__contains__
    in_documents: Callable[[str], bool] = lambda term: True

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


def synonym_lines(rules: Iterable[Rule], policy: Policy, left_out: Counter[str]) -> Iterator[Line]:
    """A line for each term, in order, with its best additions first. `left_out` counts the rest by reason."""
    least = MIN_WEIGHT if policy.min_weight is None else policy.min_weight
    fault = cache(_term_check(policy))
    in_documents, slur = cache(policy.in_documents), cache(is_slur)

    def offends(rule: Rule) -> bool:
        return rule.offensive or (rule.lang.partition("-")[0] == "en" and (slur(rule.lhs) or slur(rule.rhs)))

    # An analyzer folds case, so `Turkey` and `turkey` share one cap.
    groups: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for rule in rules:
        term, addition = (rule.rhs, rule.lhs) if policy.side == "query" else (rule.lhs, rule.rhs)
        if rule.weight < least and not (policy.min_weight is None and _is_only_rare(rule)):
            left_out[f"a weight under {least:g} (see --min-weight)"] += 1
        elif not policy.keep_offensive and offends(rule):
            left_out["an offensive term (see --keep-offensive)"] += 1
        elif reason := fault(term) or fault(addition):
            left_out[reason] += 1
        elif not in_documents(rule.lhs):
            left_out["a left side that is not in the corpus"] += 1
        elif term.lower() != addition.lower():
            group = groups[term.lower()]
            group[term, addition] = max(rule.weight, group.get((term, addition), 0))
    for _, group in sorted(groups.items()):
        if len(group) > policy.max_per_term:
            reason = f"beyond the best {policy.max_per_term} for a term (see --max-per-term)"
            left_out[reason] += len(group) - policy.max_per_term
        spellings: defaultdict[str, list[str]] = defaultdict(list)
        ranked = sorted((_adds_nothing(*pair, policy.side), -weight, pair) for pair, weight in group.items())
        for *_, (term, addition) in ranked[: policy.max_per_term]:
            spellings[term].append(addition)
        yield from (Line(term, tuple(additions)) for term, additions in sorted(spellings.items()))


def _is_only_rare(rule: Rule) -> bool:
    """Whether a rule would weigh well if its left side were common. A rare word cannot flood any results."""
    if rule.prior < _SOUND or not rule.senses:
        return False
    senses = [replace(pair, lhs_count=_OFTEN) for pair in rule.senses]
    return weight_of(rule.prior, rule.relation, rule.contexts, senses) >= _SOUND


def _adds_nothing(term: str, addition: str, side: str) -> bool:
    """Whether the engine finds it anyway, as a query for `water` finds `tap water`."""
    lhs, rhs = (addition, term) if side == "query" else (term, addition)
    return f" {rhs.lower()} " in f" {lhs.lower().replace('-', ' ')} "


def _term_check(policy: Policy) -> Callable[[str], str | None]:
    """A function that says why a term cannot be written, if it cannot."""
    excluded = {_pieces(normal_term(phrase)) for phrase in policy.exclude}
    lengths = {len(phrase) for phrase in excluded if phrase}

    def fault(term: str) -> str | None:
        pieces = _pieces(term)
        if any(pieces[at : at + n] in excluded for n in lengths for at in range(len(pieces))):
            return "an excluded word"
        if not any(letter.isalpha() or letter.isdecimal() for letter in term):
            return "a term that an analyzer would erase"
        if any(unicodedata.category(letter) == "Cc" for letter in term):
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
