"""WordNet's glosses as parsed sentences, which `build xwn` and `build glosses` share."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..storage import writer_lock
from ..text.corpus_store import CorpusStore
from ..text.indexing import write_corpus
from ..text.parallel import Workers
from ..text.parsing import Parse
from ..text.sentences import Document
from .base import LoadEnv
from .building import parses_of
from .nominals import without_brackets
from .synsets import Wordnet

# A gloss is a fragment, and a parser reads a sentence far better.
_FRAMES = {"n": "This is {}.", "v": "They {}.", "a": "It is {}."}
# After the first clause, a noun's gloss goes on to other facts, or to another definition.
_NOUN_CLAUSE = re.compile(r"(?:an?|the|any|someone|something|used|caused|results?|resulting)\b")


class Clause(NamedTuple):
    """One of the parts between the semicolons of a synset's gloss."""

    synset: str
    parse: Parse


def clauses(net: Wordnet) -> Iterator[Document]:
    """The defining clauses of the noun, verb and adjective glosses, each made into a sentence."""
    for name, synset in net.synsets.items():
        parts = (part.strip(" :,.") for part in without_brackets(synset.gloss).split(";"))
        for place, part in enumerate(filter(None, parts) if synset.pos in _FRAMES else ()):
            if '"' not in part and (not place or synset.pos != "n" or _NOUN_CLAUSE.match(part)):
                yield Document(name, _FRAMES[synset.pos].format(part.removeprefix("to ")))


def parsed_glosses(net: Wordnet, env: LoadEnv, model: str | None, workers: Workers) -> Iterator[Clause]:
    """Every clause with its parse. The parses are made once, as a corpus in the download cache."""
    documents = list(clauses(net))
    name = "glosses-" + hashlib.sha256(repr(documents).encode()).hexdigest()[:8]
    root = env.downloads.cache / "parsed"
    store = CorpusStore(root, env.progress)
    with writer_lock(env.downloads.cache / "parsed.lock", "the parsed glosses", env.progress):
        if name not in store.names():
            store.replace(
                name,
                lambda folder: write_corpus(
                    folder,
                    documents,
                    name=name,
                    lang="en",
                    unit="line",
                    presplit=True,
                    workers=workers,
                    progress=env.progress,
                ),
            )
    corpus = store.open(name)
    parses = env.progress.track(
        parses_of(corpus, env, model, workers), "Reading glosses", len(corpus), "clauses"
    )
    return (Clause(corpus.source(number), parse) for number, parse in enumerate(parses))
