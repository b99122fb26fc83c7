"""The workspace: one folder that holds a user's graph, corpora and studies, and every job that uses them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from ..errors import InputError
from ..kg.embedded import CurrentStore
from ..kg.graph import RuleGraph, Selections, Words
from ..kg.resource import Resource, Source
from ..kg.store import Store
from ..progress import SILENT, Progress

if TYPE_CHECKING:
    import rdflib

    from ..downloads.cache import Downloads
    from ..inference.applying import Application
    from ..kg.remote import CurrentRemote
    from ..kg.validation import Validation
    from ..text.embeddings import Embedder
    from ..text.lemmas import Analyzer
    from ..text.parsing import Parser
    from .applying import ApplyOptions, Contexts
    from .corpora import Corpora
    from .entailment import Entailment
    from .exports import ExportOptions
    from .fusion import Scored
    from .generality import Generality
    from .push import Pushed
    from .studies import Studies

StrPath = str | os.PathLike[str]

VALIDATION_SAMPLE = 2000


def default_home() -> Path:
    """`LEXENT_HOME`, else the platform's data folder."""
    if home := os.environ.get("LEXENT_HOME"):
        return Path(home)
    from platformdirs import user_data_path

    return user_data_path("lexent", appauthor=False)


def _analyzer(lang: str) -> "Analyzer":
    from ..text.lemmas import Analyzer

    return Analyzer(lang)


def _dictionary_forms(word: str, analyzer: "Analyzer") -> list[str]:
    from ..text.guesses import dictionary_forms

    return dictionary_forms(word, analyzer)


def _remote(url: str) -> "CurrentRemote":
    from ..kg.remote import CurrentRemote
    from ..kg.remote_http import Endpoint

    return CurrentRemote(Endpoint.at(url))


