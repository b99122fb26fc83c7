"""Reading an RDF file of any syntax into rdflib, without touching the network."""

import codecs
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast
from urllib.parse import quote
from xml.sax import SAXException

import pyoxigraph
from pyoxigraph import RdfFormat
from rdflib import BNode, Graph, Literal, URIRef
from rdflib.exceptions import ParserError
from rdflib.term import Node

from ..errors import InputError
from ..progress import Progress
from ..text.files import open_binary, plain_suffix
from ..text.xml import MAX_DEPTH, check_xml, xml_elements

_XML_START = re.compile(rb"\xff\xfe|\xfe\xff|(\xef\xbb\xbf)?\s*<([?!]|[\w:.-]+\s)")
# TriG includes Turtle and N-Triples, and so reads every other file.
_SYNTAXES = {".nq": RdfFormat.N_QUADS, ".jsonld": RdfFormat.JSON_LD, ".json": RdfFormat.JSON_LD}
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
    """A file that refuses deeply nested triple terms, which would overflow the parser's stack."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path, self._depth = file, path, 0

    def read(self, size: int = -1) -> bytes:
        chunk = self._file.read(size)
        if self._depth or b"<<(" in chunk:
            for bracket in re.findall(rb"<<\(|\)>>", chunk):
                self._depth = max(0, self._depth + (1 if bracket == b"<<(" else -1))
                if self._depth > MAX_DEPTH:
                    raise InputError.at(
                        self._path, None, f"triple terms nest over {MAX_DEPTH} deep, which is the limit."
                    )
        return chunk


def statements(path: Path) -> Iterator[pyoxigraph.Quad]:
    """Stream a file that is not XML. Oxigraph parses it, since rdflib would fetch a JSON-LD context."""
    syntax = _SYNTAXES.get(plain_suffix(path), RdfFormat.TRIG)
    with open_binary(path) as file:
        if file.peek(3).startswith(codecs.BOM_UTF8):  # type: ignore[attr-defined]
            file.read(3)
        try:
            yield from pyoxigraph.parse(
                cast(BinaryIO, _Shallow(file, path)), syntax, base_iri=base_iri(path), lenient=True
            )
        except (SyntaxError, MemoryError) as error:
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


def read_graph(path: Path, progress: Progress) -> Graph:
    """The statements of every graph in a file."""
    graph = Graph(store="SimpleMemory")
    syntax = xml_syntax(path)
    if syntax == "owlxml":
        raise InputError.at(path, None, "this is OWL/XML, which is not RDF. Use: lexent load owl")
    if syntax is None:
        for quad in progress.track(statements(path), f"Parsing {path.name}", unit="statements"):
            graph.add((_node(quad.subject), _node(quad.predicate), _node(quad.object)))
        return graph
    with open_binary(path) as file, progress.task(f"Parsing {path.name}"):
        try:
            return graph.parse(file, format="xml", publicID=base_iri(path))
        except (ParserError, SAXException, ValueError, TypeError) as error:
            raise InputError.at(path, None, f"not valid RDF/XML ({error}). {_REMEDY}") from None


def _node(term: Any) -> Node:
    match term:
        case pyoxigraph.NamedNode():
            return URIRef(term.value)
        case pyoxigraph.Literal():
            return Literal(term.value, lang=term.language)
        case pyoxigraph.BlankNode():
            return BNode(term.value)
    return BNode()
