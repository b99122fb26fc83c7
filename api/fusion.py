"""Scoring word pairs, and building `fused`, by one model over the loaded resources."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import msgspec

from ..errors import DownloadError, InputError
from ..evaluation.pairs import SIDE_ALIASES, SIDES
from ..inference.fusion import PairModel
from ..inference.fusion_evidence import Evidence, chosen_lang, chosen_sources
from ..inference.fusion_rules import Fusion
from ..kg.graph import Selections
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule, normal_term
from ..loaders.base import LoadEnv
from ..progress import Progress
from ..text import embeddings as vectors
from ..text.embedding_cache import KeptVectors
from ..text.files import StrPath
from ..text.tables import read_table
from .loading import with_glosses

if TYPE_CHECKING:
    from .workspace import Workspace

MAX_DEPTH = 6


class Scored(msgspec.Struct, frozen=True):
    """A pair as it was given, and the chance that people would say that its left side entails its right.

    Attributes:
        known: Whether the resources have both words. If not, the score rests on spelling and embeddings.
    """

    lhs: str
    rhs: str
    score: float
    known: bool


def pair_model(env: LoadEnv, resources: Selections, embeddings: bool | vectors.Embedder) -> PairModel:
    """The model over some resources. It uses embeddings if they are wanted and to be had, for English."""
    sources = chosen_sources(env.graph, resources)
    lang = chosen_lang(env.graph, sources, env.chosen_lang)
    evidence = Evidence(env.graph, sources, lang)
    if not (embeddings and lang.partition("-")[0] == "en" and vectors.installed()):
        return PairModel(evidence)
    embedder = vectors.Embedder(progress=env.progress) if embeddings is True else embeddings
    try:
        embedder.embed(["word"])
    except DownloadError as error:
        env.progress.note(f"Going on without embeddings. {error}")
        return PairModel(evidence)
    return PairModel(evidence, KeptVectors(embedder, env.downloads.cache / "vectors"))


def score(
    workspace: "Workspace",
    pairs: Iterable[tuple[str, str]],
    resources: Selections,
    lang: str | None,
    embeddings: bool | vectors.Embedder,
    progress: Progress,
) -> list[Scored]:
    """Rate pairs, in order."""
    given = list(pairs)
    for pair in given:
        if isinstance(pair, str) or len(pair) != 2 or not all(map(normal_term, pair)):
            raise InputError(f"{pair!r} is not a pair of words. Give a list such as [('lake', 'water')].")
    model = pair_model(LoadEnv(workspace.downloads, progress, workspace, lang), resources, embeddings)
    rated = model.scores([(normal_term(lhs), normal_term(rhs)) for lhs, rhs in given], progress)
    return [Scored(*pair, *result) for pair, result in zip(given, rated, strict=True)]


def read_word_pairs(
    path: StrPath, columns: Sequence[str] | None = None, encoding: str | None = None
) -> list[tuple[str, str]]:
    """The columns lhs and rhs of a table."""
    pairs = []
    for row in read_table(path, SIDES, columns=columns, aliases=SIDE_ALIASES, encoding=encoding):
        pairs.append((row.filled("lhs"), row.filled("rhs")))
        try:
            blank = [side for side in SIDES if not normal_term(row[side])]
        except InputError as error:
            raise row.error(str(error)) from None
        if blank:
            raise row.error(f"{blank[0]} is empty. Fill it in, or remove the row.")
    return pairs


def build(
    *,
    env: LoadEnv,
    resource: Annotated[
        list[str] | None, "A resource or selection to fuse. Repeatable. Default: all."
    ] = None,
    depth: Annotated[int, "The most steps in a chain."] = 3,
    neighbours: Annotated[int, "How many of a word's distributional neighbours are candidates."] = 100,
    min_score: Annotated[float, "The least score of a rule that no source asserts."] = 0.35,
    min_prior: Annotated[float, "The least prior of a rule."] = 0.02,
    embeddings: Annotated[bool, "Use embeddings too, if the context extra is installed."] = True,
) -> Source:
    """Merge the loaded resources into one, and give distributional pairs a direction and a type."""
    if not 1 <= depth <= MAX_DEPTH:
        raise InputError(f"--depth runs from 1 to {MAX_DEPTH}, not {depth}.")
    if neighbours < 0:
        raise InputError(f"--neighbours cannot be negative, as {neighbours} is.")
    for option, value in ("--min-score", min_score), ("--min-prior", min_prior):
        if not 0 <= value <= 1:
            raise InputError(f"{option} is a probability, from 0 to 1, not {value}.")
    model = pair_model(env, resource, embeddings)
    evidence, fusion = model.evidence, Fusion(model, depth, neighbours, min_score, min_prior)
    used = [env.graph.resource(source.resource) for source in evidence.sources]
    if env.only_rhs is None:
        sides = env.graph.terms(resource=evidence.sources, lang=evidence.lang)
    else:
        sides = evidence.spellings(env.only_rhs, evidence.sources)
    glosses: dict[str, str] = {}

    def rules() -> Iterator[Rule]:
        with env.progress.task("Fusing", len(sides), "right sides") as advance:
            for done, batch in fusion.rules(sides):
                yield from batch
                advance(done)

    provenance = Provenance(
        title=f"Fusion of {', '.join(map(str, evidence.sources))}",
        licence="; ".join(dict.fromkeys(one.licence for one in used if one.licence)),
        parameters={"embeddings": str(model.vectors is not None)},
        derived_from={one.name: one.digest for one in used},
    )
    return Source(with_glosses(env.graph, rules(), glosses), provenance, glosses, fusion.skipped)
