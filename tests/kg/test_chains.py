import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexent import Rule, SensePair
from lexent.kg.chain_search import best_chains, explore
from lexent.kg.chains import as_rules, join, single_steps
from lexent.kg.priors import lhs_share
from lexent.ontology.relations import RELATIONS


def rule(lhs, rhs, relation="hypo", prior=0.5, **fields):
    return Rule(
        lhs, rhs, relation, contexts=RELATIONS[relation].contexts, prior=prior, weight=prior, **fields
    )


def fetch_from(rules):
    return lambda side, terms: [r for r in rules if (getattr(r, side), r.lang) in terms]


def joined(first, second):
    return join(single_steps(first)[0], single_steps(second)[0])


@pytest.mark.parametrize(
    ("first", "second", "relation", "contexts"),
    [
        ("hypo", "hypo", "hypo", ("upward",)),
        ("instance", "hypo", "instance", ("upward",)),
        ("syn", "hyper", "hyper", ("downward",)),
        ("syn", "syn", "syn", ("upward", "downward")),
        ("hypo", "topical", "topical", ("upward",)),
        ("untyped", "hypo", "untyped", ("upward",)),
        ("holo", "holo", "holo", ("distributive",)),
    ],
)
def test_relations_combine(first, second, relation, contexts):
    chain = joined(rule("a", "b", first), rule("b", "c", second))
    assert (chain.relation, chain.contexts, chain.prior, str(chain)) == (
        relation,
        contexts,
        0.25,
        "a ⇒ b ⇒ c",
    )


@pytest.mark.parametrize(
    "relations", [("hypo", "hyper"), ("similar", "hypo"), ("antonym", "antonym"), ("topical", "derivation")]
)
def test_steps_that_do_not_combine(relations):
    assert joined(rule("a", "b", relations[0]), rule("b", "c", relations[1])) is None


def test_a_chain_stays_in_one_sense_and_part_of_speech():
    to_water = rule("lake", "water", senses=(SensePair("lake.1", "water.1"),))
    rare = rule("water", "urine", senses=(SensePair("water.4", "urine.1", lhs_rank=4, lhs_senses=4),))
    assert joined(to_water, rare) is None
    assert joined(rule("lake", "water"), rare) is None
    assert joined(to_water, rule("water", "liquid")).terms == ["lake", "water", "liquid"]
    assert joined(rule("sprint", "run", pos="v"), rule("run", "score", pos="n")) is None


def test_the_rarity_of_a_middle_sense_does_not_count_against_a_chain():
    first = rule("a", "b", prior=0.9, senses=(SensePair("a.1", "b.2"),))
    pair = SensePair("b.2", "c.1", lhs_rank=2, lhs_senses=2, lhs_count=0, lhs_total=98)
    share = lhs_share([pair])
    assert share < 0.02
    assert joined(first, rule("b", "c", prior=0.8 * share, senses=(pair,))).prior == pytest.approx(
        0.72, abs=0.001
    )


EDGES = st.dictionaries(
    st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef")).filter(lambda edge: edge[0] != edge[1]),
    st.sampled_from([0.25, 0.5, 1.0]),
    min_size=1,
)


@given(EDGES, st.integers(1, 6), st.sampled_from(["hypo", "hyper"]))
def test_the_best_chain_is_the_best_of_all_simple_paths_even_with_cycles(edges, depth, relation):
    fetch = fetch_from([rule(a, b, relation, prior) for (a, b), prior in edges.items()])
    graph = nx.DiGraph(list(edges))
    graph.add_nodes_from("abcdef")
    best = {}
    for goal in "bcdef":
        for path in nx.all_simple_edge_paths(graph, "a", goal, depth):
            product = 1.0
            for edge in path:
                product *= edges[edge]
            best[goal] = max(best.get(goal, 0), product)
        found = best_chains(fetch, [("a", "en")], [(goal, "en")], depth, 1, lambda chain: True)
        assert [chain.prior for chain in found] == pytest.approx(
            [best[goal]] if goal in best else [], abs=1e-6
        )
    assert sorted(r.rhs for r in as_rules(explore(fetch, "lhs", [("a", "en")], depth))) == sorted(best)


def test_depth_through_the_graph(workspace, load_rules):
    load_rules("lhs,rhs,relation,prior\npoodle,dog,hypo,0.9\ndog,pet,hypo,0.5\n")
    load_rules("lhs,rhs,relation,prior\npet,animal,hypo,1\n", "other")
    (chain,) = workspace.rules("animal", "poodles", depth=3)
    assert (chain.via, chain.prior, chain.resource) == (("dog", "pet"), 0.45, "mine+other")
    assert [r.lhs for r in workspace.rules("animal", depth=2)] == ["pet", "dog"]
    assert [r.rhs for r in workspace.rules(lhs="poodle", resource="mine:depth=3")] == ["dog", "pet"]
    assert [r.rhs for r in workspace.rules(lhs="poodle", depth=3, min_prior=0.5)] == ["dog"]
    assert len(workspace.rules(depth=3)) == 6
    assert workspace.explain("poodle", "animal", depth=2) == []
