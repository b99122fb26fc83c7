"""Applying a workspace's rules to text, and checking a study's applications in the same way."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import chain, islice, tee
from typing import TYPE_CHECKING, TypedDict, Unpack

from msgspec.structs import replace

from ..errors import InputError, NotFoundError, needs_extra
from ..inference.alignment_words import Sentence
from ..inference.applying import DEPTH, Application, Applier
from ..inference.applying_checks import Checker, Trial
from ..inference.context import Context
from ..kg.graph import Selections
from ..kg.rule import normal_lang, normal_term
from ..kg.selection import Names
from ..text import embeddings
from ..text.embedding_cache import KeptVectors
from ..text.parallel import Workers, batches, map_shards
from ..text.parsing import Parse
from ..text.sentences import units
from ..text.word_vectors import WordVectors

if TYPE_CHECKING:
    from ..evaluation.retrieval import Candidate
    from .workspace import Workspace

_SENTENCES_AT_A_TIME = 250
#: Parsing is a third of the work, so more processes would only wait.
_PARSERS = 2


class ApplyOptions(TypedDict, total=False):
    """How rules are applied.

    Attributes:
        hypothesis: Give only its terms, scored by their fit to it too.
        resource: One resource or selection, or several. By default, all.
        depth: The most steps in a chain. A selection with filters has its own depth, which is 1 unless it says.
        lang: The text's language. By default English, or the rules' language if they have only one.
        min_likelihood: The least likelihood of an entailed term. By default, the fitted one.
        blocked: Give the blocked applications too, with their reasons.
        keep_offensive: Give slurs and obscenities too.
        embedding_model: An ONNX sentence model's name on Hugging Face, or its folder.
        jobs: How many other processes parse a long text. By default two. With 1, this process does.
    """

    hypothesis: str | None
    resource: Selections
    relation: Names
    depth: int | None
    lang: str | None
    min_likelihood: float | None
    blocked: bool
    keep_offensive: bool
    embedding_model: str | None
    jobs: int | None


def apply_rules(
    workspace: "Workspace", texts: Iterable[str], /, **options: Unpack[ApplyOptions]
) -> Iterator[list[Application]]:
    """Cut texts into sentences, and stream each sentence's applications. The options are checked at once."""
    if unknown := options.keys() - ApplyOptions.__annotations__:
        raise InputError.unknown("option", min(unknown), ApplyOptions.__annotations__)
    floor, hypothesis = options.get("min_likelihood"), options.get("hypothesis")
    if floor is not None and not 0 <= floor <= 1:
        raise InputError(f"The least likelihood is a probability, from 0 to 1, not {floor}.")
    if hypothesis is not None and not (hypothesis := normal_term(hypothesis)):
        raise InputError("The hypothesis is empty. Write a short phrase, such as: water pollution")
    workers = Workers(options.get("jobs"))
    if not workspace.resources():
        raise NotFoundError("The workspace has no resources. Load one, as with: lexent load wordnet")
    resource, relation, depth = options.get("resource"), options.get("relation"), options.get("depth")
    chosen = workspace.search(resource=resource, relation=relation, depth=depth)
    lang = _language(options.get("lang"), chosen.langs)
    steps = [replace(selection, depth=None) for selection in chosen.selections]
    search = workspace.search(resource=steps, lang=lang.partition("-")[0])
    context = workspace.contexts.get(lang, options.get("embedding_model"))
    applier = Applier(
        context,
        search if resource or relation else None,
        depth=max(s.depth or (DEPTH if s.text in ("", s.resource) else 1) for s in chosen.selections),
        hypothesis=hypothesis,
        floor=floor,
        blocked=options.get("blocked", False),
        offensive=options.get("keep_offensive", False),
    )
    sentences = (_valid(sentence) for text in texts for _, sentence in units(text, "sentence", lang))
    return applier.apply(_read(context, sentences, workers))


def _read(context: Context, sentences: Iterable[str], workers: Workers) -> Iterator[list[Sentence]]:
    """Sentences in batches. If there are several, other processes parse them while this one applies rules."""
    shards = batches(sentences, _SENTENCES_AT_A_TIME)
    first, parser = [*islice(shards, 2)], context.parser
    if parser is None or len(first) < 2 or not _may_start(workers):
        yield from map(context.read, chain(first, shards))
        return
    texts, sent = tee(chain(first, shards))
    parse = partial(_parse, folder=str(parser.folder))
    with closing(map_shards(parse, sent, Workers(workers.jobs or _PARSERS))) as parses:
        yield from map(context.read, texts, parses)


