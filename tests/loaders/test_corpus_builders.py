"""The builders that learn from a corpus: their formulas against slow plain versions, and whole small runs."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import lexent
from lexent.errors import InputError
from lexent.loaders import triples, vectors
from lexent.loaders.base import LoadEnv
from lexent.loaders.committees import Thresholds, assign, best_cluster, find_committees
from lexent.loaders.lin_builders import window_vectors
from lexent.loaders.paths import noun_paths
from lexent.loaders.snow_builder import hyponym_rules, new_hyponyms
from lexent.loaders.synsets import Link, Synset, Wordnet
from lexent.loaders.taxonomy import Taxonomy
from lexent.loaders.triples import count_triples, dependencies
from lexent.loaders.vectors import Vectors, discounted_pmi, lin_blocks, lin_information, nearest, unit_rows
from lexent.progress import SILENT
from lexent.text import parse_store
from lexent.text.parallel import Workers

KINDS = {
    "beverage": ("wine beer juice cider coffee tea", "drank poured sipped"),
    "vehicle": ("truck car van bus tractor wagon", "drove parked repaired"),
    "garment": ("shirt coat jacket dress hat sweater", "wore washed folded"),
}
KIND_OF = {word: kind for kind, (words, _) in KINDS.items() for word in words.split()}
LOW = {"min_count": 3, "min_feature_count": 1, "min_similarity": 0.3}

counts = st.lists(st.lists(st.integers(0, 4), min_size=6, max_size=6), min_size=2, max_size=7)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A workspace whose corpus `things` uses each kind of thing with verbs of its own."""
    folder = tmp_path_factory.mktemp("things")
    lines = []
    for kind, (words, verbs) in KINDS.items():
        lines += [f"They {verb} the {word}." for word, verb in product(words.split(), verbs.split())]
        lines += [f"We bought {kind}s such as the {word}." for word in words.split()]
    (folder / "a.txt").write_text("\n".join(lines))
    with lexent.open(folder / "home") as workspace:
        workspace.corpus.add("things", folder / "a.txt", unit="line", jobs=1)
        yield workspace


@pytest.fixture
def parser(downloads):
    return parse_store.worker_parser("en_core_web_sm", downloads.cache)


def test_dependencies(parser):
    assert set(dependencies(parser.parse("Jane Smith sells metals such as copper and tin."))) == {
        ("vsell", "subj", "nJane Smith"),
        ("vsell", "obj", "nmetal"),
        ("nmetal", "such as", "ncopper"),
        ("nmetal", "such as", "ntin"),
        ("ncopper", "conj", "ntin"),
    }
    assert set(dependencies(parser.parse("The oak is a tall tree."))) == {
        ("noak", "be a", "ntree"),
        ("ntree", "mod", "atall"),
    }
    assert not set(dependencies(parser.parse("The oak is not a flower.")))


def test_a_path_reaches_each_member_of_a_list(parser):
    paths = {
        (a, b): path for a, path, b in noun_paths(parser.parse("We sell metals such as copper and tin."))
    }
    assert paths["nmetal", "ncopper"] == paths["nmetal", "ntin"] != paths["ncopper", "ntin"]


def test_counts_do_not_depend_on_the_shards(tmp_path, workspace, monkeypatch):
    monkeypatch.setattr(parse_store, "SHARD_BYTES", 30)
    monkeypatch.setattr(triples, "_FEWEST_TO_MERGE", 1)
    (tmp_path / "a.txt").write_text("Dogs chase cats.\nOh.\nDogs chase cars.\nDOGS CHASE CATS\n" * 3)
    workspace.corpus.add("a", tmp_path / "a.txt", unit="line", jobs=1)
    parses = workspace.corpus.parse("a", jobs=1)
    found = count_triples(parses, dependencies, "", LoadEnv(None, SILENT, None), Workers(1))
    names = np.array(found.names)
    keys = zip(names[found.left], names[found.relation], names[found.right], strict=True)
    expected = Counter(t for parse in parses if parse.forms[0] != "DOGS" for t in dependencies(parse))
    assert dict(zip(keys, found.counts, strict=True)) == expected != {}


@given(counts)
def test_lins_measure(rows):
    table, relations = np.array(rows, float), np.array([0, 0, 0, 1, 1, 1])

    def information(word):
        found = {}
        for feature in np.flatnonzero(table[word]):
            same = table[:, relations == relations[feature]]
            ratio = table[word, feature] * same.sum() / (same[word].sum() * table[:, feature].sum())
            found |= {feature: math.log(ratio)} if ratio > 1 + 1e-9 else {}
        return found

    def similarity(a, b):
        shared = sum(a[feature] + b[feature] for feature in a.keys() & b.keys())
        return shared and shared / (sum(a.values()) + sum(b.values()))

    weights = lin_information(Vectors([""] * len(rows), csr_array(table), relations))
    ours = np.concatenate([block for _, block in lin_blocks(weights, np.arange(len(rows)))])
    each = [information(word) for word in range(len(rows))]
    np.testing.assert_allclose(ours, [[similarity(a, b) for b in each] for a in each], atol=1e-9)


def test_no_block_holds_all_pairs(monkeypatch):
    weights, rows = csr_array(np.random.default_rng(0).integers(0, 3, (30, 8)).astype(float)), np.arange(30)
    whole = [others.tolist() for _, others, _ in nearest(lin_blocks(weights, rows), 4)]
    monkeypatch.setattr(vectors, "BLOCK_CELLS", 100)
    assert max(block.size for _, block in lin_blocks(weights, rows)) == 90
    assert [others.tolist() for _, others, _ in nearest(lin_blocks(weights, rows), 4)] == whole
    assert all(len(others) == 4 and row not in others for row, others in enumerate(whole))


