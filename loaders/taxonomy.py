"""A wordnet as the builders consult it: each word's senses, and what stands above each synset."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from ..kg.rule import Rule
from .base import LoadEnv
from .synsets import Member, Wordnet
from .wordnet import open_wordnet, read_wordnet


class Taxonomy:
    """A wordnet's words by synset, and its hierarchy.

    Attributes:
        senses: For a part of speech and a word, its senses from the most usual on.
        parents: Each synset's direct hypernyms, and the classes that it is an instance of.
        instances: The synsets that name individuals.
        classes: The synsets that have instances.
    """

    def __init__(self, net: Wordnet) -> None:
        self.net = net
        self.members = net.members()
        self.senses: dict[tuple[str, str], list[Member]] = {}
        for member in sorted((m for words in self.members.values() for m in words), key=attrgetter("rank")):
            self.senses.setdefault((member.pos, member.word), []).append(member)
        self.parents: defaultdict[str, list[str]] = defaultdict(list)
        self.instances, self.classes = set(), set()
        for link in net.links:
            if link.relation in ("hypo", "instance"):
                self.parents[link.left].append(link.right)
            if link.relation == "instance":
                self.instances.add(link.left)
                self.classes.add(link.right)

    def ancestors(self, synset: str, most_links: int = 100) -> dict[str, int]:
        """The synsets above one, nearest first, each with the number of links to it."""
        found, level = dict[str, int](), [synset]
        for links in range(1, most_links + 1):
            level = [up for each in level for up in self.parents.get(each, ()) if up not in found]
            if not level:
                break
            found |= dict.fromkeys(level, links)
        return found

    def sense_in_gloss(self, synset: str, pos: str, word: str) -> Member | None:
        """The sense of a word in a synset's gloss: one that stands above the synset, or else its first."""
        senses = self.senses.get((pos, word))
        if not senses or len(senses) == 1:
            return senses[0] if senses else None
        above = self.ancestors(synset)
        return min(senses, key=lambda member: above.get(member.sense, 1000))

    def rules(self, synset: str, relation: str, right: Member) -> Iterator[Rule]:
        """The rule to `right` from each word of a synset, unless it is one of them."""
        words = self.members[synset]
        if all(left.word != right.word for left in words):
            yield from (self.net.rule(left, relation, right) for left in words)


def wordnet_taxonomy(env: LoadEnv) -> Taxonomy:
    """WordNet 3.0, whether or not it is loaded in the graph."""
    return Taxonomy(read_wordnet(open_wordnet(env.downloads), env.progress))
