"""Reading the evidence on words from the graph. Each kind of resource is read in its own way."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Literal

from ..errors import InputError, NotFoundError
from ..kg.chain_search import explore
from ..kg.chains import Chain
from ..kg.graph import RuleGraph, Selections
from ..kg.reader import Term
from ..kg.resource import Resource
from ..kg.rule import Rule, Side, normal_lang
from ..kg.selection import Selection
from ..ontology.relations import RELATIONS
from .fusion_profiles import Profile, entry, gloss_words, profile, stem
from .fusion_senses import UPWARD_STEPS, Hierarchy

Kind = Literal["asserted", "counted", "similar"]
"""Whether a source asserts a rule, has seen it so many times in text, or only finds its two sides alike."""

#: What these make repeats the evidence of other resources.
_ECHOES = ("build fused", "eval learn")
_STATED_DEPTH = 4
_CHAINED = [name for name, relation in RELATIONS.items() if "upward" in relation.contexts]


def chosen_sources(graph: RuleGraph, resources: Selections) -> list[Selection]:
    """The selections that are named. By default, every resource that does not repeat others."""
    named = [resources] if isinstance(resources, str | Selection) else list(resources or ())
    loaded = graph.resources()
    if not loaded:
        raise NotFoundError("The workspace has no resources. Load one, as with: lexent load wordnet")
    own = [resource for resource in loaded if resource.method not in _ECHOES] or loaded
    return [Selection.parse(one) for one in named or [resource.name for resource in own]]


def chosen_lang(graph: RuleGraph, sources: Sequence[Selection], lang: str | None) -> str:
    """The language that is named, else English, else the only one that the sources have."""
    held = sorted({tag for source in sources for tag in graph.resource(source.resource).langs})
    if lang:
        if not graph.search(resource=sources, lang=lang).langs:
            raise InputError(f"No rule is in the language {lang!r}. Choose --lang from: {', '.join(held)}.")
        return normal_lang(lang)
    bases = {tag.partition("-")[0] for tag in held}
    if "en" not in bases and len(bases) > 1:
        raise InputError(f"Say which language is meant, with --lang: {', '.join(held)}.")
    return "en" if "en" in bases else bases.pop()


def _relations(resource: Resource, kind: Kind) -> set[str]:
    """Those of a resource's relations that give this kind of evidence."""
    similar = resource.relations.keys() & {"similar"}
    counted = resource.relations.keys() & {"untyped", *UPWARD_STEPS} if resource.scores_are_counts else set()
    return {"similar": similar, "counted": counted}.get(kind, resource.relations.keys() - similar - counted)


