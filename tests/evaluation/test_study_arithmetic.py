"""The paper's tables on the tiny study, against values worked out on paper."""

import pytest
from pytest import approx

from lexent.evaluation.analysis import rule_kinds
from lexent.evaluation.sample import Application, Cell, Stratum
from lexent.evaluation.tasks import RULES, Item, Verdict
from lexent.kg.rule import Rule


@pytest.fixture
def report(studies, annotate):
    annotate("a")
    return studies.report("s")


def test_table_1(report):
    tight, loose = report.resources["tight"], report.resources["loose"]
    assert tight.precision == tight.weighted_precision == approx((4 / 5 + 1 / 2) / 2)
    assert tight.yield_ == 3 + 1  # The text with both a lake and a river counts once.
    assert tight.recall_share == approx((3 / (2 + 3) + 1 / (1 + 1)) / 2)
    assert loose.precision == approx(3 / 4)
    assert loose.recall_share == approx((3 / 5 + 0) / 2)
    assert loose.undefined["precision"] == ["steel production", "moon cheese"]
    assert loose.undefined["recall_share"] == ["moon cheese"]
    assert "precision" not in loose.intervals

    (paired,) = report.comparisons
    assert (paired.measure, paired.difference, paired.hypotheses) == ("recall_share", approx(0.25), 2)
    assert paired.means == approx((0.55, 0.3))
    assert [(row["hypotheses"], row["applications"]) for row in report.table()] == [(2, 7), (1, 4)]


def test_equal_values_give_no_interval(studies, options, oracle):
    run = studies.run("same", judge=oracle, **options | {"resource": ["tight", "tight:top=9"]})
    assert {(one.difference, one.interval, one.p_value) for one in run.report.comparisons} == {
        (0, None, None)
    }
    oracle.name, oracle.entails = "yes", lambda text, phrase: True
    assert list(studies.run("s", judge=oracle, **options).report.resources["tight"].intervals) == [
        "recall_share"
    ]


def test_table_3_and_the_sources_of_yield(report):
    tight, loose = report.analysis["tight"], report.analysis["loose"]
    assert [(r.lhs, r.valid, r.invalid) for r in tight.most_valid] == [
        ("lake", 2, 1),
        ("river", 2, 0),
        ("output", 1, 1),
    ]
    assert tight.most_invalid[0].text == "Noise pollution spoils the lake."
    assert {(p.by, p.name): p.yield_ for p in tight.portions} == {
        ("relation", "hypo"): 3,
        ("relation", "syn"): 3,
        ("context", "upward"): 4,
        ("context", "downward"): 3,
    }
    assert (tight.unique_yield, tight.unique_share, loose.unique_yield) == (2, 0.5, 1)
    assert (tight.coverage.rules, tight.coverage.matching_rules, tight.coverage.texts) == (4, 3, 7)


def test_each_point_of_the_sweep_equals_a_study_of_that_selection(studies, report, options, oracle):
    checked = 0
    for name, analysis in report.analysis.items():
        for point in analysis.sweep[1:]:
            selection = f"{name}:{point.filter}={point.value}"
            run = studies.run("filtered", judge=oracle, resample=True, **options | {"resource": selection})
            alone = run.report.resources[selection]
            assert point.precision == approx(alone.precision)
            assert point.relative_recall == approx(alone.yield_ / report.resources[name].yield_)
            checked += 1
    assert checked >= 4
    top = next(point for point in report.analysis["tight"].sweep if point.filter == "top")
    assert (top.value, top.precision, top.relative_recall, top.f1) == approx((1, 7 / 12, 3 / 4, 21 / 32))


def test_table_2_adds_up_to_the_precision(studies, annotate):
    annotate("a")
    desk = studies.desk("s", "a", task="rules")
    kinds = {"lake": "lexical", "river": "lexical", "output": "logical", "soil": "incorrect"}
    assert sorted(card.item.text for card in desk.cards()) == sorted(kinds)
    for card in desk.cards():
        desk.answer(card.item.id, "label", kinds[card.item.text])
    report = studies.report("s")
    table = report.analysis["tight"].rule_kinds
    assert table.valid == approx({"incorrect": 0, "logical": 0.25, "lexical": 0.4})
    assert sum(table.valid.values()) == approx(report.resources["tight"].precision)
    assert (table.lexical_precision, table.labelled) == approx((0.8, 1))


@pytest.mark.parametrize(
    ("invalid", "valid", "percent"),
    [((61, 5, 6), (9, 4, 15), 71), ((1, 0, 44), (0, 0, 55), 56), ((23, 0, 21), (0, 0, 56), 73)],
    ids=["Lin-dep", "WordNet", "Snow"],
)
def test_context_sensitivity_from_the_papers_table_2(invalid, valid, percent):
    strata, verdicts, kinds = [], {}, {}
    for kind, bad, good in zip(("incorrect", "logical", "lexical"), invalid, valid, strict=True):
        ids = [f"{kind}{n}" for n in range(bad + good)]
        verdicts |= {id: Verdict.VALID if n < good else Verdict.INVALID for n, id in enumerate(ids)}
        kinds[Item.of(RULES, kind, "x").id] = kind
        strata.append(
            Stratum(kind, (Rule(kind, "x"),), 1, len(ids), 1.0, tuple(Application(0, id) for id in ids))
        )
    table = rule_kinds([Cell("r", "h", 3, 100, tuple(strata))], verdicts, kinds)
    assert round(100 * table.lexical_precision) == percent


def test_yield_is_divided_by_the_sampling_proportion(workspace, load_rules, tmp_path):
    texts = [
        f"{word} pollution {n}"
        for word, count in (("lake", 40), ("soil", 4), ("water", 20))
        for n in range(count)
    ]
    (tmp_path / "many.txt").write_text("\n".join(texts))
    workspace.corpus.add("many", tmp_path / "many.txt", unit="line", jobs=1)
    load_rules("lhs,rhs\nlake,water\nsoil,water\n")

    class NotSoil:
        name, threshold = "not soil", 0.5

        def scores(self, pairs):
            yield {(text, phrase): float("soil" not in text or "soil" in phrase) for text, phrase in pairs}

    run = workspace.eval.run(
        "s", judge=NotSoil(), corpus="many", hypotheses=["water pollution"], resource="mine"
    )
    result = run.report.resources["mine"]
    assert run.plan.items == 10 + 4 + 10
    assert (result.precision, result.weighted_precision) == approx((10 / 14, 40 / 44))
    assert (result.yield_, result.recall_share) == approx((40, 40 / 60))


def test_an_unjudged_study_has_no_figures(studies):
    result = studies.report("s").resources["tight"]
    assert (result.precision, result.recall_share, result.yield_) == (None, None, None)


def test_people_who_judged_everything_are_used_alone(studies, annotate, oracle):
    studies.judge("s", oracle)
    assert "Model-labelled" in studies.report("s").judging.statement
    annotate("a", wrong=["River"], limit=5)
    assert studies.report("s").judging.labels == "corrected"
    annotate("a", wrong=["River"])
    report = studies.report("s")
    assert report.judging.labels == "people"
    assert report.resources["loose"].precision == approx(2 / 3)
    assert report.judging.model_agreement[0].agreement == approx(9 / 10)
    assert studies.report("s", labels="model").resources["loose"].precision == approx(3 / 4)
    # With every item checked, nothing of the model is left.
    assert studies.report("s", labels="corrected").resources["loose"].precision == approx(2 / 3)
