"""Lookups of rules against NLTK's WordNet: one from a cold command, and 1,000 from a script.

Needs the resource `wordnet`. Both sides' answers are compared before any time is shown.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import LEXENT, arguments, run, show

import lexent

NLTK_START = """
import json, sys, time
import nltk
nltk.data.path.insert(0, sys.argv[1])
from nltk.corpus import wordnet
"""

NLTK_ONE = """
links = ["hyponyms", "instance_hyponyms", "hypernyms", "instance_hypernyms", "in_topic_domains"]
links += [f"{kind}_{side}" for kind in ("part", "member", "substance") for side in ("meronyms", "holonyms")]
found = set()
for lemma in wordnet.lemmas("water"):
    synset = lemma.synset()
    others = [synset] + [other for link in links for other in getattr(synset, link)()]
    found |= {name for other in others for name in other.lemma_names()}
    found |= {other.name() for other in lemma.derivationally_related_forms() + lemma.antonyms()}
print(json.dumps(sorted(name.replace("_", " ") for name in found - {"water"})))
"""

NLTK_MANY = """
nouns = open(sys.argv[2]).read().split()
wordnet.ensure_loaded()
start = time.perf_counter()
pairs = {
    (name.replace("_", " "), noun)
    for noun in nouns
    for synset in wordnet.synsets(noun, "n") if noun in synset.lemma_names()
    for other in [synset, *synset.hyponyms()]
    for name in other.lemma_names() if name != noun
}
print(json.dumps([time.perf_counter() - start, sorted(pairs)]))
"""

LEXENT_MANY = """
import json, sys, time
import lexent
nouns = open(sys.argv[2]).read().split()
graph = lexent.open(sys.argv[1])
graph.resources()
start = time.perf_counter()
options = dict(relation=["syn", "hypo"], pos="n", resource="wordnet")
rules = %s
pairs = {(rule.lhs, rule.rhs) for rule in rules}
print(json.dumps([time.perf_counter() - start, sorted(pairs)]))
"""
CALLS = {
    "one call": "graph.rules(rhs=nouns, **options)",
    "a call each": "[rule for noun in nouns for rule in graph.rules(rhs=noun, **options)]",
}


def frequent_nouns(wordnet: Path, how_many: int) -> list[str]:
    """The nouns that are tagged most often in WordNet's counts, and that it lists in lower case."""
    counts: Counter[str] = Counter()
    for key, _, count in map(str.split, (wordnet / "cntlist.rev").read_text().splitlines()):
        word, _, kind = key.partition("%")
        counts[word] += int(count) * (kind[0] == "1" and word.isalpha())
    synsets = [line.split() for line in (wordnet / "data.noun").read_text().splitlines() if line[0] != " "]
    listed = {word for fields in synsets for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]}
    return [word for word, _ in counts.most_common() if word in listed][:how_many]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--nouns", type=int, default=1000)
    parser.add_argument("--repeat", type=int, default=3)
    options = parser.parse_args()
    downloads = lexent.open(options.home).downloads
    nltk_data, repeat = downloads.nltk_path("wordnet"), options.repeat

    def row(job: str, ours: float, theirs: float, megabytes: int | None = None) -> dict[str, object]:
        return {
            "job": job,
            "lexent s": ours,
            "NLTK s": theirs,
            "ratio": theirs / ours,
            "lexent MB": megabytes,
        }

    command = [*LEXENT, "--home", options.home, "rules", "--rhs", "water", "--resource", "wordnet"]
    theirs = run([sys.executable, "-c", NLTK_START + NLTK_ONE, nltk_data], repeat)
    # NLTK cannot follow a pertainym backwards, so lexent's answer has a few more words.
    missing = set(json.loads(theirs.out)) - {
        rule["lhs"] for rule in json.loads(run([*command, "--format", "json"]).out)
    }
    if missing:
        raise SystemExit(f"lexent lacks {missing}")
    ours = run(command, 2 * repeat + 1)
    rows = [row("cold rules --rhs water", ours.seconds, theirs.seconds, ours.megabytes)]

    with tempfile.TemporaryDirectory() as folder:
        nouns = Path(folder, "nouns.txt")
        nouns.write_text("\n".join(frequent_nouns(downloads.path("wordnet"), options.nouns)))
        theirs = run([sys.executable, "-c", NLTK_START + NLTK_MANY, nltk_data, nouns], repeat)
        their_work, their_pairs = json.loads(theirs.out)
        for name, call in CALLS.items():
            ours = run([sys.executable, "-c", LEXENT_MANY % call, options.home, nouns], repeat)
            our_work, our_pairs = json.loads(ours.out)
            if our_pairs != their_pairs:
                raise SystemExit(
                    f"The answers differ: {set(map(tuple, our_pairs)) ^ set(map(tuple, their_pairs))}"
                )
            job = f"{options.nouns:,} nouns, {name}"
            rows.append(row(f"{job}, whole script", ours.seconds, theirs.seconds, ours.megabytes))
            rows.append(row(f"{job}, without start-up", our_work, their_work))
    show(rows)


if __name__ == "__main__":
    main()
