import math

import pytest

from lexent import InputError, Rule
from lexent.evaluation.learning import Lessons, Record, _shift


def priors(workspace, name):
    return {(rule.lhs, rule.relation): rule.prior for rule in workspace.rules(resource=name)}


def test_a_judged_rule_gets_the_mean_of_its_beta_posterior():
    lessons = Lessons({("lake", "water"): Record(judged=6, valid=1)}, {("r", "syn"): math.log(3)})

    def learned(lhs, relation, context="upward"):
        return lessons.applied_to(
            Rule(lhs, "water", relation, contexts=(context,), prior=0.5, resource="r")
        ).prior

    assert learned("lake", "hypo") == pytest.approx((4 * 0.5 + 1) / 10)
    assert learned("pond", "hypo") == 0.5
    assert learned("aqua", "syn") == pytest.approx(0.75)
    assert learned("lake", "hyper", "downward") == 0.5


def test_many_rules_move_a_relation_further_than_one_rule_judged_as_often():
    many, one = _shift([(0.5, Record(1, 0))] * 100), _shift([(0.5, Record(100, 0))])
    assert many < one < 0
    assert _shift([(0.5, Record(2, 1))]) == _shift([]) == 0


def test_peoples_judgments_make_a_derived_resource(workspace, studies, annotate, load_rules, cli):
    annotate("ana")
    before = priors(workspace, "tight")
    (made,) = cli("eval", "learn", "s", "--resource", "tight", "--format", "json").json
    assert made["name"] == "s-learned"
    after = priors(workspace, "s-learned")
    assert after.keys() == before.keys()
    assert priors(workspace, "tight") == before
    # river was valid twice in two, lake twice in three, and ocean was never tried.
    ocean = after["ocean", "hypo"]
    factor = (ocean / (1 - ocean)) / (0.4 / 0.6)
    assert factor > 1
    assert after["river", "hypo"] == pytest.approx((4 * factor / (1 + factor) + 2) / 6, abs=1e-5)
    assert after["lake", "hypo"] == pytest.approx((4 * 9 * factor / (1 + 9 * factor) + 2) / 7, abs=1e-5)
    assert workspace.resource("s-learned").parameters["labels"] == "labelled by people"
    assert workspace.stale_sources("s-learned") == []
    load_rules("lhs,rhs\na,b\n", "tight")
    assert workspace.stale_sources("s-learned") == ["tight"]


def test_a_models_labels_are_marked_and_judged_rules_can_be_kept_alone(workspace, studies, oracle):
    studies.judge("s", oracle)
    made = studies.learn("s", name="few", judged_only=True)
    assert "model-labelled" in made.title
    assert {lhs for lhs, _ in priors(workspace, "few")} == {"lake", "river", "soil", "output"}
    with pytest.raises(InputError, match="No application of a rule is judged"):
        studies.learn("s", labels="people")


def test_what_is_learned_from_a_restricted_source_is_restricted_too(workspace, studies, oracle, load_rules):
    studies.judge("s", oracle)
    load_rules("lhs,rhs\nlake,water\noak,tree\n", "tight", only_rhs=["water"])
    assert studies.learn("s", resource="tight").only_rhs == ("water",)
    assert studies.learn("s").only_rhs is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"name": "tight"}, "is a source"),
        ({"resource": "other"}, "tight, loose"),
        ({"labels": "x"}, "people"),
    ],
)
def test_mistakes_change_nothing(workspace, studies, oracle, given, message):
    studies.judge("s", oracle)
    before = workspace.resources()
    with pytest.raises(InputError, match=message):
        studies.learn("s", **given)
    assert workspace.resources() == before
