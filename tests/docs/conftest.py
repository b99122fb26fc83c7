"""A reader's machine, on which a page's examples are typed one after another."""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

import lexent
from lexent.api.corpora import Corpora
from lexent.cli.main import main
from lexent.cli.progress import TerminalProgress
from lexent.evaluation.model_judge import ModelJudge
from lexent.text.files import through_compression

FILES = Path(__file__).with_name("files")
SERVICE, STORE = "http://127.0.0.1:8000", "http://localhost:8890"

_ADDRESS = re.compile(r"\b(?:https?|tcp)://[^\s/'\">]+")
_SLOW = re.compile(
    r"lexent (demo|reindex|fetch all|build (xwn|glosses|snow)|load (wordnet +-|lin-dep(?!.*-rhs)))"
)
_PLAIN_PROGRAMS = {"cat", "curl", "echo", "grep", "head", "lexent", "mkdir", "printf", "sort", "tail", "wc"}


class Stream(io.StringIO):
    """One of stdout and stderr, which also goes to the screen that shows both."""

    def __init__(self, screen):
        super().__init__()
        self.screen = screen

    def write(self, text):
        self.screen.write(text)
        return super().write(text)


class Machine:
    """Runs commands and Python. `lexent` runs in this process, and the docs' servers are the tests' own."""

    def __init__(self, monkeypatch, start_service, start_store):
        self.monkeypatch, self.start_service, self.start_store = monkeypatch, start_service, start_store
        self.addresses, self.names = {}, {"__name__": "example"}

    def python(self, code, place):
        exec(compile(self._readdressed(code), place, "exec"), self.names)

    def shell(self, command):
        """The exit status, stdout, and all that a terminal would show."""
        assert not _SLOW.match(command), "this takes minutes: put <!-- not run: REASON --> before its block"
        command = self._readdressed(command)
        words = shlex.split(command.replace("\\\n", "").partition("<<")[0], comments=True)
        if words[0] == "export":
            for word in words[1:]:
                self.monkeypatch.setenv(*word.split("=", 1))
        elif words[:2] == ["lexent", "serve"]:
            assert words[2:] in ([], ["&"]), "only a plain 'lexent serve' can be run"
            self.addresses[SERVICE] = self.start_service()
        elif words[0] == "lexent" and not {"|", "<", "&&"} & set(words):
            return self._lexent(words[1:])
        else:
            return self._bash(command, words[0])
        return 0, "", ""

    def _readdressed(self, text):
        if STORE in text and STORE not in self.addresses:
            self.addresses[STORE] = self.start_store()
        unknown = set(_ADDRESS.findall(text)) - set(self.addresses)
        # A file that is being written may hold IRIs, which nothing visits.
        assert not unknown or text.startswith(("cat >", "printf ")), f"no test server stands in for {unknown}"
        return _ADDRESS.sub(lambda found: self.addresses.get(found[0], found[0]), text)

    def _lexent(self, arguments):
        if arguments == ["load", "wordnet"]:
            return 0, "", ""
        arguments, saved = (arguments[:-2], arguments[-1]) if ">" in arguments[-2:-1] else (arguments, None)
        # An annotator who says yes, or takes the first choice.
        self.monkeypatch.setattr(sys, "stdin", io.StringIO("y\n1\n" * 20))
        screen = io.StringIO()
        out = Stream(screen)
        with redirect_stdout(out), redirect_stderr(Stream(screen)), pytest.raises(SystemExit) as stop:
            main(arguments)
        if saved:
            Path(saved).write_text(out.getvalue(), "utf-8")
        return stop.value.code or 0, out.getvalue(), screen.getvalue()

    def _bash(self, command, program):
        assert program in _PLAIN_PROGRAMS, f"the tests do not run {program}"
        if not shutil.which("bash") or not shutil.which(program):
            pytest.skip(f"needs bash and {program}")
        command = re.sub(r"^curl ", "curl --fail-with-body --silent --noproxy '*' ", command)
        done = subprocess.run(["bash", "-c", command], capture_output=True, encoding="utf-8", timeout=120)
        return done.returncode, done.stdout, done.stdout + done.stderr


@pytest.fixture(scope="session")
def prepared_home(wordnet_workspace, tmp_path_factory):
    """WordNet, and a few dozen sentences as the corpus `english`."""
    home = tmp_path_factory.mktemp("prepared")
    # An index from older code is built again here, and not in every copy.
    wordnet_workspace.resources()
    try:
        shutil.copytree(wordnet_workspace.graph_folder, home / "graph", copy_function=os.link)
    except shutil.Error:
        # Links cannot cross from one disk to another.
        shutil.rmtree(home / "graph")
        shutil.copytree(wordnet_workspace.graph_folder, home / "graph")
    with lexent.open(home) as workspace:
        workspace.corpus.add("english", FILES / "english.txt", jobs=1)
    yield home
    shutil.rmtree(home, ignore_errors=True)


@pytest.fixture
def machine(prepared_home, tmp_path, monkeypatch, serving, plain_store):
    shutil.copytree(prepared_home, tmp_path / "home", copy_function=os.link)
    monkeypatch.chdir(shutil.copytree(FILES, tmp_path / "work"))
    for path in FILES.iterdir():
        packed = Path(f"{path.name}.gz")
        with packed.open("wb") as raw, through_compression(raw, packed) as file:
            file.write(path.read_bytes())
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setattr(TerminalProgress, "task", lexent.Progress.task)

    add = Corpora.add

    def add_small(self, name, paths=(), **options):
        return add(self, name, paths or (FILES / "english.txt" if name == "english" else ()), **options)

    def made_up_scores(self, pairs):
        yield {(text, phrase): float(len(text + phrase) % 3 > 0) for text, phrase in pairs}

    monkeypatch.setattr(Corpora, "add", add_small)
    # The real model takes a minute for a study, and has tests of its own.
    monkeypatch.setattr(ModelJudge, "scores", made_up_scores)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, tmp_path / "home", ignore_errors=True)
        yield Machine(
            monkeypatch,
            lambda: stack.enter_context(serving(stack.enter_context(lexent.open()))),
            lambda: stack.enter_context(plain_store()).url.removesuffix("/sparql"),
        )
