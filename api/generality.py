"""Generality: deciding pairs of sentences, benchmarking the methods, and ordering words or sentences."""

import os
import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, Unpack

from ..errors import InputError, NotFoundError
from ..generality.comparison import MIN_PRIOR, Comparison, decide, gather
from ..generality.evidence import Evidence
from ..inference.alignment_rules import Lexicon
from ..kg.graph import Selections
from ..text.files import StrPath
from .sentences import choose_language, given_pairs, read_sentences

if TYPE_CHECKING:
    from ..generality.benchmark import Benchmark
    from ..generality.ordering import Ordering
    from ..generality.paper import Decision
    from ..text.counts import Counts
    from .workspace import Workspace

METHODS = ("graph", "aiss")
#: The paper's best.
DEFAULT_MEASURE = "bb"
#: It needs no list of stop words, so it suits any language.
DEFAULT_LEVEL = "all"


class Setting(TypedDict, total=False):
    """What the methods work with. Each has a default.

    Attributes:
        corpus: By default the largest corpus in the language, if there is one.
        lang: By default the corpus's, or English.
        resource: The resources or selections whose rules align words, by default all.
        parse: Whether polarity comes from a parse, which needs the extra `parse`, and not from word order.
        jobs: How many processes count, by default one a core.
        scheduler: The Dask cluster that counts.
    """

    corpus: str | None
    lang: str | None
    resource: Selections
    parse: bool
    jobs: int | None
    scheduler: str | None


class Means:
    """The rules, counts and words that one job has."""

    def __init__(self, workspace: "Workspace", setting: Setting) -> None:
        if unknown := setting.keys() - Setting.__annotations__:
            raise InputError.unknown("option", min(unknown), Setting.__annotations__)
        self._workspace, self._parse = workspace, setting.get("parse", False)
        self.lang, corpus, self.analyzer = choose_language(
            workspace, setting.get("lang"), setting.get("corpus")
        )
        self.lexicon = Lexicon(workspace, self.lang, setting.get("resource"), min_prior=MIN_PRIOR)
        self.counts: Counts | None = None
        if corpus:
            from ..text import counts, parallel

            workers = parallel.Workers(setting.get("jobs"), setting.get("scheduler"))
            self.counts = counts.Counts(corpus, workers, workspace.progress)

    def needed_counts(self, method: str) -> "Counts":
        if self.counts is None:
            raise NotFoundError(f"The method {method} needs a corpus in {self.lang!r}. {self.remedy}")
        return self.counts

    @property
    def remedy(self) -> str:
        name = {"en": "english", "pt": "portuguese"}.get(
            self.analyzer.base_lang, f"NAME PATH --lang {self.lang}"
        )
        return f"Add one with: lexent corpus add {name}"

    def stop_words(self, level: str = "content") -> frozenset[str]:
        from ..text.stopwords import stop_words

        return stop_words(self.lang, self._workspace.downloads) if level.lower() == "content" else frozenset()

    def evidence(self, pairs: Sequence[tuple[str, str]]) -> list[Evidence]:
        """The default method's evidence on each pair."""
        progress = self._workspace.progress
        if self.lexicon.is_empty and not self.counts:
            progress.note(
                f"There are no rules and no corpus in {self.lang!r}, so only shared words count. {self.remedy}"
            )
        read = read_sentences(self._workspace, pairs, self.analyzer, self._parse)
        return gather(read, self.lexicon, self.counts, progress)


