"""Hypotheses and their lexical elements, and step 2 of Mirkin et al.: the intermediate hypothesis."""

from collections.abc import Iterable
from dataclasses import dataclass

from ..errors import InputError
from ..kg.rule import normal_term
from ..text.lemmas import Analyzer, fold
from ..text.stopwords import function_word_test

MAX_ELEMENTS = 30
MAX_HYPOTHESES = 10_000


@dataclass(frozen=True)
class Hypothesis:
    """A phrase such as `water pollution`, with its content words and their places in it."""

    text: str
    elements: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def parse(cls, text: str, analyzer: Analyzer) -> "Hypothesis":
        """Find the content words. A word that is repeated counts once."""
        text = normal_term(text)
        is_function_word = function_word_test(analyzer.base_lang)
        elements: dict[str, tuple[str, tuple[int, int]]] = {}
        for token in analyzer.tokens(text):
            acronym = token.text.isupper() and len(token.text) > 1
            if acronym or not is_function_word(fold(token.text)):
                elements.setdefault(token.lemma, (token.text, (token.start, token.end)))
        if not 0 < len(elements) <= MAX_ELEMENTS:
            raise InputError(
                f"The hypothesis {text[:60]!r} has {len(elements)} content words, and needs 1 to "
                f"{MAX_ELEMENTS}. Write a short phrase, such as: water pollution"
            )
        words, spans = zip(*elements.values(), strict=True)
        return cls(text, words, spans)

    def intermediate(self, place: int, lhs: str) -> str:
        """h′: the hypothesis with `lhs` in place of one element."""
        start, end = self.spans[place]
        return self.text[:start] + lhs + self.text[end:]

    def parts(self, place: int, lhs: str) -> list[str]:
        """What a text must hold to match h′."""
        return [lhs if index == place else element for index, element in enumerate(self.elements)]


def parse_hypotheses(texts: Iterable[str], analyzer: Analyzer) -> list[Hypothesis]:
    """The distinct hypotheses among `texts`, in order."""
    found: dict[str, Hypothesis] = {}
    for text in texts:
        hypothesis = Hypothesis.parse(text, analyzer)
        found.setdefault(hypothesis.text, hypothesis)
        if len(found) > MAX_HYPOTHESES:
            raise InputError(f"A study takes at most {MAX_HYPOTHESES:,} hypotheses. Is this the right file?")
    return list(found.values())
