"""What a report says of itself: who judged, what was sampled from, and what its averages leave out."""

from collections.abc import Iterator

from ..kg.selection import ALIASES
from ..plurals import counted
from .report import Report

MAX_LISTED = 25

_NAMES = {"precision": "precision", "recall_share": "recall-share", "yield": "yield"}


def provenance(report: Report) -> list[str]:
    """Sentences that state who judged, the seed, the corpus, each resource, and what to beware of."""
    design, origin = report.design, report.origin
    budget = f", a budget of {counted(design.budget, 'item')}" if design.budget else ""
    return [
        report.judging.statement,
        f"Corpus {design.corpus}: {counted(origin.corpus_size, 'text')}, digest {origin.corpus_digest[:12]}. "
        f"Hypotheses: {len(design.hypotheses):,}. Up to {counted(design.per_rule, 'text')} per rule{budget}, seed "
        f"{design.seed}, sampled by lexent {origin.lexent}.",
        *(_resource(report, row) for row in origin.resources),
        *_undefined(report),
        *report.notes,
    ]


def _resource(report: Report, row: str) -> str:
    resource, title = report.origin.resources[row], report.titles[row]
    facts = [
        ALIASES.get(row, row),
        resource.title or resource.name,
        f"version {resource.version}" if resource.version else "",
        "rebuilt from its published method" if resource.rebuilt else "",
        f"{counted(resource.size, 'rule')} in all",
        resource.restrictions or "loaded whole",
        f"digest {resource.digest[:12]}",
    ]
    return f"{title}: {', '.join(fact for fact in dict.fromkeys(facts) if fact not in ('', title))}."


def _undefined(report: Report) -> Iterator[str]:
    if not (report.judging.by_model or report.judging.by_people):
        return
    for measure, name in _NAMES.items():
        rows: dict[tuple[str, ...], list[str]] = {}
        for row, result in report.resources.items():
            if left_out := result.undefined[measure]:
                rows.setdefault(tuple(left_out), []).append(report.titles[row])
        for hypotheses, titles in rows.items():
            listed = "; ".join(hypotheses[:MAX_LISTED]) + "; …" * (len(hypotheses) > MAX_LISTED)
            yield f"{', '.join(titles)} {'have' if titles[1:] else 'has'} no {name} for: {listed}."