def test_discounted_pmi():
    weights = discounted_pmi(Vectors(["a", "b"], csr_array([[3.0, 1], [1, 5]]), np.zeros(2, int))).toarray()
    assert weights[0].tolist() == pytest.approx([math.log(3 * 10 / (4 * 4)) * 3 / 4 * 4 / 5, 0])


def test_windows_skip_stop_words_and_stay_in_their_text(workspace, tmp_path):
    (tmp_path / "a.txt").write_text("red fox in the den\nthe hen")
    corpus = workspace.corpus.add("a", tmp_path / "a.txt", unit="line", jobs=1)
    found = window_vectors(corpus, 1, frozenset({"in", "the"}))
    columns = [f"{side} {lemma}" for side in ("then", "after") for lemma in corpus.vocabulary]
    assert {
        f"{found.words[row]} {columns[column]}" for row, column in zip(*found.counts.nonzero(), strict=True)
    } == {
        *("red then fox", "fox after red", "fox then in", "fox then den"),
        *("den after fox", "den after the", "hen after the"),
    }


def test_the_best_cluster_is_large_and_tight():
    cosines = np.array([[1, 0.8, 0.6, 0], [0.8, 1, 0.7, 0], [0.6, 0.7, 1, 0], [0, 0, 0, 1]])
    score, members, total = best_cluster(cosines)
    assert (score, sorted(members), total) == (pytest.approx(3 * 0.7), [0, 1, 2], pytest.approx(7.2))


def test_a_word_with_two_senses_joins_two_committees():
    rows = unit_rows(csr_array([[1.0, 0]] * 4 + [[0, 1]] * 4 + [[3, 4]]))
    committees = find_committees(rows, Thresholds(3, 0.35, 0.25, 0.1), SILENT)
    assert [committee.tolist() for committee in committees] == [[0, 1, 2], [4, 5, 6]]
    joined = [
        (committee, round(score, 6)) for row, committee, score in assign(rows, committees, 0.1) if row == 8
    ]
    assert joined == [(1, 0.8), (0, 0.6)]


@pytest.mark.parametrize("method", ["lin-dep", "lin-prox"])
def test_neighbours_are_of_one_kind(small, method):
    resource = small.build(method, corpus="things", neighbours=5, **LOW)
    assert resource.rebuilt
    assert resource.parameters["neighbours"] == "5"
    rules = small.rules(rhs="wine", resource=method)
    assert {rule.lhs for rule in rules} == {"beer", "juice", "cider", "coffee", "tea"}
    small.build(method, corpus="things", neighbours=5, only_rhs=["wine"], **LOW)
    assert small.rules(resource=method) == rules


def test_cbc_names_each_kind(small):
    small.build("cbc", corpus="things", min_count=3, min_feature_count=1, neighbours=5, min_label_score=1)
    assert {(rule.lhs, rule.rhs) for rule in small.rules(resource="cbc")} == set(KIND_OF.items())


def test_snow_places_the_words_that_the_taxonomy_lacks(small):
    known = {word: kind for word, kind in KIND_OF.items() if word not in ("cider", "wagon")}
    synsets = {word: Synset("n", [word]) for word in [*known, *KINDS]}
    taxonomy = Taxonomy(Wordnet("en", synsets, [Link(word, "hypo", kind) for word, kind in known.items()]))
    parses, env = small.corpus.parse("things", jobs=1), LoadEnv(None, SILENT, None)
    evidence = [count_triples(parses, extract, "", env, Workers(1)) for extract in (dependencies, noun_paths)]
    placed = new_hyponyms(*evidence, taxonomy, 3, 2, SILENT, hidden={"hat"})
    rules = [rule for row in placed for rule in hyponym_rules(*row, taxonomy)]
    assert sorted(map(str, rules)) == ["cider ⇒ beverage", "hat ⇒ garment", "wagon ⇒ vehicle"]
    assert all(0.5 < rule.prior < 1 for rule in rules)
    with pytest.raises(InputError, match="too few nouns"):
        new_hyponyms(*evidence, taxonomy, 3, 1000, SILENT)


@pytest.mark.parametrize("method", ["lin-dep", "lin-prox", "cbc"])
@pytest.mark.parametrize("text", ["Dogs chase cats.", "1 2 3"])
def test_a_corpus_that_is_too_small(workspace, tmp_path, method, text):
    (tmp_path / "a.txt").write_text(text)
    workspace.corpus.add("a", tmp_path / "a.txt", jobs=1)
    with pytest.raises(InputError, match="gives no rules"):
        workspace.build(method, corpus="a")
    assert not workspace.resources()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lin-prox", "--window", "0"], "--window is 0"),
        (["lin-dep", "--min-similarity", "nan"], "--min-similarity is nan"),
        (["cbc", "--neighbours", "1"], "--neighbours is 1"),
        (["snow", "--min-probability", "30"], "--min-probability is 30"),
        (["snow", "--lang", "pt"], "Leave out --lang"),
    ],
)
def test_bad_options(cli, small, arguments, message):
    run = cli("--home", small.home, "build", *arguments, "--corpus", "things")
    assert run.code != 0
    assert message in run.err


def test_only_lin_prox_takes_other_languages(workspace, tmp_path):
    (tmp_path / "a.txt").write_text("Bebeu o vinho.\nBebeu o leite.\nViu um carro.\n")
    workspace.corpus.add("a", tmp_path / "a.txt", lang="pt", jobs=1)
    workspace.build("lin-prox", corpus="a", min_count=1, min_feature_count=1)
    assert [(rule.lhs, rule.lang) for rule in workspace.rules(rhs="vinho", lang="pt")] == [("leite", "pt")]
    with pytest.raises(InputError, match="English only"):
        workspace.build("lin-dep", corpus="a")
