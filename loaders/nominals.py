"""Reading terms off a parse: words with their part of speech, names, conjuncts, and a definition's genus."""

import re
from collections.abc import Iterator
from functools import cache

from ..text.lemmas import Analyzer
from ..text.parsing import Parse

_LETTERS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a"}
_WORDLIKE = re.compile(r"[^\W\d_][\w.&' -]{1,60}").fullmatch
_BRACKETS = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\])")
_BRACKET_DEPTH = 4
_PHRASE_BREAKS = frozenset({"IN", "TO", "WDT", "WP", "WRB"})
_MODIFIERS = ("DT", "JJ", "RB", "CD", "VBN", "VBG", "CC", ",")

#: In `a kind of lake` and `one of the lakes`, the genus comes after *of*.
_TRANSPARENT = frozenset(
    """one any either each some several many two three four kind type sort form variety species subspecies breed
    class subclass category subcategory subtype style name term example instance piece case subset variant
    variation version subgenre""".split()  # noqa: SIM905
)
#: In `a term for a lake`, it comes after *for*.
_NAMING = frozenset({"name", "term", "word", "abbreviation", "acronym", "synonym", "nickname"})


def without_brackets(text: str) -> str:
    """Text on one line, less what stands in round or square brackets."""
    text = " ".join(text.split())
    for _ in range(_BRACKET_DEPTH):
        text = _BRACKETS.sub("", text)
    return text.strip()


def tagged_terms(parse: Parse) -> list[str]:
    """For each token, its part of speech (`n`, `v` or `a`) followed by its term, or an empty string.

    A term is a lemma in lower case, or a name as written. A name of several words, or a hyphenated word, is one
    term, given to the token that heads it.
    """
    terms = [""] * len(parse)
    for first, last in _runs(parse):
        head = last
        while head > first and first <= parse.heads[head] <= last and parse.heads[head] != head:
            head -= 1
        if letter := _LETTERS.get(parse.pos[head]):
            is_name = parse.pos[head] == "PROPN" and not parse.forms[last].islower()
            if first == last:
                term = parse.forms[last] if is_name else lemma_of(parse, last)
            else:
                ending = lemma_of(parse, last) if parse.tags[last] == "NNS" else parse.forms[last]
                term = " ".join([*parse.forms[first:last], ending]).replace(" - ", "-")
                term = term if is_name else term.lower()
            terms[head] = letter + term if _WORDLIKE(term) else ""
    return terms


def _runs(parse: Parse) -> Iterator[tuple[int, int]]:
    """The first and last token of each word or name."""
    forms, starts, pos = parse.forms, parse.starts, parse.pos
    first = at = 0
    while at < len(forms):
        if at + 2 < len(forms) and forms[at + 1] == "-" and starts[at + 2] == starts[at] + len(forms[at]) + 1:
            at += 2
        elif (
            parse.deps[at] == "compound"
            and parse.heads[at] > at
            and pos[at] == pos[at + 1] == pos[parse.heads[at]] == "PROPN"
            and forms[at][0].isupper()
            and forms[at + 1][0].isupper()
        ):
            at += 1
        else:
            yield first, at
            first = at = at + 1


def lemma_of(parse: Parse, at: int) -> str:
    """A token's lemma in lower case. A plural's is a corpus's, since spaCy gives *leave* and *specie*."""
    if parse.tags[at] == "NNS":
        return _english().word_lemma(parse.forms[at])
    return parse.lemmas[at].lower()


@cache
def _english() -> Analyzer:
    return Analyzer("en")


def conjuncts(parse: Parse, at: int) -> list[int]:
    """A token and those coordinated after it."""
    found = [at]
    for member in found:
        found += parse.children(member, "conj")
    return sorted(found)


def _listed(parse: Parse, at: int) -> list[int]:
    """The conjuncts up to any preposition or clause, past which a parser's coordination is often wrong."""
    breaks = (later for later in range(at + 1, len(parse)) if parse.tags[later] in _PHRASE_BREAKS)
    end = next(breaks, len(parse))
    return [each for each in conjuncts(parse, at) if each < end]


def objects_of(parse: Parse, at: int, *prepositions: str) -> list[int]:
    """The objects of the first of these prepositions under a token."""
    for child in parse.children(at, "prep", "agent", "dative"):
        if parse.forms[child].lower() in prepositions:
            return [noun for first in parse.children(child, "pobj") for noun in _listed(parse, first)]
    return []


def genus(parse: Parse) -> list[int]:
    """The nouns that say what the subject of `This is …` is, seen through *a kind of* and *one of the*."""
    if len(parse) < 3 or parse.children(1, "neg"):
        return []
    # Each piece of `sub-category` may be labelled as the predicate.
    heads = [at for at in parse.children(1, "attr") if "-" not in parse.forms[at : at + 2]][:1]
    found = [noun for head in heads for each in _listed(parse, head) for noun in _seen_through(parse, each)]
    if found or (head := _first_noun(parse)) is None:
        return found
    return _seen_through(parse, head)


def _first_noun(parse: Parse) -> int | None:
    """Where the parser has missed the predicate, the last noun of the phrase that opens it."""
    head, tags = None, parse.tags
    for at in range(2, len(parse)):
        joined = "-" in (parse.forms[at], parse.forms[at - 1], *parse.forms[at + 1 : at + 2])
        if tags[at].startswith("NN") and not joined:
            head = at
        elif not joined and (head or not tags[at].startswith(_MODIFIERS) or (tags[at] == "VBN" and at == 2)):
            break
    return head


def _seen_through(parse: Parse, at: int) -> list[int]:
    lemma = lemma_of(parse, at)
    if lemma in _TRANSPARENT or lemma in _NAMING or parse.tags[at] in ("CD", "DT", "JJS"):
        inner = objects_of(parse, at, "of", *["for"] * (lemma in _NAMING))
        if found := [noun for each in inner for noun in _seen_through(parse, each)]:
            return found
    # The tagger often takes a noun such as `mammal` for an adjective, where the parser sees its article.
    mistagged = (
        parse.tags[at] in ("JJ", "VBZ", "VBP", "VB")
        and (parse.deps[at] == "pobj" or parse.children(at, "det"))
        and parse.tags[at - 1] not in ("RB", "RBR", "RBS")
    )
    is_noun = parse.pos[at] in ("NOUN", "PROPN") or mistagged
    return [at] if is_noun and lemma != "one" else []


def as_noun(parse: Parse, terms: list[str], at: int) -> str:
    """The term of a token that is known to be a noun, whatever the tagger said. `terms` are `tagged_terms`."""
    first, last = next(run for run in _runs(parse) if at <= run[1])
    if terms[at][:1] == "n" or first < last:
        return next((term[1:] for term in terms[first : last + 1] if term), "")
    word = lemma_of(parse, at) if parse.tags[at] == "VBZ" else parse.forms[at].lower()
    return word if _WORDLIKE(word) else ""
