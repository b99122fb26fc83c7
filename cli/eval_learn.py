"""`lexent eval learn`: turn a study's judgments into priors."""

from typing import Annotated, Literal

import typer

from .common import Format, FormatOption, workspace
from .eval_options import MinTrust, StudyName
from .resources import show_resources


def learn(
    ctx: typer.Context,
    study: StudyName,
    name: Annotated[
        str | None, typer.Option(help="What to call the resource. Default: STUDY-learned.")
    ] = None,
    resources: Annotated[
        list[str] | None, typer.Option("--resource", help="A row of the study. Repeatable. Default: all.")
    ] = None,
    labels: Annotated[
        Literal["auto", "people", "model"],
        typer.Option(help="Whose judgments. auto takes people's if there are any."),
    ] = "auto",
    judged_only: Annotated[
        bool, typer.Option("--judged-only", help="Keep only the rules that were judged.")
    ] = False,
    min_trust: MinTrust = 0.7,
    format: FormatOption = Format.table,
) -> None:
    """Make a resource from a study's rules, with priors updated from its judgments."""
    home = workspace(ctx)
    resource = home.eval.learn(
        study,
        name=name,
        resource=resources or (),
        labels=labels,
        judged_only=judged_only,
        min_trust=min_trust,
    )
    show_resources(home, [resource], format)
