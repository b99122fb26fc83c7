"""The paper's three levels of granularity: all words, content words, and words with multiword units merged."""

from collections.abc import Collection, Iterable

from ..errors import InputError
from ..inference.alignment_words import checked_tokens
from ..text.counts import Counts, Phrase
from ..text.lemmas import Token, fold
from ..text.multiwords import merged, multiwords

LEVELS = ("all", "content", "mwu")


def level_named(name: str) -> str:
    if name.lower() not in LEVELS:
        raise InputError.unknown("level", name, LEVELS)
    return name.lower()


def bags(
    counts: Counts, sentences: Iterable[str], level: str, stop_words: Collection[str] = ()
) -> dict[str, list[Phrase]]:
    """The terms of each distinct sentence at a level. Only `content` uses the stop words.

    Units are extracted from the sentences and the corpus together. One that the corpus itself lacks stays as
    its words, since as a unit it would have no counts.
    """
    tokens = {
        sentence: checked_tokens(sentence, counts.corpus.analyzer) for sentence in dict.fromkeys(sentences)
    }
    if level_named(level) == "mwu":
        units = multiwords(counts, sentences=tokens.values())
        held = counts.frequencies([unit.lemmas for unit in units])
        strengths = {unit.lemmas: unit.expectation for unit, times in zip(units, held, strict=True) if times}
        return {sentence: merged(words, strengths) for sentence, words in tokens.items()}
    dropped = stop_words if level_named(level) == "content" else ()
    return {sentence: content_words(words, dropped) for sentence, words in tokens.items()}


def content_words(tokens: Iterable[Token], stop_words: Collection[str]) -> list[Phrase]:
    return [(t.lemma,) for t in tokens if t.lemma not in stop_words and fold(t.text) not in stop_words]
