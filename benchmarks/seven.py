"""Table 1 of Mirkin et al.: all seven resources under one evaluation, beside the paper's figures.

    python benchmarks/seven.py --home WORKSPACE --hypotheses FILE --wikipedia DUMP_OR_TABLE

Makes each resource that the workspace lacks, for the hypotheses' words only, and then runs `lexent eval run`.
Run it again to go on after an interruption.
"""

import json
import subprocess
from pathlib import Path

from harness import LEXENT, arguments, show

import lexent

#: Each row's selection, the command that makes its resource, and the paper's precision and recall-share.
ROWS = {
    "snow": ("build", "snow", 56, 8),
    "wn-d": ("load", "wordnet", 55, 24),
    "xwn": ("build", "xwn", 51, 9),
    "wikifs": ("load", "wikifs", 45, 7),
    "cbc": ("build", "cbc", 33, 9),
    "lin-dep": ("load", "lin-dep", 28, 45),
    "lin-prox": ("build", "lin-prox", 24, 36),
    "lin-dep-rebuilt": ("build", "lin-dep", None, None),
    "glosses": ("build", "glosses", None, None),
}


def percent(share: float | None) -> int | None:
    return None if share is None else round(100 * share)


def main() -> None:
    options = arguments(__doc__)
    options.add_argument("--hypotheses", type=Path, required=True, help="one to a line")
    options.add_argument("--wikipedia", type=Path, help="what wikifs is loaded from, if it is not there yet")
    options.add_argument("--corpus", default="english")
    options.add_argument("--study", default="seven")
    options.add_argument("--budget", type=int, default=2000)
    given = options.parse_args()
    workspace = lexent.open(given.home)
    loaded = {resource.name for resource in workspace.resources()}
    if "wikifs" not in loaded and not given.wikipedia:
        options.error("the workspace has no wikifs: give --wikipedia")
    if given.corpus not in workspace.corpus:
        workspace.corpus.add(given.corpus)
    words = given.hypotheses.read_text("utf-8").split()
    for row, (verb, source, *_) in ROWS.items():
        if (name := "wordnet" if row == "wn-d" else row) not in loaded:
            own = {"corpus": given.corpus} if verb == "build" and source not in ("xwn", "glosses") else {}
            own |= {"path": given.wikipedia} if source == "wikifs" else {}
            getattr(workspace, verb)(source, name=name, only_rhs=None if row == "wn-d" else words, **own)
    command = [*LEXENT, "--home", given.home, "eval", "run", given.study, "--corpus", given.corpus]
    command += ["--hypotheses", given.hypotheses, "--budget", given.budget, "--format", "json"]
    command += [word for row in ROWS for word in ("--resource", row)]
    report = json.loads(subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True).stdout)
    show(
        [
            {
                "resource": row,
                "precision": percent(report["resources"][row]["precision"]),
                "paper's precision": precision,
                "recall-share": percent(report["resources"][row]["recall_share"]),
                "paper's recall-share": recall_share,
            }
            for row, (_, _, precision, recall_share) in ROWS.items()
        ]
    )


if __name__ == "__main__":
    main()
