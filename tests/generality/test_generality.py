"""Pairs, benchmarks and orderings, through the API and the commands, on small rules and corpora."""

import json
from xml.etree import ElementTree

import networkx
import pytest

from lexent import InputError
from lexent.generality.features import Features
from lexent.generality.pairs import read_labelled
from lexent.generality.scoring import figures, wilson
from lexent.generality.trees import Trees, shipped_trees

RULES = """lhs,rhs,relation
poodle,dog,hypo
dog,animal,hypo
cat,animal,hypo
sea lion,animal,hypo
sofa,couch,syn
couch,sofa,syn
hot,cold,antonym
"""
LINES = [
    "animal dog poodle",
    "animal dog",
    "animal dog",
    "animal cat",
    "animal cat",
    "animal",
    "tree",
    "tree stone",
]


@pytest.fixture
def rules(load_rules):
    load_rules(RULES)


@pytest.fixture
def corpus(workspace, tmp_path):
    def add(lines=LINES, lang="en"):
        (tmp_path / "lines.txt").write_text("\n".join(lines), "utf-8")
        workspace.corpus.add("lines", tmp_path / "lines.txt", unit="line", lang=lang, jobs=1)

    return add


def test_the_four_relations(workspace, rules):
    expected = {
        ("A poodle is sleeping", "An animal is sleeping"): "more general",
        ("Two sea lions are sleeping", "Two animals are sleeping"): "more general",
        ("A dog is sleeping in the garden", "A dog is sleeping"): "more general",
        ("An animal is sleeping", "A poodle is sleeping"): "more specific",
        ("A dog is sleeping", "A dog is sleeping or eating"): "more general",
        ("All dogs are sleeping", "Some dogs are sleeping"): "more general",
        ("A dog is on the sofa", "The dog is on a couch"): "equivalent",
        ("A dog is chasing a ball", "A ball is being chased by a dog"): "equivalent",
        ("No dog is sleeping", "No poodle is sleeping"): "more general",
        ("He does not own a black dog", "He does not own a dog"): "more specific",
        ("A dog is sleeping", "A cat is sleeping"): "none",
        ("A poodle is sleeping", "A dog is not sleeping"): "none",
        ("The tea is hot", "The tea is cold"): "none",
        ("A poodle sleeps on the sofa", "A dog sleeps on the couch"): "more general",
        ("No dog sleeps on the sofa", "No black poodle sleeps on the couch"): "more general",
        ("We stay home", "We stay home if it rains"): "more general",
        ("A dog barks", "A dog barks"): "equivalent",
        ("He isn't here", "He is not here"): "equivalent",
        ("Tom and Mary sang", "Mary and Tom sang"): "equivalent",
        ("The dog chased the cat", "The cat chased the dog"): "none",
        ("He loves her", "She loves him"): "none",
        ("He is a doctor", "She is a doctor"): "none",
        ("The cat is on the table", "The cat is under the table"): "none",
        ("She was born in 1985", "She was born in 1990"): "none",
        ("He is a former president", "He is a president"): "none",
        ("He did not try to win", "He tried not to win"): "none",
        ("Share prices fell sharply", "A dog barked"): "none",
        ("", "A dog barked"): "none",
        ("?!", "the"): "none",
    }
    found = workspace.generality.classify(expected)
    assert dict(zip(expected, (verdict.relation for verdict in found), strict=True)) == expected
    assert all((verdict.probability > 0.5) == verdict.generality for verdict in found)
    assert [verdict.probability for verdict in found] == [
        workspace.generality.pair(*pair).probability for pair in expected
    ]


def test_trees_add_up_their_leaves():
    trees = Trees(
        ("size", "added"),
        0.5,
        [[0, 1, 0], [1, 1, 1]],
        [[4, 0, 9], [1, 0, 2]],
        [[1, 2, 3, 4], [10, 20, 30, 40]],
    )
    zero = Features(*[0] * len(Features._fields))
    rows = [zero._replace(size=size, added=added) for size, added in [(4, 0), (4, 1), (5, 2), (10, 3)]]
    assert trees.log_odds(rows) == [11.5, 22.5, 33.5, 44.5]
    assert shipped_trees().features == Features._fields


