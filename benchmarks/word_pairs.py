"""Measure `lexent score` on word pairs that people have labelled, and that it was not fitted on.

    python benchmarks/word_pairs.py WORD_PAIRS_FOLDER --home WORKSPACE [--part val] [--resource A+B]...
    python benchmarks/word_pairs.py WORD_PAIRS_FOLDER --words > words.txt      (for --only-rhs)

The folder holds NAME-train.tsv and NAME-val.tsv, and hyperlex-train.txt and hyperlex-dev.txt. docs/fusion.md
says where they are published. HyperLex is measured by Spearman's rho, and the others by average precision.
"""

import argparse
import time
from pathlib import Path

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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--part", default="val")
    parser.add_argument("--resource", action="append", help="resources joined by +, for one pair of rows")
    parser.add_argument("--set", action="append", choices=NAMES, help="default: all")
    parser.add_argument("--words", action="store_true", help="list the words of the train and --part files")
    arguments = parser.parse_args()
    sets = {name: read_set(arguments.folder, name, arguments.part) for name in arguments.set or NAMES}
    rows = [row for found in sets.values() for row in found]
    if arguments.words:
        rows += [row for name in sets for row in read_set(arguments.folder, name, "train")]
        print(*sorted({word for row in rows for word in row[:2]}), sep="\n")
        return
    print(f"{'':36}", *(f"{name:>14}" for name in sets), f"{'pairs/CPU s':>12}")
    print(f"{'pairs':36}", *(f"{len(found):14}" for found in sets.values()))
    with lexent.open(arguments.home) as graph:
        for names in arguments.resource or ["+".join(resource.name for resource in graph.resources())]:
            for embeddings in False, True:
                start = time.process_time()
                pairs = [row[:2] for row in rows]
                scores = iter(graph.score(pairs, resource=names.split("+"), embeddings=embeddings))
                rate = len(rows) / (time.process_time() - start)
                results = [
                    measure([row[2] for row in found], [next(scores).score for _ in found])
                    for found in sets.values()
                ]
                title = names + "+embeddings" * embeddings
                print(f"{title:36}", *(f"{value:14.3f}" for value in results), f"{rate:12.0f}", flush=True)


if __name__ == "__main__":
    main()
