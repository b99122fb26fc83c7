import json
import subprocess
from urllib.parse import urlencode

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed

from lexent.queries.binding import examples
from lexent.queries.prepared import Preparer, prepare

SELECT = "SELECT ?t { ?r lx:lhs/rdfs:label 'São Paulo'@en ; lx:rhs/rdfs:label ?t }"
CONSTRUCT = "CONSTRUCT { en:pond skos:broader ?t } WHERE { ?r lx:lhs en:pond ; lx:rhs ?t }"
TRIPLE = (
    rdflib.URIRef("urn:lexent:term:en:pond"),
    rdflib.SKOS.broader,
    rdflib.URIRef("urn:lexent:term:en:lake"),
)
RESULTS = "application/sparql-results+"


@pytest.fixture
def ask(http, url):
    def request(query, accept=None, **parameters):
        headers = {"Accept": accept} if accept else {}
        return http.request("GET", f"{url}/sparql", fields={"query": query, **parameters}, headers=headers)

    return request


@pytest.mark.parametrize(("method", "form"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)])
def test_sparqlwrapper(url, method, form):
    def run(query, format):
        client = SPARQLWrapper(f"{url}/sparql", returnFormat=format)
        client.setMethod(method)
        client.setRequestMethod(form)
        client.setQuery(query)
        return client.queryAndConvert()

    assert run(SELECT, JSON)["results"]["bindings"] == [
        {"t": {"type": "literal", "value": "city", "xml:lang": "en"}}
    ]
    assert run(SELECT, CSV) == b"t\r\ncity\r\n"
    assert run("ASK { en:lake a lx:Term }", XML).getElementsByTagName("boolean")[0].firstChild.data == "true"
    with pytest.raises(QueryBadFormed, match="error at 1:"):
        run("SELECT ?x {", JSON)


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflibs_store(url, method):
    graph = rdflib.Graph(SPARQLStore(f"{url}/sparql", method=method))
    assert graph.value(TRIPLE[0], rdflib.RDFS.label) == rdflib.Literal("pond", "en")
    assert [str(row.t) for row in graph.query(SELECT)] == ["city"]
    assert list(graph.query(CONSTRUCT)) == [TRIPLE]


@pytest.mark.parametrize(
    "options",
    [
        ["-G", "--data-urlencode", f"query={SELECT}"],
        ["--data-urlencode", f"query={SELECT}"],
        ["-H", "Content-Type: application/sparql-query; charset=UTF-8", "--data-binary", SELECT],
    ],
)
def test_curl(url, program, options):
    command = [program("curl", "curl"), "-sf", "--noproxy", "*", f"{url}/sparql", *options]
    assert json.loads(subprocess.check_output(command))["results"]["bindings"][0]["t"]["value"] == "city"


@pytest.mark.parametrize(
    ("accept", "table", "graph"),
    [
        (None, f"{RESULTS}json", "text/turtle"),
        ("*/*", f"{RESULTS}json", "text/turtle"),
        (f"{RESULTS}json,text/turtle", f"{RESULTS}json", "text/turtle"),
        (
            f"{RESULTS}json;q=0.2, text/csv;q=0.9, application/n-triples;q=0.1",
            "text/csv",
            "application/n-triples",
        ),
        (f"*/*, {RESULTS}json;q=0, text/turtle;q=0", f"{RESULTS}xml", "application/n-triples"),
        ("text/*", "text/csv", "text/turtle"),
        ("Application/JSON; charset=utf-8", "application/json", "application/json"),
        ("text/html, image/gif, *; q=.2", f"{RESULTS}json", "text/turtle"),
        ("text/turtle", None, "text/turtle"),
        ("text/csv", "text/csv", None),
        ("image/png", None, None),
    ],
)
def test_negotiation(ask, accept, table, graph):
    for query, expected in (SELECT, table), (CONSTRUCT, graph):
        response = ask(query, accept)
        assert response.status == (200 if expected else 406)
        if expected:
            assert response.headers["Content-Type"].partition(";")[0] == expected
            assert response.headers["Vary"] == "Accept"


@pytest.mark.parametrize(
    "kind", ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"]
)
@pytest.mark.filterwarnings("ignore:ConjunctiveGraph")
def test_each_graph_format_parses(ask, kind):
    assert list(rdflib.Graph().parse(data=ask(CONSTRUCT, kind).data, format=kind)) == [TRIPLE]


def test_service_description(http, url):
    described = rdflib.Graph().parse(f"{url}/sparql")
    sd = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")
    service = described.value(None, rdflib.RDF.type, sd.Service)
    assert described.value(service, sd.endpoint) == rdflib.URIRef(f"{url}/sparql")
    assert list(described.objects(service, sd.supportedLanguage)) == [sd.SPARQL11Query]
    assert list(described.objects(None, rdflib.VOID.subset)) == [rdflib.URIRef("urn:lexent:resource:mine")]
    assert (
        http.request("GET", f"{url}/sparql", headers={"Accept": "text/html"}).headers["Location"] == "console"
    )


