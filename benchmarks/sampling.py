"""Sampling 25 hypotheses by 400 rules, over a million sentences and over a tenth of them.

    python benchmarks/sampling.py HYPOTHESES_FILE [--home WORKSPACE] [--scratch FOLDER]

The workspace needs lin-dep and the corpus english, whose sentences are repeated to make up the number. Each
repeat is marked, so that it is a text of its own. The time is that of the whole command, from a cold start.
"""

import json
import tempfile
from itertools import cycle, islice
from pathlib import Path

from harness import LEXENT, arguments, run, show

import lexent
from lexent.text.topics import read_topics

RULES_PER_WORD = 200


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("hypotheses", type=Path)
    parser.add_argument("--sentences", type=int, default=1_000_000)
    parser.add_argument("--scratch", type=Path, help="Keep the corpora in this workspace between runs.")
    options = parser.parse_args()
    source = lexent.open(options.home)
    words = sorted({word for hypothesis in read_topics(options.hypotheses) for word in hypothesis.split()})
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        lexent.open(options.scratch or Path(folder, "home")) as scratch,
    ):
        source.export("jsonl", Path(folder, "rules.jsonl"), words, resource=f"lin-dep:top={RULES_PER_WORD}")
        scratch.load("table", Path(folder, "rules.jsonl"), name="neighbours")
        for size in (options.sentences // 10, options.sentences):
            name = f"sentences-{size}"
            if name not in scratch.corpus:
                texts = enumerate(islice(cycle(source.corpus.get("english").iter_texts()), size))
                lines = Path(folder, "sentences.txt")
                with lines.open("w", encoding="utf-8") as file:
                    file.writelines(f"{text} ({number % 997})\n" for number, text in texts)
                scratch.corpus.add(name, lines, unit="line")
            command = [
                *LEXENT,
                "--home",
                scratch.home,
                "eval",
                "sample",
                name,
                "--corpus",
                name,
                "--resample",
            ]
            command += ["--hypotheses", options.hypotheses, "--resource", "neighbours", "--format", "json"]
            process = run(command, repeat=3)
            coverage = json.loads(process.out)["coverage"][0]
            counts = {key: coverage[key] for key in ("rules", "texts", "items")}
            rows.append({"sentences": size, **counts, "seconds": process.seconds, "MB": process.megabytes})
    show(rows)


if __name__ == "__main__":
    main()
