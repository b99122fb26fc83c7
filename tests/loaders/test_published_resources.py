"""The readers of XWN, Snow and CBC, on made-up files in their layouts."""

import gzip

import pytest

from lexent.errors import InputError
from lexent.loaders.xwn import predicates, same_entity

XWN = """<?xml version="1.0"?>
<xwn ver="2.0-1">
<gloss pos="NOUN" synsetID="00000001"><synonymSet>bank</synonymSet>
 <text>a financial institution that accepts deposits; "he cashed a check at the bank"</text>
 <wsd><wf pos="DT">a</wf></wsd>
 <lft quality="GOLD">bank:NN(x1) -> financial:JJ(x1) institution:NN(x1) accept:VB(e1, x1, x2) deposit:NN(x2)</lft>
</gloss>
<gloss pos="NOUN" synsetID="00000002"><synonymSet>snarfle, great_snarfle</synonymSet>
 <lft quality="SILVER">snarfle:NN(x1) -> bird:NN(x1)</lft>
</gloss>
<gloss pos="NOUN" synsetID="00000003"><synonymSet>pond</synonymSet>
 <lft quality="NORMAL">pond:NN(x1) -> lake:NN(x1)</lft><lft quality="GOLD">pond</lft>
</gloss>
</xwn>"""

BASE = """  1 A licence, whose lines are numbered.
  2
00000100 03 n 02 body_of_water 0 water 1 001 ~ 00000200 n 0000 | a wet place
00000200 17 n 01 lake 0 001 @ 00000100 n 0000 | still water
"""
ADDED = """00000300 17 n 01 Loch_Orm 0 001 @i 00000200 n 0000 |
00000400 17 n 01 billabong 0 001 @ 00000100 n 0000 | new
"""

CLUSTERS = '("{N1 lake, pond}"\nlake\t0.4\t17\n"salt marsh"\t0.2\n)\n\n("{N2 oak}"\noak\t0.5\n)\n'


def stored(workspace, name):
    return {(rule.lhs, rule.relation, rule.rhs) for rule in workspace.rules(resource=name)}


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("a:NN(x1) -> body:NN(x1) of:IN(x1, x2) water:NN(x2)", ["body"]),
        ("a:NN(x1) -> man:NN(x2) or:CC(x1, x2, x3) woman:NN(x3)", ["man", "woman"]),
        ("a:NN(x1) -> nn(x1, x2, x3) steel:NN(x2) mill:NN(x3)", ["mill"]),
        ("a:VB(e1, x1, x2) -> draw_in:VB(e1, x1, x3) air:NN(x3) slowly:RB(e1)", ["draw in", "slowly"]),
        ("barely:RB(e1) -> by:IN(e1, x1) small:JJ(x1) margin:NN(x1)", []),
        ("a:JJ(x1) -> not:RB(x1) wet:JJ(x1)", []),
        ("a:NN(x1) -> or:CC(x1, x1, x2) cat:NN(x2)", ["cat"]),
    ],
)
def test_the_same_entity(form, words):
    head, *rest = predicates(form)
    assert [predicate.word for predicate in same_entity(head, rest)] == words


def test_xwn_takes_its_senses_from_wordnet(workspace, tmp_path):
    (tmp_path / "noun.xml.gz").write_bytes(gzip.compress(XWN.encode()))
    resource = workspace.load("xwn", tmp_path, quality="silver")
    assert stored(workspace, "xwn") == {
        ("bank", "hypo", "institution"),
        ("bank", "topical", "financial"),
        ("snarfle", "hypo", "bird"),
        ("great snarfle", "hypo", "bird"),
    }
    assert resource.skipped == {"a logical form of lower quality": 1, "a logical form that cannot be read": 1}
    [rule] = workspace.rules(rhs="institution")
    [pair] = rule.senses
    assert (pair.lhs, pair.lhs_rank, pair.rhs) == (
        "depository_financial_institution.n.01",
        2,
        "institution.n.01",
    )


def test_xwn_refuses_other_files_and_qualities(workspace, tmp_path):
    (file := tmp_path / "a.xml").write_text("<other/>")
    with pytest.raises(InputError, match="no <gloss>"):
        workspace.load("xwn", file)
    with pytest.raises(InputError, match="Unknown quality"):
        workspace.load("xwn", file, quality="tin")


def test_snow_is_the_difference_whatever_the_offsets_and_line_ends(workspace, tmp_path):
    (tmp_path / "base").write_text(BASE.replace("00000", "00007"))
    (tmp_path / "dict").mkdir()
    (tmp_path / "dict/data.noun").write_text(BASE + ADDED, newline="\r\n")
    workspace.load("snow", tmp_path, base=tmp_path / "base")
    expected = {
        ("Loch Orm", "instance", "lake"),
        ("billabong", "hypo", "body of water"),
        ("billabong", "hypo", "water"),
    }
    assert stored(workspace, "snow") == expected
    workspace.load("snow", tmp_path)
    assert stored(workspace, "snow") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ADDED, "line 1: no synset is numbered 00000200"),
        (BASE + "00000300 17 n 01 tarn 0 002 @ 00000200", "line 5: expected a synset"),
        ("lake,water", "line 1: expected a synset"),
        ("", "no synsets"),
    ],
)
def test_bad_snow_files(workspace, tmp_path, text, message):
    (tmp_path / "data.noun").write_text(text)
    with pytest.raises(InputError, match=message):
        workspace.load("snow", tmp_path)


def test_cbc(cli, workspace, tmp_path):
    (clusters := tmp_path / "clusters").write_text(CLUSTERS)
    (labels := tmp_path / "labels.csv").write_text("cluster,label\nN1,water\n1,wetland\nN9,tree\n")
    [resource] = cli("load", "cbc", clusters, "--label-file", labels, "--format", "json").json
    assert {(rule.lhs, rule.rhs, rule.score) for rule in workspace.rules(resource="cbc")} == {
        (word, label, score)
        for word, score in [("lake", 0.4), ("salt marsh", 0.2)]
        for label in ("water", "wetland")
    }
    assert resource["skipped"] == {
        "a member of a cluster that has no label": 1,
        "a labelled cluster that is not in the file": 1,
    }


@pytest.mark.parametrize(
    ("clusters", "labels", "message"),
    [
        ("lake\t0.4", "N1,water", "line 1: expected a cluster"),
        ('("{N1 lake}"\nlake\tmuch', "N1,water", "line 2: expected a word and a score"),
        ("", "N1,water", "no cluster with members"),
        (CLUSTERS, "N7,water", "names no cluster"),
        (CLUSTERS, "N1,", "line 2: label is empty"),
    ],
)
def test_bad_cbc_files(workspace, tmp_path, clusters, labels, message):
    (tmp_path / "clusters").write_text(clusters)
    (tmp_path / "labels.csv").write_text(f"cluster,label\n{labels}\n")
    with pytest.raises(InputError, match=message):
        workspace.load("cbc", tmp_path / "clusters", label_file=tmp_path / "labels.csv")
