"""Snow, Jurafsky and Ng (2006): where in a taxonomy a new noun belongs, by its hypernyms and its cousins together."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import log, log1p

import numpy as np

from ..kg.priors import sense_share
from ..progress import Progress
from .hypernym_classifier import Known, fitted
from .taxonomy import Taxonomy
from .vectors import Floats, highest

Scored = Mapping[str, Sequence[tuple[str, float]]]

#: A synset is the right place for a noun when it is at most this many links above it.
NEAR = 2
_CANDIDATES = 8
_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Evidence:
    """For each noun, known nouns with scores.

    Attributes:
        hypernyms: By the classifier of paths.
        similar: By Lin's similarity.
        coordinated: By how often *and* or *or* joins the two.
        counts: In how many contexts the noun itself was seen.
    """

    hypernyms: Scored
    similar: Scored
    coordinated: Scored
    counts: Mapping[str, float]


class _Votes:
    """Turns the evidence on a noun into features of the synsets that it might stand under."""

    def __init__(self, taxonomy: Taxonomy, known: Known, evidence: Evidence) -> None:
        self.taxonomy, self.known, self.evidence = taxonomy, known, evidence
        self.ancestors, self.senses, self.above = (
            cache(taxonomy.ancestors),
            cache(self._senses),
            cache(self._above),
        )

    def _senses(self, word: str) -> list[tuple[str, float]]:
        shares = (
            (m.sense, sense_share(m.count, m.pos_total, m.rank, m.pos_senses)) for m in self.known[word]
        )
        return [(sense, share) for sense, share in shares if share >= _LEAST_SHARE]

    def _above(self, word: str) -> list[tuple[tuple[str, int], float]]:
        """The chance that a word is each number of links below each synset. Past `NEAR`, all count as one."""
        found: defaultdict[tuple[str, int], float] = defaultdict(float)
        for sense, share in self.senses(word):
            for synset, links in [(sense, 0), *self.ancestors(sense).items()]:
                found[synset, min(links, NEAR + 1)] += share
        return list(found.items())

    def _tally(self, voters: Sequence[tuple[str, float]], total: float) -> dict[tuple[str, int], float]:
        votes: defaultdict[tuple[str, int], float] = defaultdict(float)
        for word, score in voters:
            for place, share in self.above(word):
                votes[place] += share * score / total
        return votes

    def features(self, word: str) -> tuple[list[str], list[list[float]]]:
        """The likeliest synsets, and a row of features for each."""
        similar, coordinated = self.evidence.similar.get(word, ()), self.evidence.coordinated.get(word, ())
        named = self._tally(self.evidence.hypernyms.get(word, ()), 1)
        alike = self._tally(similar, 0.1 + sum(score for _, score in similar))
        joined = self._tally(coordinated, 1 + sum(score for _, score in coordinated))
        support: defaultdict[str, float] = defaultdict(float)
        for votes in (named, alike, joined):
            for (synset, links), vote in votes.items():
                if links == 0 if votes is named else links <= NEAR:
                    support[synset] += vote
        synsets = sorted(support, key=support.__getitem__, reverse=True)[:_CANDIDATES]
        # Votes are shares, which do not show how little evidence a rare noun has.
        amounts = [log(0.01 + sum(score for _, score in voters)) for voters in (similar, coordinated)]
        amounts.append(log(self.evidence.counts[word]))
        rows = []
        for synset in synsets:
            above = self.ancestors(synset)
            row = [
                votes.get((synset, links), 0) for votes in (named, alike, joined) for links in range(NEAR + 2)
            ]
            row.append(sum(named.get((up, 0), 0) for up in above))
            is_name = not word.islower()
            shape = [log1p(len(above)), is_name, is_name and synset in self.taxonomy.classes, *amounts]
            rows.append([*row, *(log(0.01 + vote) for vote in row), *shape])
        return synsets, rows


def attachments(
    taxonomy: Taxonomy, known: Known, new: Sequence[str], evidence: Evidence, progress: Progress
) -> Iterator[tuple[str, str, float]]:
    """Each new noun that has any evidence, with its best synset and the chance that this is right.

    The known nouns teach how much each kind of evidence counts.
    """
    votes = _Votes(taxonomy, known, evidence)
    tables: list[Floats] = []
    labels: list[bool] = []
    taught = [word for word in evidence.similar if word in known]
    for word in progress.track(taught, "Learning from WordNet", len(taught), "nouns"):
        synsets, rows = votes.features(word)
        right = {up for member in known[word] for up in taxonomy.ancestors(member.sense, NEAR)}
        tables += [np.array(rows)] if rows else []
        labels += [synset in right for synset in synsets]
    classifier = fitted(np.concatenate(tables or [np.zeros(0)]), np.array(labels), "where nouns belong")
    for word in progress.track(new, "Placing new nouns", len(new), "nouns"):
        synsets, rows = votes.features(word)
        chances = classifier.predict_proba(rows)[:, 1] if rows else np.zeros(0)
        yield from ((word, synsets[best], float(chances[best])) for best in highest(chances, 1))
