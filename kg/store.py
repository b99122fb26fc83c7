"""What the graph needs of a store, and the results of a query in the form that every store gives them."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import msgspec

SPARQL_JSON = "application/sparql-results+json"
N_TRIPLES = "application/n-triples"


class Cell(msgspec.Struct, gc=False):
    """One RDF term of a result."""

    value: str
    type: str = "literal"
    lang: str = msgspec.field(default="", name="xml:lang")
    datatype: str = ""


Row = Mapping[str, Cell]


class _Head(msgspec.Struct):
    vars: list[str] = []


class _Bindings(msgspec.Struct):
    bindings: list[dict[str, Cell]] = []


class Results(msgspec.Struct):
    """A document in the SPARQL results JSON format."""

    head: _Head = msgspec.field(default_factory=_Head)
    results: _Bindings = msgspec.field(default_factory=_Bindings)
    boolean: bool | None = None


def decode_results(body: bytes) -> Results:
    return msgspec.json.decode(body, type=Results)


class Answer(NamedTuple):
    """The serialised result of a user's query."""

    media_type: str
    body: bytes


class Store(Protocol):
    """One state of a graph. It may be used from several threads."""

    def select(self, query: str) -> list[dict[str, Cell]]:
        """Every row of one of lexent's own SELECT queries."""

    def answer(self, query: str, timeout: float, table_type: str, graph_type: str) -> Answer:
        """Run a user's query. SELECT and ASK come back as `table_type`, CONSTRUCT and DESCRIBE as `graph_type`."""