class Workspace(RuleGraph):
    """The rule graph in a folder, with what changes it. Nothing is written there until something is stored.

    With `endpoint`, the rules are those of a SPARQL endpoint, and cannot be changed.
    """

    def __init__(
        self, home: StrPath | None = None, *, endpoint: str | None = None, progress: Progress = SILENT
    ) -> None:
        self.home = Path(home or default_home()).expanduser().absolute()
        if self.home.is_file():
            raise InputError(
                f"The workspace {self.home} is a file. Name a folder with --home or LEXENT_HOME."
            )
        self.progress = progress
        self.graph_folder = self.home / "graph"
        self._embedded = CurrentStore(self.graph_folder, progress)
        self.endpoint = endpoint
        self._source = self._embedded if endpoint is None else _remote(endpoint)
        self.analyzer = analyzer = cache(_analyzer)
        """Gives the shared analyzer of a language."""
        super().__init__(self._source, lambda word, lang: _dictionary_forms(word, analyzer(lang)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the files and processes that are open. They are opened again on demand."""
        self._embedded.release()
        self._source.release()
        if "contexts" in vars(self):
            self.contexts.release()

    def through(self, store: Store) -> RuleGraph:
        """The rules of another store, in which words are looked up as they are here."""
        return RuleGraph(lambda: store, self._lemmas)

    @cached_property
    def downloads(self) -> "Downloads":
        """Public data and models."""
        from ..downloads.cache import Downloads

        return Downloads(progress=self.progress)

    @cached_property
    def parser(self) -> "Parser":
        """The English parser, which is loaded once."""
        from ..text.parsing import Parser

        return Parser(self.downloads)

    @cached_property
    def corpus(self) -> "Corpora":
        """The indexed corpora."""
        from .corpora import Corpora

        return Corpora(self)

    @cached_property
    def generality(self) -> "Generality":
        """Comparing and ordering sentences or words by generality."""
        from .generality import Generality

        return Generality(self)

    @cached_property
    def entailment(self) -> "Entailment":
        """Proofs that one sentence entails another."""
        from .entailment import Entailment

        return Entailment(self)

    @cached_property
    def eval(self) -> "Studies":
        """The evaluation studies."""
        from .studies import Studies

        return Studies(self)

    @cached_property
    def contexts(self) -> "Contexts":
        """The models that read a rule's context."""
        from .applying import Contexts

        return Contexts(self)

    def apply(self, text: str, **options: "Unpack[ApplyOptions]") -> "list[Application]":
        """The terms that a text entails, sentence by sentence and best first."""
        return [found for sentence in self.apply_each([text], **options) for found in sentence]

    def apply_each(
        self, texts: Iterable[str], **options: "Unpack[ApplyOptions]"
    ) -> "Iterator[list[Application]]":
        """Stream what each sentence of many texts entails, which is several times faster than one by one."""
        from .applying import apply_rules

        return apply_rules(self, texts, **options)

    def load(
        self,
        source: str,
        path: StrPath | None = None,
        *,
        name: str | None = None,
        lang: str | None = None,
        top_k: int | None = None,
        only_rhs: StrPath | Iterable[str] | None = None,
        **options: object,
    ) -> Resource:
        """Load a source as a resource, in place of any of the same name. `options` are the source's own.

        `top_k` keeps the best so many rules for each right side, and `only_rhs` the rules for some words, given
        as a list or as a file with one to a line.
        """
        from .loading import run_source

        self._require_local("load")
        arguments = options if path is None else {"path": Path(path), **options}
        return self._changed(run_source(self, "load", source, arguments, name, lang, top_k, only_rhs))

    def build(
        self,
        method: str,
        *,
        name: str | None = None,
        lang: str | None = None,
        top_k: int | None = None,
        only_rhs: StrPath | Iterable[str] | None = None,
        **options: object,
    ) -> Resource:
        """Make a resource from a corpus (`corpus=NAME`) or from those that are loaded. Otherwise like `load`."""
        from .loading import run_source

        self._require_local("build")
        return self._changed(run_source(self, "build", method, options, name, lang, top_k, only_rhs))

    def store(self, source: Source, plan: Resource) -> Resource:
        """Keep rules that were made elsewhere as the resource that `plan` names."""
        from ..kg import writer

        self._require_local(plan.method)
        return self._changed(writer.put(self.graph_folder, source, plan, self.progress))

    def score(
        self,
        pairs: StrPath | Iterable[tuple[str, str]],
        *,
        resource: Selections = None,
        lang: str | None = None,
        embeddings: bool = True,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
    ) -> "list[Scored]":
        """Rate each pair from 0 to 1 by how surely its left side entails its right, whether or not a rule exists.

        `pairs` may be a table with the columns `lhs` and `rhs`.
        """
        from .fusion import read_word_pairs, score

        if isinstance(pairs, str | os.PathLike):
            pairs = read_word_pairs(pairs, columns, encoding)
        return score(self, pairs, resource, lang, embeddings and self.embedder, self.progress)

    @cached_property
    def embedder(self) -> "Embedder":
        """The default sentence model, which is loaded once."""
        from ..text.embeddings import Embedder

        return Embedder(progress=self.progress)

    def remove(self, name: str) -> None:
        """Delete a resource."""
        from ..kg import writer

        self._require_local("remove")
        writer.remove(self.graph_folder, name, self.progress)
        self._after_change()

    def reindex(self) -> None:
        """Build the index again from the resources' dumps."""
        from ..kg import writer

        self._require_local("reindex")
        writer.reindex(self.graph_folder, self.progress)
        self._after_change()

    def push(
        self,
        url: str,
        resource: str | Iterable[str] = (),
        *,
        update_url: str | None = None,
        force: bool = False,
    ) -> "list[Pushed]":
        """Upload the folder's resources, by default all, to a SPARQL store. `force` repeats one that is there."""
        from .push import push

        names = [resource] if isinstance(resource, str) else resource
        return push(self._embedded(), url, names, update_url, force, self.progress)

    def unpush(self, url: str, resource: str, *, update_url: str | None = None) -> None:
        """Take a resource out of a SPARQL store."""
        from .push import unpush

        unpush(url, resource, update_url, self.progress)

    def _require_local(self, job: str) -> None:
        if self.endpoint is not None:
            raise InputError(
                f"'{job}' works on the workspace's own graph, and --endpoint only reads. Leave out --endpoint, "
                "then change the store with lexent push."
            )

    def _changed(self, resource: Resource) -> Resource:
        self._after_change()
        return resource

    def _after_change(self) -> None:
        self.close()
        self._embedded.tidy()

    def validate(self, name: str | None = None, sample: int | None = VALIDATION_SAMPLE) -> "list[Validation]":
        """Check one resource, or each, against the SHACL shapes: `sample` of its rules, or all with None."""
        from ..kg.validation import validate

        reader = self.reader()
        chosen = reader.resources.values() if name is None else [reader.resource(name)]
        return [validate(reader.store, resource, sample, self.progress) for resource in chosen]

    def export(
        self,
        format: str,
        path: StrPath,
        rhs: Words = None,
        lhs: Words = None,
        **options: "Unpack[ExportOptions]",
    ) -> int:
        """Write rules in one of the formats of `lexent export`, and return their number."""
        from .exports import export

        return export(self, format, Path(path), rhs, lhs, options)

    def to_rdflib(self) -> "rdflib.Graph":
        """The graph as it is now, as a read-only rdflib graph. Nothing is copied."""
        from ..kg.rdflib_view import rdflib_view

        self._require_local("to_rdflib")
        return rdflib_view(self._embedded())
