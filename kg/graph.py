"""The rule graph as its users query it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypedDict, Unpack
from weakref import WeakKeyDictionary

from ..errors import InputError
from ..ontology.relations import context_named, pos_named, relation_named
from .chains import Chain, ChainFields
from .lookup import Lemmatiser
from .reader import Reader, read_resources
from .resource import Resource
from .rule import Rule, best_rules, display_order, normal_lang, normal_term
from .search import Search
from .selection import Names, Selection, named
from .store import Store

if TYPE_CHECKING:
    import networkx

    from .sparql_results import SparqlResult

Words = str | Iterable[str] | None
Selections = str | Selection | Iterable[str | Selection] | None

EXPLAIN_DEPTH = 15
SPARQL_TIMEOUT = 60.0


class Filters(TypedDict, total=False):
    """What narrows a question about rules. Each takes everything when it is left out or None.

    Attributes:
        relation: One relation or several.
        context: Rules that hold in any of these contexts.
        pos: Rules for any of these parts of speech, and rules that name none.
        resource: One resource or selection, such as `lin-dep:top=50`, or several.
        depth: Chains of up to so many steps count as rules.
        lang: A language tag. `pt` and `pt-br` cover each other.
    """

    relation: Names
    context: Names
    pos: Names
    resource: Selections
    min_prior: float | None
    depth: int | None
    lang: str | None


def _words(words: str | Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(normal_term, [words] if isinstance(words, str) else words)))


class RuleGraph:
    """Rules from a store, read through SPARQL alone. It may be shared between threads.

    `store` gives the store's present state, and `lemmas` guesses the dictionary forms of a word with no entry.
    """

    def __init__(self, store: Callable[[], Store], lemmas: Lemmatiser = lambda word, lang: ()) -> None:
        self._current, self._lemmas = store, lemmas
        self._described: WeakKeyDictionary[Store, dict[str, Resource]] = WeakKeyDictionary()

    def reader(self) -> Reader:
        """The graph as it is now. It does not change under a caller who keeps it."""
        store = self._current()
        if (resources := self._described.get(store)) is None:
            resources = self._described[store] = read_resources(store)
        return Reader(store, resources)

    def search(self, **filters: Unpack[Filters]) -> Search:
        """These filters, checked and tied to the graph as it is now."""
        if unknown := filters.keys() - Filters.__annotations__:
            raise InputError.unknown("filter", min(unknown), Filters.__annotations__)
        common = Selection(
            relation=named(filters.get("relation"), relation_named),
            context=named(filters.get("context"), context_named),
            pos=named(filters.get("pos"), pos_named),
            min_prior=filters.get("min_prior"),
            depth=filters.get("depth"),
        )
        chosen = filters.get("resource") or ()
        chosen = [chosen] if isinstance(chosen, str | Selection) else chosen
        selections = [Selection.parse(one).narrowed(common) for one in chosen] or [common]
        lang = filters.get("lang")
        return Search(self.reader(), selections, normal_lang(lang) if lang else None, self._lemmas)

    def rules(
        self,
        rhs: Words = None,
        lhs: Words = None,
        *,
        limit: int | None = None,
        exact: bool = False,
        **filters: Unpack[Filters],
    ) -> list[Rule]:
        """The rules `lhs ⇒ rhs`, by falling weight, then by name. Each side is a term, several, or None for any.

        A word that is no term is looked up in another case and then by its lemma, unless `exact` is set.
        """
        return best_rules(self.iter_rules(rhs, lhs, exact=exact, **filters), limit)[0]

    def iter_rules(
        self, rhs: Words = None, lhs: Words = None, *, exact: bool = False, **filters: Unpack[Filters]
    ) -> Iterator[Rule]:
        """The same rules as `rules`. With no term given they stream, in order of right side, then of weight."""
        search = self.search(**filters)
        if rhs is not None and lhs is not None:
            ends = (
                [(word, lang) for word in words for lang in search.langs] if exact else search.terms(words)
                for words in (_words(lhs), _words(rhs))
            )
            return iter(search.between(*ends))
        if rhs is not None:
            return iter(search.about("rhs", _words(rhs), exact))
        if lhs is not None:
            return iter(search.about("lhs", _words(lhs), exact))
        return (
            rule
            for batch in search.everything()
            for rule in sorted(batch, key=lambda rule: (rule.rhs, rule.lang, display_order(rule)))
        )

    def explain(self, lhs: str, rhs: str, *, limit: int = 3, **filters: Unpack[Filters]) -> list[Chain]:
        """The likeliest chains from `lhs` to `rhs`, best first."""
        if limit < 1:
            raise InputError(f"The limit counts from 1, not {limit}.")
        search = self.search(**filters)
        return search.chains(search.terms(_words(lhs)), search.terms(_words(rhs)), EXPLAIN_DEPTH, limit)

    def describe_chains(self, chains: Sequence[Chain]) -> list[ChainFields]:
        """Chains as plain values, with the definition of the sense that each step arrives at."""
        glosses = self.glosses(pair.rhs for chain in chains for _, pair in chain.steps if pair)
        return [chain.as_dict(glosses) for chain in chains]

    def entries(self, words: str | Iterable[str], **filters: Unpack[Filters]) -> dict[str, list[str]]:
        """The terms that each word is looked up as, which are none for an unknown word."""
        normal = {word: normal_term(word) for word in ([words] if isinstance(words, str) else words)}
        found = self.search(**filters).entries(sorted(set(normal.values())))
        return {word: sorted({form for form, _ in found.get(key, ())}) for word, key in normal.items()}

    def entry(self, word: str, **filters: Unpack[Filters]) -> list[str]:
        """The terms that one word is looked up as."""
        return self.entries(word, **filters)[word]

    def terms(self, **filters: Unpack[Filters]) -> list[str]:
        """Every term of the chosen resources and language, sorted."""
        search = self.search(**filters)
        return sorted({form for form, lang in search.reader.terms(search.names) if lang in search.langs})

    def glosses(self, senses: Iterable[str]) -> dict[str, str]:
        """The definitions of those of these senses that have one."""
        return self.reader().glosses(senses)

    def resources(self) -> list[Resource]:
        """What is loaded, by name."""
        return list(self.reader().resources.values())

    def resource(self, name: str) -> Resource:
        return self.reader().resource(name)

    def stale_sources(self, name: str) -> list[str]:
        """The resources that have changed or gone since this one was derived from them."""
        digests = {resource.name: resource.digest for resource in self.resources()}
        return [
            source
            for source, digest in self.resource(name).derived_from.items()
            if digests.get(source) != digest
        ]

    def require_coverage(self, selection: str | Selection, terms: Iterable[str]) -> None:
        """Refuse a selection whose resource was loaded without some of its rules for these right sides."""
        selection = Selection.parse(selection)
        self.resource(selection.resource).require_coverage(selection, _words(terms))

    def sparql(self, query: str, timeout: float = SPARQL_TIMEOUT) -> "SparqlResult":
        """Run a SELECT, ASK, CONSTRUCT or DESCRIBE query. lexent's prefixes are declared already.

        ASK gives a bool. The others give rows of plain values, which for a graph are `subject`, `predicate`
        and `object`. A query that runs past `timeout` seconds is killed.
        """
        from .sparql_results import run

        return run(self.reader().store, query, timeout)

    def to_networkx(
        self, rhs: Words = None, lhs: Words = None, **filters: Unpack[Filters]
    ) -> "networkx.MultiDiGraph[str]":
        """Rules as a graph of terms. Each edge runs from left to right and holds its rule's fields."""
        import networkx

        graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        graph.add_edges_from(
            (rule.lhs, rule.rhs, rule.as_dict()) for rule in self.iter_rules(rhs, lhs, **filters)
        )
        return graph
