"""Both sources, served from loopback."""

import hashlib
import io
import json
import socket
import subprocess
import sys
import tarfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import zstandard
from typer.testing import CliRunner

from lexent.cli.fetch import app
from lexent.downloads.cache import Downloads
from lexent.downloads.manifest import Entry, Manifest, Package, load_manifest
from lexent.errors import DownloadError, InputError, StorageError
from lexent.progress import Progress

FOLDERS = {
    "words": {"en": b"lake\nwater\n", "more/pt": b"lago\n"},
    "words2": {"README": b"Another corpus."},
    "model": {"config.cfg": b"[nlp]"},
}
DATA, MODEL = "/channel/noarch/data-1-0.tar.bz2", "/channel/noarch/model-1-0.conda"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def under(prefix, name):
    return {f"{prefix}{name}/{file}": data for file, data in FOLDERS[name].items()}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files, mode):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(data), 0o666
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def content(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if (data := self.server.files.get(self.path)) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data[: self.server.cut_at])
        return None

    def log_message(self, *args):
        pass


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    for name in ("NLTK_DATA", "LEXENT_DATA_SOURCE", "LEXENT_CONDA_CHANNEL"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("LEXENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests, server.cut_at = f"http://127.0.0.1:{server.server_port}", [], None
        server.files = {
            "/nltk/words.zip": zipped(under("", "words")),
            "/nltk/words2.zip": zipped(under("", "words2")),
            DATA: tarred({"lib/other/x": b"x"} | under("lib/", "words") | under("lib/", "words2"), "w:bz2"),
            MODEL: zipped({"pkg-model.tar.zst": zstandard.compress(tarred(under("lib/", "model"), "w"))}),
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def manifest(server):
    def entry(name, url):
        package = Package(url.removeprefix("/channel/"), len(server.files[url]), sha256(server.files[url]))
        listing = "".join(f"{sha256(data)}  {file}\n" for file, data in sorted(FOLDERS[name].items()))
        size = sum(map(len, FOLDERS[name].values()))
        return Entry(
            name, "Some data", "CC0", size, sha256(listing.encode()), package, f"lib/{name}", url == DATA
        )

    entries = [entry("words", DATA), entry("words2", DATA), entry("model", MODEL)]
    return Manifest(f"{server.url}/nltk/", f"{server.url}/channel", {entry.name: entry for entry in entries})


def test_the_index_comes_first_is_asked_once_and_the_licence_is_shown(server, manifest):
    downloads = Downloads(manifest=manifest, progress=Notes())
    assert not downloads.has("words")
    assert content(downloads.path("words")) == content(downloads.path("words")) == FOLDERS["words"]
    assert server.requests == ["/nltk/words.zip"]
    assert downloads.progress.notes == ["Fetching words: Some data. Licence: CC0."]
    assert [item.name for item in downloads.catalogue() if item.path] == ["words"]


def test_one_pass_over_the_package_takes_all_that_it_holds(server, manifest, monkeypatch):
    monkeypatch.setenv("LEXENT_DATA_SOURCE", "conda-forge")
    downloads = Downloads(manifest=manifest)
    assert {name: content(downloads.path(name)) for name in FOLDERS} == FOLDERS
    assert server.requests == [DATA, MODEL]


@pytest.mark.parametrize(
    "answer",
    [
        None,
        b"<html>Blocked by your network</html>",
        zipped({"words/en": b"lake\nWATER\n", "words/more/pt": b"lago\n"}),
        zipped({"words/en": b"x" * 10**6}),
        zipped({"words/../../../escaped": b"x"}),
    ],
    ids=["absent", "blocked", "changed", "oversized", "escaping"],
)
def test_a_bad_answer_from_the_index_falls_back_to_the_channel(server, manifest, answer, tmp_path):
    server.files["/nltk/words.zip"] = answer
    assert content(Downloads(manifest=manifest).path("words")) == FOLDERS["words"]
    assert server.requests == ["/nltk/words.zip", DATA]
    assert not list(tmp_path.rglob("escaped"))


def test_an_unreachable_index_is_tried_once_and_a_mirror_can_replace_the_channel(
    server, manifest, monkeypatch
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/"
        manifest = replace(manifest, nltk_url=url, channel=url)
        with pytest.raises(DownloadError) as failure:
            Downloads(source="nltk", manifest=manifest).fetch("words", "words2")
        monkeypatch.setenv("LEXENT_CONDA_CHANNEL", f"{server.url}/channel")
        Downloads(manifest=manifest).fetch("words", "words2")
    assert str(failure.value).count("no answer") == 1
    assert server.requests == [DATA]


def test_a_broken_download_leaves_nothing_and_its_advice_works(server, manifest):
    server.cut_at = 40
    downloads = Downloads(manifest=manifest)
    with pytest.raises(DownloadError, match="broke off") as failure:
        downloads.fetch("words", "model")
    assert set(content(downloads.cache)) <= {"lock"}
    assert f"put them in {downloads.cache}" in str(failure.value)
    for url in ("/nltk/words.zip", MODEL):
        assert f"\n  {server.url}{url}" in str(failure.value)
        (downloads.cache / url.rpartition("/")[2]).write_bytes(server.files[url])
    server.requests.clear()
    assert [content(downloads.path(name)) for name in ("words", "model")] == [
        FOLDERS["words"],
        FOLDERS["model"],
    ]
    assert server.requests == []


def test_a_changed_package_is_not_opened(server, manifest):
    server.files[MODEL] = server.files[MODEL][::-1]
    with pytest.raises(DownloadError, match="does not match the pinned checksum"):
        Downloads(manifest=manifest).fetch("model")


def test_what_a_killed_fetch_left_is_deleted_whether_or_not_it_had_finished(manifest):
    downloads = Downloads(manifest=manifest)
    for _ in range(2):
        (downloads.cache / "partial").mkdir(parents=True)
        (downloads.cache / "partial" / "words.zip").write_text("half")
        assert content(downloads.path("words")) == FOLDERS["words"]
        assert not (downloads.cache / "partial").exists()


def test_a_copy_in_nltk_data_is_used_if_it_matches(server, manifest, tmp_path, monkeypatch):
    for name, data in (under("", "words") | {"words/.DS_Store": b"x", "words2/README": b"Edited."}).items():
        (path := tmp_path / "mine" / "corpora" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "mine"))
    downloads = Downloads(manifest=manifest)
    assert [content(downloads.path(name)) for name in ("words", "words2")] == [
        FOLDERS["words"],
        FOLDERS["words2"],
    ]
    assert server.requests == ["/nltk/words2.zip"]


def test_fetches_at_once_download_once(server, manifest):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: content(Downloads(manifest=manifest).path("words")), range(4)))
    assert found == [FOLDERS["words"]] * 4
    assert server.requests == ["/nltk/words.zip"]


def test_nltk_accepts_what_came_from_a_package(manifest, monkeypatch):
    import nltk
    from nltk.corpus.reader import WordListCorpusReader

    monkeypatch.setattr(nltk.data, "path", list(nltk.data.path))
    Downloads(source="conda-forge", manifest=manifest).nltk_path("words")
    assert WordListCorpusReader(nltk.data.find("corpora/words"), ["en"]).words() == ["lake", "water"]


def test_mistakes_are_named_before_any_download(server, manifest, tmp_path):
    with pytest.raises(InputError, match="Choose from: words"):
        Downloads(manifest=manifest).fetch("words", "wrods")
    with pytest.raises(InputError, match="auto, nltk, conda-forge"):
        Downloads(source="conda")
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="LEXENT_CACHE"):
        Downloads(tmp_path / "file", manifest=manifest).fetch("words")
    assert server.requests == []


def test_the_command_lists_and_fetches(manifest, monkeypatch):
    def fetched(*names):
        rows = json.loads(CliRunner().invoke(app, [*names, "--format", "json"]).stdout)
        return {row["name"]: row["fetched"] for row in rows}

    assert fetched() == dict.fromkeys(load_manifest().entries, False)
    monkeypatch.setattr("lexent.downloads.cache.load_manifest", lambda: manifest)
    assert fetched("words") == {"words": True}
    assert fetched() == {"words": True, "words2": False, "model": False}
    assert fetched("all", "words") == dict.fromkeys(FOLDERS, True)


def test_asking_about_the_cache_imports_nothing_heavy():
    script = "import sys, lexent.downloads.cache as c; c.Downloads().has('rte'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"nltk", "rattler", "urllib.request", "tarfile"} & set(modules)