@pytest.mark.parametrize(
    ("method", "search", "kind", "body", "status", "message"),
    [
        ("GET", "query=ASK{}&query=ASK{}", None, None, 400, "exactly one"),
        ("GET", "query=", None, None, 400, "does not parse"),
        ("GET", "query=ASK{}%ff", None, None, 400, "UTF-8"),
        ("GET", "query=ASK{}&timeout=soon", None, None, 400, "seconds"),
        ("GET", "query=ASK{}&timeout=nan", None, None, 400, "seconds"),
        ("GET", "query=ASK{}&default-graph-uri=urn:x", None, None, 400, "one dataset"),
        ("GET", f"query=ASK{'{' * 101}{'}' * 101}", None, None, 400, "limit of 100"),
        ("POST", "", "application/x-www-form-urlencoded", "", 400, "exactly one"),
        ("POST", "", "application/x-www-form-urlencoded", "update=CLEAR+ALL", 400, "Updates"),
        ("POST", "", "application/sparql-update", "CLEAR ALL", 400, "Updates"),
        ("POST", "", "application/sparql-query", "CLEAR ALL", 400, "Updates"),
        ("POST", "", "text/plain", "ASK {}", 415, "application/sparql-query"),
        pytest.param("POST", "", "application/sparql-query", " " * 1_000_001, 400, "1,000,000", id="long"),
        ("PUT", "query=ASK{}", None, None, 405, "Not Allowed"),
    ],
)
def test_bad_requests(http, url, method, search, kind, body, status, message):
    response = http.request(
        method, f"{url}/sparql?{search}", body=body, headers={"Content-Type": kind} if kind else {}
    )
    assert (response.status, response.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")
    assert message in response.data.decode()


def test_nothing_makes_the_service_call_out(ask, plain_store):
    with plain_store() as bystander:
        there, start = f"<{bystander.url}>", f"PREFIX x: <{bystander.url[:-1]}> SELECT * "
        for clause in (
            f"SERVICE {there}",
            f"sErViCe SILENT{there}",
            f"SERVICE#\n{there}",
            "servicex:l",
            f"\\u0053ERVICE {there}",
            f"BIND({there} AS ?e) SERVICE ?e",
        ):
            response = ask(f"{start} {{ {clause} {{ ?s ?p ?o }} }}")
            assert response.status == 400, clause
            assert b"SERVICE is not accepted" in response.data or clause == "servicex:l"
        assert ask(f"ASK FROM {there} FROM NAMED {there} {{ ?s ?p ?o }}").json()["boolean"] is False
        assert ask(f"LOAD {there}").status == 400
        assert bystander.requests == []
    assert ask('ASK { ?term rdfs:label "customer service"@en }').json()["boolean"] is True


@pytest.mark.parametrize("shape", ["<urn:lexent:term:en:{}>", "en:{} ", '[ rdfs:label "{}"@en ]'])
def test_queries_of_one_shape_keep_their_own_terms(ask, shape):
    def right_sides(term):
        query = f"SELECT ?t {{ ?r lx:relation lx:hypo ; lx:rhs/rdfs:label ?t ; lx:lhs {shape.format(term)} }}"
        return ask(query, "text/csv").data.decode().split()[1:]

    assert [right_sides(term) for term in ("lake", "pond", "absent", "dog")] == [
        ["water"],
        ["lake"],
        [],
        ["animal"],
    ]


def test_a_bad_term_in_a_known_shape_is_a_syntax_error(http, url):
    statuses = [
        http.request(
            "GET", f"{url}/sparql?{urlencode({'query': f'ASK {{ <urn:lexent:term:en:{term}> ?p ?o }}'})}"
        ).status
        for term in ("lake", "la%ke", "lake")
    ]
    assert statuses == [200, 400, 200]


@pytest.mark.parametrize(
    "query",
    [
        *examples().values(),
        'SELECT * { ?t rdfs:label ?l FILTER(?l = "hot dog"@en || ?l = "a"@pt) } # en:lake "x"@en',
        'SELECT * { ?r lx:rhs ?t FILTER(?t IN ( en:a , <urn:lexent:term:en:b.c> )) BIND(" en:x " AS ?y) }',
        'SELECT * { VALUES ?v { "x"true"@en" } }',
        'ASK { ?t rdfs:label "lexentblank0x"@en , "lake"@en }',
    ],
)
def test_a_remembered_shape_gives_the_text_that_preparing_anew_does(query):
    remembering = Preparer(["en"])
    for asked in query, query.replace("lake", "pond"):
        assert remembering(asked) == prepare(asked, ["en"])
