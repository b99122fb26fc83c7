"""Mirkin's retrieval step. tantivy finds the texts with the lemmas, and the word arrays settle the rest."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from tantivy import Index, Occur, Order, Query

from .lemmas import Gap
from .shards import ranges
from .terms import Term, Word, fit_apart

if TYPE_CHECKING:
    from .corpus import Corpus

Ids = NDArray[np.int64]

# Texts checked at a time, which bounds the memory of a match on common words.
_BATCH = 50_000


@dataclass(frozen=True)
class _Part:
    """A term in the ids of one corpus."""

    term: Term
    forms: list[list[int]]
    """For each word, the forms that it accepts."""
    doubtful: list[int]
    lemmas: frozenset[int]
    queries: list[Query]
    most: int
    """No more texts than this hold the term."""
    exact: bool
    """Whether every text that the queries find holds the term."""


class Matcher:
    """Finds the texts of one corpus that hold some terms. Safe to share between threads."""

    def __init__(self, corpus: "Corpus", index: Index) -> None:
        self._corpus = corpus
        self._schema = index.schema
        self._searcher = index.searcher()
        self._part = lru_cache(maxsize=1 << 15)(self._compile)
        self.remembered = lru_cache(maxsize=64)(self.match)
        """`match`, for parts that are asked for again and again. The result must not be changed."""

    def match(self, terms: tuple[str, ...]) -> Ids:
        """The sorted ids of the texts that hold all of `terms`, each on tokens of its own."""
        parts = [self._part(term) for term in terms]
        most = min((part.most for part in parts), default=0)
        if not most:
            return np.empty(0, np.int64)
        ids = self._search([query for part in parts for query in part.queries], most)
        for group in _rivals(parts):
            if len(ids) and (len(group) > 1 or not group[0].exact):
                batches = (ids[at : at + _BATCH] for at in range(0, len(ids), _BATCH))
                ids = np.concatenate([self._check(batch, group) for batch in batches])
        return ids

    def _search(self, queries: list[Query], most: int) -> Ids:
        query = Query.boolean_query([(Occur.Must, query) for query in queries])
        hits = self._searcher.search(query, most, count=False, order_by_field="id", order=Order.Asc).hits
        return np.array([number for number, _ in hits], np.int64)

    @cached_property
    def _forms_by_lemma(self) -> tuple[Ids, Ids]:
        lemmas = self._corpus.form_lemmas
        return np.argsort(lemmas, kind="stable"), np.concatenate([[0], np.cumsum(np.bincount(lemmas))])

    def _relatives(self, word: Word) -> list[tuple[int, int]]:
        """Every form that the word might accept, with its lemma, and the other forms of those lemmas."""
        order, starts = self._forms_by_lemma
        lemmas = {word.folded, self._corpus.analyzer.word_lemma(word.folded), *word.lemmas}
        known = sorted(n for lemma in lemmas if (n := self._corpus.lemma_id(lemma)) is not None)
        return [(form, n) for n in known for form in order[starts[n] : starts[n + 1]].tolist()]

    def _compile(self, text: str) -> _Part:
        corpus = self._corpus
        term = Term(text, corpus.analyzer)
        forms, doubtful, queries, sizes = [], [], [], []
        lemmas: set[int] = set()
        exact = len(term.words) == 1
        for word in term.words:
            relatives = self._relatives(word)
            accepted = {
                form: lemma
                for form, lemma in relatives
                if word.accepts(corpus.forms[form], corpus.vocabulary[lemma])
                and (
                    corpus.forms[form] == word.text != word.folded or not term.is_doubtful(corpus.forms[form])
                )
            }
            forms.append(list(accepted))
            doubtful += [form for form in accepted if term.is_doubtful(corpus.forms[form])]
            lemmas.update(accepted.values())
            exact &= all(form in accepted or lemma not in lemmas for form, lemma in relatives)
            names = [corpus.vocabulary[lemma] for lemma in dict.fromkeys(accepted.values())]
            sizes.append(sum(self._searcher.doc_freq("lemmas", name) for name in names))
            either = [Query.term_query(self._schema, "lemmas", name, "basic") for name in names]
            queries.append(
                either[0] if len(either) == 1 else Query.boolean_query([(Occur.Should, q) for q in either])
            )
        most = min(sizes, default=0)
        return _Part(term, forms, doubtful, frozenset(lemmas), queries, most, exact and not doubtful)

    def _check(self, ids: Ids, parts: list[_Part]) -> Ids:
        """Those of `ids` in which every part has tokens of its own."""
        offsets = self._corpus.offsets
        starts = offsets[ids]
        lengths = offsets[ids + 1] - starts
        tokens = ranges(starts, lengths)
        forms = self._corpus.form_ids[tokens]
        ends = np.cumsum(lengths)
        keep = np.ones(len(ids), bool)
        found = []
        for part in parts:
            places = self._places(part, tokens, forms, ends)
            rows = np.searchsorted(ends, places, "right")
            keep &= np.bincount(rows, minlength=len(ids)).astype(bool)
            found.append((places, rows, len(part.forms)))
        if len(parts) > 1:
            for row in np.flatnonzero(keep).tolist():
                choices = []
                for places, rows, width in found:
                    first, last = rows.searchsorted([row, row + 1])
                    choices.append(tuple(range(at, at + width) for at in places[first:last].tolist()))
                keep[row] = fit_apart(choices)
        return ids[keep]

    def _places(self, part: _Part, tokens: Ids, forms: NDArray[np.int32], ends: Ids) -> Ids:
        """Where the part starts, as indices into `tokens`, whose texts end at `ends`."""
        places = np.flatnonzero(_among(forms, part.forms[0]))
        if len(part.forms) > 1:
            places = places[places + len(part.forms) <= ends[np.searchsorted(ends, places, "right")]]
        for step, word in enumerate(part.term.words[1:], 1):
            places = places[_among(forms[places + step], part.forms[step])]
            if not word.gap:
                places = places[self._corpus.gaps[tokens[places + step]] == Gap.NONE]
        if part.doubtful:
            sure = ~_among(forms[places], part.doubtful)
            sure[~sure] = [self._stands_out(part.term, token) for token in tokens[places[~sure]].tolist()]
            places = places[sure]
        return places

    def _stands_out(self, term: Term, token: int) -> bool:
        forms, form_ids, gaps = self._corpus.forms, self._corpus.form_ids, self._corpus.gaps
        before = "" if gaps[token] else forms[form_ids[token - 1]]
        after = "" if token + 1 == len(gaps) or gaps[token + 1] else forms[form_ids[token + 1]]
        return term.stands_out(before, forms[form_ids[token]], Gap(gaps[token]), after)


def _rivals(parts: list[_Part]) -> list[list[_Part]]:
    """The parts in groups, such that parts of different groups never want the same token."""
    groups: list[list[_Part]] = []
    for part in parts:
        apart, joined = [], [part]
        for group in groups:
            if any(part.lemmas & other.lemmas for other in group):
                joined += group
            else:
                apart.append(group)
        groups = [*apart, joined]
    return groups


def _among(values: NDArray[np.int32], few: list[int]) -> NDArray[np.bool_]:
    # For a handful of values, np.isin spends far longer choosing a method than comparing.
    found: NDArray[np.bool_] = values == few[0]
    for value in few[1:]:
        found |= values == value
    return found
