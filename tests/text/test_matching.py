"""Mirkin's retrieval rules, against answers worked out by hand and against a slow, obvious matcher."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexent

TEXTS = [
    "The lakes suffer from pollution.",  # 0
    "Pollution of the lake harms its water.",
    "She ate two hot dogs.",
    "The dog was hot.",
    "When it is hot, dogs pant.",
    "The hot-dog stand feeds a dog.",  # 5
    "In winter the ore is kept in sheds.",
    "The alloy holds In and tin.",
    "Prices Rise In Spring",
    "They flew to Turkey.",
    "We roasted a turkey.",  # 10
    "Give us two doses.",
    "The US sells cans, and it can.",
    "HE TOLD US SO",
    "The meeting was long.",
    "They met twice.",  # 15
    "Meetings bore me.",
    'C++ runs on a 5" disk in São Paulo.',
    "A body of water.",
    "The bank faces another bank.",
    "Mills, Erland wrote null.",  # 20
]


def build(home, texts, **options):
    (home / "texts.txt").write_text("\n".join(texts), "utf-8")
    return lexent.open(home).corpus.add("test", home / "texts.txt", unit="line", **options)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return build(tmp_path_factory.mktemp("matching"), TEXTS)


@pytest.mark.parametrize(
    ("parts", "ids"),
    [
        (["lake", "pollution"], [0, 1]),
        (["pollution", "lakes"], [0, 1]),
        (["hot dog"], [2, 5]),
        (["hot", "dog"], [2, 3, 4, 5]),
        (["hot dog", "dog"], [5]),
        (["bank", "bank"], [19]),
        (["lake", "lakes"], []),
        (["in"], []),
        (["In"], [7]),
        (["Turkey"], [9]),
        (["turkey"], [9, 10]),
        (["dose"], [11]),
        (["u"], []),
        (["wa"], []),
        (["US"], [12]),
        (["can"], [12]),
        (["meeting"], [14, 16]),
        (["meet"], [14, 15]),
        (["C++", '5" disk', "Sa\u0303o Paulo"], [17]),
        (["C"], []),
        (["body_of_water"], [18]),
        (["Mills, Erland", "null"], [20]),
        (["water the"], []),
        (['lake" OR lemmas:*'], []),
        (["?!"], []),
        ([""], []),
        ([], []),
    ],
)
def test_match(corpus, parts, ids):
    assert corpus.match(parts).tolist() == ids


def test_only_texts_with_all_of_the_hypothesis_are_discarded(corpus):
    assert corpus.match(["lake", "pollution"], without=["water", "pollution"]).tolist() == [0]
    assert corpus.match("lake", without=["water", "tin"]).tolist() == [0, 1]


def test_spans(corpus):
    assert corpus.spans("Hot  dogs, a hot, dog and a hot-dog", "hot dog") == [(0, 9), (28, 35)]
    assert corpus.spans("In it we can put cans", "can") == [(17, 21)]


def test_portuguese(tmp_path):
    corpus = build(tmp_path, ["A poluição dos lagos.", "O lago de Sintra."], lang="pt")
    assert [corpus.match(parts).tolist() for parts in (["lago", "poluição"], ["de"])] == [[0], []]


def test_sixteen_first_matches_at_once(corpus):
    fresh = lexent.open(corpus.folder.parents[2]).corpus.get("test")
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda _: fresh.match("hot dog").tolist(), range(16))) == [[2, 5]] * 16


WORDS = ["dog", "dogs", "Dog", "hot", "in", "In", "US", "us", "meeting", "meetings", "met", "AIDS", "aids"]
TERMS = st.lists(st.sampled_from([*WORDS, "hot,"]), min_size=1, max_size=2).map(" ".join)


@pytest.fixture(scope="module")
def jumble(tmp_path_factory):
    rng = random.Random(0)
    texts = [" ".join(rng.choices([*WORDS, "hot,", "dog:"], k=rng.randint(1, 9))) for _ in range(150)]
    return build(tmp_path_factory.mktemp("jumble"), texts)


@settings(max_examples=100)
@given(parts=st.lists(TERMS, min_size=1, max_size=3), without=st.lists(TERMS, max_size=2))
def test_the_index_agrees_with_reading_every_text(jumble, parts, without):
    def holds(text, terms):
        choices = map(sorted, product(*(jumble.spans(text, term) for term in terms)))
        return any(all(spans[i][1] <= spans[i + 1][0] for i in range(len(spans) - 1)) for spans in choices)

    expected = [
        number
        for number, text in enumerate(jumble.iter_texts())
        if holds(text, parts) and not (without and holds(text, without))
    ]
    assert jumble.match(parts, without).tolist() == expected


def test_many_equal_parts_are_settled_at_once(tmp_path):
    corpus = build(tmp_path, ["dog " * 19, "dog " * 20])
    assert corpus.match(["dog"] * 20).tolist() == [1]
    with pytest.raises(lexent.InputError, match="up to 32 terms"):
        corpus.match(["dog"] * 33)
