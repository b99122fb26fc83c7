"""Aligning the words and phrases of two sentences: by lemma, and then by rules and chains of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cached_property, partial
from itertools import groupby, pairwise
from typing import NamedTuple

from ..kg.chains import Chain
from ..progress import SILENT, Progress
from .alignment_rules import Lexicon, Reach
from .alignment_words import MAX_WORDS, Sentence, Span
from .polarity import Mark
from .polarity_operators import word_set


class Edit(StrEnum):
    """What the hypothesis has in the place of some words of the text."""

    same = "same"
    synonym = "synonym"
    broader = "broader"
    narrower = "narrower"
    related = "related"
    opposite = "opposite"
    deleted = "deleted"
    inserted = "inserted"


class Link(NamedTuple):
    """Words of the text and of the hypothesis that answer to each other. One side may be empty.

    `chain` runs from the narrower side to the broader, and `likelihood` is its chance of holding here.
    """

    text: Span
    hypothesis: Span
    edit: Edit
    chain: Chain | None = None
    likelihood: float = 1.0


@dataclass(frozen=True)
class Alignment:
    """Links that hold every word of both sentences once, in the order of the text and then of the hypothesis.

    `crowded` says that there were too many differences to seek chains for. `compounds` are each sentence's
    phrases around a difference that the graph knows as nouns of their own.
    """

    text: Sentence
    hypothesis: Sentence
    links: tuple[Link, ...]
    crowded: bool = False
    compounds: tuple[tuple[Span, ...], tuple[Span, ...]] = ((), ())

    @cached_property
    def paired(self) -> list[Link]:
        """The links that have words of both sentences."""
        return [link for link in self.links if link.text and link.hypothesis]

    @cached_property
    def shared(self) -> list[Link]:
        """Those of `paired` that have content."""
        return [link for link in self.paired if self.text.content[link.text[0]]]

    @cached_property
    def moved(self) -> list[Link]:
        """Those of `shared` that changed places with a neighbour."""
        return crossed(self.shared)

    def describe(self, link: Link, mark: Mark) -> dict[str, object]:
        """A link and its context as plain values."""
        return {
            "text": self.text.written(link.text),
            "hypothesis": self.hypothesis.written(link.hypothesis),
            "edit": link.edit.value,
            "polarity": mark.polarity.value,
            "operators": mark.reason,
            "rule": link.chain and str(link.chain),
        }


_BATCH = 500
_EDITS = {"syn": Edit.synonym, "antonym": Edit.opposite, "derivation": Edit.related}
COORDINATORS = word_set("and or e ou y")
_PARTICLES = word_set("up down on off in out over")


def align(
    pairs: Sequence[tuple[Sentence, Sentence]],
    lexicon: Lexicon,
    progress: Progress = SILENT,
    crowd: int = MAX_WORDS,
) -> list[Alignment]:
    """Align each text with its hypothesis.

    The graph is asked about many pairs at once, and only about the words that a sentence's partner lacks. Where
    one sentence has more than `crowd` of those, single rules link them, and no chains.
    """
    found = []
    with (progress if len(pairs) > _BATCH else SILENT).task("Aligning", len(pairs), "pairs") as advance:
        for start in range(0, len(pairs), _BATCH):
            drafts = [_Draft(text, hypothesis, crowd) for text, hypothesis in pairs[start : start + _BATCH]]
            if not lexicon.is_empty:
                lexicon.learn(term for draft in drafts if not draft.crowded for term in draft.spellings())
                lexicon.learn_near(term for draft in drafts if draft.crowded for term in draft.spellings())
                for draft in drafts:
                    draft.link_by_rules(lexicon)
            found += [draft.finished(lexicon) for draft in drafts]
            advance(len(drafts))
    return found


def crossed(links: Iterable[Link]) -> list[Link]:
    """Of some links in the order of the text, the neighbours that the hypothesis has the other way round."""
    return [link for pair in pairwise(links) if pair[0].hypothesis > pair[1].hypothesis for link in pair]


def runs(places: Iterable[int]) -> list[Span]:
    """Rising places, cut where they are not consecutive."""
    groups = groupby(enumerate(places), lambda item: item[1] - item[0])
    return [tuple(place for _, place in group) for _, group in groups]


class _Draft:
    def __init__(self, text: Sentence, hypothesis: Sentence, crowd: int) -> None:
        self.text, self.hypothesis = text, hypothesis
        self.links: list[Link] = []
        self.same = _same_lemmas(text, hypothesis)
        self.back = {there: here for here, there in self.same.items()}
        left, right = _open_spans(text, self.same), _open_spans(hypothesis, self.back)
        self.crowded = max(sum(len(span) == 1 for span in spans) for spans in (left, right)) > crowd
        # A phrase may hold a word that both sentences have: "sea lion" against "lion".
        self.left = _spelled(
            text, left | {(self.back[at],) for span in right for at in span if at in self.back}
        )
        self.right = _spelled(
            hypothesis, right | {(self.same[at],) for span in left for at in span if at in self.same}
        )

    def spellings(self) -> Iterator[str]:
        """The terms to ask the graph about."""
        sides = [self.left, self.right]
        for spans in [min(sides, key=len)] if self.crowded or not all(sides) else sides:
            for spellings in spans.values():
                yield from spellings

    def _candidates(self, lexicon: Lexicon) -> Iterator[Link]:
        up, down = partial(lexicon.near, "lhs"), partial(lexicon.near, "rhs")
        if not self.crowded:
            searches = [(True, lexicon.above, Edit.broader), (False, lexicon.above, Edit.narrower)]
        elif len(self.left) <= len(self.right):
            searches = [(True, up, Edit.broader), (True, down, Edit.narrower)]
        else:
            searches = [(False, down, Edit.broader), (False, up, Edit.narrower)]
        for from_text, reach, edit in searches:
            sides = (self.left, self.right) if from_text else (self.right, self.left)
            for start, goal, chance, chain in _chains(*sides, reach):
                here, there = (start, goal) if from_text else (goal, start)
                yield Link(here, there, _EDITS.get(chain.relation, edit), chain, chance)

    def link_by_rules(self, lexicon: Lexicon) -> None:
        """Take the best links first: those that explain the most words, and then the likeliest."""
        taken: set[tuple[bool, int]] = set()
        for link in sorted(filter(self._fits, self._candidates(lexicon)), key=self._order):
            places = {(True, at) for at in link.text} | {(False, at) for at in link.hypothesis}
            if taken.isdisjoint(places):
                taken |= places
                self.links.append(link)
        self.same = {a: b for a, b in self.same.items() if (True, a) not in taken and (False, b) not in taken}

    def _order(self, link: Link) -> tuple[int, int, bool, float, int]:
        explained = sum(self.text.content[at] and at not in self.same for at in link.text)
        explained += sum(self.hypothesis.content[at] and at not in self.back for at in link.hypothesis)
        size, distance = len(link.text) + len(link.hypothesis), abs(link.text[0] - link.hypothesis[0])
        return -explained, -size, link.edit is Edit.related, -link.likelihood, distance

    def _fits(self, link: Link) -> bool:
        """Whether a link explains a difference, without parting a content word from its twin."""
        # Resources also have "nobody" as a noun, which is a kind of somebody.
        if _is_negation(self.text, link.text) != _is_negation(self.hypothesis, link.hypothesis):
            return False
        here = [self.same.get(at) for at in link.text if self.text.content[at]]
        there = [self.back.get(at) for at in link.hypothesis if self.hypothesis.content[at]]
        if None not in here + there and len(link.text) == len(link.hypothesis):
            return False
        return {*here} <= {None, *link.hypothesis} and {*there} <= {None, *link.text}

    def finished(self, lexicon: Lexicon) -> Alignment:
        links = self.links + [Link((here,), (there,), Edit.same) for here, there in self.same.items()]
        here, there = (
            {at for link in links for at in link.text},
            {at for link in links for at in link.hypothesis},
        )
        links += [
            Link(run, (), Edit.deleted) for run in runs(a for a in range(len(self.text)) if a not in here)
        ]
        links.sort(key=lambda link: link.text)
        spare = (at for at in range(len(self.hypothesis)) if at not in there)
        links += [Link((), run, Edit.inserted) for run in runs(spare)]
        ours, theirs = (
            tuple(
                span
                for span, terms in side.items()
                if span[1:] and not self.crowded and any(map(lexicon.is_noun, terms))
            )
            for side in (self.left, self.right)
        )
        return Alignment(self.text, self.hypothesis, tuple(links), self.crowded, (ours, theirs))


def _same_lemmas(text: Sentence, hypothesis: Sentence) -> dict[int, int]:
    """The words that both have: the longest runs in order, and then words that have moved."""
    blocks = SequenceMatcher(None, text.lemmas, hypothesis.lemmas, autojunk=False).get_matching_blocks()
    same = {here + step: there + step for here, there, size in blocks for step in range(size)}
    spare = sorted(set(range(len(hypothesis))).difference(same.values()))
    forms = {at: hypothesis.spellings((at,)) for at in spare}
    governors = {operator.at for operator in text.operators}

    def pair(here: int, there: int) -> None:
        same[here] = there
        del forms[there]

    for here in range(len(text)):
        if text.content[here] and here not in same:
            own = set(text.spellings((here,)))
            if (there := next((at for at in forms if not own.isdisjoint(forms[at])), None)) is not None:
                pair(here, there)
    # The function words that open a phrase move with it. An operator that moves may mean something else.
    for here in reversed(range(len(text))):
        if here not in same and here not in governors and here + 1 in same:
            there = same[here + 1] - 1
            if there in forms and text.lemmas[here] == hypothesis.lemmas[there]:
                pair(here, there)
    for here, word in enumerate(text.words):
        if here not in same and (word in COORDINATORS or word in _PARTICLES):
            twins = [at for at in forms if hypothesis.words[at] == word]
            if twins and _is_movable(text, here, hypothesis, twins[0], same):
                pair(here, twins[0])
    return same


def _is_movable(text: Sentence, here: int, hypothesis: Sentence, there: int, same: dict[int, int]) -> bool:
    """Whether a word joins phrases that changed places, or is a particle on the other side of its object."""
    if text.words[here] in COORDINATORS:
        after = range(here + 1, len(text))
        return any(same[at] < there for at in after if at in same) and any(
            same[at] > there for at in range(here) if at in same
        )
    return (here + 1 == len(text)) != (there + 1 == len(hypothesis))


def _is_negation(sentence: Sentence, span: Span) -> bool:
    return any(found.kind == "negation" and found.at == span[0] for found in sentence.operators)


def _open_spans(sentence: Sentence, matched: dict[int, int]) -> set[Span]:
    """The content words with no twin, and the phrases around them."""
    spare = [at for at in range(len(sentence)) if sentence.content[at] and at not in matched]
    return {span for at in spare for span in [(at,), *sentence.phrases(at)]}


def _spelled(sentence: Sentence, spans: set[Span]) -> dict[Span, list[str]]:
    return {span: sentence.spellings(span) for span in sorted(spans) if sentence.content[span[0]]}


def _chains(
    starts: dict[Span, list[str]], ends: dict[Span, list[str]], reach: Callable[[str], Reach]
) -> Iterator[tuple[Span, Span, float, Chain]]:
    goals: dict[str, list[Span]] = {}
    for span, spellings in ends.items():
        for spelling in spellings:
            goals.setdefault(spelling, []).append(span)
    for span, spellings in starts.items():
        for reached in map(reach, spellings):
            for term in sorted(reached.keys() & goals.keys()):
                for goal in goals[term]:
                    yield span, goal, *reached[term]
