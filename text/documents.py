"""Reading users' corpora: text files, folders, JSON Lines, tables and TREC SGML."""

import html
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TextIO

from ..errors import InputError
from ..progress import SILENT, Progress
from .files import (
    MAX_LINE,
    NOT_READ,
    WORKBOOKS,
    StrPath,
    check_format,
    not_text,
    open_text,
    plain_suffix,
    too_long,
)
from .sentences import Document, Unit, ends_sentence
from .tables import read_table

_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", *WORKBOOKS)
_PAGES = (".html", ".htm", ".xhtml", ".xml")
_ALIASES = {
    "text": ("contents", "content", "body", "sentence", "abstract"),
    "id": ("docno", "docid", "url"),
}
_BLOCK = 1 << 16

_TREC_START = re.compile(r"(?:\s*<[^<>]{0,500}>){0,5}?\s*<doc[\s>]", re.IGNORECASE)
_DOC = re.compile(r"<(/?)doc(?:\s[^<>]{0,500})?>", re.IGNORECASE)
_DOCNO = re.compile(r"<docno>([^<]{0,500})</docno>", re.IGNORECASE)
_CONTENT = re.compile(
    r"<(/?)(?:text|title|ti|headline|head|hl|lp|leadpara)(?:\s[^<>]{0,500})?>", re.IGNORECASE
)
_HIDDEN = re.compile(r"<(/?)(?:docno|docid|docoldno|dochdr|script|style)(?:\s[^<>]{0,500})?>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|f|span|strong|sub|sup|code)(?:\s[^<>]{0,2000})?>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][\w:.-]{0,50}(?:[\s/][^<>]{0,2000})?>|<[!?][^<>]{0,2000}>")
# One that is never closed runs to the end, so that many of them cannot make the search quadratic.
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_ENTITY = re.compile(r"&#?\w{1,10};")
_TREC_ENTITIES = {"&hyph;": "-", "&blank;": " "}
_PARAGRAPH = re.compile(r"\n\s*\n")


@dataclass(frozen=True)
class Reading:
    """How to read a corpus's files. `columns` and `text_column` concern tables and JSON Lines."""

    unit: Unit = "sentence"
    encoding: str | None = None
    columns: Sequence[str] | None = None
    text_column: str | None = None


def corpus_files(paths: Iterable[StrPath], progress: Progress = SILENT) -> list[tuple[Path, str]]:
    """Each file under `paths` once, in a fixed order, with the name under which its texts cite it.

    In a folder, hidden files are left out, and so are pictures, archives and the like, with a note.
    """
    files: dict[Path, tuple[Path, str]] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError.at(path, None, "no such file or folder. Check the name.")
        if not path.is_dir():
            check_format(path)
            files.setdefault(path.resolve(), (path, path.name))
            continue
        found = sorted(_walk(path), key=Path.as_posix)
        if skipped := [file for file in found if plain_suffix(file) in NOT_READ]:
            progress.note(f"Left out {len(skipped):,} of the files as not text, such as {skipped[0]}.")
        for file in found:
            if plain_suffix(file) not in NOT_READ:
                files.setdefault(file.resolve(), (file, file.relative_to(path).as_posix()))
    names = [name for _, name in files.values()]
    if len(set(names)) < len(names):
        return [(path, path.as_posix()) for path, _ in files.values()]
    return list(files.values())


