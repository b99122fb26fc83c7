"""Each builder's quality on data that it was not tuned on, and its time and memory.

    python benchmarks/builders.py --home WORKSPACE [--corpus english] [--only lin-dep cbc] [--cost]

Words are split in two by hash. The builders' defaults were chosen on `--part tune`, and the figures in the docs are
from `--part report`. Nothing is stored in the workspace, except the corpus's parse if it is missing.
"""

import inspect
import random
import sys
import time
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from harness import arguments, run, show

import lexent
from lexent.api.sources import source_named
from lexent.loaders import gloss_builders, lin, snow_builder
from lexent.loaders.base import LoadEnv
from lexent.loaders.building import parses_of
from lexent.loaders.gloss_parses import parsed_glosses
from lexent.loaders.paths import noun_paths
from lexent.loaders.taxonomy import wordnet_taxonomy
from lexent.loaders.triples import count_triples, dependencies
from lexent.text.parallel import ALL_CORES

METHODS = ["lin-dep", "lin-prox", "cbc", "snow", "xwn", "glosses"]
SAMPLE, LEAST_COUNT = 600, 50


def share(flags) -> str:
    flags = list(flags)
    return f"{np.mean(flags):.1%}" if flags else "-"


class Bench:
    def __init__(self, home: Path, corpus: str, part: str) -> None:
        workspace = lexent.open(home)
        self.env = LoadEnv(workspace.downloads, workspace.progress, workspace)
        self.corpus, self.half = workspace.corpus.get(corpus), int(part == "report")

    def has(self, word: str, one_in: int = 2) -> bool:
        """Whether a word is in this part. With an even `one_in` above 2, in a smaller piece of it."""
        return zlib.crc32(word.encode()) % one_in == self.half

    def rules(self, method: str, only_rhs=None, **options):
        build = source_named("build", method).function()
        given = {"corpus": self.corpus} if "corpus" in inspect.signature(build).parameters else {}
        return build(env=replace(self.env, only_rhs=only_rhs), **given, **options).rules

    @cached_property
    def taxonomy(self):
        return wordnet_taxonomy(self.env)

    @cached_property
    def real_lin(self) -> dict[str, list[str]]:
        """The real noun neighbours, best first, of a sample of the words that are mostly nouns."""
        counts = np.bincount(self.corpus.lemma_ids)
        nouns = [
            word
            for word, count in zip(self.corpus.vocabulary, counts, strict=True)
            if count >= LEAST_COUNT and self.has(word)
            if (senses := self.taxonomy.senses.get(("n", word))) and 2 * senses[0].pos_total > senses[0].total
        ]
        sample = frozenset(random.Random(0).sample(nouns, min(SAMPLE, len(nouns))))
        real = lin.load_dep(env=replace(self.env, only_rhs=sample)).rules
        return ranked(rule for rule in real if rule.pos == "n" and rule.rhs in sample)

    def neighbours(self, name: str, rules) -> dict:
        """How many of each word's first ten neighbours the real thesaurus lists. A missing one counts as wrong."""
        ours, real = ranked(rule for rule in rules if rule.pos in ("n", "")), self.real_lin
        pool, rng = sorted({word for words in ours.values() for word in words}), random.Random(0)
        first = {word: [*ours.get(word, ()), *[""] * 10][:10] for word in real}
        return {
            "builder": name,
            "words": len(real),
            "covered": share(word in ours for word in real),
            "first listed": share(first[word][0] in real[word] for word in real),
            "top 10 listed": share(other in real[word] for word in real for other in first[word]),
            "top 10 in its top 50": share(other in real[word][:50] for word in real for other in first[word]),
            "listed by chance": share(
                other in real[word] for word in real for other in rng.choices(pool, k=10)
            ),
        }

    def above(self, word: str, pos: str = "n") -> dict[str, int]:
        """The synsets of a word and above it, with the fewest links to each."""
        found = {}
        for member in self.taxonomy.senses.get((pos, word), ()):
            for synset, links in [(member.sense, 0), *self.taxonomy.ancestors(member.sense).items()]:
                found[synset] = min(links, found.get(synset, links))
        return found

    def hypernyms(self, name: str, pairs: list[tuple[str, list[str]]]) -> dict:
        """How often WordNet has one of the synsets above the word, and how often once the pairs are shuffled."""

        def links(word: str, synsets: list[str]) -> float:
            above = self.above(word)
            return min((above[synset] for synset in synsets if synset in above), default=np.inf)

        found = [links(*pair) for pair in pairs]
        shuffled = random.Random(0).sample([synsets for _, synsets in pairs], len(pairs))
        return {
            "builder": name,
            "checked": len(pairs),
            "an ancestor": share(n < np.inf for n in found),
            "within 2 links": share(n <= 2 for n in found),
            "ancestor by chance": share(
                links(a, b) < np.inf for (a, _), b in zip(pairs, shuffled, strict=True)
            ),
        }

    def checkable(self, rules) -> list[tuple[str, list[str]]]:
        """The noun rules of this part whose left side WordNet has."""
        senses = self.taxonomy.senses
        pairs = {(rule.lhs, rule.rhs) for rule in rules if rule.pos == "n" and rule.relation != "topical"}
        return [
            (left, [member.sense for member in senses.get(("n", right), ())])
            for left, right in sorted(pairs)
            if self.has(left) and ("n", left) in senses
        ]

    def triples(self, extract):
        parses = parses_of(self.corpus, self.env, None, ALL_CORES)
        return count_triples(parses, extract, "triples", self.env, ALL_CORES)

    def snow(self) -> list[dict]:
        """Hide a sixth of WordNet's nouns, and see where they are put back."""
        defaults = {name: p.default for name, p in inspect.signature(snow_builder.build).parameters.items()}
        hidden = {word for pos, word in self.taxonomy.senses if pos == "n" and self.has(word, 6)}
        evidence = self.triples(dependencies), self.triples(noun_paths), self.taxonomy
        options = defaults["min_count"], defaults["min_pairs"], self.env.progress
        placed = [row for row in snow_builder.new_hyponyms(*evidence, *options, hidden) if row[0] in hidden]
        return [
            self.hypernyms(
                f"snow, probability from {least}", [(word, [up]) for word, up, p in placed if p >= least]
            )
            for least in sorted({0, defaults["min_probability"], 0.5})
        ]

    def xwn(self) -> dict:
        clauses = parsed_glosses(self.taxonomy.net, self.env, None, ALL_CORES)
        return self.hypernyms("xwn", self.checkable(gloss_builders.xwn_rules(self.taxonomy, clauses)))

    def glosses(self, labelled: list[Path]) -> dict:
        """Of the labelled pairs that the resource has, how many people judged to entail."""
        rows = [line.split("\t") for path in labelled for line in path.read_text("utf-8").splitlines()]
        gold = {(left, right): label == "True" for left, right, label in rows}
        pairs = {(rule.lhs, rule.rhs) for rule in self.rules("glosses")} & gold.keys()
        return {
            "builder": "glosses",
            "checked": len(pairs),
            "entail": share(map(gold.get, pairs)),
            "of all labelled pairs": share(gold.values()),
        }


