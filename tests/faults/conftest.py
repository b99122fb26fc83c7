"""A made-up workspace, the files and the server that its commands use, and fresh copies to wreck."""

import csv
import hashlib
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest

import lexent
from lexent.downloads.archives import listing_digest

WATERS = ["lake", "river", "sea", "pond", "creek", "bay"]
WORDS = ["dog", "cat", "boat", "tree", "road", "farm", "mill", "town", "bird", "fish", "hill", "rain"]
OUTPUTS = ["rules.ttl", "rules.csv.gz", "rules.xlsx", "synonyms.txt", "sheet.csv", "sheet.xlsx", "labels.csv"]
OUTPUTS += ["report.html", "order.svg"]
DOWNLOAD = {f"part{n}": Random(n).randbytes(20_000) for n in range(5)}


def write_inputs(folder):
    def rules(name, pairs):
        (folder / name).write_text("".join(["lhs,rhs\n", *(f"{lhs},{rhs}\n" for lhs, rhs in pairs)]))

    random = Random(0)
    rules("waters.csv", [(kind, "water") for kind in WATERS])
    rules("big.csv", [(f"a{n}", f"b{n % 30}") for n in range(300)])
    rules("new.csv", [(f"c{n}", f"d{n % 40}") for n in range(400)])
    for name, size in (("notes.txt", 150), ("more.txt", 1500)):
        lines = (
            f"The {random.choice([*WATERS, 'water'])} pollution hit a {' and a '.join(random.sample(WORDS, 2))}.\n"
            for _ in range(size)
        )
        (folder / name).write_text("".join(lines))
    pairs = (f"A pug {n} barks.,A dog {n} barks.,generality\n" for n in range(200))
    (folder / "pairs.csv").write_text("".join(["text,hypothesis,gold\n", *pairs]))
    (folder / "topics.txt").write_text("water pollution\n")
    (folder / "replies.txt").write_text("y\n" * 100)
    (folder / "words").mkdir()
    for name, data in DOWNLOAD.items():
        (folder / "words" / name).write_bytes(data)
    shutil.make_archive(folder / "words", "zip", folder, "words")


def write_workspace(root, inputs):
    for name in ("out", "tmp", "cache"):
        (root / name).mkdir(parents=True)
    for name in OUTPUTS:
        (root / "out" / name).write_text("lhs,rhs\nan earlier,file\n")
    with lexent.open(root / "home") as workspace:
        workspace.load("table", inputs / "waters.csv", relation="hypo")
        workspace.load("table", inputs / "big.csv")
        workspace.export("turtle", inputs / "own.ttl", resource="waters")
        workspace.corpus.add("notes", inputs / "notes.txt", unit="line", jobs=1)
        workspace.eval.sample(
            "s", corpus="notes", hypotheses=["water pollution"], resource="waters", per_rule=3
        )
        workspace.eval.desk("s", "a").export_sheet(inputs / "blank.csv")
        with (inputs / "blank.csv").open(newline="") as blank, (inputs / "filled.csv").open("w") as filled:
            header, *rows = csv.reader(blank)
            answered = ([*row[:-2], "yes", "yes" if n % 3 else "no"] for n, row in enumerate(rows))
            csv.writer(filled).writerows([header, *answered])
        workspace.eval.desk("s", "a").import_sheet(inputs / "filled.csv")


class Handler(BaseHTTPRequestHandler):
    """A judge that says yes to everything, and an index with one download."""

    def do_POST(self):
        self.server.asked.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.reply(json.dumps({"choices": [{"message": {"content": "yes"}}]}).encode())

    def do_GET(self):
        self.reply((self.server.inputs / "words.zip").read_bytes())

    def reply(self, body):
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class NoRepairs(lexent.Progress):
    def note(self, message):
        pytest.fail(f"Reading the workspace said: {message}")


