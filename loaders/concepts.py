"""Rules from the labelled concepts of an RDF graph. Each concept is a sense, and its labels are synonyms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from rdflib import DC, DCTERMS, OWL, RDF, RDFS, SKOS, Graph, Literal, URIRef
from rdflib.term import Node

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule, normal_lang, normal_term
from .base import LoadEnv
from .links import links_of, wants
from .synsets import MAX_WORDS, Link, Synset, Wordnet

OBO = "http://purl.obolibrary.org/obo/"
_XL = "http://www.w3.org/2008/05/skos-xl#"
_MAIN_LABELS = (SKOS.prefLabel, RDFS.label, URIRef(_XL + "prefLabel"))
_OTHER_LABELS = (
    SKOS.altLabel,
    SKOS.hiddenLabel,
    URIRef(_XL + "altLabel"),
    URIRef(_XL + "hiddenLabel"),
    URIRef("http://www.geneontology.org/formats/oboInOwl#hasExactSynonym"),
    URIRef(OBO + "IAO_0000118"),  # "alternative term"
)
_DEFINITIONS = (SKOS.definition, URIRef(OBO + "IAO_0000115"), RDFS.comment)
_HEADERS = (OWL.Ontology, SKOS.ConceptScheme)
_NOT_CONCEPTS = (
    *_HEADERS,
    *(SKOS.Collection, SKOS.OrderedCollection, URIRef(_XL + "Label"), OWL.Axiom),
    *(RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty),
)
_BUILT_IN = (str(RDF), str(RDFS), str(OWL), str(SKOS), _XL)
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def local_name(node: Node) -> str:
    """The last part of an IRI."""
    return re.split("[#/:]", str(node))[-1]


def is_built_in(node: Node) -> bool:
    """Whether a node belongs to RDF, OWL or SKOS themselves, as `owl:Thing` does."""
    return str(node).startswith(_BUILT_IN)


class Concepts:
    """Gathers the links that a loader finds in a graph, and turns them into rules in each language.

    With `name_by_iri`, a concept that has no label is named by its IRI, if that is made of words.
    """

    def __init__(self, graph: Graph, path: Path, env: LoadEnv, *, name_by_iri: bool) -> None:
        self.graph = graph
        self.skipped: Counter[str] = Counter()
        self._path, self._env, self._name_by_iri = path, env, name_by_iri
        self._statements: set[tuple[Node, str, Node]] = set()
        self._used: set[Node] = set()
        self._ignored = {node for kind in _NOT_CONCEPTS for node in graph.subjects(RDF.type, kind)}
        self._deprecated = {
            node for node, flag in graph.subject_objects(OWL.deprecated) if str(flag).lower() in ("true", "1")
        }
        # By concept and language: each word, with 0 for a main label and 1 for another.
        self._words: defaultdict[Node, dict[str, dict[str, int]]] = defaultdict(dict)
        for predicate in (*_MAIN_LABELS, *_OTHER_LABELS):
            for node, label in graph.subject_objects(predicate):
                text = (
                    label if isinstance(label, Literal) else graph.value(label, URIRef(_XL + "literalForm"))
                )
                if isinstance(text, Literal) and node not in self._ignored and not is_built_in(node):
                    self._label(node, text, int(predicate in _OTHER_LABELS))

    def claim(self, predicate: URIRef) -> list[tuple[Node, Node]]:
        """A predicate's subjects and targets, unless it was claimed before. It will not count as skipped."""
        if predicate in self._used:
            return []
        self._used.add(predicate)
        return list(self.graph.subject_objects(predicate))

    def link(self, subject: Node, kind: str, target: Node) -> None:
        """Record a statement. `kind` is as in `links_of`."""
        if subject in self._deprecated or target in self._deprecated:
            self.skipped["a link to or from a deprecated concept"] += 1
        elif not any(is_built_in(node) or node in self._ignored for node in (subject, target)):
            self._statements.add((subject, kind, target))

    def link_by(self, kinds: Mapping[URIRef, str]) -> None:
        """Record every statement that has one of these predicates."""
        for predicate, kind in kinds.items():
            for subject, target in self.claim(predicate):
                self.link(subject, kind, target)

    def link_instances(self) -> None:
        """Record the class of each individual. A class or a thesaurus's concept is no individual."""
        kinds = (OWL.Class, RDFS.Class, SKOS.Concept)
        general = {node for kind in kinds for node in self.graph.subjects(RDF.type, kind)}
        for subject, target in self.claim(RDF.type):
            if subject not in general and isinstance(target, URIRef):
                self.link(subject, "instance", target)

    def source(self) -> Source:
        """The rules of what has been recorded."""
        self._name_the_unlabelled()
        self._join_variants()
        names = {node: self._sense(node) for node in self._words if node not in self._deprecated}
        links: set[Link] = set()
        for subject, kind, target in self._statements:
            if subject not in names or target not in names:
                self.skipped["a link to a concept that has no label in the file"] += 1
            elif self._words[subject].keys().isdisjoint(self._words[target]):
                self.skipped["a link between concepts with no labels in a common language"] += 1
            else:
                links.update(links_of(names[subject], kind, names[target]))
        # A thesaurus states a part or an instance beside the plain `broader` that it refines.
        links -= {Link(link.left, "hypo", link.right) for link in links if link.relation == "instance"}
        links -= {Link(link.right, "hypo", link.left) for link in links if link.relation == "holo"}
        for subject, predicate, target in self.graph:
            if predicate not in self._used and subject in names and target in names:
                self.skipped[f"a link by {self.name_of(predicate)!r}, which has no relation"] += 1
        glosses = {name: gloss for node, name in names.items() if (gloss := self._text(node, *_DEFINITIONS))}
        return Source(self._rules(names, sorted(links), glosses), self._provenance(), glosses, self.skipped)

    def name_of(self, predicate: Node) -> str:
        """A property's label, or else the last part of its IRI."""
        return self._text(predicate, RDFS.label) or local_name(predicate)

    def _provenance(self) -> Provenance:
        headers = sorted({node for kind in _HEADERS for node in self.graph.subjects(RDF.type, kind)}, key=str)

        def stated(*predicates: URIRef) -> str:
            return next(filter(None, (self._text(header, *predicates) for header in headers)), "")

        return Provenance(
            title=stated(DCTERMS.title, DC.title, *_MAIN_LABELS),
            version=stated(OWL.versionInfo, OWL.versionIRI),
            licence=stated(DCTERMS.license, DCTERMS.rights, DC.rights),
            origin=self._path.name,
        )

    def _label(self, node: Node, label: Literal, order: int) -> None:
        languages = self._words[node]
        try:
            word, lang = normal_term(str(label)), normal_lang(label.language or self._env.lang)
        except InputError:
            self.skipped["a label that is too long or has no usable language tag"] += 1
            return
        if not wants(self._env, lang):
            self.skipped["a label in another language"] += 1
        elif word:
            languages.setdefault(lang, {}).setdefault(word, order)

    def _join_variants(self) -> None:
        """Where the labels have several variants of a language, such as en and en-GB, make them one language."""
        tags = {lang for languages in self._words.values() for lang in languages}
        variants = Counter(tag.partition("-")[0] for tag in tags)
        for node, languages in self._words.items():
            joined: defaultdict[str, dict[str, int]] = defaultdict(dict)
            for tag, words in languages.items():
                base = tag.partition("-")[0]
                own = joined[tag if variants[base] == 1 else self._env.chosen_lang or base]
                own.update({word: min(order, own.get(word, order)) for word, order in words.items()})
                if len(own) > MAX_WORDS:
                    problem = f"{node} has over {MAX_WORDS:,} labels, which is the limit."
                    raise InputError.at(self._path, None, problem)
            self._words[node] = dict(joined)

    def _name_the_unlabelled(self) -> None:
        individuals = {
            a if kind == "instance" else b for a, kind, b in self._statements if "instance" in kind
        }
        for node in {node for subject, _, target in self._statements for node in (subject, target)}:
            name = local_name(node)
            if node in self._words or not self._name_by_iri or not isinstance(node, URIRef):
                continue
            if re.sub("[_-]", "", name).isalpha():
                words = _WORD_START.sub(" ", name).replace("_", " ").split()
                lower = (word if word.isupper() or node in individuals else word.lower() for word in words)
                self._label(node, Literal(" ".join(lower)), 0)

    def _sense(self, node: Node) -> str:
        if isinstance(node, URIRef):
            return str(node)
        # A parser names blank nodes at random.
        return "_:" + "|".join(sorted(word for words in self._words[node].values() for word in words))

    def _text(self, node: Node, *predicates: URIRef) -> str:
        """The value of the first of these predicates that the node has, in the load's language if any is."""
        for predicate in predicates:
            if values := list(self.graph.objects(node, predicate)):
                own = (None, self._env.lang)
                return str(
                    min(values, key=lambda text: (getattr(text, "language", None) not in own, str(text)))
                )
        return ""

    def _rules(
        self, names: Mapping[Node, str], links: list[Link], glosses: Mapping[str, str]
    ) -> Iterator[Rule]:
        by_lang: defaultdict[str, dict[str, dict[str, int]]] = defaultdict(dict)
        for node, name in names.items():
            for lang, words in self._words[node].items():
                by_lang[lang][name] = words
        for lang, found in sorted(by_lang.items()):
            senses = dict(sorted(found.items()))
            net = Wordnet(
                lang,
                {name: Synset("", sorted(words), glosses.get(name, "")) for name, words in senses.items()},
                [link for link in links if link.left in senses and link.right in senses],
                order={
                    (word, name): order for name, words in senses.items() for word, order in words.items()
                },
                own_glosses=lang == self._env.lang,
            )
            yield from net.rules(self.skipped)
