"""The options that the `eval` commands share."""

import os
import shlex
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from ..progress import Progress
from .common import Format, emit

if TYPE_CHECKING:
    from ..evaluation.judging import Judge

_SAMPLING, _JUDGE = "Sampling", "Model judge"

StudyName = Annotated[str, typer.Argument(help="The study's name in the workspace.", metavar="STUDY")]
MinTrust = Annotated[
    float,
    typer.Option(min=0, max=1, help="Leave out annotators who get less than this share of gold items right."),
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same sample and order.")]
AnnotatorName = Annotated[str, typer.Option(help="Whose answers these are.")]
RoleOption = Annotated[
    str,
    typer.Option(
        help="annotator; gold, for answers known to be right; adjudicator, to settle ties; or model."
    ),
]
Limit = Annotated[int | None, typer.Option(min=1, help="Only this many items, taken at random.")]

CorpusName = Annotated[
    str, typer.Option(help="The corpus to retrieve texts from.", rich_help_panel=_SAMPLING)
]
Hypotheses = Annotated[
    Path | None,
    typer.Option(
        help="One a line, or TREC topics. Default: the corpus's own compounds.", rich_help_panel=_SAMPLING
    ),
]
Resources = Annotated[
    list[str] | None,
    typer.Option(
        "--resource", help="A resource or selection, such as wn-d. Repeat it.", rich_help_panel=_SAMPLING
    ),
]
CheckContext = Annotated[
    list[str] | None,
    typer.Option(
        help="A selection to evaluate with context checks, as the row S+context. Repeat it.",
        rich_help_panel=_SAMPLING,
    ),
]
PerRule = Annotated[
    int, typer.Option(help="The most texts to sample for each rule.", rich_help_panel=_SAMPLING)
]
Budget = Annotated[int | None, typer.Option(help="The most items to judge.", rich_help_panel=_SAMPLING)]
DryRun = Annotated[
    bool,
    typer.Option("--dry-run", help="Show coverage and cost, and store nothing.", rich_help_panel=_SAMPLING),
]
Resample = Annotated[
    bool,
    typer.Option(
        "--resample", help="Draw an existing study again, keeping its answers.", rich_help_panel=_SAMPLING
    ),
]

Model = Annotated[
    str | None,
    typer.Option(
        help="A Hugging Face entailment model or its folder; with --api-url, a chat model.",
        rich_help_panel=_JUDGE,
    ),
]
Template = Annotated[
    str | None, typer.Option(help="A sentence with {} for the phrase.", rich_help_panel=_JUDGE)
]
Threshold = Annotated[
    float | None, typer.Option(help="The least score that is a yes.", rich_help_panel=_JUDGE)
]
ApiUrl = Annotated[
    str | None,
    typer.Option(
        help="An OpenAI-compatible endpoint to send the texts to. Key: LEXENT_JUDGE_API_KEY.",
        rich_help_panel=_JUDGE,
    ),
]
Timeout = Annotated[float, typer.Option(help="Seconds to wait for the endpoint.", rich_help_panel=_JUDGE)]
Retries = Annotated[int, typer.Option(help="Further tries of a failed request.", rich_help_panel=_JUDGE)]
Workers = Annotated[int, typer.Option(help="Requests to send at once.", rich_help_panel=_JUDGE)]


class TaskName(StrEnum):
    """What people label."""

    applications = "applications"
    rules = "rules"
    generality = "generality"


TaskOption = Annotated[
    TaskName | None, typer.Option(case_sensitive=False, help="What to label. Default: the study's main task.")
]


def command(ctx: typer.Context, *words: object) -> str:
    """An `eval` command to suggest, quoted for a shell, on the same workspace as this one."""
    home = ctx.find_root().params.get("home")
    return shlex.join(map(str, ["lexent", *(["--home", home] if home else []), "eval", *words]))


def ways_to_judge(ctx: typer.Context, study: str) -> str:
    """The commands that get a study its labels."""
    return (
        "Next, have it judged in a sheet, in the terminal, or by a model:\n"
        f"  {command(ctx, 'export', study, '--annotator', 'NAME', '-o', 'NAME.xlsx')}\n"
        f"  {command(ctx, 'annotate', study, '--annotator', 'NAME')}\n"
        f"  {command(ctx, 'judge', study)}"
    )


def way_to_settle(ctx: typer.Context, study: str, task: str | None = None) -> str:
    """The commands that put tied items to an adjudicator."""
    desk = [study, "--annotator", "NAME", "--role", "adjudicator", *(["--task", task] if task else [])]
    return (
        "Settle ties in a sheet, or in the terminal:\n"
        f"  {command(ctx, 'export', *desk, '-o', 'ties.xlsx')}\n  {command(ctx, 'annotate', *desk)}"
    )


def chosen_judge(
    model: str | None,
    template: str | None,
    threshold: float | None,
    api_url: str | None,
    timeout: float,
    retries: int,
    workers: int,
    progress: Progress,
) -> "Judge":
    """The judge that the options describe."""
    if api_url is None:
        from ..evaluation.model_judge import ModelJudge

        return ModelJudge.of(model, template, threshold, progress)
    from ..evaluation.endpoint_judge import EndpointJudge

    if model is None or template is not None or threshold is not None:
        raise InputError("--api-url needs --model, and takes no --template or --threshold.")
    return EndpointJudge(api_url, model, os.environ.get("LEXENT_JUDGE_API_KEY"), timeout, retries, workers)


def emit_structs(structs: Iterable[object], format: Format) -> None:
    """Print the API's results, one a row."""
    import msgspec

    emit(map(msgspec.to_builtins, structs), format)
