"""The one table of relation types and context flags. A relation says what the left side is to the right."""

import re
from typing import NamedTuple

from ..errors import InputError

CONTEXTS = {
    "upward": "An ordinary positive statement.",
    "downward": "The scope of a negation, or the restriction of 'all', 'no' or a generic.",
    "distributive": "A statement about a whole that holds of its parts or members.",
    "negated": "The rule holds only when it flips a negation.",
}

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}


class Relation(NamedTuple):
    """A type of rule, with the logical contexts in which its rules hold unless their source says otherwise."""

    name: str
    meaning: str
    example: str
    contexts: tuple[str, ...]
    substitutable: bool


_UP = ("upward",)

RELATIONS = {
    relation.name: relation
    for relation in (
        Relation("syn", "a synonym of", "car ⇒ automobile", ("upward", "downward"), True),
        Relation("hypo", "a kind of", "lake ⇒ water", _UP, True),
        Relation("instance", "an instance of", "Einstein ⇒ physicist", _UP, True),
        Relation("hyper", "a class that includes", "mammal ⇒ whale", ("downward",), True),
        Relation("holo", "a whole that includes", "government ⇒ official", ("distributive",), True),
        Relation("mero", "a part or member of", "wing ⇒ bird", (), False),
        Relation("antonym", "an opposite of", "success ⇒ failure", ("negated",), True),
        Relation("topical", "within the topic of", "IBM ⇒ computer", _UP, False),
        Relation("consequence", "something that brings about", "pregnancy ⇒ motherhood", _UP, False),
        Relation("participant", "a scene that needs", "beatification ⇒ pope", _UP, False),
        Relation("derivation", "formed from the same root as", "produce ⇒ production", _UP, False),
        Relation("untyped", "said, with no named relation, to entail", "sofa ⇒ seating", _UP, True),
        Relation("similar", "a raw distributional neighbour of", "doctor ⇒ nurse", (), False),
        Relation("cohypo", "a sister term, which does not entail,", "alcohol ⇒ cigarette", (), False),
    )
}

#: What people write for each relation, beside its name. Case, spaces, a plural and the words `is`, `a` and `of` apart.
_OTHER_NAMES = {
    "syn": "synonym, synonymy, synonymous, same as, same, equivalent, =",
    "hypo": "hyponym, hyponymy, isa, kind, type, subclass, subtype, has broader",
    "instance": "example",
    "hyper": "hypernym, hypernymy, superclass, supertype, has narrower",
    "holo": "holonym, holonymy, has part, has member",
    "mero": "meronym, meronymy, part, member",
    "antonym": "ant, antonymy, opposite",
    "derivation": "derived from",
    "untyped": "entails, implies",
    "cohypo": "cohyponym, cohyponymy",
}

_POS_SPELLINGS = (
    {code: code for code in PARTS_OF_SPEECH}
    | {name: code for code, name in PARTS_OF_SPEECH.items()}
    | {"adj": "a", "j": "a", "s": "a", "adv": "r", "propn": "n", "nn": "n", "vb": "v", "jj": "a", "rb": "r"}
)


def _bare(text: str) -> str:
    return re.sub(r"[\s_-]", "", text).casefold()


def _relation_key(text: str) -> str:
    words = re.split(r"[\s_-]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).casefold().strip())
    key = "".join(word for word in words if word not in ("is", "a", "an", "of")) or "".join(words)
    return key.removesuffix("of").removesuffix("s")


_SPELLINGS = {
    _relation_key(other): name
    for name in RELATIONS
    for other in filter(None, [name, *_OTHER_NAMES.get(name, "").split(", ")])
}


def relation_named(text: str) -> str:
    """The relation that a person means by `text`, such as `hypo` for `Hyponym` or `is-a`."""
    if name := _SPELLINGS.get(_relation_key(text)):
        return name
    raise InputError.unknown("relation", text, RELATIONS)


def context_named(text: str) -> str:
    """The context flag that a person means by `text`."""
    if (name := _bare(text)) in CONTEXTS:
        return name
    raise InputError.unknown("context", text, CONTEXTS)


def pos_named(text: str) -> str:
    """The code of the part of speech that a person means by `text`, such as `n` for `NOUN`."""
    if code := _POS_SPELLINGS.get(_bare(text)):
        return code
    raise InputError.unknown("part of speech", text, PARTS_OF_SPEECH.values())
