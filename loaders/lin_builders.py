"""Lin's thesauri, made again from a corpus: one measure, on dependencies or on the words nearby."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Annotated

import numpy as np
from scipy.sparse import csr_array

from ..kg.resource import Source
from ..kg.rule import Rule
from ..text.corpus import Corpus
from ..text.counts import stretches
from ..text.parallel import Workers
from ..text.stopwords import stop_words
from .base import Jobs, LoadEnv, Model, Scheduler
from .building import (
    MinCount,
    MinFeatureCount,
    check_corpus_language,
    check_english,
    check_range,
    parses_of,
    rebuilt,
)
from .triples import count_triples, dependencies
from .vectors import Vectors, dependency_vectors, lin_blocks, lin_information, nearest, wanted_rows

Neighbours = Annotated[int, "The most neighbours of each word."]
MinSimilarity = Annotated[float, "Leave out neighbours that are less similar."]


@dataclass(frozen=True)
class Limits:
    """The options that both thesauri have."""

    neighbours: int
    min_count: int
    min_feature_count: int
    min_similarity: float

    def __post_init__(self) -> None:
        check_range(0, 1, min_similarity=self.min_similarity)
        check_range(1, 10**9, neighbours=self.neighbours, min_count=self.min_count)
        check_range(1, 10**9, min_feature_count=self.min_feature_count)


def build_dep(
    corpus: Corpus,
    *,
    env: LoadEnv,
    neighbours: Neighbours = 50,
    min_count: MinCount = 20,
    min_feature_count: MinFeatureCount = 5,
    min_similarity: MinSimilarity = 0.04,
    model: Model = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Source:
    """Lin's dependency thesaurus, for the nouns, verbs and adjectives of an English corpus."""
    check_corpus_language(corpus, env)
    check_english(corpus.lang, "build lin-dep")
    limits, workers = (
        Limits(neighbours, min_count, min_feature_count, min_similarity),
        Workers(jobs, scheduler),
    )
    parses = parses_of(corpus, env, model, workers)
    triples = count_triples(parses, dependencies, "dependencies", env, workers)
    rules = (
        rule
        for pos in "nva"
        for rule in thesaurus(dependency_vectors(triples, pos)[0], pos, corpus.lang, limits, env)
    )
    title = "Lin's dependency-based thesaurus"
    return rebuilt(rules, title, "Lin 1998", corpus, env, model=parses.parser.key, **asdict(limits))


def build_prox(
    corpus: Corpus,
    *,
    env: LoadEnv,
    window: Annotated[int, "How many content words on each side are a word's context."] = 1,
    neighbours: Neighbours = 50,
    min_count: MinCount = 60,
    min_feature_count: MinFeatureCount = 10,
    min_similarity: MinSimilarity = 0.04,
) -> Source:
    """Lin's proximity thesaurus, for a corpus in any language. It needs no parser."""
    check_corpus_language(corpus, env)
    check_range(1, 20, window=window)
    limits = Limits(neighbours, min_count, min_feature_count, min_similarity)
    vectors = window_vectors(corpus, window, stop_words(corpus.lang, env.downloads))
    rules = thesaurus(vectors, "", corpus.lang, limits, env)
    title = "Lin's proximity-based thesaurus"
    return rebuilt(rules, title, "Lin 1998", corpus, env, window=window, **asdict(limits))


def window_vectors(corpus: Corpus, window: int, stops: frozenset[str]) -> Vectors:
    """Each content word's counts of the nearest content words on either side, and of a stop word next to it.

    A column is a lemma's id, for the right side, or that plus the size of the vocabulary, for the left.
    """
    lemmas = corpus.vocabulary
    words = sorted(w for w in lemmas if w not in stops and w[0].isalpha() and (len(w) > 1 or not w.isascii()))
    place = {word: row for row, word in enumerate(words)}
    row_of = np.array([place.get(lemma, -1) for lemma in lemmas], np.int32)
    is_stop = np.array([lemma in stops for lemma in lemmas])
    counts = csr_array((len(words), 2 * len(lemmas)))
    for ids, _, offsets in stretches(corpus):
        text = np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
        content = np.flatnonzero(row_of[ids] >= 0)
        for step in (*range(-window, 0), *range(1, window + 1)):
            at, other = (content[:-step], content[step:]) if step > 0 else (content[-step:], content[:step])
            if abs(step) == 1:
                beside = content[is_stop[ids.take(content + step, mode="clip")]]
                at, other = np.concatenate([at, beside]), np.concatenate([other, beside + step])
            together = text[at] == text[other]
            cells = row_of[ids[at[together]]], ids[other[together]] + len(lemmas) * (step < 0)
            counts += csr_array((np.ones(len(cells[0])), cells), counts.shape)
    return Vectors(words, counts, np.repeat(np.arange(2), len(lemmas)))


def thesaurus(vectors: Vectors, pos: str, lang: str, limits: Limits, env: LoadEnv) -> Iterator[Rule]:
    """`neighbour ⇒ word` for the nearest neighbours of each frequent word."""
    frequent = vectors.frequent(limits.min_count)
    words = [vectors.words[row] for row in frequent]
    rows = wanted_rows(words, env.only_rhs)
    information = lin_information(vectors.without_rare_features(limits.min_feature_count))[frequent]
    found = nearest(lin_blocks(information, rows), limits.neighbours)
    for row, others, scores in env.progress.track(found, "Comparing words", len(rows), "words", 100):
        for other, score in zip(others.tolist(), scores.round(6).tolist(), strict=True):
            if score >= limits.min_similarity:
                yield Rule(words[other], words[row], "similar", pos, lang, score=score)