def _walk(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError.at(error.filename, None, f"cannot be opened: {error.strerror}.")

    seen = {folder.resolve()}
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        for name in sorted(folders):
            if name.startswith(".") or name == "__MACOSX" or (real := Path(parent, name).resolve()) in seen:
                folders.remove(name)
            else:
                seen.add(real)
        folders.sort()
        visible = (Path(parent, name) for name in names if not name.startswith((".", "~$", "desktop.ini")))
        yield from (path for path in visible if path.is_file())


def read_documents(path: Path, name: str, reading: Reading) -> Iterator[Document]:
    """Stream the documents of one file. Tables are told by their suffix, and TREC SGML by its first tag."""
    name = name.encode(errors="replace").decode()
    if plain_suffix(path) in _TABLES or reading.columns or reading.text_column:
        try:
            yield from _rows(path, name, reading)
        except InputError as error:
            if "no column named 'text'" not in str(error) and "no key 'text'" not in str(error):
                raise
            raise InputError(
                f"{error} If the text goes by another name, give it with --text-column."
            ) from None
        return
    with open_text(path, reading.encoding) as file:
        blocks = _blocks(file, path, reading.encoding)
        first = next(blocks, (1, ""))
        blocks = chain([first], blocks)
        if _TREC_START.match(first[1]):
            yield from _trec_documents(blocks, path, name)
        elif plain_suffix(path) in _PAGES:
            yield Document(name, _without_markup(_whole(blocks, path)))
        elif reading.unit == "document":
            yield Document(name, _whole(blocks, path))
        else:
            yield from (Document(name, text, line) for line, text in blocks)


def _rows(path: Path, name: str, reading: Reading) -> Iterator[Document]:
    rename = {"text": reading.text_column} if reading.text_column else None
    for row in read_table(
        path,
        ["text"],
        ["id", "title"],
        columns=reading.columns,
        rename=rename,
        aliases=_ALIASES,
        encoding=reading.encoding,
    ):
        text = _titled(row["title"], row["text"].replace("\r\n", "\n").replace("\r", "\n"))
        yield Document(row["id"] or f"{name}:{row.line}", text)


def _blocks(file: TextIO, path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    """Blocks of whole lines with the number of the first, cut between sentences where possible."""
    number = 1
    while block := file.read(_BLOCK):
        lines = [block + file.readline(MAX_LINE)]
        if len(lines[0]) - lines[0].rfind("\n", 0, -1) > MAX_LINE:
            raise too_long(path, number + block.count("\n"))
        ended = 0
        while len(lines) < 200 and ended < 2 and (line := file.readline(MAX_LINE + 1)):
            if len(line) > MAX_LINE:
                raise too_long(path, number + "".join(lines).count("\n"))
            lines.append(line)
            # One such line may end with an abbreviation. Two in a row are a list of sentences.
            ended = (
                2 if line.isspace() or len(line) > 1000 else ended + 1 if ends_sentence(line.strip()) else 0
            )
        block = "".join(lines)
        if "\0" in block:
            raise not_text(path, encoding)
        yield number, block
        number += block.count("\n")


def _whole(blocks: Iterator[tuple[int, str]], path: Path) -> str:
    text = ""
    for _, block in blocks:
        text += block
        if len(text) > MAX_LINE:
            raise too_long(path, None, "document")
    return text


def _trec_documents(blocks: Iterator[tuple[int, str]], path: Path, name: str) -> Iterator[Document]:
    body: str | None = None
    opened = 0
    for line, block in blocks:
        at = 0
        for tag in _DOC.finditer(block):
            line += block.count("\n", at, tag.end())
            if body is not None:
                yield _trec_document(body + block[at : tag.start()], f"{name}:{opened}")
            body, at, opened = None if tag[1] else "", tag.end(), line
        if body is not None:
            body += block[at:]
            if len(body) > MAX_LINE:
                raise too_long(path, opened, "<DOC>")
    if body is not None:
        raise InputError.at(path, opened, "this <DOC> is never closed: the file seems cut short. Add </DOC>.")


def _trec_document(body: str, place: str) -> Document:
    number = _DOCNO.search(body)
    if re.search("<text[ >]", body, re.IGNORECASE):
        body = _select(body, _CONTENT, inside=True)
    title, _, rest = _without_markup(body).partition("\n\n")
    return Document((number and number[1].strip()) or place, _titled(title, rest))


def _titled(title: str, text: str) -> str:
    """A text under its title, unless it opens with the title anyway."""
    return text if text.startswith(title) else f"{title}\n\n{text}"


def _select(markup: str, tags: re.Pattern[str], inside: bool) -> str:
    """What stands inside the elements that `tags` finds, or else what stands outside them."""
    kept, depth, at = [], 0, 0
    for tag in tags.finditer(markup):
        if bool(depth) == inside:
            kept.append(markup[at : tag.start()])
        if not tag[0].endswith("/>"):
            depth = max(depth + (-1 if tag[1] else 1), 0)
        at = tag.end()
    if bool(depth) == inside:
        kept.append(markup[at:])
    return "\n\n".join(kept)


def _without_markup(markup: str) -> str:
    """The text of SGML or HTML, one paragraph a line."""
    markup = _COMMENT_OR_CDATA.sub(lambda found: "\n\n" if found[1] else found[2] or found[0], markup)
    text = _TAG.sub("\n\n", _INLINE_TAG.sub("", _select(markup, _HIDDEN, inside=False)))
    paragraphs = (" ".join(paragraph.split()) for paragraph in _PARAGRAPH.split(text))
    return unescape("\n\n".join(filter(None, paragraphs)))


def unescape(text: str) -> str:
    """Resolve SGML's entities. A bare `&` stays, even in `R&reg` or `x&lt`."""
    return _ENTITY.sub(lambda entity: _TREC_ENTITIES.get(entity[0]) or html.unescape(entity[0]), text)