def test_a_pair_shows_its_alignment(cli, rules):
    found = cli("generality", "pair", "Poodles bark loudly", "Animals bark", "--format", "json").json
    assert (found["text"], found["generality"]) == ("Poodles bark loudly", True)
    assert [
        (link["text"], link["hypothesis"], link["edit"], link["rule"]) for link in found["alignment"]
    ] == [
        ("Poodles", "Animals", "broader", "poodle ⇒ dog ⇒ animal"),
        ("bark", "bark", "same", None),
        ("loudly", "", "deleted", None),
    ]


def test_long_sentences_are_linked_by_single_rules(workspace, rules):
    text = "Yesterday evening seven tired brown poodles crossed our muddy village square slowly"
    for pair, edit in [((text, "Dogs crossed"), "broader"), (("Dogs crossed", text), "narrower")]:
        links = workspace.generality.pair(*pair).as_dict()["alignment"]
        assert [(link["edit"], link["rule"]) for link in links if link["rule"]] == [(edit, "poodle ⇒ dog")]


def test_a_language_with_only_a_corpus(cli, corpus):
    corpus(["собака спит", "собака лает", "пудель собака", "собака ест", "кот спит"], "ru")
    pairs = [("Чёрная собака спит", "Собака спит", True), ("Собака спит", "Чёрная собака спит", False)]
    for text, hypothesis, expected in pairs:
        found = cli("generality", "pair", text, hypothesis, "--format", "json").json
        assert (found["text"], found["generality"]) == (text, expected)


def test_an_empty_workspace_says_what_it_lacks(cli):
    run = cli("generality", "pair", "A big dog barks", "A dog barks", "--format", "json")
    assert run.json["generality"]
    assert "no rules and no corpus" in run.err
    assert "lexent corpus add english" in cli("generality", "pair", "a", "b", "--method", "aiss").err


def test_aiss_from_the_command_line(cli, corpus, tmp_path):
    corpus()
    (tmp_path / "pairs.csv").write_text("text,hypothesis\nthe poodles,a dog\ndog,poodle gnu\ngnu,dog\n,dog\n")
    rows = cli(
        "generality",
        "classify",
        tmp_path / "pairs.csv",
        "--method",
        "aiss",
        "--level",
        "content",
        "--format",
        "json",
    ).json
    assert [(row["generality"], row["forward"], row["backward"], row["unknown"]) for row in rows] == [
        (True, 1 / 3, 1, []),
        (False, 1, 1 / 3, ["gnu"]),
        (False, 0, 0, ["gnu"]),
        (False, 0, 0, []),
    ]
    for level in ("all", "content", "mwu"):
        found = cli(
            "generality", "pair", "", "gnu", "--method", "aiss", "--level", level, "--format", "json"
        ).json
        assert (found["ais_forward"], found["reason"]) == (
            None,
            "a sentence has no word that the corpus holds",
        )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["pair", "a", "b", "--method", "best"], "Choose from: graph, aiss"),
        (["pair", "a", "b", "--method", "graph", "--measure", "bb"], "Use --method aiss"),
        (["pair", "a", "b", "--method", "aiss", "--measure", "zz"], "Unknown measure"),
        (["pair", "a", "b", "--corpus", "lines", "--lang", "pt"], "is in 'en', not 'pt'"),
        (["pair", "word " * 1001, "b"], "limit of 1,000 words"),
        (["order"], "Name the words"),
        (["order", "dog", "?"], "has no words"),
        (["order", "dog", "-o", "tree.gif"], ".svg or .graphml"),
        (["order", "dog", "--method", "subsumption", "--threshold", "2"], "probability"),
        (["order", "dog", "a dog that runs far away", "--method", "rank"], "use graph or textrank"),
    ],
)
def test_mistakes(cli, corpus, arguments, message):
    corpus()
    run = cli("generality", *arguments)
    assert run.code == 1
    assert message in run.err


def test_a_measure_alone_selects_the_papers_method(cli, corpus):
    corpus()
    # P(dog | animal) = 3/6 and P(animal | dog) = 3/3.
    run = cli("generality", "pair", "dog", "animal", "--measure", "p", "--format", "csv")
    assert run.out.split() == ["text,hypothesis,generality,forward,backward", "dog,animal,true,0.5,1.0"]


