"""`lexent rules` and `lexent explain`."""

from typing import Annotated

import typer

from . import filters as by
from .common import (
    Format,
    FormatOption,
    LimitOption,
    emit,
    emit_json,
    most_shown,
    note,
    printable,
    say_if_cut,
    workspace,
)

app = typer.Typer()

_COLUMNS = ["lhs", "rhs", "pos", "relation", "contexts", "prior", "weight", "resource"]


@app.command()
def rules(
    ctx: typer.Context,
    rhs: by.Rhs = None,
    lhs: by.Lhs = None,
    relation: by.Relation = None,
    context: by.Context = None,
    pos: by.Pos = None,
    resource: by.Resource = None,
    min_prior: by.MinPrior = None,
    depth: by.Depth = None,
    lang: by.Lang = None,
    limit: LimitOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List rules, best first. 'rules --rhs water' gives what entails water."""
    from ..kg.rule import best_rules

    graph = workspace(ctx)
    filters = by.chosen(ctx)
    found = graph.progress.track(graph.iter_rules(rhs, lhs, **filters), "Reading", unit="rules")
    shown, total = best_rules(found, most_shown(limit, format))
    columns = (
        _COLUMNS + ["via"] * any(rule.via for rule in shown) + ["lang"] * (len({r.lang for r in shown}) > 1)
    )
    emit((rule.as_dict() for rule in shown), format, columns)
    if not total:
        from ..api.hints import why_no_rules

        note(printable(why_no_rules(graph, rhs or [], lhs or [], **filters)))
    say_if_cut(len(shown), total, format)


@app.command()
def explain(
    ctx: typer.Context,
    lhs: Annotated[str, typer.Argument(help="The entailing term.")],
    rhs: Annotated[str, typer.Argument(help="The entailed term.")],
    relation: by.Relation = None,
    context: by.Context = None,
    pos: by.Pos = None,
    resource: by.Resource = None,
    min_prior: by.MinPrior = None,
    depth: by.Depth = None,
    lang: by.Lang = None,
    limit: Annotated[int, typer.Option(min=1, help="How many chains to show.")] = 3,
    format: FormatOption = Format.table,
) -> None:
    """Show the best chains of rules from one term to another."""
    graph = workspace(ctx)
    filters = by.chosen(ctx)
    chains = graph.describe_chains(graph.explain(lhs, rhs, limit=limit, **filters))
    steps = ["lhs", "rhs", "relation", "contexts", "resource", "sense", "gloss"]
    if format is Format.json:
        emit_json(chains)
    elif format is Format.table:
        for place, chain in enumerate(chains):
            flags = ", ".join(chain["contexts"]) or "never applied"
            title = (
                f"{' ⇒ '.join(chain['terms'])}   ({chain['relation']}; {flags}; prior {chain['prior']:.3f})"
            )
            print("\n" * bool(place) + printable(title))
            emit((step | {"gloss": _short(step["gloss"])} for step in chain["steps"]), format, steps)
    else:
        rows = (
            {"chain": n, "prior": c["prior"], **step} for n, c in enumerate(chains, 1) for step in c["steps"]
        )
        emit(rows, format, ["chain", "prior", *steps])
    if not chains:
        from ..api.hints import why_no_rules

        note(printable(why_no_rules(graph, [rhs], [lhs], **filters)))


def _short(gloss: object) -> object:
    return f"{gloss[:49]}…" if isinstance(gloss, str) and len(gloss) > 50 else gloss
