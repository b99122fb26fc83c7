"""What every store must do: the embedded one, our own service, Virtuoso, and one that cuts results silently."""

import csv
import socket
import subprocess
import time
from contextlib import ExitStack

import pytest
import rdflib
from rdflib.compare import isomorphic

import lexent
from lexent.kg import remote, remote_writer, sparql_results, writer
from lexent.kg.store import N_TRIPLES, SPARQL_JSON
from lexent.progress import SILENT
from lexent.queries.binding import examples

ODD = ["null", "007", "C++", "Mills, Erland", '5" disk', "São Paulo", "a\\b", 'x" } DROP ALL #', "<script>"]
ODD += ["=1+1", "\\u0041", "水", "😀", "it's", "service", "Turkey", "turkey"]
#: More rules for one right side than Virtuoso gives at once, as Debian configures it.
CAP, MANY = 10_000, 10_050
SENSES = lexent.SensePair("lake.n.01", "water.n.02"), lexent.SensePair("water.n.02", "thing.n.01")
GLOSSES = {"lake.n.01": "inland water", "water.n.02": 'a "body" of\nwater', "thing.n.01": "an entity"}
RESOURCES = {
    "senses": [
        lexent.Rule("lake", "water", "hypo", "n", senses=SENSES[:1]),
        lexent.Rule("water", "thing", "hypo", "n", senses=SENSES[1:]),
        lexent.Rule("pond", "lake", "hypo", "n"),
        lexent.Rule("hot dog", "food", "hypo", "n"),
        lexent.Rule("mammal", "placental", "hyper", "n"),
        lexent.Rule("lago", "água", "hypo", "n", "pt"),
    ],
    "again": [
        lexent.Rule("lake", "water", "hypo", "n", senses=SENSES[:1], prior=0.5),
        lexent.Rule("H2O", "water", "syn", prior=0.25),
    ],
    "odd": [lexent.Rule(term, "oddity", "hypo") for term in ODD],
    "many": [lexent.Rule(f"w{number}", "hub", "hypo") for number in range(MANY)],
}

VIRTUOSO_INI = """
[Database]
DatabaseFile = v.db
ErrorLogFile = v.log
LockFile = v.lck
TransactionFile = v.trx
xa_persistent_file = v.pxa
TempStorage = TempDatabase
[TempDatabase]
DatabaseFile = t.db
TransactionFile = t.trx
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
NumberOfBuffers = 20000
MaxDirtyBuffers = 15000
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 10
[SPARQL]
ResultSetMaxRows = {cap}
"""


def put(workspace, name, rules):
    source = lexent.Source(rules, glosses=GLOSSES)
    writer.put(workspace.graph_folder, source, lexent.Resource(name=name), SILENT)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with lexent.open(tmp_path_factory.mktemp("contract")) as workspace:
        for name, rules in RESOURCES.items():
            put(workspace, name, rules)
        yield workspace


@pytest.fixture(scope="module")
def virtuoso(program, tmp_path_factory):
    """The address of a new Virtuoso, with its default administrator's credentials in the environment."""
    command, folder = program("virtuoso-t", "virtuoso-opensource-7-bin"), tmp_path_factory.mktemp("virtuoso")
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
        sql, http = one.getsockname()[1], two.getsockname()[1]
    (folder / "virtuoso.ini").write_text(VIRTUOSO_INI.format(sql=sql, http=http, cap=CAP))
    log, deadline = folder / "out.log", time.monotonic() + 300
    with log.open("w") as out, pytest.MonkeyPatch.context() as environment:
        environment.setenv("LEXENT_ENDPOINT_USER", "dba")
        environment.setenv("LEXENT_ENDPOINT_PASSWORD", "dba")
        server = subprocess.Popen([command, "+foreground"], cwd=folder, stdout=out, stderr=out)
        try:
            while "Server online" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{http}"
        finally:
            server.kill()
            server.wait()


@pytest.fixture(scope="module", params=["embedded", "service", "silent", "virtuoso"])
def graph(request, local, serving, plain_store):
    with ExitStack() as stack:
        url = None
        if request.param == "service":
            url = f"{stack.enter_context(serving(local))}/sparql"
        elif request.param == "silent":
            local.push(url := stack.enter_context(plain_store(cap=CAP)).url)
        elif request.param == "virtuoso":
            url = f"{request.getfixturevalue('virtuoso')}/sparql"
            local.push(url, update_url=f"{url}-auth")
        yield stack.enter_context(lexent.open(local.home, endpoint=url))


