"""Rows with context checks."""

from types import SimpleNamespace

import numpy as np
import pytest

from lexent.evaluation import checking
from lexent.evaluation.estimates import tally
from lexent.evaluation.retrieval import Population, Retrieved
from lexent.evaluation.sample import Design
from lexent.evaluation.sampling import draw
from lexent.evaluation.tasks import Verdict
from lexent.kg.rule import Rule
from lexent.text.parsing import Parser

TEXTS = [
    "Pollution of the lake has killed the fish.",
    "They did not visit the lake because of the pollution.",
    "No liquid escaped the pollution.",
    "Some liquid escaped the pollution.",
    "The pollution reached the soil.",
    "Nothing was heard. " * 300 + "Then sewage and pollution spoiled the lake.",
    "All lakes suffer from pollution.",
]


def test_checking_a_share_keeps_the_cost_bounded_and_the_yield_unbiased(monkeypatch):
    monkeypatch.setattr(checking, "MAX_CHECKED", 300)
    spans = {"a": range(6000), "b": range(4000, 7000), "c": range(6900, 6930)}
    strata = [Retrieved(name, (Rule(name, "h"),), 1, np.array(ids)) for name, ids in spans.items()]
    corpus, costs, estimates = SimpleNamespace(texts=lambda ids: [*map(str, ids)]), [], []

    def even(candidates):
        costs.append(len(candidates))
        return [candidate.id % 2 == 0 for candidate in candidates]

    for seed in range(150):
        design = Design(corpus="c", hypotheses=("h",), resources=("r",), seed=seed)
        population = checking.checked(Population("r", "r", "h", 3, strata), even, corpus, design)
        (cell,), items = draw([population], corpus.texts, design)
        verdicts = {i.id: Verdict.VALID if int(i.text) % 10 else Verdict.INVALID for i in items}
        estimates.append((cell.texts, tally(cell, verdicts).texts))
        assert cell.strata[0].matches == 15
    # Of the 7,000 texts, half are even, and four in five of those are valid.
    assert np.mean(estimates, axis=0) == pytest.approx([3500, 2800], rel=0.05)
    assert np.mean(costs) == pytest.approx(300, rel=0.02)


@pytest.fixture
def options(workspace, load_rules, tmp_path):
    load_rules("lhs,rhs,relation\nlake,water,hypo\nliquid,water,hyper\nsoil,water,cohypo\n")
    (tmp_path / "texts.txt").write_text("\n".join(TEXTS))
    workspace.corpus.add("texts", [tmp_path / "texts.txt"], unit="line")
    return {
        "corpus": "texts",
        "hypotheses": ["water pollution"],
        "resource": "mine",
        "check_context": "mine",
    }


def sampled(workspace, row):
    (cell,) = workspace.eval.get("s").sample().of(row)
    return sorted(application.text for stratum in cell.strata for application in stratum.applications)


def test_the_command_adds_a_row_of_what_the_context_allows(workspace, options, cli, tmp_path):
    (tmp_path / "h.txt").write_text("water pollution\n")
    rows = ["--resource", "mine", "--check-context", "mine"]
    assert (
        cli("eval", "sample", "s", "--corpus", "texts", "--hypotheses", tmp_path / "h.txt", *rows).code == 0
    )
    assert sampled(workspace, "mine") == [0, 1, 2, 3, 4, 5, 6]
    assert sampled(workspace, "mine+context") == [0, 2, 5, 6]


def test_a_stored_parse_is_used(workspace, options, monkeypatch):
    workspace.corpus.parse("texts", jobs=1)
    parsed, parse_all = [], Parser.parse_all
    monkeypatch.setattr(
        Parser, "parse_all", lambda self, texts: parsed.extend(texts) or parse_all(self, texts)
    )
    workspace.eval.sample("s", **options)
    assert sampled(workspace, "mine+context") == [0, 2, 5, 6]
    assert set(parsed).isdisjoint(TEXTS)
