"""`lexent eval`: measure how useful resources are on a corpus, by the method of Mirkin et al."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import eval_learn, eval_people, eval_report
from . import eval_options as options
from .common import (
    ColumnsOption,
    EncodingOption,
    Format,
    FormatOption,
    column_names,
    emit,
    emit_json,
    note,
    printable,
    workspace,
)
from .eval_options import StudyName, command
from .eval_report import HtmlOption, ReportFormat, ReportFormatOption, show_report, write_page

if TYPE_CHECKING:
    from ..api.study_sampling import SampleOptions
    from ..evaluation.planning import Plan

app = typer.Typer(help="Measure how useful resources are on a corpus.", no_args_is_help=True)


@app.command()
def run(
    ctx: typer.Context,
    study: StudyName,
    corpus: options.CorpusName,
    resources: options.Resources = None,
    check_context: options.CheckContext = None,
    hypotheses: options.Hypotheses = None,
    per_rule: options.PerRule = 10,
    budget: options.Budget = None,
    seed: options.Seed = 0,
    dry_run: options.DryRun = False,
    resample: options.Resample = False,
    encoding: EncodingOption = None,
    model: options.Model = None,
    template: options.Template = None,
    threshold: options.Threshold = None,
    api_url: options.ApiUrl = None,
    timeout: options.Timeout = 60,
    retries: options.Retries = 4,
    workers: options.Workers = 4,
    html: HtmlOption = None,
    format: ReportFormatOption = ReportFormat.table,
) -> None:
    """Sample, judge with a model, and report. Run it again to go on after an interruption."""
    home = workspace(ctx)
    judge = options.chosen_judge(
        model, template, threshold, api_url, timeout, retries, workers, home.progress
    )
    design = _design(corpus, resources, check_context, hypotheses, per_rule, budget, seed, encoding)
    if dry_run:
        show_plan(home.eval.plan(**design), Format.__members__.get(format, Format.table))
        return
    result = home.eval.run(study, judge=judge, resample=resample, **design)
    if result.report:
        show_report(result.report, format)
        write_page(result.report, html)
        return
    note(
        f"Stopped before judging. {result.reason}\n"
        f"Or judge it yourself: fill in the last two columns of the sheet {result.sheet} with yes or no, then run\n"
        f"  {command(ctx, 'import', study, result.sheet, '--annotator', 'me')}\n"
        f"  {command(ctx, 'report', study)}"
    )
    if format is ReportFormat.json:
        emit_json(home.eval.report(study).as_dict() | {"sheet": str(result.sheet)})


@app.command()
def sample(
    ctx: typer.Context,
    study: StudyName,
    corpus: options.CorpusName,
    resources: options.Resources = None,
    check_context: options.CheckContext = None,
    hypotheses: options.Hypotheses = None,
    per_rule: options.PerRule = 10,
    budget: options.Budget = None,
    seed: options.Seed = 0,
    dry_run: options.DryRun = False,
    resample: options.Resample = False,
    encoding: EncodingOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Fetch rules for the hypotheses, retrieve their texts, and store a sample to judge."""
    studies = workspace(ctx).eval
    design = _design(corpus, resources, check_context, hypotheses, per_rule, budget, seed, encoding)
    plan = studies.plan(**design) if dry_run else studies.sample(study, resample=resample, **design)
    show_plan(plan, format)
    if plan.items and not dry_run:
        note(options.ways_to_judge(ctx, study))


@app.command()
def judge(
    ctx: typer.Context,
    study: StudyName,
    model: options.Model = None,
    template: options.Template = None,
    threshold: options.Threshold = None,
    api_url: options.ApiUrl = None,
    timeout: options.Timeout = 60,
    retries: options.Retries = 4,
    workers: options.Workers = 4,
    format: FormatOption = Format.table,
) -> None:
    """Have a model judge a study's items. No question is put to it twice."""
    home = workspace(ctx)
    chosen = options.chosen_judge(
        model, template, threshold, api_url, timeout, retries, workers, home.progress
    )
    options.emit_structs([home.eval.judge(study, chosen)], format)


app.command()(eval_report.report)
app.command()(eval_learn.learn)
for _name, _function in eval_people.COMMANDS.items():
    app.command(_name)(_function)


@app.command()
def pairs(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="A table with the columns lhs, rhs and label.")],
    resources: Annotated[
        list[str] | None, typer.Option("--resource", help="A resource or selection. Default: each resource.")
    ] = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The least prior that is a yes.")] = 0.0,
    positive: Annotated[
        list[str] | None, typer.Option(help="A label that means yes, where labels are names. Repeat it.")
    ] = None,
    score: Annotated[
        bool, typer.Option("--score", help="Add a row for lexent score on all the resources together.")
    ] = False,
    lang: Annotated[str | None, typer.Option(help="The pairs' language.")] = None,
    columns: ColumnsOption = None,
    encoding: EncodingOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Measure selections on word pairs labelled yes or no, or rated."""
    results = workspace(ctx).eval.pairs(
        file,
        resources or (),
        threshold=threshold,
        positive=positive or (),
        score=score,
        lang=lang,
        columns=column_names(columns),
        encoding=encoding,
    )
    options.emit_structs(results, format)


@app.command("list")
def list_studies(ctx: typer.Context, format: FormatOption = Format.table) -> None:
    """List the studies, and how far each has been judged."""
    studies = workspace(ctx).eval.list()
    emit(map(asdict, studies), format, ["name", "task", "items", "by_people", "by_model", "path"])
    if not studies:
        note("There are no studies. Make one with: lexent eval sample")


@app.command()
def remove(
    ctx: typer.Context,
    study: StudyName,
    force: Annotated[bool, typer.Option("--force", help="Delete people's answers too.")] = False,
) -> None:
    """Delete a study."""
    workspace(ctx).eval.remove(study, force=force)
    note(f"Removed the study {study}.")


def _design(
    corpus: str,
    resources: list[str] | None,
    check_context: list[str] | None,
    hypotheses: Path | None,
    per_rule: int,
    budget: int | None,
    seed: int,
    encoding: str | None,
) -> "SampleOptions":
    return {
        "corpus": corpus,
        "resource": resources or (),
        "check_context": check_context or (),
        "hypotheses": hypotheses,
        "per_rule": per_rule,
        "budget": budget,
        "seed": seed,
        "encoding": encoding,
    }


def show_plan(plan: "Plan", format: Format) -> None:
    """Print a sample's coverage and cost."""
    if format is Format.json:
        emit_json(plan)
        return
    options.emit_structs(plan.coverage, format)
    note(plan.cost)
    if plan.items and plan.without_baseline:
        listed = printable("; ".join(plan.without_baseline))
        note(f"No text holds all the words of: {listed}. Any yield there is a recall-share of 100%.")
    for warning in plan.warnings if plan.items else ():
        note(printable(warning))
