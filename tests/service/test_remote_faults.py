"""A remote graph when its server is slow, busy, guarded, changing or wrong."""

import json
import socket
import threading
from base64 import b64encode

import pyoxigraph as ox
import pytest

import lexent
from lexent.kg import remote, remote_http, remote_writer

TOKEN = "a-token-for-this-test"


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(remote_http, "_FIRST_PAUSE", 0)
    for module in remote, remote_writer:
        monkeypatch.setattr(module, "LEASE_SECONDS", 0)


@pytest.fixture
def store(served, plain_store):
    with plain_store(cap=25) as running:
        served.push(running.url)
        running.requests.clear()
        yield running


@pytest.fixture
def graph(store):
    return lexent.open(endpoint=store.url)


def test_commands_read_the_endpoint_and_refuse_to_write(cli, store, workspace):
    there = "--endpoint", store.url
    assert len(cli(*there, "rules", "--rhs", "crowd", "--format", "json").json) == 60
    assert cli(*there, "explain", "pond", "water", "--format", "json").json[0]["terms"] == [
        "pond",
        "lake",
        "water",
    ]
    assert cli(*there, "generality", "pair", "A dog barked.", "An animal barked.", "--format", "json").json[
        "generality"
    ]
    for command in ["load", "wordnet"], ["remove", "mine"], ["reindex"]:
        run = cli(*there, *command)
        assert run.code == 1 and "--endpoint only reads" in run.err
    assert not workspace.graph_folder.exists()


def test_the_push_command(cli, filled, plain_store):
    with plain_store() as store:
        assert "Loaded: mine" in cli("push", store.url, "--resource", "other").err
        runs = ["push", store.url], ["--endpoint", store.url, "push"], ["push", store.url, "--force"]
        assert [cli(*run, "--format", "json").json[0]["outcome"] for run in runs] == [
            "added",
            "unchanged",
            "replaced",
        ]
        assert cli("push", store.url, "--remove").code == 1
        assert [cli("push", store.url, "--remove", "--resource", "mine").code for _ in range(2)] == [0, 1]


def test_an_interrupted_push_publishes_nothing_and_can_be_repeated(served, plain_store):
    with plain_store() as store:
        store.intercept = lambda _, form: (
            "lexent:description>" in form.get("update", [""])[0] and (500, {}, b"Full")
        )
        with pytest.raises(lexent.EndpointError, match="status 500: Full"):
            served.push(store.url)
        assert lexent.open(endpoint=store.url).resources() == []
        store.intercept = lambda *_: None
        served.push(store.url)
        assert len(lexent.open(endpoint=store.url).rules("crowd")) == 60


def test_a_push_that_the_store_drops_fails(served, plain_store):
    with plain_store() as store:
        store.intercept = lambda _, form: "update" in form and (200, {}, b"")
        with pytest.raises(lexent.EndpointError, match="0 of the 70 rules"):
            served.push(store.url)


def test_a_reader_fails_rather_than_see_half_a_resource(graph, store):
    search = graph.search()
    graph.unpush(store.url, "mine")
    with pytest.raises(lexent.EndpointError, match="changed while"):
        search.about("rhs", ["water"])
    assert graph.resources() == []


def test_an_export_loaded_by_hand_is_read_from_any_graph(served, plain_store, tmp_path):
    served.export("turtle", path := tmp_path / "rules.ttl")
    for name in None, ox.NamedNode("urn:example:rules"):
        with plain_store() as store:
            store.store.load(path=path, to_graph=name)
            assert lexent.open(endpoint=store.url).rules("water") == served.rules("water")
    with plain_store() as store:
        for name in "urn:example:a", "urn:example:b":
            store.store.load(path=path, to_graph=ox.NamedNode(name))
        with pytest.raises(lexent.EndpointError, match="twice"):
            lexent.open(endpoint=store.url).resources()


def test_a_later_layout_is_refused(graph, store):
    store.store.update(
        "INSERT DATA { GRAPH <urn:lexent:ontology> { <urn:lexent:ontology> <urn:lexent:format> 2 } }"
    )
    with pytest.raises(lexent.StorageError, match="Upgrade lexent"):
        graph.resources()


