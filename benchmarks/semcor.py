"""SemCor's sentences with people's sense tags, and Mirkin et al.'s study with those tags as its judge."""

import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from msgspec.structs import replace

from lexent.inference.senses import Readings, Senses, prior_shares

_POS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}


class Tag(NamedTuple):
    lemma: str
    pos: str
    sense: str
    start: int
    end: int


class Tagged(NamedTuple):
    """A sentence, and how often its whole document has each lemma in each sense."""

    text: str
    tags: list[Tag]
    counts: Counter[tuple[str, str]]


class Compound(NamedTuple):
    """Two tagged words side by side, as a hypothesis, and their document's counts."""

    text: str
    words: tuple[Tag, Tag]
    counts: Counter[tuple[str, str]]


def read_halves(folder: Path, wordnet: Any) -> tuple[list[Tagged], list[Tagged]]:
    """The fully tagged documents, dealt alternately into two halves."""
    with wordnet.open("index.sense") as file:
        offsets = {key: int(offset) for key, offset, _, _ in map(str.split, file.read().splitlines())}
    named = cache(lambda pos, offset: wordnet.synset_from_pos_and_offset(pos, offset).name())
    halves: tuple[list[Tagged], list[Tagged]] = [], []
    for number, path in enumerate(sorted(folder.glob("brown[12]/tagfiles/*.xml"))):
        counts: Counter[tuple[str, str]] = Counter()
        for sentence in ElementTree.parse(path).iter("s"):
            text, tags = "", []
            for word in sentence:
                form = (word.text or "").replace("_", " ")
                text += " " * (bool(text) and form[:1] not in ",.;:?!'" and form != "n't") + form
                if (key := f"{word.get('lemma')}%{word.get('lexsn')}") in offsets and not word.get("pn"):
                    lemma, pos = word.get("lemma").replace("_", " "), _POS[word.get("lexsn")[0]]
                    tags.append(Tag(lemma, pos, named(pos, offsets[key]), len(text) - len(form), len(text)))
            counts.update((tag.lemma, tag.sense) for tag in tags)
            halves[number % 2].append(Tagged(text, tags, counts))
    return halves


def without_document(senses: Senses, readings: Readings, counts: Counter[tuple[str, str]]) -> Any:
    """The shares that some words' senses would have without one document's counts, which WordNet's include."""
    pairs = [(reading, sense[0][1]) for reading, sense in senses.of(readings)]
    for reading in readings:
        own = [pair for one, pair in pairs if one == reading]
        left = {pair.lhs: max(pair.lhs_count - counts[reading.term, pair.lhs], 0) for pair in own}
        if gone := sum(pair.lhs_count for pair in own) - sum(left.values()):
            order = sorted(left, key=lambda name: (-left[name], zlib.crc32(name.encode())))
            for at, (one, pair) in enumerate(pairs):
                if one == reading:
                    count, total, rank = (
                        left[pair.lhs],
                        max(pair.lhs_total - gone, 0),
                        order.index(pair.lhs) + 1,
                    )
                    pairs[at] = one, replace(pair, lhs_count=count, lhs_total=total, lhs_rank=rank)
    return prior_shares(pairs)


def compounds(sentences: list[Tagged], rng: random.Random) -> list[Compound]:
    """The distinct compounds of two nouns, shuffled."""
    found = {
        f"{first.lemma} {second.lemma}": ((first, second), sentence.counts)
        for sentence in sentences
        for first, second in pairwise(sentence.tags)
        if first.pos == second.pos == "n"
        and sentence.text[first.end : second.start] == " "
        and first.lemma != second.lemma
        and (first.lemma + second.lemma).isalpha()
    }
    return rng.sample([Compound(text, *rest) for text, rest in found.items()], len(found))


class Study:
    """Retrieval from tagged sentences, and verdicts from their tags."""

    def __init__(self, sentences: list[Tagged], wordnet: Any) -> None:
        self.sentences, self._wordnet = sentences, wordnet
        self._holding: defaultdict[tuple[str, str], dict[int, None]] = defaultdict(dict)
        for number, sentence in enumerate(sentences):
            for tag in sentence.tags:
                self._holding[tag.lemma, tag.sense][number] = None
        self._implied = cache(self._implied_by)

    def retrieve(self, compound: Compound, place: int) -> Iterator[tuple[int, str]]:
        """Each lemma of each sentence that has the compound's other word in its sense, and lacks this one."""
        word, other = compound.words[place], compound.words[1 - place]
        for number in self._holding[other.lemma, other.sense]:
            lemmas = dict.fromkeys(tag.lemma for tag in self.sentences[number].tags)
            if word.lemma not in lemmas:
                yield from ((number, lemma) for lemma in lemmas if lemma != other.lemma)

    def refers(self, number: int, sense: str) -> bool:
        """Whether a sentence has a word in this sense, in one up to two steps narrower, or in a derived one."""
        return any(sense in self._implied(tag.sense) for tag in self.sentences[number].tags)

    def _implied_by(self, name: str) -> set[str]:
        own = self._wordnet.synset(name)
        derived = (other.synset() for lemma in own.lemmas() for other in lemma.derivationally_related_forms())
        starts = [own, *(derived if own.pos() != "n" else ())]
        return {above.name() for start in starts for path in start.hypernym_paths() for above in path[-3:]}
