"""Deciding whether a text entails a hypothesis, with a proof."""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypedDict, Unpack

from ..errors import InputError
from ..inference.alignment import align
from ..inference.alignment_rules import Lexicon
from ..inference.entailment import Proof, prove
from ..inference.polarity_order import LANGUAGES
from ..kg.graph import Selections
from ..text.files import StrPath
from .sentences import choose_language, given_pairs, read_sentences

if TYPE_CHECKING:
    from .workspace import Workspace


class Setting(TypedDict, total=False):
    """What a proof works with.

    Attributes:
        lang: English, unless all that the workspace holds is in one other language.
        resource: The resources or selections whose rules may be used, by default all.
        min_prior: Leaves out chains with a lower prior.
        parse: Whether to parse. By default English is parsed if the extra `parse` is installed.
    """

    lang: str | None
    resource: Selections
    min_prior: float | None
    parse: bool | None


class Entailment:
    """Proofs between sentences that differ in words or modifiers."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    def pair(self, text: str, hypothesis: str, **setting: Unpack[Setting]) -> Proof:
        """The proof for one pair. Its `entails` is the verdict."""
        return self.pairs([(text, hypothesis)], **setting)[0]

    def pairs(
        self,
        pairs: StrPath | Iterable[tuple[str, str]],
        *,
        encoding: str | None = None,
        columns: Sequence[str] | None = None,
        **setting: Unpack[Setting],
    ) -> list[Proof]:
        """The proof for each pair, in order: those given, or those of a file."""
        workspace, given = self._workspace, given_pairs(pairs, encoding, columns)
        lang, _, analyzer = choose_language(workspace, setting.get("lang"), None)
        if analyzer.base_lang not in LANGUAGES:
            raise InputError(
                f"A proof needs to know the negations of {lang!r}. lexent has them for {', '.join(LANGUAGES)}."
            )
        lexicon = Lexicon(workspace, lang, setting.get("resource"), min_prior=setting.get("min_prior") or 0.0)
        if lexicon.is_empty:
            workspace.progress.note(f"There are no rules in {lang!r}, so no word can replace another.")
        if (parse := setting.get("parse")) is None:
            parse = analyzer.base_lang == "en" and find_spec("spacy") is not None
            if analyzer.base_lang == "en" and not parse:
                workspace.progress.note("Without the extra 'parse', polarity comes from word order alone.")
        read = read_sentences(workspace, given, analyzer, parse)
        return [prove(alignment) for alignment in align(read, lexicon, workspace.progress)]
