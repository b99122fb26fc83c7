import csv
import io
import subprocess
import sys
from unittest.mock import Mock

import pytest

import lexent

RULES = "lhs,rhs,relation,prior\nlake,water,hypo,0.9\nH2O,water,syn,0.8\nwater,liquid,hypo,0.5\n"


@pytest.fixture
def loaded(cli, tmp_path):
    (tmp_path / "My rules.csv").write_text(RULES)
    (resource,) = cli("load", "table", tmp_path / "My rules.csv", "--format", "json").json
    assert (resource["name"], resource["rules"], resource["relations"]) == (
        "My-rules",
        3,
        {"hypo": 2, "syn": 1},
    )


def test_rules_in_each_format(cli, loaded):
    first = cli("rules", "--rhs", "water", "--format", "json").json[0]
    assert first.items() >= {"lhs": "lake", "pos": None, "contexts": ["upward"], "prior": 0.9}.items()
    for format, mark in ("csv", ","), ("tsv", "\t"):
        out = cli("rules", "--rhs", "water", "--context", "downward", "--format", format).out
        assert [(r["lhs"], r["contexts"]) for r in csv.DictReader(io.StringIO(out), delimiter=mark)] == [
            ("H2O", "upward+downward")
        ]
    assert "1 of 3" in cli("rules", "--limit", "1").out


def test_only_a_terminal_table_is_cut_short(cli, load_rules, monkeypatch):
    load_rules("lhs,rhs\n" + "".join(f"a{n},b\n" for n in range(40)))
    assert len(cli("rules").out.splitlines()) == 42
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "30 of 40" in cli("rules").out
    assert len(cli("rules", "--format", "json").json) == 40


def test_a_term_cannot_steer_the_terminal(cli, load_rules):
    load_rules("lhs,rhs\n\x1b[2Jx,b\n")
    assert "\\x1b[2Jx" in cli("rules").out


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["rules", "--rhs", "watre"], "Did you mean 'water'?"),
        (["rules", "--rhs", "water", "--relation", "holo"], "hypo (1), syn (1)"),
        (["rules", "--rhs", "lake"], "Try --lhs"),
        (["rules", "--rhs", "water", "--lang", "pt"], "It is in: My-rules (en)"),
        (["rules", "--lhs", "lake", "--rhs", "liquid"], "Add --depth 2"),
        (["explain", "liquid", "lake"], "No rule or chain"),
        (["sparql", 'SELECT * { ?t rdfs:label "water" }'], '"water"@en'),
        (["sparql", "SELECT * { ?r lx:lhs en:Lakes }"], "has 'lake'"),
        (["sparql", "SELECT * { ?r lx:relation lx:hyponym }"], "Did you mean lx:hypo?"),
    ],
)
def test_no_results_says_why(cli, loaded, arguments, hint):
    run = cli(*arguments, "--format", "json")
    assert run.json == [] and hint in run.err


@pytest.mark.parametrize(
    "command", [["rules", "--rhs", "water"], ["resources"], ["validate"], ["explain", "a", "b"]]
)
def test_an_empty_workspace_names_the_command_that_fills_it(cli, command):
    assert "lexent load wordnet" in cli(*command).err


def test_an_empty_workspace_does_not_export_over_a_file(cli, tmp_path):
    path = tmp_path / "synonyms.txt"
    path.write_text("tv, telly\n")
    run = cli("export", "solr", "-o", path)
    assert run.code == 1 and "lexent load wordnet" in run.err
    assert path.read_text() == "tv, telly\n"


def test_a_builder_without_its_default_corpus_names_the_others(cli, workspace, tmp_path):
    (tmp_path / "notes.txt").write_text("A lake.")
    workspace.corpus.add("notes", tmp_path / "notes.txt", jobs=1)
    assert "--corpus (notes)" in cli("build", "lin-prox").err
    with pytest.raises(lexent.NotFoundError, match="english"):
        workspace.build("lin-prox")


def test_explain(cli, loaded):
    (chain,) = cli("explain", "lake", "liquid", "--format", "json").json
    assert (chain["terms"], chain["prior"], chain["steps"][1]["resource"]) == (
        ["lake", "water", "liquid"],
        0.45,
        "My-rules",
    )
    assert "lake ⇒ water ⇒ liquid   (hypo; upward; prior 0.450)" in cli("explain", "lake", "liquid").out
    assert len(cli("explain", "lake", "liquid", "--format", "csv").out.splitlines()) == 3


