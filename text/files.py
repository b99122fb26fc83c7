"""Opening users' files, compressed or not, with failures that name the file and the remedy."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from ..errors import InputError

StrPath = str | PathLike[str]

MAX_LINE = 16_000_000
"""The most characters in one line, cell or JSON record: several novels."""

_COMPRESSIONS = (".gz", ".bz2", ".xz")


def plain_suffix(path: StrPath) -> str:
    """The lower-case suffix under any compression suffix: `.csv` for `Rules.CSV.gz`."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSIONS else name.suffix


def through_compression(file: BinaryIO, path: StrPath) -> BinaryIO:
    """Wrap an open file in the compression that the suffix of `path` names, if any."""
    mode = "wb" if file.writable() else "rb"
    match Path(path).suffix.lower():
        case ".gz":
            # With no name and no time in the header, equal content gives equal bytes.
            return cast(BinaryIO, gzip.GzipFile("", mode, 6, file, mtime=0))
        case ".bz2" if mode == "rb" and file.seekable():
            # Six times as fast as the standard library, on which a Wikipedia dump would mostly wait.
            import indexed_bzip2

            return cast(BinaryIO, io.BufferedReader(_Bzip2(indexed_bzip2.open(file, parallelization=1))))
        case ".bz2":
            return cast(BinaryIO, bz2.open(file, mode))
        case ".xz":
            return cast(BinaryIO, lzma.open(file, mode))
    return file


class _Bzip2(io.RawIOBase):
    """Reports damage with an `OSError`, as the other decompressors do."""

    def __init__(self, stream: io.BufferedReader) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except (RuntimeError, ValueError) as error:
            raise OSError(str(error)[:60]) from error

    def close(self) -> None:
        self._stream.close()
        super().close()


@contextmanager
def open_binary(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file for reading, unpacking `.gz`, `.bz2` and `.xz` as it is read."""
    if Path(path).is_dir():
        raise InputError.at(path, None, "this is a folder. Name a file inside it.")
    try:
        raw = Path(path).open("rb")  # noqa: SIM115
    except FileNotFoundError:
        raise InputError.at(path, None, "no such file. Check the name and the folder.") from None
    except OSError as error:
        raise InputError.at(path, None, f"cannot be opened: {error.strerror}.") from error
    with raw, through_compression(raw, path) as file:
        try:
            yield file
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            # The decompressors' OSErrors have no number. Those that have one come from the system.
            if file is raw or getattr(error, "errno", None):
                raise
            raise InputError.at(
                path,
                None,
                f"cut short, damaged or not a {Path(path).suffix} file ({error}). "
                "Get a whole copy, or correct the suffix.",
            ) from error


@contextmanager
def open_text(path: StrPath, encoding: str | None = None, *, newline: str | None = None) -> Iterator[TextIO]:
    """Open a file as text: UTF-8, with or without a byte-order mark, unless `encoding` names another."""
    encoding = encoding or "UTF-8"
    with open_binary(path) as binary:
        try:
            codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            file = io.TextIOWrapper(binary, codec, newline=newline)
        except LookupError:
            raise InputError(
                f"Unknown encoding {encoding!r}. Give --encoding a name such as utf-8, cp1252 or utf-16."
            ) from None
        try:
            yield file
        except UnicodeEncodeError:
            raise
        except UnicodeError as error:
            raise not_text(path, encoding, error) from error


def not_text(path: StrPath, encoding: str | None, error: UnicodeError | None = None) -> InputError:
    """The error for bytes that are not text in `encoding`."""
    place = ""
    if isinstance(error, UnicodeDecodeError):
        place = f" near {repr(error.object[max(error.start - 20, 0) : error.end + 10])[1:]}"
    return InputError.at(
        path,
        None,
        f"not {encoding or 'UTF-8'} text{place}. Save it as UTF-8, or name its encoding, "
        "as in --encoding cp1252 or --encoding utf-16.",
    )


def bounded_lines(file: TextIO, path: StrPath, start: int = 1) -> Iterator[str]:
    """The lines of `file` with their ends, refusing one over `MAX_LINE` before it fills the memory."""
    readline = file.readline
    while line := readline(MAX_LINE + 1):
        if len(line) > MAX_LINE:
            raise InputError.at(path, start, f"the line has over {MAX_LINE:,} characters. Split it up.")
        start += 1
        yield line


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped text of each line that is not blank."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(bounded_lines(file, path), 1):
            if "\0" in line:
                raise not_text(path, encoding)
            # Files joined end to end keep their byte-order marks.
            if text := line.lstrip("\ufeff").strip():
                yield number, text
