"""Which terms a typed word stands for: itself, else itself in another case, else its lemma."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence

from .reader import Reader, Term

Lemmatiser = Callable[[str, str], Iterable[str]]
"""From a word or phrase and its language to its possible dictionary forms, likeliest first."""


def find_entries(
    reader: Reader, words: Sequence[str], langs: Sequence[str], names: Collection[str], lemmas: Lemmatiser
) -> dict[str, list[Term]]:
    """The entries of each normalised word that has any. A lemma is guessed only for a word with no entry."""
    exact: defaultdict[str, list[Term]] = defaultdict(list)
    for term in reader.entries([(word, lang) for word in words for lang in langs], names):
        exact[term[0]].append(term)
    found = dict(exact)

    def settle(guesses: Callable[[str, str], Iterable[str]]) -> None:
        tries = {
            w: [(guess.lower(), lang) for lang in langs for guess in guesses(w, lang)]
            for w in words
            if w not in found
        }
        by_key: defaultdict[Term, list[Term]] = defaultdict(list)
        for form, lang in reader.entries(
            sorted({key for keys in tries.values() for key in keys}), names, True
        ):
            by_key[form.lower(), lang].append((form, lang))
        for word, keys in tries.items():
            if key := next((key for key in keys if key in by_key), None):
                found[word] = _closest_case(word, [t for k in keys if k[0] == key[0] for t in by_key[k]])

    settle(lambda word, lang: [word])
    settle(lemmas)
    return found


def _closest_case(word: str, terms: list[Term]) -> list[Term]:
    """`turkeys` means `turkey` and not `Turkey`. A word in capitals says nothing of its case."""
    alike = [term for term in terms if term[0][0] == word[0]]
    return sorted(set(terms if word.isupper() else alike or terms))
