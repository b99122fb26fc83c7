"""The one model of lexical entailment between two words: a network with one hidden layer, on `Features`."""

from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from itertools import chain

import msgspec
import numpy as np
from numpy.typing import NDArray

from .fusion_features import NAMES, Features

WEIGHTS_FILE = "fusion_weights.json"

Floats = NDArray[np.float64]


class Input(msgspec.Struct, frozen=True):
    """How the network reads one feature.

    Attributes:
        most: Its highest value in training. A higher one is read as this, so that nothing is extrapolated.
        weights: One for each hidden unit.
    """

    most: float
    weights: list[float]


class Network(msgspec.Struct, frozen=True, dict=True):
    """Rectified hidden units and a logistic output, as benchmarks/fit_fusion.py fits them."""

    inputs: dict[str, Input]
    hidden_biases: list[float]
    output_weights: list[float]
    output_bias: float
    format: int = 1

    @cached_property
    def _first_layer(self) -> tuple[Floats, Floats]:
        inputs = [self.inputs[name] for name in NAMES]
        return np.array([one.most for one in inputs]), np.array([one.weights for one in inputs])

    def chances(self, values: Floats) -> Floats:
        """For each row of features, the chance that people would say that the left side entails the right."""
        most, weights = self._first_layer
        hidden = np.maximum(np.minimum(values, most) @ weights + self.hidden_biases, 0)
        found: Floats = 0.5 + 0.5 * np.tanh((hidden @ self.output_weights + self.output_bias) / 2)
        return found


def matrix(features: Sequence[Features]) -> Floats:
    """A row for each pair, and a column for each of `NAMES`."""
    values = chain.from_iterable(map(Features.row, features))
    return np.fromiter(values, float, len(features) * len(NAMES)).reshape(-1, len(NAMES))


def shipped_network() -> Network:
    return msgspec.json.decode(files(__package__).joinpath(WEIGHTS_FILE).read_bytes(), type=Network)