class Evidence:
    """The rules of some sources in one language."""

    def __init__(self, graph: RuleGraph, sources: Sequence[Selection], lang: str) -> None:
        self.graph, self.lang = graph, lang
        self.sources = [source for source in sources if graph.search(resource=source, lang=lang).langs]
        self._hierarchy = Hierarchy(lambda words: self.asserted("lhs", words, UPWARD_STEPS))
        self._stem = cache(stem)
        self._gloss_stems: dict[str, tuple[str, ...]] = {}
        self._forms: dict[str, str | None] = {}

    def holding(self, kind: Kind) -> list[Selection]:
        """The sources that have this kind of evidence."""
        return [source for source in self.sources if _relations(self.graph.resource(source.resource), kind)]

    def rules(
        self, kinds: Sequence[Kind], side: Side, words: Iterable[str], relations: Iterable[str] = RELATIONS
    ) -> dict[Kind, list[Rule]]:
        """The rules of some kinds that have one of these very words on one side, from one pass over the store."""
        kind_of: dict[tuple[str, str], Kind] = {}
        selections = []
        for kind in kinds:
            for source in self.holding(kind):
                if wanted := _relations(self.graph.resource(source.resource), kind).intersection(relations):
                    kind_of |= {(source.resource, relation): kind for relation in wanted}
                    selections.append(source.narrowed(Selection(relation=frozenset(wanted))))
        found: dict[Kind, list[Rule]] = {kind: [] for kind in kinds}
        if selections:
            search = self.graph.search(resource=selections, lang=self.lang)
            for rule in search.on_side(side, self.terms(sorted(set(words)))):
                found[kind_of.get((rule.resource, rule.relation), kinds[0])].append(rule)
        return found

    def asserted(self, side: Side, words: Iterable[str], relations: Iterable[str] = RELATIONS) -> list[Rule]:
        return self.rules(["asserted"], side, words, relations)["asserted"]

    def forms(self, words: Iterable[str]) -> dict[str, str]:
        """The term that each word is looked up as, if any. Thesauri come last, since they list inflections."""
        words = set(words)
        self._forms |= dict.fromkeys(new := sorted(words.difference(self._forms)))
        for sources in self.holding("asserted"), self.holding("counted") + self.holding("similar"):
            if sources and (new := [word for word in new if not self._forms[word]]):
                entries = self.graph.entries(new, resource=sources, lang=self.lang)
                self._forms |= {word: forms[-1] for word, forms in entries.items() if forms}
        return {word: form for word in words if (form := self._forms[word])}

    def spellings(self, words: Iterable[str], sources: Sequence[Selection]) -> list[str]:
        """The terms of some sources that are one of these words in any case."""
        keys = self.terms(sorted({word.lower() for word in words})) if sources else []
        found = self.graph.reader().entries(keys, {source.resource for source in sources}, any_case=True)
        return sorted({form for form, _ in found})

    def profiles(self, words: Sequence[str]) -> dict[str, Profile]:
        """The profiles of these very terms."""
        found = self.rules(["asserted", "counted"], "lhs", words)
        rules = found["asserted"]
        self._hierarchy.learn(words, rules)
        senses = sorted({pair.lhs for rule in rules for pair in rule.senses}.difference(self._gloss_stems))
        glosses = self.graph.glosses(senses)
        self._gloss_stems |= {s: tuple(map(self._stem, gloss_words(glosses.get(s, "")))) for s in senses}
        own, counted = _grouped(rules, lambda r: r.lhs), _grouped(found["counted"], lambda r: r.lhs)
        similar = self.similar(words)
        return {
            word: profile(
                word,
                own[word],
                entry(similar[word.lower()]),
                counted[word],
                self._hierarchy,
                self._gloss_stems,
            )
            for word in words
        }

    def similar(self, words: Iterable[str]) -> defaultdict[str, list[Rule]]:
        """The thesauri's rules that have these words on the right in any case, by the word in lower case."""
        heads = self.spellings(words, self.holding("similar"))
        return _grouped(self.rules(["similar"], "rhs", heads)["similar"], lambda rule: rule.rhs.lower())

    def stated(self, words: Iterable[str]) -> dict[tuple[str, str], float]:
        """The best prior from these words to others, by rules that name no senses and short chains with one."""
        first = self.upward_steps("lhs", self.terms(words))
        # Following every rule of a wordnet would take most of the time, and few lead to another source's rules.
        bridges: set[Rule] = set()
        for source in self.holding("asserted"):
            others = [rule for rule in first if rule.senses and rule.resource != source.resource]
            ends = self.terms({rule.rhs for rule in others})
            onward = self.graph.search(resource=source, lang=self.lang).on_side("lhs", ends)
            plain = {rule.lhs for rule in onward if not rule.senses}
            bridges.update(rule for rule in others if rule.rhs in plain)

        def go_on(chain: Chain) -> bool:
            rule, senses = chain.steps[0]
            if senses and rule not in bridges:
                return False
            return sum(step.senses is not None for step in chain.steps) < 2

        starts = sorted({rule.lhs for rule in first if not rule.senses or rule in bridges})
        best: dict[tuple[str, str], float] = {}
        for chain in explore(self.upward_steps, "lhs", self.terms(starts), _STATED_DEPTH, go_on):
            if any(step.senses is None for step in chain.steps):
                pair = chain.steps[0].rule.lhs, chain.steps[-1].rule.rhs
                best[pair] = max(chain.prior, best.get(pair, 0.0))
        return best

    def upward_steps(self, side: Side, terms: Sequence[Term]) -> list[Rule]:
        """The rules from which chains are made: those asserted to hold in an ordinary statement."""
        wanted = set(terms)
        return [
            rule
            for rule in self.asserted(side, (word for word, _ in terms), _CHAINED)
            if "upward" in rule.contexts and (getattr(rule, side), rule.lang) in wanted
        ]

    def terms(self, words: Iterable[str]) -> list[Term]:
        """These words under each tag of the language."""
        langs = self.graph.search(resource=self.sources, lang=self.lang).langs
        return [(word, lang) for word in words for lang in langs]


def _grouped(rules: Iterable[Rule], key: Callable[[Rule], str]) -> defaultdict[str, list[Rule]]:
    groups: defaultdict[str, list[Rule]] = defaultdict(list)
    for rule in rules:
        groups[key(rule)].append(rule)
    return groups
