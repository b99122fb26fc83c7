from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexent import Rule, SensePair
from lexent.kg.priors import rate, sense_share
from lexent.loaders.synsets import Link, Synset, Wordnet


def rated(rules, counts=False):
    return {rule.lhs: rule for rule in rate(rules, "r", counts)}


def test_a_raw_score_is_evidence_and_never_the_prior():
    rules = rated(
        [Rule(lhs, "x", "similar", score=score) for lhs, score in [("a", 0.1), ("b", 7.5), ("c", 0.1)]]
    )
    assert [rules[lhs].rank for lhs in "bac"] == [1, 2, 3]
    assert 1 > rules["b"].prior > rules["a"].prior == rules["c"].prior != 0.1


def test_more_sightings_raise_the_prior():
    rules = rated([Rule("a", "x", "hypo", score=1), Rule("b", "x", "hypo", score=500)], counts=True)
    assert 0 < rules["a"].prior < rules["b"].prior < 1


def test_a_stated_prior_is_kept():
    assert rated([Rule("a", "x", prior=0.0, score=9)])["a"].prior == 0.0


def test_a_rare_left_sense_lowers_the_prior_and_a_rare_right_sense_only_the_weight():
    def rule(lhs, **evidence):
        return Rule(lhs, "x", "hypo", contexts=("upward",), senses=(SensePair("l", "r", **evidence),))

    rules = rated(
        [
            rule("plain"),
            rule("left", lhs_rank=5, lhs_senses=5, lhs_total=100),
            rule("right", rhs_rank=5, rhs_senses=5, rhs_total=100),
        ]
    )
    assert rules["left"].prior < rules["right"].prior == rules["plain"].prior
    assert rules["right"].weight < rules["plain"].weight
    assert [rules[lhs].sense_sensitive for lhs in ("plain", "left")] == [False, True]


@given(st.lists(st.integers(0, 500), min_size=1, max_size=40))
def test_a_words_senses_share_it_out_in_order(counts):
    counts.sort(reverse=True)
    shares = [sense_share(count, sum(counts), rank, len(counts)) for rank, count in enumerate(counts, 1)]
    assert sum(shares) == pytest.approx(1)
    assert shares == sorted(shares, reverse=True)
    assert shares[-1] > 0


def test_a_source_with_senses_but_no_counts_weighs_like_a_table():
    net = Wordnet("en", {"s": Synset("n", ["pug"]), "t": Synset("n", ["dog"])}, [Link("s", "hypo", "t")])
    from_thesaurus = next(net.rules(Counter()))
    assert rated([from_thesaurus])["pug"].weight == rated([Rule("pug", "dog", "hypo")])["pug"].weight
