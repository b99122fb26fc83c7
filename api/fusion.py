"""Scoring word pairs, and building `fused`, by one model over the loaded resources."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import msgspec

from ..errors import DownloadError, InputError
from ..evaluation.pairs import SIDE_ALIASES, SIDES
from ..inference.fusion import PairModel
from ..inference.fusion_evidence import Evidence, chosen_lang, chosen_sources
from ..inference.fusion_rules import Fusion
from ..kg.graph import Selections
from ..kg.resource import Provenance, Resource, Source
from ..kg.rule import Rule, normal_term
from ..loaders.base import LoadEnv
from ..plurals import counted
from ..progress import Progress
from ..text import embeddings as vectors
from ..text.corpus import Corpus
from ..text.embedding_cache import KeptVectors
from ..text.files import StrPath
from ..text.tables import read_table
from .loading import Restricted, with_glosses

if TYPE_CHECKING:
    from .workspace import Workspace

MAX_DEPTH = 6

#: Rules of a source that one core fuses and stores in a minute. Only the nearer half of a thesaurus's are read.
_RULES_A_MINUTE = 85_000
_NEIGHBOURS_A_MINUTE = 450_000


class Scored(msgspec.Struct, frozen=True):
    """A pair as it was given, and the chance that people would say that its left side entails its right.

    Attributes:
        known: Whether the resources have both words. If not, the score is a guess, or 0.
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
    corpus: Annotated[Corpus | None, "Keep only the rules whose left side occurs in this corpus."] = None,
    all_rhs: Annotated[bool, "Fuse every right side, even if a source was loaded for some only."] = False,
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
    if all_rhs and env.only_rhs is not None:
        raise InputError("--all-rhs and --only-rhs contradict each other. Leave one out.")
    if corpus is not None:
        env = replace(env, chosen_lang=env.chosen_lang or corpus.lang)
    model = pair_model(env, resource, embeddings)
    evidence = model.evidence
    used = [env.graph.resource(source.resource) for source in evidence.sources]
    only_rhs = env.only_rhs if all_rhs or env.only_rhs is not None else _covered(used, env.progress)
    if only_rhs is None:
        _state_cost(used, env.progress)
        sides = env.graph.terms(resource=evidence.sources, lang=evidence.lang)
    else:
        sides = evidence.spellings(only_rhs, evidence.sources)
    occurs = None if corpus is None else corpus.occurrence_test()
    fusion = Fusion(model, depth, neighbours, min_score, min_prior, occurs)
    glosses: dict[str, str] = {}

    def rules() -> Iterator[Rule]:
        with env.progress.task("Fusing", len(sides), "right sides") as advance:
            for done, batch in fusion.rules(sides):
                yield from batch
                advance(done)

    scope = "" if corpus is None else f", for the corpus {corpus.name}"
    provenance = Provenance(
        title=f"Fusion of {', '.join(map(str, evidence.sources))}{scope}",
        licence="; ".join(dict.fromkeys(one.licence for one in used if one.licence)),
        origin="" if corpus is None else corpus.name,
        parameters={"embeddings": str(model.vectors is not None)},
        derived_from={one.name: one.digest for one in used},
    )
    made = with_glosses(env.graph, rules(), glosses)
    return Restricted(made, provenance, glosses, fusion.skipped, only_rhs)


def _covered(sources: Sequence[Resource], progress: Progress) -> frozenset[str] | None:
    """The right sides that some sources were loaded for, or None if all are whole."""
    if not (partial := [source for source in sources if source.only_rhs is not None]):
        return None
    sides = frozenset(side for source in partial for side in source.only_rhs or ())
    progress.note(
        f"Fusing the {counted(len(sides), 'right side')} loaded for {', '.join(one.name for one in partial)}. "
        "--all-rhs fuses every right side."
    )
    return sides


def _state_cost(sources: Sequence[Resource], progress: Progress) -> None:
    similar = sum(source.relations.get("similar", 0) for source in sources)
    others = sum(source.size for source in sources) - similar
    if (minutes := others / _RULES_A_MINUTE + similar / _NEIGHBOURS_A_MINUTE) >= 2:
        progress.note(
            f"Fusing up to {others + similar:,} rules takes some {minutes:.0f} minutes. "
            "--only-rhs FILE or --corpus NAME builds a part."
        )
