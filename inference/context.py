"""The likelihood of a rule at one place in a text: its prior, its senses, and its fit to a hypothesis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..kg.chains import Chain
from ..kg.graph import RuleGraph
from ..kg.priors import lhs_share
from ..text.embedding_cache import KeptVectors
from ..text.embeddings import Encoded, Vectors, unit
from ..text.lemmas import Analyzer
from ..text.word_vectors import WordVectors
from .alignment_words import Sentence, read_sentence
from .applying_rules import HeldRules
from .applying_words import Mention, candidates, readings_of
from .context_model import FITTED, Fit, Parameters, Place, Read, logistic, shifted, substitute_evidence
from .senses import Chances, Senses

if TYPE_CHECKING:
    from ..text.parsing import Parse, Parser

_NEGLIGIBLE = 0.1


class Occurrence(NamedTuple):
    """A mention, with the chances of its senses there. `place` is None with no embedding model."""

    mention: Mention
    place: Place | None
    chances: Chances


class Target(NamedTuple):
    """A word or phrase of a hypothesis, which a rule's right side may be."""

    hypothesis: str
    occurrence: Occurrence

    @property
    def alone(self) -> bool:
        """Whether it is the whole hypothesis, which then has nothing to choose a sense by, and means any."""
        return not self.intermediate("")

    def intermediate(self, lhs: str) -> str:
        """h′: the hypothesis with `lhs` in this place."""
        mention = self.occurrence.mention
        return self.hypothesis[: mention.start] + lhs + self.hypothesis[mention.end :]


@dataclass
class Context:
    """What reads texts and weighs rules in them. It does what it can with no parser or no embedding model."""

    graph: RuleGraph
    analyzer: Analyzer
    parser: "Parser | None"
    words: WordVectors | None
    vectors: KeptVectors | None
    parameters: Parameters = FITTED

    @cached_property
    def rules(self) -> HeldRules:
        """The rules of every resource."""
        return HeldRules(self.graph.search(lang=self.analyzer.base_lang))

    @cached_property
    def senses(self) -> Senses:
        return Senses(self.rules, self.words, self.vectors)

    def read(self, texts: Sequence[str], parses: "Sequence[Parse | None] | None" = None) -> list[Sentence]:
        """Texts as words with polarities. Those that come with no parse are parsed, if there is a parser."""
        given = parses or [None] * len(texts)
        missing = [text for text, parse in zip(texts, given, strict=True) if parse is None]
        made = self.parser.parse_all(missing) if self.parser and missing else iter(())
        return [
            read_sentence(text, self.analyzer, next(made, None) if parse is None else parse)
            for text, parse in zip(texts, given, strict=True)
        ]

    def occurrences(self, sentences: Sequence[tuple[Sentence, Sequence[Mention]]]) -> list[list[Occurrence]]:
        """Weigh the senses of the mentions of many sentences, by the words around them."""
        self.senses.prepare(mention.readings for _, mentions in sentences for mention in mentions)
        return [
            [*map(self._weighed, mentions, self._places(sentence, mentions))]
            for sentence, mentions in sentences
        ]

    def _weighed(self, mention: Mention, place: Place | None) -> Occurrence:
        weights = self.parameters.read_sense if place and place.read else self.parameters.sense
        return Occurrence(mention, place, self.senses.chances(mention.readings, place, weights))

    def _places(self, sentence: Sentence, mentions: Sequence[Mention]) -> Sequence[Place | None]:
        if self.words is None or not mentions:
            return [None] * len(mentions)
        places = np.arange(len(sentence), dtype=np.float32)
        ends = np.array([(one.span[0], one.span[-1]) for one in mentions], np.float32)
        distances = np.maximum(ends[:, :1] - places, places - ends[:, 1:])
        nearness = (distances > 0) / np.sqrt(np.maximum(distances, 1))
        return [*map(Place, unit(nearness @ self.words.each(sentence.lemmas)))]

    def encode(self, texts: Iterable[str]) -> dict[str, Encoded]:
        """Texts as the model reads them. With no model there are none."""
        distinct = [*dict.fromkeys(texts)]
        encoded = self.vectors.embedder.encode(distinct) if self.vectors else ()
        return {distinct[at]: one for at, one in encoded}

    def reread(self, found: Sequence[tuple[Occurrence, Encoded | None]]) -> list[Occurrence]:
        """Weigh senses again where the model has read their texts, as a `fit` needs. It is far slower."""
        self.senses.describe(at.mention.readings for at, text in found if text)

        def again(at: Occurrence, text: Encoded | None) -> Occurrence:
            if at.place is None or text is None:
                return at
            read = Read(text, text.span(at.mention.start, at.mention.end))
            return self._weighed(at.mention, at.place._replace(read=read))

        return [again(*one) for one in found]

    def targets(self, hypothesis: str, others: Iterable[str] = ()) -> dict[str, Target]:
        """The first place in a hypothesis of each term that it may mention, and of `others` that it does."""
        (sentence,) = self.read([hypothesis])
        spans = {
            term: span
            for span, spellings in reversed([*candidates(sentence)])
            for term in [*(term for group in spellings for term in group), *sentence.spellings(span)]
        }
        for term in sorted(set(others).difference(spans)):
            lemmas = self.analyzer.lemmas(term)
            words = [at for at, lemma in enumerate(sentence.lemmas) if lemma in lemmas]
            spans[term] = tuple(words or range(len(sentence)))
        self.senses.learn(spans)
        mentions = []
        for term, span in spans.items():
            mention = Mention.at(sentence, span)
            # Most hypotheses are bare noun phrases, in which a tagger often sees a verb.
            readings = (one for pos in ("n", mention.pos) for one in readings_of([term], pos, self.senses))
            mentions.append(mention._replace(readings=tuple(dict.fromkeys(readings))))
        (found,) = self.occurrences([(sentence, mentions)])
        if len(sentence) > 1:
            encoded = self.encode([hypothesis]).get(hypothesis)
            found = self.reread([(at, encoded) for at in found])
        return {term: Target(hypothesis, occurrence) for term, occurrence in zip(spans, found, strict=True)}

    def prepare(self, intermediates: Iterable[str]) -> None:
        """Embed at once the intermediate hypotheses that come next."""
        if self.vectors:
            self.vectors.learn([*intermediates])

    def substitutes(self, chains: Sequence[Chain], at: Occurrence) -> list[float]:
        """The likelihood in a text of each of some chains that start with no sense."""
        if at.place is None or not chains:
            return [chain.strength for chain in chains]
        sides = [(chain.steps[0].rule.lhs, chain.steps[-1].rule.rhs) for chain in chains]
        moves = self.substitution(sides, at) @ self.parameters.substitute
        return [shifted(chain.strength, move) for chain, move in zip(chains, moves.tolist(), strict=True)]

    def substitution(self, sides: Sequence[tuple[str, str]], at: Occurrence) -> Vectors:
        """What a text says about some pairs of terms."""
        assert at.place is not None and self.words is not None
        lhs, rhs = (np.array([*map(self.words.term, terms)]) for terms in zip(*sides, strict=True))
        shift = self.senses.shift(at.mention.readings, at.chances)
        return substitute_evidence(at.place.around, shift, lhs, rhs)

    def towards(self, chains: Sequence[Chain], at: Occurrence, target: Target) -> float:
        """The likelihood that the term which a text entails is the one that a hypothesis means."""
        has_senses = chains[0].steps[0].senses is not None
        if target.alone:
            return sense_match(chains, at.chances) if has_senses else self.substitutes(chains, at)[0]
        chance = (
            both_match(chains, at.chances, target.occurrence.chances) if has_senses else chains[0].strength
        )
        # A chain that ends with no sense may be about any of the hypothesis word's.
        known = has_senses and any(chain.steps[-1].senses for chain in chains)
        weights = self.parameters.sense_fit if known else self.parameters.plain_fit
        fit = self.fit(chains[0], at, target)
        return logistic(weights, fit.evidence(chance)) if fit and chains[0].strength else chance

    def fit(self, chain: Chain, at: Occurrence, target: Target) -> Fit | None:
        """How an application suits a hypothesis, or None with no embedding model."""
        text, hypothesis = (one.place and one.place.read for one in (at, target.occurrence))
        if not (text and hypothesis and self.vectors):
            return None
        rule, tagged = chain.steps[0].rule, at.mention.pos
        # A tag in which the word has no sense at all is the tagger's mistake.
        other_pos = rule.pos not in ("", tagged) and tagged in self.senses.parts_of_speech(rule.lhs)
        (intermediate,) = self.vectors.embed([target.intermediate(rule.lhs)])
        return Fit.of(text.text, hypothesis, intermediate, other_pos)

    def floor(self, chain: Chain, with_hypothesis: bool) -> float:
        """The least likelihood at which a rule applies, unless the user sets one."""
        if with_hypothesis:
            return self.parameters.fit_floor
        return max(self.parameters.floor * chain.strength, _NEGLIGIBLE)


