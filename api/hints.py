"""Why a question about rules found nothing, and what to try."""

from collections import Counter
from difflib import get_close_matches
from typing import Unpack

from ..kg.graph import Filters, RuleGraph
from ..kg.rule import Side, normal_term
from ..ontology.relations import CONTEXTS, RELATIONS
from ..ontology.vocabulary import CLASSES, PROPERTIES

EMPTY = "The workspace has no rules yet. Load some with: lexent load wordnet"

_LETTERS = "abcdefghijklmnopqrstuvwxyz "
_LONGEST_MISSPELLING = 30
_SIDES = {"lhs": "left", "rhs": "right"}


def why_empty(graph: RuleGraph) -> str:
    """What to do about a graph that has no resource."""
    if endpoint := getattr(graph, "endpoint", None):
        return f"{endpoint} has no rules of lexent's. Upload some with: lexent push URL"
    return EMPTY


def why_no_rules(graph: RuleGraph, rhs: list[str], lhs: list[str], **filters: Unpack[Filters]) -> str:
    """A sentence or two on why `graph.rules` gives nothing for these arguments."""
    if not graph.resources():
        return why_empty(graph)
    sides: list[tuple[Side, list[str]]] = [("lhs", lhs), ("rhs", rhs)]
    for side, words in sides:
        if words and not any(graph.entries(words, **filters).values()):
            return _why_unknown(graph, words[0], side, filters)
    if lhs and rhs:
        if direct := graph.rules(rhs, lhs):
            return f"The filters leave out what there is: {_kinds(Counter(r.relation for r in direct))}."
        if chains := graph.explain(lhs[0], rhs[0], limit=1):
            return f"No such rule, but there is a chain: {chains[0]}. Add --depth {len(chains[0].steps)}."
        return f"No rule or chain leads from {lhs[0]!r} to {rhs[0]!r}."
    for side, words in sides:
        if words:
            return _why_filtered(graph, words[0], side, filters)
    return "No rule passes these filters. 'lexent resources' shows the relations that each resource has."


def _kinds(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common())


def _why_filtered(graph: RuleGraph, word: str, side: Side, filters: Filters) -> str:
    names = graph.search(**filters).names
    found = graph.rules(word, resource=names) if side == "rhs" else graph.rules(None, word, resource=names)
    if not found:
        other = "rhs" if side == "lhs" else "lhs"
        return f"{word!r} is only ever a {_SIDES[other]} side. Try --{other}."
    contexts = Counter(name for rule in found for name in rule.contexts or ["none"])
    return (
        f"The filters leave out every rule with {word!r} on the {_SIDES[side]}. "
        f"Their relations: {_kinds(Counter(rule.relation for rule in found))}. Their contexts: {_kinds(contexts)}. "
        f"Their highest prior: {max(rule.prior for rule in found):.2f}."
    )


def _why_unknown(graph: RuleGraph, word: str, side: Side, filters: Filters) -> str:
    if holders := [r for r in graph.resources() if graph.entry(word, resource=r.name)]:
        places = ", ".join(f"{r.name} ({'/'.join(r.langs)})" for r in holders)
        return f"{word!r} is not in the chosen resources and language. It is in: {places}."
    search = graph.search(**filters)
    spellings = [(form, lang) for form in sorted(_one_edit_away(word)) for lang in search.langs]
    known = sorted({form for form, _ in search.reader.entries(spellings, search.names, any_case=True)})
    near = get_close_matches(word, known, 5, cutoff=0)
    hint = f" Did you mean {', '.join(map(repr, near))}?" if near else ""
    if partial := [
        name for name in search.names if graph.resource(name).only_rhs is not None and side == "rhs"
    ]:
        hint += f" Only some right sides were loaded of: {', '.join(partial)}."
    return f"{word!r} is not a term of {', '.join(search.names)}.{hint}"


def _one_edit_away(word: str) -> set[str]:
    word = normal_term(word).lower()
    if len(word) > _LONGEST_MISSPELLING:
        return set()
    cuts = [(word[:place], word[place:]) for place in range(len(word) + 1)]
    letters = {*_LETTERS, *"áàâãçéêíñóôõöúü-"}
    edits = {a + b[1:] for a, b in cuts} | {a + b[1:2] + b[:1] + b[2:] for a, b in cuts}
    return edits | {a + letter + b[skip:] for a, b in cuts for letter in letters for skip in (0, 1)}


def why_no_rows(graph: RuleGraph, query: str) -> str:
    """A likely reason why a SPARQL query gave nothing."""
    from ..queries.tokens import tokenise

    if not graph.resources():
        return why_empty(graph)
    for leaf in (leaf for token in tokenise(query) for leaf in token.leaves()):
        prefix, _, local = leaf.text.partition(":")
        if leaf.kind == "literal" and leaf.text[-1] in "\"'" and 3 < len(leaf.text) < 100:
            terms = graph.search().terms([normal_term(leaf.text.strip("\"'"))])
            if terms:
                return f'No rows. A label needs its language tag, as in "{terms[0][0]}"@{terms[0][1]}.'
        elif leaf.kind == "name" and prefix == "lx" and (hint := _why_not_in_vocabulary(local)):
            return f"No rows. {hint}"
        elif leaf.kind == "name" and prefix in ("en", "pt") and local:
            entries = graph.entry(local, lang=prefix)
            if not entries:
                return f"No rows. {_why_unknown(graph, normal_term(local), 'rhs', {'lang': prefix})}"
            if normal_term(local) not in entries:
                return (
                    f"No rows. SPARQL matches terms exactly, and the graph has {entries[0]!r}, not {local!r}."
                )
    return "No rows. 'lexent sparql --examples' shows queries that fit the graph."


def _why_not_in_vocabulary(name: str) -> str | None:
    known = [*RELATIONS, *CONTEXTS, *CLASSES, *(one.name for one in PROPERTIES)]
    if name in known or not name.isalpha():
        return None
    near = "".join(f" Did you mean lx:{match}?" for match in get_close_matches(name, known, 1))
    return f"lx:{name} is not in lexent's vocabulary.{near}"