def contents(root):
    """All that a user could tell apart, as read through lexent where it is lexent's."""
    found = {}
    with lexent.open(root / "home", progress=NoRepairs()) as workspace:
        for resource in workspace.resources():
            found["resource", resource.name] = (
                resource.digest,
                list(workspace.iter_rules(resource=resource.name)),
            )
        found["dumps",] = sorted(path.read_bytes() for path in workspace.graph_folder.glob("*/*.zst"))
        for info in workspace.corpus.list():
            corpus = workspace.corpus.get(info.name)
            found["corpus", info.name] = info, corpus.texts(corpus.match(["lake", "dog"]))
        for study in workspace.eval.list():
            with closing(sqlite3.connect(study.path)) as db:
                assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
                for table in ("documents", "items", "scores"):
                    found |= {(table, study.name, *row): True for row in db.execute(f"SELECT * FROM {table}")}
                for row in db.execute("SELECT judge, number, item, role, json FROM answers"):
                    found["answers", study.name, *row] = True
    for pattern in ("home/corpora/*/parses-*/*/[!.]*.zst", "out/**/[!.]*.*", "cache/v1/*/*"):
        found |= {("file", path.relative_to(root).as_posix()): _read(path) for path in root.glob(pattern)}
    return found


def _read(path):
    if path.is_dir():
        return {file.name: file.read_bytes() for file in path.iterdir()}
    if path.suffix == ".xlsx" and path.read_bytes().startswith(b"PK"):
        from zipfile import ZipFile

        # The rest of a workbook holds the time at which it was saved.
        with ZipFile(path) as book:
            return book.read("xl/worksheets/sheet1.xml")
    return path.read_bytes()


class Sandbox:
    """A copy of the workspace, with folders for outputs, downloads and temporary files."""

    def __init__(self, world, root):
        self.world, self.root = world, root
        shutil.rmtree(root, ignore_errors=True)
        shutil.copytree(world.folder / "original", root)

    def run(self, line, prelude="", **fault):
        """Run a command line as a process. `fault` is as `launcher.py` reads it."""
        names = {"out": self.root / "out", "url": self.world.url}
        env = {
            "LEXENT_HOME": str(self.root / "home"),
            "TMPDIR": str(self.root / "tmp"),
            "no_proxy": "127.0.0.1",
        }
        if line.startswith("fetch"):
            env |= {"LEXENT_CACHE": str(self.root / "cache")}
            prelude = self.world.manifest
        arguments = [word.format(**names) for word in shlex.split(line)]
        request = {"arguments": arguments, "cwd": str(self.world.inputs), "env": env, "prelude": prelude}
        print(json.dumps(request | fault), file=self.world.launcher.stdin, flush=True)
        return SimpleNamespace(**json.loads(self.world.launcher.stdout.readline()))

    def contents(self):
        """Read from a copy, since reading tidies up, and the next command must cope without that."""
        shutil.rmtree(copy := self.world.folder / "copy", ignore_errors=True)
        return contents(shutil.copytree(self.root, copy))

    def files(self):
        """Every file, less locks, and with each index as one."""
        paths = (path.relative_to(self.root).as_posix() for path in self.root.rglob("*") if path.is_file())
        paths = {re.sub("/index/.*", "/index", path) for path in paths if not path.endswith("lock")}
        return sorted(re.sub(r"snapshot-\w+", "snapshot", path) for path in paths)


@pytest.fixture(scope="module")
def world():
    if os.name == "nt":
        pytest.skip("needs fork and signals")
    # Not under pytest's own folder, which an unprivileged process could not enter.
    with tempfile.TemporaryDirectory() as name, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        (folder := Path(name)).chmod(0o755)
        (inputs := folder / "inputs").mkdir()
        write_inputs(inputs)
        write_workspace(folder / "original", inputs)
        server.inputs, server.asked, url = inputs, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        digest = listing_digest({name: hashlib.sha256(data).hexdigest() for name, data in DOWNLOAD.items()})
        entry = f"Entry('words', '', '', 100_000, '{digest}', Package('none', 0, ''), '', True)"
        manifest = (
            "from lexent.downloads import cache; from lexent.downloads.manifest import *;"
            f"cache.load_manifest = lambda: Manifest('{url}/', '{url}', {{'words': {entry}}})"
        )
        command = [sys.executable, Path(__file__).with_name("launcher.py"), folder / "report.json"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes, env=os.environ | {"OMP_NUM_THREADS": "1"}) as launcher:
            world = SimpleNamespace(
                folder=folder,
                inputs=inputs,
                url=url,
                asked=server.asked,
                manifest=manifest,
                launcher=launcher,
            )
            world.sandbox = lambda parent=folder: Sandbox(world, parent / "sandbox")
            world.before, world.rehearsals = world.sandbox().contents(), {}
            yield world
        server.shutdown()
