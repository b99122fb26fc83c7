import os
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from urllib3 import make_headers

import lexent
from lexent.kg import sparql_pool

TOKEN = "a-token-for-this-test"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
LOOKUP = "/api/rules?rhs=water"


def workers_of(workspace):
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * (str(workspace.home) in " ".join(child.cmdline()[2:]))
    return found


def has_yielded(worker):
    # The threads that open the index come and go.
    with suppress(psutil.NoSuchProcess):
        return any(psutil.Process(thread.id).nice() >= 15 for thread in worker.threads())
    return False


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Host": "localhost.example"}, 400),
        ({"Host": "localhost:1@other.example"}, 400),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_host_and_origin(http, url, headers, status):
    for path in LOOKUP, "/sparql?query=ASK{}", "/api/studies":
        response = http.request("GET", url + path, headers=headers)
        assert response.status == status
        assert "Access-Control-Allow-Origin" not in response.headers
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_a_link_from_another_site_opens_a_page(http, url):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert http.request("GET", f"{url}/?term=water", headers=headers).status == 200


def test_a_public_service_needs_its_token(http, served, serving):
    # The fixture listens on loopback whatever the settings say.
    site = "https://app.example"
    with serving(served, host="0.0.0.0", token=TOKEN, hosts=("rules.example",), origins=(site,)) as url:

        def status(path=LOOKUP, method="GET", **headers):
            return http.request(method, url + path, headers=headers).status

        bearer = {"Authorization": f"Bearer {TOKEN}"}
        paths = "/", "/sparql", LOOKUP, "/static/common.js", "/openapi.json"
        assert [(status(path), status(path, **bearer)) for path in paths] == [(401, 200)] * len(paths)
        for wrong in f"Bearer {TOKEN}x", "Bearer", "Basic !", "Basic é", "Bearer é", TOKEN:
            assert status(Authorization=wrong) == 401
        assert status(**make_headers(basic_auth=f"anyone:{TOKEN}")) == 200
        assert status("/health") == 200
        hosts = "rules.example:443", "192.0.2.7:8000", "other.example"
        assert [status(Host=host, **bearer) for host in hosts] == [200, 200, 400]
        assert status(method="OPTIONS", Origin=site, **{"Access-Control-Request-Method": "GET"}) == 200
        assert status(Origin=site) == 401
        allowed = http.request("GET", url + LOOKUP, headers={"Origin": site, **bearer})
        assert allowed.headers["Access-Control-Allow-Origin"] == site


@pytest.mark.parametrize(
    ("options", "token", "message"),
    [
        (["--host", "0.0.0.0"], "", "needs a token"),
        (["--host", ""], "", "needs a token"),
        (["--host", "::"], "", "needs a token"),
        ([], "short", "at least 16"),
        (["--timeout", "0"], "", "--timeout"),
        (["--allow-origin", "*"], "", "--allow-origin"),
        (["--allow-host", "*"], "", "--allow-host"),
    ],
)
def test_unsafe_settings_are_refused(cli, monkeypatch, options, token, message):
    monkeypatch.setenv("LEXENT_TOKEN", token)
    monkeypatch.setattr("lexent.service.server.listen", lambda settings: pytest.fail("It listened."))
    run = cli("serve", *options)
    assert run.code == 1 and message in run.err


def test_a_taken_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", "--port", taken.getsockname()[1])
    assert run.code == 1 and "Choose another --port" in run.err


def test_a_large_body_is_refused(http, url):
    for path in "/sparql", "/api/score":
        headers = {"Content-Type": "application/sparql-query", "Content-Length": str(5 << 20)}
        assert http.request("POST", url + path, headers=headers | {"Connection": "close"}).status == 413


