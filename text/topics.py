"""Hypotheses from a file: one a line, or the titles of TREC topics."""

import re
import unicodedata
from itertools import islice

from ..errors import InputError
from .documents import unescape
from .files import WORKBOOKS, StrPath, plain_suffix, read_lines
from .lemmas import Analyzer, fold
from .lists import items_of, read_list
from .stopwords import function_word_test

MAX_LINES = 1_000_000
MAX_HYPOTHESIS = 1000

_TOPIC = re.compile(r"<top(?:ic)?(?:\s[^<>]{0,200})?>", re.IGNORECASE)
_TITLE = re.compile(r"<(?:title|query)(?:\s[^<>]{0,200})?>\s*(?:topic\s*:)?([^<]*)", re.IGNORECASE)


def read_topics(path: StrPath, encoding: str | None = None, lang: str = "en") -> list[str]:
    """The distinct hypotheses of a file, in order. Blank lines and lines that start with `#` are skipped.

    Capitals that only mark a title or the start of a line are dropped, since a capital in a term must be
    matched by one in the text: `Air Pollution In Paris` is read as `air pollution in Paris`.
    """
    lines = _lines(path, encoding)
    analyzer = Analyzer(lang)
    hypotheses: dict[str, None] = {}
    styled = len(lines) > 1 and not any(text[0].islower() for _, text in lines)
    for number, text in lines:
        if len(text) > MAX_HYPOTHESIS:
            problem = f"a hypothesis of over {MAX_HYPOTHESIS:,} characters. Write a few words on each line."
            raise InputError.at(path, number, problem)
        text = " ".join(unicodedata.normalize("NFC", text).split())
        if analyzer.lemmas(text):
            hypotheses[_usual_case(text, analyzer, styled)] = None
    if not hypotheses:
        raise InputError.at(path, None, "no hypotheses. Write one on each line, such as: water pollution")
    return list(hypotheses)


def tidy_term(term: str, analyzer: Analyzer) -> str:
    """A term without the capitals and the plural that are only a list's style: `Airfoils` is `airfoil`."""
    term = _usual_case(term, analyzer, styled=True)
    start, space, last = term.rpartition(" ")
    return start + space + analyzer.lemma(last) if last.islower() and last.endswith("s") else term


def _lines(path: StrPath, encoding: str | None) -> list[tuple[int, str]]:
    is_workbook = plain_suffix(path) in WORKBOOKS
    lines = list(islice((read_list if is_workbook else read_lines)(path, encoding), MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        raise InputError.at(path, None, f"over {MAX_LINES:,} lines. Is this the file of hypotheses?")
    lines = [(number, text) for number, text in lines if not text.startswith("#")]
    if any(_TOPIC.search(text) for _, text in lines):
        return _titles(lines, path)
    return lines if is_workbook else list(items_of(lines, path))


def _usual_case(text: str, analyzer: Analyzer, styled: bool) -> str:
    """`text` as it would be written inside a sentence, as far as the dictionary can tell.

    It is `styled` if every line of its file starts with a capital.
    """
    tokens = analyzer.tokens(text)
    is_function_word = function_word_test(analyzer.base_lang)
    content = [token.text for token in tokens if not is_function_word(fold(token.text))]
    shouted = len(tokens) > 1 and text.isupper()
    is_title = len(tokens) > 1 and not any(word[0].islower() for word in content)
    for token in reversed(tokens if is_title else tokens[:1]):
        word, lower = token.text, token.text.lower()
        if word == lower or (word.isupper() and len(word) > 1 and not shouted):
            continue
        if word.isupper() or word[1:] == lower[1:]:
            names = [name for name in (word.capitalize(), word) if analyzer.knows(name)]
            # Among capitals, Turkey may be the bird. As the only capital, it is more likely meant.
            common = analyzer.knows(lower) if is_title or styled else is_function_word(lower)
            text = text[: token.start] + (names[0] if names and not common else lower) + text[token.end :]
    return text


def _titles(lines: list[tuple[int, str]], path: StrPath) -> list[tuple[int, str]]:
    topics: list[tuple[int, list[str]]] = []
    for number, text in lines:
        rest, *opened = _TOPIC.split(text)
        if topics:
            topics[-1][1].append(rest)
        topics += [(number, [start]) for start in opened]
    titles = []
    for number, parts in topics:
        title = _TITLE.search(" ".join(parts))
        if not title or not title[1].strip():
            raise InputError.at(path, number, "this topic has no <title>. Add one, or remove the topic.")
        titles.append((number, unescape(title[1]).strip() or title[1]))
    return titles
