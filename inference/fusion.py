"""Rating any pair of words, from whatever resources are loaded."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np

from ..kg.priors import rounded
from ..progress import SILENT, Progress
from ..text.embeddings import Embedder, unit
from .fusion_evidence import Evidence
from .fusion_features import Features, Meaning, features
from .fusion_model import Weights, shipped_weights
from .fusion_profiles import Profile

WordPair = tuple[str, str]

_WORDS_AT_A_TIME = 400
_PAIRS_AT_A_TIME = 20_000
_WORDS_IN_MEMORY = 80_000
_GLOSSES = 3


class PairModel:
    """The model of `fusion_model`, with the evidence on the words that it has met."""

    def __init__(
        self, evidence: Evidence, embedder: Embedder | None = None, progress: Progress = SILENT
    ) -> None:
        self.evidence, self._embedder, self._progress = evidence, embedder, progress
        self.profiles: dict[str, Profile] = {}
        self.meanings: dict[str, Meaning] | None = {} if embedder else None

    @cached_property
    def weights(self) -> Weights:
        return shipped_weights()

    def read(self, words: Iterable[str], progress: Progress = SILENT) -> None:
        """Make ready to compare these terms. Earlier ones may be forgotten."""
        wanted = set(words)
        if len(self.profiles) > _WORDS_IN_MEMORY:
            self.profiles = {word: self.profiles[word] for word in wanted & self.profiles.keys()}
            self.meanings = self.meanings and {word: self.meanings[word] for word in self.profiles}
        new = sorted(wanted.difference(self.profiles))
        with progress.task("Reading the evidence", len(new), "words") as advance:
            for start in range(0, len(new), _WORDS_AT_A_TIME):
                found = self.evidence.profiles(new[start : start + _WORDS_AT_A_TIME])
                if self._embedder and self.meanings is not None:
                    self.meanings |= _meanings(list(found.values()), self._embedder)
                self.profiles |= found
                advance(len(found))

    def features(self, lhs: str, rhs: str) -> Features:
        """The features of two terms that have just been read."""
        return features(self.profiles[lhs], self.profiles[rhs], self.meanings)

    def rate(self, pair: WordPair, found: Features, stated: float = 0.0) -> float:
        """A pair's score. The prior that a source has `stated` for it counts as independent evidence."""
        informed = self._embedder or found.forward["ends with"] or self._informed(pair)
        return rounded(1 - (1 - (self.weights.chance(found) if informed else 0.0)) * (1 - stated))

    def scores(self, pairs: Sequence[WordPair]) -> Iterator[tuple[float, bool]]:
        """The score of each pair of words as people type them, and whether the sources know both words."""
        for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
            batch = pairs[start : start + _PAIRS_AT_A_TIME]
            forms = self.evidence.forms(sorted({word for pair in batch for word in pair}))
            terms = [(forms.get(lhs, lhs), forms.get(rhs, rhs)) for lhs, rhs in batch]
            self.read((word for pair in terms for word in pair), self._progress)
            stated = self.evidence.stated(sorted({lhs for lhs, _ in terms}))
            for typed, pair in zip(batch, terms, strict=True):
                score = (
                    1.0
                    if pair[0] == pair[1]
                    else self.rate(pair, self.features(*pair), stated.get(pair, 0.0))
                )
                yield score, all(word in forms for word in typed)

    def _informed(self, pair: WordPair) -> bool:
        """Whether the rules give the model anything to go on. If not, it would give its base rate."""
        left, right = (self.profiles[word] for word in pair)
        alike = left.word.lower() in right.neighbours or right.word.lower() in left.neighbours
        listed = alike or right.word in left.counts
        return listed or bool((left.readings and right.readings) or (left.neighbours and right.neighbours))


def _meanings(profiles: Sequence[Profile], embedder: Embedder) -> dict[str, Meaning]:
    glosses = [_usual_glosses(profile) for profile in profiles]
    texts = [profile.word for profile in profiles] + [gloss for usual in glosses for _, gloss in usual]
    vectors = dict(zip(texts, embedder.embed(texts), strict=True))
    nothing = np.zeros_like(vectors[texts[0]])
    return {
        profile.word: Meaning(
            vectors[profile.word].copy(), unit(sum((share**0.5 * vectors[g] for share, g in usual), nothing))
        )
        for profile, usual in zip(profiles, glosses, strict=True)
    }


def _usual_glosses(profile: Profile) -> list[tuple[float, str]]:
    glosses = (
        (reading.share * sense.share, sense.gloss)
        for reading in profile.readings.values()
        for sense in reading.senses.values()
        if sense.gloss
    )
    return sorted(glosses, reverse=True)[:_GLOSSES]
