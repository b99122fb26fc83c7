"""A workspace's evaluations: sampling a study, having a model judge it, and reporting."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from ..errors import InputError, MissingExtraError, NotFoundError
from ..evaluation import pairs
from ..evaluation.annotation import Desk
from ..evaluation.consensus import MIN_TRUST, consensus
from ..evaluation.judging import Judge, Judged, judge_study
from ..evaluation.labels import Source
from ..evaluation.model_judge import DEFAULT_MODEL, ModelJudge
from ..evaluation.planning import Plan, make_sample
from ..evaluation.report import Report, build_report
from ..evaluation.sampling import rule_items
from ..evaluation.sheets import has_answers
from ..evaluation.study import Role
from ..evaluation.tasks import APPLICATIONS
from ..kg.resource import Resource
from ..kg.selection import Selection
from ..text.files import StrPath
from .learning import learn_priors
from .study_people import StudyPeople
from .study_sampling import SampleOptions, design_of, remark_on_changes, selections_of


@dataclass(frozen=True)
class Run:
    """Where `run` ended: at a report or, with no judge installed, at a sheet to fill in, for the `reason` given."""

    plan: Plan
    report: Report | None = None
    sheet: Path | None = None
    reason: str = ""


class Studies(StudyPeople):
    """The studies of a workspace, by name."""

    def plan(self, **options: Unpack[SampleOptions]) -> Plan:
        """What a study with these options would cover and cost. Nothing is stored."""
        design, arms = design_of(self._workspace, None, **options)
        corpus = self._workspace.corpus.get(design.corpus)
        return Plan.of(*make_sample(self._workspace, corpus, design, arms, self._workspace.progress))

    def sample(self, name: str, *, resample: bool = False, **options: Unpack[SampleOptions]) -> Plan:
        """Fetch rules, retrieve texts and store a sample of them. A study that exists as described is kept.

        `resample` draws it again, with these options. Every answer is kept, and counts wherever its item recurs.
        """
        workspace, study = self._workspace, self._file(name)
        with self._lock(study, "sampling"):
            old = study.sample() if study.exists() else None
            design, arms = design_of(workspace, old, **options)
            if old and not resample:
                if differences := design.differences(old.design):
                    raise InputError(
                        f"The study {name!r} exists with other options ({', '.join(differences)}). Choose another "
                        "name, or add --resample to draw it again; its answers are kept."
                    )
                remark_on_changes(workspace, old, arms)
                return Plan.of(old, [*study.items(APPLICATIONS).values()])
            corpus = workspace.corpus.get(design.corpus)
            sample, items = make_sample(workspace, corpus, design, arms, workspace.progress)
            study.fill([*items, *rule_items(sample.cells)], {"sample": sample, "seed": design.seed})
        return Plan.of(sample, items)

    def judge(self, name: str, judge: Judge | None = None) -> Judged:
        """Have a model, by default `ModelJudge()`, judge every item. An interrupted run goes on where it was."""
        study, progress = self.get(name), self._workspace.progress
        lang, judge = study.sample().origin.lang, judge or ModelJudge(progress=progress)
        if isinstance(judge, ModelJudge) and judge.model == DEFAULT_MODEL and lang.partition("-")[0] != "en":
            progress.note(f"The default model knows only English. For {lang!r}, give --model and --template.")
        with self._lock(study, "judging"):
            return judge_study(study, judge, progress)

    def report(
        self,
        name: str,
        *,
        labels: Source | str = Source.auto,
        min_trust: float = MIN_TRUST,
        titles: Mapping[str, str] | None = None,
    ) -> Report:
        """The study's results, which need neither its corpus nor its resources. `titles` renames rows for print."""
        if labels not in list(Source):
            raise InputError.unknown("source of labels", labels, Source)
        return build_report(self.get(name), Source(labels), min_trust, titles or {})

    def run(
        self,
        name: str,
        *,
        judge: Judge | None = None,
        resample: bool = False,
        **options: Unpack[SampleOptions],
    ) -> Run:
        """Sample, judge and report. No model is asked once people have judged everything."""
        plan = self.sample(name, resample=resample, **options)
        for remark in (plan.cost, *(plan.warnings if plan.items else ())):
            self._workspace.progress.note(remark)
        people = consensus(self.get(name), APPLICATIONS)
        try:
            if len(people.labels) + len(people.tied) < plan.items:
                self.judge(name, judge)
        except MissingExtraError as error:
            if not people.labels:
                return Run(plan, sheet=self._blank_sheet(name), reason=str(error))
        return Run(plan, self.report(name))

    def pairs(
        self,
        path: StrPath,
        resource: str | Selection | Iterable[str | Selection] = (),
        *,
        threshold: float = 0.0,
        positive: Collection[str] = (),
        score: bool = False,
        lang: str | None = None,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
    ) -> list[pairs.PairResult]:
        """Measure each selection, by default each resource, on a file of labelled word pairs.

        `score` adds a row for `Workspace.score` on them all. With no threshold, its yes is a score of a half.
        """
        graph, progress = self._workspace, self._workspace.progress
        labelled = pairs.read_pairs(path, columns, encoding, positive)
        chosen = selections_of(resource)
        selections = chosen or selections_of(loaded.name for loaded in graph.resources())
        if not selections:
            raise NotFoundError("The workspace has no resources. Load one, as with: lexent load wordnet")
        for selection in selections:
            if restrictions := graph.resource(selection.resource).restrictions:
                progress.note(f"{selection} was loaded in part ({restrictions}), which may lower its recall.")

        def fused(words: Sequence[pairs.WordPair]) -> list[float]:
            return [pair.score for pair in self._workspace.score(words, resource=chosen, lang=lang)]

        rows = [
            (str(one), pairs.best_rule_scorer(graph, one, lang, progress), threshold) for one in selections
        ]
        rows += [("(score)", fused, threshold or 0.5)] if score else []
        return [pairs.evaluate_pairs(name, labelled, scorer, least) for name, scorer, least in rows]

    def learn(
        self,
        study: str,
        *,
        name: str | None = None,
        resource: str | Iterable[str] = (),
        labels: str = "auto",
        judged_only: bool = False,
        min_trust: float = MIN_TRUST,
    ) -> Resource:
        """Make a resource of the rules of a study's rows, with priors updated from its judgments."""
        return learn_priors(self._workspace, self.get(study), name, resource, labels, judged_only, min_trust)

    def _blank_sheet(self, name: str) -> Path:
        """A sheet of every item, beside the study. One that someone has begun to fill in is left alone."""
        path = self._folder / f"{name}.csv"
        if not (path.exists() and has_answers(path, APPLICATIONS)):
            Desk(self.get(name), APPLICATIONS, "", Role.gold).export_sheet(path)
        return path
