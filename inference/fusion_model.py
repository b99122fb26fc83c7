"""The one model of lexical entailment between two words: a logistic regression on `Features`."""

import math
from importlib.resources import files

import msgspec

from .fusion_features import Features, Values

WEIGHTS_FILE = "fusion_weights.json"


class Weights(msgspec.Struct, frozen=True):
    """A weight for each feature, as benchmarks/fit_fusion.py fits them."""

    shared: Values
    forward: Values
    backward: Values
    format: int = 1

    def chance(self, features: Features) -> float:
        """The chance that people would say that the left side entails the right."""
        odds = 0.0
        for weights, values in zip((self.shared, self.forward, self.backward), features, strict=True):
            for name, value in values.items():
                odds += weights.get(name, 0.0) * value
        return 0.5 + 0.5 * math.tanh(odds / 2)


def shipped_weights() -> Weights:
    return msgspec.json.decode(files(__package__).joinpath(WEIGHTS_FILE).read_bytes(), type=Weights)
