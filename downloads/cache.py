"""The folder of downloaded data and models that all workspaces share."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..errors import InputError
from ..progress import SILENT, Progress
from ..storage import delete, tidy_if_idle, write_errors, writer_lock
from .manifest import Entry, Manifest, load_manifest

SOURCES = ("auto", "nltk", "conda-forge")

_LAYOUT = "v1"


@dataclass(frozen=True)
class Download:
    """A line of the catalogue. `size` is in bytes, unpacked, and `path` is None until it is fetched."""

    name: str
    description: str
    licence: str
    size: int
    path: Path | None


class Downloads:
    """Public data and models by name, fetched on first use and checked against pinned checksums.

    `cache` defaults to `LEXENT_CACHE`, else the platform's cache folder. `source` defaults to
    `LEXENT_DATA_SOURCE`, else `auto`, which tries NLTK's index and then conda-forge.
    """

    def __init__(
        self,
        cache: Path | None = None,
        source: str | None = None,
        progress: Progress = SILENT,
        *,
        manifest: Manifest | None = None,
    ) -> None:
        from platformdirs import user_cache_path

        folder = cache or os.environ.get("LEXENT_CACHE") or user_cache_path("lexent", appauthor=False)
        self.cache = Path(folder).expanduser().resolve()
        self.source = source or os.environ.get("LEXENT_DATA_SOURCE") or "auto"
        self.progress = progress
        self._manifest = manifest
        if self.source not in SOURCES:
            raise InputError.unknown("data source (--source or LEXENT_DATA_SOURCE)", self.source, SOURCES)

    @cached_property
    def manifest(self) -> Manifest:
        return self._manifest or load_manifest()

    def has(self, name: str) -> bool:
        """Whether `name` is in the cache, so that using it needs no network."""
        return self._folder(self.manifest.entry(name)).is_dir()

    def catalogue(self) -> list[Download]:
        """Everything that can be fetched."""
        return [
            Download(name, e.description, e.licence, e.size, self._folder(e) if self.has(name) else None)
            for name, e in self.manifest.entries.items()
        ]

    def path(self, name: str) -> Path:
        """The folder of `name`, fetched if it is absent."""
        self.fetch(name)
        return self._folder(self.manifest.entry(name))

    def nltk_path(self, *names: str) -> Path:
        """Fetch `names`, and put the folder that holds `corpora/` first on NLTK's search path. Returns it."""
        import nltk.data

        self.fetch(*names)
        root = self.cache / _LAYOUT
        if nltk.data.path[:1] != [str(root)]:
            nltk.data.path.insert(0, str(root))
        return root

    def fetch(self, *names: str) -> None:
        """Get those of `names` that are absent. Each arrives whole and checked, or not at all."""
        lock, scratch = self.cache / "lock", self.cache / "partial"
        if all([self.has(name) for name in names]):  # noqa: C419 (a wrong name fails before any download)
            # A fetch that was killed at the very end leaves its whole download behind.
            if scratch.exists():
                tidy_if_idle(lock, lambda: delete(scratch))
            return
        from .fetching import Fetch

        remedy = "Make room there, or set LEXENT_CACHE to another folder."
        with write_errors(f"the download cache {self.cache}", remedy):
            self.cache.mkdir(0o700, parents=True, exist_ok=True)
            with writer_lock(lock, "the download cache", self.progress):
                for folder in (_LAYOUT, f"{_LAYOUT}/corpora", f"{_LAYOUT}/models"):
                    (self.cache / folder).mkdir(0o700, exist_ok=True)
                targets = {entry: self._folder(entry) for entry in self.manifest.entries.values()}
                Fetch(self.manifest, targets, self.cache, scratch, self.source, self.progress).run(names)

    def _folder(self, entry: Entry) -> Path:
        return self.cache / _LAYOUT / ("corpora" if entry.nltk else "models") / entry.name
