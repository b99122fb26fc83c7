import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from lexent import InputError, QueryTimeoutError
from lexent.queries.binding import examples

ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"


@pytest.fixture
def graph(workspace, load_rules):
    load_rules("lhs,rhs,relation,prior\nlake,water,hypo,0.5\nservice,help,syn,1\n")
    return workspace


def test_the_four_forms_give_plain_values(graph):
    query = "SELECT ?lhs ?prior ?score { ?r lx:rhs en:water ; lx:lhs/rdfs:label ?lhs ; lx:prior ?prior }"
    assert graph.sparql(query) == [{"lhs": "lake", "prior": 0.5, "score": None}]
    assert graph.sparql("ASK { ?r lx:rhs en:water }") is True
    assert graph.sparql("ASK { ?r lx:rhs en:lake }") is False
    assert graph.sparql("CONSTRUCT { ?t lx:n 1 } { ?r lx:rhs en:water ; lx:lhs ?t }") == [
        {"subject": "urn:lexent:term:en:lake", "predicate": "urn:lexent:n", "object": 1}
    ]
    assert "lake" in {row["object"] for row in graph.sparql("DESCRIBE en:lake")}


def test_rules_are_ontolex_relations_by_the_axioms(graph):
    query = """ASK { ?r lx:rhs en:water ; a/rdfs:subClassOf vartrans:LexicoSemanticRelation .
               lx:lhs rdfs:subPropertyOf vartrans:source . en:lake a/rdfs:subClassOf ontolex:LexicalEntry }"""
    assert graph.sparql(query) is True


def test_a_query_past_its_timeout_is_killed_and_the_next_works(graph):
    with pytest.raises(QueryTimeoutError, match=r"0\.3 s"):
        graph.sparql(ENDLESS, timeout=0.3)
    assert graph.sparql("ASK {}") is True


@pytest.mark.parametrize(
    "spelling",
    [
        "SERVICE <URL> { ?s ?p ?o }",
        "sErViCe SILENT <URL> { ?s ?p ?o }",
        "servicex:s{?s ?p ?o}",
        "?a ?b ?c.SERVICE#\n<URL>{?s ?p ?o}",
        "FILTER EXISTS { SERVICE x:s { ?s ?p ?o } }",
        "VALUES ?u { <URL> } SERVICE?u{?s ?p ?o}",
        "\\u0053ERV\\U00000049CE <URL> { ?s ?p ?o }",
        "FILTER(1<2)SERVICE#>\n<URL>{?s ?p ?o}",
    ],
)
def test_service_is_refused_before_anything_is_sent(graph, spelling):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        with pytest.raises(InputError, match=r"SERVICE is not accepted|does not parse"):
            graph.sparql(f"PREFIX x: <{url}> ASK {{ {spelling.replace('URL', url)} }}", timeout=5)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_word_service_is_an_ordinary_term(graph):
    query = 'SELECT ?service { ?service rdfs:label "service"@en . ?r lx:lhs en:service } # SERVICE'
    assert graph.sparql(query) == [{"service": "urn:lexent:term:en:service"}]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DROP ALL", "Updates are not accepted"),
        ("PREFIX x: <urn:x> INSERT DATA { x:a x:b x:c }", "Updates are not accepted"),
        ("SELEC ?x { ?x ?p ?o }", "one of the words SELECT"),
        ("SELECT ?x WHERE { ?x", "does not parse: error at 1:"),
        ("ASK { ?s foo:x ?o }", "1:15: a prefix is not declared.*lx, "),
        ("ASK { ?s lx:lhs water }", "expected a name, as in .* or text in quotes.$"),
        ("SELECT * " + "{" * 5000 + "}" * 5000, "limit of 100"),
        ("ASK {} #" + "x" * 1_000_000, "limit of 1,000,000"),
        ("ASK { ?s ?p '\udc80' }", "not valid Unicode"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_queries_get_a_clear_refusal(graph, query, message):
    with pytest.raises(InputError, match=message):
        graph.sparql(query)
    assert len(graph.rules()) == 2


def test_sixteen_first_queries_at_once_agree(graph):
    def ask(number):
        return [rule.lhs for rule in graph.rules("Waters")], number % 4 or graph.sparql(
            "ASK { en:lake a lx:Term }"
        )

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ask, range(16))) == [(["lake"], number % 4 or True) for number in range(16)]


@pytest.mark.parametrize("name", examples())
def test_each_example_finds_something(wordnet_workspace, name):
    assert wordnet_workspace.sparql(examples()[name])
