"""Princeton WordNet 3.0, and other languages through the Open Multilingual Wordnet."""

import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..downloads.cache import Downloads
from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import normal_term
from ..progress import Progress
from .base import LoadEnv
from .synsets import Link, Synset, Wordnet

# Each of NLTK's methods lists what stands on the right of a rule whose left side is the synset or the lemma.
_SYNSET_LINKS = {
    "hypernyms": "hypo",
    "instance_hypernyms": "instance",
    "part_meronyms": "holo",
    "member_meronyms": "holo",
    "substance_meronyms": "holo",
    "entailments": "consequence",
    "causes": "consequence",
    "topic_domains": "topical",
}
_LEMMA_LINKS = {
    "antonyms": "antonym",
    "derivationally_related_forms": "derivation",
    "pertainyms": "derivation",
}

_OMW_CODES = {
    "ar": "arb", "bg": "bul", "ca": "cat", "da": "dan", "el": "ell", "es": "spa", "eu": "eus", "fi": "fin",
    "fr": "fra", "gl": "glg", "he": "heb", "hr": "hrv", "id": "ind", "is": "isl", "it": "ita", "ja": "jpn",
    "lt": "lit", "ms": "zsm", "nb": "nob", "nl": "nld", "nn": "nno", "pl": "pol", "pt": "por", "ro": "ron",
    "sk": "slk", "sl": "slv", "sq": "als", "sv": "swe", "th": "tha", "zh": "cmn",
}  # fmt: skip


def load(*, env: LoadEnv) -> Source:
    """WordNet 3.0, with senses, sense counts and usage labels. --lang takes its words from another language."""
    base = env.lang.partition("-")[0]
    if base != "en" and base not in _OMW_CODES:
        raise InputError.unknown("language for WordNet:", env.lang, sorted(["en", *_OMW_CODES]))
    env.downloads.fetch("wordnet", *(() if base == "en" else ["omw-1.4"]))
    reader = open_wordnet(env.downloads)
    net = read_wordnet(reader, env.progress)
    provenance = Provenance(
        title="Princeton WordNet",
        version="3.0",
        licence="WordNet 3.0 licence",
        citation="Fellbaum 1998",
        origin="wordnet",
    )
    if base != "en":
        # Italian has two wordnets, and the first is the one that NLTK takes.
        tab = min(env.downloads.path("omw-1.4").glob(f"*/wn-data-{_OMW_CODES[base]}.tab"))
        net, provenance = _translated(net, reader, tab)
    skipped: Counter[str] = Counter()
    return Source(replace(net, lang=env.lang).rules(skipped), provenance, net.glosses(), skipped)


def open_wordnet(downloads: Downloads) -> Any:
    """NLTK's reader of WordNet 3.0."""
    import nltk.data
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "") -> None:
            """NLTK would spend seconds here on a map to other versions, which only its own OMW reader needs."""

    downloads.nltk_path("wordnet")
    root = str(downloads.path("wordnet"))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return Reader(nltk.data.FileSystemPathPointer(root), None)


def read_wordnet(reader: Any, progress: Progress) -> Wordnet:
    """The synsets, links, sense order and counts that one of NLTK's readers holds."""
    # NLTK's own `Lemma.count` searches the file anew for every lemma.
    with reader.open("cntlist.rev") as file:
        tagged = {key: int(count) for key, _, count in map(str.split, file.read().splitlines())}
    with reader.open("index.sense") as file:
        numbers = {key: int(number) for key, _, number, _ in map(str.split, file.read().splitlines())}
    synsets, links, order, counts, usage = {}, list[Link](), {}, {}, {}
    for synset in progress.track(reader.all_synsets(), "Reading WordNet", unit="synsets"):
        name, words = synset.name(), []
        for lemma in synset.lemmas():
            word = _word(lemma)
            words.append(word)
            order[word, name], counts[word, name] = numbers.get(lemma.key(), 0), tagged.get(lemma.key(), 0)
            if labels := _labels(lemma):
                usage[word, name] = labels
        pos = synset.pos().replace("s", "a")
        synsets[name] = Synset(pos, words, synset.definition(), _labels(synset))
        links += _links(synset)
    return Wordnet("en", synsets, links, order, counts, usage)


def _word(lemma: Any) -> str:
    return normal_term(lemma.name())


def _labels(item: Any) -> tuple[str, ...]:
    domains = (domain.synset() if hasattr(domain, "synset") else domain for domain in item.usage_domains())
    return tuple(_word(domain.lemmas()[0]) for domain in domains)


def _links(synset: Any) -> Iterator[Link]:
    name = synset.name()
    for method, relation in _SYNSET_LINKS.items():
        for other in getattr(synset, method)():
            yield Link(name, relation, other.name())
    for lemma in synset.lemmas():
        for method, relation in _LEMMA_LINKS.items():
            for other in getattr(lemma, method)():
                yield Link(name, relation, other.synset().name(), _word(lemma), _word(other))


def _translated(english: Wordnet, reader: Any, tab: Path) -> tuple[Wordnet, Provenance]:
    """English synsets and links with another language's words.

    Those have no sense counts, so each word gets an equal share of how often its synset was seen in English.
    """
    header, *lines = tab.read_text("utf-8").splitlines()
    names = {f"{s.offset():08}-{s.pos().replace('s', 'a')}": s.name() for s in reader.all_synsets()}
    words: dict[str, list[str]] = {name: [] for name in english.synsets}
    for offset, kind, *values in (line.split("\t") for line in lines if "\t" in line):
        if kind.endswith("lemma") and (name := names.get(offset.replace("-s", "-a"))):
            words[name].append(normal_term(values[0]))
    synsets = {name: synset._replace(words=words[name]) for name, synset in english.synsets.items()}
    counts = {
        (word, name): sum(english.counts[own, name] for own in synset.words) // len(words[name])
        for name, synset in english.synsets.items()
        for word in words[name]
    }
    # Derivation is a fact about English words. Opposites carry over to the whole synset.
    links = [
        Link(link.left, link.relation, link.right) for link in english.links if link.relation != "derivation"
    ]
    title, _, _, licence = (part.strip("# ") for part in header.split("\t")[:4])
    provenance = Provenance(
        title=f"{title}, in the Open Multilingual Wordnet",
        version="1.4",
        licence=licence,
        citation="Bond and Foster 2013",
        origin="omw-1.4",
    )
    return Wordnet("", synsets, links, counts=counts, own_glosses=False), provenance
