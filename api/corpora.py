"""A workspace's corpora: adding, opening, searching and parsing them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

from ..errors import InputError, NotFoundError
from ..kg.rule import normal_lang
from ..storage import check_name
from ..text.corpus_files import CorpusInfo
from ..text.corpus_store import CorpusStore
from ..text.files import StrPath
from ..text.sentences import UNITS, Document

if TYPE_CHECKING:
    from ..text.corpus import Corpus
    from ..text.multiwords import Multiword
    from ..text.parse_store import Parses
    from .workspace import Workspace

BUILTIN_NAMES = ("english", "portuguese")

# Inside the class, `list` is a method.
_List = list


@dataclass(frozen=True)
class Hit:
    """A text that a search found, with the start and end of each term in it."""

    id: int
    source: str
    text: str
    spans: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Found:
    """The first hits of a search, and how many texts match in all."""

    hits: tuple[Hit, ...]
    total: int


class Corpora:
    """The corpora of a workspace, by name."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._store = CorpusStore(workspace.home / "corpora", workspace.progress)
        self._open: dict[str, Corpus] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._store.names()

    def add(
        self,
        name: str,
        paths: StrPath | Iterable[StrPath] = (),
        *,
        lang: str | None = None,
        unit: str = "sentence",
        encoding: str | None = None,
        columns: Sequence[str] | None = None,
        text_column: str | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> "Corpus":
        """Index files and folders as `name`, replacing any corpus of that name once the new one is whole.

        With no paths, `name` is a built-in corpus: `english` or `portuguese`. `lang` defaults to English.
        The work runs on `jobs` processes, by default one a core, or on the Dask cluster at `scheduler`.
        """
        from ..text.documents import Reading, corpus_files, read_documents
        from ..text.indexing import write_corpus
        from ..text.parallel import Workers

        check_name("corpus", name)
        if unit not in UNITS:
            raise InputError.unknown("unit", unit, UNITS)
        reading, workers = Reading(unit, encoding, columns, text_column), Workers(jobs, scheduler)
        lang = None if lang is None else normal_lang(lang)
        progress = self._workspace.progress
        paths = [paths] if isinstance(paths, str | PathLike) else [*paths]
        documents: Iterable[Document]
        if paths:
            files = corpus_files(paths, progress)
            documents = (
                document for path, cited in files for document in read_documents(path, cited, reading)
            )
        else:
            lang, documents = self._builtin(name, lang, customised=reading != Reading())
        self._store.replace(
            name,
            lambda folder: write_corpus(
                folder,
                documents,
                name=name,
                lang=lang or "en",
                unit=reading.unit,
                presplit=not paths,
                workers=workers,
                progress=progress,
            ),
        )
        self._open.pop(name, None)
        corpus = self.get(name)
        if not corpus.analyzer.has_dictionary:
            progress.note(f"lexent has no lemmas for the language {lang!r}, so words match only as written.")
        return corpus

    def get(self, name: str) -> "Corpus":
        """Open a corpus. Asking again gives the same object until the corpus is replaced."""
        try:
            info = self._store.info(name)
        except NotFoundError:
            if name not in BUILTIN_NAMES:
                raise
            others = ", ".join(self._store.names())
            choice = f"Name one of yours with --corpus ({others}), or add" if others else "Add"
            raise NotFoundError(
                f"The built-in corpus {name!r} is not here yet. {choice} it with: lexent corpus add {name}"
            ) from None
        if name not in self._open or self._open[name].info != info:
            self._open[name] = self._store.open(name)
        return self._open[name]

    def list(self) -> _List[CorpusInfo]:
        """Describe every corpus, by name."""
        self._store.sweep()
        return [self._store.info(name) for name in self._store.names()]

    def remove(self, name: str) -> None:
        """Delete a corpus with its parses. The files it was read from stay."""
        self._open.pop(name, None)
        self._store.remove(name)

    def search(
        self,
        name: str,
        terms: str | Sequence[str],
        *,
        without: str | Sequence[str] = (),
        limit: int | None = None,
    ) -> Found:
        """The texts that hold every term, or the first `limit` of them, by the rules of `Corpus.match`."""
        _check_limit(limit)
        corpus = self.get(name)
        terms = [terms] if isinstance(terms, str) else terms
        ids = corpus.match(terms, without)
        shown = ids[:limit].tolist()
        hits = []
        for number, text in zip(shown, corpus.texts(shown), strict=True):
            spans = sorted({span for term in terms for span in corpus.spans(text, term)})
            hits.append(Hit(number, corpus.source(number), text, tuple(spans)))
        return Found(tuple(hits), len(ids))

    def why_none(self, name: str, terms: Sequence[str]) -> str:
        """Say why a search for `terms` found nothing."""
        from ..text.terms import Term

        corpus = self.get(name)
        for term in terms:
            if len(corpus.match(term)):
                continue
            if Term(term, corpus.analyzer).is_doubtful(term):
                return f"{term!r} is a function word, which matches only inside a phrase."
            if len(corpus.match(term.lower())):
                return f"No text has {term!r} with those capitals. Try {term.lower()!r}."
            if " " in term and len(corpus.match(term.split())):
                return (
                    f"No text has the phrase {term!r}. Give its words as separate terms to find them apart."
                )
            return f"No text of {name!r} has {term!r}."
        if len(corpus.match(terms)):
            return "Every text with these terms also has those of --without."
        return "Each term occurs, but no text has them all on words of their own."

    def parse(
        self,
        name: str,
        *,
        model: str | None = None,
        limit: int | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> "Parses":
        """The corpus's dependency parses, making those that are missing: all, or at least the first `limit`.

        `model` is an installed spaCy model or a model's folder, by default `en_core_web_sm`.
        """
        from ..text.parallel import Workers

        _check_limit(limit)
        workers = Workers(jobs, scheduler)
        parses = self.parses(name, model=model)
        parses.fill(limit, workers, self._workspace.progress)
        return parses

    def parses(self, name: str, *, model: str | None = None) -> "Parses":
        """The parses stored so far, without making any or waiting for a process that is."""
        from ..text.parse_store import Parses
        from ..text.parsing import Parser

        return Parses(self.get(name), Parser(self._workspace.downloads, model))

    def multiwords(
        self,
        name: str,
        *,
        max_words: int = 4,
        min_count: int = 3,
        function_words: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> "_List[Multiword]":
        """The corpus's multiword units, strongest first. With `function_words`, also those such as *of the*."""
        from ..text.counts import Counts
        from ..text.multiwords import glossary
        from ..text.parallel import Workers

        counts = Counts(self.get(name), Workers(jobs, scheduler), self._workspace.progress)
        return glossary(counts, max_words, min_count, function_words)

    def _builtin(self, name: str, lang: str | None, customised: bool) -> tuple[str, Iterable[Document]]:
        from ..text.builtin_corpora import BUILTIN, builtin_documents

        if name not in BUILTIN:
            raise InputError(
                f"Name the files or folders of the corpus, as in: lexent corpus add {name} PATH. "
                f"Only the built-in corpora need none: {', '.join(BUILTIN)}."
            )
        if customised or lang not in (None, BUILTIN[name].lang):
            raise InputError(
                f"The built-in corpus {name!r} is sentences in {BUILTIN[name].lang!r}. "
                "Leave out the options that describe files, or name files of your own."
            )
        return BUILTIN[name].lang, builtin_documents(name, self._workspace.downloads)


def _check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise InputError(f"The limit is {limit}. Give a number from 0 up.")
