"""Two-word compounds of a corpus, to serve as hypotheses when the user has none."""

import numpy as np
from numpy.typing import NDArray

from .corpus import Corpus
from .lemmas import fold
from .stopwords import function_word_test

_SAMPLE_WORDS = 10_000_000
_SAMPLE_PIECES = 100
_LEAST_NOUN_SHARE = 0.04
# Words that count or point. They often stand alone as nouns do, and make no compound.
_QUANTIFIERS = frozenset(
    """one two three four five six seven eight nine ten hundred thousand million first second third fourth fifth
    last next other same own whole little few many much more most best mine thine thy
    dois duas três quatro cinco dez cem mil primeiro primeira segundo segunda terceiro terceira último última
    últimos últimas outro outra outros outras mesmo mesma todo toda todos todas pouco certo maior nada
    """.split()  # noqa: SIM905
)
_BEFORE_NOUNS = {
    "en": frozenset({"the", "a", "an", "of"}),
    "pt": frozenset({"o", "a", "os", "as", "um", "uma", "de", "do", "da", "dos", "das", "no", "na"}),
}


def suggest_compounds(corpus: Corpus, n: int = 25) -> list[str]:
    """Up to `n` frequent compounds such as `interest rate`, best first, with no word in two of them.

    A candidate is two adjacent lower-case content words that occur at least twice, and that at least once
    make up a whole phrase. Pairs of nouns come first, by count times pointwise mutual information. With no
    tagger, a noun is a word that has a plural and often stands alone after an article.
    """
    forms, gaps = _sample(corpus.form_ids), _sample(corpus.gaps)
    is_function_word = function_word_test(corpus.analyzer.base_lang)
    folded = [fold(form) for form in corpus.forms]
    function = np.array([is_function_word(form) or form in _QUANTIFIERS for form in folded])
    plain = (
        np.array([len(form) > 2 and form.isalpha() and form.islower() for form in corpus.forms]) & ~function
    )

    joined = np.append(gaps[1:] == 0, False)
    closes = ~joined | np.roll(function[forms], -1)
    opens = (gaps != 0) | np.roll(function[forms], 1)
    at = np.flatnonzero(joined & plain[forms] & np.roll(plain[forms], -1))
    keys = forms[at].astype(np.int64) * len(folded) + forms[at + 1]
    pairs, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    whole = np.bincount(which, opens[at] & closes[at + 1], len(pairs))
    keep = (counts > 1) & (whole > 0)
    (first, second), counts, whole = np.divmod(pairs[keep], len(folded)), counts[keep], whole[keep]

    frequency = np.bincount(forms, minlength=len(folded)).astype(float)
    score = whole * np.log(counts * len(forms) / (frequency[first] * frequency[second]))
    articles = _BEFORE_NOUNS.get(corpus.analyzer.base_lang)
    article = np.array([form in articles for form in folded]) if articles else function
    alone = forms[(gaps == 0) & np.roll(article[forms], 1) & closes]
    noun = _nouns(corpus, folded, frequency, alone)

    chosen: list[str] = []
    used: set[int] = set()
    for pair in np.lexsort((-score, -(noun[first].astype(int) + noun[second]))):
        if len(chosen) >= n:
            break
        lemmas = {int(corpus.form_lemmas[first[pair]]), int(corpus.form_lemmas[second[pair]])}
        if len(lemmas) == 2 and not lemmas & used:
            used |= lemmas
            chosen.append(f"{corpus.forms[first[pair]]} {corpus.forms[second[pair]]}")
    return chosen


def _nouns(
    corpus: Corpus, folded: list[str], frequency: NDArray[np.float64], alone: NDArray[np.integer]
) -> NDArray[np.bool_]:
    """Which forms behave as nouns, given their counts and the tokens that stand `alone` after an article."""
    lemmas = corpus.form_lemmas
    plural = np.array([form[-1] == "s" for form in folded]) & (
        np.array(folded, object) != np.array(corpus.vocabulary, object)[lemmas]
    )
    has_plural = np.bincount(lemmas, plural) > 0
    share = np.bincount(alone, minlength=len(folded)) / np.maximum(frequency, 1)
    nouns: NDArray[np.bool_] = has_plural[lemmas] & (share >= _LEAST_NOUN_SHARE)
    return nouns


def _sample(words: NDArray[np.integer]) -> NDArray[np.integer]:
    """All of a corpus's words, or evenly spaced stretches of a large one's."""
    if len(words) <= _SAMPLE_WORDS:
        return words
    pieces = np.array_split(words, _SAMPLE_PIECES)
    return np.concatenate([piece[: _SAMPLE_WORDS // _SAMPLE_PIECES] for piece in pieces])
