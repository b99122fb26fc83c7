"""Checking a row's applications before they are sampled, at a cost that does not grow with the corpus.

A rule that retrieves too many texts has a known share of them checked. All rules choose by the same random
keys, so a text that one rule checks is also checked by each rule with a larger share that retrieves it.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from .retrieval import Candidate, Check, Population, Retrieved
from .sample import Design
from .sampling import random_keys

if TYPE_CHECKING:
    from ..text.corpus import Corpus

MAX_CHECKED = 2000
"""About the most applications that are checked for one row and hypothesis."""

#: Even so, a rule has this many texts checked for each that may be sampled.
_CHECKED_A_SAMPLED = 2


def checked(population: Population, check: Check | None, corpus: "Corpus", design: Design) -> Population:
    """The population less the texts on which `check` refuses every rule of the pair."""
    if check is None or not population.strata:
        return population
    strata = _affordable(population.strata, design, population.hypothesis)
    ids = sorted({text for stratum in strata for text in stratum.ids.tolist()})
    texts = dict(zip(ids, corpus.texts(ids), strict=True))
    candidates = [
        Candidate(texts[text], rule, population.hypothesis, stratum.intermediate, text)
        for stratum in strata
        for text in stratum.ids.tolist()
        for rule in stratum.rules
    ]
    verdicts = iter(check(candidates) if candidates else ())
    kept = []
    for stratum in strata:
        shape = len(stratum.ids), len(stratum.rules)
        passed = np.array(list(islice(verdicts, shape[0] * shape[1])), dtype=bool).reshape(shape).any(axis=1)
        if passed.any():
            kept.append(replace(stratum, ids=stratum.ids[passed]))
    return replace(population, strata=kept)


def _affordable(strata: Sequence[Retrieved], design: Design, hypothesis: str) -> list[Retrieved]:
    sizes = np.array([len(stratum.ids) for stratum in strata])
    most = bisect_right(range(1, MAX_CHECKED + 1), MAX_CHECKED, key=lambda cap: np.minimum(sizes, cap).sum())
    most = max(most, _CHECKED_A_SAMPLED * design.per_rule)
    thinned = []
    for stratum in strata:
        if (share := most / len(stratum.ids)) < 1:
            chosen = random_keys(stratum.ids, design.seed, hypothesis, "check") / 2.0**64 < share
            stratum = replace(stratum, ids=stratum.ids[chosen], share=share)
        thinned.append(stratum)
    return thinned
