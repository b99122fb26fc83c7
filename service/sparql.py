"""The query operation of the SPARQL 1.1 Protocol, and the endpoint's service description."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import parse_qs

import mimeparse
import pyoxigraph as ox
from fastapi import APIRouter, HTTPException, Request
from starlette.responses import RedirectResponse, Response

from ..errors import InputError
from ..kg import sparql_results
from ..kg.store import N_TRIPLES, SPARQL_JSON
from ..kg.triples import resource_node
from ..ontology.vocabulary import LX, PREFIXES
from .work import Work

_XML, _TURTLE, _FORM = "application/sparql-results+xml", "text/turtle", "application/x-www-form-urlencoded"
_DIRECT = "application/sparql-query"

#: What a client may ask for, the most preferred first, and the format that it then gets.
_TABLES = {
    **{name: name for name in (SPARQL_JSON, _XML, "text/csv", "text/tab-separated-values")},
    "application/json": SPARQL_JSON,
    "application/xml": _XML,
}
_GRAPHS = {
    **{name: name for name in (_TURTLE, N_TRIPLES, "application/rdf+xml", "application/ld+json")},
    "application/json": "application/ld+json",
    "application/xml": "application/rdf+xml",
    "application/turtle": _TURTLE,
    "text/n3": _TURTLE,
    "text/plain": N_TRIPLES,
}
_MAX_PARAMETERS = 100
_NO_UPDATES = "Updates are not accepted. Change the graph with lexent load and remove."
_DOCUMENTED = {
    "parameters": [
        {"name": name, "in": "query", "description": text, "schema": {"type": kind}}
        for name, kind, text in (
            (
                "query",
                "string",
                "A SELECT, ASK, CONSTRUCT or DESCRIBE query. Without one: the service description.",
            ),
            ("timeout", "number", "Seconds, if fewer than the service's limit."),
        )
    ]
}


def routes(work: Work) -> APIRouter:
    router = APIRouter(tags=["SPARQL"])

    @router.api_route("/sparql", methods=["POST", "HEAD"], include_in_schema=False)
    @router.get("/sparql", openapi_extra=_DOCUMENTED, response_class=Response, summary="Run a SPARQL query")
    async def sparql(request: Request) -> Response:
        """The SPARQL 1.1 Protocol, by GET or by either form of POST. `Accept` chooses the result's format."""
        return await respond(work, request)

    return router


async def respond(work: Work, request: Request) -> Response:
    given, accept = await _parameters(request), ",".join(request.headers.getlist("accept"))
    tables, graphs = _negotiated(accept)
    if request.method != "POST" and not given:
        if accept.startswith("text/html"):
            return RedirectResponse("console", 303, {"Vary": "Accept"})
        return await work.lookups.run(lambda: _description(work, str(request.url), graphs))
    query, timeout = _query(given), _timeout(given, work.timeout)
    if not (tables or graphs):
        raise _unacceptable(_TABLES | _GRAPHS)
    types = _TABLES[tables or SPARQL_JSON], _GRAPHS[graphs or _TURTLE]
    answer = await work.queries.run(
        lambda: sparql_results.answer(work.workspace.reader().store, query, timeout, *types)
    )
    if answer.media_type in _TABLES:
        return _response(answer.body, tables, _TABLES)
    return _response(answer.body, graphs, _GRAPHS)


async def _parameters(request: Request) -> dict[str, list[str]]:
    encoded, direct = request.scope["query_string"], None
    if request.method == "POST":
        kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if kind == "application/sparql-update":
            raise InputError(_NO_UPDATES)
        if kind not in (_FORM, _DIRECT):
            raise HTTPException(415, f"Send a query as {_DIRECT}, or as the field 'query' of {_FORM}.")
        body = await request.body()
        encoded, direct = (encoded + b"&" + body, None) if kind == _FORM else (encoded, body)
    try:
        given = parse_qs(encoded.decode(), True, errors="strict", max_num_fields=_MAX_PARAMETERS)
        if direct is not None:
            given.setdefault("query", []).append(direct.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("The request is not in UTF-8.") from None
    except ValueError:
        raise InputError(f"The request has more than the limit of {_MAX_PARAMETERS} parameters.") from None
    return given


def _query(given: Mapping[str, list[str]]) -> str:
    if "update" in given:
        raise InputError(_NO_UPDATES)
    if any(given.get("default-graph-uri", ())) or any(given.get("named-graph-uri", ())):
        raise InputError(
            "This service has one dataset, with everything in its default graph. "
            "Leave out default-graph-uri and named-graph-uri."
        )
    if len(given.get("query", ())) != 1:
        raise InputError("Send exactly one parameter named query.")
    return given["query"][0]


def _timeout(given: Mapping[str, list[str]], limit: float) -> float:
    try:
        return min(float(given.get("timeout", [""])[-1] or limit), limit)
    except ValueError:
        raise InputError("The parameter timeout takes a number of seconds.") from None


@lru_cache(64)
def _negotiated(accept: str) -> tuple[str, str]:
    """The best type for a table and for a graph. One is empty if the client accepts none."""
    accept = re.sub(r";\s*charset=[^;,]*", "", accept.lower())
    try:
        # mimeparse breaks a tie in favour of the last.
        tables, graphs = (
            mimeparse.best_match([*kinds][::-1], accept or "*/*") for kinds in (_TABLES, _GRAPHS)
        )
    except ValueError:
        raise InputError("The Accept header is not a list of media types.") from None
    return tables, graphs


def _unacceptable(offered: Mapping[str, str]) -> HTTPException:
    return HTTPException(406, f"Accept one of: {', '.join(dict.fromkeys(offered.values()))}.")


def _response(body: bytes, media_type: str, offered: Mapping[str, str]) -> Response:
    if not media_type:
        raise _unacceptable(offered)
    return Response(body, headers={"Vary": "Accept"}, media_type=media_type)


def _description(work: Work, url: str, media_type: str) -> Response:
    results = "JSON", "XML", "CSV", "TSV"
    formats = [*(f"SPARQL_Results_{name}" for name in results), "Turtle", "N-Triples", "RDF_XML", "JSON-LD"]
    subsets = "".join(f"; void:subset {resource_node(one.name)}" for one in work.workspace.resources())
    prefixes = {
        "sd": "http://www.w3.org/ns/sparql-service-description#",
        "formats": "http://www.w3.org/ns/formats/",
        "void": PREFIXES["void"],
    }
    turtle = "".join(f"PREFIX {name}: <{iri}>\n" for name, iri in prefixes.items()) + (
        "[] a sd:Service; sd:endpoint <>; sd:supportedLanguage sd:SPARQL11Query;"
        f" sd:resultFormat {', '.join(f'formats:{name}' for name in formats)};"
        " sd:defaultDataset [ a sd:Dataset;"
        f" sd:defaultGraph [ a sd:Graph, void:Dataset; void:vocabulary <{LX}> {subsets} ] ] ."
    )
    triples = ox.parse(turtle, ox.RdfFormat.TURTLE, base_iri=url.partition("?")[0])
    rdf_format = ox.RdfFormat.from_media_type(_GRAPHS[media_type or _TURTLE])
    return _response(ox.serialize(triples, format=rdf_format, prefixes=prefixes) or b"", media_type, _GRAPHS)
