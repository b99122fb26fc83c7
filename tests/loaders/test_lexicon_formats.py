"""WN-LMF, ConceptNet and Solr files, and a loader from another package."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from lexent.errors import InputError

LEXICON = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.1.dtd">
<LexicalResource><Lexicon id="t" label="Tiny" language="{}" version="1" license="CC0">{}</Lexicon></LexicalResource>"""


def entry(word, *senses, pos="n"):
    """Each sense is a synset's id, or that and the sense's content."""
    pairs = [(sense, "") if isinstance(sense, str) else sense for sense in senses]
    inside = "".join(f'<Sense id="{word}-{name}" synset="{name}">{more}</Sense>' for name, more in pairs)
    return f'<LexicalEntry id="e-{word}"><Lemma writtenForm="{word}" partOfSpeech="{pos}"/>{inside}</LexicalEntry>'


def synset(name, gloss="", **relations):
    inside = "".join(f'<SynsetRelation relType="{kind}" target="{to}"/>' for kind, to in relations.items())
    return f'<Synset id="{name}"><Definition>{gloss}</Definition>{inside}</Synset>'


def triples(workspace, **filters):
    return {f"{rule.lhs} {rule.relation} {rule.rhs}" for rule in workspace.rules(**filters)}


@pytest.fixture
def write(tmp_path):
    def write(text, name="file.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("hypernym", {"a hypo b", "b hyper a"}),
        ("hyponym", {"b hypo a", "a hyper b"}),
        ("instance_hypernym", {"a instance b", "b hyper a"}),
        ("instance_hyponym", {"b instance a", "a hyper b"}),
        ("mero_part", {"a holo b", "b mero a"}),
        ("holo_member", {"a mero b", "b holo a"}),
        ("entails", {"a consequence b"}),
        ("is_caused_by", {"b consequence a"}),
        ("domain_topic", {"a topical b"}),
        ("has_domain_topic", {"b topical a"}),
        ("antonym", {"a antonym b", "b antonym a"}),
    ],
)
def test_lmf_directions(workspace, write, kind, expected):
    body = entry("a", "s1") + entry("b", "s2") + synset("s1", **{kind: "s2"}) + synset("s2")
    workspace.load("lmf", write(LEXICON.format("en", body)))
    assert triples(workspace) == expected


def test_lmf_gives_the_evidence_that_wordnet_does(workspace, write):
    body = (
        entry("water", ("liquid", "<Count>7</Count>"), ("sea", "<Count>2</Count>"))
        + entry("lake", ("lake", '<Count>3</Count><SenseRelation relType="derivation" target="laky-laky"/>'))
        + entry("puddle", ("lake", '<SenseRelation relType="exemplifies" target="disparagement-rude"/>'))
        + entry("laky", "laky", pos="s")
        + entry("disparagement", "rude")
        + synset("lake", "still water", hypernym="sea", also="liquid", mero_part="outside")
        + synset("sea", hyponym="lake")
    )
    resource = workspace.load("lmf", write(LEXICON.format("en", body), "tiny.xml.gz"))
    lake, puddle = workspace.rules("water", relation="hypo")
    (pair,) = lake.senses
    assert (lake.lhs, lake.pos, lake.offensive) == ("lake", "n", False)
    assert (pair.lhs_count, pair.rhs_rank, pair.rhs_senses, pair.rhs_count, pair.rhs_total) == (3, 2, 2, 2, 9)
    assert (puddle.usage, puddle.offensive) == (("disparagement",), True)
    assert triples(workspace, relation="derivation+syn") == {
        "lake derivation laky",
        "lake syn puddle",
        "puddle syn lake",
    }
    assert workspace.glosses([pair.lhs]) == {"lake": "still water"}
    assert (resource.name, resource.title, resource.licence) == ("tiny", "Tiny", "CC0")
    assert resource.skipped == {
        "a link by 'also', which has no relation": 1,
        "a link to a synset or sense that has no words in the source": 1,
    }


def test_lmf_files_in_a_folder_refer_to_each_other(workspace, write):
    write(LEXICON.format("pt", entry("lago", "s1") + synset("s1", hypernym="s2")), "net/a.xml")
    write(LEXICON.format("pt", entry("água", "s2")), "net/b.xml")
    folder = write(LEXICON.format("en", entry("car", "s3") + entry("auto", "s3")), "net/c.xml").parent
    assert workspace.load("lmf", folder).langs == ("en", "pt")
    workspace.load("lmf", folder, lang="pt")
    assert triples(workspace) == {"lago hypo água", "água hyper lago"}
    with pytest.raises(InputError, match="no <Lexicon> in the language 'fr'"):
        workspace.load("lmf", folder, lang="fr")


def edge(relation, start, end, weight=1.5):
    return f"/a/[]\t/r/{relation}\t/c/{start}\t/c/{end}\t{json.dumps({'weight': weight, 'text': 'a, b'})}\n"


