"""A rule as a row of a table, in a form that loads back to the same rule."""

import msgspec

from .rule import Rule

#: As a `context` cell: the rule has no flag. An empty cell means the flags of its relation.
NO_CONTEXT = "none"

COLUMNS = (
    "lhs", "rhs", "relation", "context", "pos", "lang", "prior", "weight", "score", "resource", "offensive", "evidence",
)  # fmt: skip

_EVIDENCE = ("senses", "usage", "sources", "via")


def as_row(rule: Rule) -> dict[str, object]:
    """The rule's cells. `evidence` holds, as JSON, what does not fit a cell of its own."""
    evidence = {name: value for name in _EVIDENCE if (value := getattr(rule, name))}
    return {
        "lhs": rule.lhs,
        "rhs": rule.rhs,
        "relation": rule.relation,
        "context": "+".join(rule.contexts) or NO_CONTEXT,
        "pos": rule.pos or None,
        "lang": rule.lang,
        "prior": rule.prior,
        "weight": rule.weight,
        "score": rule.score,
        "resource": rule.resource,
        "offensive": rule.offensive or None,
        "evidence": msgspec.json.encode(evidence).decode() if evidence else None,
    }
