"""Reading users' XML as a stream, without expanding entities or opening anything else that it names."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import cast
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers import expat

from ..errors import InputError
from .files import StrPath, open_binary

MAX_DEPTH = 200
MAX_ELEMENT_BYTES = 64_000_000
"""The most that one wanted element, or one tag, text or comment, may hold."""
MAX_NAMESPACE = 200

_CHUNK = 1 << 16
_NAMESPACE = re.compile(r"[A-Za-z][\w+.-]*:[^\s<>&]*")
_LEADING_ENTITY = re.compile(r"^&([^;]+);")


def xml_elements(path: StrPath, tags: Collection[str], opening: Collection[str] = ()) -> Iterator[Element]:
    """Yield each element named in `tags` once it is whole, and forget it, so that memory stays constant.

    Tags lose their namespace: `page` finds `{http://…}page`, and `page.findtext("revision/text")` works.
    An element named in `opening` is yielded as it starts, for its attributes alone.
    The file may be compressed. The only entities accepted are short abbreviations of a namespace.
    """
    ancestors: list[Element] = []
    wanted_open = 0
    since = 0
    for position, events in _parsed(path):
        for event, element in events:
            if not wanted_open:
                since = position
            if event == "start":
                element.tag = tag = element.tag.rpartition("}")[2]
                ancestors.append(element)
                if len(ancestors) > MAX_DEPTH:
                    raise InputError.at(
                        path, None, f"elements nest over {MAX_DEPTH} deep, which is the limit."
                    )
                if tag in tags:
                    wanted_open += 1
                elif tag in opening:
                    yield Element(tag, element.attrib)
                continue
            ancestors.pop()
            if element.tag in tags:
                wanted_open -= 1
                yield element
            if ancestors and not wanted_open:
                ancestors[-1].remove(element)
        if position - since > MAX_ELEMENT_BYTES:
            limit = f"{MAX_ELEMENT_BYTES // 10**6} MB"
            raise InputError.at(
                path, None, f"one element holds over {limit}, which is the limit. Split it up."
            )


def check_xml(path: StrPath) -> None:
    """Raise unless the whole file is well-formed XML that is safe to hand to another library's parser."""
    for _ in xml_elements(path, ()):
        pass


def _parsed(path: StrPath) -> Iterator[tuple[int, list[tuple[str, Element]]]]:
    """The bytes read so far, and the events of the latest chunk."""
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    prolog = _Prolog(path)
    position = 0
    with open_binary(path) as file:
        while True:
            chunk = file.read(_CHUNK)
            position += len(chunk)
            try:
                prolog.check(chunk)
                if chunk:
                    parser.feed(chunk)
                else:
                    parser.close()
                events = list(parser.read_events())
            except ParseError as error:
                problem = (
                    f"not well-formed XML ({expat.ErrorString(error.code)}). Mend it, or export it again."
                )
                raise InputError.at(path, error.position[0], problem) from None
            except InputError:
                raise
            except (LookupError, ValueError) as error:
                raise InputError.at(
                    path, 1, f"its encoding cannot be read ({error}). Save it as UTF-8."
                ) from None
            yield position, cast(list[tuple[str, Element]], events)
            if not chunk:
                return


class _Prolog:
    """Reads ahead of the real parser as far as the root element, after which nothing can be declared."""

    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._namespaces: dict[str, str] = {}
        self._over = False
        self._parser = expat.ParserCreate()
        self._parser.EntityDeclHandler = self._entity
        self._parser.AttlistDeclHandler = self._attribute
        self._parser.StartElementHandler = self._root

    def check(self, chunk: bytes) -> None:
        if not self._over:
            # The real parser reports the same faults of syntax.
            with suppress(expat.ExpatError):
                self._parser.Parse(chunk, not chunk)

    def _root(self, *_: object) -> None:
        self._over = True

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise self._refusal(f"the external entity {name!r}")
        text = _LEADING_ENTITY.sub(lambda used: self._namespaces.get(used[1], "&"), value)
        if is_parameter or len(text) > MAX_NAMESPACE or not _NAMESPACE.fullmatch(text):
            raise self._refusal(f"the entity {name!r}")
        self._namespaces.setdefault(name, text)

    def _attribute(self, element: str, name: str, kind: str, default: str | None, required: bool) -> None:
        # A default is copied into every element, so it expands just as an entity does.
        if default and len(default) > MAX_NAMESPACE:
            raise self._refusal(f"a long default for the attribute {name!r}")

    def _refusal(self, what: str) -> InputError:
        return InputError.at(
            self._path,
            self._parser.CurrentLineNumber,
            f"refused, as it declares {what}. Entities can fill the memory or read other files, so lexent "
            "accepts only those that abbreviate a namespace. Write the text out in place.",
        )
