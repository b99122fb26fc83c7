"""Snow, Jurafsky and Ng (2005): whether one noun is a hypernym of another, from the paths seen between them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from ..errors import InputError
from .synsets import Member
from .taxonomy import Taxonomy
from .triples import Triples

Known = Mapping[str, Sequence[Member]]
"""The nouns that the taxonomy has, with their senses."""

FOLDS = 3
#: A pair less likely than this is not worth keeping.
_LEAST_CHANCE = 0.03


def fitted(features: Any, labels: Any, what: str) -> Any:
    """A logistic regression, unless the corpus gives it nothing to learn from."""
    if labels.all() or not labels.any():
        raise InputError(
            f"The corpus has too few nouns that WordNet knows to learn {what} from. "
            "Use a larger one, or lower --min-count and --min-pairs."
        )
    return LogisticRegression(solver="liblinear", random_state=0).fit(features, labels)


def likely_hypernyms(
    paths: Triples, taxonomy: Taxonomy, known: Known, min_pairs: int
) -> dict[str, list[tuple[str, float]]]:
    """For each noun, the known nouns that may be its hypernyms, each with its chance.

    A noun's chances come from a classifier that was not trained on it, so known nouns look as new ones would.
    """
    common = np.bincount(paths.relation)[paths.relation] >= min_pairs
    first, path, second = (
        column[common].astype(np.int64) for column in (paths.left, paths.relation, paths.right)
    )
    # Either end of a path may be the hyponym, and each reading is a feature of its own.
    lower, upper = np.concatenate([first, second]), np.concatenate([second, first])
    size = max(len(paths.names), 1)
    is_known = np.array([name[1:] in known and name[0] == "n" for name in paths.names], bool)
    kept = is_known[upper]
    pairs, rows = np.unique(lower[kept] * size + upper[kept], return_inverse=True)
    kinds, columns = np.unique(np.concatenate([2 * path, 2 * path + 1])[kept], return_inverse=True)
    strengths = np.log2(1 + np.tile(paths.counts[common], 2)[kept])
    features = csr_array(
        (strengths, (rows.astype(np.int32), columns.astype(np.int32))), (len(pairs), len(kinds))
    )
    lower, upper = np.divmod(pairs, size)
    labels = _labels(paths.names, lower, upper, taxonomy, known)
    chances = np.zeros(len(pairs))
    for fold in range(FOLDS):
        held = lower % FOLDS == fold
        taught = ~held & (labels >= 0)
        classifier = fitted(features[taught], labels[taught] == 1, "hypernym patterns")
        chances[held] = classifier.predict_proba(features[held])[:, 1] if held.any() else 0
    found = defaultdict(list)
    for pair in np.flatnonzero(chances >= _LEAST_CHANCE):
        found[paths.names[lower[pair]][1:]].append((paths.names[upper[pair]][1:], float(chances[pair])))
    return dict(found)


def _labels(names: list[str], lower: Any, upper: Any, taxonomy: Taxonomy, known: Known) -> Any:
    """1 where the upper noun stands above the first sense of the lower, 0 where it is above none, or else -1."""

    @cache
    def above(noun: int) -> tuple[set[str], set[str]]:
        words = [
            {member.word for up in taxonomy.ancestors(sense.sense) for member in taxonomy.members[up]}
            for sense in known[names[noun][1:]]
        ]
        return words[0], set.union(*words)

    def label(noun: int, other: int) -> int:
        if names[noun][1:] not in known:
            return -1
        usual, ever = above(noun)
        return 1 if (word := names[other][1:]) in usual else -1 if word in ever else 0

    return np.fromiter(map(label, lower.tolist(), upper.tolist()), np.int8, len(lower))
