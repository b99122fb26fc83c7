import os
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexent import InputError, NotFoundError, StorageError
from lexent.api.study_sampling import design_of
from lexent.evaluation import planning
from lexent.evaluation.estimates import tally
from lexent.evaluation.hypotheses import Hypothesis
from lexent.evaluation.planning import make_sample
from lexent.evaluation.retrieval import Population, Retrieved
from lexent.evaluation.sample import Design
from lexent.evaluation.sampling import draw
from lexent.evaluation.tasks import APPLICATIONS, Verdict
from lexent.kg.rule import Rule
from lexent.text.lemmas import Analyzer


def drawn(strata, **options):
    """One cell whose rule `r0`, `r1`, ... retrieves each list of ids, and its items."""
    retrieved = [
        Retrieved(f"r{n}", (Rule(f"r{n}", "h"),), n, np.array(sorted(ids))) for n, ids in enumerate(strata)
    ]
    design = Design(corpus="c", hypotheses=("h",), resources=("r",), **options)
    (cell,), items = draw(
        [Population("r", "r", "h", len(strata), retrieved)], lambda ids: map(str, ids), design
    )
    return cell, items


@pytest.mark.parametrize(("minutes", "said"), [(0.2, "a minute"), (12.4, "12 minutes"), (150, "2.5 hours")])
def test_a_small_studys_cost_is_not_zero(minutes, said):
    assert planning._duration(minutes) == said


def test_each_content_word_is_an_element():
    hypothesis = Hypothesis.parse("loss of endangered species (mammals) in the US", Analyzer())
    assert hypothesis.elements == ("loss", "endangered", "species", "mammals", "US")
    assert hypothesis.intermediate(3, "sea cow") == "loss of endangered species (sea cow) in the US"
    with pytest.raises(InputError, match="0 content words"):
        Hypothesis.parse("of the", Analyzer())


@pytest.mark.parametrize("budget", [None, 6])
def test_texts_are_drawn_with_their_stated_chance(budget):
    seen, stated = Counter(), Counter()
    for seed in range(600):
        cell, _ = drawn([range(20), range(20, 23)], per_rule=5, budget=budget, seed=seed)
        for stratum in cell.strata:
            seen.update(application.text for application in stratum.applications)
            stated[stratum.intermediate] = stratum.chance
    assert stated == ({"r0": 0.25, "r1": 1} if budget is None else {"r0": 0.1875, "r1": 0.75})
    for text in range(23):
        assert seen[text] / 600 == pytest.approx(stated["r0" if text < 20 else "r1"], abs=0.06)


def test_overlapping_rules_count_a_text_once_on_average():
    yields = []
    for seed in range(300):
        cell, items = drawn([range(60), range(30, 100), range(50, 58)], seed=seed)
        yields.append(tally(cell, {item.id: Verdict.VALID for item in items}).texts)
    assert np.mean(yields) == pytest.approx(100, abs=2)


@given(
    st.lists(st.sets(st.integers(0, 12), min_size=1), min_size=1, max_size=5),
    st.randoms(use_true_random=False),
)
def test_a_census_counts_the_texts_with_any_valid_application(strata, random):
    cell, items = drawn(strata, per_rule=20)
    verdicts = {item.id: random.choice(list(Verdict)) for item in items}
    assert tally(cell, verdicts).texts == len(
        {item.text for item in items if verdicts[item.id] is Verdict.VALID}
    )


@given(st.lists(st.sets(st.integers(0, 40), min_size=1), min_size=1, max_size=5), st.integers(5, 40))
def test_a_budget_is_never_exceeded(strata, budget):
    cell, items = drawn(strata, budget=budget)
    assert 0 < len(items) <= budget
    assert set(cell.items) == {item.id for item in items}


def test_a_budget_too_small_for_every_hypothesis_is_refused(workspace, options):
    with pytest.raises(InputError, match="Raise --budget to at least"):
        workspace.eval.sample("s", budget=2, **options)
    assert workspace.eval.names() == []


def test_a_question_shared_by_resources_is_one_item(studies):
    items = studies.get("s").items(APPLICATIONS).values()
    assert Counter(item.intermediate for item in items) == {
        "water pollution": 3,
        "lake pollution": 4,
        "river pollution": 2,
        "soil pollution": 2,
        "steel production": 1,
        "steel output": 2,
    }


