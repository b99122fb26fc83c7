"""Measure `lexent score` on word pairs that people have labelled, and that it was not fitted on.

    python benchmarks/word_pairs.py WORD_PAIRS_FOLDER --home WORKSPACE [--part val] [--resource A+B]...
    python benchmarks/word_pairs.py WORD_PAIRS_FOLDER --words > words.txt      (for --only-rhs)

The folder holds NAME-train.tsv and NAME-val.tsv, and hyperlex-train.txt and hyperlex-dev.txt. docs/fusion.md
says where they are published. HyperLex is measured by Spearman's rho, and the others by average precision.
"""

import time
from pathlib import Path

from harness import arguments, show
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score

import lexent

NAMES = ("kotlerman2010", "hyperlex", "turney2014", "proper2015", "evalution", "bless")
#: Relations that may or may not entail, such as parts and attributes, are left out.
LABELS = {"true": 1, "isa": 1, "synonym": 1, "hyper": 1, "false": 0, "antonym": 0, "coord": 0}


def read_set(folder, name, part):
    """Rows of left side, right side and a label from 0 to 1."""
    if name == "hyperlex":
        lines = (folder / f"hyperlex-{part.replace('val', 'dev')}.txt").read_text("utf-8").splitlines()
        return [(cells[0], cells[1], float(cells[4]) / 6) for cells in map(str.split, lines[1:])]
    rows = (line.split("\t") for line in (folder / f"{name}-{part}.tsv").read_text("utf-8").splitlines())
    return [(lhs, rhs, LABELS[label.lower()]) for lhs, rhs, label in rows if label.lower() in LABELS]


def measure(labels, scores):
    return average_precision_score(labels, scores) if set(labels) <= {0, 1} else spearmanr(labels, scores)[0]


def result(graph, sets, names, embeddings):
    """A row of the report."""
    pairs, start = [row[:2] for rows in sets.values() for row in rows], time.process_time()
    scores = iter(graph.score(pairs, resource=names.split("+"), embeddings=embeddings))
    rate = round(len(pairs) / (time.process_time() - start))
    measures = {
        name: round(measure([row[2] for row in rows], [next(scores).score for _ in rows]), 3)
        for name, rows in sets.items()
    }
    return {"loaded": names + "+embeddings" * embeddings, **measures, "pairs/CPU s": rate}


def main():
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", default="val")
    parser.add_argument("--resource", action="append", help="resources joined by +, for one pair of rows")
    parser.add_argument("--set", action="append", choices=NAMES, help="default: all")
    parser.add_argument("--words", action="store_true", help="list the words of the train and --part files")
    options = parser.parse_args()
    sets = {name: read_set(options.folder, name, options.part) for name in options.set or NAMES}
    pairs = [row[:2] for found in sets.values() for row in found]
    if options.words:
        pairs += [row[:2] for name in sets for row in read_set(options.folder, name, "train")]
        print(*sorted({word for pair in pairs for word in pair}), sep="\n")
        return
    with lexent.open(options.home) as graph:
        choices = options.resource or ["+".join(resource.name for resource in graph.resources())]
        show([result(graph, sets, names, embeddings) for names in choices for embeddings in (False, True)])


if __name__ == "__main__":
    main()
