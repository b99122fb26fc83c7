"""The inputs of `interfaces.py`, drawn from a corpus by a seed and written on demand."""

import csv
import json
import random
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from synthetic import word, write_rules

import lexent

#: For each kind of input: a small number, and ten times the usual one.
SIZES = {
    "words": (1, 1000),
    "depth": (2, 8),
    "rules": (1000, 200_000),
    "links": (200, 20_000),
    "texts": (2000, 200_000),
    "sentences": (1, 1000),
    "parses": (1000, 10_000),
    "pairs": (10, 2000),
    "sides": (3, 100),
    "hypotheses": (3, 250),
    "items": (60, 10_000),
    "judged": (20, 200),
}

#: How each format writes a file's opening, the link number `n` from `a` to `b`, and its close.
_SKOS = 'e:{a} s:prefLabel "{a}"@en; s:broader e:{b}. e:{b} s:prefLabel "{b}"@en.\n'
_FORMATS = {
    "skos.ttl": ("@prefix s: <http://www.w3.org/2004/02/skos/core#>. @prefix e: <urn:e:>.\n", _SKOS, ""),
    "owl.ttl": (
        "@prefix r: <http://www.w3.org/2000/01/rdf-schema#>.\n",
        "<urn:e:{a}> r:subClassOf <urn:e:{b}>.\n",
        "",
    ),
    "solr.txt": ("", "{a}, {b}\n", ""),
    "lin.txt": ("", "({a} (desc 9) (sims\n{b}\t0.5\n))\n", ""),
    "conceptnet.csv": ("", '/a/{n}\t/r/IsA\t/c/en/{a}\t/c/en/{b}\t{{"weight": 1.0}}\n', ""),
    "lmf.xml": (
        '<LexicalResource><Lexicon id="e" language="en">',
        '<LexicalEntry id="w{a}"><Lemma writtenForm="{a}" partOfSpeech="n"/><Sense id="s{a}" synset="{a}"/>'
        '</LexicalEntry><Synset id="{a}" partOfSpeech="n"><SynsetRelation relType="hypernym" target="{b}"/></Synset>\n',
        "</Lexicon></LexicalResource>",
    ),
}


