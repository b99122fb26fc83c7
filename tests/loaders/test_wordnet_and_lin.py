import pytest
from msgspec.structs import replace

from lexent import InputError
from lexent.loaders.wordnet import open_wordnet


def lefts(rules):
    return [rule.lhs for rule in rules]


@pytest.mark.parametrize("noun", ["water", "bank", "crime", "Turkey"])
def test_the_papers_wordnet_agrees_with_nltk(wordnet_workspace, nltk_wordnet, noun):
    expected = {
        name.replace("_", " ")
        for synset in nltk_wordnet.synsets(noun, "n")
        if noun in synset.lemma_names()
        for other in [synset, *synset.hyponyms(), *synset.instance_hyponyms()]
        for name in other.lemma_names()
    }
    assert set(lefts(wordnet_workspace.rules(noun, resource="wn-d"))) == expected - {noun}


@pytest.fixture(scope="module")
def nltk_wordnet(downloads):
    return open_wordnet(downloads)


@pytest.mark.parametrize(
    ("lhs", "rhs", "relation"),
    [
        ("car", "automobile", "syn"),
        ("lake", "water", "hypo"),
        ("Einstein", "physicist", "instance"),
        ("water", "lake", "hyper"),
        ("bird", "wing", "holo"),
        ("wing", "bird", "mero"),
        ("success", "failure", "antonym"),
        ("produce", "production", "derivation"),
        ("snore", "sleep", "consequence"),
        ("inning", "baseball", "topical"),
    ],
)
def test_each_relation_points_the_right_way(wordnet_workspace, lhs, rhs, relation):
    assert relation in {rule.relation for rule in wordnet_workspace.rules(rhs, lhs)}


def test_first_screens_show_everyday_words(wordnet_workspace):
    water, dog = (lefts(wordnet_workspace.rules(word, limit=20)) for word in ("water", "dog"))
    assert {"lake", "sea", "ocean"} <= set(water) and "urine" not in water
    assert {"puppy", "poodle"} <= set(dog) and "andiron" not in dog


def test_chains_follow_senses(wordnet_workspace):
    assert wordnet_workspace.rules("animal", "dog") == []
    (rule,) = wordnet_workspace.rules("animal", "dog", depth=2)
    assert (rule.relation, rule.senses[0].lhs, rule.senses[0].rhs) == ("hypo", "dog.n.01", "animal.n.01")
    assert wordnet_workspace.explain("lake", "urine") == []
    assert wordnet_workspace.explain("poodle", "animal")[0].terms[1] == "dog"
    assert wordnet_workspace.explain("mammal", "whale")[0].contexts == ("downward",)


def test_the_sense_filter_counts_the_right_sides_senses(wordnet_workspace):
    first = lefts(wordnet_workspace.rules("water", resource="wn-d:sense=1"))
    assert "H2O" in first and "lake" not in first


def test_usage_labels_and_glosses_mark_slurs(wordnet_workspace):
    rules = {rule.lhs: rule for rule in wordnet_workspace.rules(["Italian", "German"], relation="hypo")}
    assert rules["dago"].offensive and "ethnic slur" in rules["dago"].usage
    assert not rules["Bavarian"].offensive


@pytest.mark.parametrize(("format", "source"), [("csv", "table"), ("ttl", "rdf")])
def test_exported_senses_load_back(wordnet_workspace, workspace, tmp_path, format, source):
    path = tmp_path / f"part.{format}.gz"
    wordnet_workspace.export(format, path, ["dog", "Italian"])
    workspace.load(source, path, name="wordnet")
    assert workspace.rules() == wordnet_workspace.rules(["dog", "Italian"])


def test_wordnet_satisfies_the_shapes(wordnet_workspace):
    (result,) = wordnet_workspace.validate(sample=100)
    assert (result.rules, result.checked, result.problems) == (
        wordnet_workspace.resource("wordnet").size,
        100,
        [],
    )


def test_portuguese(workspace):
    resource = workspace.load("wordnet", lang="pt", only_rhs=["água", "animal"])
    assert (resource.name, resource.langs, resource.licence) == ("wordnet-pt", ("pt",), "CC BY-SA")
    assert "lago" in lefts(workspace.rules("A\u0301guas", relation="hypo"))


def test_real_lin_keeps_the_entry_that_nltk_drops(workspace):
    workspace.load("lin-dep", only_rhs=["one", "water"], top_k=50)
    assert len(workspace.rules("one")) == len(workspace.rules("water")) == 50
    best = workspace.rules("water")[0]
    assert (best.lhs, best.relation, best.contexts, best.rank) == ("ocean", "similar", (), 1)


LIN = '(lake (desc 1.0372e+06) (sims\n"salt pond"\t0.25\nlake\t1\nriver 0.5\n))\n\n("a few" (desc 3) (sims\n))\n'


def test_lin_files(workspace, tmp_path):
    (tmp_path / "simN.lsp").write_text(LIN)
    workspace.load("lin-prox", tmp_path / "simN.lsp")
    whole = workspace.rules()
    assert [(r.lhs, r.rhs, r.pos, r.score) for r in whole] == [
        ("river", "lake", "n", 0.5),
        ("salt pond", "lake", "n", 0.25),
    ]
    workspace.load("lin-dep", tmp_path, top_k=1)
    assert workspace.rules(resource="lin-dep") == [replace(whole[0], resource="lin-dep")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LIN[:40], "line 1: this entry has no closing"),
        (LIN.replace("0.25", "high"), "line 2"),
        ("a,b", "line 1"),
    ],
)
def test_bad_lin_files(workspace, tmp_path, text, message):
    (tmp_path / "sims").write_text(text)
    with pytest.raises(InputError, match=message):
        workspace.load("lin-prox", tmp_path / "sims")


def test_a_words_rare_part_of_speech_weighs_little(wordnet_workspace):
    assert {rule.pos for rule in wordnet_workspace.rules(lhs="dog", limit=8)} == {"n"}
    (rule,) = wordnet_workspace.rules("chase", "dog", relation="syn")
    # The verb has one of the word's 8 senses and 2 of its 44 sightings.
    assert rule.prior == 0.95 and rule.weight < 0.95 * 3 / 52
