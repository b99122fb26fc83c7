"""A hierarchy of topics induced from a corpus by Sanderson and Croft's (1999) subsumption."""

from typing import Annotated

import numpy as np

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule
from ..text.corpus import Corpus
from ..text.counts import Counts, usual_spellings
from ..text.parallel import Workers
from ..text.stopwords import function_word_test
from ..text.subsumption import THRESHOLD, subsumption
from .base import Jobs, LoadEnv, Scheduler
from .building import check_corpus_language, check_range


def build(
    corpus: Corpus,
    *,
    env: LoadEnv,
    threshold: Annotated[
        float, "The least share of a word's texts that must hold the word above it."
    ] = THRESHOLD,
    min_count: Annotated[int, "The fewest texts that the two words must share."] = 3,
    vocabulary: Annotated[int, "How many of the most frequent content words to consider."] = 20_000,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Source:
    """Topical rules y ⇒ x, where most texts that hold y also hold the more frequent x. The score is P(x|y)."""
    check_corpus_language(corpus, env)
    check_range(1, 10**9, min_count=min_count, vocabulary=vocabulary)
    counts = Counts(corpus, Workers(jobs, scheduler), env.progress)
    is_function_word = function_word_test(corpus.analyzer.base_lang)
    words = [(lemma,) for lemma in corpus.vocabulary if lemma.isalpha() and not is_function_word(lemma)]
    single = counts.frequencies(words)
    terms = [words[at] for at in np.argsort(-single, kind="stable")[:vocabulary] if single[at] >= min_count]
    hierarchy = subsumption(counts, terms, threshold, min_count)
    if not hierarchy.number_of_edges():
        raise InputError(
            f"No word of {corpus.name!r} subsumes another. Lower --threshold or --min-count, "
            "or add the corpus with --unit document."
        )
    linked = [at for at in hierarchy if hierarchy.degree(at)]
    names = {
        # A name keeps its capitals, and any other word is its lemma.
        at: terms[at][0] if spelling.islower() else spelling
        for at, spelling in zip(linked, usual_spellings(corpus, [terms[at] for at in linked]), strict=True)
    }
    rules = [
        Rule(names[below], names[above], "topical", lang=corpus.lang, score=round(share, 6))
        for above, below, share in hierarchy.edges(data="weight")
    ]
    provenance = Provenance(
        title=f"Subsumption hierarchy of the corpus {corpus.name}",
        citation="Sanderson and Croft 1999",
        origin=corpus.name,
        parameters={"threshold": str(threshold), "min_count": str(min_count), "vocabulary": str(vocabulary)},
    )
    return Source(rules, provenance)
