"""The accuracy of `lexent entails` on MoNLI and MED, with a parse and with word order alone.

    python benchmarks/entailment.py FILE...

Give MoNLI's JSON Lines files and MED's table. The workspace needs wordnet. Each file is halved by the words that
a pair's sentences share, which keeps a pair with its reverse. The prover was developed on the half named tuning.
"""

import re
import zlib
from pathlib import Path

from harness import arguments, show

import lexent
from lexent.generality.scoring import wilson
from lexent.text.tables import read_table

HALVES = ("tuning", "held-out")


def half(text, hypothesis):
    shared = set(re.findall(r"\w+", text.lower())) & set(re.findall(r"\w+", hypothesis.lower()))
    return HALVES[zlib.crc32(" ".join(sorted(shared)).encode()) % 2]


def main():
    parser = arguments(__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    options = parser.parse_args()
    rows = [
        (path.name, row["sentence1"], row["sentence2"], row["gold_label"] == "entailment")
        for path in options.files
        for row in read_table(path, ["sentence1", "sentence2", "gold_label"])
        if half(row["sentence1"], row["sentence2"]) == options.half
    ]
    entailment, table = lexent.open(options.home).entailment, []
    for parse in (True, False):
        proofs = entailment.pairs([row[1:3] for row in rows], lang="en", resource="wordnet", parse=parse)
        for path in options.files:
            answers = [
                (row[3], proof.entails)
                for row, proof in zip(rows, proofs, strict=True)
                if row[0] == path.name
            ]
            accuracy, low, high = wilson(sum(gold == ours for gold, ours in answers), len(answers))
            proved = answers.count((True, True))
            table.append(
                {
                    "file": path.name,
                    "parse": parse,
                    "pairs": len(answers),
                    "accuracy": accuracy,
                    "low": low,
                    "high": high,
                    "precision": proved / sum(ours for _, ours in answers),
                    "recall": proved / sum(gold for gold, _ in answers),
                }
            )
    show(table)


if __name__ == "__main__":
    main()
