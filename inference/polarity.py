"""Logical context: whether each word of a sentence is upward, downward or neither, and why."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from .polarity_operators import DOWN, NEITHER, UP, Operator, Polarity
from .polarity_tree import tree_operators

if TYPE_CHECKING:
    from ..text.parsing import Parse

__all__ = ["Mark", "Operator", "Polarity", "compose", "marks"]


class Mark(NamedTuple):
    """A token's polarity, and the operators that have it in their scope, in the order of the sentence."""

    polarity: Polarity = UP
    operators: tuple[Operator, ...] = ()

    @property
    def negated(self) -> bool:
        """Whether the token is downward with a negation as its last operator."""
        return self.polarity is DOWN and self.operators[-1].kind == "negation"

    @property
    def reason(self) -> str:
        """The operators in words, such as `no, without`. Empty for a plain positive statement."""
        return ", ".join(operator.word for operator in self.operators)


def compose(operators: Iterable[Operator], length: int) -> list[Mark]:
    """The marks of `length` tokens. Two reversals cancel, and nothing undoes `neither`."""
    found = [Mark()] * length
    for operator in sorted(operators, key=lambda operator: operator.at):
        for at in operator.scope:
            polarity, above = found[at]
            blocked = NEITHER in (polarity, operator.effect)
            found[at] = Mark(NEITHER if blocked else DOWN if polarity is UP else UP, (*above, operator))
    return found


def marks(parse: "Parse") -> list[Mark]:
    """The mark of each token of an English parse, punctuation included."""
    return compose(tree_operators(parse), len(parse))
