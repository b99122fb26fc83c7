"""A resource's portable dump: its rules as its source gave them, and its glosses. The index is built from it.

Both files are JSON Lines under Zstandard, named by the resource's digest. A line of the first is the array of
rules that share a right side, and a line of the second is a sense with its definition.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import zstandard

from ..errors import StorageError
from .rule import Rule

T = TypeVar("T")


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


def _read(path: Path, kind: type[T]) -> Iterator[T]:
    # Zstandard's file reader would take a file that is cut short for a whole one.
    unpacker, decode, rest = (
        zstandard.ZstdDecompressor().decompressobj(),
        msgspec.json.Decoder(kind).decode,
        b"",
    )
    try:
        with path.open("rb") as file:
            while chunk := file.read(1 << 16):
                *lines, rest = (rest + unpacker.decompress(chunk)).split(b"\n")
                yield from map(decode, lines)
        if not unpacker.eof:
            raise EOFError("it is cut short")
    except (zstandard.ZstdError, msgspec.DecodeError, UnicodeError, EOFError) as error:
        raise StorageError(f"{path} is damaged ({error}). Load its resource again, or remove it.") from error


def read_groups(folder: Path, digest: str) -> Iterator[list[Rule]]:
    """A dump's rules, one right side at a time."""
    return _read(dump_files(folder, digest)[0], list[Rule])


def read_glosses(folder: Path, digest: str) -> Iterator[tuple[str, str]]:
    """A dump's senses with their definitions."""
    return _read(dump_files(folder, digest)[1], tuple[str, str])
