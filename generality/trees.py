"""The default method's model: a sum of small decision trees, which benchmarks/generality_fit.py makes."""

from collections.abc import Sequence
from importlib.resources import files

import msgspec
import numpy as np

from .features import Features

MODEL_FILE = "trees.json"
_BATCH = 2000


class Trees(msgspec.Struct, frozen=True):
    """Full binary trees of one depth. Node n has the children 2n + 1 and 2n + 2, and the leaves come last.

    Attributes:
        questions: For each inner node of each tree, the place in `features` of the one that it asks about.
        thresholds: A value above this leads to the second child.
    """

    features: tuple[str, ...]
    bias: float
    questions: list[list[int]]
    thresholds: list[list[float]]
    leaves: list[list[float]]
    format: int = 1

    def log_odds(self, rows: Sequence[Features]) -> list[float]:
        """For each row, the log odds that its general sentence is the more general, if the other entails it."""
        questions, thresholds, leaves = map(np.array, (self.questions, self.thresholds, self.leaves))
        columns = [Features._fields.index(name) for name in self.features]
        trees, inner = np.arange(len(leaves)), questions.shape[1]
        odds: list[float] = []
        for start in range(0, len(rows), _BATCH):
            values = np.array(rows[start : start + _BATCH], float)[:, columns]
            nodes = np.zeros((len(values), len(trees)), int)
            for _ in range(inner.bit_length()):
                answers = np.take_along_axis(values, questions[trees, nodes], 1)
                nodes = 2 * nodes + 1 + (answers > thresholds[trees, nodes])
            odds += (self.bias + leaves[trees, nodes - inner].sum(1)).tolist()
        return odds


def shipped_trees() -> Trees:
    return msgspec.json.decode(files(__package__).joinpath(MODEL_FILE).read_bytes(), type=Trees)
