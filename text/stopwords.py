"""Words that carry grammar rather than content."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from .lemmas import Analyzer, fold

if TYPE_CHECKING:
    from ..downloads.cache import Downloads

_LANGUAGE_NAMES = {
    "ar": "arabic", "az": "azerbaijani", "bn": "bengali", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "es": "spanish", "fi": "finnish", "fr": "french", "hu": "hungarian",
    "id": "indonesian", "it": "italian", "kk": "kazakh", "nb": "norwegian", "ne": "nepali", "nl": "dutch",
    "nn": "norwegian", "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sl": "slovene", "sv": "swedish", "tg": "tajik", "tr": "turkish",
}  # fmt: skip

# Closed classes only: a stop list also holds words such as "few" and "own", which a rule may be about.
_ENGLISH = frozenset(
    """a an the this that these those some any each every no all both either neither
    i me my you your he him his she her it its we us our they them their who whom whose which what
    am is are was were be been being has have had having do does did
    can could may might must shall should will would ca wo ai n't 's 're 've 'll 'd 'm
    about above across after against along among around as at before behind below between beyond by down
    during for from in into of off on onto out over per since through to toward towards under until up upon
    via with within without
    and or but nor so yet if than then though although because unless whether while when where why how
    not there here""".split()  # noqa: SIM905
)


def stop_words(lang: str, downloads: "Downloads") -> frozenset[str]:
    """NLTK's stop words for `lang`, as lower-case forms. Empty for a language that has no list.

    The lists name inflected forms, so test both a token's folded text and its lemma.
    """
    base = Analyzer(lang).base_lang
    if base not in _LANGUAGE_NAMES:
        return frozenset()
    words = frozenset(fold((downloads.path("stopwords") / _LANGUAGE_NAMES[base]).read_text("utf-8")).split())
    # NLTK's English list lacks most modals, and cuts clitics differently.
    return words | _ENGLISH if base == "en" else words


@cache
def function_word_test(base_lang: str) -> Callable[[str], bool]:
    """A test of whether a folded form is an article, pronoun, preposition or the like. Needs no download."""
    if base_lang == "en":
        return _ENGLISH.__contains__
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    try:
        stop_filter = Filter.stopword(_LANGUAGE_NAMES.get(base_lang, base_lang))
        sieve = TextAnalyzerBuilder(Tokenizer.raw()).filter(stop_filter).build()
    except ValueError:
        return frozenset[str]().__contains__
    return lambda form: not sieve.analyze(form)
