"""Rules from any wordnet: each link between two synsets holds between all of their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ..kg.rule import Rule, SensePair
from ..kg.slurs import is_slur

#: The relation that a link also gives when it is read backwards.
CONVERSES = {"hypo": "hyper", "instance": "hyper", "holo": "mero"}

#: The parts of speech of a wordnet's letters. A satellite is an adjective.
POS = {"n": "n", "v": "v", "a": "a", "s": "a", "r": "r"}

MAX_WORDS = 1000
"""The most words that a user's file may give one sense. Their rules grow with the square of it."""

#: Glosses that mention fewer distinct terms than this are too little text to show which are rare.
_ENOUGH_MENTIONED = 10_000

_WORD = re.compile(r"[\w-]+")
_OFFENSIVE_LABELS = {"ethnic slur", "obscenity", "disparagement"}
_RUDE = "offensive|derogator|disparag|pejorativ|vulgar|obscene|contemptuous|insulting|racist|abusive|uncomplimentary"
# A gloss must call the word offensive, and not the thing: `a derogatory term`, but not `an offensive smell`.
_OFFENSIVE_GLOSS = re.compile(
    rf"\b(?:{_RUDE})\w* (?:\w+ )?(?:terms?|names?|words?|slang|reference|way of referring|epithets?)\b for"
    rf"|^(?:an? )?(?:\w+ ){{0,2}}(?:{_RUDE})\w* (?:\w+ )?(?:terms?|names?|slang|reference)\b"
    rf"|\((?:\w+ ){{0,3}}(?:{_RUDE}|slur)"
    rf"|\b(?:used|considered|regarded as) (?:\w+ )?(?:{_RUDE})"
    r"|\bterm of (?:abuse|contempt|disparagement)",
    re.IGNORECASE,
)


class Synset(NamedTuple):
    """A sense with its words. `pos` is `n`, `v`, `a` or `r`, and `usage` holds labels such as `slang`."""

    pos: str
    words: Sequence[str]
    gloss: str = ""
    usage: tuple[str, ...] = ()


class Link(NamedTuple):
    """`left ⇒ right` between two synsets, or only between the two words of them that are named."""

    left: str
    relation: str
    right: str
    left_word: str | None = None
    right_word: str | None = None


class Member(NamedTuple):
    """A word in one of its senses, with the evidence that `SensePair` describes."""

    word: str
    sense: str
    pos: str
    rank: int
    count: int  # type: ignore[assignment]
    pos_senses: int
    pos_total: int
    senses: int
    total: int
    mentions: int | None
    usage: tuple[str, ...]
    offensive: bool


@dataclass(frozen=True)
class Wordnet:
    """A wordnet of one language. The three mappings on words are keyed by word and synset.

    Attributes:
        links: Each link once. Those in `CONVERSES` are not given backwards as well.
        order: A number that is lower for a word's earlier senses. Without it, counts decide.
        counts: How often the word has been seen in that sense.
        usage: Labels on the word alone, beside its synset's.
        own_glosses: Whether the glosses are in the wordnet's language, and so show which words are common.
    """

    lang: str
    synsets: Mapping[str, Synset]
    links: Iterable[Link]
    order: Mapping[tuple[str, str], int] = field(default_factory=dict)
    counts: Mapping[tuple[str, str], int] = field(default_factory=dict)
    usage: Mapping[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)
    own_glosses: bool = True

    def glosses(self) -> dict[str, str]:
        return {name: synset.gloss for name, synset in self.synsets.items() if synset.gloss}

    def members(self) -> dict[str, list[Member]]:
        """The words of each synset."""
        senses: defaultdict[str, list[str]] = defaultdict(list)
        for name, synset in self.synsets.items():
            for word in dict.fromkeys(synset.words):
                senses[word].append(name)
        rude = {name for name, synset in self.synsets.items() if _OFFENSIVE_GLOSS.search(synset.gloss)}
        members: dict[str, list[Member]] = {name: [] for name in self.synsets}
        mentions = self._mentions(senses.keys())
        informed = any(self.counts.values()) or len(mentions) >= _ENOUGH_MENTIONED
        for word, names in senses.items():
            for member in self._senses_of(word, names, rude, mentions[word] if informed else None):
                members[member.sense].append(member)
        return members

    def _mentions(self, words: Container[str]) -> Counter[str]:
        """How often each term of one or two words occurs in the glosses."""
        mentions: Counter[str] = Counter()
        for synset in self.synsets.values() if self.own_glosses else ():
            tokens = _WORD.findall(synset.gloss)
            mentions.update(filter(words.__contains__, [*tokens, *map(" ".join, pairwise(tokens))]))
        return mentions

    def _senses_of(
        self, word: str, names: list[str], rude: set[str], mentions: int | None
    ) -> Iterator[Member]:
        counts = {name: self.counts.get((word, name), 0) for name in names}
        total = sum(counts.values())
        by_pos: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted(names, key=lambda name: (self.order.get((word, name), 0), -counts[name])):
            by_pos[self.synsets[name].pos].append(name)
        for pos, alike in by_pos.items():
            pos_total = sum(counts[name] for name in alike)
            usually_offensive = pos == "n" and self.lang.startswith("en") and is_slur(word)
            for rank, name in enumerate(alike, 1):
                usage = tuple(sorted({*self.synsets[name].usage, *self.usage.get((word, name), ())}))
                offensive = name in rude or not _OFFENSIVE_LABELS.isdisjoint(usage)
                # A reader sees the word and not the sense, so a word whose first sense offends always does.
                usually_offensive |= offensive and rank == 1
                evidence = rank, counts[name], len(alike), pos_total, len(names), total, mentions
                yield Member(word, name, pos, *evidence, usage, offensive or usually_offensive)

    def rules(self, skipped: Counter[str]) -> Iterator[Rule]:
        """Synonyms within each synset, and the rules of every link and of its converse."""
        members = self.members()
        for words in members.values():
            yield from (self.rule(a, "syn", b) for a in words for b in words if a is not b)
        for left, relation, right, left_word, right_word in self.links:
            if left not in members or right not in members:
                skipped["a link to a synset that is not in the source"] += 1
                continue
            converse = CONVERSES.get(relation)
            for a in members[left]:
                for b in members[right]:
                    if a.word != b.word and left_word in (None, a.word) and right_word in (None, b.word):
                        yield self.rule(a, relation, b)
                        if converse:
                            yield self.rule(b, converse, a)

    def rule(self, a: Member, relation: str, b: Member) -> Rule:
        """The rule from one word in a sense to another."""
        pair = SensePair(
            a.sense,
            b.sense,
            a.rank,
            b.rank,
            a.pos_senses,
            b.senses,
            a.count,
            a.pos_total,
            b.count,
            b.total,
            a.mentions,
            a.senses + a.total - a.pos_senses - a.pos_total,
        )
        usage = tuple(sorted({*a.usage, *b.usage})) if a.usage or b.usage else ()
        offensive = a.offensive or b.offensive
        return Rule(
            a.word, b.word, relation, a.pos, self.lang, senses=(pair,), offensive=offensive, usage=usage
        )
