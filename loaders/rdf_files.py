"""Reading an RDF file of any syntax into rdflib, without touching the network."""

import codecs
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO, Self, cast
from urllib.parse import quote
from xml.sax import SAXException

import pyoxigraph
from pyoxigraph import RdfFormat
from rdflib import BNode, Graph, Literal, URIRef
from rdflib.exceptions import ParserError
from rdflib.term import Node

from ..errors import InputError
from ..progress import Progress
from ..text.files import UTF8_ONLY, not_text, open_binary, plain_suffix, too_long
from ..text.xml import MAX_DEPTH, check_xml, xml_elements

MAX_IRI = 2000
"""The most characters in an IRI. A long prefix would be copied into every name that uses it."""
ALWAYS_READ = 10_000
"""So many statements are read from any file, however small."""

_XML_START = re.compile(rb"\xff\xfe<\0[?!]|\xfe\xff\0<\0[?!]|(\xef\xbb\xbf)?\s*<([?!]|[\w:.-]+\s)")
# TriG includes Turtle and N-Triples, and so reads every other file.
_SYNTAXES = {".nq": RdfFormat.N_QUADS, ".jsonld": RdfFormat.JSON_LD, ".json": RdfFormat.JSON_LD}
_JSON_NOT_BRACKETS = re.compile(rb'(?:"(?:[^"\\]++|\\.)*+"?|[^"\[\]{}]++)++', re.DOTALL)
_REMEDY = "Mend it, or save it as Turtle or RDF/XML."


def base_iri(path: Path) -> str:
    """The base of relative IRIs. It leaves out the folder, so that a file gives the same rules anywhere."""
    return f"file:///{quote(path.name, errors='replace')}"


def xml_syntax(path: Path) -> str | None:
    """`rdfxml` or `owlxml` for an XML file that is safe to parse, and None for a file that is not XML."""
    with open_binary(path) as file:
        if not _XML_START.match(file.read(1000)):
            return None
    check_xml(path)
    root = next(xml_elements(path, (), opening={"RDF", "Ontology"}), None)
    is_owl = (
        root is not None and root.tag == "Ontology" and not any("rdf-syntax" in key for key in root.attrib)
    )
    return "owlxml" if is_owl else "rdfxml"


class _Shallow:
    """A file that refuses deeply nested triple terms, which would overflow the parser's stack.

    Closing brackets are not counted, as they may stand in comments. Its user clears `unfinished` at each statement.
    """

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path, self._tail, self._opened = file, path, b"", 0
        self.unfinished = 0

    def read(self, size: int) -> bytes:
        # A short chunk cannot pass the limit with separate triple terms. Chunks grow with a long statement,
        # whose last token the parser scans again each time.
        chunk = self._file.read(min(size, 2048 + self.unfinished // 4))
        self._opened = (self._opened if self.unfinished else 0) + (self._tail + chunk).count(b"<<(")
        self._tail = chunk[-2:]
        self.unfinished += len(chunk)
        if self._opened > MAX_DEPTH:
            problem = f"triple terms nest over {MAX_DEPTH} deep, which is the limit."
            raise InputError.at(self._path, None, problem)
        return chunk


def _check_json_depth(path: Path) -> None:
    """The parser of JSON-LD copies an object once for each that encloses it."""
    with open_binary(path) as file:
        brackets = _JSON_NOT_BRACKETS.sub(b"", file.read())
    if any(depth > MAX_DEPTH for depth in accumulate(1 if byte in b"[{" else -1 for byte in brackets)):
        raise InputError.at(path, None, f"objects nest over {MAX_DEPTH} deep, which is the limit.")


def statements(path: Path) -> Iterator[pyoxigraph.Quad]:
    """Stream a file that is not XML. Oxigraph parses it, since rdflib would fetch a JSON-LD context."""
    syntax = _SYNTAXES.get(plain_suffix(path), RdfFormat.TRIG)
    if syntax == RdfFormat.JSON_LD:
        _check_json_depth(path)
    with open_binary(path) as file:
        start = cast(BufferedReader, file).peek(4)
        if b"\0" in start[:4]:
            raise not_text(path, UTF8_ONLY)
        if start.startswith(codecs.BOM_UTF8):
            file.read(3)
        source = _Shallow(file, path)
        try:
            for quad in pyoxigraph.parse(
                cast(BinaryIO, source), syntax, base_iri=base_iri(path), lenient=True
            ):
                source.unfinished = 0
                yield quad
        except MemoryError:
            # The parser's own limit on a token is about the same as ours on a line.
            raise too_long(path, None, "text or name") from None
        except SyntaxError as error:
            cause = re.sub(r"^Parser error [^:]*: ", "", getattr(error, "msg", str(error)))[:200]
            name = "Turtle" if syntax == RdfFormat.TRIG else syntax.name
            problem = f"not valid {name} ({cause}). {_REMEDY}"
            raise InputError.at(path, getattr(error, "lineno", None), problem) from None


@contextmanager
def using_rdflib(path: Path) -> Iterator[None]:
    """Name the file when rdflib rejects a term, and hush its warnings of odd IRIs and dates."""
    logger = logging.getLogger("rdflib.term")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError.at(path, None, f"not valid RDF ({error}). Mend it.") from error
    finally:
        logger.setLevel(level)


class _BoundedGraph(Graph):
    """Takes no more statements than its file has bytes. Each costs a kilobyte, and one bracket can make two."""

    def __init__(self, path: Path) -> None:
        super().__init__(store="SimpleMemory")
        self._path, self._room = path, max(path.stat().st_size, ALWAYS_READ)

    def add(self, triple: Any) -> Self:
        self._room -= 1
        if self._room < 0:
            problem = "it has more statements than bytes, which is the limit. If it is compressed, unpack it."
            raise InputError.at(self._path, None, problem)
        return super().add(triple)


def read_graph(path: Path, progress: Progress) -> Graph:
    """The statements of every graph in a file."""
    syntax, graph = xml_syntax(path), _BoundedGraph(path)
    if syntax == "owlxml":
        raise InputError.at(path, None, "this is OWL/XML, which is not RDF. Use: lexent load owl")
    if syntax is None:
        for quad in progress.track(statements(path), f"Parsing {path.name}", unit="statements"):
            graph.add((_node(quad.subject), _node(quad.predicate), _node(quad.object)))
        return graph
    with open_binary(path) as file, progress.task(f"Parsing {path.name}"):
        try:
            return graph.parse(file, format="xml", publicID=base_iri(path))
        except InputError:
            raise
        except (ParserError, SAXException, ValueError, TypeError) as error:
            raise InputError.at(path, None, f"not valid RDF/XML ({error}). {_REMEDY}") from None


def _node(term: Any) -> Node:
    match term:
        case pyoxigraph.NamedNode(iri) if len(iri) <= MAX_IRI:
            return URIRef(iri)
        case pyoxigraph.NamedNode(iri) if not iri.startswith("data:"):
            raise ValueError(f"the IRI {iri[:60]}... has over {MAX_IRI:,} characters, which is the limit")
        case pyoxigraph.Literal():
            return Literal(term.value, lang=term.language)
        case pyoxigraph.BlankNode():
            return BNode(term.value)
    return BNode()
