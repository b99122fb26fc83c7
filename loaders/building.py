"""What the builders that learn from a corpus share."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule
from ..plurals import counted
from ..text.corpus import Corpus
from ..text.parallel import Workers
from ..text.parse_store import Parses
from ..text.parsing import Parser
from .base import LoadEnv

MinCount = Annotated[int, "Leave out words that were seen in fewer contexts."]
MinFeatureCount = Annotated[int, "Leave out contexts that were seen fewer times."]


def check_range(least: float, most: float, **options: float) -> None:
    """Refuse any of these options that is outside the range."""
    for name, value in options.items():
        if not least <= value <= most:
            option = name.replace("_", "-")
            raise InputError(f"--{option} is {value}. Give a number from {least:,} to {most:,}.")


def check_english(lang: str, method: str) -> None:
    """Refuse another language, for a method whose patterns or dependency labels are English."""
    if lang.partition("-")[0] != "en":
        raise InputError(
            f"{method} reads English only, and not {lang!r}. 'build lin-prox' takes any language."
        )


def check_corpus_language(corpus: Corpus, env: LoadEnv) -> None:
    """Refuse a `--lang` that is not the corpus's."""
    if env.chosen_lang not in (None, corpus.lang):
        raise InputError(f"The corpus {corpus.name!r} is in {corpus.lang!r}. Leave out --lang {env.lang}.")


def parses_of(corpus: Corpus, env: LoadEnv, model: str | None, workers: Workers) -> Parses:
    """The corpus's shared parse, made now if it is not whole."""
    parses = Parses(corpus, Parser(env.downloads, model))
    parses.fill(None, workers, env.progress)
    return parses


def rebuilt(
    rules: Iterable[Rule], title: str, citation: str, corpus: Corpus, env: LoadEnv, **parameters: object
) -> Source:
    """Rules learnt from a corpus, with all that is needed to learn them again."""

    def or_advice() -> Iterator[Rule]:
        rule = None
        for rule in rules:
            yield rule
        if rule is None and env.only_rhs is None:
            raise InputError(
                f"The corpus {corpus.name!r} ({counted(corpus.info.words, 'word')}) gives no rules. "
                "Use a larger one, or lower the thresholds, such as --min-count."
            )

    provenance = Provenance(
        title=f"{title}, rebuilt from the corpus {corpus.name}",
        citation=citation,
        origin=corpus.name,
        rebuilt=True,
        parameters={name: str(value) for name, value in parameters.items()}
        | {"corpus_digest": corpus.digest},
    )
    return Source(or_advice(), provenance)
