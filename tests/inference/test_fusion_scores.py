import math

import numpy as np
import pytest

from lexent import InputError, NotFoundError, Resource, Rule, SensePair, Source
from lexent.inference.fusion_features import NAMES
from lexent.inference.fusion_model import Input, Network, shipped_network
from lexent.inference.fusion_senses import Hierarchy

KINDS = [("dog", "animal"), ("oak", "tree"), ("robbery", "crime"), ("violin", "instrument")]
SISTERS = [("dog", "cat"), ("violin", "cello"), ("Monday", "Tuesday"), ("success", "failure")]


def scores(workspace, pairs, **options):
    return [pair.score for pair in workspace.score(pairs, **{"embeddings": False} | options)]


@pytest.mark.parametrize("embeddings", [False, True])
def test_kinds_outscore_their_converses_sisters_and_strangers(wordnet_workspace, embeddings):
    others = [pair[::-1] for pair in KINDS] + SISTERS + [("banana", "justice")]
    found = scores(wordnet_workspace, KINDS + others, embeddings=embeddings)
    assert min(found[:4]) > max(found[4:]) + 0.15
    assert max(found[4:8]) < 0.4
    assert found[others.index(("tree", "oak")) + 4] < 0.3


def test_a_pairs_score_does_not_depend_on_its_company_or_inflection(wordnet_workspace):
    alone = scores(wordnet_workspace, [("oak", "tree")])
    assert scores(wordnet_workspace, [*SISTERS, ("Oaks", "trees"), ("oak", "tree")])[-2:] == alone * 2


def test_unknown_words_score_nothing_and_a_word_entails_itself(wordnet_workspace):
    found = wordnet_workspace.score([("xqzv", "animal"), ("xqzv", "xqzv"), ("dogs", "dog")], embeddings=False)
    assert [(pair.score, pair.known) for pair in found] == [(0, False), (1, False), (1, True)]


@pytest.mark.parametrize("embeddings", [False, True])
def test_a_users_own_priors_and_their_chains_count(workspace, load_rules, embeddings):
    load_rules("lhs,rhs,prior\npond,lake,0.9\nlake,water,0.5\nsoil,water,0.05\n")
    pairs = [("pond", "lake"), ("pond", "water"), ("soil", "water"), ("water", "pond")]
    assert scores(workspace, pairs, embeddings=embeddings) == pytest.approx([0.9, 0.45, 0.05, 0])


def test_a_source_with_and_without_senses_scores_a_pair_alike_in_any_company(workspace, load_rules):
    rules = [Rule("oak", "tree", "hypo", senses=(SensePair("o1", "t1"),)), Rule("pond", "lake", prior=0.9)]
    workspace.store(Source(rules), Resource(name="mixed"))
    assert scores(workspace, [("pond", "lake")]) == [0.9]
    assert scores(workspace, [("pond", "lake"), ("oak", "tree")])[0] == 0.9
    load_rules("lhs,rhs,prior\ntree,shade,0.5\n")
    assert scores(workspace, [("oak", "shade")]) == pytest.approx([0.95 * 0.5])


def test_counts_give_a_direction(workspace, load_rules):
    load_rules("lhs,rhs,count\noak,tree,300\ntree,oak,2\nash,tree,2\n")
    often, seldom, backward = scores(workspace, [("oak", "tree"), ("ash", "tree"), ("tree", "oak")])
    assert often > seldom > backward


def test_the_only_language_is_the_default(workspace, load_rules):
    load_rules("lhs,rhs,prior\nlago,água,0.8\n", "pt", lang="pt")
    assert scores(workspace, [("lago", "água")], embeddings=True) == [0.8]
    load_rules("lhs,rhs,prior\nlago,agua,0.7\n", "es", lang="es")
    with pytest.raises(InputError, match="--lang: es, pt"):
        scores(workspace, [("lago", "agua")])
    assert scores(workspace, [("lago", "agua")], lang="es") == [0.7]


def test_the_command_keeps_every_row_as_typed_and_in_order(cli, load_rules, tmp_path):
    load_rules("lhs,rhs,prior\nnull,C++,0.9\nlake,water,0.6\n")
    path = tmp_path / "pairs.csv"
    path.write_text(
        '\ufeffRHS;LHS\r\nwater;Lakes\r\nC++;null\r\n"x"" } DROP ALL #";007\r\nwater;Lakes\r\n', "utf-8"
    )
    rows = cli("score", path, "--no-embeddings", "--format", "json").json
    assert [(row["lhs"], row["rhs"], row["score"]) for row in rows] == [
        ("Lakes", "water", 0.6),
        ("null", "C++", 0.9),
        ("007", 'x" } DROP ALL #', 0),
        ("Lakes", "water", 0.6),
    ]
    path.write_text("lhs,rhs\nlake,water\nlake,_\n")
    assert "line 3: rhs is empty" in cli("score", path).err


def test_eval_pairs_can_measure_the_model(cli, load_rules, tmp_path):
    load_rules("lhs,rhs,prior\npond,lake,0.9\nlake,water,0.9\n")
    (tmp_path / "gold.csv").write_text("lhs,rhs,label\npond,water,yes\nwater,pond,no\n")
    rows = cli("eval", "pairs", tmp_path / "gold.csv", "--score", "--format", "json").json
    assert [(row["resource"], row["recall"]) for row in rows] == [("mine", 0), ("(score)", 1)]


def test_mistakes_are_named(workspace):
    with pytest.raises(NotFoundError, match="lexent load wordnet"):
        workspace.score([("a", "b")])
    with pytest.raises(InputError, match="not a pair"):
        workspace.score(("ox", "it"))


def test_the_network_reads_features_by_name_and_does_not_extrapolate():
    first, second = NAMES[:2]
    inputs = dict.fromkeys(reversed(NAMES), Input(9, [0, 0]))
    network = Network(inputs | {first: Input(2, [1, -1]), second: Input(9, [0, 3])}, [0, -1], [2, -1], -1)
    values = np.zeros((2, len(NAMES)))
    values[:, :2] = [[1, 0], [50, 2]]
    assert network.chances(values) == pytest.approx([1 / (1 + math.exp(-1)), 0.5])


def test_the_shipped_network_has_each_feature_once():
    assert sorted(shipped_network().inputs) == sorted(NAMES)


def test_the_hierarchy_follows_one_sense_and_ends_on_a_cycle():
    steps = [("a1", "b1"), ("b1", "c1"), ("c1", "a1"), ("b2", "d1"), ("d1", "e1")]
    rules = [Rule(low[0], high[0], "hypo", senses=(SensePair(low, high),)) for low, high in steps]
    asked = []
    hierarchy = Hierarchy(lambda words: asked.extend(words) or [rule for rule in rules if rule.lhs in words])
    hierarchy.learn(["a"], rules[:1])
    assert hierarchy.above("a", "a1") == {"a1": 0, "b1": 1, "c1": 2}
    assert asked == ["b", "c"]