def xml(attribute, *labels):
    pairs = (
        f'<pair id="{n}" {attribute}="{x}"><t>São\n t{n}</t><h>h</h></pair>' for n, x in enumerate(labels)
    )
    return f"<entailment-corpus>{''.join(pairs)}</entailment-corpus>"


@pytest.mark.parametrize(
    ("name", "content", "labels", "direction"),
    [
        ("rte1.xml", xml("value", "TRUE", "FALSE"), [True], True),
        ("rte3.xml", xml("entailment", "YES", "NO", "YES"), [True, True], True),
        ("rte5.xml", xml("entailment", "ENTAILMENT", "UNKNOWN", "CONTRADICTION"), [True], True),
        ("assin.xml", xml("entailment", "Entailment", "None", "Paraphrase"), [True, False], False),
        ("own.csv", "Text;Hypothesis;Generality\nSão t0;h;yes\nb;c;\nd;e;TEnG\n", [True, False], False),
        (
            "sick.txt",
            "sentence_A\tsentence_B\tentailment_AB\tentailment_BA\nSão t0\th\tA_entails_B\tB_neutral_A\n"
            "a\tb\tA_neutral_B\tB_neutral_A\nc\td\tA_entails_B\tB_entails_A\n",
            [True, False],
            False,
        ),
    ],
)
def test_labelled_formats(tmp_path, name, content, labels, direction):
    (tmp_path / name).write_text(content, "utf-8")
    dataset = read_labelled([tmp_path / name])
    assert ([pair.generality for pair in dataset.pairs], dataset.direction) == (labels, direction)
    assert dataset.pairs[0][:2] == ("São t0", "h")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<rules/>", "no <pair>"),
        ("a.xml", "<r><pair><t>a</t></pair></r>", "needs both"),
        ("a.xml", xml("value", "MAYBE"), "has the label 'maybe'"),
        ("a.xml", xml("value", "FALSE"), "nothing to score"),
        ("a.csv", "text,hypothesis\na,b\n", "line 2: no labels"),
    ],
)
def test_files_that_cannot_be_scored(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(InputError, match=message):
        read_labelled([tmp_path / name])


def test_figures_worked_on_paper():
    found = figures([True] * 6 + [False] * 4, [True] * 5 + [False] + [True] * 2 + [False] * 2)
    assert {name: estimate.value for name, estimate in found.items()} == pytest.approx(
        {
            "accuracy": 0.7,
            "balanced_accuracy": 2 / 3,
            "precision_a": 5 / 7,
            "recall_a": 5 / 6,
            "precision_b": 2 / 3,
            "recall_b": 0.5,
            "weighted_precision": 0.6 * 5 / 7 + 0.4 * 2 / 3,
            "weighted_recall": 0.7,
        }
    )
    assert wilson(7, 10)[1:] == pytest.approx((0.3968, 0.8922), abs=1e-4)
    assert figures([True, False], [True, True])["precision_b"] is None


def test_benchmark(cli, rules, corpus, tmp_path):
    corpus()
    rows = ["poodle,dog,yes", "dog,animal,yes", "black cat,cat,yes", "sofa,couch,no"]
    (tmp_path / "gold.csv").write_text("\n".join(["text,hypothesis,generality", *rows]))
    found = cli(
        "generality", "benchmark", tmp_path / "gold.csv", "-o", tmp_path / "map.svg", "--format", "json"
    ).json
    accuracy = {(row["method"], row["measure"], row["level"]): row["accuracy"] for row in found}
    assert len(accuracy) == 8 * 3 + 3
    assert [accuracy[name, None, None] for name in ("graph", "length", "majority")] == [1, 0.5, 0.75]
    assert accuracy["aiss", "p", "all"] == 0.75
    assert "AISs, bb" in (tmp_path / "map.svg").read_text()


def test_rte_by_name_is_asked_both_ways(workspace):
    found = workspace.generality.benchmark("rte", limit=40)
    assert (len(found.dataset.questions), found.result("majority")["accuracy"]) == (80, 0.5)
    assert found.result("graph")["accuracy"] > 0.85


def parents(run):
    return {row["item"]: row["parents"] for row in run.json}


def test_the_graph_orders_words(cli, rules, tmp_path):
    run = cli(
        "generality",
        "order",
        "poodles",
        "sea lion",
        "dog",
        "水",
        "animal",
        "Dogs",
        "-o",
        tmp_path / "t.graphml",
    )
    assert run.out.splitlines() == ["animal", "├─ dog", "│  └─ poodles", "└─ sea lion", "水  (unknown)"]
    edges = networkx.read_graphml(tmp_path / "t.graphml").edges
    assert sorted(edges) == [("animal", "dog"), ("animal", "sea lion"), ("dog", "poodles")]


def test_a_drawing_keeps_text_as_text(cli, rules, tmp_path):
    cli("generality", "order", "dog", "<gnu> & 水", "animal", "-o", tmp_path / "tree.svg")
    texts = [text.text for text in ElementTree.parse(tmp_path / "tree.svg").findall("{*}text")]
    assert texts == ["animal", "dog", "<gnu> & 水"]


def test_a_cycle_of_rules_ends(workspace, load_rules):
    load_rules("lhs,rhs,relation,prior\nant,bee,hypo,0.9\nbee,cow,hypo,0.9\ncow,ant,hypo,0.5\n")
    assert [placed.item for placed in workspace.generality.order(["ant", "bee", "cow"]).items] == [
        "cow",
        "bee",
        "ant",
    ]


def test_the_graph_orders_sentences(cli, rules):
    sentences = ["A black poodle sleeps", "An animal sleeps", "A cat sleeps", "A dog sleeps"]
    assert parents(cli("generality", "order", *sentences, "--format", "json")) == {
        "An animal sleeps": [],
        "A dog sleeps": ["An animal sleeps"],
        "A cat sleeps": ["An animal sleeps"],
        "A black poodle sleeps": ["A dog sleeps"],
    }


def test_an_order_keeps_to_usual_senses_and_whole_terms(wordnet_workspace):
    def above(*items):
        return {placed.item: placed.parents for placed in wordnet_workspace.generality.order(items).items}

    # WordNet also has a dog that is a kind of person.
    assert above("dog", "person", "animal")["dog"] == ("animal",)
    found = above("sea lion", "lion", "hungry lion", "animal")
    assert (found["sea lion"], found["hungry lion"]) == (("animal",), ("lion",))


def test_the_corpus_orders_words(cli, corpus):
    corpus()

    def order(method):
        return cli(
            "generality", "order", "poodle", "cat", "dog", "animal", "--method", method, "--format", "json"
        )

    assert parents(order("subsumption")) == {
        "animal": [],
        "dog": ["animal"],
        "cat": ["animal"],
        "poodle": ["dog"],
    }
    assert [row["item"] for row in order("textrank").json] == ["animal", "dog", "cat", "poodle"]
    assert sum(row["score"] for row in order("textrank").json) == pytest.approx(1)
    # By χ², animal's list is dog, cat, poodle. It is first in cat's, and second in dog's and poodle's.
    assert parents(order("rank")) == {"animal": ["dog"], "dog": [], "cat": ["animal"], "poodle": ["animal"]}


def test_a_built_hierarchy_is_a_resource(workspace, cli, corpus):
    corpus()
    assert cli("build", "subsumption", "--corpus", "lines", "--min-count", 1).code == 0
    rules = json.loads(cli("rules", "--resource", "subsumption", "--format", "json").out)
    expected = [("cat", "animal"), ("dog", "animal"), ("poodle", "dog"), ("stone", "tree")]
    assert sorted((rule["lhs"], rule["rhs"]) for rule in rules) == expected
    assert {rule["relation"] for rule in rules} == {"topical"}
    assert "Lower --threshold" in cli("build", "subsumption", "--corpus", "lines", "--min-count", 5).err


def test_two_unknown_words_are_not_ordered(workspace):
    verdict = workspace.generality.pair("zzz", "qqq")
    assert (verdict.generality, verdict.reason) == (False, "the sentences have nothing in common")
