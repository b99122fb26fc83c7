"""The built-in corpora: NLTK's English and Portuguese collections as readable, distinct sentences."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .documents import unescape
from .sentences import Document, units

if TYPE_CHECKING:
    from ..downloads.cache import Downloads

SHORTEST, LONGEST = 4, 100
"""The range of a kept sentence's length in words."""

_SPACE_BEFORE = re.compile(r" (?=[,.;:!?%)\]”»])")
_SPACE_AFTER = re.compile(r"(?<=[(\[“«]) ")
_QUOTED = re.compile(r'" ?([^"]*?) ?"')
_QUOTE = re.compile('["“”]')
_DOUBLED = re.compile(r"([;:?!])( \1)+")
_SPEAKER = re.compile(r"^[^:\n]{1,40}: |\[[^\]\n]*\]", re.MULTILINE)
_VERSE = re.compile(r"\d+:\d+\s")
_TICKER = re.compile(r" ?<[A-Z.]{1,8}>")
_FLORESTA_SENTENCE = re.compile(r"^#\d+ C[PF][\w-]+ (.*)", re.MULTILINE)
_NOT_LETTER = re.compile(r"[\W\d_]+")
_GARBLED = re.compile("[\x00-\x1f\x7f-\x9f\ufffd¡]")
_FUSES_WITH_DE = re.compile(r"(?:[oa]|el[ea]|es[st][ea]|aquel[ea])s?|is[st]o|aquilo|aqui|ali|aí")


def _detokenised(text: str) -> str:
    text = _DOUBLED.sub(r"\1", text).replace("``", "“").replace("''", "”")
    return _QUOTED.sub(r'"\1"', _SPACE_AFTER.sub("", _SPACE_BEFORE.sub("", text)))


def _prose(text: str) -> Iterator[str]:
    return (sentence for _, sentence in units(text, "sentence", "en"))


def _paragraph_lines(text: str) -> Iterator[str]:
    return _prose(text.replace("\n", "\n\n"))


def _unwrapped(text: str) -> str:
    return re.sub(r"(?<!\n)\n(?!\s*\n)", " ", text)


def _brown(text: str) -> Iterator[str]:
    for line in text.splitlines():
        yield _detokenised(" ".join(token.rpartition("/")[0] for token in line.split()))


def _reuters(text: str) -> Iterator[str]:
    headline, _, body = unescape(text).partition("\n")
    text = _TICKER.sub("", headline + "\n\n" + _unwrapped(re.sub(r"\n {4,}", "\n\n", body)))
    return _prose(text.replace("<", "").replace(">", ""))


def _books(text: str) -> Iterator[str]:
    return _prose(_VERSE.sub("\n\n", _unwrapped(text)).replace("_", ""))


def _dialogue(text: str) -> Iterator[str]:
    return _paragraph_lines(_SPEAKER.sub("", text).replace("*", ""))


def _reviews(text: str) -> Iterator[str]:
    return (_detokenised(line.strip()) for line in text.replace("_", " ").splitlines())


def _machado(text: str) -> Iterator[str]:
    return (sentence for _, sentence in units(_unwrapped(text), "sentence", "pt"))


def _floresta(text: str) -> Iterator[str]:
    return iter(_FLORESTA_SENTENCE.findall(text))


def _mac_morpho(text: str) -> Iterator[str]:
    words: list[str] = []
    tag_before = ""
    for line in text.split():
        word, _, tag = line.rpartition("_")
        if tag_before.endswith("|+") and tag_before.startswith("V") and tag == "PROPESS":
            words[-1] += f"-{word}"
        elif (tag_before.endswith("|+") or tag_before == tag == "NPROP") and (
            fused := _fused(words[-1], word)
        ):
            words[-1] = fused
        else:
            words.append(word)
        tag_before = tag
    return _machado(_detokenised(" ".join(words)))


def _fused(preposition: str, word: str) -> str | None:
    """The contraction that the annotators took apart: `do` for `de` and `o`."""
    article = word in ("o", "a", "os", "as")
    match preposition.lower():
        case "de" if _FUSES_WITH_DE.fullmatch(word):
            fused = "d" + word
        case "em" if _FUSES_WITH_DE.fullmatch(word) or word in ("um", "uma"):
            fused = "n" + word
        case "por" if article:
            fused = "pel" + word
        case "a" if article or word.startswith("aqu"):
            fused = "a" + word if word[0] == "o" else "à" + word[1:]
        case _:
            return None
    return fused.capitalize() if preposition[0].isupper() else fused


@dataclass(frozen=True)
class Collection:
    """One download, the files of it to read, and how to get their sentences."""

    download: str
    pattern: str
    sentences: Callable[[str], Iterator[str]]
    skip: tuple[str, ...] = ()


@dataclass(frozen=True)
class Builtin:
    """A corpus that needs no files of the user's."""

    lang: str
    collections: tuple[Collection, ...]


BUILTIN: Mapping[str, Builtin] = {
    "english": Builtin(
        "en",
        (
            Collection("brown", "c[a-r][0-9][0-9]", _brown),
            Collection("reuters", "t*/*", _reuters),
            Collection("abc", "*.txt", _paragraph_lines),
            Collection("state_union", "*.txt", _paragraph_lines),
            Collection("inaugural", "*.txt", _paragraph_lines),
            # The plays are in the spelling of 1623.
            Collection("gutenberg", "*.txt", _books, skip=("shakespeare",)),
            # Bug titles and personal ads are shorthand.
            Collection("webtext", "*.txt", _dialogue, skip=("firefox", "singles")),
            Collection("movie_reviews", "*/*.txt", _reviews),
        ),
    ),
    "portuguese": Builtin(
        "pt",
        (
            Collection("floresta", "*.ptb", _floresta),
            Collection("mac_morpho", "*.txt", _mac_morpho),
            Collection("machado", "*/*.txt", _machado),
        ),
    ),
}


def builtin_documents(name: str, downloads: "Downloads") -> Iterator[Document]:
    """Each file of a built-in corpus with one sentence a line, fetching what is absent."""
    collections = BUILTIN[name].collections
    downloads.fetch(*(collection.download for collection in collections))
    seen: set[str] = set()
    for collection in collections:
        folder = downloads.path(collection.download)
        for path in sorted(folder.glob(collection.pattern), key=Path.as_posix):
            if path.name.startswith(collection.skip):
                continue
            kept = []
            for sentence in map(_without_stray_quote, collection.sentences(_read(path))):
                # Newswire repeats a sentence with only its figures changed.
                key = _NOT_LETTER.sub("", sentence).lower()
                if key not in seen and _is_readable(sentence, letters=len(key)):
                    seen.add(key)
                    kept.append(sentence)
            yield Document(f"{collection.download}/{path.relative_to(folder).as_posix()}", "\n".join(kept))


def _read(path: Path) -> str:
    # These pinned collections mix the two encodings, file by file.
    try:
        return path.read_text("utf-8")
    except UnicodeDecodeError:
        return path.read_text("cp1252", errors="replace")


def _without_stray_quote(sentence: str) -> str:
    """Drop the mark of a quotation that goes on in another sentence."""
    if sentence.count('"') % 2 or sentence.count("“") != sentence.count("”"):
        return _QUOTE.sub("", sentence).strip()
    return sentence


def _is_readable(sentence: str, letters: int) -> bool:
    """Whether this is prose, and not a fragment, a table of figures or damaged text."""
    words = sentence.split()
    return (
        SHORTEST <= len(words) <= LONGEST
        and letters >= 0.75 * sum(map(len, words))
        and not _GARBLED.search(sentence)
    )
