"""Ordering words or sentences: which evidence each method takes from a workspace."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from ..errors import InputError
from ..generality import ordering
from ..generality.comparison import Relation, decide
from ..generality.levels import bags
from ..generality.measures import measure_named
from ..generality.ordering import Edge, Ordering
from ..inference.alignment_words import MAX_TERM_WORDS, Sentence, read_sentence
from ..text.subsumption import THRESHOLD, subsumption
from .generality import DEFAULT_LEVEL, DEFAULT_MEASURE, Means

METHODS = ("graph", "textrank", "subsumption", "rank")

#: Every item is compared with every other.
MAX_TERMS = 1000
MAX_SENTENCES = 200


def order(
    means: Means,
    given: Iterable[str],
    method: str,
    measure: str | None,
    level: str | None,
    threshold: float | None,
) -> Ordering:
    """Order some items. They are sentences if one is long, or is a phrase that the graph or the corpus lacks."""
    method = "textrank" if method == "aiss" else method
    if method not in METHODS:
        raise InputError.unknown("method", method, METHODS)
    if (measure or level) and method != "textrank":
        raise InputError("--measure and --level belong to --method textrank.")
    if threshold is not None and method != "subsumption":
        raise InputError("--threshold belongs to --method subsumption.")
    read = _distinct(given, means)
    items, terms = [item.text for item in read], [tuple(item.lemmas) for item in read]
    counts = means.counts if method == "graph" else means.needed_counts(method)
    frequencies = counts.frequencies(terms).tolist() if counts else [0] * len(items)
    known = [frequency > 0 for frequency in frequencies]
    long = any(len(item) > MAX_TERM_WORDS for item in read)
    if method == "graph" or counts is None:
        edges, known = _by_graph(means, read, long)
        hierarchy = ordering.acyclic(len(items), edges)
        scores = ordering.by_descendants(hierarchy)
    elif method == "textrank":
        sides = [[term] for term in terms]
        if long or any(len(item) > 1 and not held for item, held in zip(read, known, strict=True)):
            _check_size(items, MAX_SENTENCES, "sentences")
            level = level or DEFAULT_LEVEL
            sides = list(bags(counts, items, level, means.stop_words(level)).values())
            known = [any(counts.corpus.lemma_id(term[0]) is not None for term in bag) for bag in sides]
        association = ordering.association_edges(counts, sides, measure_named(measure or DEFAULT_MEASURE))
        hierarchy, scores = ordering.textrank(len(items), association)
    elif long:
        raise InputError(
            f"The method {method} orders words and short phrases. For sentences, use graph or textrank."
        )
    elif method == "rank":
        hierarchy, scores = ordering.textrank(len(items), ordering.rank_edges(counts, terms))
    else:
        hierarchy = subsumption(counts, terms, THRESHOLD if threshold is None else threshold)
        scores = ordering.by_descendants(hierarchy)
    return ordering.arranged(method, items, hierarchy, scores, known, frequencies)


def _check_size(items: Sequence[object], limit: int, kind: str) -> None:
    if len(items) > limit:
        raise InputError(f"lexent orders up to {limit:,} {kind} at once, and these are {len(items):,}.")


def _distinct(given: Iterable[str], means: Means) -> list[Sentence]:
    """The items, of which those with the same lemmas count once."""
    texts = [" ".join(text.split()) for text in ([given] if isinstance(given, str) else given)]
    _check_size(texts, MAX_TERMS, "words")
    read: dict[tuple[str, ...], Sentence] = {}
    for text in texts:
        if any(character < " " or "\ud800" <= character <= "\udfff" for character in text):
            raise InputError(f"{text!r} holds a character that is not text. Check the encoding it came in.")
        if not (item := read_sentence(text, means.analyzer)):
            raise InputError(f"{text!r} has no words, so it cannot be ordered.")
        read.setdefault(tuple(item.lemmas), item)
    if not read:
        raise InputError("Name the words or sentences to order.")
    return list(read.values())


def _by_graph(means: Means, read: Sequence[Sentence], long: bool) -> tuple[list[Edge], list[bool]]:
    lexicon, pairs = means.lexicon, list(combinations(range(len(read)), 2))
    if not long:
        spellings = [item.spellings(tuple(range(len(item)))) for item in read]
        lexicon.learn(spelling for own in spellings for spelling in own)
        edges = list(ordering.rule_edges(lexicon, spellings))
        linked = {end for edge in edges for end in edge[:2]}
        known = [at in linked or any(map(lexicon.above, own)) for at, own in enumerate(spellings)]
        if all(held or len(item) == 1 for item, held in zip(read, known, strict=True)):
            return edges, known
    _check_size(read, MAX_SENTENCES, "sentences")
    edges = []
    verdicts = decide(means.evidence([(read[a].text, read[b].text) for a, b in pairs]))
    for (a, b), found in zip(pairs, verdicts, strict=True):
        # Nothing says here that one sentence entails the other, so the general one may add nothing of its own,
        # and may not be a piece of a term: a sea lion is no lion.
        if any(side.broken_term(run) for side in found.evidence.sides for run in side.loose_runs()):
            continue
        if found.relation is Relation.general and not found.evidence.hypothesis:
            edges.append((b, a, found.probability))
        elif found.relation is Relation.specific and not found.evidence.text:
            edges.append((a, b, found.reverse))
    return edges, [any(item.content) for item in read]
