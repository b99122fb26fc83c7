"""A workspace that lexent 0.1.0 wrote still opens, says the same, and takes more. See README.md."""

import hashlib
import shutil
from pathlib import Path

import pytest
from pytest import approx

import lexent
from lexent import SensePair
from lexent.downloads.archives import listing_digest

STORED = Path(__file__).with_name("v1")
FIRST, SECOND = "entails_intermediate", "entails_hypothesis"
EELS, SOIL = "a-23b96014963b", "a-a40388c45411"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A copy, for reading only."""
    with lexent.open(shutil.copytree(STORED, tmp_path_factory.mktemp("stored") / "v1")) as opened:
        yield opened


def test_the_files_are_never_regenerated():
    """If this fails, restore them. Users' workspaces will not be regenerated either."""
    files = (path for path in STORED.rglob("*") if path.is_file() and path.name != ".DS_Store")
    digests = {p.relative_to(STORED).as_posix(): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}
    assert listing_digest(digests) == "960e314286848217e0e84ea25913572535dfa2c03bb4fac768d8c72adbd49dee"


def test_resources(old):
    sizes = {resource.name: resource.size for resource in old.resources()}
    assert sizes == {"house": 4, "learned": 4, "lexicon": 4, "near": 2}
    house, learned, lexicon, near = map(old.resource, sorted(sizes))
    assert (lexicon.title, lexicon.version, lexicon.licence) == ("A made-up lexicon", "1.0", "MIT")
    assert (house.origin, house.langs, near.top_k) == ("house.csv", ("en", "pt"), 2)
    assert (learned.derived_from, list(old.stale_sources("learned"))) == ({"lexicon": lexicon.digest}, [])


def test_rules(old):
    """Only what the sources stated. A later release may work out other priors and weights from it."""
    assert {(r.lhs, r.rhs, r.relation, r.lang, r.contexts, r.prior) for r in old.rules(resource="house")} == {
        ("lake", "water", "hypo", "en", ("upward",), 0.9),
        ("soil", "water", "untyped", "en", ("upward", "downward"), 0.25),
        ('5" disk', "São Paulo", "topical", "en", ("upward",), 0.5),
        ("lago", "água", "hypo", "pt", ("upward",), 0.75),
    }
    assert [(r.lhs, r.score) for r in old.rules("water", resource="near")] == [("river", 0.5), ("soil", 0.25)]
    lexicon = {rule.lhs: rule for rule in old.rules(resource="lexicon")}
    left = {
        "lhs_rank": 1,
        "lhs_senses": 2,
        "lhs_count": 9,
        "lhs_total": 10,
        "lhs_mentions": 5,
        "lhs_elsewhere": 1,
    }
    right = {"rhs_rank": 2, "rhs_senses": 3, "rhs_count": 4, "rhs_total": 16}
    assert lexicon["lake"].senses == (SensePair("lake.n.01", "water.n.02", **left, **right),)
    assert (lexicon["tarn"].pos, lexicon["tarn"].usage) == ("n", ("regional",))
    assert [lhs for lhs, rule in lexicon.items() if rule.offensive] == ["clod"]
    assert old.reader().glosses(["lake.n.01"]) == {"lake.n.01": "still water with land all round"}
    (learned,) = old.rules("water", "lake", resource="learned")
    assert (learned.prior, learned.sources) == (0.670221, ("lexicon",))
    assert [rule.via for rule in old.rules("water", "tarn", resource="lexicon", depth=2)] == [("lake",)]


@pytest.mark.parametrize("index", ["kept", "lost"])
def test_the_corpus(tmp_path, index):
    lost = shutil.ignore_patterns("index") if index == "lost" else None
    corpus = lexent.open(shutil.copytree(STORED, tmp_path / "v1", ignore=lost)).corpus.get("notes")
    assert (len(corpus), corpus.lang, corpus.unit, corpus.info.words) == (9, "en", "line", 60)
    assert corpus.match(["lake", "pollution"]).tolist() == [2, 3, 4]
    assert corpus.texts(corpus.match("Água river")) == ["The pollution of the Água river must end."]
    assert corpus.source(5) == "notes.txt:6"


def test_the_parses(old):
    (parse,) = old.corpus.parses("notes").get([5])
    assert parse.forms == ("River", "pollution", "kills", "the", "eels", ".")
    assert tuple(parse[4]) == (4, "eels", "eel", "NOUN", "NNS", 2, "dobj", 26)


def test_peoples_answers(old):
    listed = [(one.name, one.task, one.items, one.by_people, one.by_model) for one in old.eval.list()]
    assert listed == [("pairs", "generality", 2, 2, 0), ("pilot", "applications", 8, 8, 8)]
    a, b = ({card.item.id: card.answers for card in old.eval.desk("pilot", name).cards()} for name in "ab")
    assert (a[EELS], b[EELS]) == ({FIRST: "yes", SECOND: "yes"}, {FIRST: "no"})
    # The split is worked out again from its options, and must not move under people who are at work.
    assert (a.keys() - b.keys(), b.keys() - a.keys()) == ({"a-d5ed94735221"}, {SOIL})
    assert [(one.name, one.judged, one.gold) for one in old.eval.agreement("pilot").annotators] == [
        ("a", 7, 1),
        ("b", 7, 1),
    ]
    # Each of these was first answered with "other".
    labels = {row["text"]: row["label"] for row in old.eval.labels("pairs")}
    assert labels == {"A tarn froze.": "generality", "A car stops.": "entailment"}


def test_reports(old):
    """For people, lake has a valid, an invalid and a discarded text, river two valid and soil one invalid.

    The adjudicator settled two of those. The model says yes to all but soil's second question. Of the two texts
    with water itself, one entails the hypothesis.
    """
    found = {
        (labels, name): (result.precision, result.recall_share)
        for labels in ("people", "model")
        for name, result in old.eval.report("pilot", labels=labels).resources.items()
    }
    assert found == {
        ("people", "lexicon"): approx((3 / 4, 3 / 4)),
        ("people", "house"): approx((1 / 3, 1 / 2)),
        ("model", "lexicon"): approx((1, 5 / 6)),
        ("model", "house"): approx((3 / 4, 3 / 4)),
    }


class SameJudge:
    name, threshold = "made-up judge", 0.5

    def scores(self, pairs):
        pytest.fail(f"Its stored scores were not found: {pairs}")


def test_it_takes_more(tmp_path, workspace, load_rules):
    shutil.copytree(STORED, workspace.home)
    load_rules("lhs,rhs\nsea,water\n", "lexicon")
    workspace.remove("near")
    assert {rule.lhs for rule in workspace.rules("water")} == {"lake", "river", "sea", "soil"}
    assert list(workspace.stale_sources("learned")) == ["lexicon"]

    (tmp_path / "more.txt").write_text("A lake.")
    workspace.corpus.add("more", tmp_path / "more.txt")
    assert [(info.name, info.texts) for info in workspace.corpus.list()] == [("more", 1), ("notes", 9)]

    # Items that are drawn again have their old ids, and so their answers.
    workspace.eval.sample(
        "pilot", corpus="notes", hypotheses=["water pollution"], resource="house", resample=True
    )
    assert workspace.eval.judge("pilot", SameJudge()).asked == 0
    assert workspace.eval.report("pilot", labels="people").resources["house"].precision == approx(1 / 3)
    workspace.eval.desk("pilot", "b").answer(SOIL, SECOND, "yes")
    assert workspace.eval.report("pilot", labels="people").resources["house"].precision == approx(2 / 3)