def test_runaways_are_bounded_and_killed_while_lookups_go_on(http, filled, serving, monkeypatch):
    monkeypatch.setattr(sparql_pool, "LONG_PLACES", 1)
    monkeypatch.setattr(sparql_pool, "QUICK_PLACES", 1)
    monkeypatch.setattr(sparql_pool, "LONG_QUEUE", 0)
    with serving(filled, timeout=100) as url, ThreadPoolExecutor(1) as pool:

        def ask(query, **more):
            return http.request("GET", f"{url}/sparql", fields={"query": query, **more})

        first = pool.submit(ask, RUNAWAY)
        (worker,) = until(lambda: workers_of(filled))
        if psutil.LINUX:
            until(lambda: has_yielded(worker))
        assert ask("ASK { en:lake a lx:Term }").json()["boolean"] is True
        refused = ask(RUNAWAY)
        assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
        assert workers_of(filled) == [worker]
        worker.kill()
        assert first.result().status == 500
        late = ask(RUNAWAY, timeout="0.1")
        assert late.status == 504 and b"limit of 0.1 s" in late.data
        assert workers_of(filled) == []
        assert ask("ASK {}").status == 200


def test_long_queries_wait_their_turn(filled, monkeypatch):
    monkeypatch.setattr(sparql_pool, "LONG_PLACES", 1)
    size = filled.sparql("SELECT (COUNT(*) AS ?n) { ?a ?b ?c }")[0]["n"]
    query = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f FILTER(MD5(CONCAT(STR(?c), STR(?f))) != '') }"
    query = query.replace("?d ?e ?f", "{ SELECT ?f { ?d ?e ?f } LIMIT 400 }")
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: filled.sparql(query, 300), range(2))) == [[{"n": size * 400}]] * 2


def test_a_query_past_its_memory_is_killed(http, filled, serving, monkeypatch):
    monkeypatch.setenv("LEXENT_QUERY_MEMORY_MB", "120")
    with serving(filled, timeout=200) as url:
        hog = http.request(
            "GET", f"{url}/sparql", fields={"query": "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"}
        )
        assert hog.status == 400 and b"120 MB of memory" in hog.data
        assert http.request("GET", f"{url}/sparql?query=ASK{{}}").status == 200


def test_a_search_past_its_time_is_stopped(http, served, serving):
    with serving(served, timeout=1e-9) as url:
        assert http.request("GET", f"{url}/api/rules?rhs=water&depth=5").status == 504
        assert http.request("GET", url + LOOKUP).status == 200


def test_new_snapshots_are_picked_up_with_no_failed_lookup(http, filled, serving, tmp_path):
    query = "SELECT ?r { ?r lx:rhs en:water }"
    (table := tmp_path / "more.csv").write_text("lhs,rhs\nsea,water\nbay,water\n")
    with serving(filled) as url, ThreadPoolExecutor(1) as pool:

        def counts():
            rows = http.request("GET", f"{url}/sparql", fields={"query": query}).json()["results"]["bindings"]
            return {len(rows), http.request("GET", url + LOOKUP).json()["total"]}

        seen = counts()
        loading = pool.submit(lexent.open(filled.home).load, "table", table)
        while not loading.done():
            seen |= counts()
            time.sleep(0.01)
        assert loading.result().size == 2
        assert counts() == {5} and seen <= {3, 5}
        assert all("sparql_worker" in " ".join(worker.cmdline()) for worker in workers_of(filled))
        assert len(workers_of(filled)) == 1


def test_health_follows_the_graph(http, filled, serving):
    with serving(filled) as url:
        assert http.request("GET", f"{url}/health").json() == {"status": "ok"}
        (filled.graph_folder / "current").write_text("snapshot-gone")
        assert http.request("GET", f"{url}/health").status == 503


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process on Windows")
def test_the_command_serves_and_ctrl_c_ends_it_mid_query(http, filled):
    command = [sys.executable, "-m", "lexent", "serve", "--port", "0", "--timeout", "1000"]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor(1) as pool,
    ):
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            assert http.request("GET", url + LOOKUP).json()["total"] == 3
            pool.submit(http.request, "GET", f"{url}/sparql", fields={"query": RUNAWAY})
            (worker,) = until(lambda: workers_of(filled))
            server.send_signal(signal.SIGINT)
            assert server.wait(120) == 0
            assert "Traceback" not in server.stderr.read()
        finally:
            server.kill()
    with suppress(psutil.NoSuchProcess):
        until(lambda: worker.status() == psutil.STATUS_ZOMBIE)
