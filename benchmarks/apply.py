"""Sentences a second through `apply`, with default options and every row given. Needs `wordnet` and a corpus.

Each run starts from nothing, so it includes loading the models. The command's also includes starting Python.
"""

import os
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import LEXENT, arguments, run, show

import lexent


def through_api(home, texts, vectors):
    start = time.perf_counter()
    with lexent.open(home) as workspace:
        workspace.contexts.vectors_folder = vectors
        for found in workspace.apply_each(texts):
            for one in found:
                one.as_dict()
    return time.perf_counter() - start


def main():
    parser = arguments(__doc__)
    parser.add_argument("--corpus", default="english")
    parser.add_argument("--sentences", type=int, default=3000)
    options = parser.parse_args()
    corpus = lexent.open(options.home).corpus.get(options.corpus)
    texts = corpus.texts(random.Random(0).sample(range(len(corpus)), min(len(corpus), options.sentences)))
    command = [*LEXENT, "--home", options.home, "apply"]
    with TemporaryDirectory() as folder:
        (file := Path(folder) / "sentences.txt").write_text("\n".join(texts), "utf-8")
        seconds = {
            "API, with no vectors kept": through_api(options.home, texts, Path(folder)),
            "--file": run([*command, "--file", file]).seconds,
            "--file --format json": run([*command, "--file", file, "--format", "json"]).seconds,
        }
    rows = [
        {"run": name, "seconds": took, "sentences a second": len(texts) / took}
        for name, took in seconds.items()
    ]
    show([*rows, {"run": "one sentence", "seconds": run([*command, "He owns a dog"], repeat=3).seconds}])
    words = sum(len(text.split()) for text in texts) / len(texts)
    print(f"{len(texts):,} sentences of {words:.1f} words, {os.cpu_count()} cores, {sys.platform}")


if __name__ == "__main__":
    main()
