"""CBC, made again from a corpus: clusters of nouns, labelled as Pantel and Ravichandran (2004) do it."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..kg.resource import Source
from ..kg.rule import Rule
from ..progress import Progress
from ..text.corpus import Corpus
from ..text.parallel import Workers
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
from .cbc import PRIOR
from .committees import Thresholds, assign, find_committees, summed
from .triples import Triples, count_triples, dependencies
from .vectors import dependency_vectors, discounted_pmi, highest, unit_rows

#: The relations whose other end may name a word's class, and whether the word is their head.
NAMING = {("appos a", True), ("be a", True), ("such as", False), ("like", False)}
#: How many of a committee's members must have been seen with a label.
SUPPORT = 2


class _Limits(NamedTuple):
    min_count: int
    min_feature_count: int
    labels: int
    min_label_score: float


def build(
    corpus: Corpus,
    *,
    env: LoadEnv,
    min_count: MinCount = 20,
    min_feature_count: MinFeatureCount = 5,
    neighbours: Annotated[
        int, "How many of a word's neighbours are clustered in search of a committee."
    ] = 10,
    distinct: Annotated[float, "θ1: a new committee is less similar than this to every earlier one."] = 0.35,
    covered: Annotated[float, "θ2: a word this similar to a committee needs no new one."] = 0.25,
    member: Annotated[float, "σ: a word this similar to a committee joins its cluster."] = 0.1,
    max_labels: Annotated[int, "The most labels of a cluster."] = 3,
    min_label_score: Annotated[
        float, "The least mutual information of a label, summed over a committee."
    ] = 6,
    model: Model = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Source:
    """Clustering By Committee on the nouns of an English corpus. Each member entails its cluster's labels."""
    check_corpus_language(corpus, env)
    check_english(corpus.lang, "build cbc")
    check_range(1, 10**9, min_count=min_count, min_feature_count=min_feature_count, max_labels=max_labels)
    check_range(2, 200, neighbours=neighbours)
    check_range(0, 1, distinct=distinct, covered=covered, member=member)
    check_range(0, 10**9, min_label_score=min_label_score)
    thresholds = Thresholds(neighbours, distinct, covered, member)
    limits, workers = (
        _Limits(min_count, min_feature_count, max_labels, min_label_score),
        Workers(jobs, scheduler),
    )
    parses = parses_of(corpus, env, model, workers)
    triples = count_triples(parses, dependencies, "dependencies", env, workers)
    rules = _rules(triples, corpus.lang, thresholds, limits, env.progress)
    options = asdict(thresholds) | limits._asdict() | {"model": parses.parser.key}
    citation = "Pantel and Lin 2002; Pantel and Ravichandran 2004"
    return rebuilt(rules, "CBC's labelled clusters", citation, corpus, env, **options)


def _rules(
    triples: Triples, lang: str, thresholds: Thresholds, limits: _Limits, progress: Progress
) -> Iterator[Rule]:
    """`member ⇒ label`, scored by the member's similarity to the committee over the label's rank."""
    vectors, relations, others = dependency_vectors(triples, "n")
    frequent = vectors.frequent(limits.min_count)
    words = [vectors.words[row] for row in frequent]
    units = unit_rows(discounted_pmi(vectors.without_rare_features(limits.min_feature_count))[frequent])
    if not (committees := find_committees(units, thresholds, progress)):
        return
    information = discounted_pmi(vectors)[frequent]
    naming = np.flatnonzero(np.array([kind in NAMING for kind in relations])[vectors.relations])
    naming = naming[[_is_common_noun(triples.names[other]) for other in others[naming]]]
    nouns, places = np.unique([triples.names[other][1:] for other in others[naming]], return_inverse=True)
    evidence = information @ csr_array((np.ones(len(naming)), (naming, places)), (len(others), len(nouns)))
    scores = summed(evidence, committees).multiply(summed(evidence.sign(), committees) >= SUPPORT).tocsr()
    scores.data[scores.data < limits.min_label_score] = 0
    names = [
        nouns[highest(scores[[row]].toarray()[0], limits.labels)].tolist() for row in range(len(committees))
    ]
    for row, committee, similarity in assign(units, committees, thresholds.member):
        for rank, label in enumerate(names[committee], 1):
            if label != words[row].lower():
                relation = "hypo" if words[row].islower() else "instance"
                yield Rule(
                    words[row], label, relation, "n", lang, prior=PRIOR, score=round(similarity / rank, 6)
                )


def _is_common_noun(term: str) -> bool:
    return term[0] == "n" and term.islower()
