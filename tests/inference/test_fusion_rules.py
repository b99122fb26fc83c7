import pytest

from lexent import InputError, Source
from lexent.api.fusion import build
from lexent.inference.fusion_features import Features, Shared, Side, Ties
from lexent.inference.fusion_rules import type_of
from lexent.loaders.base import LoadEnv
from lexent.progress import SILENT


def fused(workspace, **options):
    workspace.build("fused", embeddings=False, **options)
    return {(rule.lhs, rule.rhs, rule.relation): rule for rule in workspace.rules(resource="fused")}


def test_independent_sources_combine_and_each_is_named(workspace, load_rules):
    load_rules("lhs,rhs,relation,prior\nlake,water,hypo,0.6\nwing,bird,mero,0.9\n", "one")
    load_rules("lhs,rhs,prior\nlake,water,0.5\nrain,water,0.001\n", "two")
    rules = fused(workspace)
    assert list(rules) == [("lake", "water", "hypo")]
    rule = rules["lake", "water", "hypo"]
    assert (rule.prior, rule.sources, rule.contexts) == (0.8, ("one", "two"), ("upward",))
    assert rule.score == workspace.score([("lake", "water")], embeddings=False)[0].score
    assert sum(workspace.resource("fused").skipped.values()) == 2


def test_chains_cross_sources_end_on_cycles_and_do_not_count_a_source_twice(workspace, load_rules):
    load_rules("lhs,rhs,prior\npond,lake,0.9\nlake,pond,0.1\n", "one")
    load_rules("lhs,rhs,prior\nlake,water,0.8\nwater,liquid,0.9\nlake,liquid,0.5\n", "two")
    rules = fused(workspace)
    chain = rules["pond", "water", "untyped"]
    assert (chain.prior, chain.via, chain.sources) == (0.72, ("lake",), ("one", "two"))
    assert rules["lake", "liquid", "untyped"].prior == 0.72
    assert ("pond", "water", "untyped") not in fused(workspace, depth=1)


def test_a_thesauruss_capitals_and_plurals_are_the_dictionarys_terms(workspace, load_rules):
    load_rules("lhs,rhs\nbeer,drink\nale,beer\n")
    load_rules("lhs,rhs,relation,score\nBeer,Drink,similar,0.2\nales,Beer,similar,0.3\n", "thesaurus")
    backed = {key[:2] for key, rule in fused(workspace).items() if rule.sources == ("mine", "thesaurus")}
    assert backed == {("beer", "drink"), ("ale", "beer")}


def test_a_second_build_ignores_the_first_and_a_changed_source_makes_it_stale(workspace, load_rules, cli):
    load_rules("lhs,rhs,prior\nlake,water,0.6\nlake,Pond,0.5\n")
    assert fused(workspace) == fused(workspace)
    assert list(fused(workspace, only_rhs=["pond"])) == [("lake", "Pond", "untyped")]
    assert cli("build", "fused", "--no-embeddings", "--resource", "mine:min-prior=0.55").code == 0
    assert [str(rule) for rule in workspace.rules(resource="fused")] == ["lake ⇒ water"]
    load_rules("lhs,rhs\nsea,water\n")
    assert workspace.stale_sources("fused") == ["mine"]


def test_by_default_a_restricted_source_restricts_the_fusion(workspace, load_rules, cli):
    load_rules("lhs,rhs\nlake,water\noak,tree\n", "whole")
    load_rules("lhs,rhs\nrain,water\nash,tree\n", "part", only_rhs=["Water"])
    assert "--all-rhs" in cli("build", "fused", "--no-embeddings").err
    assert {str(rule) for rule in workspace.rules(resource="fused")} == {"lake ⇒ water", "rain ⇒ water"}
    assert workspace.resource("fused").only_rhs == ("water",)
    assert {key[0] for key in fused(workspace, all_rhs=True)} == {"lake", "rain", "oak"}
    assert workspace.resource("fused").only_rhs is None


