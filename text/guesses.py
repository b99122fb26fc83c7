"""The dictionary forms that a typed word or phrase may stand for."""

from .lemmas import Analyzer


def dictionary_forms(phrase: str, analyzer: Analyzer) -> list[str]:
    """Likeliest first. A phrase is inflected on its last word (`running shoes`) or its first (`bodies of water`)."""
    start, space, last = phrase.rpartition(" ")
    first, _, rest = phrase.partition(" ")
    forms = [
        start + space + analyzer.lemma(last),
        analyzer.lemma(first) + space + rest,
        analyzer.lemma(phrase),
    ]
    return list(dict.fromkeys(forms))
