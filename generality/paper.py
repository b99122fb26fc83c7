"""The paper's decision on pairs of sentences: T entails H by generality when AISs(T‖H) < AISs(H‖T)."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from math import isnan

from ..text.counts import Counts
from .infosimba import ais, aiss
from .levels import bags
from .measures import measure_named, symmetric_conditional_probability


@dataclass(frozen=True)
class Decision:
    """A pair's AISs both ways: `forward` is (T‖H) and `backward` is (H‖T).

    Attributes:
        unknown: The terms that were left out because the corpus lacks them.
        ais_forward: AIS, like `ais_backward`. With IS, they are None unless asked for, or if they divide by 0.
    """

    text: str
    hypothesis: str
    generality: bool
    forward: float
    backward: float
    reason: str
    unknown: tuple[str, ...]
    ais_forward: float | None = None
    ais_backward: float | None = None
    infosimba: float | None = None

    def as_dict(self) -> dict[str, object]:
        return asdict(self)


def decide_by_aiss(
    counts: Counts,
    pairs: Sequence[tuple[str, str]],
    measure: str,
    level: str,
    stop_words: Collection[str],
    ratios: bool = False,
) -> list[Decision]:
    """Decide each pair. `ratios` adds AIS and IS, which take three times the counting."""
    chosen = measure_named(measure)
    terms = bags(counts, (side for pair in pairs for side in pair), level, stop_words)
    sides = [(terms[text], terms[hypothesis]) for text, hypothesis in pairs]
    extras: list[list[float]] = [[] for _ in pairs]
    if ratios:
        (scores, asymmetric), (_, symmetric) = ais(counts, sides, [chosen, symmetric_conditional_probability])
        extras = [list(map(float, row)) for row in zip(*asymmetric, symmetric.forward, strict=True)]
    else:
        (scores,) = aiss(counts, sides, [chosen])
    decisions = []
    for pair, both, forward, backward, extra in zip(
        pairs, sides, scores.forward.tolist(), scores.backward.tolist(), extras, strict=True
    ):
        lacking = [[term for term in bag if counts.corpus.lemma_id(term[0]) is None] for bag in both]
        if any(len(bag) == len(gone) for bag, gone in zip(both, lacking, strict=True)):
            reason = "a sentence has no word that the corpus holds"
        else:
            reason = (
                f"AISs(T‖H) {'<' if forward < backward else '>' if forward > backward else '='} AISs(H‖T)"
            )
        unknown = tuple(dict.fromkeys(term[0] for gone in lacking for term in gone))
        defined = (None if isnan(value) else value for value in extra)
        decisions.append(
            Decision(pair[0], pair[1], forward < backward, forward, backward, reason, unknown, *defined)
        )
    return decisions
