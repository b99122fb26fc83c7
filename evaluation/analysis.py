"""Why a resource scores as it does: Mirkin et al.'s Tables 2 and 3, and where its yield comes from."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

import msgspec
import numpy as np

from .estimates import Keep, Verdicts, everything, macro_average, precision, shares, tally
from .results import Interval, defined
from .sample import Cell, Stratum
from .tasks import RULE_KIND, RULES, Item, Verdict

TOP_RULES = 5


class RuleKinds(msgspec.Struct, frozen=True):
    """Table 2: how a resource's applications divide by the kind of their rule.

    Shares are macro-averaged, so that once every rule is labelled, the valid ones add up to the precision.

    Attributes:
        lexical_precision: The precision of the rules that need only the right lexical context. The lower it
            is, the more sensitive to context the resource.
        labelled: The share of the applications whose rule has a label.
    """

    invalid: dict[str, float]
    valid: dict[str, float]
    lexical_precision: float | None
    labelled: float


class RuleRecord(msgspec.Struct, frozen=True):
    """Table 3: a rule's judged applications, and a text of the kind for which it is listed."""

    lhs: str
    rhs: str
    relations: list[str]
    valid: int
    invalid: int
    hypothesis: str
    text: str


class Portion(msgspec.Struct, frozen=True):
    """The yield of the rules of one relation or context flag. A text can count under several."""

    by: str
    name: str
    applications: int
    precision: float | None
    yield_: float = msgspec.field(name="yield")
    share: float | None


def rule_kinds(cells: Sequence[Cell], verdicts: Verdicts, kinds: Mapping[str, str]) -> RuleKinds | None:
    """Table 2 from `kinds`, each rule item's label. None if no application's rule has one."""
    columns = [(valid, kind) for valid in (False, True) for kind in RULE_KIND.choices]
    rows, labelled, applications = [], 0, 0
    for cell in cells:
        counts = Counter(
            (bool(share.valid), kinds.get(Item.of(RULES, *stratum.pair).id))
            for stratum, _, share in shares(cell, verdicts)
            if share.entailing
        )
        applications += counts.total()
        if total := sum(counts[column] for column in columns):
            rows.append([counts[column] / total for column in columns])
            labelled += total
    if not rows:
        return None
    mean = dict(zip(columns, np.mean(rows, axis=0).tolist(), strict=True))
    invalid, valid = ({kind: mean[outcome, kind] for kind in RULE_KIND.choices} for outcome in (False, True))
    lexical = precision(valid["lexical"], valid["lexical"] + invalid["lexical"])
    return RuleKinds(invalid, valid, defined(lexical), labelled / applications)


def top_rules(
    cells: Sequence[Cell], verdicts: Verdicts, items: Mapping[str, Item], kind: Verdict
) -> list[RuleRecord]:
    """The rules with the most judged applications of one kind; among equals, those that stand for the most."""
    counts: Counter[tuple[tuple[str, str], Verdict]] = Counter()
    reach: dict[tuple[str, str], float] = {}
    examples: dict[tuple[str, str], tuple[Stratum, Item]] = {}
    for cell in cells:
        for stratum, application, share in shares(cell, verdicts):
            pair, item, verdict = stratum.pair, items[application.item], verdicts[application.item]
            counts[pair, verdict] += 1
            if verdict is kind:
                reach[pair] = reach.get(pair, 0) + share.weighted_entailing
                if pair not in examples or len(item.text) < len(examples[pair][1].text):
                    examples[pair] = stratum, item
    records = []
    for pair in sorted(examples, key=lambda pair: (-counts[pair, kind], -reach[pair], pair))[:TOP_RULES]:
        stratum, item = examples[pair]
        valid, invalid = counts[pair, Verdict.VALID], counts[pair, Verdict.INVALID]
        relations = sorted(_names(stratum, "relation"))
        records.append(RuleRecord(*pair, relations, valid, invalid, item.hypothesis, item.text))
    return records


def filtered(cells: Sequence[Cell], verdicts: Verdicts, keep: Keep) -> tuple[int, float, float]:
    """The judged applications, the macro-averaged precision and the total yield of the rules that pass."""
    tallies = [tally(cell, verdicts, keep) for cell in cells]
    return (
        int(sum(one.entailing for one in tallies)),
        macro_average(np.array([precision(one.valid, one.entailing) for one in tallies])),
        float(np.nansum([one.texts for one in tallies])),
    )


def precision_if_settled(
    cells: Sequence[Cell], verdicts: Verdicts, tied: Mapping[str, Collection[Verdict]]
) -> Interval | None:
    """The precision if every tie went to its vote least in the rules' favour, and if to the one most so."""
    favour = (Verdict.INVALID, Verdict.DISCARDED, Verdict.VALID).index
    ends = []
    for pick in (min, max):
        settled = {item: pick(votes, key=favour) for item, votes in tied.items()}
        ends.append(filtered(cells, {**verdicts, **settled}, everything)[1])
    return None if np.isnan(ends).any() else (min(ends), max(ends))


def portions(cells: Sequence[Cell], verdicts: Verdicts) -> Iterator[Portion]:
    """A resource's yield by relation, then by context flag."""
    *_, whole = filtered(cells, verdicts, everything)
    for by in ("relation", "context"):
        for name in sorted({name for cell in cells for s in cell.strata for name in _names(s, by)}):
            applications, share_valid, texts = filtered(cells, verdicts, partial(_has, by, name))
            yield Portion(
                by, name, applications, defined(share_valid), texts, texts / whole if whole else None
            )


def unique_yield(cells: Sequence[Cell], verdicts: Verdicts) -> tuple[float, float]:
    """The yield from texts that no other selection of the study retrieves, and the whole yield."""
    parts = [(a.shared, share.texts) for cell in cells for _, a, share in shares(cell, verdicts)]
    return float(sum(texts for shared, texts in parts if not shared)), float(sum(texts for _, texts in parts))


def _names(stratum: Stratum, by: str) -> set[str]:
    if by == "relation":
        return {rule.relation for rule in stratum.rules}
    return {flag for rule in stratum.rules for flag in rule.contexts} or {"none"}


def _has(by: str, name: str, stratum: Stratum) -> bool:
    return name in _names(stratum, by)
