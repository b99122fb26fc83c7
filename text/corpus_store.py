"""A folder of corpora, each replaced all at once.

`NAME/corpus.json` describes the current build, whose files are in the folder named after its digest. A build
is written aside, and becomes current when that one file is swapped.
"""

import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ..errors import InputError, NotFoundError, StorageError
from ..progress import SILENT, Progress
from ..storage import check_name, check_version, replacing, writer_lock
from .corpus_files import FORMAT_VERSION, MANIFEST, CorpusInfo, damaged, read_info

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
        """Open the current build. It stays readable if the corpus is then replaced."""
        from .corpus import Corpus

        while True:
            info = self.info(name)
            try:
                return Corpus(self.root / name / build_name(info), info)
            except (OSError, ValueError) as error:
                if self.info(name) == info:
                    raise damaged(name, error) from error

    def replace(self, name: str, write: Callable[[Path], CorpusInfo]) -> None:
        """Make `name` the corpus that `write` puts in an empty folder. On any failure the old one stays."""
        home = self.root / check_name("corpus", name)
        for other in self.names():
            if other != name and other.casefold() == name.casefold():
                raise InputError(
                    f"{name!r} differs only in case from the corpus {other!r}. Use another name."
                )
        with self._writing(name):
            with suppress(OSError, ValueError, KeyError, TypeError):
                version = msgspec.json.decode((home / MANIFEST).read_bytes())["version"]
                check_version(f"The corpus {name!r}", version, FORMAT_VERSION)
            draft = home / ".draft-build"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            info = write(draft)
            # An equal build stays, and with it whatever was counted from it.
            if not self._is_sound(info, draft):
                shutil.rmtree(home / build_name(info), ignore_errors=True)
                draft.rename(home / build_name(info))
            with replacing(home / MANIFEST) as manifest:
                manifest.write_bytes(msgspec.json.encode(info))

    def remove(self, name: str) -> None:
        """Delete a corpus with its parses and counts."""
        if check_name("corpus", name) not in self.names():
            raise self._not_found(name, "Nothing was removed.")
        with self._writing(name):
            (self.root / name / MANIFEST).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Delete what killed writers left behind, except where a writer is at work."""
        from filelock import FileLock

        for home in self.root.glob("*/"):
            if self._litter(home):
                with suppress(OSError), FileLock(_lock_path(home), blocking=False):
                    self._tidy(home)

    def _not_found(self, name: str, remedy: str) -> NotFoundError:
        have = f"The workspace has: {', '.join(names)}. " if (names := self.names()) else ""
        return NotFoundError(f"No corpus named {name!r}. {have}{remedy}")

    def _is_sound(self, info: CorpusInfo, draft: Path) -> bool:
        from filecmp import cmp

        with suppress(NotFoundError, StorageError):
            old = self.open(info.name)
            files = (file for file in draft.iterdir() if file.is_file())
            return old.info == info and all(cmp(file, old.folder / file.name, False) for file in files)
        return False

    @contextmanager
    def _writing(self, name: str) -> Iterator[None]:
        home = self.root / name
        with disk_errors(name), writer_lock(_lock_path(home), f"the corpus {name!r}", self.progress):
            try:
                yield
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
        # Windows cannot delete what a reader has mapped. A later sweep will.
        for path in self._litter(home):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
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


@contextmanager
def disk_errors(name: str) -> Iterator[None]:
    """Report a full or read-only disk as a `StorageError`."""
    try:
        yield
    except (OSError, ValueError) as error:
        # tantivy reports the disk's failures as ValueError.
        if isinstance(error, InputError) or (isinstance(error, ValueError) and not _from_tantivy(error)):
            raise
        raise StorageError(
            f"Cannot write the corpus {name!r}: {getattr(error, 'strerror', None) or error}. "
            "Make room in the workspace, check its permissions, or choose another with --home."
        ) from error


def _from_tantivy(error: ValueError) -> bool:
    return any(sign in str(error) for sign in ("os error", "Os {", "error occurred in a thread"))
