"""Getting users' pairs of sentences ready: their language, their file and their words."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..errors import InputError
from ..inference.alignment_words import Sentence, read_sentence
from ..kg.rule import normal_lang
from ..text.files import StrPath

if TYPE_CHECKING:
    from ..text.corpus import Corpus
    from ..text.lemmas import Analyzer
    from .workspace import Workspace

#: So many sentences need no progress bar.
_QUICK = 200


class Language(NamedTuple):
    """A language tag, the corpus to count in if there is one, and the analyzer that agrees with that corpus."""

    tag: str
    corpus: "Corpus | None"
    analyzer: "Analyzer"


def _base(tag: str) -> str:
    return tag.partition("-")[0]


def choose_language(workspace: "Workspace", lang: str | None, corpus: str | None) -> Language:
    """The named corpus, or else the largest in the language.

    With neither named, the language is English, unless all that the workspace holds is in one other.
    """
    lang = lang and normal_lang(lang)
    if corpus is None:
        corpora = workspace.corpus.list()
        if not lang:
            held = {_base(info.lang) for info in corpora}
            held.update(_base(tag) for resource in workspace.resources() for tag in resource.langs)
            lang = held.pop() if len(held) == 1 else "en"
        fitting = [(info.words, info.name) for info in corpora if _base(info.lang) == _base(lang)]
        if not fitting:
            return Language(lang, None, workspace.analyzer(lang))
        corpus = max(fitting)[1]
    opened = workspace.corpus.get(corpus)
    if lang and _base(lang) != _base(opened.lang):
        raise InputError(
            f"The corpus {corpus!r} is in {opened.lang!r}, not {lang!r}. Change --corpus or --lang."
        )
    return Language(lang or opened.lang, opened, opened.analyzer)


def given_pairs(
    pairs: StrPath | Iterable[tuple[str, str]], encoding: str | None, columns: Sequence[str] | None
) -> list[tuple[str, str]]:
    """Some pairs of a text and a hypothesis, or those of a file."""
    if not isinstance(pairs, str | os.PathLike):
        return [(text, hypothesis) for text, hypothesis in pairs]
    from ..generality.pairs import read_pairs

    return [pair[:2] for pair in read_pairs(pairs, encoding=encoding, columns=columns)]


def read_sentences(
    workspace: "Workspace", pairs: Sequence[tuple[str, str]], analyzer: "Analyzer", parse: bool
) -> list[tuple[Sentence, Sentence]]:
    """Both sides of each pair, ready to align. A sentence that recurs is read once."""
    read = {
        text: read_sentence(text, analyzer) for text in dict.fromkeys(side for pair in pairs for side in pair)
    }
    if parse:
        if analyzer.base_lang != "en":
            raise InputError(
                f"Polarity from a parse is for English, not {analyzer.lang!r}. Leave out --parse."
            )
        parses = workspace.parser.parse_all(list(read))
        if len(read) > _QUICK:
            parses = workspace.progress.track(parses, "Parsing", len(read), "sentences", step=100)
        read = {text: read_sentence(text, analyzer, found) for text, found in zip(read, parses, strict=True)}
    return [(read[text], read[hypothesis]) for text, hypothesis in pairs]