class Generality:
    """Whether a hypothesis is more general than its text, by the rule graph or by Pais et al.'s AISs."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    def pair(
        self,
        text: str,
        hypothesis: str,
        *,
        method: str | None = None,
        measure: str | None = None,
        level: str | None = None,
        **setting: Unpack[Setting],
    ) -> "Comparison | Decision":
        """Decide one pair. With `aiss`, the result also has AIS and IS."""
        return self._decide([(text, hypothesis)], method, measure, level, setting, ratios=True)[0]

    def classify(
        self,
        pairs: StrPath | Iterable[tuple[str, str]],
        *,
        method: str | None = None,
        measure: str | None = None,
        level: str | None = None,
        encoding: str | None = None,
        columns: Sequence[str] | None = None,
        **setting: Unpack[Setting],
    ) -> "Sequence[Comparison | Decision]":
        """Decide each pair, in order: those given, or those of a table or of RTE or ASSIN XML."""
        return self._decide(
            given_pairs(pairs, encoding, columns), method, measure, level, setting, ratios=False
        )

    def benchmark(
        self,
        data: StrPath | Iterable[StrPath] = "rte",
        *,
        method: str | Iterable[str] = METHODS,
        measure: str | Iterable[str] = (),
        level: str | Iterable[str] = (),
        limit: int | None = None,
        seed: int = 0,
        encoding: str | None = None,
        columns: Sequence[str] | None = None,
        **setting: Unpack[Setting],
    ) -> "Benchmark":
        """Score the methods and two baselines on labelled files, or on `rte`, the public RTE-1 to 3.

        AISs runs with the paper's eight measures and three levels unless some are named, and is left out if
        there is no corpus. `limit` takes a random sample of the pairs.
        """
        from ..generality import benchmark, pairs
        from ..generality.levels import LEVELS, level_named
        from ..generality.measures import PAPER_MEASURES, measure_named

        methods, measures, asked = ([x] if isinstance(x, str) else x for x in (method, measure, level))
        methods = [*map(_method_named, methods)]
        chosen = {name.lower(): measure_named(name) for name in measures} or PAPER_MEASURES
        levels = list(dict.fromkeys(map(level_named, asked))) or LEVELS
        if limit is not None and limit < 1:
            raise InputError(f"The limit counts from 1, not {limit}.")
        means = Means(self._workspace, setting)
        dataset = pairs.read_labelled(self._files(data), encoding=encoding, columns=columns)
        if limit and limit < len(dataset.pairs):
            dataset = dataset._replace(pairs=random.Random(seed).sample(dataset.pairs, limit))
        stop_words, predictions = means.stop_words(), list[benchmark.Predictions]()
        if "aiss" in methods and (means.counts or "graph" not in methods):
            predictions += benchmark.paper_grid(
                dataset, means.needed_counts("aiss"), chosen, levels, stop_words
            )
        elif "aiss" in methods:
            self._workspace.progress.note(f"AISs is left out, as it needs a corpus. {means.remedy}")
        if "graph" in methods:
            evidence = means.evidence([pair[:2] for pair in dataset.questions])
            predictions.append(("graph", None, None, [found.generality for found in decide(evidence)]))
        predictions += benchmark.baselines(dataset.questions, means.analyzer, stop_words)
        return benchmark.scored(dataset, predictions)

    def order(
        self,
        items: Iterable[str],
        *,
        method: str = "graph",
        measure: str | None = None,
        level: str | None = None,
        threshold: float | None = None,
        **setting: Unpack[Setting],
    ) -> "Ordering":
        """Sort words, or sentences, from general to specific, by `graph`, `textrank`, `subsumption` or `rank`.

        `measure` and `level` belong to `textrank`, and `threshold` to `subsumption`.
        """
        from .generality_order import order

        return order(Means(self._workspace, setting), items, method.lower(), measure, level, threshold)

    def _decide(
        self,
        pairs: Sequence[tuple[str, str]],
        method: str | None,
        measure: str | None,
        level: str | None,
        setting: Setting,
        ratios: bool,
    ) -> "Sequence[Comparison | Decision]":
        means = Means(self._workspace, setting)
        if chosen_method(method, measure, level) == "graph":
            return decide(means.evidence(pairs))
        from ..generality.paper import decide_by_aiss

        counts, level = means.needed_counts("aiss"), level or DEFAULT_LEVEL
        return decide_by_aiss(
            counts, pairs, measure or DEFAULT_MEASURE, level, means.stop_words(level), ratios
        )

    def _files(self, data: StrPath | Iterable[StrPath]) -> list[StrPath]:
        files: list[StrPath] = []
        for path in [data] if isinstance(data, str | os.PathLike) else data:
            if os.fspath(path) == "rte" and not Path(path).is_file():
                files += sorted(self._workspace.downloads.path("rte").glob("*.xml"))
            else:
                files.append(path)
        if not files:
            raise InputError("Name a file of labelled pairs, or rte.")
        return files


def chosen_method(method: str | None, measure: str | None, level: str | None) -> str:
    """The method that decides pairs. By default `graph`, or `aiss` if one of its options is given."""
    tuned = bool(measure or level)
    if method is None:
        return "aiss" if tuned else "graph"
    if _method_named(method) == "graph" and tuned:
        raise InputError(
            "--measure and --level belong to the paper's method. Use --method aiss, or leave them out."
        )
    return method.lower()


def _method_named(name: str) -> str:
    if name.lower() not in METHODS:
        raise InputError.unknown("method", name, METHODS)
    return name.lower()
