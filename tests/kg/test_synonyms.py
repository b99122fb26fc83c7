"""Synonym files, down to what real Lucene makes of them (Debian's `liblucene8-java`, or jars in LUCENE_JARS)."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from lexent.errors import InputError

RULES = """lhs,rhs,relation,prior
lake,water,hypo,0.9
sea,water,hypo,0.8
tap water,water,hypo,1
urine,water,syn,0.05
body of water,water,syn,0.9
×,water,hypo,0.9
He,helium,syn,0.9
water,lake,hyper,0.9
wing,bird,mero,0.9
IBM,computer,topical,0.9
polack,Pole,hypo,0.9
"""
AWKWARD = [
    "null",
    "007",
    "C++",
    "Mills, Erland",
    '5" disk',
    "São Paulo",
    "x\\y",
    "x=>y",
    "#tag",
    "size # 4",
    "=1+1",
    '"Jaws"',
]


@pytest.fixture
def export(workspace, tmp_path):
    def export(**options):
        workspace.export("solr", tmp_path / "out.txt", **options)
        return [line for line in (tmp_path / "out.txt").read_text("utf-8").splitlines() if line[0] != "#"]

    return export


@pytest.fixture(scope="module")
def lucene(tmp_path_factory):
    folder = Path(os.environ.get("LUCENE_JARS", "/usr/share/java"))
    jars = [*folder.glob("lucene-core-8*.jar"), *folder.glob("lucene-analyzers-common-8*.jar")]
    if not jars or not shutil.which("javac"):
        stop = pytest.fail if os.environ.get("LEXENT_TEST_ALL") else pytest.skip
        stop("needs a JDK and Lucene 8: apt-get install default-jdk-headless liblucene8-java")
    classes = tmp_path_factory.mktemp("classes")
    path = os.pathsep.join(map(str, [classes, *jars]))
    subprocess.run(
        ["javac", "-cp", path, "-d", classes, Path(__file__).with_name("SynonymSearch.java")], check=True
    )

    def search(file, side, documents, *queries):
        command = ["java", "-XX:TieredStopAtLevel=1", "-cp", path, "SynonymSearch", file, side, *queries]
        run = subprocess.run(command, input="\n".join(documents), capture_output=True, encoding="utf-8")
        if run.returncode:
            raise RuntimeError(run.stderr)
        return [[documents[number] for number in json.loads(line)] for line in run.stdout.splitlines()]

    return search


def test_the_default_is_safe_query_time_lines_and_says_what_it_left_out(load_rules, cli, tmp_path):
    load_rules(RULES)
    run = cli("export", "solr", "-o", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_text().splitlines()[1:] == ["water => water, lake, sea, tap water"]
    for remark in ("2: a stop word", "1: a weight", "1: an offensive", "1: a term that an", "Wrote 3 rules"):
        assert remark in run.err


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ({"side": "index", "lhs": ["lake", "sea"]}, ["lake => lake, water", "sea => sea, water"]),
        ({"max_per_term": 1}, ["water => water, lake"]),
        ({"min_weight": 0, "relation": "syn"}, ["water => water, urine"]),
        ({"exclude": ["LAKE", "tap", "se"]}, ["water => water, sea"]),
        ({"exclude": ["water"]}, []),
        ({"prefer": "mine", "relation": "syn"}, ["water => water, urine"]),
        ({"keep_offensive": True, "rhs": "Pole"}, ["Pole => Pole, polack"]),
        (
            {"keep_stop_words": True, "relation": "syn"},
            ["helium => helium, He", "water => water, body of water"],
        ),
        ({"resource": "mine:relation=topical"}, ["computer => computer, IBM"]),
        ({"relation": "hyper"}, ["lake => lake, water"]),
    ],
)
def test_options(load_rules, export, options, lines):
    load_rules(RULES)
    assert export(**options) == lines


def test_a_corpus_limits_what_is_added_before_the_cap(workspace, load_rules, cli, tmp_path):
    load_rules(RULES + "pond,water,hypo,0.7\n")
    (tmp_path / "text.txt").write_text("The seas rose over the ponds.")
    (tmp_path / "not.txt").write_text("sea\n")
    workspace.corpus.add("mine", tmp_path / "text.txt", jobs=1)
    options = ["--corpus", "mine", "--exclude", tmp_path / "not.txt", "--max-per-term", 1]
    assert cli("export", "elasticsearch", "-o", tmp_path / "out.json", *options).code == 0
    assert json.loads((tmp_path / "out.json").read_text()) == {
        "synonyms_set": [{"synonyms": "water => water, pond"}]
    }


def test_a_string_names_a_file_of_words(load_rules, export, tmp_path):
    load_rules(RULES)
    (tmp_path / "not.txt").write_text("lake\ntap\n")
    assert export(exclude=str(tmp_path / "not.txt")) == ["water => water, sea"]
    with pytest.raises(InputError, match="no such file"):
        export(exclude="lake")


def test_a_single_letter_is_no_synonym_unless_a_synonym_file_says_so(load_rules, export):
    load_rules("lhs,rhs\nc,speed\nvelocity,speed\n10,X\n9,nine\n湖,水\n")
    assert export() == ["nine => nine, 9", "speed => speed, velocity", "水 => 水, 湖"]
    assert "speed => speed, c, velocity" in export(prefer="mine")


def test_a_thesaurus_is_exported_though_it_has_no_counts(workspace, export, tmp_path):
    (tmp_path / "a.ttl").write_text(
        """@prefix : <http://www.w3.org/2004/02/skos/core#> .
        <urn:a> :prefLabel "tarn" ; :broader [ :prefLabel "lake" ] ."""
    )
    workspace.load("skos", tmp_path / "a.ttl")
    assert export() == ["lake => lake, tarn"]
    assert export(min_weight=0.99) == []


def test_spellings_of_one_term_share_its_cap(load_rules, export):
    load_rules("lhs,rhs,prior\nAnkara,Turkey,0.9\ngobbler,turkey,0.8\nIzmir,Turkey,0.7\n")
    assert export(max_per_term=2) == ["Turkey => Turkey, Ankara", "turkey => turkey, gobbler"]


def test_mistakes_are_refused(workspace, load_rules, export, tmp_path):
    load_rules(RULES)
    load_rules("lhs,rhs\nlago,água\ncorpo de água,água\n", name="meu", lang="pt")
    assert export(lang="pt") == ["água => água, lago"]
    with pytest.raises(InputError, match="one of en, pt with --lang"):
        export()
    for options in ({"side": "both"}, {"max_per_term": 0}, {"min_weight": 2}, {"cap": 3}):
        with pytest.raises(InputError):
            export(lang="en", **options)
    with pytest.raises(InputError, match="--min-weight is only for"):
        workspace.export("csv", tmp_path / "out.csv", min_weight=0)


@pytest.fixture
def awkward(load_rules):
    cells = [term.replace('"', '""') for term in AWKWARD]
    return load_rules(RULES + "".join(f'"{cell}",thing,hypo,1\nitem,"{cell}",hypo,1\n' for cell in cells))


@pytest.mark.parametrize("side", ["query", "index"])
def test_awkward_terms_load_back_as_typed(workspace, awkward, export, tmp_path, side):
    export(side=side)
    workspace.load("solr", tmp_path / "out.txt", name="back", side=side)
    assert {rule.lhs for rule in workspace.rules(rhs="thing", resource="back")} == set(AWKWARD)
    assert {rule.rhs for rule in workspace.rules(lhs="item", resource="back")} == set(AWKWARD)


@pytest.mark.parametrize("side", ["query", "index"])
def test_lucene_applies_either_side_one_way(lucene, awkward, export, tmp_path, side):
    export(side=side)
    found = lucene(
        tmp_path / "out.txt", side, ["lake", "water", "Mills, Erland", "#tag"], "water", "lake", "thing"
    )
    assert found == [["lake", "water"], ["lake"], ["Mills, Erland", "#tag"]]


def test_lucene_would_refuse_the_stop_words_that_are_left_out(lucene, awkward, export, tmp_path):
    export(keep_stop_words=True)
    with pytest.raises(RuntimeError, match="body of water"):
        lucene(tmp_path / "out.txt", "query", ["lake"], "water")


def test_lucene_reads_all_of_wordnet(lucene, wordnet_workspace, tmp_path):
    path = tmp_path / "wordnet.txt"
    assert wordnet_workspace.export("solr", path) > 300_000
    documents = ["a lake", "some water", "urine", "wife", "whore", "kike", "squaw"]
    long_query = "water woman car dog bank fruit man house person animal plant food"
    water, lake, people, many = lucene(
        path, "query", documents, "water", "lake", "woman Jew Indian", long_query
    )
    assert water == ["a lake", "some water"]
    assert lake == ["a lake"]
    assert people == ["wife"]
    assert many == ["a lake", "some water", "wife"]
