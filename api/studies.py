"""A workspace's evaluation studies: sampling, judging by people or a model, and reporting."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from ..errors import InputError, MissingExtraError, NotFoundError
from ..evaluation import agreement, annotation, collection, pairs
from ..evaluation.annotation import Desk, annotator_name
from ..evaluation.assignment import Assignment
from ..evaluation.consensus import MIN_TRUST, consensus
from ..evaluation.judging import Judge, Judged, judge_study, model_answers
from ..evaluation.labels import Source
from ..evaluation.model_judge import DEFAULT_MODEL, ModelJudge
from ..evaluation.planning import Plan, make_sample, origin_of
from ..evaluation.report import Report, build_report
from ..evaluation.retrieval import Arm
from ..evaluation.sample import Sample
from ..evaluation.sampling import rule_items
from ..evaluation.study import Role, Study
from ..evaluation.tasks import APPLICATIONS, GENERALITY, Task, task_named
from ..kg.resource import Resource
from ..kg.selection import Selection
from ..storage import check_name, writer_lock
from ..text.files import StrPath
from .learning import learn_priors
from .study_sampling import SampleOptions, design_of

if TYPE_CHECKING:
    from .workspace import Workspace

# Inside the class, `list` is a method.
_List = list


@dataclass(frozen=True)
class StudyInfo:
    """A study's main task, and how many of its items have a label."""

    name: str
    task: str
    items: int
    by_people: int
    by_model: int
    path: str


@dataclass(frozen=True)
class Run:
    """Where `run` ended: at a report or, with no judge installed, at a sheet to fill in, for the `reason` given."""

    plan: Plan
    report: Report | None = None
    sheet: Path | None = None
    reason: str = ""


