"""`lexent generality`: is the hypothesis more general than the text?"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from ..plurals import counted
from .common import (
    ColumnsOption,
    EncodingOption,
    Format,
    FormatOption,
    JobsOption,
    SchedulerOption,
    column_names,
    emit,
    emit_json,
    note,
    printable,
    workspace,
)
from .filters import Resource

if TYPE_CHECKING:
    from ..api.generality import Setting
    from ..generality.benchmark import Benchmark

app = typer.Typer(help="Compare and order sentences or words by generality.", no_args_is_help=True)

_MEASURES = "av, bb, cf, co, gi, jm, lp, p or co-reversed"

Corpus = Annotated[
    str | None, typer.Option(help="The corpus to count in. Default: the largest in the language.")
]
Lang = Annotated[str | None, typer.Option(help="The language, such as pt. Default: the corpus's, or en.")]
Method = Annotated[
    str | None,
    typer.Option(
        help="graph aligns by rules; aiss is the method of Pais et al. "
        "Default: graph, or aiss with --measure or --level."
    ),
]
Measure = Annotated[str | None, typer.Option(help=f"AISs's association measure: {_MEASURES}. Default: bb.")]
Level = Annotated[str | None, typer.Option(help="AISs's words: all, content or mwu. Default: all.")]
Parse = Annotated[bool, typer.Option("--parse", help="Take polarity from a parse, and not from word order.")]


def _setting(ctx: typer.Context) -> "Setting":
    from ..api.generality import Setting

    return cast(
        "Setting", {name: value for name, value in ctx.params.items() if name in Setting.__annotations__}
    )


def _columns(method: str | None, measure: str | None, level: str | None) -> list[str]:
    from ..api.generality import chosen_method

    own = (
        ["forward", "backward"]
        if chosen_method(method, measure, level) == "aiss"
        else ["relation", "probability"]
    )
    return ["text", "hypothesis", "generality", *own]


@app.command()
def pair(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    hypothesis: Annotated[str, typer.Argument(metavar="HYPOTHESIS")],
    method: Method = None,
    measure: Measure = None,
    level: Level = None,
    corpus: Corpus = None,
    lang: Lang = None,
    resource: Resource = None,
    parse: Parse = False,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Decide one pair, and show what decided it."""
    found = workspace(ctx).generality.pair(
        text, hypothesis, method=method, measure=measure, level=level, **_setting(ctx)
    )
    row = found.as_dict()
    if format is Format.json:
        emit_json(row)
    elif format is not Format.table:
        emit([row], format, _columns(method, measure, level))
    else:
        verdict = row.get("relation") or ("more general" if found.generality else "not more general")
        print(f"{verdict}: {printable(found.reason)}\n")
        if "alignment" in row:
            emit(cast("list[dict[str, object]]", row["alignment"]), format)
        else:
            emit(
                [row], format, ["forward", "backward", "ais_forward", "ais_backward", "infosimba", "unknown"]
            )


