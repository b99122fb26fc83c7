"""The dependency paths between the nouns of a sentence, as Snow, Jurafsky and Ng (2005) use them."""

from collections.abc import Iterator

from ..text.parsing import Parse
from .nominals import tagged_terms

MAX_LINKS = 4

# Words that hang off a path and change its meaning: *such* NP as, and *other* NP, is *a* NP, is *not*.
_SATELLITES = frozenset({"such", "other", "a", "an", "another", "not", "n't", "especially", "and", "or"})
_MOST_NOUNS = 40


def noun_paths(parse: Parse) -> Iterator[tuple[str, str, str]]:
    """`(earlier noun, path, later noun)` for nouns up to `MAX_LINKS` apart.

    Coordination costs no link, so that a pattern reaches every member of a list. A path names the inner words,
    and ends with the satellites of either noun and of the word at its top.
    """
    terms, heads, deps = tagged_terms(parse), parse.heads, parse.deps
    satellites: dict[int, str] = {}
    for at, form in enumerate(parse.forms):
        if (word := form.lower()) in _SATELLITES and deps[at] != "cc":
            satellites[heads[at]] = "a" if word == "an" else word
    climbs = [(at, _climb(parse, at)) for at, term in enumerate(terms) if term[:1] == "n"]
    for place, (first, up) in enumerate(climbs):
        for second, down in climbs[place + 1 : place + _MOST_NOUNS]:
            for top, (links, rising) in up.items():
                if top in down:
                    if links + down[top][0] <= MAX_LINKS and terms[first] != terms[second]:
                        inner = links and down[top][0]
                        summit = f"{parse.lemmas[top]} {satellites.get(top, '')}" if inner else ""
                        ends = f"{satellites.get(first, '')}|{satellites.get(second, '')}"
                        yield terms[first], f"{rising}>{summit}<{down[top][1]}|{ends}", terms[second]
                    break


def _climb(parse: Parse, at: int) -> dict[int, tuple[int, str]]:
    """A token and those above it, each with the number of links and the path up to it."""
    heads, deps = parse.heads, parse.deps
    above, links, path = {at: (0, "")}, 0, ""
    while links < MAX_LINKS and heads[at] != at:
        if deps[at] != "conj":
            path += f" {parse.lemmas[at].lower()}:{deps[at]}" if links else deps[at]
            links += 1
        at = heads[at]
        above[at] = links, path
    return above
