"""Filling the cache: from the user's own copies, else NLTK's index, else a conda package."""

import hashlib
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import DownloadError
from ..progress import Progress
from ..storage import delete
from .archives import CHUNK, Draft, folder_members, package_members, zip_members
from .manifest import Entry, Manifest, Package
from .transfer import UnreachableError, channel_url, download


@dataclass
class Fetch:
    """One attempt to fill `targets`, made while holding the cache's lock."""

    manifest: Manifest
    targets: Mapping[Entry, Path]
    cache: Path
    scratch: Path
    source: str
    progress: Progress
    _failures: list[str] = field(default_factory=list)

    def run(self, names: Iterable[str]) -> None:
        wanted = self._absent(map(self.manifest.entry, dict.fromkeys(names)))
        for entry in wanted:
            self.progress.note(f"Fetching {entry.name}: {entry.description}. Licence: {entry.licence}.")
        # A killed fetch leaves its scratch folder behind.
        delete(self.scratch)
        self.scratch.mkdir(0o700)
        try:
            self._from_own_copies(wanted)
            if self.source != "conda-forge":
                self._from_index([entry for entry in self._absent(wanted) if entry.nltk])
            needed = [entry for entry in self._absent(wanted) if self.source != "nltk" or not entry.nltk]
            for package in dict.fromkeys(entry.package for entry in needed):
                self._from_channel(package)
        finally:
            delete(self.scratch)
        if absent := self._absent(wanted):
            raise DownloadError(self._explain(absent))

    def _absent(self, entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if not self.targets[entry].is_dir()]

    @contextmanager
    def _trying(self, place: object) -> Iterator[None]:
        """Record a source's failure, so that the next source gets its turn."""
        try:
            yield
        except (DownloadError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            self._failures.append(f"{place}: {error}")

    def _from_own_copies(self, wanted: list[Entry]) -> None:
        roots = [
            Path(root).expanduser() for root in os.environ.get("NLTK_DATA", "").split(os.pathsep) if root
        ]
        folders = [self.cache, *(root / "corpora" for root in (*roots, Path.home() / "nltk_data"))]
        for entry in wanted:
            for copy in (folder / f"{entry.name}{suffix}" for folder in folders for suffix in ("", ".zip")):
                if os.access(copy, os.R_OK) and self._absent([entry]):
                    with self._trying(copy):
                        self._unpack(copy, entry)
        for package in dict.fromkeys(entry.package for entry in self._absent(wanted)):
            if (copy := self.cache / package.file_name).is_file():
                with self._trying(copy):
                    self._unpack_package(copy, package)

    def _from_index(self, entries: list[Entry]) -> None:
        for entry in entries:
            path = self.scratch / f"{entry.name}.zip"
            with self._trying(self._zip_url(entry)):
                try:
                    # A zip of many small files can outgrow their sum.
                    download(self._zip_url(entry), path, 2 * entry.size + CHUNK, self.progress)
                except UnreachableError as error:
                    self._failures.append(f"{self._zip_url(entry)}: {error}")
                    return
                self._unpack(path, entry)

    def _from_channel(self, package: Package) -> None:
        if self._failures:
            self.progress.note(f"Could not use {self._failures[-1]}.")
        self.progress.note(
            f"Downloading the conda package {package.file_name} ({package.size / 1e6:.0f} MB)."
        )
        url, path = self._package_url(package), self.scratch / package.file_name
        with self._trying(url):
            download(url, path, package.size, self.progress)
            self._unpack_package(path, package)

    def _draft(self, entry: Entry) -> Draft:
        return Draft(entry, Path(tempfile.mkdtemp(dir=self.scratch)))

    def _unpack(self, path: Path, entry: Entry) -> None:
        draft = self._draft(entry)
        with self.progress.task(f"Unpacking {entry.name}", entry.size, "B") as advance:
            for name, content in folder_members(path) if path.is_dir() else zip_members(path, entry.name):
                advance(draft.add(name, content))
        draft.publish(self.targets[entry])

    def _unpack_package(self, path: Path, package: Package) -> None:
        """Take every absent entry that the package holds, since one costs the same pass as all."""
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != package.sha256:
                raise DownloadError("the file does not match the pinned checksum")
        entries = [entry for entry in self._absent(self.targets) if entry.package == package]
        drafts = {f"{entry.folder}/": self._draft(entry) for entry in entries}
        folders = tuple(drafts)
        with (
            self.progress.task(
                f"Unpacking {path.name}", sum(entry.size for entry in entries), "B"
            ) as advance,
            closing(package_members(path)) as members,
        ):
            for name, content in members:
                if name.startswith(folders):
                    folder = next(filter(name.startswith, folders))
                    advance(drafts[folder].add(name.removeprefix(folder), content))
                    if not any(draft.missing_bytes for draft in drafts.values()):
                        break
        for entry, draft in zip(entries, drafts.values(), strict=True):
            draft.publish(self.targets[entry])

    def _zip_url(self, entry: Entry) -> str:
        return f"{self.manifest.nltk_url}{entry.name}.zip"

    def _package_url(self, package: Package) -> str:
        return channel_url(os.environ.get("LEXENT_CONDA_CHANNEL") or self.manifest.channel) + package.file

    def _explain(self, absent: list[Entry]) -> str:
        lines = [f"Could not fetch {', '.join(entry.name for entry in absent)}."]
        lines += [f"  {failure}" for failure in self._failures]
        lines.append(
            f"Try again, or download these elsewhere, put them in {self.cache} and run the command again:"
        )
        lines += [f"  {self._package_url(package)}" for package in dict.fromkeys(e.package for e in absent)]
        if zips := [f"  {self._zip_url(entry)}" for entry in absent if entry.nltk]:
            lines += ["or, in place of the nltk_data package:", *zips]
        return "\n".join(lines)
