"""Dependency parses from spaCy, in a compact form that needs no spaCy to read."""

import hashlib
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from ..errors import InputError, needs_extra

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

    from ..downloads.cache import Downloads

DEFAULT_MODEL = "en_core_web_sm"

MAX_TEXT = 200_000
"""The most characters in one parsed text. spaCy needs about a gigabyte for every 100,000."""


class ParsedToken(NamedTuple):
    """One token of a `Parse`, with its own `index`."""

    index: int  # type: ignore[assignment]
    form: str
    lemma: str
    pos: str
    tag: str
    head: int
    dep: str
    start: int


class Parse(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One text's tokens, punctuation included, as columns. `parse[i]` and iteration give rows.

    Attributes:
        lemmas: The model's lemmas, which keep a name's capitals.
        pos: Universal parts of speech, such as `NOUN`.
        tags: The model's own tags, such as `NNS`.
        heads: The index of each token's head. A root is its own head, and a text may have several.
        deps: The label of the arc from the head, such as `nsubj`, or `ROOT`.
        starts: Where each token starts in the text, in characters.
    """

    forms: tuple[str, ...]
    lemmas: tuple[str, ...]
    pos: tuple[str, ...]
    tags: tuple[str, ...]
    heads: tuple[int, ...]
    deps: tuple[str, ...]
    starts: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.forms)

    def __getitem__(self, index: int) -> ParsedToken:
        at = range(len(self))[index]
        return ParsedToken(at, *(column[at] for column in msgspec.structs.astuple(self)))

    def __iter__(self) -> Iterator[ParsedToken]:
        return map(ParsedToken, range(len(self)), *msgspec.structs.astuple(self))

    @property
    def roots(self) -> list[int]:
        """The tokens that have no head."""
        return [at for at, head in enumerate(self.heads) if head == at]

    def children(self, index: int, *deps: str) -> list[int]:
        """The dependents of a token, in order: all of them, or those with one of the labels `deps`."""
        return [
            at
            for at, head in enumerate(self.heads)
            if head == index != at and (not deps or self.deps[at] in deps)
        ]

    def subtree(self, index: int) -> list[int]:
        """A token and everything below it, in order."""
        found = [index]
        for at in found:
            found += self.children(at)
        return sorted(found)


class _Meta(msgspec.Struct):
    lang: str
    name: str
    version: str
    pipeline: list[str] = []


class Parser:
    """A spaCy model, loaded on first use: `en_core_web_sm`, or an installed model's name or folder.

    spaCy imports torch if it is installed, which takes longer than all the rest. A process that will load no
    spaCy model but the default one may set `lean` to prevent that.
    """

    def __init__(self, downloads: "Downloads", model: str | None = None) -> None:
        self.lean = False
        self.model = model or DEFAULT_MODEL
        self.downloads = downloads

    def parse(self, text: str) -> Parse:
        """Parse one text."""
        return next(self.parse_all([text]))

    def parse_all(self, texts: Iterable[str]) -> Iterator[Parse]:
        """Parse a stream of texts in this process, several times faster than one by one."""
        return map(_compact, self._nlp.pipe(map(_short_enough, texts), batch_size=128))

    def check_language(self, lang: str) -> None:
        """Refuse text in a language that the model was not made for."""
        own = "en" if self.model == DEFAULT_MODEL else self._meta.lang
        if own not in (base := lang.partition("-")[0], "xx"):
            raise InputError(
                f"The parser {self.model} is for {own!r}, and the text is in {lang!r}. Install a spaCy model "
                f"for it, such as {base}_core_news_sm, and name it with --model."
            )

    @cached_property
    def key(self) -> str:
        """A file name that tells this model and version from any other."""
        digest = hashlib.sha256((self.folder / "meta.json").read_bytes()).hexdigest()[:8]
        return re.sub(r"[^\w.-]", "_", f"{self._meta.lang}_{self._meta.name}-{self._meta.version}-{digest}")

    @cached_property
    def folder(self) -> Path:
        """Where the model is, fetching the default one if it is absent."""
        if self.model == DEFAULT_MODEL:
            return self.downloads.path(DEFAULT_MODEL)
        package = importlib.util.find_spec(self.model) if self.model.isidentifier() else None
        folder = Path(package.origin).parent if package and package.origin else Path(self.model)
        # A model's package keeps the model in a folder named after its version.
        for candidate in (folder, *sorted(folder.glob("*-*/"))):
            if (candidate / "meta.json").is_file() and (candidate / "config.cfg").is_file():
                return candidate
        raise InputError(
            f"{self.model!r} is neither an installed spaCy model nor a model's folder. "
            f"Install it with: python -m spacy download {self.model}"
        )

    @cached_property
    def _meta(self) -> _Meta:
        try:
            return msgspec.json.decode((self.folder / "meta.json").read_bytes(), type=_Meta)
        except msgspec.DecodeError as error:
            raise InputError.at(self.folder / "meta.json", None, f"not a spaCy model's: {error}.") from error

    @cached_property
    def _nlp(self) -> "Language":
        with needs_extra("parse", "Parsing"), _hiding("torch") if self.lean else nullcontext():
            import spacy
        if "parser" not in self._meta.pipeline:
            raise InputError(
                f"The spaCy model {self.model} has no dependency parser. Name another with --model."
            )
        try:
            return spacy.load(self.folder, exclude=["ner", "senter"])
        except (OSError, ValueError) as error:
            raise InputError(f"spaCy cannot load the model {self.model}: {error}") from error


@contextmanager
def _hiding(module: str) -> Iterator[None]:
    """Make a module that is not imported yet look absent."""
    sys.modules.setdefault(module, None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules.get(module) is None:
            sys.modules.pop(module, None)


def _short_enough(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise InputError(
            f"The text {text[:30]!r}... has over {MAX_TEXT:,} characters, too many to parse at once. "
            "Cut it into sentences, as a corpus with --unit sentence does."
        )
    return text


def _compact(doc: "Doc") -> Parse:
    rows = [(t.text, t.lemma_ or t.text, t.pos_, t.tag_, t.head.i, t.dep_, t.idx) for t in doc]
    return Parse(*zip(*rows, strict=True)) if rows else Parse((), (), (), (), (), (), ())