def _may_start(workers: Workers) -> bool:
    from multiprocessing import current_process

    from loky import cpu_count

    # A worker of the user's own pool can have no children.
    return (workers.jobs or cpu_count()) > 1 and not current_process().daemon


def _parse(texts: list[str], folder: str) -> list[Parse]:
    from ..text.parse_store import worker_parser

    parser = worker_parser(folder, None)
    parser.lean = True
    return list(parser.parse_all(texts))


def _language(given: str | None, held: Sequence[str]) -> str:
    bases = sorted({lang.partition("-")[0] for lang in held})
    lang = normal_lang(given) if given else bases[0] if len(bases) == 1 else "en"
    if lang.partition("-")[0] not in bases:
        raise InputError(
            f"There are no rules in {lang!r}. Name the text's language with --lang: {', '.join(bases)}."
        )
    return lang


def _valid(sentence: str) -> str:
    try:
        sentence.encode()
    except UnicodeEncodeError:
        raise InputError(f"The text {sentence[:30]!r} is not valid Unicode. Check its encoding.") from None
    return sentence


class Contexts:
    """A workspace's models, loaded once, and what has been fetched for them from the graph as it is now."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self.vectors_folder = workspace.downloads.cache / "vectors"
        self.vectors: dict[str | None, tuple[WordVectors, KeptVectors]] = {}
        self._held: dict[tuple[str, str | None], Context] = {}

    def release(self) -> None:
        """Let go of the graph, and keep the models."""
        self._held.clear()

    def get(self, lang: str, model: str | None = None) -> Context:
        """The context for a language, with the models that are installed. It notes what it must do without."""
        workspace, held = self._workspace, self._held.get((lang, model))
        if held and held.rules.reader.store is workspace.reader().store:
            return held
        analyzer = workspace.analyzer(lang)
        english = analyzer.base_lang == "en"
        parses, embeds = (
            english and bool(find_spec("spacy")),
            bool(model) or (english and embeddings.installed()),
        )
        if embeds and model not in self.vectors:
            embedder = embeddings.Embedder(model, workspace.progress) if model else workspace.embedder
            self.vectors[model] = (
                WordVectors(embedder, self.vectors_folder),
                KeptVectors(embedder, self.vectors_folder),
            )
        if not held and (remark := _lacking(english, parses, embeds)):
            workspace.progress.note(remark)
        vectors = self.vectors[model] if embeds else (None, None)
        self._held[lang, model] = Context(workspace, analyzer, workspace.parser if parses else None, *vectors)
        return self._held[lang, model]


def _lacking(english: bool, parses: bool, embeds: bool) -> str:
    losses = [] if embeds else ["senses are weighed by their priors alone"]
    losses += [] if parses else ["polarity comes from word order, and parts of speech are not told apart"]
    if not losses:
        return ""
    if not english:
        return f"The context models are for English, so {'; '.join(losses)}."
    return f"Without the 'context' extra, {'; '.join(losses)}. In a checkout of lexent, run: pip install \".[context]\""


class ContextCheck:
    """The check behind `--check-context`, for the texts of one corpus. Nothing is loaded until it is called."""

    def __init__(self, workspace: "Workspace", corpus: str) -> None:
        self._workspace, self._corpus = workspace, corpus

    def __call__(self, candidates: Sequence["Candidate"]) -> list[bool]:
        """Which of one hypothesis's applications to keep."""
        trials = [Trial(candidate.id, candidate.text, candidate.rule) for candidate in candidates]
        return self._checker.passes(trials, candidates[0].hypothesis) if trials else []

    @cached_property
    def _checker(self) -> Checker:
        corpus = self._workspace.corpus.get(self._corpus)
        if corpus.analyzer.base_lang != "en":
            return Checker(self._workspace.contexts.get(corpus.lang))
        # A study's figures must not depend on what happens to be installed.
        with needs_extra("context", "Checking context in a study"):
            import onnxruntime  # noqa: F401
            import spacy  # noqa: F401
            import tokenizers  # noqa: F401
        parses = self._workspace.corpus.parses(self._corpus)
        done = len(parses)

        def stored(ids: Sequence[int]) -> Mapping[int, Parse]:
            ready = [id for id in ids if id < done]
            return dict(zip(ready, parses.get(ready), strict=True))

        return Checker(self._workspace.contexts.get(corpus.lang), stored)