@app.command()
def classify(
    ctx: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="A table with text and hypothesis, or RTE or ASSIN XML.", metavar="FILE")
    ],
    method: Method = None,
    measure: Measure = None,
    level: Level = None,
    corpus: Corpus = None,
    lang: Lang = None,
    resource: Resource = None,
    parse: Parse = False,
    encoding: EncodingOption = None,
    columns: ColumnsOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Decide every pair of a file."""
    found = workspace(ctx).generality.classify(
        file,
        method=method,
        measure=measure,
        level=level,
        encoding=encoding,
        columns=column_names(columns),
        **_setting(ctx),
    )
    emit((verdict.as_dict() for verdict in found), format, _columns(method, measure, level))


@app.command()
def benchmark(
    ctx: typer.Context,
    files: Annotated[
        list[str],
        typer.Argument(
            help="RTE or ASSIN XML, SICK, a table with a column generality, or rte.", metavar="FILE..."
        ),
    ],
    method: Annotated[list[str] | None, typer.Option(help="Only graph, or only aiss.")] = None,
    measure: Annotated[
        list[str] | None, typer.Option(help=f"Only this measure: {_MEASURES}. Repeatable.")
    ] = None,
    level: Annotated[
        list[str] | None, typer.Option(help="Only this level: all, content or mwu. Repeatable.")
    ] = None,
    corpus: Corpus = None,
    lang: Lang = None,
    resource: Resource = None,
    parse: Parse = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Use a random sample of so many pairs.")] = None,
    seed: Annotated[int, typer.Option(help="The seed of the sample.")] = 0,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write a heat map: .svg, .png or .pdf.")
    ] = None,
    encoding: EncodingOption = None,
    columns: ColumnsOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Score the paper's measures at each level, the default method and two baselines on labelled pairs."""
    from ..api.generality import METHODS
    from ..generality import drawing

    if output:
        drawing.format_of(output, drawing.HEAT_MAP_FORMATS)
    found = workspace(ctx).generality.benchmark(
        files,
        method=method or METHODS,
        measure=measure or (),
        level=level or (),
        limit=limit,
        seed=seed,
        encoding=encoding,
        columns=column_names(columns),
        **_setting(ctx),
    )
    show_benchmark(found, format)
    if output:
        drawing.write_heat_map(found, output)


def show_benchmark(found: "Benchmark", format: Format) -> None:
    """Print every result, and for a terminal the paper's grid first."""
    rows = [result.as_dict() for result in found.results]
    if format is Format.table and found.grid():
        print("Accuracy of AISs")
        emit(({"measure": name, **levels} for name, levels in found.grid().items()), format)
        print()
    emit(rows, format, [name for name in rows[0] if name != "intervals"])
    pairs = found.dataset.pairs
    if found.dataset.direction:
        classes = "each asked forwards (A) and backwards (B)"
    else:
        classes = (
            f"{sum(bool(pair.generality) for pair in pairs):,} of them by generality (A) and the rest not (B)"
        )
    note(f"{counted(len(pairs), 'entailing pair')}, {classes}. low and high bound the accuracy at 95%.")


@app.command()
def order(
    ctx: typer.Context,
    items: Annotated[
        list[str] | None, typer.Argument(help="Words, or sentences in quotes.", metavar="WORD...")
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", "-f", help="A file with one word or sentence a line.")
    ] = None,
    method: Annotated[str, typer.Option(help="graph, textrank, subsumption or rank.")] = "graph",
    measure: Measure = None,
    level: Level = None,
    threshold: Annotated[
        float | None, typer.Option(help="The least P(x|y) of subsumption. Default: 0.8.")
    ] = None,
    corpus: Corpus = None,
    lang: Lang = None,
    resource: Resource = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Also write .svg or .graphml.")
    ] = None,
    encoding: EncodingOption = None,
    jobs: JobsOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Sort words or sentences from general to specific, and print the tree."""
    from ..generality import drawing
    from ..text.lists import read_list

    if output:
        drawing.format_of(output, drawing.ORDERING_FORMATS)
    given = [*(items or ()), *(line for _, line in (read_list(file, encoding) if file else ()))]
    found = workspace(ctx).generality.order(
        given, method=method, measure=measure, level=level, threshold=threshold, **_setting(ctx)
    )
    if format is Format.table:
        for lead, placed in found.tree():
            also = f"  (also under {', '.join(placed.parents[1:])})" if placed.parents[1:] else ""
            print(printable(lead + placed.item + also + ("" if placed.known else "  (unknown)")))
    else:
        emit((placed._asdict() for placed in found.items), format)
    if len(found.items) > 1 and not any(placed.parents for placed in found.items):
        remedy = (
            "a lower --threshold"
            if found.method == "subsumption"
            else "another --method, or more rules or text"
        )
        note(f"No item is above another. Try {remedy}.")
    if output:
        drawing.write_ordering(found, output)