def test_sparql(cli, loaded, tmp_path):
    (tmp_path / "q.rq").write_text("SELECT ?t { ?r lx:rhs en:liquid ; lx:lhs ?t }", "utf-8-sig")
    assert cli("sparql", "-f", tmp_path / "q.rq").out.split() == ["t", "-", "en:water"]
    assert cli("sparql", "-f", tmp_path / "q.rq", "--format", "json").json == [
        {"t": "urn:lexent:term:en:water"}
    ]
    assert cli("sparql", "ASK { ?r lx:rhs en:lake }").json is False
    assert 'rdfs:label "lake"@en' in cli("sparql", "DESCRIBE en:lake", "--syntax", "turtle").out


def test_validate_export_and_remove(cli, loaded, tmp_path):
    assert cli("validate", "--format", "json").json[0]["conforms"] is True
    assert "Wrote 1 rule " in cli("export", "tsv", "-o", tmp_path / "out.tsv", "--relation", "syn").err
    assert cli("remove", "My-rules").code == 0
    assert cli("resources", "--format", "json").json == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["load", "table", "absent.csv"], "no such file"),
        (["load", "thesaurus"], "Choose from: wordnet"),
        (["load", "wordnet", "--lang", "xx"], "Choose from: ar"),
        (["load", "table", "x.csv", "--name", "../up"], "cannot name a resource"),
        (["load", "table", "x.csv", "--name", "wn-d"], "already stands for"),
        (["remove", "absent"], "Loaded: My-rules"),
        (["rules", "--resource", "wn-d"], "Add it with: lexent load wordnet"),
        (["export", "pdf", "-o", "x"], "Choose from: ntriples"),
        (["export", "csv", "-o", "no/folder/x.csv"], "does not exist"),
        (["sparql"], "either a query or -f"),
        (["rule"], "Did you mean 'rules'"),
        (["rules", "--depth", "deep"], "See: lexent rules --help"),
        (["entails", "a", "b", "--min-prior", "-1"], "not in the range"),
        (["load", "solr", __file__, "--encoding", "x\udcff"], "not valid Unicode"),
        (["rules", "--home", "there"], "--home comes before the command"),
        (["export", "xlsx", "-o", "-"], "Name a file"),
        (["sparql", "ASK { ?r lx:rhs fi:haudat }"], "PREFIX fi: <urn:lexent:term:fi:>"),
    ],
)
def test_a_mistake_gets_one_message(cli, loaded, arguments, message):
    run = cli(*arguments)
    assert run.code and message in run.err and not run.out
    assert run.err.startswith("Error: ") and run.err.count("\n") == 1


@pytest.mark.parametrize(
    ("error", "message"),
    [(EOFError("cut short"), "ended too soon (cut short)"), (MemoryError(), "out of memory")],
)
def test_a_library_error_that_a_user_can_cause_gets_one_message(cli, monkeypatch, error, message):
    monkeypatch.setattr(lexent.Workspace, "resources", Mock(side_effect=error))
    run = cli("resources")
    assert run.code == 1 and message in run.err and run.err.count("\n") == 1


def test_export_prints_to_a_dash(cli, loaded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("export", "solr", "-o", "-", "--rhs", "liquid").out.endswith("\nliquid => liquid, water\n")
    assert not (tmp_path / "-").exists()


def test_an_endpoint_with_no_rules_is_told_to_be_pushed_to(cli, plain_store):
    with plain_store() as store:
        assert "lexent push" in cli("--endpoint", store.url, "rules", "--rhs", "water").err


def test_a_default_name_never_replaces_another_kind_of_resource(cli, tmp_path):
    (tmp_path / "sims").write_text("(a (desc 1) (sims\nb 0.5\n))\n")
    (tmp_path / "lin-prox.csv").write_text(RULES)
    assert cli("load", "lin-prox", tmp_path / "sims").code == 0
    assert "another --name" in cli("load", "table", tmp_path / "lin-prox.csv").err


def test_a_lookup_imports_nothing_heavy(loaded):
    command = [sys.executable, "-X", "importtime", "-m", "lexent", "rules", "--rhs", "water"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in result.stderr.splitlines()}
    assert "lake" in result.stdout and "pyoxigraph" in imported
    assert imported.isdisjoint({"nltk", "numpy", "rdflib", "rich", "simplemma", "networkx", "pydantic"})
