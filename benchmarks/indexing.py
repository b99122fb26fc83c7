"""Indexing against NLTK's tokeniser and lemmatiser, its growth with size, and the speed of matching.

    python benchmarks/indexing.py --home WORKSPACE [--sizes 100000 1000000] [--baseline 300000]

The sentences are those of the built-in `english` corpus, repeated as often as a size needs. In each repeat,
one sentence in six gains a new word, so that the vocabulary keeps growing as a real one does.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import arguments, run, show

import lexent

NLTK_SCRIPT = """
import sys, nltk
nltk.data.path.insert(0, sys.argv[1])
lemmatize = nltk.WordNetLemmatizer().lemmatize
for line in open(sys.argv[2], encoding="utf-8"):
    [lemmatize(word.lower()) for word in nltk.word_tokenize(line, preserve_line=True)]
"""
LEXENT_SCRIPT = """
import sys, lexent
lexent.open(sys.argv[1]).corpus.add("bench", sys.argv[2], jobs=int(sys.argv[3]) or None)
"""
HYPOTHESES, RULES = 25, 400


def measure(label: str, size: int, script: str, *parameters: object) -> dict:
    """A row for one run. CPU time and memory include the workers, and memory includes mapped files."""
    before = os.times()
    process = run([sys.executable, "-c", script, *parameters])
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return {
        "run": label,
        "sentences": size,
        "wall s": process.seconds,
        "CPU s": cpu or None,  # Windows does not report it.
        "sentences a second": round(size / process.seconds),
        "MB": process.megabytes,
    }


def write_sentences(path: Path, sentences: list[str], size: int) -> None:
    letters = str.maketrans("0123456789", "bcdfghjklm")
    with path.open("w", encoding="utf-8") as file:
        for number in range(size):
            is_new = number >= len(sentences) and number % 6 == 0
            prefix = f"Q{str(number).translate(letters)} " if is_new else ""
            file.write(f"{prefix}{sentences[number % len(sentences)]}\n")


def match_seconds(home: Path) -> float:
    """The CPU time to match every rule of a study on a corpus just opened. One left side in five is a phrase."""
    corpus = lexent.open(home).corpus.get("bench")
    common = np.argsort(-np.bincount(corpus.lemma_ids[:5_000_000]), kind="stable")[100:8000]
    words = [corpus.vocabulary[number] for number in common]
    rng = random.Random(0)
    start = time.process_time()
    for _ in range(HYPOTHESES):
        hypothesis = rng.sample(words[:1500], 2)
        for rule in range(RULES):
            lhs = " ".join(rng.sample(words, 2 if rule % 5 == 0 else 1))
            corpus.match([lhs, hypothesis[rule % 2]], without=hypothesis)
    return time.process_time() - start


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument(
        "--sizes", type=int, nargs="*", default=[100_000, 1_000_000], help="sentences to index"
    )
    parser.add_argument(
        "--baseline", type=int, default=300_000, help="sentences to give NLTK too; 0 for none"
    )
    parser.add_argument("--jobs", type=int, default=0, help="processes for --sizes; default: one a core")
    options = parser.parse_args()
    workspace = lexent.open(options.home)
    corpora = workspace.corpus
    sentences = list((corpora.get if "english" in corpora else corpora.add)("english").iter_texts())
    random.Random(0).shuffle(sentences)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        file = Path(scratch, "sentences.txt")
        if size := options.baseline:
            write_sentences(file, sentences, size)
            data = workspace.downloads.nltk_path("wordnet", "omw-1.4")
            nltk = measure("NLTK, with no index", size, NLTK_SCRIPT, data, file)
            rows = [nltk]
            for label, jobs in ("lexent, one process", 1), ("lexent, all cores", 0):
                rows.append(measure(label, size, LEXENT_SCRIPT, Path(scratch, label), file, jobs))
            show([row | {"times faster": nltk["wall s"] / row["wall s"]} for row in rows])
            print(flush=True)
        rows = []
        for size in options.sizes:
            write_sentences(file, sentences, size)
            home = Path(scratch, str(size))
            row = measure("lexent", size, LEXENT_SCRIPT, home, file, options.jobs)
            row["MB on disk"] = sum(path.stat().st_size for path in home.rglob("*")) // 10**6
            rows.append(row | {f"CPU s for {HYPOTHESES * RULES:,} matches": match_seconds(home)})
        show(rows)


if __name__ == "__main__":
    main()
