"""Indexing against NLTK's tokeniser and lemmatiser, its growth with size, and the speed of matching.

    python benchmarks/indexing.py --home WORKSPACE [--sizes 100000 1000000] [--baseline 300000]

The sentences are those of the built-in `english` corpus, repeated as often as a size needs. In each repeat,
one sentence in six gains a new word, so that the vocabulary keeps growing as a real one does.
"""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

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


@dataclass(frozen=True)
class Cost:
    """What a process and its workers used. Memory is the peak of their sum, mapped files included."""

    wall: float
    cpu: float
    megabytes: float


def measure(script: str, *arguments: object) -> Cost:
    start = time.perf_counter()
    root = psutil.Popen([sys.executable, "-c", script, *map(str, arguments)])
    cpu, peak = {}, 0
    while root.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [root, *root.children(recursive=True)]
            cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
            peak = max(peak, sum(process.memory_info().rss for process in family))
        with contextlib.suppress(psutil.TimeoutExpired):
            root.wait(0.2)
    if root.returncode:
        raise subprocess.CalledProcessError(root.returncode, script)
    return Cost(time.perf_counter() - start, sum(cpu.values()), peak / 1e6)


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


def show(label: str, size: int, cost: Cost, rest: str = "") -> None:
    rate = f"{size / cost.wall:>10,.0f}{1e6 * cost.cpu / size:>12.1f}"
    print(
        f"{label:<18}{size:>11,}{cost.wall:>8.1f}{cost.cpu:>8.1f}{rate}{cost.megabytes:>8,.0f}  {rest}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--home", type=Path, help="a workspace; english is added to it if it is absent")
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

    print(f"{'':<18}{'sentences':>11}{'wall s':>8}{'CPU s':>8}{'a second':>10}{'CPU µs each':>12}{'MB':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "sentences.txt")
        if size := options.baseline:
            write_sentences(file, sentences, size)
            nltk = measure(NLTK_SCRIPT, workspace.downloads.nltk_path("wordnet", "omw-1.4"), file)
            show("NLTK, no index", size, nltk)
            for label, jobs in ("lexent, 1 process", 1), ("lexent, all cores", 0):
                cost = measure(LEXENT_SCRIPT, Path(scratch, label), file, jobs)
                show(
                    label,
                    size,
                    cost,
                    f"{nltk.wall / cost.wall:.1f}x by wall, {nltk.cpu / cost.cpu:.1f}x by CPU",
                )
        for size in options.sizes:
            write_sentences(file, sentences, size)
            home = Path(scratch, str(size))
            cost = measure(LEXENT_SCRIPT, home, file, options.jobs)
            disk = sum(path.stat().st_size for path in home.rglob("*")) / 1e6
            matching = f"{HYPOTHESES * RULES:,} matches in {match_seconds(home):.1f} s"
            show("lexent", size, cost, f"{disk:,.0f} MB on disk, {matching}")


if __name__ == "__main__":
    main()
