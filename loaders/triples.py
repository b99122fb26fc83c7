"""Counts of `(word, relation, word)` over a parsed corpus: dependencies, or the paths between nouns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..text.parallel import Workers, map_shards
from ..text.parse_store import Parses, ParseShard
from ..text.parsing import Parse
from .base import LoadEnv
from .nominals import tagged_terms

Ints = NDArray[np.int32]
Extractor = Callable[[Parse], Iterable[tuple[str, str, str]]]

_FEWEST_TO_MERGE = 2_000_000
_ARCS = {
    "nsubj": "subj", "nsubjpass": "obj", "dobj": "obj", "dative": "to", "amod": "mod", "compound": "nn",
    "nmod": "nn", "poss": "poss", "acomp": "comp", "oprd": "comp", "xcomp": "comp",
}  # fmt: skip


@dataclass(frozen=True)
class Triples:
    """Distinct triples as three columns of places in `names`. Words are as `tagged_terms` gives them."""

    names: list[str]
    left: Ints
    relation: Ints
    right: Ints
    counts: Ints

    def place(self, name: str) -> int:
        """The place of a name, or -1."""
        return self.names.index(name) if name in self.names else -1


def dependencies(parse: Parse) -> Iterator[tuple[str, str, str]]:
    """`(head, relation, dependent)` between content words, close to what Minipar gave Lin.

    A preposition becomes the relation, a copula links its two sides as `be`, and each conjunct has the
    relations of the first. An indefinite article shows that a noun names a class, so `be a` and `appos a` are apart.
    """
    terms, heads, deps = tagged_terms(parse), parse.heads, parse.deps
    for at, term in enumerate(terms):
        if not term:
            continue
        first = at
        while deps[first] == "conj":
            first = heads[first]
            if terms[first][:1] == term[0]:
                yield terms[first], "conj", term
        head, dep = heads[first], deps[first]
        relation = _ARCS.get(dep)
        if dep == "pobj":
            relation = "subj" if deps[head] == "agent" else parse.forms[head].lower()
            if relation == "as" and head and parse.forms[head - 1].lower() == "such":
                relation = "such as"
            head = heads[head]
        elif dep in ("attr", "acomp") and parse.lemmas[head] == "be":
            subjects = parse.children(head, "nsubj")
            if subjects and terms[subjects[0]] and not parse.children(head, "neg"):
                yield terms[subjects[0]], "be" + _article(parse, first) if dep == "attr" else "mod", term
            continue
        elif dep == "appos":
            relation = "appos" + _article(parse, first)
        if relation and terms[head] and head != at:
            yield terms[head], relation, term


def _article(parse: Parse, at: int) -> str:
    return " a" if any(parse.forms[det].lower() in ("a", "an") for det in parse.children(at, "det")) else ""


def count_triples(parses: Parses, extract: Extractor, what: str, env: LoadEnv, workers: Workers) -> Triples:
    """Count what `extract` finds in every text. Memory follows the number of distinct triples."""
    places: dict[str, int] = {}
    parts = [np.empty((0, 4), np.int32)]
    with (
        env.progress.task(f"Counting {what}", len(parses), f"{parses.corpus.unit}s") as advance,
        closing(map_shards(partial(_count_shard, extract), parses.shards(), workers, env.progress)) as shards,
    ):
        for texts, names, rows in shards:
            ids = np.array([places.setdefault(name, len(places)) for name in names], np.int32)
            parts.append(np.column_stack([ids[rows[:, :3]], rows[:, 3]]))
            if sum(map(len, parts[1:])) > max(len(parts[0]), _FEWEST_TO_MERGE):
                parts = [_merged(parts)]
            advance(texts)
    return Triples(list(places), *_merged(parts).T)


def _count_shard(extract: Extractor, shard: ParseShard) -> tuple[int, list[str], Ints]:
    parses = shard.parses()
    # A parser takes every word of a headline in capitals for a name.
    counts = Counter(
        triple for parse in parses if not "".join(parse.forms).isupper() for triple in extract(parse)
    )
    places: dict[str, int] = {}
    ids = np.array([places.setdefault(name, len(places)) for triple in counts for name in triple], np.int32)
    return (
        len(parses),
        list(places),
        np.column_stack([ids.reshape(-1, 3), np.fromiter(counts.values(), np.int32)]),
    )


def _merged(parts: list[Ints]) -> Ints:
    rows = np.concatenate(parts)
    rows = rows[np.lexsort(rows.T[:3])]
    starts = np.flatnonzero(np.diff(rows[:, :3], axis=0, prepend=-1).any(axis=1))
    merged = rows[starts]
    merged[:, 3] = np.add.reduceat(rows[:, 3], starts)
    return merged
