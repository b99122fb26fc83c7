"""From a design to a sample, and what judging it will cost."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

import msgspec

from ..plurals import counted
from ..progress import SILENT, Progress
from .checking import checked
from .hypotheses import parse_hypotheses
from .judging import question_range
from .retrieval import Arm, hindered, retrieve
from .sample import BASELINE, Coverage, Design, Origin, Sample
from .sampling import draw
from .tasks import Item

if TYPE_CHECKING:
    from ..kg.graph import RuleGraph
    from ..text.corpus import Corpus

# Rough rates: the default model on two cores (benchmarks/judging.py), and a guess for a person.
_MODEL_QUESTIONS_A_MINUTE = 600
_PERSON_QUESTIONS_AN_HOUR = 300


class Plan(msgspec.Struct, frozen=True):
    """What a sample covers, and what judging it takes.

    Attributes:
        questions: The fewest and the most distinct questions, by how many first answers are a yes.
        without_baseline: The hypotheses that no text holds, for which any yield is a recall-share of 1.
    """

    design: Design
    coverage: list[Coverage]
    items: int
    questions: tuple[int, int]
    without_baseline: list[str]
    warnings: list[str]

    @property
    def cost(self) -> str:
        """What judging the sample takes, in a sentence."""
        if not self.items:
            return "No text matches a hypothesis or one of its rules. Try a larger corpus, or leave out --hypotheses."
        least, most = self.questions
        return (
            f"{counted(self.items, 'item')}, {least:,} to {most:,} questions: roughly "
            f"{_duration(60 * most / _PERSON_QUESTIONS_AN_HOUR)} of a person's time, or "
            f"{_duration(most / _MODEL_QUESTIONS_A_MINUTE)} of the default model's."
        )

    @classmethod
    def of(cls, sample: Sample, items: Sequence[Item]) -> "Plan":
        """The plan of a drawn sample."""
        return cls(
            sample.design,
            [Coverage.of(sample, row) for row in (*sample.design.resources, BASELINE)],
            len(items),
            question_range(items),
            [cell.hypothesis for cell in sample.of(BASELINE) if not cell.texts],
            list(sample.warnings()),
        )


def origin_of(graph: "RuleGraph", corpus: "Corpus", arms: Sequence[Arm]) -> Origin:
    """The corpus and the resources as they are now."""
    resources = {arm.name: graph.resource(arm.selection.resource) for arm in arms}
    return Origin(
        corpus_digest=corpus.digest,
        corpus_size=len(corpus),
        lang=corpus.lang,
        resources=resources,
        lexent=version("lexent"),
    )


def make_sample(
    graph: "RuleGraph", corpus: "Corpus", design: Design, arms: Sequence[Arm], progress: Progress = SILENT
) -> tuple[Sample, list[Item]]:
    """Run steps 1 to 3 and draw the texts, unless a resource was loaded without some of the rules needed."""
    hypotheses = parse_hypotheses(design.hypotheses, corpus.analyzer)
    origin = origin_of(graph, corpus, arms)
    for arm in arms:
        graph.require_coverage(
            arm.selection, [word for hypothesis in hypotheses for word in hypothesis.elements]
        )
    checks = {arm.name: arm.check for arm in arms}
    populations = (
        checked(population, checks.get(population.row), corpus, design)
        for hypothesis in progress.track(hypotheses, "Retrieving texts", len(hypotheses), "hypotheses", 1)
        for population in retrieve(graph, corpus, hypothesis, arms)
    )
    cells, items = draw(populations, corpus.texts, design)
    lost = {arm.name: hindered(graph, corpus, hypotheses, arm.selection.resource) for arm in arms}
    origin = msgspec.structs.replace(origin, hindered={row: rules for row, rules in lost.items() if rules})
    return Sample(design, origin, cells), items


def _duration(minutes: float) -> str:
    if minutes >= 90:
        return f"{minutes / 60:.1f} hours"
    return f"{minutes:.0f} minutes" if minutes >= 1.5 else "a minute"
