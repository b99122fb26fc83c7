"""A user's query on a remote store. Every form is asked as a SELECT, whose rows can be paged and counted."""

import re
from collections.abc import Callable, Iterator, Sequence

import msgspec
import pyoxigraph as ox

from ..errors import InputError
from ..ontology.vocabulary import PREFIXES, prefixes_in
from ..queries.binding import bind
from ..queries.tokens import Token
from .remote_rows import Parts, Rows, text
from .sparql_pool import WorkerPool
from .store import N_TRIPLES, SPARQL_JSON, Answer, Cell, decode_results

Select = Callable[[str], Rows]

_BLANK = "urn:lexent:blank:"
_BATCH = 100
_ESCAPE = "\\"
_CLAUSES = ("WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES")


def answer(
    select: Select, empty: WorkerPool, query: str, timeout: float, table_type: str, graph_type: str
) -> Answer:
    """`empty` runs the query on no data first, which refuses what the embedded store would, and names columns."""
    trial = empty.answer(query, timeout, SPARQL_JSON, N_TRIPLES)
    prologue, form, rest = _parts(query)
    if form == "SELECT":
        columns = decode_results(trial.body).head.vars
        rows = select(f"{prologue} SELECT {text(rest)}")
        bindings = [{name: _json(row[name]) for name in columns if name in row} for row in rows]
        return _table({"head": {"vars": columns}, "results": {"bindings": bindings}}, table_type)
    if form == "ASK":
        rows = select(f"{prologue} SELECT ?lexent_one WHERE {{ {{ {_select((), rest)} }} }} LIMIT 1")
        return _table({"head": {}, "boolean": bool(rows)}, table_type)
    found = (_constructed if form == "CONSTRUCT" else _described)(select, prologue, rest)
    triples = dict.fromkeys(ox.Triple(_unnamed(s), p, _unnamed(o)) for s, p, o in found)  # type: ignore[arg-type]
    rdf_format = ox.RdfFormat.from_media_type(graph_type)
    return Answer(graph_type, ox.serialize(triples, format=rdf_format, prefixes=PREFIXES) or b"")


def _parts(query: str) -> Parts:
    try:
        parts = Parts.of(query)
    except StopIteration:
        raise InputError("Put a space after the query's SELECT, ASK, CONSTRUCT or DESCRIBE.") from None
    # Some stores fetch the address in a FROM. The parser takes `FROMlx:x` for one too.
    declared = {
        leaf.text for leaf in parts.rest if leaf.text[:4].upper() == "FROM" and leaf.kind != "literal"
    }
    if any(
        name.upper() == "FROM" or f" {name.partition(':')[0]}: " not in parts.prologue for name in declared
    ):
        raise InputError(
            "FROM is not accepted on a remote graph: a query runs on the union of lexent's graphs. "
            "For one resource, use lx:resource res:NAME."
        )
    missing = (
        f"PREFIX {prefix}: <{iri}>"
        for prefix, iri in prefixes_in(query).items()
        if f" {prefix}: " not in parts.prologue
    )
    prologue = " ".join([parts.prologue, *missing])
    prefixes = dict(re.findall(r"(?i)PREFIX (\S*): <(\S*)>", prologue))
    return Parts(prologue, parts.form, [_portable(token, prefixes) for token in parts.rest])


def _portable(token: Token, prefixes: dict[str, str]) -> Token:
    """A token with its dotted names, such as `sense:lake.n.01`, as IRIs, since some stores misread them."""
    prefix, _, local = token.text.partition(":")
    if token.kind == "name" and "." in local and prefix in prefixes:
        return Token("iri", f"<{prefixes[prefix]}{local.replace(_ESCAPE, '')}>")
    return token._replace(inside=tuple(_portable(inner, prefixes) for inner in token.inside))


def _variables(tokens: Sequence[Token]) -> list[str]:
    leaves = (leaf for token in tokens for leaf in token.leaves())
    return sorted({leaf.text[1:] for leaf in leaves if leaf.kind == "variable"})


