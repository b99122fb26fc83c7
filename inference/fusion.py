"""Rating any pair of words, from whatever resources are loaded."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from ..kg.priors import rounded
from ..progress import SILENT, Progress
from ..text.embedding_cache import KeptVectors
from ..text.embeddings import Vectors
from .fusion_evidence import Evidence
from .fusion_features import Features, features
from .fusion_model import Network, matrix, shipped_network
from .fusion_profiles import Profile

WordPair = tuple[str, str]

_WORDS_AT_A_TIME = 500
_PAIRS_AT_A_TIME = 20_000
#: Enough for WordNet and Lin's thesaurus together.
_WORDS_IN_MEMORY = 250_000


class PairModel:
    """The model of `fusion_model`, with the evidence on the words that it has met."""

    def __init__(self, evidence: Evidence, vectors: KeptVectors | None = None) -> None:
        self.evidence, self.vectors = evidence, vectors
        self.profiles: dict[str, Profile] = {}

    @cached_property
    def network(self) -> Network:
        return shipped_network()

    def read(self, words: Iterable[str], progress: Progress = SILENT) -> None:
        """Make ready to compare these terms. Earlier ones may be forgotten."""
        wanted = set(words)
        if len(self.profiles) > _WORDS_IN_MEMORY:
            self.profiles = {word: self.profiles[word] for word in wanted & self.profiles.keys()}
        new = sorted(wanted.difference(self.profiles))
        with progress.task("Reading the evidence", len(new), "words") as advance:
            for start in range(0, len(new), _WORDS_AT_A_TIME):
                batch = new[start : start + _WORDS_AT_A_TIME]
                if self.vectors:
                    self.vectors.learn(batch)
                self.profiles |= self.evidence.profiles(batch)
                advance(len(batch))

    def cosines(self, pairs: Sequence[WordPair]) -> Sequence[float | None]:
        """The likeness of each pair's embeddings, if there are any."""
        if not (self.vectors and pairs):
            return [None] * len(pairs)
        sides: list[Vectors] = [self.vectors.embed(words) for words in zip(*pairs, strict=True)]
        found: list[float] = (sides[0] * sides[1]).sum(axis=1).tolist()
        return found

    def features(self, pairs: Sequence[WordPair]) -> list[Features]:
        """The features of pairs of terms that have just been read."""
        return [
            features(self.profiles[lhs], self.profiles[rhs], cosine)
            for (lhs, rhs), cosine in zip(pairs, self.cosines(pairs), strict=True)
        ]

    def chances(self, found: Sequence[Features]) -> list[float]:
        """The network's verdict on each pair, or 0 where it has nothing to go on and would give its base rate."""
        chances = self.network.chances(matrix(found)).tolist()
        return [chance if _informed(one) else 0.0 for one, chance in zip(found, chances, strict=True)]

    def scores(self, pairs: Sequence[WordPair], progress: Progress = SILENT) -> Iterator[tuple[float, bool]]:
        """The score of each pair of words as people type them, and whether the sources know both words."""
        for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
            batch = pairs[start : start + _PAIRS_AT_A_TIME]
            forms = self.evidence.forms(word for pair in batch for word in pair)
            terms = [(forms.get(lhs, lhs), forms.get(rhs, rhs)) for lhs, rhs in batch]
            self.read((word for pair in terms for word in pair), progress)
            stated = self.evidence.stated({lhs for lhs, _ in terms})
            for typed, pair, chance in zip(batch, terms, self.chances(self.features(terms)), strict=True):
                score = 1.0 if pair[0] == pair[1] else either(chance, stated.get(pair, 0.0))
                yield score, all(word in forms for word in typed)


def either(chance: float, stated: float) -> float:
    """A pair's score. The prior that a source has `stated` for it counts as independent evidence."""
    return rounded(1 - (1 - chance) * (1 - stated))


def _informed(found: Features) -> bool:
    """Embeddings and spelling say little about direction, so they count only beside a word that the model knows."""
    shared, left, right = found
    if left.place.a_neighbour or right.place.a_neighbour or left.ties.seen_as_a_kind:
        return True
    senses = left.generality.has_senses + right.generality.has_senses
    return bool(
        shared.both_have_neighbours or senses == 2 or (senses and (shared.embedded or left.ties.ends_with))
    )
