"""Sentences a second through `apply`, with every row turned into plain values. Needs `wordnet` and a corpus.

The first run embeds the definitions of the words that it meets, and later runs read them from the cache.
"""

import os
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import arguments, show

import lexent


def measure(name, workspace, texts, resources):
    start, processor = time.perf_counter(), time.process_time()
    results = workspace.apply_each(texts, resource=resources)
    terms = sum(len([one.as_dict() for one in found[:30]]) for found in results)
    seconds, processor = time.perf_counter() - start, time.process_time() - processor
    rates = {"a second": len(texts) / seconds, "a CPU second": len(texts) / processor}
    return {"run": name, "sentences": len(texts), "rows": terms, **rates}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--corpus", default="english")
    parser.add_argument("--resource", action="append", help="default: all")
    parser.add_argument("--sentences", type=int, default=3000)
    parser.add_argument("--first-run", action="store_true", help="start with no definitions embedded")
    options = parser.parse_args()
    corpus = lexent.open(options.home).corpus.get(options.corpus)
    texts = corpus.texts(random.Random(0).sample(range(len(corpus)), min(len(corpus), 2 * options.sentences)))
    first, second = texts[::2], texts[1::2]
    with TemporaryDirectory() as folder, lexent.open(options.home) as workspace:
        if options.first_run:
            workspace.contexts.vectors_folder = Path(folder)
        rows = [
            measure("from the start, models loading", workspace, first, options.resource),
            measure("as many other sentences next", workspace, second, options.resource),
        ]
    show(rows)
    print(
        f"{sum(len(text.split()) for text in texts) / len(texts):.1f} words a sentence, {os.cpu_count()} cores"
    )


if __name__ == "__main__":
    main()