class Inputs:
    """`n` has the size of each kind of input. As a mapping, this fills in a command line."""

    def __init__(self, graph: lexent.Workspace, folder: Path, large: bool, seed: int) -> None:
        self.graph, self.folder, self._seed = graph, folder, seed
        self.n = {kind: sizes[large] for kind, sizes in SIZES.items()}

    def __getitem__(self, name: str) -> object:
        return self.n[name[2:]] if name.startswith("n_") else getattr(self, name)

    def _lines(self, name: str, lines: Iterable[str]) -> Path:
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return self.folder / name

    def _table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
        with (self.folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return self.folder / name

    def _texts(self, size: int) -> list[str]:
        corpus = self.graph.corpus.get("english")
        return corpus.texts(random.Random(self._seed).sample(range(len(corpus)), size))

    @cached_property
    def kinds(self) -> dict[str, str]:
        """Nouns of the corpus, each with a word that it is a kind of."""
        seen = list(
            dict.fromkeys(
                w
                for text in self._texts(5000)
                for w in text.split()
                if w.islower() and w.isalpha() and len(w) > 3
            )
        )
        rules = self.graph.rules(lhs=seen, relation="hypo", pos="n", resource="wordnet", exact=True)
        best = {rule.lhs: rule.rhs for rule in reversed(rules) if rule.rhs.isalpha() and rule.weight > 0.1}
        return {noun: best[noun] for noun in seen if noun in best}

    @cached_property
    def words(self) -> list[str]:
        return list(self.kinds)[: self.n["words"]]

    @property
    def word(self) -> str:
        return self.words[0]

    @property
    def far(self) -> str:
        """The farthest term above `word` within the depth."""
        rules = self.graph.rules(lhs=self.word, relation="hypo", depth=self.n["depth"], resource="wordnet")
        return max(rules, key=lambda rule: rule.steps).rhs

    @property
    def rhs(self) -> str:
        return " ".join(f"--rhs {word}" for word in self.words)

    @property
    def query(self) -> str:
        terms = " ".join(f"en:{word}" for word in self.words)
        return f"SELECT * {{ VALUES ?t {{ {terms} }} ?r lx:rhs ?t; lx:relation lx:hypo; lx:lhs/rdfs:label ?lhs }}"

    @cached_property
    def sides(self) -> Path:
        return self._lines("sides.txt", list(self.kinds)[: self.n["sides"]])

    @cached_property
    def table(self) -> Path:
        write_rules(self.folder / "mine.tsv", self.n["rules"], self._seed)
        return self.folder / "mine.tsv"

    @cached_property
    def formats(self) -> Path:
        """A folder with one made-up hierarchy in several formats."""
        for name, (opening, link, close) in _FORMATS.items():
            links = (link.format(n=n, a=word(n), b=word(n // 5)) for n in range(1, self.n["links"]))
            self._lines(name, [opening + "".join(links) + close])
        return self.folder

    @cached_property
    def abstracts(self) -> Path:
        rows = [(noun.title(), f"{noun.title()} is a kind of {kind}.") for noun, kind in self.kinds.items()]
        return self._table("abstracts.csv", ["title", "abstract"], rows[: self.n["sentences"]])

    @cached_property
    def corpus(self) -> Path:
        return self._lines(
            "corpus.jsonl", (json.dumps({"text": text}) for text in self._texts(self.n["texts"]))
        )

    @cached_property
    def sentences(self) -> list[str]:
        return [text for text in self._texts(3000) if 30 < len(text) < 300][: self.n["sentences"]]

    @cached_property
    def sentence_file(self) -> Path:
        return self._lines("sentences.txt", self.sentences)

    @cached_property
    def word_pairs(self) -> list[tuple[str, str]]:
        """Nouns with their kinds and with other nouns, by turns."""
        others = list(self.kinds)[::-1]
        pairs = [
            (noun, rhs)
            for (noun, kind), other in zip(self.kinds.items(), others, strict=True)
            for rhs in (kind, other)
        ]
        return pairs[: self.n["pairs"]]

    @cached_property
    def word_pair_file(self) -> Path:
        rows = [(*pair, ("yes", "no")[place % 2]) for place, pair in enumerate(self.word_pairs)]
        return self._table("word-pairs.csv", ["lhs", "rhs", "label"], rows)

    @cached_property
    def sentence_pairs(self) -> list[tuple[str, str]]:
        """Sentences, each beside itself with one noun made more general."""
        pairs = []
        for text in self._texts(5000):
            if len(text) < 200 and (noun := next((w for w in text.split()[::-1] if w in self.kinds), None)):
                pairs.append((text, " ".join(self.kinds[w] if w == noun else w for w in text.split())))
        return pairs[: self.n["pairs"]]

    @cached_property
    def sentence_pair_file(self) -> Path:
        rows = [(*pair, ("yes", "no")[place % 2]) for place, pair in enumerate(self.sentence_pairs)]
        return self._table("sentence-pairs.csv", ["text", "hypothesis", "generality"], rows)

    @cached_property
    def hypotheses(self) -> Path:
        nouns = list(self.kinds)[: 2 * self.n["hypotheses"]]
        return self._lines("hypotheses.txt", map(" ".join, zip(nouns[::2], nouns[1::2], strict=True)))

    @cached_property
    def few_hypotheses(self) -> Path:
        return self._lines("few.txt", ["water pollution", "bank failure", "child labor"])

    @property
    def sheet(self) -> Path:
        """The exported sheet, filled in at random."""
        with (self.folder / "sheet.csv").open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        generator = random.Random(self._seed)
        for row in rows:
            row["entails_intermediate"] = row["entails_hypothesis"] = generator.choice(["yes", "no"])
        return self._table("filled.csv", list(rows[0]), (list(row.values()) for row in rows))

    @property
    def item(self) -> str:
        """The first item of the study."""
        return self.graph.eval.desk("s", "b").cards()[0].item.id
