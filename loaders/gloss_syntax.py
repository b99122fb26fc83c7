"""Which words of a definition are its topic, its participants and its consequences (Mirkin et al., section 5.2)."""

from collections.abc import Iterator

from ..text.parsing import Parse
from .nominals import conjuncts, genus, lemma_of, objects_of

Found = Iterator[tuple[int, str]]

#: Verbs whose object follows from their subject, with the preposition that marks it, if any.
_CAUSING = {
    "cause": "",
    "induce": "",
    "provoke": "",
    "trigger": "",
    "result": "in",
    "lead": "to",
    "end": "in",
}
_ABOUT = frozenset(
    "characterize relate pertain concern deal associate connect involve use employ specialize study devote".split()  # noqa: SIM905
)
#: Below these, a word names what is absent, or only alike.
_DENYING = frozenset(
    """lack absence resemble prevent avoid fail free devoid opposite contrast distinguish replace
    similar""".split()  # noqa: SIM905
)
#: Nouns whose `of` brings a participant: an act of the Pope, the removal of a tooth.
_EVENT_ENDINGS = ("tion", "sion", "ment", "ing", "ure", "val", "act", "ance", "ery")
_ROLES = ("by", "with", "on", "to", "from", "into", "against", "for")
_TOPICS = ("in", "of", "for", "about", "on", "to", "with", "from", "during")


def related(parse: Parse, pos: str) -> dict[int, str]:
    """The relation of the defined word to each token of its framed gloss whose syntax shows one.

    Only the defining noun or verb and the clauses attached to it are read: deeper words seldom follow.
    """
    found: dict[int, str] = {}
    # In `someone who sells flowers` there is no genus, but there is a head.
    nouns = genus(parse) or parse.children(1, "attr")[:1] if pos == "n" else []
    if nouns:
        pairs = [pair for noun in nouns for pair in _of_noun(parse, noun)]
    else:
        pairs = [pair for root in parse.roots[:1] for pair in _of_clause(parse, root)]
    for at, relation in pairs:
        if at not in nouns and "no" not in (parse.forms[det] for det in parse.children(at, "det")):
            found.setdefault(at, relation)
    return found


def _of_noun(parse: Parse, noun: int) -> Found:
    lemma = lemma_of(parse, noun)
    if lemma in _DENYING:
        return
    is_event = lemma.endswith(_EVENT_ENDINGS)
    yield from ((at, "topical") for at in parse.children(noun, "compound") if parse.pos[at] == "NOUN")
    clauses = parse.children(noun, "relcl", "acl")
    for preposition in parse.children(noun, "prep"):
        if (word := parse.forms[preposition]) in (*_TOPICS, "by"):
            relation = "participant" if word == "by" or (is_event and word == "of") else "topical"
            for at in objects_of(parse, noun, word):
                # Where a plant grows is not what a text about it is about.
                if parse.pos[at] == "NOUN" or relation == "participant":
                    yield at, relation
                clauses += parse.children(at, "relcl", "acl") if word == "of" else []
            clauses += parse.children(preposition, "pcomp")
    for clause in clauses:
        yield from _of_clause(parse, clause)


def _of_clause(parse: Parse, first: int) -> Found:
    if parse.children(first, "neg"):
        return
    for verb in conjuncts(parse, first):
        lemma = lemma_of(parse, verb)
        if lemma in _DENYING or parse.children(verb, "neg"):
            continue
        objects = [at for head in parse.children(verb, "dobj") for at in conjuncts(parse, head)]
        if lemma in _CAUSING:
            objects = objects_of(parse, verb, _CAUSING[lemma]) if _CAUSING[lemma] else objects
            effects = parse.children(verb, "xcomp", "ccomp") or objects
            yield from ((at, "consequence") for at in effects if not parse.children(at, "neg"))
            yield from ((at, "participant") for at in objects_of(parse, verb, "by", "from"))
        elif lemma in _ABOUT:
            yield from ((at, "topical") for at in objects + _all_objects(parse, verb, _TOPICS))
            for purpose in parse.children(verb, "xcomp"):
                yield from _of_clause(parse, purpose)
        elif lemma not in ("be", "have"):
            subjects = parse.children(verb, "nsubj", "nsubjpass")
            yield from ((at, "participant") for at in subjects + objects + _all_objects(parse, verb, _ROLES))
        for result in parse.children(verb, "advcl"):
            if lemma_of(parse, result) in _CAUSING:
                yield from _of_clause(parse, result)
        if lemma == "be":
            # An adjective's gloss: of or relating to the sea.
            for link in parse.children(verb, "prep"):
                if parse.forms[link] == "of":
                    yield from ((at, "topical") for at in objects_of(parse, verb, "of"))
                    for other in conjuncts(parse, link)[1:]:
                        yield from _of_clause(parse, other)


def _all_objects(parse: Parse, verb: int, prepositions: tuple[str, ...]) -> list[int]:
    return [at for word in prepositions for at in objects_of(parse, verb, word)]
