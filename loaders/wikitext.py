"""Wikipedia's articles as a title and the plain text that opens them, from a MediaWiki dump or from a table."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import mwparserfromhell

from ..errors import InputError
from ..text.files import open_binary, plain_suffix
from ..text.tables import read_table
from ..text.xml import xml_elements

MAX_LEAD = 100_000
"""How many characters of markup, infoboxes included, may come before the first sentence."""
MAX_OPENING = 1500
"""How much of the text is searched for a definition, in characters."""

_TEMPLATE_DEPTH = 12
_LIST = re.compile(r"(?:Lists?|Outline|Index|Timeline|Glossary|Bibliography|Comparison) of ")
_NAMESPACE = re.compile(
    r"(?:(?:User|Wikipedia|File|Image|MediaWiki|Template|Help|Category|Portal|Draft|Module|Book)(?: talk)?|Talk):\S"
)
_REDIRECT = re.compile(r"\s*#redirect", re.IGNORECASE)
_DISAMBIGUATION = re.compile(
    r"\{\{\s*(?:(?:[\w-]+ ){0,3}disambiguation(?: cleanup)?|disambig|disamb|dab|hndis|geodis|numberdis|surname"
    r"|given name|set index(?: article)?|sia|shipindex)\s*[|}]",
    re.IGNORECASE,
)
_MAY_REFER = re.compile(
    r"[^.]{0,200}\b(?:may|can|might)(?: \w+ly| also)? (?:refer to|stand for|mean)\s*(?::|$)", re.M
)
# An unclosed comment or footnote runs to the end, so that many of them cannot make the search quadratic.
_HIDDEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<(ref|imagemap|gallery|math)\b.*?(?:</\1\s*>|\Z)", re.S | re.I
)
_TEMPLATE = re.compile(r"\{\{(?:[^{}]++|\{(?!\{)|\}(?!\}))*+\}\}")
_SHOWN = re.compile(r"\{\{\s*(?:nowrap|nihongo|lang\|[^|]*|ill)\s*\|([^|}=]*)[|}]", re.IGNORECASE)
_TABLE = re.compile(r"^:*\{\|.*?(?:^\|\}|\Z)", re.S | re.M)
_PICTURE = re.compile(
    r"\[\[(?:File|Image|Category):(?:[^\[\]]++|\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\])*+\]\]", re.I
)
_NOT_PROSE = re.compile(r"^[:;*#|!].*|__[A-Z]+__|'{2,}", re.M)
_ALIASES = {"title": ["label", "name"], "abstract": ["text", "extract", "summary", "lead"]}


class Article(NamedTuple):
    """A page's title, and its first characters: MediaWiki markup if `marked_up`, else plain text."""

    title: str
    lead: str
    marked_up: bool = False

    def opening(self) -> str:
        """The start of the article's prose."""
        return plain_opening(self.lead) if self.marked_up else self.lead


def articles(
    path: Path, columns: str | None, encoding: str | None, skipped: Counter[str]
) -> Iterator[Article]:
    """Stream the articles of a dump or a table, and count the other pages in `skipped`."""
    pages = _pages(path, skipped) if _is_xml(path) else _rows(path, columns, encoding)
    for page in pages:
        if _REDIRECT.match(page.lead):
            skipped["a redirect"] += 1
        elif _NAMESPACE.match(page.title):
            skipped["not in the namespace of articles"] += 1
        elif page.title.endswith("(disambiguation)") or _MAY_REFER.match(page.lead):
            skipped["a disambiguation page"] += 1
        elif _LIST.match(page.title):
            skipped["a list"] += 1
        else:
            yield page


def _is_xml(path: Path) -> bool:
    # The parts of a large dump have names such as enwiki-pages-articles1.xml-p1p41242.bz2.
    if plain_suffix(path).startswith(".xml"):
        return True
    with open_binary(path) as file:
        return file.read(100).lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<?xml", b"<mediawiki"))


def _rows(path: Path, columns: str | None, encoding: str | None) -> Iterator[Article]:
    for row in read_table(path, ["title", "abstract"], columns=columns, aliases=_ALIASES, encoding=encoding):
        yield Article(row.filled("title").replace("_", " "), row["abstract"][:MAX_OPENING])


def _pages(path: Path, skipped: Counter[str]) -> Iterator[Article]:
    is_dump = False
    for element in xml_elements(path, ["page"], ["mediawiki"]):
        if element.tag == "mediawiki":
            is_dump = True
            continue
        if not is_dump:
            break
        revisions = element.findall("revision")
        text = revisions[-1].findtext("text", "") if revisions else ""
        if element.findtext("ns", "0").strip() != "0":
            skipped["not in the namespace of articles"] += 1
        elif element.find("redirect") is not None:
            skipped["a redirect"] += 1
        elif _DISAMBIGUATION.search(text):
            skipped["a disambiguation page"] += 1
        else:
            yield Article(element.findtext("title", "").strip(), text[:MAX_LEAD].partition("\n==")[0], True)
    if not is_dump:
        raise InputError.at(
            path, None, "not a MediaWiki dump. Expected a file such as enwiki-pages-articles.xml."
        )


def plain_opening(markup: str) -> str:
    """The first prose of a page, without its infoboxes, pictures, footnotes and markup.

    Patterns cut away the bulk, since a full parse of an infobox costs more than all the other steps together.
    """
    text = _HIDDEN.sub("", markup)
    for _ in range(_TEMPLATE_DEPTH):
        if "{{" not in text:
            break
        text = _TEMPLATE.sub(lambda found: shown[1] if (shown := _SHOWN.match(found[0])) else "", text)
    text = _NOT_PROSE.sub("", _PICTURE.sub("", _TABLE.sub("", text))).strip()
    prose = str(mwparserfromhell.parse(text[:MAX_OPENING].partition("\n\n")[0]).strip_code())
    # An entity may name half of a surrogate pair.
    return prose.encode(errors="ignore").decode()
