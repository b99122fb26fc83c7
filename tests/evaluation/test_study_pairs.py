import pytest
from pytest import approx

from lexent import InputError

RULES = """lhs,rhs,relation,prior
pug,dog,hypo,0.9
dog,animal,hypo,0.8
soil,water,untyped,0.6
lake,water,hypo,0.4
animal,dog,hyper,0.95
"""


@pytest.fixture
def measure(workspace, load_rules, tmp_path):
    load_rules(RULES)

    def run(text, *resources, **options):
        (tmp_path / "pairs.csv").write_text(text)
        return workspace.eval.pairs(tmp_path / "pairs.csv", resources, **options)

    return run


def test_precision_recall_and_average_precision(measure):
    text = "lhs,rhs,label\npug,dog,yes\nsoil,water,no\nlake,water,TRUE\npug,animal,1\nanimal,dog,0\n"
    direct, chained = measure(text, "mine", "mine:depth=2")
    assert (direct.covered, direct.precision, direct.recall) == approx((3, 2 / 3, 2 / 3))
    assert direct.average_precision == approx((1 + 2 / 3 + 3 / 5) / 3)
    assert (chained.recall, chained.average_precision) == approx((1, (1 + 1 + 3 / 4) / 3))
    (strict,) = measure(text, threshold=0.7)
    assert (strict.precision, strict.recall) == approx((1, 1 / 3))


def test_ratings_give_spearman(measure):
    (result,) = measure("word1,word2,rating\npug,dog,5.5\nsoil,water,1\nlake,water,4\ncat,rock,0.2\n")
    assert (result.spearman, result.precision) == (approx(1 - 6 * 2 / (4 * 15)), None)


def test_named_labels_need_positive(measure):
    text = "animal,dog,hyper\npug,dog,hypo\n"
    with pytest.raises(InputError, match=r"line 1: .*--positive"):
        measure(text, columns=["lhs", "rhs", "label"])
    (result,) = measure(text, "mine:relation=hyper", columns=["lhs", "rhs", "label"], positive=["Hyper"])
    assert (result.precision, result.recall) == (1, 1)


def test_a_file_of_three_columns_needs_no_header(measure):
    (result,) = measure("pug\tdog\tTrue\nsoil\twater\tFalse\n")
    assert (result.pairs, result.precision) == (2, 0.5)
    with pytest.raises(InputError, match="no column named"):
        measure("a,b,c\npug,dog,True\n")
