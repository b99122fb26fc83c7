"""What a parse adds to a proof: which words are mere modifiers, and who does what to whom."""

from .alignment_words import Sentence, Span

_ROLES = {"nsubj": "subject", "agent": "subject", "dobj": "object", "nsubjpass": "object"}
#: A word with one of these labels says nothing by itself once its head is gone.
_NEEDS_HEAD = ("ccomp", "xcomp", "compound", "amod", "poss")


def label(sentence: Sentence, at: int) -> str:
    """The label of the arc to a word, or nothing if there is no parse."""
    return sentence.parse.deps[sentence.nodes[at]] if sentence.parse else ""


def head(sentence: Sentence, at: int) -> int | None:
    """The word that a word depends on."""
    if not sentence.parse or (node := sentence.parse.heads[sentence.nodes[at]]) == sentence.nodes[at]:
        return None
    return sentence.nodes.index(node) if node in sentence.nodes else None


def role(sentence: Sentence, at: int) -> tuple[str, int | None]:
    """What a word is to which other word. Active and passive give the same, and so do all of a conjunction."""
    while label(sentence, at) == "conj" and (first := head(sentence, at)) is not None:
        at = first
    name, above = label(sentence, at), head(sentence, at)
    if name == "pobj" and above is not None:
        own = label(sentence, above)
        name = own if own in ("agent", "dative") else sentence.lemmas[above]
        above = head(sentence, above)
    elif name == "acomp" and above is not None and label(sentence, above) == "relcl":
        # "A man who is tall" is a tall man.
        name, above = "amod", head(sentence, above)
    return _ROLES.get(name, name), above


def is_joined_noun(sentence: Sentence, run: Span) -> bool:
    """Whether some words hold one noun of a conjunction."""
    if not (parse := sentence.parse):
        return False
    nodes = [sentence.nodes[at] for at in run]
    return any(parse.deps[node] == "cc" and parse.pos[parse.heads[node]] == "NOUN" for node in nodes)


def orphan(sentence: Sentence, run: Span, kept: set[int]) -> int | None:
    """A word that stays although it only served one of a run: *chicken*, when *soup* goes from "chicken soup"."""
    for at in sorted(kept):
        above = head(sentence, at) if label(sentence, at) in _NEEDS_HEAD else None
        # In "blue ribbon cheese", a modifier of the dropped noun passes to the noun after it.
        if above is not None and above in run and label(sentence, above) not in ("compound", "amod", "nmod"):
            return at
    return None
