"""Cutting a document into a corpus's units: sentences, lines, or the whole."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

Unit = Literal["sentence", "line", "document"]
UNITS: tuple[Unit, ...] = ("sentence", "line", "document")

MAX_SENTENCE = 2000
"""A longer run of text with no sentence end is cut at spaces into pieces of this many characters."""

_NARROWEST_WRAP, _WIDEST_WRAP = 55, 135
_LONGEST_PARAGRAPH = 60
_ENDS = (".", "!", "?", "…", "。", "！", "？")
_CLOSERS = "\"'”’»)]"
_ANY_END = re.compile(r"[.!?…][\"'”’»)\]]?(?: |$)")
_INNER_END = re.compile("[.!?…։؟।॥;。！？]")
_LOWER_CASE_END = re.compile(r" (?:(?<= [.!?] )|(?<=\w{4}[.!?] ))")
_IDEOGRAPHIC_END = re.compile("(?<=[。！？])(?![」』”）])")
_WORD = re.compile(r"[^\W_]")


class Document(NamedTuple):
    """Text, and where it came from. `line` is its first line in the file `source`, or 0 if that is an id."""

    source: str
    text: str
    line: int = 0


def units(text: str, unit: Unit, lang: str) -> Iterator[tuple[int, str]]:
    """Each unit that holds a word, in NFC with single spaces, and how many lines into `text` it starts.

    A sentence of a wrapped paragraph is placed at the paragraph's first line.
    """
    text = unicodedata.normalize("NFC", text).replace("\ufeff", "")
    lines = [
        # The test is several times cheaper than the cure, and most lines pass it.
        line.strip() if line.isprintable() and "  " not in line else " ".join(line.split())
        for line in ([text] if unit == "document" else text.split("\n"))
    ]
    found = _sentences(lines, lang) if unit == "sentence" else enumerate(lines)
    return (item for item in found if _WORD.search(item[1]))


def ends_sentence(line: str) -> bool:
    """Whether a stripped line ends as a sentence does."""
    return line.rstrip(_CLOSERS).endswith(_ENDS)


def _sentences(lines: list[str], lang: str) -> Iterator[tuple[int, str]]:
    from simplemma import split_sentences

    for number, passage in _passages(lines):
        if not _INNER_END.search(passage, 0, len(passage) - 1):
            sentences = [passage]
        elif passage.islower() and "。" not in passage:
            # simplemma takes a full stop before a small letter for an abbreviation's.
            sentences = _LOWER_CASE_END.split(passage)
        elif "。" in passage:
            sentences = [sentence.strip() for sentence in _IDEOGRAPHIC_END.split(passage)]
        else:
            sentences = split_sentences(passage, lang)
        for sentence in sentences:
            if len(sentence) <= MAX_SENTENCE:
                yield number, sentence
            else:
                yield from ((number, piece) for piece in _cut(sentence))


def _cut(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + MAX_SENTENCE
        if end < len(text) and (space := text.rfind(" ", start + 1, end + 1)) > 0:
            end = space
        yield text[start:end].strip()
        start = end


def _passages(lines: list[str]) -> Iterator[tuple[int, str]]:
    """Runs of text that no sentence crosses: wrapped paragraphs joined up, and other lines by themselves."""
    start = 0
    for end, line in enumerate([*lines, ""]):
        if line:
            continue
        block = lines[start:end]
        if _is_wrapped(block):
            yield from _unwrapped(block, start)
        else:
            yield from enumerate(block, start)
        start = end + 1


def _is_wrapped(block: list[str]) -> bool:
    """Whether these lines are prose broken at a margin, rather than a list of sentences or headlines."""
    if len(block) < 2 or (width := max(map(len, block))) > _WIDEST_WRAP:
        return False
    broken = [(line, following) for line, following in pairwise(block) if not ends_sentence(line)]
    # The first line may be a heading.
    if not broken or 3 * sum(len(line) < 0.6 * width for line, _ in broken[1:]) > len(broken):
        return False
    is_paragraph = (
        len(block) <= _LONGEST_PARAGRAPH and not block[0][0].islower() and not block[-1][-1].isalnum()
    )
    if is_paragraph and 3 * sum(following[0].islower() for _, following in broken) >= 2 * len(broken):
        return True
    has_ends = 10 * sum(1 for line in block if _ANY_END.search(line)) >= len(block) or block[-1][-1] in ",;:"
    if 2 * len(broken) < len(block) - 1 or not has_ends:
        return False
    run_on = sum(line[-1] in ",;:" or not following[:2].istitle() for line, following in broken)
    return 4 * run_on >= len(broken) or (len(broken) < 3 and width >= _NARROWEST_WRAP)


def _unwrapped(block: list[str], start: int) -> Iterator[tuple[int, str]]:
    half = max(map(len, block)) / 2
    first = 0
    for at in range(1, len(block)):
        # A short line before a capital is a heading, or the last of its paragraph.
        if len(block[at - 1]) < half and block[at][0].isupper() and not block[at - 1].endswith(","):
            yield start + first, " ".join(block[first:at])
            first = at
    yield start + first, " ".join(block[first:])
