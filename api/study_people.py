"""People's part in a study: their desks and shares, their agreement, and the labels that result."""

from collections.abc import Iterable, Sequence

from ..errors import InputError
from ..evaluation import agreement, annotation, collection
from ..evaluation.annotation import Desk, annotator_name
from ..evaluation.assignment import Assignment
from ..evaluation.consensus import MIN_TRUST, consensus
from ..evaluation.judging import model_answers
from ..evaluation.study import Role
from ..evaluation.tasks import APPLICATIONS, GENERALITY
from ..text.files import StrPath
from .study_files import StudyFiles, task_of


class StudyPeople(StudyFiles):
    """The studies of a workspace, as people judge them."""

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
        if role not in list(Role):
            raise InputError.unknown("role", role, Role)
        study = self.get(name)
        return Desk(study, task_of(study, task), annotator_name(annotator), Role(role), min_trust)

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
        return annotation.assign(study, task_of(study, task), assignment)

    def agreement(
        self, name: str, *, task: str | None = None, min_trust: float = MIN_TRUST
    ) -> agreement.Agreement:
        """Each annotator's trust, their agreement with each other and the model's with them, and what they dispute."""
        study = self.get(name)
        chosen = task_of(study, task)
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
        with self._lock(study, "sampling"):
            if study.exists() and study.tasks() != [GENERALITY.name]:
                raise InputError(
                    f"The study {name!r} evaluates resources. Choose another name for these pairs."
                )
            earlier = study.items(GENERALITY).values() if study.exists() else ()
            study.fill([*earlier, *items], {"seed": seed}, gold)
        return len(study.items(GENERALITY))

    def labels(
        self, name: str, *, task: str | None = None, min_trust: float = MIN_TRUST, everything: bool = False
    ) -> list[dict[str, object]]:
        """People's agreed labels as rows. Sentence pairs labelled `other` are kept only with `everything`."""
        study = self.get(name)
        chosen = task_of(study, task)
        return collection.labelled_rows(chosen, consensus(study, chosen, min_trust), everything)
