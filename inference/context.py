"""The likelihood of a rule at one place in a text: its prior, its senses, and its fit to a hypothesis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..kg.chains import Chain
from ..kg.graph import RuleGraph
from ..kg.priors import lhs_share
from ..text.embedding_cache import KeptVectors
from ..text.embeddings import Encoded, Vectors
from ..text.lemmas import Analyzer
from .alignment_words import Sentence, read_sentence
from .applying_rules import HeldRules
from .applying_words import Mention, candidates, readings_of
from .context_model import FITTED, Fit, Parameters, Place, logistic, substitute_evidence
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
    vectors: KeptVectors | None
    parameters: Parameters = FITTED

    @cached_property
    def rules(self) -> HeldRules:
        """The rules of every resource."""
        return HeldRules(self.graph.search(lang=self.analyzer.base_lang))

    @cached_property
    def senses(self) -> Senses:
        return Senses(self.rules, self.vectors, self.parameters.sense)

    def read(self, texts: Sequence[str], parses: "Sequence[Parse | None] | None" = None) -> list[Sentence]:
        """Texts as words with polarities. Those that come with no parse are parsed, if there is a parser."""
        given = parses or [None] * len(texts)
        missing = [text for text, parse in zip(texts, given, strict=True) if parse is None]
        made = self.parser.parse_all(missing) if self.parser and missing else iter(())
        return [
            read_sentence(text, self.analyzer, next(made, None) if parse is None else parse)
            for text, parse in zip(texts, given, strict=True)
        ]

    def encode(self, texts: Sequence[str]) -> list[Encoded | None]:
        encoded = dict(self.vectors.embedder.encode(texts)) if self.vectors else {}
        return [encoded.get(at) for at in range(len(texts))]

    def occurrences(self, mentions: Sequence[tuple[Mention, Encoded | None]]) -> list[Occurrence]:
        """Weigh the senses of many mentions, each in its text."""
        self.senses.describe(mention.readings for mention, _ in mentions)
        places = (Place.of(text, one.start, one.end) if text else None for one, text in mentions)
        return [
            Occurrence(mention, place, self.senses.chances(mention.readings, place))
            for (mention, _), place in zip(mentions, places, strict=True)
        ]

    def targets(self, hypothesis: str, others: Iterable[str] = ()) -> dict[str, Target]:
        """The first place in a hypothesis of each term that it may mention, and of `others` that it does."""
        (sentence,), (encoded,) = self.read([hypothesis]), self.encode([hypothesis])
        spans = {
            term: span
            for span, spellings in reversed([*candidates(sentence)])
            for term in [*(term for group in spellings for term in group), *sentence.spellings(span)]
        }
        for term in sorted(set(others).difference(spans)):
            lemmas = self.analyzer.lemmas(term)
            words = [at for at, lemma in enumerate(sentence.lemmas) if lemma in lemmas] or range(
                len(sentence)
            )
            spans[term] = tuple(words)
        self.senses.learn(spans)
        mentions = []
        for term, span in spans.items():
            mention = Mention.at(sentence, span)
            # Most hypotheses are bare noun phrases, in which a tagger often sees a verb.
            readings = (one for pos in ("n", mention.pos) for one in readings_of([term], pos, self.senses))
            mentions.append((mention._replace(readings=tuple(dict.fromkeys(readings))), encoded))
        found = zip(spans, self.occurrences(mentions), strict=True)
        return {term: Target(hypothesis, occurrence) for term, occurrence in found}

    def prepare(self, phrases: Iterable[str]) -> None:
        """Embed at once the terms of rules without senses, or the intermediate hypotheses, that come next."""
        if self.vectors:
            self.vectors.learn([*phrases])

    def in_text(self, chains: Sequence[Chain], at: Occurrence) -> float:
        """The likelihood that a text entails a term, given one rule or chain in each of its pairs of senses."""
        first = chains[0]
        if first.steps[0].senses:
            return sense_match(chains, at.chances)
        if at.place is None:
            return first.strength
        return logistic(self.parameters.substitute, self.substitution(first, at), first.strength)

    def substitution(self, chain: Chain, at: Occurrence) -> tuple[float, ...]:
        """What a text says about a rule without senses."""
        assert at.place is not None
        lhs, rhs = self._vectors([chain.steps[0].rule.lhs, chain.steps[-1].rule.rhs])
        return substitute_evidence(at.place, lhs, rhs, self.senses.shift(at.mention.readings, at.place))

    def towards(self, chains: Sequence[Chain], at: Occurrence, target: Target) -> float:
        """The likelihood that the term which a text entails is the one that a hypothesis means."""
        # A hypothesis that is the term alone has nothing to choose a sense by, so it means any.
        if not target.intermediate(""):
            return self.in_text(chains, at)
        first, fit = chains[0], self.fit(chains[0], at, target)
        if not first.steps[0].senses:
            if fit is None:
                return first.strength
            return logistic(self.parameters.plain_fit, fit.without_senses(), first.strength)
        left, right = sense_match(chains, at.chances), right_match(chains, at, target)
        return (
            left * right if fit is None else logistic(self.parameters.sense_fit, fit.with_senses(left, right))
        )

    def fit(self, chain: Chain, at: Occurrence, target: Target) -> Fit | None:
        """How an application suits a hypothesis, or None with no embedding model."""
        if at.place is None or target.occurrence.place is None:
            return None
        rule, tagged = chain.steps[0].rule, at.mention.pos
        # A tag in which the word has no sense at all is the tagger's mistake.
        other_pos = rule.pos not in ("", tagged) and tagged in self.senses.parts_of_speech(rule.lhs)
        (intermediate,) = self._vectors([target.intermediate(rule.lhs)])
        return Fit.of(at.place, target.occurrence.place, intermediate, other_pos)

    def floor(self, chain: Chain, with_hypothesis: bool) -> float:
        """The least likelihood at which a rule applies, unless the user sets one."""
        if with_hypothesis:
            return self.parameters.fit_floor
        return max(self.parameters.floor * chain.strength, _NEGLIGIBLE)

    def _vectors(self, texts: Sequence[str]) -> Vectors:
        assert self.vectors is not None
        return self.vectors.embed(texts)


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


def right_match(chains: Sequence[Chain], at: Occurrence, target: Target) -> float:
    """The chance that a hypothesis has the sense that some chains arrive at, given that one of them holds."""
    rights: dict[str | None, dict[str | None, float]] = {}
    lefts: dict[str | None, float] = {}
    for chain in chains:
        first, (last, pair) = chain.steps[0].senses, chain.steps[-1]
        sense, known = first.lhs if first else None, target.occurrence.chances
        lefts[sense] = max(_left(chain, at.chances), lefts.get(sense, 1e-9))
        chance = known.get((last.rhs, pair.rhs), 0.0) if pair and known else 1.0
        rights.setdefault(sense, {})[pair.rhs if pair else None] = chance
    return sum(left * min(1.0, sum(rights[sense].values())) for sense, left in lefts.items()) / sum(
        lefts.values()
    )


def _left(chain: Chain, chances: Chances) -> float:
    rule, pair = chain.steps[0]
    # A sense of a second wordnet keeps the share that its own counts give it.
    chance = chances.get((rule.lhs, pair.lhs)) if pair else None
    return chain.prior if chance is None else chance * chain.strength
