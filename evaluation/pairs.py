"""Scoring a selection of rules against word pairs that people have labelled."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from ..errors import InputError
from ..kg.rule import normal_term
from ..kg.selection import Selection
from ..progress import SILENT, Progress
from ..text.files import StrPath
from ..text.tables import Row, read_table
from .estimates import f1, precision
from .results import defined

if TYPE_CHECKING:
    from ..kg.graph import RuleGraph

WordPair = tuple[str, str]
Scorer = Callable[[Sequence[WordPair]], Sequence[float | None]]
"""Gives each pair a score, or None for a pair that it knows nothing of."""

SIDES = ("lhs", "rhs")
SIDE_ALIASES = {"lhs": ("left", "word1", "hyponym"), "rhs": ("right", "word2", "hypernym")}

_COLUMNS = (*SIDES, "label")
_ALIASES = {**SIDE_ALIASES, "label": ("entails", "gold", "rating", "avg_score", "score")}


class LabelledPair(NamedTuple):
    """A pair, with 1 or 0 for whether the left side entails the right, or a rating of how far it does."""

    lhs: str
    rhs: str
    label: float


class PairResult(msgspec.Struct, frozen=True):
    """How a selection does on labelled pairs. Ratings give `spearman`, and yes or no labels give the rest.

    Attributes:
        covered: How many of the pairs it has a rule or chain for.
    """

    resource: str
    pairs: int
    covered: int
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    average_precision: float | None = None
    spearman: float | None = None


def read_pairs(
    path: StrPath,
    columns: Sequence[str] | None = None,
    encoding: str | None = None,
    positive: Collection[str] = (),
) -> list[LabelledPair]:
    """Read the columns lhs, rhs and label. If labels are names, `positive` lists those that mean yes."""
    wanted = {name.casefold() for name in positive}
    try:
        rows = list(read_table(path, _COLUMNS, columns=columns, aliases=_ALIASES, encoding=encoding))
    except InputError as error:
        # Published sets are mostly three bare columns. A header would not pass for a labelled pair.
        try:
            rows = list(read_table(path, _COLUMNS, columns=columns or _COLUMNS, encoding=encoding))
            _pair(rows[0], wanted)
        except (InputError, IndexError):
            raise error from None
    pairs = [_pair(row, wanted) for row in rows]
    if not pairs:
        raise InputError.at(path, None, "no pairs. Write rows such as: lake,water,yes")
    labels = {row["label"].casefold() for row in rows}
    if absent := wanted - labels:
        raise InputError.unknown("label for --positive:", min(absent), sorted(labels)[:30])
    return pairs


def _pair(row: Row, positive: Collection[str]) -> LabelledPair:
    for column in _COLUMNS:
        row.filled(column)
    if positive:
        label = float(row["label"].casefold() in positive)
    elif row["label"].isalpha():
        try:
            label = float(bool(row.flag("label")))
        except InputError:
            raise row.error(
                f"label is {row['label']!r}. Write yes, no or a number, or say which labels mean yes with --positive."
            ) from None
    else:
        label = row.number("label") or 0.0
    return LabelledPair(normal_term(row["lhs"]), normal_term(row["rhs"]), label)


def best_rule_scorer(
    graph: "RuleGraph", selection: Selection, lang: str | None = None, progress: Progress = SILENT
) -> Scorer:
    """Score a pair by the prior of the selection's best rule for it, or chain if the selection has a depth.

    Labelled pairs are about ordinary statements, so a rule flagged for other contexts alone (`mammal ⇒ whale`)
    counts only if the selection asks for relations or contexts by name.
    """
    named = selection.relation is not None or selection.context is not None

    def score(lhs: str, rhs: str) -> float | None:
        rules = graph.rules(rhs, lhs, resource=selection, lang=lang)
        return max(
            (r.prior for r in rules if named or not r.contexts or "upward" in r.contexts), default=None
        )

    return lambda pairs: [
        score(*pair) for pair in progress.track(pairs, f"Scoring with {selection}", len(pairs), "pairs", 20)
    ]


def evaluate_pairs(
    name: str, pairs: Sequence[LabelledPair], scorer: Scorer, threshold: float = 0.0
) -> PairResult:
    """Measure a scorer. A pair with a score of at least `threshold` is a yes, and one with none ranks last."""
    if math.isnan(threshold):
        raise InputError("The threshold must be a number, not nan.")
    from scipy.stats import spearmanr
    from sklearn.metrics import average_precision_score

    scores = np.array(scorer([(pair.lhs, pair.rhs) for pair in pairs]), dtype=float)
    labels = np.array([pair.label for pair in pairs])
    covered = ~np.isnan(scores)
    ranks = np.where(covered, scores, scores[covered].min(initial=0) - 1)
    sizes = name, len(pairs), int(covered.sum())
    if not set(labels) <= {0, 1}:
        varied = np.ptp(ranks) > 0 and np.ptp(labels) > 0
        return PairResult(*sizes, spearman=float(spearmanr(ranks, labels).statistic) if varied else None)
    said = covered & (ranks >= threshold)
    right = labels[said].sum()
    exact, complete = precision(right, said.sum()), precision(right, labels.sum())
    average = float(average_precision_score(labels, ranks)) if labels.any() else None
    return PairResult(*sizes, defined(exact), defined(complete), defined(f1(exact, complete)), average)
