import hashlib
import json
import os
import shutil
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs

import pyoxigraph as ox
import pytest
from filelock import FileLock
from hypothesis import Phase, settings

import lexent
from lexent.cli.main import main
from lexent.downloads.cache import Downloads

# Shrinking a failure that loads a graph at every try takes minutes.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    phases=[Phase.explicit, Phase.generate],
)
settings.load_profile("seeded")

ROOT = Path(lexent.__file__).parent


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    """No test, and no process that it starts, touches the user's workspace."""
    monkeypatch.setenv("LEXENT_HOME", str(tmp_path / "home"))


@pytest.fixture
def workspace(tmp_path):
    with lexent.open(tmp_path / "home") as opened:
        yield opened


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process, on the `workspace` fixture's folder unless it has --home."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def load_rules(workspace, tmp_path):
    """Loads CSV text into `workspace` as a resource."""

    def load(text, name="mine", **options):
        path = tmp_path / f"{name}.csv"
        path.write_text(text, "utf-8")
        return workspace.load("table", path, name=name, **options)

    return load


@pytest.fixture(scope="session")
def downloads():
    return Downloads()


@pytest.fixture(scope="session")
def wordnet_workspace(request):
    """All of WordNet. Do not change it: it is kept between runs, for as long as the code that makes it is the same.

    LEXENT_TEST_WORDNET may name a workspace that holds WordNet alone, to use whatever the code.
    """
    if ready := os.environ.get("LEXENT_TEST_WORDNET"):
        with lexent.open(ready) as opened:
            yield opened
        return
    makers = ["kg/staging.py", "kg/priors.py", "loaders/wordnet.py", "loaders/synsets.py"]
    key = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in makers)).hexdigest()[:12]
    cache = request.config.cache.mkdir("wordnet")
    with lexent.open(cache / key) as opened:
        with FileLock(cache / "lock"):
            if not opened.resources():
                for old in cache.glob("*/"):
                    shutil.rmtree(old)
                opened.load("wordnet")
        yield opened


@pytest.fixture(scope="session")
def program():
    """Finds a system program. A test that needs a missing one is skipped, or fails under LEXENT_TEST_ALL."""

    def find(name, package):
        stop = pytest.fail if os.environ.get("LEXENT_TEST_ALL") else pytest.skip
        return shutil.which(name) or stop(f"needs {name}: apt-get install {package}")

    return find


@pytest.fixture(scope="session")
def serving():
    """`with serving(workspace, **settings) as url` runs the service on loopback, in a thread."""
    import uvicorn

    from lexent.service.app import create_app
    from lexent.service.server import listen
    from lexent.service.settings import Settings

    @contextmanager
    def run(workspace, **options):
        config = uvicorn.Config(create_app(workspace, Settings(**options)), log_config=None, ws="none")
        server = uvicorn.Server(config)
        with listen(Settings(port=0)) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
            thread.start()
            try:
                yield url
            finally:
                server.should_exit = True
                thread.join()

    return run


class PlainStore(ThreadingHTTPServer):
    """A SPARQL store on loopback that cuts results at `cap` rows and does not say so.

    `intercept` sees each request's handler and form first, and may give a status, headers and body of its own.
    """

    def __init__(self, cap=None):
        super().__init__(("127.0.0.1", 0), PlainStoreHandler)
        self.cap, self.store, self.requests = cap, ox.Store(), []
        self.url = f"http://127.0.0.1:{self.server_port}/sparql"
        self.intercept = lambda handler, form: None
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, form):
        if "update" in form:
            self.store.update(form["update"][0])
            return 200, {}, b""
        graphs = [*map(ox.NamedNode, form.get("default-graph-uri", ()))] or None
        found = self.store.query(form["query"][0], default_graph=graphs)
        results = json.loads(found.serialize(format=ox.QueryResultsFormat.JSON))
        results["results"]["bindings"] = results["results"]["bindings"][: self.cap]
        return 200, {}, json.dumps(results).encode()


class PlainStoreHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        self.server.requests.append(form)
        status, headers, body = self.server.intercept(self, form) or self.server.reply(form)
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def do_GET(self):
        self.server.requests.append({})
        self.send_error(405)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def plain_store():
    return PlainStore
