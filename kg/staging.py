"""From a loader's stream to a dump: normalise and check each rule, sort by right side, and merge duplicates."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from ..errors import InputError
from ..ontology.relations import CONTEXTS, RELATIONS, context_named, pos_named, relation_named
from ..progress import Progress
from .dumps import write_dump
from .priors import rate
from .resource import Resource, Source
from .rule import DEFAULT_CONTEXTS, UNRATED, Rule, normal_lang, normal_term
from .sorter import Sorter

_identity = attrgetter("lhs", "pos", "relation")


def stage(source: Source, plan: Resource, folder: Path, progress: Progress) -> Resource:
    """Write the source's dump into `folder`, within the restrictions of `plan`, and complete the description."""
    skipped: Counter[str] = Counter()
    relations: Counter[str] = Counter()
    langs = set()
    sorter, scores = Sorter(folder / "sorter"), _Scores()
    rules = progress.track(source.rules, f"Reading {plan.name}", unit="rules", step=10_000)
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(Rule).decode_lines
    for rule in _normalised(rules, plan, skipped, scores):
        sorter.add(rule.lang, rule.rhs, encode(rule))

    def groups() -> Iterator[list[Rule]]:
        with progress.task(f"Sorting {plan.name}", sorter.size, "rules") as advance:
            for *_, records in sorter.groups():
                rows = decode(records)
                group = _merged(rows)
                if plan.top_k and len(group) > plan.top_k:
                    best = set(map(_identity, rate(group, "", scores.are_counts)[: plan.top_k]))
                    group = [rule for rule in group if _identity(rule) in best]
                relations.update(rule.relation for rule in group)
                langs.add(group[0].lang)
                advance(len(rows))
                yield group

    digest = write_dump(folder, groups(), source.glosses)
    return replace(
        plan,
        **asdict(source.provenance),
        digest=digest,
        loaded_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        langs=tuple(sorted(langs)),
        relations=dict(relations.most_common()),
        skipped=dict((source.skipped + skipped).most_common()),
        scores_are_counts=scores.are_counts,
    )


def _kind(
    relation: str, pos: str, lang: str, contexts: tuple[str, ...]
) -> tuple[str, str, str, tuple[str, ...]]:
    relation = relation_named(relation)
    flags = (
        RELATIONS[relation].contexts if contexts == DEFAULT_CONTEXTS else set(map(context_named, contexts))
    )
    return relation, pos and pos_named(pos), normal_lang(lang), tuple(c for c in CONTEXTS if c in flags)


class _Scores:
    """Whether a resource's scores look like counts: whole, not negative, and not all 0 or 1."""

    whole, highest = True, 0.0

    def note(self, score: float) -> None:
        if self.whole:
            self.whole, self.highest = score >= 0 and score.is_integer(), max(self.highest, score)

    @property
    def are_counts(self) -> bool:
        return self.whole and self.highest > 1


def _normalised(
    rules: Iterable[Rule], plan: Resource, skipped: Counter[str], scores: _Scores
) -> Iterator[Rule]:
    term, kind = lru_cache(1 << 18)(normal_term), cache(_kind)
    only_rhs = None if plan.only_rhs is None else set(plan.only_rhs)
    for rule in rules:
        lhs, rhs = term(rule.lhs), term(rule.rhs)
        if only_rhs is not None and rhs.lower() not in only_rhs:
            continue
        if lhs == rhs or not lhs or not rhs:
            skipped["both sides are the same" if lhs and rhs else "a side is empty"] += 1
            continue
        # A loader's numbers may be NumPy's.
        prior, weight = float(rule.prior), float(rule.weight)
        score = None if rule.score is None else float(rule.score)
        if not (prior == UNRATED or 0 <= prior <= 1) or not (weight == UNRATED or 0 <= weight <= 1):
            raise InputError(f"The rule {rule} has a prior or weight outside 0 to 1.")
        if score is not None:
            if not math.isfinite(score):
                raise InputError(f"The rule {rule} has the score {score}, which is not a finite number.")
            scores.note(score)
        yield Rule(
            lhs,
            rhs,
            *kind(rule.relation, rule.pos, rule.lang, tuple(rule.contexts)),
            prior,
            weight,
            score=score,
            senses=rule.senses,
            offensive=rule.offensive,
            usage=rule.usage,
            sources=rule.sources,
            via=rule.via,
        )


def _merged(rules: list[Rule]) -> list[Rule]:
    """One right side's distinct rules, in an order that does not depend on the source's."""
    rules.sort(key=_identity)
    if len(set(map(_identity, rules))) == len(rules):
        return rules
    copies = (list(same) for _, same in groupby(rules, _identity))
    return [same[0] if len(same) == 1 else _union(same) for same in copies]


def _union(same: list[Rule]) -> Rule:
    return replace(
        same[0],
        contexts=tuple(name for name in CONTEXTS if any(name in rule.contexts for rule in same)),
        prior=max(rule.prior for rule in same),
        weight=max(rule.weight for rule in same),
        score=max((rule.score for rule in same if rule.score is not None), default=None),
        senses=tuple(sorted({pair for rule in same for pair in rule.senses})),
        offensive=any(rule.offensive for rule in same),
        usage=tuple(sorted({label for rule in same for label in rule.usage})),
        sources=tuple(sorted({name for rule in same for name in rule.sources})),
        via=min((rule.via for rule in same), key=lambda via: (len(via), via)),
    )
