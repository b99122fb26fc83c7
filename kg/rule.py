"""A rule, its evidence, and the normal form of its terms."""

import heapq
import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from typing import Annotated, Literal

import msgspec

from ..errors import InputError
from ..ontology.relations import RELATIONS

MAX_TERM_LENGTH = 1000

#: As a rule's `contexts`: the flags of its relation.
DEFAULT_CONTEXTS = ("default",)
#: As a rule's `prior` or `weight`: not stated by the source, so lexent works it out.
UNRATED = -1.0

Side = Literal["lhs", "rhs"]

_Ordinal = Annotated[int, msgspec.Meta(ge=1, le=1 << 53)]
_Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 53)]

# Soft hyphens, spaces of no width and byte-order marks come along with pasted text.
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8})*")


# Dumps and bundles hold these two structs as JSON arrays: add fields at the end only, with a default.
class SensePair(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, order=True, gc=False):
    """Two senses between which a rule holds, and how often each term has been seen in its sense.

    A rank is the sense's place in the term's entry for its part of speech. The left side's totals cover that
    part of speech, since a tagger can tell it; the right side's cover the whole word, as a person looks it up.
    `lhs_mentions` is how often the left side, in any sense, occurs in the source's own definitions. It is
    None if the source cannot tell common words from rare ones. `lhs_elsewhere` is the number of its senses
    and sightings in other parts of speech.
    """

    lhs: str
    rhs: str
    lhs_rank: _Ordinal = 1
    rhs_rank: _Ordinal = 1
    lhs_senses: _Ordinal = 1
    rhs_senses: _Ordinal = 1
    lhs_count: _Count = 0
    lhs_total: _Count = 0
    rhs_count: _Count = 0
    rhs_total: _Count = 0
    lhs_mentions: _Count | None = None
    lhs_elsewhere: _Count = 0

    def ending_as(self, last: "SensePair") -> "SensePair":
        """This pair's left sense with another's right sense."""
        right = ("rhs", "rhs_rank", "rhs_senses", "rhs_count", "rhs_total")
        return msgspec.structs.replace(self, **{name: getattr(last, name) for name in right})


class Rule(msgspec.Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """`lhs ⇒ rhs`. A loader sets the terms and the evidence it has; the graph's rules have the rest too.

    Attributes:
        relation: What the left side is to the right side.
        pos: The left side's part of speech (`n`, `v`, `a`, `r`), or empty if the source does not say.
        contexts: The logical contexts in which the rule holds. With none, inference never applies it.
        prior: The chance that an application is valid, given that the left side occurs in such a context.
        weight: The prior, discounted for an unusual right sense or context and a rare left side.
        rank: The rule's place among its resource's rules for this right side, by score, then weight.
        score: The source's raw score.
        usage: Usage labels on either term, such as `slang`.
        sources: For a derived rule, the resources that gave evidence for it.
        via: For a rule made of several steps, the terms in between.
    """

    lhs: str
    rhs: str
    relation: str = "untyped"
    pos: str = ""
    lang: str = "en"
    contexts: tuple[str, ...] = DEFAULT_CONTEXTS
    prior: float = UNRATED
    weight: float = UNRATED
    resource: str = ""
    rank: int | None = None
    score: float | None = None
    senses: tuple[SensePair, ...] = ()
    offensive: bool = False
    usage: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    via: tuple[str, ...] = ()

    @property
    def steps(self) -> int:
        """How many rules of a resource this one combines."""
        return len(self.via) + 1

    @property
    def substitutable(self) -> bool:
        """Whether the right side can take the left side's place in a sentence."""
        return RELATIONS[self.relation].substitutable

    @property
    def sense_sensitive(self) -> bool:
        """Whether the left side is known to have a sense in which the rule does not hold."""
        return bool(self.senses) and len({pair.lhs for pair in self.senses}) < self.senses[0].lhs_senses

    def as_dict(self) -> dict[str, object]:
        """The rule as plain values, as JSON output shows it."""
        return {
            "lhs": self.lhs,
            "rhs": self.rhs,
            "pos": self.pos or None,
            "relation": self.relation,
            "contexts": list(self.contexts),
            "prior": self.prior,
            "weight": self.weight,
            "resource": self.resource,
            "lang": self.lang,
            "score": self.score,
            "rank": self.rank,
            "senses": [{"lhs": pair.lhs, "rhs": pair.rhs} for pair in self.senses],
            "sense_sensitive": self.sense_sensitive,
            "offensive": self.offensive,
            "usage": list(self.usage),
            "sources": list(self.sources),
            "via": list(self.via),
        }

    def __str__(self) -> str:
        return f"{self.lhs} ⇒ {self.rhs}"


def display_order(rule: Rule) -> tuple[float, str, str, str, str, str, str]:
    """The sort key of every list of rules: by falling weight, then by name."""
    return -rule.weight, rule.lhs, rule.rhs, rule.relation, rule.pos, rule.resource, rule.lang


def best_rules(rules: Iterable[Rule], limit: int | None) -> tuple[list[Rule], int]:
    """The first `limit` rules in display order, and how many there are in all. Only those are held at once."""
    if limit is not None and limit < 0:
        raise InputError(f"The limit cannot be negative, as {limit} is.")
    seen = count()
    counted = (rule for rule, _ in zip(rules, seen, strict=False))
    best = (
        sorted(counted, key=display_order)
        if limit is None
        else heapq.nsmallest(limit, counted, display_order)
    )
    return best, next(seen)


def normal_term(text: str) -> str:
    """A term's written form: NFC, case kept, single spaces for underscores and other white space."""
    if len(text) > MAX_TERM_LENGTH:
        raise InputError(
            f"The term {text[:30]!r}... is longer than the limit of {MAX_TERM_LENGTH} characters."
        )
    if text.isascii():
        return text if text.isalnum() else " ".join(text.replace("_", " ").split())
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"The term {text!r} is not valid Unicode. Check the encoding it came in.") from None
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("_", " ").split())


def normal_lang(tag: str) -> str:
    """A language tag in lower case, such as `pt-br` for `pt_BR`."""
    normal = tag.strip().lower().replace("_", "-")
    if not _LANGUAGE.fullmatch(normal):
        raise InputError(f"{tag!r} is not a language tag. Use one such as en, pt or pt-BR.")
    return normal
