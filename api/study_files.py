"""Where a workspace keeps its studies: finding, listing, locking and deleting them."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..errors import InputError, NotFoundError
from ..evaluation.consensus import consensus
from ..evaluation.judging import model_answers
from ..evaluation.study import Study
from ..evaluation.tasks import APPLICATIONS, GENERALITY, Task, task_named
from ..storage import check_name, writer_lock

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


class StudyFiles:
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
            task = task_of(study, None)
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
        study.delete()

    def _file(self, name: str) -> Study:
        return Study(self._folder / f"{check_name('study', name)}.sqlite")

    def _lock(self, study: Study, work: str) -> AbstractContextManager[None]:
        """Be the only one at this kind of work on this study. Other studies go on meanwhile."""
        path = self._folder / f".{study.name}.{work}.lock"
        return writer_lock(path, f"the study {study.name!r}", self._workspace.progress)


def task_of(study: Study, name: str | None) -> Task:
    """The study's task of this name, or its main one."""
    main = GENERALITY if study.tasks() == [GENERALITY.name] else APPLICATIONS
    task = main if name is None else task_named(name)
    if (task is GENERALITY) != (main is GENERALITY):
        raise InputError(f"The study {study.name!r} has no task {task.name!r}. Leave out --task.")
    return task
