"""When a term occurs in a text: the lemma, phrase and case rules, word by word."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .lemmas import Analyzer, Gap, Token, fold
from .stopwords import function_word_test


@dataclass(frozen=True)
class Word:
    """One word of a term, and the tokens that it stands for."""

    text: str
    folded: str
    lemmas: frozenset[str]
    """Any form of these lemmas will do, and so will the word's own form under any lemma."""
    gap: Gap
    capitals: tuple[int, ...]

    def accepts(self, form: str, lemma: str) -> bool:
        """Whether a token is this word. A capital in the word must be one in the token."""
        if lemma not in self.lemmas and fold(form) != self.folded:
            return False
        return all(form[at : at + 1].isupper() for at in self.capitals)


class Term:
    """A word or phrase, ready to be looked for. `Corpus.match` and `spans` both follow it."""

    def __init__(self, text: str, analyzer: Analyzer) -> None:
        self.analyzer = analyzer
        self.words = tuple(_word(token, analyzer) for token in analyzer.tokens(text))
        self._is_function_word = function_word_test(analyzer.base_lang)

    def is_doubtful(self, form: str) -> bool:
        """Whether an accepted token is spelled like a function word, and so needs `stands_out`.

        Inside a phrase, the other words settle it.
        """
        return len(self.words) == 1 and self._is_function_word(fold(form))

    def stands_out(self, before: str, form: str, gap: Gap, after: str) -> bool:
        """Whether a doubtful token has the term's capitals for no other reason: `In`, but not `Men In Black`.

        `before` and `after` are its neighbours, or empty where punctuation or an end of the text is.
        """
        if form != self.words[0].text or form.islower():
            return False
        if len(form) > 1 and form.isupper():
            return not any(len(word) > 1 and word.isupper() for word in (before, after))
        return not gap and form != "I" and not (before[:1].isupper() or after[:1].isupper())

    def starts(self, tokens: Sequence[Token]) -> list[int]:
        """The index of the first token of each occurrence."""
        if not self.words:
            return []
        first, last = self.words[0], len(tokens) - len(self.words)
        return [
            at
            for at, token in enumerate(tokens[: max(last + 1, 0)])
            if first.accepts(token.text, token.lemma) and self._goes_on(tokens, at)
        ]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The start and end in `text` of each occurrence."""
        tokens = self.analyzer.tokens(text)
        return [(tokens[at].start, tokens[at + len(self.words) - 1].end) for at in self.starts(tokens)]

    def _goes_on(self, tokens: Sequence[Token], at: int) -> bool:
        token = tokens[at]
        if self.is_doubtful(token.text):
            before = "" if token.gap else tokens[at - 1].text
            after = "" if at + 1 == len(tokens) or tokens[at + 1].gap else tokens[at + 1].text
            return self.stands_out(before, token.text, token.gap, after)
        return all(
            word.accepts(token.text, token.lemma) and (word.gap or not token.gap)
            for word, token in zip(self.words[1:], tokens[at + 1 : at + len(self.words)], strict=True)
        )


def _word(token: Token, analyzer: Analyzer) -> Word:
    folded = fold(token.text)
    capitals = tuple(at for at, letter in enumerate(token.text) if letter.isupper())
    # A word that has a plural is a word in its own right: `meeting` finds meetings, but not met.
    # So is a name: `Banks` does not find Bank.
    stands_alone = token.lemma == folded or capitals or analyzer.word_lemma(folded + "s") == folded
    lemmas = {folded} if stands_alone else {folded, token.lemma}
    return Word(token.text, folded, frozenset(lemmas), token.gap, capitals)


def fit_apart(parts: Sequence[tuple[range, ...]]) -> bool:
    """Whether each part can have one of its places, which are in order, with no token shared."""
    # Going left to right, only the earliest end matters for each choice of parts already placed. Equal
    # parts are counted rather than told apart.
    needed = Counter(parts)
    ends = {tuple(needed.values()): 0}
    for _ in parts:
        following: dict[tuple[int, ...], int] = {}
        for left, end in ends.items():
            for kind, places in enumerate(needed):
                if left[kind] and (place := next((p for p in places if p.start >= end), None)):
                    rest = (*left[:kind], left[kind] - 1, *left[kind + 1 :])
                    following[rest] = min(place.stop, following.get(rest, place.stop))
        ends = following
    return bool(ends)
