"""A derived resource whose priors have learned from a study."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ..errors import InputError
from ..evaluation.consensus import consensus
from ..evaluation.estimates import Verdicts
from ..evaluation.judging import model_answers
from ..evaluation.labels import verdicts
from ..evaluation.learning import learn
from ..evaluation.study import Study
from ..evaluation.tasks import APPLICATIONS
from ..kg.resource import Provenance, Resource, Source
from ..kg.rule import Rule
from ..kg.selection import Selection
from ..plurals import counted
from .loading import refuse_to_replace_another_kind, with_glosses

if TYPE_CHECKING:
    from .workspace import Workspace

METHOD = "eval learn"


def learn_priors(
    workspace: "Workspace",
    study: Study,
    name: str | None,
    resources: str | Iterable[str],
    labels: str,
    judged_only: bool,
    min_trust: float,
) -> Resource:
    """Store the rules of a study's selections with updated priors. Their sources are left as they are."""
    sample = study.sample()
    # A row with context checks holds only the applications that passed, which would flatter its rules.
    plain = [row for row in sample.design.resources if not row.endswith("+context")]
    rows = [resources] if isinstance(resources, str) else list(resources) or plain
    if unknown := [row for row in rows if row not in plain]:
        raise InputError.unknown(f"row of {study.name!r}:", unknown[0], plain)
    if not rows:
        raise InputError(f"Every row of {study.name!r} has context checks. Sample a --resource without them.")
    judged, statement = _verdicts(study, labels, min_trust)
    lessons = learn([cell for row in plain for cell in sample.of(row)], judged)
    if not lessons.records:
        raise InputError(
            f"No application of a rule is judged in {study.name!r}. Run: lexent eval annotate {study.name} "
            "--annotator NAME, or lexent eval judge."
        )
    selections = [Selection.parse(row) for row in rows]
    sources = [workspace.resource(selection.resource) for selection in selections]
    if name is None:
        name = f"{study.name[:56]}-learned"
        refuse_to_replace_another_kind(workspace, name, METHOD)
    if name in (source.name for source in sources):
        raise InputError(f"{name} is a source of the learned priors. Choose another --name.")
    sides = sorted({rhs for _, rhs in lessons.records}) if judged_only else None

    def rules(chosen: Sequence[Selection]) -> Iterator[Rule]:
        for rule in workspace.iter_rules(sides, exact=True, resource=chosen, lang=sample.origin.lang):
            if not judged_only or (rule.lhs, rule.rhs) in lessons.records:
                yield lessons.applied_to(rule)

    count = sum(record.judged for record in lessons.records.values())
    workspace.progress.note(
        f"Learning from {counted(count, 'application')} of {counted(len(lessons.records), 'rule')}, {statement}."
    )
    provenance = Provenance(
        title=f"{', '.join(rows)}, with priors learned from {study.name}, {statement}",
        licence="; ".join(dict.fromkeys(source.licence for source in sources if source.licence)),
        origin=study.name,
        parameters={"labels": statement, "applications": str(count), "judged_only": str(judged_only)},
        derived_from={source.name: source.digest for source in sources},
    )
    glosses: dict[str, str] = {}
    made = with_glosses(workspace, rules(selections), glosses)
    # A study must be able to tell that the rules of other right sides were never loaded.
    partial = all(source.only_rhs is not None for source in sources)
    only_rhs = tuple(sorted({side for one in sources for side in one.only_rhs or ()})) if partial else None
    plan = Resource(name=name, method=METHOD, only_rhs=only_rhs)
    return workspace.store(Source(made, provenance, glosses), plan)


def _verdicts(study: Study, labels: str, min_trust: float) -> tuple[Verdicts, str]:
    """People's verdicts or a model's, never both, and the words that say which."""
    if labels not in ("auto", "people", "model"):
        raise InputError.unknown("source of labels", labels, ("auto", "people", "model"))
    people = consensus(study, APPLICATIONS, min_trust)
    if labels == "people" or (labels == "auto" and people.labels):
        return verdicts(people.labels), "labelled by people"
    model, answers = model_answers(study, people.items)
    return verdicts(answers), f"model-labelled ({model})"
