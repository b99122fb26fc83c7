from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import numpy as np
import pytest

import lexent
from lexent.text import counts as counting
from lexent.text.counts import Counts, usual_spellings
from lexent.text.multiwords import merged, multiwords
from lexent.text.parallel import Workers

WORDS = ["cat", "dog", "red", "hot", "sea", "fog", "ink"]


def made_up(seed, lines):
    """Lines of random words and two fixed phrases, some cut by a comma."""
    random = Random(seed)
    parts = [*WORDS, "hot dog", "red sea fog", "ink,"]
    return [" ".join(random.choices(parts, k=random.randint(1, 7))) for _ in range(lines)]


def clauses(line):
    return [tuple(clause.split()) for clause in line.split(",")]


def holds(line, phrase):
    return any(
        clause[at : at + len(phrase)] == phrase for clause in clauses(line) for at in range(len(clause))
    )


LINES = made_up(0, 120)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    home = tmp_path_factory.mktemp("counts")
    (home / "lines.txt").write_text("\n".join(LINES))
    return lexent.open(home).corpus.add("lines", home / "lines.txt", unit="line", jobs=1)


@pytest.fixture(params=["whole", "in shards"])
def counts(request, corpus, monkeypatch):
    if request.param == "in shards":
        monkeypatch.setattr(counting, "SHARD_WORDS", 150)
        monkeypatch.setattr(counting, "_BLOCK_CELLS", 100)
    return Counts(corpus, Workers(1))


PHRASES = [
    ("dog",),
    ("hot", "dog"),
    ("red", "sea", "fog"),
    ("ink", "cat"),
    ("gnu",),
    ("cat", "gnu"),
    ("sea",),
]


def test_counts_are_of_units(counts):
    expected = [[sum(holds(line, a) and holds(line, b) for line in LINES) for b in PHRASES] for a in PHRASES]
    left, right = np.array(list(product(range(len(PHRASES)), repeat=2))).T
    single, joint = counts.joint(PHRASES, left, right)
    assert joint.reshape(len(PHRASES), -1).tolist() == expected
    assert single.tolist() == counts.frequencies(PHRASES).tolist() == np.diag(expected).tolist()
    assert counts.rows(PHRASES, np.array([1, 6])).toarray().tolist() == [expected[1], expected[6]]


def test_processes_count_the_same(corpus, monkeypatch):
    monkeypatch.setattr(counting, "SHARD_WORDS", 400)
    expected = [sum(holds(line, phrase) for line in LINES) for phrase in PHRASES]
    assert Counts(corpus, Workers(2)).frequencies(PHRASES).tolist() == expected


def local_maxs(lines, longest):
    """SENTA's definitions, word for word."""
    grams = Counter(
        clause[at : at + n]
        for line in lines
        for clause in clauses(line)
        for n in range(1, longest + 2)
        for at in range(len(clause) - n + 1)
    )

    def without(gram, lost):
        if lost in (0, len(gram) - 1):
            return grams[gram[1:] if lost == 0 else gram[:-1]]
        rest = gram[:lost], gram[lost + 1 :]
        return sum(f for g, f in grams.items() if len(g) == len(gram) and (g[:lost], g[lost + 1 :]) == rest)

    glue = {
        gram: Fraction(f * f * len(gram), sum(without(gram, lost) for lost in range(len(gram))))
        for gram, f in grams.items()
        if f > 1 and len(gram) > 1
    }
    return {
        gram: float(own)
        for gram, own in glue.items()
        if len(gram) <= longest
        and all(own > other for longer, other in glue.items() if gram in (longer[1:], longer[:-1]))
        and (len(gram) == 2 or own >= max(glue[gram[1:]], glue[gram[:-1]]))
    }


@pytest.mark.parametrize("longest", [2, 4])
def test_units_are_those_of_the_definitions(counts, longest):
    found = {unit.lemmas: unit.expectation for unit in multiwords(counts, longest)}
    assert found == pytest.approx(local_maxs(LINES, longest))
    assert ("hot", "dog") in found


@pytest.mark.parametrize("own", [made_up(1, 5), ["gnu yak cat", "dog gnu yak"], ["cat"], []])
def test_units_of_some_sentences_are_those_of_the_corpus_with_them(counts, own):
    tokens = [counts.corpus.analyzer.tokens(line) for line in own]
    found = {unit.lemmas: unit.expectation for unit in multiwords(counts, 4, tokens)}
    everything = local_maxs(LINES + own, 4)
    assert found == pytest.approx(
        {k: v for k, v in everything.items() if any(holds(line, k) for line in own)}
    )


def test_the_stronger_of_two_units_is_merged(corpus):
    tokens = corpus.analyzer.tokens("red hot dogs, red hot, dog")
    found = merged(tokens, {("red", "hot"): 1.0, ("hot", "dog"): 2.0})
    assert found == [("red",), ("hot", "dog"), ("red", "hot"), ("dog",)]


def test_the_command_prints_units_as_they_are_written(workspace, cli, tmp_path):
    lines = ["Ele mora em São Paulo.", "São Paulo cresce.", "Vi São Paulo ontem.", "SÃO PAULO venceu."]
    (tmp_path / "pt.txt").write_text(
        "\n".join([*lines, "Rio Branco fica longe?", "O Rio Branco, sim.", "Amo Rio Branco"]), "utf-8"
    )
    corpus = workspace.corpus.add("pt", tmp_path / "pt.txt", lang="pt", unit="line", jobs=1)
    assert usual_spellings(corpus, [tuple(corpus.analyzer.lemmas("são paulo"))]) == ["São Paulo"]
    units = cli("corpus", "multiwords", "pt", "--format", "json").json
    assert [(unit["text"], unit["occurrences"]) for unit in units] == [("São Paulo", 4), ("Rio Branco", 3)]
    assert "from 2 to 7" in cli("corpus", "multiwords", "pt", "--max-words", 9).err
