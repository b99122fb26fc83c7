"""Lin's thesauri, made again from a corpus: one measure, on dependencies or on the words nearby."""

from collections.abc import Iterator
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
from .building import MinCount, check_corpus_language, check_english, check_range, parses_of, rebuilt
from .triples import count_triples, dependencies
from .vectors import Vectors, dependency_vectors, lin_blocks, lin_information, nearest, wanted_rows

Neighbours = Annotated[int, "The most neighbours of each word."]
MinSimilarity = Annotated[float, "Leave out neighbours that are less similar."]


def build_dep(
    corpus: Corpus,
    *,
    env: LoadEnv,
    neighbours: Neighbours = 30,
    min_count: MinCount = 30,
    min_similarity: MinSimilarity = 0.02,
    model: Model = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Source:
    """Lin's dependency thesaurus, for the nouns, verbs and adjectives of an English corpus."""
    options = _checked(corpus, env, neighbours, min_count, min_similarity)
    check_english(corpus.lang, "build lin-dep")
    workers = Workers(jobs, scheduler)
    parses = parses_of(corpus, env, model, workers)
    triples = count_triples(parses, dependencies, "dependencies", env, workers)
    rules = (
        rule
        for pos in "nva"
        for rule in thesaurus(
            dependency_vectors(triples, pos)[0], pos, corpus.lang, env, neighbours, min_count, min_similarity
        )
    )
    title = "Lin's dependency-based thesaurus"
    return rebuilt(rules, title, "Lin 1998", corpus, env, model=parses.parser.key, **options)


def build_prox(
    corpus: Corpus,
    *,
    env: LoadEnv,
    window: Annotated[int, "How many content words on each side are a word's context."] = 1,
    neighbours: Neighbours = 30,
    min_count: MinCount = 30,
    min_similarity: MinSimilarity = 0.02,
) -> Source:
    """Lin's proximity thesaurus, for a corpus in any language. It needs no parser."""
    options = _checked(corpus, env, neighbours, min_count, min_similarity)
    check_range(1, 20, window=window)
    vectors = window_vectors(corpus, window, stop_words(corpus.lang, env.downloads))
    rules = thesaurus(vectors, "", corpus.lang, env, neighbours, min_count, min_similarity)
    return rebuilt(
        rules, "Lin's proximity-based thesaurus", "Lin 1998", corpus, env, window=window, **options
    )


def _checked(
    corpus: Corpus, env: LoadEnv, neighbours: int, min_count: int, min_similarity: float
) -> dict[str, object]:
    check_corpus_language(corpus, env)
    check_range(1, 10**9, neighbours=neighbours, min_count=min_count)
    check_range(0, 1, min_similarity=min_similarity)
    return {"neighbours": neighbours, "min_count": min_count, "min_similarity": min_similarity}


def window_vectors(corpus: Corpus, window: int, stops: frozenset[str]) -> Vectors:
    """Each content word's counts of the content words on its left and on its right, within a text."""
    words = sorted(w for w in corpus.vocabulary if w not in stops and w[0].isalpha() and not _is_letter(w))
    place = {word: row for row, word in enumerate(words)}
    row_of = np.array([place.get(lemma, -1) for lemma in corpus.vocabulary], np.int32)
    size = len(words)
    counts = csr_array((size, 2 * size))
    for stretch in stretches(corpus):
        rows = row_of[stretch.lemma_ids]
        at = np.flatnonzero(rows >= 0)
        rows, texts = rows[at], stretch.offsets.searchsorted(at, "right")
        for distance in range(1, window + 1):
            together = texts[distance:] == texts[:-distance]
            before, after = rows[:-distance][together], rows[distance:][together]
            cells = np.concatenate([before, after]), np.concatenate([after, before + size])
            counts += csr_array((np.ones(len(cells[0])), cells), counts.shape)
    return Vectors(words, counts, np.repeat(np.arange(2), size))


def _is_letter(word: str) -> bool:
    return len(word) == 1 and word.isascii()


def thesaurus(
    vectors: Vectors,
    pos: str,
    lang: str,
    env: LoadEnv,
    neighbours: int,
    min_count: int,
    min_similarity: float,
) -> Iterator[Rule]:
    """`neighbour ⇒ word` for the nearest neighbours of each frequent word."""
    frequent = vectors.frequent(min_count)
    words = [vectors.words[row] for row in frequent]
    rows = wanted_rows(words, env.only_rhs)
    found = nearest(lin_blocks(lin_information(vectors)[frequent], rows), neighbours)
    for row, others, scores in env.progress.track(found, "Comparing words", len(rows), "words", 100):
        for other, score in zip(others.tolist(), scores.round(6).tolist(), strict=True):
            if score >= min_similarity:
                yield Rule(words[other], words[row], "similar", pos, lang, score=score)
