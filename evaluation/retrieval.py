"""Steps 1 to 3 of Mirkin et al.: fetch the rules, make intermediate hypotheses, retrieve their texts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kg.rule import Rule
from ..kg.selection import Selection
from ..text.topics import tidy_term
from .hypotheses import Hypothesis
from .sample import BASELINE

if TYPE_CHECKING:
    from ..kg.graph import RuleGraph
    from ..text.corpus import Corpus

Ids = NDArray[np.int64]

#: A table of more rules was made by a program, and would be slow to read through.
_HAND_MADE = 20_000


class Candidate(NamedTuple):
    """A rule about to be applied to a text, on the way to a hypothesis. `id` is the text's."""

    text: str
    rule: Rule
    hypothesis: str
    intermediate: str
    id: int


Check = Callable[[Sequence[Candidate]], Sequence[bool]]
"""Says which applications to keep. It is given all of one hypothesis's at once, so that it can batch."""


@dataclass(frozen=True)
class Arm:
    """A row of a study: a selection of rules, applied wherever they match or only where `check` agrees."""

    name: str
    selection: Selection
    check: Check | None = None


@dataclass(frozen=True)
class Retrieved:
    """The texts that one pair of terms retrieves for one hypothesis, or a random `share` of them."""

    intermediate: str
    rules: tuple[Rule, ...]
    rank: int
    ids: Ids
    share: float = 1.0


@dataclass(frozen=True)
class Population:
    """All that one row retrieves for one hypothesis. `rules` also counts the pairs that retrieve nothing."""

    row: str
    selection: str
    hypothesis: str
    rules: int
    strata: Sequence[Retrieved]


def retrieve(
    graph: "RuleGraph", corpus: "Corpus", hypothesis: Hypothesis, arms: Sequence[Arm]
) -> Iterator[Population]:
    """The baseline's population for `hypothesis`, then each arm's, before its check."""
    direct = Retrieved(hypothesis.text, (), 0, np.asarray(corpus.match(hypothesis.elements), dtype=np.int64))
    yield Population(BASELINE, BASELINE, hypothesis.text, 0, [direct] if len(direct.ids) else [])

    matched: dict[tuple[int, str], Ids] = {}
    for arm in arms:
        strata = []
        for place, element in enumerate(hypothesis.elements):
            rules = graph.rules(rhs=element, resource=arm.selection, lang=corpus.analyzer.lang)
            for lhs, (rank, group) in _pairs(rules).items():
                if (place, lhs) not in matched:
                    ids = corpus.match(hypothesis.parts(place, lhs), without=hypothesis.elements)
                    matched[place, lhs] = np.asarray(ids, dtype=np.int64)
                intermediate = hypothesis.intermediate(place, lhs)
                strata.append(Retrieved(intermediate, tuple(group), rank, matched[place, lhs]))
        kept = [stratum for stratum in strata if len(stratum.ids)]
        yield Population(arm.name, str(arm.selection), hypothesis.text, len(strata), kept)


def hindered(graph: "RuleGraph", corpus: "Corpus", hypotheses: Sequence[Hypothesis], name: str) -> list[str]:
    """The rules of a hand-made table that would be fetched, or match more, were they spelled as in a dictionary.

    A capital in a left side must be in the text, and a word fetches only the closest spelling of a right side.
    """
    resource = graph.resource(name)
    if resource.method != "load table" or resource.size > _HAND_MADE:
        return []
    tidy, lang = cache(partial(tidy_term, analyzer=corpus.analyzer)), corpus.analyzer.lang
    words = {word for hypothesis in hypotheses for word in hypothesis.elements}
    fetched = {term for terms in graph.entries(words, resource=name, lang=lang).values() for term in terms}
    wanted = set(map(tidy, words))
    return sorted(
        {
            f"{rule.lhs} ⇒ {rule.rhs}"
            for rule in graph.iter_rules(resource=name, lang=lang)
            if tidy(rule.rhs) in wanted and (rule.rhs not in fetched or tidy(rule.lhs)[0] != rule.lhs[0])
        }
    )


def _pairs(rules: Sequence[Rule]) -> dict[str, tuple[int, list[Rule]]]:
    """The rules of one element by left side, each with the best rank that a `top` filter gives them."""
    pairs: dict[str, tuple[int, list[Rule]]] = {}
    ranks: dict[str, int] = {}
    for rule in Selection(top=len(rules)).best(rules) if rules else ():
        ranks[rule.rhs] = ranks.get(rule.rhs, 0) + 1
        pairs.setdefault(rule.lhs, (ranks[rule.rhs], []))[1].append(rule)
    return pairs
