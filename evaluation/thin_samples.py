"""Recall-share from samples that a budget, or unfinished judging, has left with a few texts for each hypothesis.

The yield of four texts is unbiased but often 0, and a ratio of such yields is far too low on average. So the
ratio is taken at a steadier point, where each unjudged text counts as the resource's overall share of valid
ones. Then, as in `correction`, the change that each judged text made to it is added for the texts it stands for.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .estimates import Floats, recall_share
from .sample import Application, Cell

MIN_HYPOTHESES = 5
"""With fewer, there is too little to pool, and the plain ratio stands."""


@dataclass(frozen=True)
class Thin:
    """A cell's judged texts.

    Attributes:
        found: What each adds to the estimate of the yield.
        possible: What each would add if every application were valid.
        part: The share of the per-rule sample that is judged.
        texts: The yield if every application were valid, which is known exactly.
    """

    found: Floats
    possible: Floats
    part: float
    texts: int

    @classmethod
    def of(cls, cell: Cell, judged: Iterable[tuple[Application, float, float]]) -> "Thin":
        """From each judged application, its weight, and what it adds to the yield."""
        found: defaultdict[int, float] = defaultdict(float)
        possible: defaultdict[int, float] = defaultdict(float)
        count = 0
        for application, weight, texts in judged:
            found[application.text] += texts
            possible[application.text] += 0 if application.rivals else weight
            count += 1
        founds, possibles = np.array([*found.values()]), np.array([*possible.values()])
        return cls(founds, possibles, cell.kept * count / len(cell.items) if cell.strata else 1.0, cell.texts)

    def predicted(self, rate: float) -> tuple[float, Floats]:
        """The yield if `rate` of the unjudged texts are valid, and what each judged text changed in it."""
        if self.part in (0, 1):
            return float(self.found.sum()), np.empty(0)
        unjudged = max(self.texts - self.part * self.possible.sum(), 0)
        return self.part * self.found.sum() + rate * unjudged, self.part * (self.found - rate * self.possible)


def valid_rate(cells: Sequence[Thin]) -> float:
    """The share of a row's texts that are valid, over all hypotheses."""
    possible = sum(cell.possible.sum() for cell in cells)
    return min(float(sum(cell.found.sum() for cell in cells) / possible), 1.0) if possible else 0.0


def steady_recall_shares(resource: Sequence[Thin], baseline: Sequence[Thin]) -> Floats | None:
    """For each hypothesis, a value whose average is nearly unbiased; it may lie outside 0 to 1.

    None if nothing was thinned, or too few hypotheses have texts.
    """
    if all(cell.part == 1 for cell in (*resource, *baseline)):
        return None
    if sum(bool(a.texts or b.texts) for a, b in zip(resource, baseline, strict=True)) < MIN_HYPOTHESES:
        return None
    rates = valid_rate(resource), valid_rate(baseline)
    return np.array([_steady(ours, direct, *rates) for ours, direct in zip(resource, baseline, strict=True)])


def _steady(resource: Thin, baseline: Thin, rate: float, baseline_rate: float) -> float:
    if not resource.part or not baseline.part:
        return np.nan
    (ours, our_changes), (direct, direct_changes) = (
        resource.predicted(rate),
        baseline.predicted(baseline_rate),
    )
    share = recall_share(ours, direct)
    before = [(recall_share(max(ours - change, 0), direct), resource.part) for change in our_changes]
    before += [(recall_share(ours, max(direct - change, 0)), baseline.part) for change in direct_changes]
    return share + float(np.nansum([(1 / part - 1) * (share - earlier) for earlier, part in before]))
