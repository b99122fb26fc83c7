"""Opening users' files, compressed or not, with failures that name the file and the remedy."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from ..errors import InputError

StrPath = str | PathLike[str]

MAX_LINE = 16_000_000
"""The most characters in one line, cell or JSON record: several novels."""

MAX_UNPACKING = 100
"""How many times its own size a compressed file or a workbook may unpack to. Real text stays under 50."""
ALWAYS_UNPACKED = 4_000_000
"""So many bytes are unpacked from any file, however small."""

UTF8_ONLY = "UTF-8"
"""The `encoding` for a file that no `--encoding` applies to, so that an error does not offer that option."""

WORKBOOKS = (".xlsx", ".xlsm")
NOT_READ = frozenset(
    """.7z .bmp .db .doc .docx .epub .gif .jpeg .jpg .mp3 .mp4 .npy .numbers .ods .odt .pages .parquet .pdf .png
    .ppt .pptx .pyc .rar .rtf .sqlite .tar .tgz .tif .tiff .webp .xls .xlsb .z .zip .zst""".split()  # noqa: SIM905
)

_COMPRESSIONS = (".gz", ".bz2", ".xz")


def plain_suffix(path: StrPath) -> str:
    """The lower-case suffix under any compression suffix: `.csv` for `Rules.CSV.gz`."""
    name = Path(Path(path).name.lower())
    return Path(name.stem).suffix if name.suffix in _COMPRESSIONS else name.suffix


def files_in(path: Path, is_wanted: Callable[[Path], object]) -> list[Path]:
    """The wanted files of a folder in order, less the hidden ones; or `path` itself if it is no folder."""
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.iterdir() if not file.name.startswith(".") and is_wanted(file))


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

            return cast(BinaryIO, indexed_bzip2.open(file, parallelization=1))
        case ".bz2":
            return cast(BinaryIO, bz2.open(file, mode))
        case ".xz":
            return cast(BinaryIO, lzma.open(file, mode))
    return file


def check_unpacked(path: StrPath, size: int, remedy: str) -> None:
    """Refuse a file that unpacks to `size` bytes, if that is out of all proportion to its own."""
    if size > ALWAYS_UNPACKED and Path(path).is_file() and size > MAX_UNPACKING * Path(path).stat().st_size:
        problem = f"it unpacks to over {MAX_UNPACKING} times its size, which is the limit. {remedy}"
        raise InputError.at(path, None, problem)


class _Unpacked(io.RawIOBase):
    """A decompressor's output, within the limit on its size, and with one error for every kind of damage."""

    def __init__(self, stream: BinaryIO, path: StrPath) -> None:
        self._stream, self._path, self._size = stream, path, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = cast(io.BufferedIOBase, self._stream).readinto(buffer)
        except (EOFError, zlib.error, lzma.LZMAError, OSError, RuntimeError, ValueError) as error:
            # The decompressors' OSErrors have no number. Those that have one come from the system.
            if getattr(error, "errno", None):
                raise
            problem = f"cut short, damaged or not a {Path(self._path).suffix} file ({str(error)[:80]})."
            raise InputError.at(
                self._path, None, f"{problem} Get a whole copy, or correct the suffix."
            ) from error
        self._size += size
        check_unpacked(self._path, self._size, "If you trust it, unpack it first.")
        return size


def check_format(path: StrPath) -> None:
    """Refuse a file whose suffix is that of an archive, a picture or a word processor's document."""
    if (suffix := plain_suffix(path)) in NOT_READ:
        problem = f"lexent does not read {suffix} files. Unpack an archive, and save others as CSV or text."
        raise InputError.at(path, None, problem)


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
    with raw:
        check_format(path)
        with through_compression(raw, path) as file:
            yield file if file is raw else cast(BinaryIO, io.BufferedReader(_Unpacked(file, path), 1 << 18))


@contextmanager
def open_text(path: StrPath, encoding: str | None = None, *, newline: str | None = None) -> Iterator[TextIO]:
    """Open a file as text: UTF-8, with or without a byte-order mark, unless `encoding` names another."""
    if plain_suffix(path) in WORKBOOKS:
        raise InputError.at(path, None, "this is a workbook, where text is expected. Save it as CSV.")
    with open_binary(path) as binary:
        try:
            codec = encoding if encoding and codecs.lookup(encoding).name != "utf-8" else "utf-8-sig"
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
    option = ", or name its encoding, as in --encoding cp1252 or --encoding utf-16"
    remedy = f"Save it as UTF-8{'' if encoding == UTF8_ONLY else option}."
    return InputError.at(path, None, f"not {encoding or 'UTF-8'} text{place}. {remedy}")


def too_long(path: StrPath, line: int | None, what: str = "line") -> InputError:
    """The error for a line or record over `MAX_LINE`."""
    return InputError.at(path, line, f"the {what} has over {MAX_LINE:,} characters. Split it up.")


def bounded_lines(file: TextIO, path: StrPath, encoding: str | None, start: int = 1) -> Iterator[str]:
    """The lines of `file` with their ends, refusing one over `MAX_LINE` before it fills the memory."""
    readline = file.readline
    while line := readline(MAX_LINE + 1):
        if "\0" in line:
            raise not_text(path, encoding)
        if len(line) > MAX_LINE:
            raise too_long(path, start)
        start += 1
        # Files joined end to end keep their byte-order marks. An empty string would pass for the end.
        yield line.lstrip("\ufeff") or "\n"


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Yield the number and the stripped text of each line that is not blank."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(bounded_lines(file, path, encoding), 1):
            if text := line.strip():
                yield number, text
