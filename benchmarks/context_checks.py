"""What context checks are worth: a study of wn-d, wn-d+context and fused+context, judged by the default model.

Needs `wordnet`, a corpus, and `fused` built for the hypotheses' words. The study is kept, with its judgments.
"""

from pathlib import Path

import numpy as np
from harness import arguments, show

import lexent
from lexent.api.applying import ContextCheck
from lexent.evaluation.estimates import shares
from lexent.evaluation.judging import model_answers
from lexent.evaluation.labels import verdicts
from lexent.evaluation.retrieval import Candidate
from lexent.evaluation.tasks import APPLICATIONS

RESAMPLES = 4000


def ratio(above, below):
    """The ratio of two sums over hypotheses, with its 95% interval by the bootstrap over them."""
    above, below = np.asarray(above, float), np.asarray(below, float)
    drawn = np.random.default_rng(0).integers(len(above), size=(RESAMPLES, len(above)))
    low, high = np.percentile(above[drawn].sum(axis=1) / below[drawn].sum(axis=1), [2.5, 97.5])
    return f"{above.sum() / below.sum():.2f} ({low:.2f} to {high:.2f})"


def headline(report):
    """Each row's measures. Its precision is compared with wn-d's on the hypotheses for which both have one."""
    plain = report.resources["wn-d"].hypotheses
    for name, row in report.resources.items():
        own = [row.hypotheses[hypothesis] for hypothesis in plain]
        pairs = [
            (one.weighted_precision, other.weighted_precision)
            for one, other in zip(own, plain.values(), strict=True)
        ]
        gaps = [first - second for first, second in pairs if None not in (first, second)]
        yield {
            "row": name,
            "weighted precision": row.weighted_precision,
            "above wn-d's": ratio(gaps, np.ones(len(gaps))),
            "yield": round(row.yield_),
            "times wn-d's": ratio([one.yield_ for one in own], [one.yield_ for one in plain.values()]),
        }


def kept_and_removed(workspace, name):
    """Put wn-d's own judged applications through the check, so that both sides share their labels."""
    study = workspace.eval.get(name)
    sample, items = study.sample(), study.items(APPLICATIONS)
    labels = verdicts(model_answers(study, items)[1])
    check, cells = ContextCheck(workspace, sample.design.corpus), sample.of("wn-d")
    tables = np.zeros((2, 2, 2, len(cells)))
    for place, cell in enumerate(cells):
        judged = [one for one in shares(cell, labels) if one[2].entailing]
        candidates = [
            Candidate(
                items[application.item].text, rule, cell.hypothesis, stratum.intermediate, application.text
            )
            for stratum, application, _ in judged
            for rule in stratum.rules
        ]
        passed = {
            (one.id, one.intermediate) for one, ok in zip(candidates, check(candidates), strict=True) if ok
        }
        for stratum, application, share in judged:
            kept = (application.text, stratum.intermediate) in passed
            tables[:, int(share.valid), int(kept), place] += 1, share.weighted_entailing
    for label, (invalid, valid) in zip(("judged", "weighted to the corpus"), tables, strict=True):
        yield {
            "wn-d's applications": label,
            "valid": round(valid.sum()),
            "kept": ratio(valid[1], valid.sum(axis=0)),
            "invalid": round(invalid.sum()),
            "removed": ratio(invalid[0], invalid.sum(axis=0)),
        }


def main():
    parser = arguments(__doc__)
    parser.add_argument("study")
    parser.add_argument("--hypotheses", type=Path, help="default: the corpus's own compounds")
    parser.add_argument("--corpus", default="english")
    parser.add_argument("--per-rule", type=int, default=10)
    parser.add_argument("--budget", type=int)
    options = parser.parse_args()
    workspace = lexent.open(options.home)
    design = {name: getattr(options, name) for name in ("corpus", "hypotheses", "per_rule", "budget")}
    run = workspace.eval.run(options.study, resource="wn-d", check_context=["wn-d", "fused"], **design)
    show([*headline(run.report)])
    print()
    show([*kept_and_removed(workspace, options.study)])


if __name__ == "__main__":
    main()
