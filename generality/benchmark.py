"""The paper's grid of measures by levels on labelled pairs, beside the default method and two baselines."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..inference.alignment_words import checked_tokens
from ..text.counts import Counts
from ..text.lemmas import Analyzer
from .infosimba import aiss
from .levels import bags, content_words
from .measures import Measure
from .pairs import Dataset, Pair
from .scoring import Result, figures

Predictions = tuple[str, str | None, str | None, Sequence[bool]]
"""A method, its measure and level if it has them, and its answer to each question."""


@dataclass(frozen=True)
class Benchmark:
    """Every method's result on one set of pairs."""

    dataset: Dataset
    results: list[Result]

    def result(self, method: str, measure: str | None = None, level: str | None = None) -> Result:
        """The result of `graph`, `length` or `majority`, or of `aiss` with a measure and a level."""
        return {(found.method, found.measure, found.level): found for found in self.results}[
            method, measure, level
        ]

    def grid(self, figure: str = "accuracy") -> dict[str, dict[str, float]]:
        """One figure of AISs, by measure and then by level, as in the paper's tables."""
        grid: dict[str, dict[str, float]] = {}
        for result in self.results:
            if result.measure and result.level and (value := result[figure]) is not None:
                grid.setdefault(result.measure, {})[result.level] = value
        return grid


def scored(dataset: Dataset, predictions: Sequence[Predictions]) -> Benchmark:
    labels = [bool(pair.generality) for pair in dataset.questions]
    results = [
        Result(method, measure, level, figures(labels, answers, dataset.direction))
        for method, measure, level, answers in predictions
    ]
    return Benchmark(dataset, results)


def baselines(
    questions: Sequence[Pair], analyzer: Analyzer, stop_words: Collection[str]
) -> Iterator[Predictions]:
    """The sentence with fewer content words is the more general; and always the larger class."""

    def length(sentence: str) -> int:
        return len(content_words(checked_tokens(sentence, analyzer), stop_words))

    yield "length", None, None, [length(pair.hypothesis) < length(pair.text) for pair in questions]
    larger = 2 * sum(bool(pair.generality) for pair in questions) >= len(questions)
    yield "majority", None, None, [larger] * len(questions)


def paper_grid(
    dataset: Dataset,
    counts: Counts,
    measures: Mapping[str, Measure],
    levels: Sequence[str],
    stop_words: Collection[str],
) -> Iterator[Predictions]:
    """AISs with each measure at each level."""
    for level in counts.progress.track(levels, "Scoring AISs", len(levels), "levels", step=1):
        terms = bags(counts, (side for pair in dataset.pairs for side in pair[:2]), level, stop_words)
        pairs = [(terms[pair.text], terms[pair.hypothesis]) for pair in dataset.pairs]
        for name, scores in zip(measures, aiss(counts, pairs, list(measures.values())), strict=True):
            backwards = (scores.backward < scores.forward).tolist() if dataset.direction else []
            yield "aiss", name, level, scores.by_generality.tolist() + backwards
