"""The graph's namespaces, its IRIs, and the properties of a rule."""

import re
from typing import NamedTuple

LX = "urn:lexent:"
TERM = LX + "term:"
RULE = LX + "rule:"
RESOURCE = LX + "resource:"
SENSE = LX + "sense:"
SENSE_PAIR = LX + "senses:"
BUNDLES = LX + "bundles:"

PREFIXES = {
    "lx": LX,
    "res": RESOURCE,
    "sense": SENSE,
    "en": TERM + "en:",
    "pt": TERM + "pt:",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "dct": "http://purl.org/dc/terms/",
    "void": "http://rdfs.org/ns/void#",
    "prov": "http://www.w3.org/ns/prov#",
    "ontolex": "http://www.w3.org/ns/lemon/ontolex#",
    "vartrans": "http://www.w3.org/ns/lemon/vartrans#",
}
TURTLE_PREFIXES = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())


class Property(NamedTuple):
    """A property of lexent's own. `range` is one of lexent's classes or an `xsd:` datatype."""

    name: str
    domain: str
    range: str
    comment: str
    required: bool = False
    single: bool = True
    parent: str | None = None


CLASSES = {
    "Rule": (
        "vartrans:LexicoSemanticRelation",
        "A lexical entailment rule: the left side entails the right.",
    ),
    "Term": ("ontolex:LexicalEntry", "A written form in one language."),
    "Resource": ("void:Dataset", "A named set of rules from one source."),
    "Subset": ("void:Dataset", "The rules of one relation in a resource."),
    "Sense": ("ontolex:LexicalConcept", "A meaning that terms can have, such as a WordNet synset."),
    "SensePair": (None, "A sense of the left side and a sense of the right, between which a rule holds."),
    "Bundles": (None, "A resource's rules for one term, packed so that lexent reads them in one step."),
    "Relation": (None, "What the left side of a rule is to the right side."),
    "Context": (None, "A logical context in which a rule may be applied."),
}

PROPERTIES = (
    Property("lhs", "Rule", "Term", "The entailing term.", required=True, parent="vartrans:source"),
    Property("rhs", "Rule", "Term", "The entailed term.", required=True, parent="vartrans:target"),
    Property("relation", "Rule", "Relation", "The rule's type.", required=True, parent="vartrans:category"),
    Property("context", "Rule", "Context", "A context in which the rule holds.", single=False),
    Property("resource", "Rule", "Resource", "Where the rule comes from.", required=True),
    Property("pos", "Rule", "xsd:string", "The left side's part of speech: n, v, a or r."),
    Property("prior", "Rule", "xsd:decimal", "The chance that an application is valid.", required=True),
    Property("weight", "Rule", "xsd:decimal", "The rule's standing for display and export.", required=True),
    Property("score", "Rule", "xsd:double", "The source's own score, on the source's scale."),
    Property("senses", "Rule", "SensePair", "Senses between which the rule holds.", single=False),
    Property("senseSensitive", "Rule", "xsd:boolean", "Present if the left side has other senses too."),
    Property("offensive", "Rule", "xsd:boolean", "Present if one of the terms is marked offensive."),
    Property("usage", "Rule", "xsd:string", "A usage label on one of the terms.", single=False),
    Property("lhsSense", "SensePair", "Sense", "The sense of the left side.", required=True),
    Property("rhsSense", "SensePair", "Sense", "The sense of the right side.", required=True),
    Property("lhsBundle", "Bundles", "xsd:string", "Rules from the term, packed.", single=False),
    Property("rhsBundle", "Bundles", "xsd:string", "Rules to the term, packed.", single=False),
    Property("key", "Term", "rdf:langString", "The term in lower case, where that differs from its label."),
    Property("substitutable", "Relation", "xsd:boolean", "Whether the right side can replace the left."),
    Property("defaultContext", "Relation", "Context", "A flag that its rules have by default.", single=False),
    Property("description", "Resource", "xsd:string", "The whole description, as JSON.", required=True),
    Property("rebuilt", "Resource", "xsd:boolean", "Whether lexent made it again by the original's method."),
    Property("topK", "Resource", "xsd:integer", "Only this many rules were kept for each right side."),
    Property("onlyRhs", "Resource", "xsd:string", "Only these right sides were kept.", single=False),
    Property("ofRelation", "Subset", "Relation", "The relation whose rules a subset counts."),
)

# Letters of any script stay readable in an IRI. Terms hold no underscore, so it can stand for the space.
_UNSAFE = re.compile(r"[^\w.\-]|[\U00010000-\U0010ffff]")


def _escape(match: re.Match[str]) -> str:
    return "_" if match[0] == " " else "".join(f"%{byte:02X}" for byte in match[0].encode())


def slug(text: str) -> str:
    """`text` as one segment of an IRI."""
    return text if text.isascii() and text.isalnum() else _UNSAFE.sub(_escape, text)


def term_iri(term: str, lang: str) -> str:
    """The IRI of a normalised term."""
    return f"{TERM}{lang}:{slug(term)}"


def prefixes_in(query: str) -> dict[str, str]:
    """Those of lexent's prefixes that a query may use."""
    return {prefix: iri for prefix, iri in PREFIXES.items() if f"{prefix}:" in query}


def expand(name: str) -> str:
    """The IRI of a prefixed name such as `void:Dataset`."""
    prefix, _, local = name.partition(":")
    return PREFIXES[prefix] + local