class Studies:
    """The studies of a workspace, by name."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._folder = workspace.home / "studies"

    def __contains__(self, name: str) -> bool:
        return self._file(name).exists()

    def get(self, name: str) -> Study:
        """A study's file."""
        if name not in self:
            names = ", ".join(self.names())
            remedy = f"The studies are: {names}." if names else "Make one with: lexent eval sample"
            raise NotFoundError(f"There is no study named {name!r}. {remedy}")
        return self._file(name)

    def names(self) -> _List[str]:
        """The studies' names, sorted."""
        return sorted(path.stem for path in self._folder.glob("*.sqlite") if path.stat().st_size)

    def list(self) -> _List[StudyInfo]:
        """Describe every study."""
        found = []
        for study in (self._file(name) for name in self.names() if name in self):
            task = _task(study, None)
            people = consensus(study, task)
            by_model = len(model_answers(study, people.items)[1])
            found.append(
                StudyInfo(
                    study.name, task.name, len(people.items), len(people.labels), by_model, str(study.path)
                )
            )
        return found

    def remove(self, name: str, *, force: bool = False) -> None:
        """Delete a study. One that holds people's answers needs `force`."""
        study = self.get(name)
        if not force and study.holds_peoples_work():
            raise InputError(f"The study {name!r} holds people's answers. To delete them too, add --force.")
        study.path.unlink()

    def plan(self, **options: Unpack[SampleOptions]) -> Plan:
        """What a study with these options would cover and cost. Nothing is stored."""
        design, arms = design_of(self._workspace, None, **options)
        corpus = self._workspace.corpus.get(design.corpus)
        return Plan.of(*make_sample(self._workspace.graph, corpus, design, arms, self._workspace.progress))

    def sample(self, name: str, *, resample: bool = False, **options: Unpack[SampleOptions]) -> Plan:
        """Fetch rules, retrieve texts and store a sample of them. A study that exists as described is kept.

        `resample` draws it again, with these options. Every answer is kept, and counts wherever its item recurs.
        """
        workspace, study = self._workspace, self._file(name)
        with writer_lock(self._folder / ".sampling.lock", "a study", workspace.progress):
            old = study.sample() if study.exists() else None
            design, arms = design_of(workspace, old, **options)
            if old and not resample:
                if differences := design.differences(old.design):
                    raise InputError(
                        f"The study {name!r} exists with other options ({', '.join(differences)}). Choose another "
                        "name, or add --resample to draw it again; its answers are kept."
                    )
                self._remark_on_changes(old, arms)
                return Plan.of(old, [*study.items(APPLICATIONS).values()])
            corpus = workspace.corpus.get(design.corpus)
            sample, items = make_sample(workspace.graph, corpus, design, arms, workspace.progress)
            study.fill([*items, *rule_items(sample.cells)], {"sample": sample, "seed": design.seed})
        return Plan.of(sample, items)

    def judge(self, name: str, judge: Judge | None = None) -> Judged:
        """Have a model, by default `ModelJudge()`, judge every item. An interrupted run goes on where it was."""
        study, progress = self.get(name), self._workspace.progress
        lang, judge = study.sample().origin.lang, judge or ModelJudge(progress=progress)
        if isinstance(judge, ModelJudge) and judge.model == DEFAULT_MODEL and lang.partition("-")[0] != "en":
            progress.note(f"The default model knows only English. For {lang!r}, give --model and --template.")
        with writer_lock(self._folder / f".{name}.judging.lock", f"the model labels of {name!r}", progress):
            return judge_study(study, judge, progress)

    def report(
        self, name: str, *, labels: Source | str = Source.auto, min_trust: float = MIN_TRUST
    ) -> Report:
        """The study's results. They need neither its corpus nor its resources."""
        if labels not in _List(Source):
            raise InputError.unknown("source of labels", labels, Source)
        return build_report(self.get(name), Source(labels), min_trust)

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
        self._workspace.progress.note(plan.cost)
        people = consensus(self.get(name), APPLICATIONS)
        try:
            if len(people.labels) + len(people.tied) < plan.items:
                self.judge(name, judge)
        except MissingExtraError as error:
            if not people.labels:
                return Run(plan, sheet=self._blank_sheet(name), reason=str(error))
        return Run(plan, self.report(name))

    def desk(
        self,
        name: str,
        annotator: str,
        *,
        task: str | None = None,
        role: Role | str = Role.annotator,
        min_trust: float = MIN_TRUST,
    ) -> Desk:
        """An annotator's items, answers and sheets for one task: by default, the study's main one."""
        if role not in _List(Role):
            raise InputError.unknown("role", role, Role)
        study = self.get(name)
        return Desk(study, _task(study, task), annotator_name(annotator), Role(role), min_trust)

    def assign(
        self,
        name: str,
        annotators: Iterable[str],
        *,
        overlap: float = 0.2,
        votes: int = 1,
        limit: int | None = None,
        task: str | None = None,
    ) -> dict[str, int]:
        """Split the items, or a random `limit` of them, and return how many each annotator has.

        Everyone judges the `overlap` share, and `votes` annotators judge each of the rest.
        """
        study = self.get(name)
        assignment = Assignment(tuple(map(annotator_name, annotators)), overlap, votes, limit)
        return annotation.assign(study, _task(study, task), assignment)

    def agreement(
        self, name: str, *, task: str | None = None, min_trust: float = MIN_TRUST
    ) -> agreement.Agreement:
        """Each annotator's trust, their agreement with each other and the model's with them, and what they dispute."""
        study = self.get(name)
        chosen = _task(study, task)
        people = consensus(study, chosen, min_trust)
        model = model_answers(study, people.items)[1] if chosen is APPLICATIONS else {}
        return agreement.agreement(chosen, people, model)

    def collect(
        self,
        name: str,
        path: StrPath,
        *,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
        seed: int = 0,
    ) -> int:
        """Add a file's sentence pairs to a study that labels them by generality. Returns its number of pairs."""
        study = self._file(name)
        items, gold = collection.read_sentence_pairs(path, columns, encoding)
        with writer_lock(self._folder / ".sampling.lock", "a study", self._workspace.progress):
            if study.exists() and study.tasks() != [GENERALITY.name]:
                raise InputError(
                    f"The study {name!r} evaluates resources. Choose another name for these pairs."
                )
            earlier = study.items(GENERALITY).values() if study.exists() else ()
            study.fill([*earlier, *items], {"seed": seed}, gold)
        return len(study.items(GENERALITY))

    def labels(
        self, name: str, *, task: str | None = None, min_trust: float = MIN_TRUST, everything: bool = False
    ) -> _List[dict[str, object]]:
        """People's agreed labels as rows. Sentence pairs labelled `other` are kept only with `everything`."""
        study = self.get(name)
        chosen = _task(study, task)
        return collection.labelled_rows(chosen, consensus(study, chosen, min_trust), everything)

    def pairs(
        self,
        path: StrPath,
        resources: str | Selection | Iterable[str | Selection] = (),
        *,
        threshold: float = 0.0,
        positive: Collection[str] = (),
        score: bool = False,
        lang: str | None = None,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
    ) -> _List[pairs.PairResult]:
        """Measure each selection, by default each resource, on a file of labelled word pairs.

        `score` adds a row for `Workspace.score` on them all. With no threshold, its yes is a score of a half.
        """
        graph, progress = self._workspace.graph, self._workspace.progress
        labelled = pairs.read_pairs(path, columns, encoding, positive)
        chosen = [resources] if isinstance(resources, str | Selection) else [*resources]
        selections = [*map(Selection.parse, chosen or [resource.name for resource in graph.resources()])]
        if not selections:
            raise NotFoundError("The workspace has no resources. Load one, as with: lexent load wordnet")
        for selection in selections:
            if restrictions := graph.resource(selection.resource).restrictions:
                progress.note(f"{selection} was loaded in part ({restrictions}), which may lower its recall.")

        def fused(words: Sequence[pairs.WordPair]) -> _List[float]:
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
        resources: str | Iterable[str] = (),
        labels: str = "auto",
        judged_only: bool = False,
        min_trust: float = MIN_TRUST,
    ) -> Resource:
        """Make a resource of the rules of a study's rows, with priors updated from its judgments."""
        return learn_priors(self._workspace, self.get(study), name, resources, labels, judged_only, min_trust)

    def _file(self, name: str) -> Study:
        return Study(self._folder / f"{check_name('study', name)}.sqlite")

    def _blank_sheet(self, name: str) -> Path:
        """A sheet of every item, beside the study. One that someone has begun to fill in is left alone."""
        from ..evaluation.sheets import has_answers

        path = self._folder / f"{name}.csv"
        if not (path.exists() and has_answers(path, APPLICATIONS)):
            Desk(self.get(name), APPLICATIONS, "", Role.gold).export_sheet(path)
        return path

    def _remark_on_changes(self, old: Sample, arms: Sequence[Arm]) -> None:
        try:
            now = origin_of(self._workspace.graph, self._workspace.corpus.get(old.design.corpus), arms)
        except NotFoundError:
            return
        changed = [
            row for row, was in old.origin.resources.items() if now.resources[row].digest != was.digest
        ]
        changed += [old.design.corpus] * (now.corpus_digest != old.origin.corpus_digest)
        if changed:
            self._workspace.progress.note(
                f"Changed since this study was sampled: {', '.join(changed)}. It goes on with the old sample; "
                "add --resample to draw a new one."
            )


def _task(study: Study, name: str | None) -> Task:
    main = GENERALITY if study.tasks() == [GENERALITY.name] else APPLICATIONS
    task = main if name is None else task_named(name)
    if (task is GENERALITY) != (main is GENERALITY):
        raise InputError(f"The study {study.name!r} has no task {task.name!r}. Leave out --task.")
    return task
