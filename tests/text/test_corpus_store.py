"""Storing corpora and their parses: replacement, damage, versions, and the commands."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import lexent
from lexent.errors import InputError, NotFoundError, StorageError
from lexent.storage import swapping
from lexent.text import corpus_index, parse_store
from lexent.text.parsing import MAX_TEXT, Parser

BUILD = "import sys, lexent; print(lexent.open(sys.argv[1]).corpus.add('test', sys.argv[2]).digest)"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a.txt").write_text("Dogs chase cats.\nThe lakes froze.\nA dog swam in the lake.\n")
    return tmp_path / "a.txt"


@pytest.fixture
def corpus(workspace, file):
    return workspace.corpus.add("test", file)


def entries(corpus):
    return sorted(path.name for path in corpus.folder.parent.iterdir())


def test_texts_and_word_arrays(corpus):
    assert (len(corpus), corpus.name, corpus.lang, corpus.unit) == (3, "test", "en", "sentence")
    assert corpus.texts([1, 0]) == ["The lakes froze.", "Dogs chase cats."]
    assert list(corpus.iter_texts(1, 2)) == ["The lakes froze."]
    assert corpus.offsets.tolist() == [0, 3, 6, 12]
    assert [corpus.vocabulary[n] for n in corpus.lemma_ids[3:6]] == ["the", "lake", "freeze"]
    assert [corpus.forms[n] for n in corpus.form_ids[3:6]] == ["The", "lakes", "froze"]
    assert (corpus.lemma_id("cat"), corpus.lemma_id("cats")) == (2, None)
    for missing in (-1, 3):
        with pytest.raises(NotFoundError):
            corpus.texts([missing])


def test_a_corpus_lemmatises_its_own_words_without_loading_the_dictionary(workspace, corpus):
    script = (
        "import sys, lexent; corpus = lexent.open(sys.argv[1]).corpus.get('test');"
        "print(*corpus.analyzer.lemmas('The lakes froze'), 'simplemma' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, workspace.home], text=True)
    assert printed.split() == ["the", "lake", "freeze", "False"]


def test_a_reader_keeps_its_corpus_when_it_is_replaced(workspace, corpus, file):
    file.write_text("A river.")
    new = workspace.corpus.add("test", file)
    assert (len(new), new.digest == corpus.digest) == (1, False)
    assert corpus.texts(corpus.match("cat")) == ["Dogs chase cats."]


def test_an_equal_build_leaves_the_files_in_place(workspace, corpus, file):
    written = (corpus.folder / "texts").stat().st_mtime_ns
    assert (workspace.corpus.add("test", file).folder / "texts").stat().st_mtime_ns == written


def test_a_copied_folder_is_a_corpus_of_its_own(workspace, corpus):
    shutil.copytree(corpus.folder.parent, workspace.home / "corpora" / "twin")
    assert [info.name for info in workspace.corpus.list()] == ["test", "twin"]


def test_a_bad_file_leaves_the_old_corpus(workspace, corpus, file):
    before = entries(corpus)
    file.write_bytes(b"\xff\xff")
    with pytest.raises(InputError):
        workspace.corpus.add("test", file)
    assert (len(lexent.open(workspace.home).corpus.get("test")), entries(corpus)) == (3, before)


def test_the_digest_is_the_same_under_any_hash_seed(corpus, file, tmp_path):
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output(
        [sys.executable, "-c", BUILD, tmp_path / "other", file], env=environment
    )
    assert printed.decode().strip() == corpus.digest


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot change a mapped file")
@pytest.mark.parametrize("damaged", ["lemma_ids", "lemmas", "../corpus.json"])
def test_damage_is_named_and_adding_again_mends_it(workspace, corpus, file, damaged):
    path = corpus.folder / damaged
    path.write_bytes(path.read_bytes()[:8])
    corpora = lexent.open(workspace.home).corpus
    with pytest.raises(StorageError, match=r"damaged.*lexent corpus add test"):
        corpora.get("test").match("dog")
    assert corpora.add("test", file).match("dog").tolist() == [0, 2]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot change a mapped file")
@pytest.mark.parametrize(
    ("files", "harm"),
    [
        ("meta.json", lambda data: data[:8]),
        ("meta.json", lambda data: data.replace(b'"segments": [', b'"segments": [], "others": [')),
        ("*.idx", lambda data: data[: len(data) // 2]),
        ("*.term", lambda data: b""),
        ("*.fast", lambda data: bytes(len(data))),
        ("*.*", lambda data: re.sub(rb'("index_format_version":)\d', rb"\g<1>1", data)),
        ("", None),
    ],
    ids=["cut", "emptied", "postings", "terms", "ids", "another version", "missing"],
)
def test_an_index_that_cannot_be_read_is_rebuilt_without_the_files(
    workspace, corpus, file, files, harm, monkeypatch, cli
):
    monkeypatch.setattr(corpus_index, "_TEXTS_AT_A_TIME", 2)
    file.unlink()
    for path in corpus.folder.glob(f"index/{files}") if harm else ():
        # The corpus above has this file mapped, so it must not be cut in place.
        with swapping(path) as draft:
            draft.write_bytes(harm(path.read_bytes()))
    if not harm:
        shutil.rmtree(corpus.folder / "index")
    first, second = (cli("corpus", "search", "test", "lake", "--format", "json") for _ in range(2))
    assert [hit["id"] for hit in first.json] == [1, 2]
    assert ("Rebuilding it" in first.err, second.err, second.out) == (True, "", first.out)
    assert entries(corpus) == sorted([corpus.folder.name, "corpus.json"])


def test_a_later_format_is_refused_and_left_alone(workspace, corpus, file):
    manifest = corpus.folder.parent / "corpus.json"
    manifest.write_text('{"version": 99}')
    for action in (lambda: workspace.corpus.get("test"), lambda: workspace.corpus.add("test", file)):
        with pytest.raises(StorageError, match="version 99"):
            action()
    assert corpus.folder.is_dir()


def test_what_is_not_a_corpus_is_never_swept(workspace, corpus):
    theirs = corpus.folder.parents[1] / "mine" / "notes.txt"
    theirs.parent.mkdir()
    theirs.write_text("A lake.")
    workspace.corpus.list()
    assert len(workspace.corpus.add("mine", theirs)) == 1
    workspace.corpus.remove("mine")
    assert theirs.read_text() == "A lake."


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("../up", {}, "cannot name a corpus"),
        ("TEST", {}, "differs only in case"),
        ("new", {"unit": "page"}, "Unknown unit"),
        ("new", {"lang": "English!"}, "not a language tag"),
        ("new", {"jobs": 0}, "--jobs"),
        ("new", {"paths": "absent.txt"}, "no such file"),
        ("new", {"paths": ()}, "Name the files"),
        ("english", {"paths": (), "lang": "pt"}, "built-in"),
    ],
)
def test_bad_arguments(workspace, corpus, file, name, options, message):
    with pytest.raises(InputError, match=message):
        workspace.corpus.add(name, **{"paths": file} | options)


def test_commands(cli, file):
    assert cli("corpus", "add", "test", file, "--format", "json").json[0]["words"] == 12
    listed = cli("corpus", "list", "--format", "csv").out
    assert listed.splitlines() == ["name,lang,unit,texts,words,lemmas", "test,en,sentence,3,12,9"]
    assert cli("corpus", "search", "test", "dog", "--without", "cat", "--format", "json").json == [
        {"id": 2, "source": "a.txt:3", "text": "A dog swam in the lake.", "spans": [[2, 5]]}
    ]
    assert "1 of 2" in cli("corpus", "search", "test", "lake", "--limit", "1").out
    for term, reason in (
        ("in", "function word"),
        ("Lake", "capitals"),
        ("dog lake", "phrase"),
        ("sea", "No text"),
    ):
        assert reason in cli("corpus", "search", "test", term).err
    cli("corpus", "remove", "test")
    assert "lexent corpus add" in cli("corpus", "list").err


def test_parsing_a_sentence(downloads):
    parser = Parser(downloads)
    parse = parser.parse("The dogs chased a cat.")
    assert parse.roots == [2]
    assert tuple(parse[1]) == (1, "dogs", "dog", "NOUN", "NNS", 2, "nsubj", 4)
    assert (parse.children(2, "nsubj", "dobj"), parse.subtree(4)) == ([1, 4], [3, 4])
    assert list(parser.parse("")) == []
    with pytest.raises(InputError, match="too many to parse"):
        parser.parse("a " * MAX_TEXT)


def test_parses_resume_and_outlive_a_rebuild(workspace, corpus, file, monkeypatch):
    monkeypatch.setattr(parse_store, "SHARD_BYTES", 10)
    parses = workspace.corpus.parse("test", limit=1, jobs=1)
    assert (len(parses), parses.complete) == (1, False)
    with pytest.raises(NotFoundError, match="lexent corpus parse test"):
        parses.get([2])
    first = next(parses.shards()).path
    written = first.stat().st_mtime_ns
    (parses.folder / ".draft-1-left-by-a-kill").write_text("")
    assert [parse.forms[0] for parse in workspace.corpus.parse("test", jobs=1)] == ["Dogs", "The", "A"]
    assert (first.stat().st_mtime_ns, list(parses.folder.glob(".draft*"))) == (written, [])
    assert [parse.forms[0] for parse in parses.get([2, 0, 2])] == ["A", "Dogs", "A"]

    workspace.corpus.add("test", file, unit="line")
    assert workspace.corpus.parses("test").complete
    first.write_bytes(b"broken")
    with pytest.raises(StorageError, match="damaged"):
        list(workspace.corpus.parses("test"))
    file.write_text("A river.")
    workspace.corpus.add("test", file)
    assert (len(workspace.corpus.parses("test")), parses.folder.exists()) == (0, False)


def test_the_model_must_exist_and_fit_the_language(workspace, file, downloads):
    workspace.corpus.add("test", file, lang="pt")
    for model in (None, str(downloads.path("en_core_web_sm"))):
        with pytest.raises(InputError, match="pt_core_news_sm"):
            workspace.corpus.parse("test", model=model)
    with pytest.raises(InputError, match="neither an installed spaCy model"):
        workspace.corpus.parse("test", model="no_such_model")