def test_resources_keep_their_descriptions(graph, local):
    assert {one.name: one.size for one in graph.resources()} == {k: len(v) for k, v in RESOURCES.items()}
    assert graph.resources() == local.resources()


def test_a_term_that_two_resources_share_gives_each_rule_once(graph, local):
    found = graph.rules("water")
    assert sorted((rule.lhs, rule.resource) for rule in found) == [
        ("H2O", "again"),
        ("lake", "again"),
        ("lake", "senses"),
    ]
    assert found == local.rules("water")


def test_filters(graph):
    def sides(**filters):
        return sorted(rule.lhs for rule in graph.rules("water", **filters))

    assert sides(relation="syn") == sides(context="downward") == ["H2O"]
    assert sides(resource="senses") == ["lake"]
    assert sides(resource="again:min-prior=0.4") == ["lake"]
    assert sides(resource="senses", depth=2) == ["lake", "pond"]
    assert [rule.lhs for rule in graph.rules("água", lang="pt")] == ["lago"]


def test_terms_stay_as_typed(graph):
    assert sorted(rule.lhs for rule in graph.rules("oddity")) == sorted(ODD)
    assert graph.entries(ODD) == {term: [term] for term in ODD}
    assert sorted(rule.lhs for rule in graph.rules(lhs=ODD)) == sorted(ODD)
    assert graph.entries(["são paulo", "LAKE", "absent"]) == {
        "são paulo": ["São Paulo"],
        "LAKE": ["lake"],
        "absent": [],
    }


def test_chains_and_glosses(graph):
    (chain,) = graph.describe_chains(graph.explain("lake", "thing", resource="senses"))
    assert chain["terms"] == ["lake", "water", "thing"]
    assert [step["gloss"] for step in chain["steps"]] == [GLOSSES["water.n.02"], "an entity"]


def test_rules_and_terms_are_whole_beyond_the_cap(graph):
    words = sorted(f"w{number}" for number in range(MANY))
    assert sorted(rule.lhs for rule in graph.rules("hub")) == words
    assert graph.terms(resource="many") == ["hub", *words]


def test_a_users_select_is_whole_beyond_the_cap_and_keeps_its_order(graph):
    rows = graph.sparql("SELECT ?t { ?r lx:rhs en:hub ; lx:lhs/rdfs:label ?t } ORDER BY DESC(?t)")
    assert [row["t"] for row in rows] == sorted((f"w{number}" for number in range(MANY)), reverse=True)


def test_a_users_select_keeps_its_repeats_and_its_limit(graph):
    query = "SELECT ?relation { ?r lx:rhs en:hub ; lx:relation ?relation }"
    assert graph.sparql(f"{query} LIMIT {CAP + 1}") == [{"relation": "urn:lexent:hypo"}] * (CAP + 1)
    assert len(graph.sparql(f"{query} LIMIT {CAP}")) == CAP


def test_a_users_construct_is_whole_beyond_the_cap(graph):
    rows = graph.sparql("CONSTRUCT { ?t skos:broader en:hub } WHERE { ?r lx:rhs en:hub ; lx:lhs ?t }")
    assert {row["subject"] for row in rows} == {f"urn:lexent:term:en:w{number}" for number in range(MANY)}


def test_shared_triples_count_once(graph):
    assert graph.sparql("SELECT (COUNT(*) AS ?n) { ?r lx:rhs en:water ; lx:lhs/rdfs:label ?t }") == [{"n": 3}]
    assert len(graph.sparql("SELECT ?d { sense:water.n.02 skos:definition ?d }")) == 1


@pytest.mark.parametrize(
    "query",
    [
        *examples().values(),
        "ASK { ?rule lx:lhs en:water ; lx:rhs en:lake }",
        "# add or drop\n# delete\nPREFIX en: <urn:lexent:term:pt:> SELECT * { en:lago rdfs:label ?label }",
        "SELECT ?r ?score { ?r lx:lhs en:pond OPTIONAL { ?r lx:score ?score } }",
        "SELECT ?from { ?from rdfs:label 'service'@en }",
        "SELECT ?yes { lx:syn lx:substitutable ?yes }",
        "CONSTRUCT WHERE { en:lake rdfs:label ?label }",
        "CONSTRUCT { en:lake a lx:Term } WHERE { ?r lx:lhs en:lake }",
        "CONSTRUCT { en:lake a lx:Term } WHERE { ?r lx:lhs en:absent }",
        "DESCRIBE en:lake sense:lake.n.01",
    ],
)
def test_users_queries_give_the_same_results(graph, local, query):
    def settled(result):
        return result if isinstance(result, bool) else sorted(result, key=repr)

    assert settled(graph.sparql(query)) == settled(local.sparql(query))