def test_pages_that_overlap_are_an_error(graph, store):
    def same_page(_, form):
        return store.reply(form | {"query": [form["query"][0].replace("OFFSET 25", "OFFSET 0")]})

    store.intercept = same_page
    for read in graph.terms, lambda: graph.sparql("SELECT ?r { ?r lx:rhs en:crowd }"):
        with pytest.raises(lexent.EndpointError, match="at most 25 rows at a time, and this result's"):
            read()


def test_from_is_not_sent_on(graph, store, plain_store):
    with plain_store() as bystander:
        for clause in f"FROM <{bystander.url}>", f"from NAMED <{bystander.url}>", "FROMx:l":
            with pytest.raises(lexent.InputError, match="FROM is not accepted"):
                graph.sparql(f"PREFIX x: <{bystander.url[:-1]}> SELECT * {clause} {{ ?s ?p ?o }}")
        assert bystander.requests == [] and bystander.url[:-1] not in str(store.requests)


@pytest.mark.parametrize(
    "fault", [(503, {"Retry-After": 0}, b""), (429, {}, b""), (200, {"Content-Length": 9}, b"{")]
)
def test_passing_faults_are_retried(graph, store, fault):
    store.intercept = lambda *_: len(store.requests) % 4 and fault
    assert len(graph.rules("water")) == 3
    store.requests.clear()
    store.intercept = lambda *_: fault
    with pytest.raises(lexent.EndpointError):
        graph.rules("water")
    assert len(store.requests) == 4


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ((200, {}, b"<html>Welcome</html>"), "did not answer with SPARQL results"),
        ((200, {}, json.dumps({"error": "no"}).encode()), "did not answer with SPARQL results"),
        ((200, {"X-SQL-State": "S1TAT"}, b"{}"), "only part of the result"),
        ((404, {"Content-Type": "text/html"}, b"<html>"), "status 404: Not Found.*ends in /sparql"),
        ((401, {"WWW-Authenticate": "Negotiate"}, b""), "Set LEXENT_ENDPOINT_USER"),
    ],
)
def test_lasting_faults_are_named_at_once(graph, store, fault, message):
    store.intercept = lambda *_: fault
    with pytest.raises(lexent.EndpointError, match=message):
        graph.resources()
    assert len(store.requests) == 1


def test_a_result_marked_as_a_success_is_taken(graph, store):
    store.intercept = lambda _, form: (200, {"X-SQL-State": "00000"}, store.reply(form)[2])
    assert len(graph.rules("water")) == 3


def test_a_silent_server_times_out(store, monkeypatch):
    monkeypatch.setenv("LEXENT_ENDPOINT_TIMEOUT", "0.2")
    released = threading.Event()
    store.intercept = lambda *_: released.wait() and None
    with pytest.raises(lexent.QueryTimeoutError, match=r"0\.2 s"):
        lexent.open(endpoint=store.url).resources()
    released.set()


def test_a_closed_port_is_named(cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run = cli("--endpoint", f"http://127.0.0.1:{closed.getsockname()[1]}/sparql", "resources")
    assert run.code == 1 and "cannot be reached" in run.err


@pytest.mark.parametrize("given", [{"TOKEN": "{}"}, {"USER": "ana", "PASSWORD": "{}"}])
def test_credentials_come_from_the_environment(served, serving, monkeypatch, given):
    with serving(served, token=TOKEN) as url:

        def resources(secret):
            for name, value in given.items():
                monkeypatch.setenv(f"LEXENT_ENDPOINT_{name}", value.format(secret))
            return lexent.open(endpoint=f"{url}/sparql").resources()

        assert resources(TOKEN) == served.resources()
        with pytest.raises(lexent.EndpointError, match="refused access") as refused:
            resources("not-the-token")
        assert "not-the-token" not in str(refused.value)


def test_credentials_do_not_follow_a_redirect(store, plain_store, monkeypatch):
    monkeypatch.setenv("LEXENT_ENDPOINT_TOKEN", b64encode(b"secret").decode())
    with plain_store() as bystander:
        store.intercept = lambda *_: (302, {"Location": bystander.url}, b"")
        with pytest.raises(lexent.EndpointError, match="redirects to"):
            lexent.open(endpoint=store.url).resources()
        assert bystander.requests == []


@pytest.mark.parametrize(
    "url", ["", "store/sparql", "file:///store", "http://", "http://a:secret@store.invalid/"]
)
def test_bad_addresses_are_refused(url):
    with pytest.raises(lexent.InputError) as refused:
        lexent.open(endpoint=url)
    assert "secret" not in str(refused.value)