def test_conceptnet(workspace, write):
    edges = [
        edge("IsA", "en/salt_lake/n/wn/object", "en/lake"),
        edge("PartOf", "en/wing", "en/bird"),
        edge("HasA", "pt/cão", "pt/cauda"),
        edge("Antonym", "en/hot/a", "en/cold/a"),
        edge("Causes", "en/fire", "en/heat"),
        edge("Synonym", "en/dog", "pt/cão"),
        edge("HasContext", "en/grub", "en/slang"),
        edge("IsA", "en/whale", "en/fish", -1),
        edge("AtLocation", "en/fish", "en/lake"),
    ]
    path = write("".join(edges), "assertions.csv.gz")
    resource = workspace.load("conceptnet", path)
    assert triples(workspace, lang="pt") == {"cão holo cauda", "cauda mero cão"}
    assert triples(workspace, lang="en") == {
        *["salt lake hypo lake", "lake hyper salt lake", "wing mero bird", "bird holo wing"],
        *["hot antonym cold", "cold antonym hot", "fire consequence heat"],
    }
    assert [(rule.pos, rule.score) for rule in workspace.rules("lake")] == [("n", 1.5)]
    assert list(resource.skipped.values()) == [1, 1, 1, 1]
    assert workspace.load("conceptnet", path, lang="pt").langs == ("pt",)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lake,water", "not a ConceptNet assertion"),
        (edge("IsA", "en", "en/b"), "'/c/en' is not a term"),
        (edge("IsA", "en/a", "en/b")[:-9], "the last cell is not an edge's JSON"),
    ],
)
def test_conceptnet_faults_name_their_line(workspace, write, line, message):
    with pytest.raises(InputError, match=f"line 2: {message}"):
        workspace.load("conceptnet", write(edge("IsA", "en/a", "en/b") + line))


@pytest.mark.parametrize(("side", "rule"), [("query", "lake untyped water"), ("index", "water untyped lake")])
def test_a_one_way_solr_line_needs_its_side(workspace, write, side, rule):
    path = write("# Waters\r\n\r\ncar, auto\r\nwater => water, lake\r\n")
    with pytest.raises(InputError, match=r"line 4: .*--side query or --side index"):
        workspace.load("solr", path)
    workspace.load("solr", path, side=side)
    assert triples(workspace) == {rule, "car syn auto", "auto syn car"}


def test_solr_escapes_and_boosts(workspace, write):
    text = "\\#tag => Mills\\, Erland, a\\\\b, x\\=>y, C#, e=mc2, tiger|0.25\ntv, telly => tv, telly\n"
    workspace.load("solr", write(text), side="query")
    found = {rule.lhs: rule.prior for rule in workspace.rules("#tag")}
    assert set(found) == {"Mills, Erland", "a\\b", "x=>y", "C#", "e=mc2", "tiger"}
    assert found["tiger"] == 0.25
    assert triples(workspace, relation="syn") == {"tv syn telly", "telly syn tv"}


def test_solr_comments_start_in_the_first_column_and_quotes_are_dropped(workspace, write):
    workspace.load("solr", write('#a, b\n #tag, tag\n  \n"car, auto"\n"tv",“telly”,\n,,\n'))
    assert workspace.terms() == ["#tag", "auto", "car", "tag", "telly", "tv"]


def test_mistaken_solr_lines_are_reported(cli, write):
    run = cli("load", "solr", write("car, auto\npiano = klavier\nlonely\nsofa -> couch, settee\nwater =>\n"))
    assert run.code == 0
    for remark in (
        "line 2 has '='",
        "line 3 has only one",
        "line 4 has '=' or an arrow",
        "line 5 has nothing",
    ):
        assert remark in run.err
    assert len(cli("rules", "--format", "json").json) == 2


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("a => b => c", "a.txt", "line 1: more than one '=>'"),
        ("s(100001740,1,'entity',n,1,11).", "a.txt", "Prolog format"),
        ("- search: a => b", "a.yml", "one rule a line"),
    ],
    ids=["arrows", "prolog", "yaml"],
)
def test_solr_faults(workspace, write, text, name, message):
    with pytest.raises(InputError, match=message):
        workspace.load("solr", write(text, name), side="query")


PLUGIN = '''
from pathlib import Path
from typing import Annotated

from lexent import LoadEnv, Rule, Source


def load(path: Path, *, env: LoadEnv, arrow: Annotated[str, "What stands between the terms."] = "<") -> Source:
    """Lines such as lake<water."""
    pairs = (line.split(arrow) for line in path.read_text("utf-8").splitlines())
    return Source(Rule(lhs, rhs, "hypo", lang=env.lang) for lhs, rhs in pairs)
'''
PROJECT = """
[project]
name = "lexent-arrows"
version = "1"

[project.entry-points."lexent.loaders"]
arrows = "lexent_arrows:load"
"""


def test_an_installed_package_adds_a_loader(workspace, write, tmp_path):
    write(PLUGIN, "plugin/lexent_arrows.py")
    project = write(PROJECT, "plugin/pyproject.toml").parent
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=project, check=True, capture_output=True)
    # A pure wheel on the path is as good as installed.
    env = os.environ | {"PYTHONPATH": str(next(project.glob("dist/*.whl")))}

    def lexent(*arguments):
        return subprocess.check_output([sys.executable, "-m", "lexent", *arguments], env=env, text=True)

    assert "lexent-arrows" in lexent("load", "--help")
    lexent("load", "arrows", write("lake~water", "pairs.txt"), "--arrow", "~", "--lang", "fr")
    assert [(str(rule), rule.lang, rule.resource) for rule in workspace.rules()] == [
        ("lake ⇒ water", "fr", "pairs")
    ]
