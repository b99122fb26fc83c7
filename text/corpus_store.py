"""A folder of corpora, each replaced all at once.

`NAME/corpus.json` describes the current build, whose files are in the folder named after its digest. A build
is written aside, and becomes current when that one file is swapped.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ..errors import InputError, NotFoundError, StorageError
from ..progress import SILENT, Progress
from ..storage import check_name, check_version, delete, swapping, tidy_if_idle, write_errors, writer_lock
from .corpus_files import FORMAT_VERSION, INDEX, MANIFEST, CorpusInfo, damaged, read_info

if TYPE_CHECKING:
    from .corpus import Corpus

_OURS = re.compile(r"(parses-)?[0-9a-f]{16}|\.draft-.*")


class CorpusStore:
    """The corpora under `root`. Readers never wait, and writers of one name take turns."""

    def __init__(self, root: Path, progress: Progress = SILENT) -> None:
        self.root = root
        self.progress = progress

    def names(self) -> list[str]:
        """The names of the corpora, sorted."""
        return sorted(path.parent.name for path in self.root.glob(f"*/{MANIFEST}"))

    def info(self, name: str) -> CorpusInfo:
        """Describe a corpus without opening it."""
        try:
            return read_info(self.root / check_name("corpus", name) / MANIFEST, name)
        except FileNotFoundError:
            raise self._not_found(name, f"Add it with: lexent corpus add {name} PATH") from None

    def open(self, name: str) -> "Corpus":
        """Open the current build, with a new index if need be. It stays readable if it is then replaced."""
        from .corpus_index import rebuild_index

        if (corpus := self._open(name)).has_index:
            return corpus
        self.progress.note(f"The index of the corpus {name!r} cannot be read. Rebuilding it, once.")
        with self._writing(name) as draft:
            if (corpus := self._open(name)).has_index:
                return corpus
            rebuild_index(corpus, draft, self.progress)
            delete(corpus.folder / INDEX)
            draft.rename(corpus.folder / INDEX)
            return self._open(name)

    def replace(self, name: str, write: Callable[[Path], CorpusInfo]) -> None:
        """Make `name` the corpus that `write` puts in an empty folder. On any failure the old one stays."""
        home = self.root / check_name("corpus", name)
        for other in self.names():
            if other != name and other.casefold() == name.casefold():
                raise InputError(
                    f"{name!r} differs only in case from the corpus {other!r}. Use another name."
                )
        self.sweep()
        with self._writing(name) as draft:
            with suppress(OSError, ValueError, KeyError, TypeError):
                version = msgspec.json.decode((home / MANIFEST).read_bytes())["version"]
                check_version(f"The corpus {name!r}", version, FORMAT_VERSION)
            draft.mkdir(parents=True)
            info = write(draft)
            # An equal build has the same folder, which must not go missing even for a moment.
            if not self._is_sound(info, draft):
                delete(home / build_name(info))
                draft.rename(home / build_name(info))
            with swapping(home / MANIFEST) as manifest:
                manifest.write_bytes(msgspec.json.encode(info))

    def remove(self, name: str) -> None:
        """Delete a corpus with its parses."""
        self.sweep()
        if check_name("corpus", name) not in self.names():
            raise self._not_found(name, "Nothing was removed.")
        with self._writing(name):
            (self.root / name / MANIFEST).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Delete what killed writers left behind, except where a writer is at work."""
        for home in self.root.glob("*/"):
            if self._litter(home):
                tidy_if_idle(_lock_path(home), partial(self._tidy, home))

    def _open(self, name: str) -> "Corpus":
        from .corpus import Corpus

        while True:
            info = self.info(name)
            try:
                return Corpus(self.root / name / build_name(info), info)
            except (OSError, ValueError) as error:
                if self.info(name) == info:
                    raise damaged(name, error) from error

    def _not_found(self, name: str, remedy: str) -> NotFoundError:
        have = f"The workspace has: {', '.join(names)}. " if (names := self.names()) else ""
        return NotFoundError(f"No corpus named {name!r}. {have}{remedy}")

    def _is_sound(self, info: CorpusInfo, draft: Path) -> bool:
        from filecmp import cmp

        with suppress(NotFoundError, StorageError):
            old = self._open(info.name)
            files = (file for file in draft.iterdir() if file.is_file())
            return old.info == info and all(cmp(file, old.folder / file.name, False) for file in files)
        return False

    @contextmanager
    def _writing(self, name: str) -> Iterator[Path]:
        """Be a corpus's only writer. Yields a free path for a draft."""
        home = self.root / name
        with disk_errors(name), writer_lock(_lock_path(home), f"the corpus {name!r}", self.progress):
            delete(draft := home / ".draft-build")
            try:
                yield draft
            finally:
                self._tidy(home)

    def _litter(self, home: Path) -> list[Path]:
        try:
            info = read_info(home / MANIFEST, home.name)
            kept = {build_name(info), parses_name(info)}
        except FileNotFoundError:
            kept = set()
        except StorageError:
            return []
        # A workspace may be a project's folder, with the user's own files under corpora/.
        return [path for path in home.glob("*") if _OURS.fullmatch(path.name) and path.name not in kept]

    def _tidy(self, home: Path) -> None:
        for path in self._litter(home):
            delete(path)
        with suppress(OSError):
            home.rmdir()


def build_name(info: CorpusInfo) -> str:
    """The name of the folder that holds a build's files."""
    return info.digest[:16]


def parses_name(info: CorpusInfo) -> str:
    """The name of the folder of parses, which outlive a rebuild that leaves the texts as they were."""
    return f"parses-{info.text_digest[:16]}"


def _lock_path(home: Path) -> Path:
    return home.with_name(f".{home.name}.lock")


def disk_errors(name: str) -> AbstractContextManager[None]:
    """Report a full or read-only disk as a `StorageError`."""
    remedy = "Make room in the workspace, check its permissions, or choose another with --home."
    return write_errors(f"the corpus {name!r}", remedy)