def test_a_check_filters_applications_before_sampling(workspace, options, oracle):
    def no_noise(candidates):
        assert {c.hypothesis for c in candidates} <= {"water pollution", "steel production"}
        return ["Noise" not in c.text and c.rule.lhs != "output" for c in candidates]

    run = workspace.eval.run("s", judge=oracle, checks={"tight+context": ("tight", no_noise)}, **options)
    checked = run.report.resources["tight+context"]
    assert (checked.precision, checked.yield_, run.plan.items) == (1, 3, 14)
    assert run.report.analysis["tight"].unique_yield == 2


def test_a_restricted_resource_is_refused(workspace, options, load_rules):
    load_rules("lhs,rhs\nlake,water\noutput,production\n", "part", only_rhs=["water"])
    with pytest.raises(InputError, match="pollution"):
        workspace.eval.sample("s", **options | {"resource": "part"})


def test_a_dry_run_stores_nothing(cli, arguments, workspace):
    plan = cli("eval", "run", "s", *arguments, "--dry-run", "--format", "json").json
    assert (plan["items"], plan["questions"], plan["without_baseline"]) == (14, [14, 23], ["moon cheese"])
    assert workspace.eval.names() == []


def test_other_options_need_a_resample_which_keeps_the_answers(studies, options, annotate):
    annotate("a")
    with pytest.raises(InputError, match=r"other options \(resources\)"):
        studies.sample("s", **options | {"resource": "loose"})
    assert studies.sample("s", resample=True, **options | {"resource": "loose"}).items == 8
    studies.sample("s", resample=True, **options)
    assert studies.desk("s", "a").pending() == []


def test_a_study_outlives_its_resources_and_corpus(workspace, studies, options, oracle, load_rules):
    before = studies.run("s", judge=oracle, **options).report
    load_rules("lhs,rhs\nsea,water\n", "tight")
    workspace.remove("loose")
    workspace.corpus.remove("tiny")
    assert studies.run("s", judge=oracle, **options).report == before


def test_the_sample_and_sheet_do_not_depend_on_the_hash_seed(arguments, tmp_path):
    script = "import sys, lexent; s = lexent.open().eval; s.sample(sys.argv[1], corpus='tiny', per_rule=2, budget=9,"
    script += " hypotheses=sys.argv[2], resource=['tight', 'loose']); print(s.get(sys.argv[1]).sample(),"
    script += " s.desk(sys.argv[1], 'a').cards())"
    outputs = [
        subprocess.run(
            [sys.executable, "-c", script, f"s{seed}", tmp_path / "topics.txt"],
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in "12"
    ]
    assert outputs[0] == outputs[1]
    assert b"lake pollution" in outputs[0]


def test_later_damaged_and_missing_studies_are_named(studies):
    path = studies.get("s").path
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(StorageError, match="Upgrade lexent"):
        studies.report("s")
    path.write_text("not a database, and long enough to have a header" * 9)
    with pytest.raises(StorageError, match="restore a copy"):
        studies.report("s")
    with pytest.raises(NotFoundError, match="The studies are: s"):
        studies.report("t")
    with pytest.raises(InputError, match="cannot name a study"):
        studies.report("../s")


def test_peoples_work_is_not_removed_by_accident(studies, annotate):
    annotate("a", limit=1)
    with pytest.raises(InputError, match="--force"):
        studies.remove("s")
    assert [(info.name, info.items) for info in studies.list()] == [("s", 14)]
    studies.remove("s", force=True)
    assert studies.list() == []


def test_the_whole_subtree_is_a_selection_with_a_depth(wordnet_workspace, workspace, tmp_path):
    (tmp_path / "dogs.txt").write_text("The puppy barks.\nA Pekinese barks.\n")
    corpus = workspace.corpus.add("dogs", tmp_path / "dogs.txt", unit="line", jobs=1)
    design, arms = design_of(
        workspace, None, corpus="dogs", hypotheses=["dog"], resource=["wn-d", "wn-d:depth=30"]
    )
    sample, _ = make_sample(wordnet_workspace, corpus, design, arms)
    direct, subtree = ({s.pair[0] for s in sample.of(row)[0].strata} for row in design.resources)
    assert (direct, subtree) == ({"puppy"}, {"puppy", "Pekinese"})


def test_sampling_one_study_does_not_hold_up_another(workspace, options, monkeypatch):
    def meanwhile(candidates):
        if "other" not in workspace.eval:
            workspace.eval.sample("other", **options)
        return [True] * len(candidates)

    monkeypatch.setattr(workspace.progress, "note", pytest.fail)
    workspace.eval.sample("s", checks={"slow": ("tight", meanwhile)}, **options)
    assert workspace.eval.names() == ["other", "s"]
