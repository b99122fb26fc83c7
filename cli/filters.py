"""The options that choose rules, shared by every command that takes them."""

from typing import TYPE_CHECKING, Annotated, cast

import typer

from ..ontology.relations import CONTEXTS, RELATIONS

if TYPE_CHECKING:
    from ..kg.graph import Filters

Terms = list[str] | None

Rhs = Annotated[Terms, typer.Option(help="The entailed term. Repeatable.", metavar="TERM")]
Lhs = Annotated[Terms, typer.Option(help="The entailing term. Repeatable.", metavar="TERM")]
Relation = Annotated[
    Terms, typer.Option(help=f"What the left side is to the right: {', '.join(RELATIONS)}. Repeatable.")
]
Context = Annotated[Terms, typer.Option(help=f"Where the rule holds: {', '.join(CONTEXTS)}. Repeatable.")]
Pos = Annotated[Terms, typer.Option(help="The left side's part of speech: n, v, a or r. Repeatable.")]
Resource = Annotated[
    Terms,
    typer.Option(help="A resource, or a selection such as lin-dep:top=50. Repeatable.", metavar="SELECTION"),
]
MinPrior = Annotated[float | None, typer.Option(min=0, max=1, help="Leave out rules with a lower prior.")]
Depth = Annotated[int | None, typer.Option(help="Count chains of up to so many steps as rules.")]
Lang = Annotated[str | None, typer.Option(help="The terms' language, such as en or pt.")]


def chosen(ctx: typer.Context) -> "Filters":
    """Those of a command's options that are filters of rules."""
    from ..kg.graph import Filters

    return cast(
        "Filters", {name: value for name, value in ctx.params.items() if name in Filters.__annotations__}
    )
