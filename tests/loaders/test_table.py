import csv
import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from lexent import InputError
from lexent.kg.rule import normal_term

AWKWARD = [
    "null", "NA", "nan", "true", "007", "C++", "Mills, Erland", '5" disk', "São Paulo", "a\\b", "=1+1", "'=x", "-ism",
    'x" } DROP ALL #', "<script>", "$rules", "a:b", "100%", "%41", "a.", "水", "😀", "a\x01b", "½", "ﬁ\ufdd0",
]  # fmt: skip


def write_pairs(path, pairs):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("lhs", "rhs"), *pairs])
    return path


def test_columns_become_the_rule(workspace, load_rules):
    load_rules(
        "lhs,rhs,relation,context,prior,score,pos\nhot_dog,food,Hyponym,Downward; upward,0.25,3.5,NOUN\n"
    )
    (rule,) = workspace.rules()
    assert (rule.lhs, rule.relation, rule.contexts, rule.prior, rule.score, rule.pos) == (
        ("hot dog", "hypo", ("upward", "downward"), 0.25, 3.5, "n")
    )


def test_defaults_and_duplicates(workspace, load_rules):
    resource = load_rules("lhs,rhs,context,prior\na,b,,0.2\na,b,downward,0.6\nc,c,,\nd,e,none,\n")
    assert [(r.relation, r.contexts) for r in workspace.rules()] == [
        ("untyped", ("upward", "downward")),
        ("untyped", ()),
    ]
    assert workspace.rules("b")[0].prior == 0.6
    assert resource.skipped == {"both sides are the same": 1}


def test_a_gzipped_file_of_counts_with_no_header(workspace, tmp_path):
    path = tmp_path / "Hearst counts.txt.gz"
    path.write_bytes(gzip.compress(b"dog\tanimal\t250\nsofa\tanimal\t1\nx\t_\t2\n"))
    resource = workspace.load("table", path, columns="lhs,rhs,score", relation="hypo")
    dog, sofa = workspace.rules()
    assert (resource.name, dog.score, dog.relation) == ("Hearst-counts", 250, "hypo")
    assert 1 > dog.prior > sofa.prior
    assert resource.skipped == {"a side is empty": 1}


def test_invisible_characters_are_no_part_of_a_term(workspace, load_rules):
    load_rules("lhs,rhs\nlake\u200b,wa\xadter\n")
    assert workspace.terms() == ["lake", "water"]


def test_other_column_names(workspace, load_rules):
    load_rules("Narrow,Broad\nlake,water\n", column=["lhs=narrow", "rhs=Broad"])
    assert str(workspace.rules()[0]) == "lake ⇒ water"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lhs,rhs,prior\na,b,0.5\nc,d,1.7\n", r"mine\.csv, line 3: the prior 1\.7"),
        ("lhs,rhs,prior\na,b,-1\n", r"line 2: the prior -1"),
        ("lhs,rhs,relation\na,b,cousin\n", "line 2: Unknown relation 'cousin'"),
        ("lhs,rhs,context\na,b,sideways\n", "line 2: Unknown context"),
        ("lhs,rhs,relation\na,b,kin\nb,c,kin\nc,d,syn\nd,e,pal\n", "'kin'.* unknown relations: 'pal'.$"),
        ("lhs,target\na,b\n", "line 1: no column named 'rhs'.*--column 'lhs=NAME'"),
        ("lhs,rhs\na,\n", "line 2: rhs is empty"),
        ("lhs,rhs\n#NAME?,suffix\n", "line 2: lhs is #NAME.*a spreadsheet's error"),
        ("lhs,rhs\n" + "a" * 1001 + ",b\n", "line 2: .* limit of 1000"),
        ('lhs,rhs,evidence\na,b,"{""senses"": 1}"\n', "line 2: the evidence"),
        (f'lhs,rhs,evidence\na,b,"{{""senses"": [[""x"", ""y"", {10**400}]]}}"\n', "line 2: the evidence"),
        ("lhs,rhs\n", "gave no rules"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_is_named_and_changes_nothing(workspace, load_rules, text, message):
    load_rules("lhs,rhs\nold,rule\n")
    with pytest.raises(InputError, match=message):
        load_rules(text)
    assert workspace.terms() == ["old", "rule"]


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "xlsx", "ntriples", "turtle"])
def test_awkward_terms_load_match_and_come_back_from_every_export(workspace, tmp_path, format):
    terms = [term for term in AWKWARD if term != "'=x"]
    workspace.load("table", write_pairs(tmp_path / "in.csv", [(term, "thing") for term in terms]))
    assert [rule.lhs for term in terms for rule in workspace.rules(lhs=term, exact=True)] == terms
    out = tmp_path / f"out.{ {'ntriples': 'nt', 'turtle': 'ttl'}.get(format, format) }"
    assert workspace.export(format, out) == len(terms)
    workspace.load("rdf" if format in ("ntriples", "turtle") else "table", out)
    assert [replace(rule, resource="in") for rule in workspace.rules(resource="out")] == workspace.rules(
        resource="in"
    )
    assert not [problem for result in workspace.validate() for problem in result.problems]


@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sets(st.text(max_size=8).map(normal_term).filter(bool), min_size=30, max_size=30))
def test_any_text_is_a_term(workspace, tmp_path, terms):
    (tmp_path / "in.jsonl").write_text(
        "\n".join(json.dumps({"lhs": t, "rhs": "the right side"}) for t in terms)
    )
    workspace.load("table", tmp_path / "in.jsonl")
    assert {rule.lhs for rule in workspace.rules(lhs=terms, exact=True)} == terms
    workspace.export("turtle", tmp_path / "out.ttl", resource="in")
    workspace.load("rdf", tmp_path / "out.ttl")
    assert {rule.lhs for rule in workspace.rules(resource="out")} == terms


@pytest.mark.parametrize(
    ("rows", "options", "noted"),
    [
        ("Lakes,Water\nOak,tree", [], True),
        ("Lakes,Water\nOak,tree", ["--tidy"], False),
        ("See,Wasser", ["--lang", "de"], False),
        ("lake,water\nEinstein,physicist", [], False),
    ],
)
def test_capitals_that_may_be_only_style_are_pointed_out(cli, tmp_path, rows, options, noted):
    (tmp_path / "mine.csv").write_text(f"lhs,rhs\n{rows}\n")
    result = cli("load", "table", tmp_path / "mine.csv", *options)
    assert result.code == 0 and ("--tidy" in result.err) == noted
