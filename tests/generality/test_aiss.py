"""The paper's method against a slow, literal reading of its formulas."""

from math import isfinite, log
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lexent
from lexent.generality import infosimba
from lexent.generality.infosimba import ais, aiss
from lexent.generality.levels import bags
from lexent.generality.measures import MEASURES, Table
from lexent.text.counts import Counts

WORDS = ["cat", "dog", "red", "hot", "sea", "fog", "ink", "owl"]
_random = Random(0)
UNITS = [{"sun", *_random.choices(WORDS, range(8, 0, -1), k=_random.randint(0, 5))} for _ in range(60)]


def literal(name, x, y):
    def f(has_x=None, has_y=None):
        return sum(has_x in (None, x in unit) and has_y in (None, y in unit) for unit in UNITS)

    def ratio(top, bottom):
        return top / bottom if bottom else 0

    n = len(UNITS)
    p_x, p_not_x, p_y, p_not_y = f(True) / n, f(False) / n, f(None, True) / n, f(None, False) / n
    x_y, not_x_y = (f(has, True) / f(None, True) for has in (True, False))
    x_not_y, not_x_not_y = (ratio(f(has, False), f(None, False)) for has in (True, False))
    cells = (f(True, True), x_y, p_x), (f(False, True), not_x_y, p_not_x)
    return {
        "av": x_y - p_x,
        "bb": f(True, True) / (f(True, True) + f(False, True)),
        "cf": ratio(x_y - p_x, 1 - p_x),
        "co": p_x * p_not_y / ((f(True, False) or 0.5) / n),
        "co-reversed": p_y * p_not_x / ((f(False, True) or 0.5) / n),
        "gi": p_y * (x_y**2 + not_x_y**2) - p_x**2 + p_not_y * (x_not_y**2 + not_x_not_y**2) - p_not_x**2,
        "jm": sum(count / n * log(given / prior) for count, given, prior in cells if count),
        "lp": (f(True, True) + 1) / (f(None, True) + 2),
        "p": x_y,
        "scp": f(True, True) ** 2 / (f(True) * f(None, True)),
    }[name]


def literal_sum(name, first, second):
    known = set().union(*UNITS)
    return sum(literal(name, x, y) for x in sorted(known & {*first}) for y in sorted(known & {*second}))


def literal_ratio(name, first, second):
    across = literal_sum(name, first, second)
    return across / (literal_sum(name, first, first) + literal_sum(name, second, second) - across)


def terms(words):
    return [(word,) for word in words]


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    home = tmp_path_factory.mktemp("aiss")
    (home / "units.txt").write_text("\n".join(" ".join(sorted(unit) * 2) for unit in UNITS))
    return Counts(lexent.open(home).corpus.add("units", home / "units.txt", unit="line", jobs=1))


SENTENCES = st.lists(st.sampled_from([*WORDS, "sun", "gnu"]), max_size=4)


@given(pairs=st.lists(st.tuples(SENTENCES, SENTENCES), max_size=3))
def test_bulk_sums_equal_the_formulas(counts, pairs):
    found = aiss(counts, [(terms(t), terms(h)) for t, h in pairs], list(MEASURES.values()))
    for name, (forward, backward) in zip(MEASURES, found, strict=True):
        assert forward.tolist() == pytest.approx([literal_sum(name, t, h) for t, h in pairs], abs=1e-9)
        assert backward.tolist() == pytest.approx([literal_sum(name, h, t) for t, h in pairs], abs=1e-9)


def test_ais_and_is_equal_the_formulas(counts, monkeypatch):
    monkeypatch.setattr(infosimba, "_BATCH_CELLS", 5)
    text, hypothesis = ["owl", "ink", "dog"], ["cat", "dog"]
    pairs = [(terms(text), terms(hypothesis))]
    ((_, ratios),) = ais(counts, pairs, [MEASURES["p"]])
    assert ratios.forward[0] == pytest.approx(literal_ratio("p", text, hypothesis))
    assert ratios.backward[0] == pytest.approx(literal_ratio("p", hypothesis, text))
    assert infosimba.infosimba(counts, pairs)[0] == pytest.approx(literal_ratio("scp", text, hypothesis))


@given(words=st.permutations(WORDS))
def test_the_same_words_in_any_order_tie(counts, words):
    for scores in aiss(counts, [(terms(WORDS), terms(words))], list(MEASURES.values())):
        assert scores.forward[0] == scores.backward[0]
        assert not scores.by_generality[0]


def test_measures_of_a_table_worked_on_paper():
    table = Table(np.array([40.0]), np.array([10.0]), np.array([8.0]), 100)
    expected = {
        "av": 0.4,
        "bb": 0.8,
        "cf": 2 / 3,
        "co": 1.125,
        "gi": 0.035556,
        "jm": 0.033480,
        "lp": 0.75,
        "p": 0.8,
    }
    assert {name: MEASURES[name](table)[0] for name in expected} == pytest.approx(expected, abs=1e-6)


@given(cells=st.tuples(*[st.integers(0, 3)] * 4).filter(lambda c: c[0] + c[1] and c[0] + c[2]))
def test_measures_are_finite_with_empty_cells(cells):
    both, only_x, only_y, _ = (np.array([float(cell)]) for cell in cells)
    table = Table(both + only_x, both + only_y, both, sum(cells))
    assert all(isfinite(measure(table)[0]) for measure in MEASURES.values())


def test_levels(workspace, tmp_path):
    lines = ["hot dog stand", "my hot dog", "hot dog, please", "the dog", "a hot day"]
    (tmp_path / "c.txt").write_text("\n".join(lines))
    counts = Counts(workspace.corpus.add("c", tmp_path / "c.txt", unit="line", jobs=1))
    sentence, other = "The hot dogs, blue gnus", "blue gnus"
    found = {
        level: bags(counts, [sentence, other], level, {"the"})[sentence]
        for level in ("all", "content", "mwu")
    }
    assert found["all"] == terms(["the", "hot", "dog", "blue", "gnu"])
    assert found["content"] == terms(["hot", "dog", "blue", "gnu"])
    assert found["mwu"] == [("the",), ("hot", "dog"), ("blue",), ("gnu",)]
