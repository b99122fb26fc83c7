"""Reading the files of a folder, a zip or a conda package, and checking them against their checksum."""

import hashlib
import tarfile
import zipfile
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import IO

from ..errors import DownloadError
from .manifest import Entry

Member = tuple[str, IO[bytes]]
"""A file's path, with `/` between folders, and its content, which must be read before the next member."""

CHUNK = 1 << 20


def folder_members(folder: Path) -> Iterator[Member]:
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                yield path.relative_to(folder).as_posix(), file


def zip_members(path: Path, folder: str) -> Iterator[Member]:
    """The files under `folder` in a zip."""
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if not member.is_dir() and member.filename.startswith(f"{folder}/"):
                with archive.open(member) as file:
                    yield member.filename.removeprefix(f"{folder}/"), file


def package_members(path: Path) -> Generator[Member, None, None]:
    """The files of a conda package: a `.tar.bz2`, or a `.conda`, which is a zip around a `.tar.zst`."""
    if path.suffix == ".bz2":
        # It unpacks on all cores, and on each several times faster than the standard library.
        import indexed_bzip2

        with indexed_bzip2.open(str(path), parallelization=0) as stream:
            yield from _tar_members(stream, "r:")
        return
    from zstandard import ZstdDecompressor

    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.startswith("pkg-"):
                with ZstdDecompressor().stream_reader(archive.open(name)) as stream:
                    yield from _tar_members(stream, "r|")


def _tar_members(stream: IO[bytes], mode: str) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode=mode) as archive:  # type: ignore[call-overload]
        for member in archive:
            if member.isfile():
                yield member.name, archive.extractfile(member)


def listing_digest(digests: Mapping[str, str]) -> str:
    """A folder's checksum: the SHA-256 of its files' SHA-256s and paths, as `sha256sum` lists them."""
    listing = "".join(f"{digest}  {name}\n" for name, digest in sorted(digests.items()))
    return hashlib.sha256(listing.encode("utf-8", "replace")).hexdigest()


def is_litter(name: str) -> bool:
    """Whether a file is one that file managers leave in folders."""
    return name.rpartition("/")[2].startswith(".") or name.endswith(("Thumbs.db", "desktop.ini"))


class Draft:
    """An entry's folder being written aside. It is published only if it is exactly what the entry pins."""

    def __init__(self, entry: Entry, folder: Path) -> None:
        self._entry = entry
        self._folder = folder
        self._digests: dict[str, str] = {}
        self.missing_bytes = entry.size

    def add(self, name: str, content: IO[bytes]) -> int:
        """Write one file, and return its size."""
        if is_litter(name):
            return 0
        # Windows's rules are the stricter: they know both separators, and drives.
        if PureWindowsPath(name).anchor or ":" in name or ".." in PureWindowsPath(name).parts:
            raise DownloadError(f"it holds a file outside its own folder, {name!r}")
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256()
        with path.open("wb") as file:
            while chunk := content.read(CHUNK):
                self.missing_bytes -= len(chunk)
                if self.missing_bytes < 0:
                    raise self._mismatch()
                digest.update(chunk)
                file.write(chunk)
            self._digests[name] = digest.hexdigest()
            return file.tell()

    def publish(self, target: Path) -> None:
        if listing_digest(self._digests) != self._entry.sha256:
            raise self._mismatch()
        # NLTK refuses data that anyone but its owner can write.
        for path in (self._folder, *self._folder.rglob("*")):
            path.chmod(0o700 if path.is_dir() else 0o600)
        self._folder.rename(target)

    def _mismatch(self) -> DownloadError:
        return DownloadError(f"its {self._entry.name} does not match the pinned checksum")
