"""A user's query, from its text to plain Python values."""

import pyoxigraph as ox

from ..errors import InputError
from ..ontology.vocabulary import PREFIXES
from .store import N_TRIPLES, SPARQL_JSON, Answer, Cell, Store, decode_results

MAX_QUERY_LENGTH = 1_000_000
MAX_TIMEOUT = 7 * 24 * 3600

Value = str | int | float | bool | None
SparqlResult = bool | list[dict[str, Value]]

_XSD = PREFIXES["xsd"]
_BOOLEAN = f"{_XSD}boolean"
_NUMBERS = {f"{_XSD}integer": int, f"{_XSD}decimal": float, f"{_XSD}double": float, f"{_XSD}float": float}


def answer(store: Store, query: str, timeout: float, table_type: str, graph_type: str) -> Answer:
    """The serialised result of a query that is within the limits."""
    if len(query) > MAX_QUERY_LENGTH:
        raise InputError(f"The query is longer than the limit of {MAX_QUERY_LENGTH:,} characters.")
    if not 0 < timeout <= MAX_TIMEOUT:
        raise InputError(f"The timeout must be a number of seconds above 0 and up to a week, not {timeout}.")
    try:
        query.encode()
    except UnicodeEncodeError:
        raise InputError("The query is not valid Unicode. Check the encoding it came in.") from None
    return store.answer(query, timeout, table_type, graph_type)


def run(store: Store, query: str, timeout: float) -> SparqlResult:
    return plain(answer(store, query, timeout, SPARQL_JSON, N_TRIPLES))[1]


def plain(result: Answer) -> tuple[list[str], SparqlResult]:
    """The columns and values of an answer in SPARQL JSON or in RDF. An unbound variable is None."""
    if rdf_format := (result.media_type != SPARQL_JSON and ox.RdfFormat.from_media_type(result.media_type)):
        columns = ["subject", "predicate", "object"]
        quads = ox.parse(result.body, rdf_format)
        return columns, [{name: _value(_cell(getattr(quad, name))) for name in columns} for quad in quads]
    results = decode_results(result.body)
    if results.boolean is not None:
        return [], results.boolean
    columns = results.head.vars
    return columns, [{name: _value(row.get(name)) for name in columns} for row in results.results.bindings]


def _cell(term: ox.NamedNode | ox.BlankNode | ox.Literal) -> Cell:
    if isinstance(term, ox.Literal):
        return Cell(term.value, datatype=term.datatype.value)
    return Cell(term.value, "bnode" if isinstance(term, ox.BlankNode) else "uri")


def _value(cell: Cell | None) -> Value:
    if cell is None:
        return None
    if not cell.datatype:
        return f"_:{cell.value}" if cell.type == "bnode" else cell.value
    if cell.datatype == _BOOLEAN:
        return cell.value in ("true", "1")
    try:
        return _NUMBERS[cell.datatype](cell.value)  # type: ignore[no-any-return]
    except (KeyError, ValueError):
        return cell.value


def shortened(value: Value) -> Value:
    """An IRI as a prefixed name, where one of lexent's prefixes fits. Any other value is left as it is."""
    if isinstance(value, str) and value.startswith(("urn:", "http")):
        for prefix, iri in sorted(PREFIXES.items(), key=lambda item: -len(item[1])):
            if value.startswith(iri):
                return f"{prefix}:{value.removeprefix(iri)}"
    return value
