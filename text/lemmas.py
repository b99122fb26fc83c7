"""Words and their lemmas, cut and spelled the same way for corpora, terms and single sentences."""

import re
import unicodedata
from collections.abc import Callable
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from .lemma_corrections import FORMS, SPELLINGS

if TYPE_CHECKING:
    from regex import Pattern
    from simplemma.strategies import DefaultStrategy

MAX_WORD = 100
"""Longer runs of letters are cut into words of this many characters."""

# simplemma's compact dictionary opens faster and is ten times slower to ask: it pays up to about here.
_FEW_WORDS = 3000
_OPENERS = frozenset(".!?…:;\"“”„«»‘'`([{|—–-*•/¿¡。！？")

# Scripts written without spaces get one token a character, so that their terms match as phrases.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}\xad\u200c\u200d]--[{_UNSPACED}]]"
_CLITIC = rf"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_RUN = rf"(?:{_LETTER}|(?<=\d)[.,](?=\d)|(?<=\p{{Lu}})&(?=\p{{Lu}}))"
_ENGLISH_WORD = (
    rf"(?<={_LETTER}|\.){_CLITIC}|(?i:can(?=not\b))"
    rf"|(?=[\p{{L}}\p{{N}}])(?:(?!{_CLITIC})(?:{_RUN}|['’](?=\p{{L}}))){{1,{MAX_WORD}}}"
)
_OTHER_WORD = rf"(?=[\p{{L}}\p{{N}}]){_RUN}{{1,{MAX_WORD}}}(?:['’](?=\p{{L}}))?"
# Nine runs in ten, which need no more than this to be cut as the full pattern would.
_PLAIN = re.compile(rf"(?!(?i:cannot))[A-Za-zÀ-ÖØ-öø-ÿ]{{1,{MAX_WORD}}}[.,;:!?)]?").fullmatch


class Gap(IntEnum):
    """What stands between a word and the one before it."""

    NONE = 0
    """White space, or a hyphen inside a compound."""
    PAUSE = 1
    """Punctuation, such as a comma, that a phrase does not cross."""
    OPENING = 2
    """The start of the text, or punctuation after which any word may be capitalised."""


class Token(NamedTuple):
    """A word as written, its lower-case lemma, its place `text[start:end]`, and the gap before it."""

    text: str
    lemma: str
    start: int
    end: int
    gap: Gap = Gap.NONE


def fold(word: str) -> str:
    """A word without the differences that never tell lemmas apart: case, Unicode form, apostrophe style."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", word.lower().replace("’", "'").replace("\xad", ""))


class Analyzer:
    """Cuts text of one language into words and gives their lemmas, always in lower case.

    Punctuation is not a token. Hyphens divide words, and so do English clitics (`do`, `n't`).
    In a language that simplemma lacks, a word's lemma is its lower-case form.
    The dictionary loads on first use, so keep one analyzer for many calls.
    """

    def __init__(self, lang: str = "en", known: Callable[[str], str | None] = lambda word: None) -> None:
        """`known` may give a word's lemma before the dictionary is asked."""
        self.lang = lang
        self._known = known
        self.base_lang = lang.lower().replace("_", "-").partition("-")[0]
        self._corrections = FORMS.get(self.base_lang, {})
        self._spellings = SPELLINGS.get(self.base_lang, {})
        self._lookups = 0
        self.word_lemma = lru_cache(maxsize=1 << 18)(self._look_up)
        """The lemma of exactly one token."""
        self.pieces = lru_cache(maxsize=1 << 18)(self._cut)
        """The words of a run of text without spaces, and the gaps that its punctuation makes."""

    def __reduce__(self) -> tuple[type["Analyzer"], tuple[str]]:
        return Analyzer, (self.lang,)

    def tokens(self, text: str) -> list[Token]:
        """The words of `text`, in order."""
        tokens = []
        gap = Gap.OPENING
        for match in self._pattern.finditer(text):
            if word := match[1]:
                tokens.append(Token(word, self.word_lemma(word), match.start(), match.end(), gap))
                gap = Gap.NONE
            elif mark := match[2]:
                gap = max(gap, _gap(mark))
        return tokens

    def lemmas(self, text: str) -> list[str]:
        """The lemma of each word of `text`."""
        return [self.word_lemma(word) for word, _ in self._pattern.findall(text) if word]

    def lemma(self, word: str) -> str:
        """The lemma of a word. In a compound or a phrase, each word is replaced by its own."""
        return self._pattern.sub(lambda match: self.word_lemma(match[1]) if match[1] else match[0], word)

    def knows(self, word: str) -> bool:
        """Whether the dictionary has `word` in exactly this case."""
        lang = self._dictionary_lang
        if lang is None or not self._strategy().is_dictionary_member(word, lang):
            return False
        # It also lists some misspellings, such as american for American.
        return (self._strategy().get_lemma(word, lang) or word)[0].isupper() == word[0].isupper()

    @cached_property
    def has_dictionary(self) -> bool:
        """Whether words get real lemmas, and not just lower case."""
        return self._dictionary_lang is not None

    @cached_property
    def _pattern(self) -> "Pattern[str]":
        import regex

        word = _ENGLISH_WORD if self.base_lang == "en" else _OTHER_WORD
        initials = r"(?:\p{L}\.){2,20}(?!\p{Ll})"
        language = rf"\p{{L}}(?:\+\+|#)(?!{_LETTER})"
        hyphen = rf"(?<={_LETTER}|\.)[-‐‑](?={_LETTER})"
        return regex.compile(
            rf"([{_UNSPACED}]\p{{M}}{{0,4}}|{initials}|{language}|{word})|{hyphen}|([^\s\x1c-\x1f_])",
            regex.V1,
        )

    @cached_property
    def _dictionary_lang(self) -> str | None:
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        code = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}.get(self.base_lang, self.base_lang)
        return code if code in SUPPORTED_LANGUAGES else None

    @cached_property
    def _compact(self) -> "DefaultStrategy":
        from simplemma.strategies import DefaultStrategy

        return DefaultStrategy(low_memory=True)

    @cached_property
    def _fast(self) -> "DefaultStrategy":
        from simplemma.strategies import DefaultStrategy

        return DefaultStrategy()

    def _strategy(self) -> "DefaultStrategy":
        self._lookups += 1
        return self._compact if self._lookups < _FEW_WORDS else self._fast

    def _cut(self, run: str) -> tuple[str | Gap, ...]:
        if _PLAIN(run):
            return (run,) if run[-1].isalpha() else (run[:-1], _gap(run[-1]))
        return tuple(word or _gap(mark) for word, mark in self._pattern.findall(run) if word or mark)

    def _look_up(self, word: str) -> str:
        if known := self._known(word):
            return known
        form = fold(word)
        if form in self._corrections:
            return self._corrections[form]
        # The dictionary would spell 1990s out.
        if not form.isalpha() and any(map(str.isdigit, form)):
            return form
        if len(form) < 2 or (lang := self._dictionary_lang) is None:
            return form
        strategy = self._strategy()
        lemma = fold(strategy.get_lemma(form, lang) or form)
        if lemma == form:
            # Americans is listed as a plural only with its capital.
            if form[-1] == "s" != form[-2] and strategy.is_dictionary_member(form.capitalize(), lang):
                return fold(strategy.get_lemma(form.capitalize(), lang) or form)
        elif word.isupper() and strategy.is_dictionary_member(word, lang):
            return form  # AIDS is not the plural of aid.
        return form if " " in lemma else self._spellings.get(lemma, lemma)


def _gap(mark: str) -> Gap:
    return Gap.OPENING if mark in _OPENERS else Gap.PAUSE