def test_standard_formats(graph):
    def answer(query, table=SPARQL_JSON, rdf=N_TRIPLES):
        return sparql_results.answer(graph.reader().store, query, 60, table, rdf).body.decode()

    select = "SELECT ?label { pt:lago rdfs:label ?label }"
    assert answer(select, "text/tab-separated-values") == '?label\n"lago"@pt\n'
    assert list(csv.reader(answer(select, "text/csv").splitlines())) == [["label"], ["lago"]]
    made = answer(
        "CONSTRUCT { [] lx:prior ?p } WHERE { ?r lx:resource res:again ; lx:prior ?p }", rdf="text/turtle"
    )
    expected = "[] <urn:lexent:prior> 0.5 . [] <urn:lexent:prior> 0.25 ."
    assert isomorphic(rdflib.Graph().parse(data=made), rdflib.Graph().parse(data=expected))


def test_updates_service_and_bad_syntax_are_refused(graph, plain_store):
    with plain_store() as bystander:
        refused = {
            "DELETE WHERE { ?s ?p ?o }": "Updates are not accepted",
            f"SELECT * {{ SERVICE <{bystander.url}> {{ ?s ?p ?o }} }}": "SERVICE is not accepted",
            "SELECT ?x {": "does not parse",
        }
        for query, message in refused.items():
            with pytest.raises(lexent.InputError, match=message):
                graph.sparql(query)
        assert bystander.requests == []
    assert len(graph.rules("water")) == 3


def test_validation_passes(graph):
    assert graph.validate("senses")[0].problems == []


def test_a_study_samples_the_same_items(graph, tmp_path):
    (texts := tmp_path / "texts.txt").write_text(
        "Lake pollution grows.\nWater pollution fell.\nA pond froze.\n"
    )
    with lexent.open(tmp_path / "studies", endpoint=graph.endpoint) as own:
        if not graph.endpoint:
            put(own, "senses", RESOURCES["senses"])
        own.corpus.add("tiny", texts, jobs=1)
        own.eval.sample("s", corpus="tiny", hypotheses=["water pollution"], resource="senses")
        items = [card.item for card in own.eval.desk("s", "a").cards()]
    assert sorted((item.text, item.intermediate) for item in items) == [
        ("Lake pollution grows.", "lake pollution"),
        ("Water pollution fell.", "water pollution"),
    ]


@pytest.mark.parametrize("kind", ["silent", "virtuoso"])
def test_a_push_replaces_and_removes_without_a_trace(kind, request, workspace, plain_store, monkeypatch):
    for module in remote, remote_writer:
        monkeypatch.setattr(module, "LEASE_SECONDS", 0)
    with plain_store(cap=3) as store:
        url = store.url if kind == "silent" else f"{request.getfixturevalue('virtuoso')}/sparql-auth"
        there = lexent.open(workspace.home, endpoint=url)

        def known(*words):
            return [word for word in words if there.sparql(f"ASK {{ en:{word} ?p ?o }}")]

        put(workspace, "first", [lexent.Rule("oak", "tree"), lexent.Rule("elm", "tree")])
        put(workspace, "second", [lexent.Rule("oak", "wood")])
        assert [one.outcome for one in workspace.push(url)] == ["added", "added"]
        put(workspace, "first", [lexent.Rule("ash", "tree")])
        assert [one.outcome for one in workspace.push(url)] == ["replaced", "unchanged"]
        assert [rule.lhs for rule in there.rules("tree")] == ["ash"]
        assert known("ash", "elm", "oak") == ["ash", "oak"]
        assert there.sparql("ASK { GRAPH res:second { ?rule lx:rhs en:wood } }")
        for name in "first", "second":
            workspace.unpush(url, name)
        assert known("ash", "oak", "tree") == []
        assert not {"first", "second"} & {one.name for one in there.resources()}
