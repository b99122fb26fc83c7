"""What context checks are worth: a study of wn-d, wn-d+context and fused+context, judged by the default model.

Needs `wordnet`, a corpus, and `fused` built for the hypotheses' words. The study is kept, with its judgments.
"""

from collections import Counter
from pathlib import Path

from harness import arguments, show

import lexent
from lexent.api.applying import ContextCheck
from lexent.evaluation.estimates import shares
from lexent.evaluation.judging import model_answers
from lexent.evaluation.labels import verdicts
from lexent.evaluation.retrieval import Candidate
from lexent.evaluation.tasks import APPLICATIONS


def kept_and_removed(workspace, name):
    """Put wn-d's own judged applications through the check, so that both sides share their labels."""
    study = workspace.eval.get(name)
    sample, items = study.sample(), study.items(APPLICATIONS)
    labels = verdicts(model_answers(study, items)[1])
    check, counts, weights = ContextCheck(workspace, sample.design.corpus), Counter(), Counter()
    for cell in sample.of("wn-d"):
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
            key = bool(share.valid), (application.text, stratum.intermediate) in passed
            counts[key] += 1
            weights[key] += share.weighted_entailing
    return [
        {
            "wn-d's applications": label,
            "valid": round(table[True, True] + table[True, False]),
            "kept": table[True, True] / (table[True, True] + table[True, False]),
            "invalid": round(table[False, True] + table[False, False]),
            "removed": table[False, False] / (table[False, True] + table[False, False]),
        }
        for label, table in (("judged", counts), ("weighted to the corpus", weights))
    ]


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
    rows = run.report.resources
    show(
        [
            {
                "row": name,
                "precision": row.precision,
                "weighted precision": row.weighted_precision,
                "yield": round(row.yield_),
                "times wn-d's": row.yield_ / rows["wn-d"].yield_,
            }
            for name, row in rows.items()
        ]
    )
    print()
    show(kept_and_removed(workspace, options.study))


if __name__ == "__main__":
    main()
