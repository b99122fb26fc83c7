"""eXtended WordNet: a defined word entails each word of its gloss that refers to the same entity.

<gloss pos="NOUN" synsetID="08736517"><synonymSet>lake</synonymSet><text>a body of water</text>
<wsd>…</wsd><lft quality="GOLD">lake:NN(x1) -> body:NN(x1) of:IN(x1, x2) water:NN(x2)</lft></gloss>
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple
from xml.etree.ElementTree import Element

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import Rule, normal_term
from ..text.files import files_in, plain_suffix
from ..text.xml import xml_elements
from .base import LoadEnv
from .building import check_english
from .synsets import Member
from .taxonomy import Taxonomy, wordnet_taxonomy

QUALITIES = ("normal", "silver", "gold")

_PREDICATE = re.compile(r"(?<![^\s)])([^\s()]+?)(?::([A-Z]+))?\s*\(([^()]*)\)")
_POS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
_WORD = re.compile(r"\w+")


class Predicate(NamedTuple):
    """`body:NN(x1)`. `pos` is empty for a preposition, a conjunction and the like."""

    word: str
    tag: str
    pos: str
    arguments: list[str]


def load(
    path: Annotated[Path, "A file such as noun.xml, or a folder of them."],
    *,
    env: LoadEnv,
    quality: Annotated[str, "The least quality of a logical form: normal, silver or gold."] = "normal",
) -> Source:
    """eXtended WordNet's logical forms, with the senses and sense counts of WordNet 3.0."""
    check_english(env.lang, "load xwn")
    if quality.lower() not in QUALITIES:
        raise InputError.unknown("quality", quality, QUALITIES)
    files = files_in(path, lambda file: plain_suffix(file) == ".xml")
    # A wrong file should fail before WordNet is read.
    if not any(next(xml_elements(file, ["gloss"]), None) is not None for file in files):
        raise InputError.at(
            path, None, "no <gloss> here. Expected eXtended WordNet's files, such as noun.xml."
        )
    taxonomy, skipped = wordnet_taxonomy(env), Counter[str]()
    accepted = QUALITIES[QUALITIES.index(quality.lower()) :]
    glosses = (gloss for file in files for gloss in xml_elements(file, ["gloss"]))
    rules = (rule for gloss in glosses for rule in gloss_rules(gloss, accepted, taxonomy, skipped))
    provenance = Provenance(title="eXtended WordNet", citation="Moldovan and Rus 2001", origin=path.name)
    return Source(rules, provenance, taxonomy.net.glosses(), skipped)


def gloss_rules(
    gloss: Element, accepted: tuple[str, ...], taxonomy: Taxonomy, skipped: Counter[str]
) -> Iterator[Rule]:
    """The rules of one `<gloss>`. Terms that WordNet 3.0 lacks give rules without senses."""
    words = [
        normal_term(re.sub(r"\(\w+\)", "", word)) for word in gloss.findtext("synonymSet", "").split(",")
    ]
    for form in gloss.iter("lft"):
        defined, arrow, definition = (form.text or "").partition("->")
        if form.get("quality", "normal").lower() not in accepted:
            skipped["a logical form of lower quality"] += 1
        elif not arrow or not (heads := [head for head in predicates(defined) if head.pos]):
            skipped["a logical form that cannot be read"] += 1
        else:
            pos = heads[0].pos
            lefts = [word for word in words if word] or [heads[0].word]
            own = _own_senses(lefts, pos, gloss.findtext("text", ""), taxonomy)
            found = same_entity(heads[0], predicates(definition))
            skipped.update(() if found else ["no word of the gloss is the same entity"])
            for right in found:
                for word in lefts if right.word not in lefts else ():
                    yield _rule(word, pos, own.get(word), right, taxonomy)


def predicates(text: str) -> list[Predicate]:
    """The predicates in one side of a logical form."""
    return [
        Predicate(
            normal_term(word), tag, _POS.get(tag[:2], ""), [each.strip() for each in arguments.split(",")]
        )
        for word, tag, arguments in _PREDICATE.findall(text)
    ]


def same_entity(head: Predicate, definition: list[Predicate]) -> list[Predicate]:
    """The content words whose first argument is the head's, or is joined to it by `or:CC(x1, x2, x3)`.

    In a compound, `nn(x1, x2, x3)`, only the last noun is the same entity.
    """
    by_variable: dict[str, list[Predicate]] = {}
    for predicate in definition:
        by_variable.setdefault(predicate.arguments[0], []).append(predicate)
    variables, found = [head.arguments[0]], []
    for variable in variables:
        said = by_variable.pop(variable, [])
        for predicate in () if any(each.word == "not" for each in said) else said:
            if predicate.tag == "CC":
                variables += predicate.arguments[1:]
            elif predicate.word == "nn" and not predicate.tag:
                variables += predicate.arguments[-1:]
            elif predicate.pos and predicate.word != "be":
                found.append(predicate)
    return found


def _own_senses(words: list[str], pos: str, text: str, taxonomy: Taxonomy) -> dict[str, Member]:
    """The words' members of the synset of WordNet 3.0 that is most like this one, whose offset is another's."""
    said = set(_WORD.findall(text.partition('"')[0]))

    def likeness(name: str) -> float:
        synset = taxonomy.net.synsets[name]
        theirs, ours = {*synset.words, *_WORD.findall(synset.gloss)}, {*words, *said}
        return len(theirs & ours) / len(theirs | ours)

    names = [member.sense for word in words for member in taxonomy.senses.get((pos, word), ())]
    return {member.word: member for member in taxonomy.members[max(names, key=likeness)]} if names else {}


def _rule(word: str, pos: str, left: Member | None, right: Predicate, taxonomy: Taxonomy) -> Rule:
    relation = same_entity_relation(pos, right.pos, bool(left and left.sense in taxonomy.instances))
    if left and (sense := taxonomy.sense_in_gloss(left.sense, right.pos, right.word)):
        return taxonomy.net.rule(left, relation, sense)
    return Rule(word, right.word, relation, pos, offensive=bool(left and left.offensive))


def same_entity_relation(left_pos: str, right_pos: str, is_instance: bool) -> str:
    """A word of another part of speech cannot take the defined word's place, so it is only `topical`."""
    return "topical" if left_pos != right_pos else "instance" if is_instance else "hypo"
