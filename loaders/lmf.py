"""Wordnets in the Global WordNet Association's WN-LMF, such as Open English WordNet."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule, normal_lang, normal_term
from ..text.files import files_in, plain_suffix
from ..text.xml import xml_elements
from .base import LoadEnv
from .links import links_of, wants
from .synsets import MAX_WORDS, POS, Link, Synset, Wordnet

_PARTS = ("part", "member", "substance", "portion", "location")
# A relType says what the target is to the synset or sense that holds it.
_KINDS = {
    "hypernym": "hypo",
    "hyponym": "hyper",
    "instance_hypernym": "instance",
    "instance_hyponym": "^instance",
    **dict.fromkeys(["meronym", *(f"mero_{part}" for part in _PARTS)], "holo"),
    **dict.fromkeys(["holonym", *(f"holo_{part}" for part in _PARTS)], "mero"),
    **dict.fromkeys(["entails", "causes"], "consequence"),
    **dict.fromkeys(["is_entailed_by", "is_caused_by"], "^consequence"),
    **dict.fromkeys(["antonym", "anto_simple", "anto_gradable", "anto_converse"], "antonym"),
    **dict.fromkeys(["derivation", "pertainym"], "derivation"),
    "domain_topic": "topical",
    "has_domain_topic": "^topical",
    "eq_synonym": "syn",
    "exemplifies": "usage",
    "is_exemplified_by": "^usage",
}
_LEXICONS = {"Lexicon", "LexiconExtension"}


def load(path: Path, *, env: LoadEnv) -> Source:
    """A wordnet in WN-LMF: one file, or a folder of files that refer to each other."""
    files = files_in(path, lambda file: plain_suffix(file) == ".xml")
    skipped: Counter[str] = Counter()
    lexicons: dict[str, _Lexicon] = {}
    headers = []
    for file in files:
        lexicon = None
        elements = xml_elements(
            file, {"LexicalEntry", "ExternalLexicalEntry", "Synset", "ExternalSynset"}, _LEXICONS
        )
        for element in env.progress.track(elements, f"Parsing {file.name}", unit="entries"):
            if element.tag in _LEXICONS:
                lang, lexicon = normal_lang(element.get("language") or env.lang), None
                if wants(env, lang):
                    lexicon = lexicons.setdefault(lang, _Lexicon(lang, skipped))
                    headers.append(element)
            elif lexicon:
                lexicon.add(element, file)
    if not headers:
        language = f" in the language {env.chosen_lang!r}" if env.chosen_lang else ""
        raise InputError.at(
            path, None, f"no <Lexicon>{language} was found. Name a WN-LMF file, or a folder of them."
        )

    def stated(attribute: str) -> str:
        return "; ".join(dict.fromkeys(filter(None, (header.get(attribute) for header in headers))))

    provenance = Provenance(
        title=stated("label"),
        version=stated("version"),
        licence=stated("license"),
        citation=stated("citation"),
        origin=path.name,
    )
    nets = [lexicon.wordnet() for lexicon in lexicons.values()]
    rules: Iterator[Rule] = (rule for net in nets for rule in net.rules(skipped))
    return Source(
        rules, provenance, {name: text for net in nets for name, text in net.glosses().items()}, skipped
    )


@dataclass
class _Lexicon:
    """The lexicons of one language as they are read. A relation can point ahead, so it is resolved last."""

    lang: str
    skipped: Counter[str]
    entries: dict[str, str] = field(default_factory=dict)
    senses: dict[str, tuple[str, str]] = field(default_factory=dict)
    words: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    pos: dict[str, str] = field(default_factory=dict)
    glosses: dict[str, str] = field(default_factory=dict)
    first_members: dict[str, str] = field(default_factory=dict)
    order: dict[tuple[str, str], int] = field(default_factory=dict)
    counts: dict[tuple[str, str], int] = field(default_factory=dict)
    relations: list[tuple[str, str, str]] = field(default_factory=list)

    def add(self, element: Element, file: Path) -> None:
        name = element.get("id", "")
        if element.tag.endswith("Synset"):
            self._relate(name, element)
            self.glosses.setdefault(name, " ".join(element.findtext("Definition", "").split()))
            self.first_members.setdefault(name, element.get("members", "").partition(" ")[0])
            return
        lemma = element.find("Lemma")
        word = self.entries.get(name) if lemma is None else normal_term(lemma.get("writtenForm", ""))
        if not word:
            self.skipped["an entry with no written form in the source"] += 1
            return
        self.entries[name] = word
        for place, sense in enumerate(element.findall("Sense")):
            if not (synset := sense.get("synset")):
                raise InputError.at(
                    file, None, f"a <Sense> of {word!r} names no synset. Add its synset attribute."
                )
            self.senses[sense.get("id", "")] = word, synset
            self.words[synset].append(word)
            if len(self.words[synset]) > MAX_WORDS:
                problem = f"the synset {synset[:60]!r} has over {MAX_WORDS:,} words, which is the limit."
                raise InputError.at(file, None, problem)
            if lemma is not None:
                self.pos[synset] = POS.get(lemma.get("partOfSpeech", ""), "")
            # A wordnet that is split into files numbers its senses, since their places cannot show the order.
            self.order[word, synset] = _whole(sense.get("n"), place)
            self.counts[word, synset] = sum(_whole(count.text, 0) for count in sense.findall("Count"))
        for sense in (*element.findall("Sense"), *element.findall("ExternalSense")):
            self._relate(sense.get("id", ""), sense)

    def _relate(self, name: str, element: Element) -> None:
        for child in element:
            if child.tag in ("SynsetRelation", "SenseRelation"):
                if (kind := child.get("relType", "")) in _KINDS:
                    self.relations.append((name, _KINDS[kind], child.get("target", "")))
                else:
                    self.skipped[f"a link by {kind!r}, which has no relation"] += 1

    def wordnet(self) -> Wordnet:
        links: dict[Link, None] = {}
        usage: defaultdict[tuple[str | None, str], set[str]] = defaultdict(set)
        for name, kind, target in self.relations:
            (word, synset), (other_word, other) = (
                self.senses.get(end, (None, end)) for end in (name, target)
            )
            if synset not in self.words or other not in self.words:
                self.skipped["a link to a synset or sense that has no words in the source"] += 1
                continue
            for link in links_of(synset, kind, other, word, other_word):
                if link.relation == "usage":
                    usage[link.left_word, link.left].add(self._first_word(link.right))
                else:
                    links[link] = None
        labels = {key: tuple(sorted(found)) for key, found in usage.items()}
        synsets = {
            name: Synset(
                self.pos.get(name, ""), words, self.glosses.get(name, ""), labels.get((None, name), ())
            )
            for name, words in self.words.items()
        }
        on_words = {(word, name): found for (word, name), found in labels.items() if word}
        return Wordnet(self.lang, synsets, links, self.order, self.counts, on_words)

    def _first_word(self, synset: str) -> str:
        """A synset's name as a usage label. `members` may list entries or senses."""
        member = self.first_members.get(synset, "")
        return self.entries.get(member) or self.senses.get(member, self.words[synset])[0]


def _whole(text: str | None, default: int) -> int:
    digits = (text or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 16 else default
