"""Snow's resource, made again from a corpus: the best new hyponyms for WordNet's nouns."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from typing import Annotated

import numpy as np
from msgspec.structs import replace

from ..kg.resource import Source
from ..kg.rule import Rule
from ..progress import Progress
from ..text.corpus import Corpus
from ..text.parallel import Workers
from .attachment import Evidence, Scored, attachments
from .base import Jobs, LoadEnv, Model, Scheduler
from .building import MinCount, check_corpus_language, check_english, check_range, parses_of, rebuilt
from .hypernym_classifier import Known, likely_hypernyms
from .paths import noun_paths
from .synsets import Member
from .taxonomy import Taxonomy, wordnet_taxonomy
from .triples import Triples, count_triples, dependencies
from .vectors import Vectors, dependency_vectors, highest, lin_blocks, lin_information

COUSINS = 20
MIN_FEATURE_COUNT = 3


def build(
    corpus: Corpus,
    *,
    env: LoadEnv,
    size: Annotated[int, "The most hyponyms to add."] = 30_000,
    min_probability: Annotated[float, "Leave out hyponyms that are less likely to be right."] = 0.3,
    min_count: MinCount = 5,
    min_pairs: Annotated[int, "A path is a feature if it joins at least so many pairs of nouns."] = 5,
    model: Model = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Source:
    """Snow's taxonomy induction: the nouns of an English corpus that WordNet lacks, each under its best synset."""
    check_corpus_language(corpus, env)
    check_english(corpus.lang, "build snow")
    check_range(1, 10**9, size=size, min_count=min_count, min_pairs=min_pairs)
    check_range(0, 1, min_probability=min_probability)
    workers = Workers(jobs, scheduler)
    parses = parses_of(corpus, env, model, workers)
    triples = count_triples(parses, dependencies, "dependencies", env, workers)
    paths = count_triples(parses, noun_paths, "paths", env, workers)
    taxonomy = wordnet_taxonomy(env)
    placed = new_hyponyms(triples, paths, taxonomy, min_count, min_pairs, env.progress)
    rules = (
        replace(rule, lang=corpus.lang)
        for word, synset, chance in placed[:size]
        if chance >= min_probability
        for rule in hyponym_rules(word, synset, chance, taxonomy)
    )
    options = {
        "size": size,
        "min_probability": min_probability,
        "min_count": min_count,
        "min_pairs": min_pairs,
    }
    title, citation = "Snow's additions to WordNet", "Snow, Jurafsky and Ng 2005, 2006"
    source = rebuilt(rules, title, citation, corpus, env, model=parses.parser.key, **options)
    return replace(source, glosses=taxonomy.net.glosses())


def hyponym_rules(word: str, synset: str, chance: float, taxonomy: Taxonomy) -> Iterator[Rule]:
    """From a new noun to each word of its synset. The classifier's chance is the prior."""
    left = Member(word, f"{word.replace(' ', '_')}.n.new", "n", 1, 0, 1, 0, 1, 0, 0, (), False)
    for right in taxonomy.members[synset]:
        rule = taxonomy.net.rule(left, "hypo" if word.islower() else "instance", right)
        yield replace(rule, prior=chance, score=chance)


def new_hyponyms(
    triples: Triples,
    paths: Triples,
    taxonomy: Taxonomy,
    min_count: int,
    min_pairs: int,
    progress: Progress,
    hidden: Container[str] = (),
) -> list[tuple[str, str, float]]:
    """Each new noun with its synset and its chance, best first. The `hidden` words count as unknown to WordNet."""
    known = {
        word: senses for (pos, word), senses in taxonomy.senses.items() if pos == "n" and word not in hidden
    }
    vectors = dependency_vectors(triples, "n")[0]
    evidence = Evidence(
        likely_hypernyms(paths, taxonomy, known, min_pairs),
        similar := _similar(vectors, known, min_count, progress),
        _coordinated(triples, known),
        dict(zip(vectors.words, vectors.counts.sum(axis=1), strict=True)),
    )
    # A known word in other capitals, or of another part of speech, is nearly always the tagger's mistake.
    spelt = {word.lower() for _, word in taxonomy.senses}
    new = [word for word in similar if word in hidden or spelt.isdisjoint({word.lower(), word.lower()[:-1]})]
    placed = attachments(taxonomy, known, new, evidence, progress)
    return sorted(
        ((word, synset, round(chance, 4)) for word, synset, chance in placed), key=lambda row: -row[2]
    )


def _similar(vectors: Vectors, known: Known, min_count: int, progress: Progress) -> Scored:
    """Each frequent noun's most similar known nouns."""
    frequent = vectors.frequent(min_count)
    words = [vectors.words[row] for row in frequent]
    is_known = np.array([word in known for word in words])
    information, found = lin_information(vectors.without_rare_features(MIN_FEATURE_COUNT))[frequent], {}
    with progress.task("Comparing nouns", len(words), "nouns") as advance:
        for rows, block in lin_blocks(information, np.arange(len(words))):
            block[np.arange(len(rows)), rows] = 0
            for row, scores in zip(rows, block * is_known, strict=True):
                found[words[row]] = [
                    (words[other], float(scores[other])) for other in highest(scores, COUSINS)
                ]
            advance(len(rows))
    return found


def _coordinated(triples: Triples, known: Known) -> Scored:
    """The known nouns that each noun is most often joined to, scored by the logarithm of the count."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in np.flatnonzero(triples.relation == triples.place("conj")):
        a, b = triples.names[triples.left[row]], triples.names[triples.right[row]]
        for word, other in ((a, b), (b, a)) if a[0] == "n" and a != b else ():
            if other[1:] in known:
                counts[word[1:]][other[1:]] += int(triples.counts[row])
    return {
        word: [(other, float(np.log2(1 + count))) for other, count in others.most_common(COUSINS)]
        for word, others in counts.items()
    }
