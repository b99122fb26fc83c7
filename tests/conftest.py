import hashlib
import json
import shutil
from pathlib import Path
from typing import NamedTuple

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
    """All of WordNet. Do not change it: it is kept between runs, for as long as the code that makes it is the same."""
    makers = ["kg/staging.py", "kg/priors.py", "kg/triples.py", "loaders/wordnet.py", "loaders/synsets.py"]
    key = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in makers)).hexdigest()[:12]
    cache = request.config.cache.mkdir("wordnet")
    with lexent.open(cache / key) as opened:
        with FileLock(cache / "lock"):
            if not opened.resources():
                for old in cache.glob("*/"):
                    shutil.rmtree(old)
                opened.load("wordnet")
        yield opened