def test_a_corpus_keeps_the_rules_that_can_fire_in_it(workspace, load_rules, cli, tmp_path):
    load_rules("lhs,rhs,prior\npond,lake,0.9\nlake,water,0.9\nhot dog,food,0.9\n?!,water,0.9\n")
    (tmp_path / "notes.txt").write_text("Two ponds froze. The dog was hot.\n")
    assert cli("corpus", "add", "notes", tmp_path / "notes.txt").code == 0
    assert cli("build", "fused", "--no-embeddings", "--corpus", "notes").code == 0
    assert {str(rule) for rule in workspace.rules(resource="fused")} == {"pond ⇒ lake", "pond ⇒ water"}
    assert workspace.resource("fused").skipped == {"a pair whose left side is not in the corpus": 3}


@pytest.mark.parametrize(
    "options",
    [
        {"all_rhs": True, "only_rhs": ["water"]},
        {"depth": 0},
        {"min_score": 1.5},
        {"neighbours": -1},
        {"lang": "pt"},
    ],
)
def test_bad_options_are_refused(workspace, load_rules, options):
    load_rules("lhs,rhs\nlake,water\n")
    with pytest.raises(InputError, match="--"):
        fused(workspace, **options)


def test_distributional_neighbours_get_a_direction_and_a_type(wordnet_workspace, workspace, load_rules):
    words = ["dog", "cat", "animal", "poodle", "wolf", "banana"]
    known = wordnet_workspace.rules(lhs=words) + wordnet_workspace.rules(
        lhs=["canine", "feline", "carnivore", "domestic animal"], relation="hypo"
    )
    workspace.store(Source(known), wordnet_workspace.resource("wordnet"))
    neighbours = "dog,animal\nanimal,dog\nwolf,dog\npoodle,dog\n".replace("\n", ",similar,0.2\n")
    neighbours += "".join(f"other{n},dog,similar,0.1\n" for n in range(60)) + "banana,dog,similar,0.05\n"
    load_rules("lhs,rhs,relation,score\n" + neighbours, "thesaurus")
    rules = {key: rule for key, rule in fused(workspace).items() if "thesaurus" in rule.sources}
    assert rules.keys() == {
        ("dog", "animal", "hypo"),
        ("poodle", "dog", "hypo"),
        ("animal", "dog", "hyper"),
        ("wolf", "dog", "cohypo"),
    }
    assert rules["wolf", "dog", "cohypo"].contexts == ()
    assert rules["animal", "dog", "hyper"].contexts == ("downward",)
    chain = rules["dog", "animal", "hypo"]
    assert (chain.senses[0].lhs, chain.sources) == ("dog.n.01", ("thesaurus", "wordnet"))


def test_real_chains_keep_to_one_sense(wordnet_workspace, downloads):
    env = LoadEnv(downloads, SILENT, wordnet_workspace, only_rhs=frozenset(["urine", "felony"]))
    source = build(env=env, embeddings=False)
    pairs = {(rule.lhs, rule.rhs) for rule in source.rules}
    assert ("robbery", "felony") in pairs
    assert ("lake", "urine") not in pairs
    assert "crime" in source.glosses["felony.n.01"]


@pytest.mark.parametrize(
    ("score", "converse", "sisters", "forward", "expected"),
    [
        (0.8, 0.75, 0, {}, "syn"),
        (0.8, 0.2, 0, {"opens_gloss": 1}, "hypo"),
        (0.6, 0.2, 0, {"in_gloss": 1}, "topical"),
        (0.4, 0.2, 0, {}, "untyped"),
        (0.2, 0.8, 0, {}, "hyper"),
        (0.4, 0.4, 0.5, {}, "cohypo"),
        (0.1, 0.1, 0, {}, None),
    ],
)
def test_types(score, converse, sisters, forward, expected):
    found = Features(Shared(sisters=sisters), Side(ties=Ties(**forward)), Side())
    assert type_of(found, score, converse, 0.3) == expected
