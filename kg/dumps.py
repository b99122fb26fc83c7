"""A resource's portable dump: its rules as its source gave them, and its glosses. The index is built from it.

Both files are JSON Lines under Zstandard, named by the resource's digest. A line of the first is the array of
rules that share a right side, and a line of the second is a sense with its definition.
"""

import hashlib
import io
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec
import zstandard

from ..errors import StorageError
from .rule import Rule


def dump_files(folder: Path, digest: str) -> tuple[Path, Path]:
    """The files of the rules and of the glosses."""
    return folder / f"{digest}.rules.jsonl.zst", folder / f"{digest}.glosses.jsonl.zst"


def write_dump(folder: Path, groups: Iterable[list[Rule]], glosses: Mapping[str, str]) -> str:
    """Write a dump and return its digest. Only the glosses of senses that the rules name are kept."""
    digest = hashlib.sha256()
    senses: set[str] = set()

    def write(path: Path, lines: Iterable[object]) -> None:
        with zstandard.open(path, "wb", cctx=zstandard.ZstdCompressor(write_checksum=True)) as file:
            for line in lines:
                encoded = msgspec.json.encode(line) + b"\n"
                digest.update(encoded)
                file.write(encoded)

    def noting_senses() -> Iterator[list[Rule]]:
        for group in groups:
            senses.update(sense for rule in group for pair in rule.senses for sense in (pair.lhs, pair.rhs))
            yield group

    drafts = dump_files(folder, "draft")
    write(drafts[0], noting_senses())
    write(drafts[1], ((sense, glosses[sense]) for sense in sorted(senses) if sense in glosses))
    name = digest.hexdigest()[:32]
    for draft, final in zip(drafts, dump_files(folder, name), strict=True):
        draft.replace(final)
    return name


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as raw, zstandard.ZstdDecompressor().stream_reader(raw) as file:
            yield from io.BufferedReader(file)
    except zstandard.ZstdError as error:
        raise StorageError(f"{path} is damaged ({error}). Load its resource again.") from error


def read_groups(folder: Path, digest: str) -> Iterator[list[Rule]]:
    """A dump's rules, one right side at a time."""
    return map(msgspec.json.Decoder(list[Rule]).decode, _lines(dump_files(folder, digest)[0]))


def read_glosses(folder: Path, digest: str) -> Iterator[tuple[str, str]]:
    """A dump's senses with their definitions."""
    return map(msgspec.json.Decoder(tuple[str, str]).decode, _lines(dump_files(folder, digest)[1]))