def _select(names: Sequence[str], pattern: Sequence[Token]) -> str:
    """A SELECT of some variables, or of a constant if there are none."""
    return f"SELECT {' '.join(f'?{name}' for name in names) or '(1 AS ?lexent_one)'} {text(pattern)}"


def _constructed(select: Select, prologue: str, rest: list[Token]) -> Iterator[ox.Triple]:
    template, pattern = (rest[0], rest[1:]) if rest[0].kind == "{" else (rest[1], rest)
    names = _variables([template])
    rows = select(f"{prologue} {_select(names, pattern)}")
    values = " ".join(
        f"({' '.join(str(_term(row[n])) if n in row else 'UNDEF' for n in names)})" for row in rows
    )
    columns = " ".join(f"?{name}" for name in names)
    return _construct(f"{prologue} CONSTRUCT {template} WHERE {{ VALUES ({columns}) {{ {values} }} }}")


def _described(select: Select, prologue: str, rest: list[Token]) -> Iterator[ox.Triple]:
    ends = (place for place, token in enumerate(rest) if token.kind == "{" or token.keyword in _CLAUSES)
    end = next(ends, len(rest))
    targets, pattern = rest[:end], rest[end:]
    named = " ".join(f"{token} a lx:Node ." for token in targets if token.kind in ("iri", "name"))
    nodes = {triple.subject for triple in _construct(f"{prologue} CONSTRUCT {{ {named} }} WHERE {{}}")}
    names = _variables(pattern if targets[0].keyword == "*" else targets)
    if names and any(token.kind == "{" for token in pattern):
        rows = select(f"{prologue} {_select(names, pattern)}")
        nodes |= {ox.NamedNode(cell.value) for row in rows for cell in row.values() if cell.type == "uri"}
    iris = sorted((node for node in nodes if isinstance(node, ox.NamedNode)), key=str)
    for start in range(0, len(iris), _BATCH):
        for row in select(bind("remote_describe", nodes=iris[start : start + _BATCH])):
            yield ox.Triple(_term(row["s"]), _term(row["p"]), _term(row["o"]))  # type: ignore[arg-type]


def _construct(query: str) -> Iterator[ox.Triple]:
    triples = ox.Store().query(query, prefixes=PREFIXES)
    assert isinstance(triples, ox.QueryTriples)
    return triples


def _term(cell: Cell) -> ox.NamedNode | ox.Literal:
    """A cell as a term. VALUES cannot hold a blank node, so one gets a name until `_unnamed` takes it off."""
    if cell.type in ("uri", "bnode"):
        return ox.NamedNode(cell.value if cell.type == "uri" else f"{_BLANK}b{cell.value.encode().hex()}")
    if cell.lang:
        return ox.Literal(cell.value, language=cell.lang)
    return ox.Literal(cell.value, datatype=ox.NamedNode(cell.datatype or f"{PREFIXES['xsd']}string"))


def _unnamed(term: object) -> object:
    if isinstance(term, ox.NamedNode) and term.value.startswith(_BLANK):
        return ox.BlankNode(term.value.removeprefix(_BLANK))
    return term


def _json(cell: Cell) -> dict[str, str]:
    if cell.type == "bnode":
        return {"type": "bnode", "value": f"b{cell.value.encode().hex()}"}
    extra = {"xml:lang": cell.lang} if cell.lang else {"datatype": cell.datatype} if cell.datatype else {}
    return {"type": "uri" if cell.type == "uri" else "literal", "value": cell.value, **extra}


def _table(document: object, media_type: str) -> Answer:
    body = msgspec.json.encode(document)
    if media_type != SPARQL_JSON:
        results = ox.parse_query_results(body, ox.QueryResultsFormat.JSON)
        body = results.serialize(format=ox.QueryResultsFormat.from_media_type(media_type)) or b""
    return Answer(media_type, body)
