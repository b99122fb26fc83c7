"""Reading users' XML as a stream, without expanding entities or opening anything else that it names."""

import re
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ..errors import InputError
from .files import MAX_LINE, StrPath, open_binary, too_long

MAX_DEPTH = 200
MAX_NAMESPACE = 200
"""The most characters in a namespace, a base, an entity or a default. Each is copied wherever it is used."""

_CHUNK = 1 << 16
_BASE = "http://www.w3.org/XML/1998/namespace}base"
_NAMESPACE = re.compile(r"[A-Za-z][\w+.-]*:[^\s<>&]*")
_LEADING_ENTITY = re.compile(r"^&([^;]+);")
_INVALID_TOKEN = expat.errors.codes[expat.errors.XML_ERROR_INVALID_TOKEN]


def xml_elements(path: StrPath, tags: Collection[str], opening: Collection[str] = ()) -> Iterator[Element]:
    """Yield each element named in `tags` once it is whole, and forget it, so that memory stays constant.

    Tags lose their namespace: `page` finds `{http://…}page`, and `page.findtext("revision/text")` works.
    An element named in `opening` is yielded as it starts, for its attributes alone. The file may be compressed.
    The only entities accepted are short abbreviations of a namespace. One wanted element, and any one tag, text
    or comment, may hold `MAX_LINE` characters.
    """
    reader = _Reader(path, tags, opening)
    with open_binary(path) as file:
        # Before 2.6, Expat scans an unfinished tag again for each chunk, so chunks grow with it.
        while chunk := file.read(max(_CHUNK, reader.pending // 8)):
            yield from reader.feed(chunk)
        yield from reader.feed(b"")


def check_xml(path: StrPath) -> None:
    """Raise unless the whole file is well-formed XML that is safe to hand to another library's parser."""
    for _ in xml_elements(path, ()):
        pass


class _Reader:
    """Expat, with handlers that build only the wanted elements and stop it at once past a limit."""

    def __init__(self, path: StrPath, tags: Collection[str], opening: Collection[str]) -> None:
        self._path, self._tags, self._opening = path, tags, opening
        self._entities: dict[str, str] = {}
        self._found: list[Element] = []
        self._builder = TreeBuilder()
        self._depth = self._inside = self._characters = 0
        self.pending = 0
        """About how many bytes have been read since the last tag outside a wanted element."""
        self._parser = parser = expat.ParserCreate(namespace_separator="}")
        parser.buffer_text, parser.buffer_size = True, _CHUNK
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.StartNamespaceDeclHandler = lambda _, name: self._check_short(name, "namespace")
        parser.AttlistDeclHandler = lambda *declared: self._check_short(declared[3], "default")
        parser.EntityDeclHandler = self._entity
        parser.SkippedEntityHandler = self._undefined

    def feed(self, chunk: bytes) -> list[Element]:
        """The elements that a chunk completes. An empty one ends the file."""
        try:
            self._parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            remedy = "Mend it, or export it again."
            if error.code == _INVALID_TOKEN:
                remedy = (
                    "Write a bare & as &amp; and < as &lt;, and save it as UTF-8 unless it declares another."
                )
            problem = f"not well-formed XML ({expat.ErrorString(error.code)}). {remedy}"
            raise InputError.at(self._path, error.lineno, problem) from None
        except InputError:
            raise
        except (LookupError, ValueError) as error:
            raise self._error(f"its encoding cannot be read ({error}). Save it as UTF-8.") from None
        if self.pending > MAX_LINE:
            raise too_long(self._path, self._parser.CurrentLineNumber, "element")
        self.pending += len(chunk)
        found, self._found = self._found, []
        return found

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._error(f"elements nest over {MAX_DEPTH} deep, which is the limit.")
        if _BASE in attributes:
            self._check_short(attributes[_BASE], "xml:base")
        tag = name.rpartition("}")[2]
        if not self._inside:
            self.pending = self._characters = 0
            if tag not in self._tags:
                if tag in self._opening:
                    self._found.append(Element(tag, attributes))
                return
            self._builder = TreeBuilder()
        self._inside += 1
        self._builder.start(tag, attributes)

    def _end(self, name: str) -> None:
        self._depth -= 1
        if self._inside:
            self._inside -= 1
            element = self._builder.end(name.rpartition("}")[2])
            if element.tag in self._tags:
                self._found.append(element)
        if not self._inside:
            self.pending = self._characters = 0

    def _text(self, text: str) -> None:
        # Entities make more characters than the file has bytes.
        self._characters += len(text)
        if self._characters > MAX_LINE:
            raise too_long(self._path, self._parser.CurrentLineNumber, "element")
        if self._inside:
            self._builder.data(text)

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        text = _LEADING_ENTITY.sub(lambda used: self._entities.get(used[1], "&"), value or "")
        if is_parameter or len(text) > MAX_NAMESPACE or not _NAMESPACE.fullmatch(text):
            raise self._error(
                f"refused, as it declares the entity {name!r}. Entities can fill the memory or read other files, "
                "so lexent accepts only those that abbreviate a namespace. Write the text out in place."
            )
        self._entities.setdefault(name, text)

    def _undefined(self, name: str, is_parameter: bool) -> None:
        if not is_parameter:
            raise self._error(
                f"undefined entity &{name};. A DTD is never read, so write the text out in place."
            )

    def _check_short(self, text: str | None, what: str) -> None:
        if text and len(text) > MAX_NAMESPACE:
            raise self._error(f"refused, as it declares a {what} of over {MAX_NAMESPACE} characters.")

    def _error(self, problem: str) -> InputError:
        return InputError.at(self._path, self._parser.CurrentLineNumber, problem)
