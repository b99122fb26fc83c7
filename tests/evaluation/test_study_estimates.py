"""The corrections and intervals, on made-up studies whose truth is known."""

import numpy as np
import pytest
from pytest import approx

from lexent.evaluation.assignment import shuffled
from lexent.evaluation.intervals import bootstrap
from lexent.evaluation.labels import Labels, Source, by_hypothesis
from lexent.evaluation.retrieval import Population, Retrieved
from lexent.evaluation.sample import BASELINE, Design, Origin, Sample
from lexent.evaluation.sampling import draw
from lexent.evaluation.tasks import Verdict
from lexent.kg.rule import Rule

HYPOTHESES = tuple("abcdefghijklmnopqrst")
#: Of each hypothesis's 40 retrieved texts, 8 are valid, and so are its 8 direct ones.
TRUTH = (0.2, 0.2, 0.5, 8)


def study(seed, budget=None):
    populations = []
    for hypothesis in HYPOTHESES:
        rules = [
            Retrieved(f"r{n}", (Rule(f"r{n}", "x"),), n, np.arange(10 * n, 10 * n + 10)) for n in range(4)
        ]
        direct = [Retrieved(hypothesis, (), 0, np.arange(100, 140, 5))]
        populations += [
            Population(BASELINE, "", hypothesis, 0, direct),
            Population("r", "r", hypothesis, 4, rules),
        ]
    design = Design(corpus="c", hypotheses=HYPOTHESES, resources=("r",), budget=budget, seed=seed)
    cells, items = draw(populations, lambda ids: map(str, ids), design)
    return Sample(design, Origin(), cells), shuffled(items, seed)


def right(items):
    return {item.id: Verdict.INVALID if int(item.text) % 5 else Verdict.VALID for item in items}


def test_people_correct_a_model_that_says_yes_too_often():
    raw, corrected = [], []
    for seed in range(20):
        sample, items = study(seed)
        model = right(items) | {item.id: Verdict.VALID for item in items if int(item.text) % 5 == 1}
        raw.append(by_hypothesis(sample, Labels(Source.model, {}, model))["r"].averaged)
        corrected.append(
            by_hypothesis(sample, Labels(Source.corrected, right(items[:200]), model))["r"].averaged
        )
    assert np.mean(raw, axis=(0, 1)) == approx((0.4, 0.4, 2 / 3, 16))
    assert np.mean(corrected, axis=(0, 1)) == approx(TRUTH, rel=0.06)


def test_gold_items_do_not_stand_for_others():
    sample, items = study(0)
    model = {item.id: Verdict.VALID for item in items}
    gold = {id: verdict for id, verdict in right(items[:300]).items() if verdict is Verdict.INVALID}
    estimates = by_hypothesis(sample, Labels(Source.corrected, gold, model, frozenset(gold)))["r"]
    assert estimates.averaged[:, 0].mean() == approx(1 - len(gold) / 800)


@pytest.mark.parametrize("budget", [160, None], ids=["a budget", "unfinished judging"])
def test_thin_samples_do_not_drag_recall_share_down(budget):
    estimates = []
    for seed in range(20):
        sample, items = study(seed, budget)
        estimates.append(by_hypothesis(sample, Labels(Source.people, right(items[:160])))["r"])
    plain, averaged = np.nanmean(np.array(estimates)[..., 2], axis=(0, 2))
    assert plain < 0.46
    assert averaged == approx(0.5, abs=0.025)


def test_the_interval_is_close_to_students():
    from scipy import stats

    values = np.array([0.1, 0.5, np.nan, 0.3, 0.9, 0.4, 0.6, 0.2])
    test = stats.ttest_1samp(values, 0, nan_policy="omit")
    spread = bootstrap(values, seed=0)
    assert spread.interval(0, 1) == approx(tuple(test.confidence_interval()), abs=0.01)
    assert spread.p_value == approx(test.pvalue, rel=0.2)
    assert bootstrap(np.array([0.5, np.nan]), seed=0) is None