def ranked(rules) -> dict[str, list[str]]:
    found = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: -rule.score):
        found[rule.rhs].append(rule.lhs)
    return dict(found)


def cost(method: str, home: Path, corpus: str) -> dict:
    """One whole run in one process, without storing the rules."""
    done = run([sys.executable, __file__, "--home", home, "--corpus", corpus, "--count", method])
    rules, cpu = done.out.split()
    return {
        "builder": method,
        "rules": int(rules),
        "CPU s": cpu,
        "wall s": round(done.seconds),
        "MB": done.megabytes,
    }


def main() -> None:
    options = arguments(__doc__)
    options.add_argument("--corpus", default="english")
    options.add_argument("--only", nargs="+", choices=METHODS, default=METHODS)
    options.add_argument("--part", choices=["tune", "report"], default="report")
    options.add_argument(
        "--pairs", nargs="+", type=Path, help="for glosses: rows of left, right, True or False"
    )
    options.add_argument("--cost", action="store_true", help="measure time and memory in place of quality")
    options.add_argument(
        "--count", choices=METHODS, help="run one builder, and print its rules and CPU seconds"
    )
    given = options.parse_args()
    bench = Bench(given.home, given.corpus, given.part)
    if given.count:
        one_job = {} if given.count == "lin-prox" else {"jobs": 1}
        print(sum(1 for _ in bench.rules(given.count, **one_job)), round(time.process_time()))
        return
    if given.cost:
        show([cost(method, given.home, given.corpus) for method in given.only])
        return
    if thesauri := [method for method in given.only if method.startswith("lin")]:
        show([bench.neighbours(name, bench.rules(name, frozenset(bench.real_lin))) for name in thesauri])
    rows = [bench.hypernyms("cbc", bench.checkable(bench.rules("cbc")))] if "cbc" in given.only else []
    rows += bench.snow() if "snow" in given.only else []
    rows += [bench.xwn()] if "xwn" in given.only else []
    if rows:
        show(rows)
    if "glosses" in given.only and given.pairs:
        show([bench.glosses(given.pairs)])


if __name__ == "__main__":
    main()