def sense_match(chains: Sequence[Chain], chances: Chances) -> float:
    """The chance that one of some chains holds: over the left senses, each one's chance times its strongest chain."""
    if len(chains) == 1 and chains[0].strength < 1:
        return _left(chains[0], chances)
    by_sense: dict[str, float] = {}
    for chain in chains:
        if pair := chain.steps[0].senses:
            by_sense[pair.lhs] = max(_left(chain, chances), by_sense.get(pair.lhs, 0.0))
    # A prior above its senses' whole share has evidence from a source that knows no senses.
    rules = (chain.steps[0].rule for chain in chains if len(chain.steps) == 1 and chain.strength == 1)
    beyond = max((rule.prior - lhs_share(rule.senses) for rule in rules), default=0.0)
    return min(1.0, sum(by_sense.values()) + max(beyond, 0.0))


def both_match(chains: Sequence[Chain], text: Chances, hypothesis: Chances) -> float:
    """The chance that one of some chains holds in a text, and arrives at the sense that a hypothesis has."""
    rights: dict[str | None, dict[str | None, float]] = {}
    lefts: dict[str | None, float] = {}
    for chain in chains:
        first, (last, pair) = chain.steps[0].senses, chain.steps[-1]
        sense = first.lhs if first else None
        lefts[sense] = max(_left(chain, text), lefts.get(sense, 1e-9))
        chance = hypothesis.get((last.rhs, pair.rhs), 0.0) if pair and hypothesis else 1.0
        rights.setdefault(sense, {})[pair.rhs if pair else None] = chance
    right = sum(left * min(1.0, sum(rights[sense].values())) for sense, left in lefts.items())
    return sense_match(chains, text) * right / sum(lefts.values())


def _left(chain: Chain, chances: Chances) -> float:
    rule, pair = chain.steps[0]
    # A sense of a second wordnet keeps the share that its own counts give it.
    chance = chances.get((rule.lhs, pair.lhs)) if pair else None
    return chain.prior if chance is None else chance * chain.strength
