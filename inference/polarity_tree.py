"""Operators and their scopes, from an English dependency parse with spaCy's labels."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..text.lemmas import fold
from . import polarity_operators as lexicon
from .polarity_operators import DOWN, NEITHER, UP, Kind, Operator, Polarity, Quantifier

if TYPE_CHECKING:
    from ..text.parsing import Parse

_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_AUXILIARIES = ("aux", "auxpass")
_OBJECTS = ("dobj", "attr", "dative", "oprd", "acomp", "npadvmod")
_INSIDE_PHRASE = (
    "det",
    "predet",
    "amod",
    "nummod",
    "quantmod",
    "advmod",
    "compound",
    "nmod",
    "preconj",
    "neg",
)
_VERBS = ("VERB", "AUX")
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_PRESENT = ("VBZ", "VBP")
#: These open a clause that a negation of the main verb leaves standing.
_OWN_CLAUSE = lexicon.word_set(
    "because although though while whereas since if unless when whenever until so as after"
)
_AMOUNTS = lexicon.word_set("many several few most more other numerous various certain some such only")
_REPORTING = ("say", "report", "claim", "believe", "expect", "estimate", "suggest", "warn", "think", "agree")


def tree_operators(parse: "Parse") -> list[Operator]:
    """Every operator of a parsed text that has something in its scope."""
    marks = {at for at, pos in enumerate(parse.pos) if pos in ("PUNCT", "SPACE")}
    found = (operator._replace(scope=operator.scope - marks) for operator in _Tree(parse).operators())
    return [operator for operator in found if operator.scope]


class _Tree:
    def __init__(self, parse: "Parse") -> None:
        self.words = [fold(form) for form in parse.forms]
        self.lemmas = [lemma.lower() for lemma in parse.lemmas]
        self.heads, self.deps, self.pos, self.tags = parse.heads, parse.deps, parse.pos, parse.tags
        self._children: list[list[int]] = [[] for _ in self.words]
        for at, head in enumerate(self.heads):
            if head != at:
                self._children[head].append(at)

    def operators(self) -> Iterator[Operator]:
        at = 0
        while at < len(self.words):
            if quantifier := self._quantifier(at):
                yield from self._quantified(at, quantifier)
            else:
                yield from self._others(at)
            at += quantifier.length if quantifier else 1

    def _word(self, at: int) -> str:
        return self.words[at] if 0 <= at < len(self.words) else ""

    def _below(self, at: int, *deps: str) -> list[int]:
        return [child for child in self._children[at] if self.deps[child] in deps]

    def _reach(self, *tops: int) -> set[int]:
        """Some tokens and what is below them, less the clauses that are asserted in their own right."""
        found = list(tops)
        for at in found:
            found += [child for child in self._children[at] if not self._stands_alone(child)]
        return set(found)

    def _stands_alone(self, at: int) -> bool:
        dep, head = self.deps[at], self.heads[at]
        if dep == "conj" and self.pos[at] in _VERBS and self.pos[head] in _VERBS:
            # In "does not smoke or drink" the second verb shares the negation, and in "and is drinking" not.
            if self._below(at, *_SUBJECTS):
                return not self._below(head, "mark") or bool(self._below(at, "mark"))
            finite = self.tags[at] in _FINITE or bool(self._below(at, *_AUXILIARIES))
            return finite and bool(self._below(head, "neg"))
        if dep == "advcl":
            return any(self.words[word] in _OWN_CLAUSE for word in self._below(at, "mark", "advmod"))
        if dep == "relcl":
            return self._word(min([at, *self._children[at]]) - 1) == ","
        return dep == "parataxis" or (dep == "ccomp" and at < head)

    def _after(self, at: int, tokens: Iterable[int]) -> set[int]:
        """Those of some tokens that follow one, as far as a contrast: "not tea but coffee"."""
        later = sorted(token for token in tokens if token > at)
        stop = next((token for token in later if self.words[token] in ("but", ";")), len(self.words))
        return {token for token in later if token < stop}

    def _operator(self, at: int, kind: Kind, scope: Iterable[int], effect: Polarity = DOWN) -> Operator:
        return Operator(
            "not" if self.words[at] == "n't" else self.words[at], at, kind, effect, frozenset(scope)
        )

    def _quantifier(self, at: int) -> Quantifier | None:
        word, dep, head = self.words[at], self.deps[at], self.heads[at]
        if word in lexicon.FREE_CHOICE:
            noun = self._noun(at)
            negated = self._word(at - 1) in lexicon.WEAK_NEGATIONS | lexicon.NEGATIONS | lexicon.CONDITIONS
            free = self.deps[noun] in _SUBJECTS and self.deps[self.heads[noun]] == "ROOT" and not negated
            return Quantifier(1, DOWN, UP) if free and noun < self.heads[noun] else None
        if word == "neither" and (dep in ("det", "preconj") or self._word(at + 1) == "of"):
            return None if self.pos[head] in _VERBS and dep == "preconj" else Quantifier(1, DOWN, DOWN)
        if word == "little" and dep == "amod" and self.tags[head] == "NN" and self.deps[head] in _OBJECTS:
            bare = not self._below(head, "det", "poss") and self._word(at - 1) != "a"
            return Quantifier(1, DOWN, DOWN) if bare else None
        if word == "both" and dep == "det":
            return Quantifier(1, NEITHER, UP)
        if word in ("most", "all") and dep == "advmod" and self.pos[head] not in ("NOUN", "PROPN"):
            return None
        quantifier = lexicon.quantifier_at(self.words, at)
        if word == "only" and not quantifier and dep != "amod" and self.deps[self._noun(at)] in _SUBJECTS:
            return Quantifier(1, NEITHER, DOWN)
        return quantifier

    def _noun(self, at: int) -> int:
        """The head of the phrase that a determiner is part of."""
        while self.deps[at] in _INSIDE_PHRASE and self.pos[self.heads[at]] != "AUX":
            if self.pos[self.heads[at]] == "VERB" and self.deps[at] != "det":
                break
            at = self.heads[at]
        return at

    def _quantified(self, at: int, quantifier: Quantifier) -> Iterator[Operator]:
        last = at + quantifier.length - 1
        noun = self._noun(last)
        phrase = self._reach(noun)
        # "No cats and a dog" has two determiners, and "no cats or dogs" one.
        for other in self._below(noun, "conj"):
            if self._below(other, "det", "nummod", "poss"):
                phrase -= self._reach(other)
        body = self._body(noun) - phrase - set(range(at, last + 1))
        if self._word(last + 1) == "but":
            phrase, body = set(), {token for token in body if token < at}
        word = " ".join(self.words[at : last + 1])
        if word in ("all", "each") and self.deps[at] == "appos":
            # It floats behind its noun: "the dogs all bark".
            yield Operator(word, at, "quantifier", DOWN, frozenset(self._reach(self.heads[at]) - {at}))
            return
        restriction = self._after(last, phrase)
        if self._word(at - 1) == "not" and self.deps[noun] in _SUBJECTS:
            yield self._operator(at - 1, "negation", {*range(at, last + 1), *restriction, *body} - {at - 1})
        for scope, effect in ((restriction, quantifier.restriction), (body, quantifier.body)):
            if effect is not UP:
                yield Operator(word, at, lexicon.quantifier_kind(word), effect, frozenset(scope))

    def _body(self, noun: int) -> set[int]:
        """What is said of a noun phrase: the clause of a subject, or the verb phrase of an object."""
        top = noun
        while self.deps[top] in ("poss", "pobj", "prep", "agent") and self.words[top] != "with":
            if self.deps[top] == "prep" and self.pos[self.heads[top]] not in _VERBS:
                return set()
            top = self.heads[top]
            if self.pos[top] in _VERBS:
                return self._after(top - 1, self._reach(top))
        verb = self.heads[top]
        if self.deps[top] in _SUBJECTS:
            return self._after(top, self._reach(verb))
        if self.deps[top] in _OBJECTS and self.pos[verb] in _VERBS:
            return self._after(verb - 1, self._reach(verb))
        return set()

    def _others(self, at: int) -> Iterator[Operator]:
        word, lemma, dep, head = self.words[at], self.lemmas[at], self.deps[at], self.heads[at]
        after = self._word(at + 1)
        if word in lexicon.NEGATIONS or word in lexicon.WEAK_NEGATIONS or (word, after) == ("no", "longer"):
            yield self._operator(at, "negation", self._negated(at))
        elif word == "without" or (word, after) == ("rather", "than"):
            top = at if word == "without" else at + 1
            governs = self._children[top] and max(self._children[top]) > top
            yield self._operator(at, "exclusion", self._after(top, self._reach(top if governs else head)))
        elif word == "except":
            yield self._operator(at, "exclusion", self._after(at, self._reach(at)), NEITHER)
        elif lemma in lexicon.DENY_OF and after == "of":
            yield self._operator(at, "exclusion", self._after(at + 1, self._reach(at + 1)))
        elif (word in lexicon.CONDITIONS and self._word(at - 1) != "as") or self._is_habitual_when(at):
            asks = self.deps[head] == "ccomp" and self.heads[head] < at
            yield self._operator(
                at, "condition", self._after(at, self._reach(head)), NEITHER if asks else DOWN
            )
        elif (lemma in lexicon.DENY_OBJECT and self.pos[at] == "VERB") or lemma in lexicon.DENY_CLAUSE:
            yield self._operator(at, "implicative", self._denied(at))
        elif word == "too" and dep == "advmod":
            clauses = self._below(head, "xcomp", "advcl") or self._below(self.heads[head], "xcomp", "advcl")
            infinitives = [clause for clause in clauses if clause > at and self.tags[clause] == "VB"]
            yield self._operator(at, "implicative", self._reach(*infinitives))
        elif (
            self._word(at - 1) == "the"
            and dep in _INSIDE_PHRASE
            and (self.tags[at] in ("JJS", "RBS") or word in ("first", "only"))
        ):
            yield self._operator(at, "superlative", self._after(at, self._reach(self._noun(at))), NEITHER)
        if dep in ("nsubj", "nsubjpass") and self._is_generic(at):
            yield Operator("generic", at, "generic", DOWN, frozenset(self._reach(at)))

    def _negated(self, at: int) -> set[int]:
        after, head = self._word(at + 1), self.heads[at]
        if after in ("only", "just", "merely"):
            return set()
        if self.words[at] == "nor" and "neither" in self.words[:at]:
            return set()
        if after and self.deps[noun := self._noun(at + 1)] in _SUBJECTS and self.deps[head] != "ROOT":
            inverted = self.pos[at - 1] == "AUX" if at else False
            if not inverted and self.words[at] == "not" and self._quantifier(at + 1):
                return set()
            if not inverted:
                return self._after(at, self._reach(noun) | self._body(noun))
        if self.words[at] == "nor":
            return self._after(at, self._reach(head, *self._below(head, "conj")))
        while self.deps[head] in (*_AUXILIARIES, "advmod"):
            head = self.heads[head]
        scope = self._after(at, self._reach(head))
        return scope | {head} if self.pos[head] == "VERB" and self.words[at] != "not" else scope

    def _denied(self, at: int) -> set[int]:
        if self.lemmas[at] in lexicon.DENY_OBJECT:
            parts = self._below(at, "xcomp", "ccomp", "dobj", "nsubjpass")
            return self._reach(*parts, *(p for p in self._below(at, "prep") if self.words[p] == "from"))
        holder = self.heads[at] if self.deps[at] == "acomp" else at
        parts = [*self._below(at, "xcomp"), *(self._below(holder, "xcomp", "ccomp") if holder != at else ())]
        return self._reach(*(part for part in parts if part > at))

    def _is_timeless(self, verb: int) -> bool:
        """Whether a verb is in the simple present, or under a modal of ability or duty."""
        helpers = self._below(verb, *_AUXILIARIES)
        if not helpers:
            return self.tags[verb] in _PRESENT
        if self.tags[verb] == "VBG" or any(self.lemmas[helper] == "have" for helper in helpers):
            return False
        return self.tags[helpers[0]] in _PRESENT or self.words[helpers[0]] in ("can", "ca", "must", "should")

    def _is_habitual_when(self, at: int) -> bool:
        clause = self.heads[at]
        if self.words[at] != "when" or "VBD" in self.tags:
            return False
        opens = at == 0 and "," in self.words and "?" not in self.words
        return opens or (self.deps[clause] == "advcl" and self._is_timeless(clause))

    def _is_generic(self, noun: int) -> bool:
        """Whether a subject stands for its kind: "Mammals are warm-blooded", "A whale is a mammal"."""
        verb = self.heads[noun]
        if self.pos[noun] != "NOUN" or self.deps[verb] != "ROOT" or not self._is_timeless(verb):
            return False
        determiners = [self.words[at] for at in self._below(noun, "det", "predet", "poss", "nummod")]
        if any(self.words[at] in _AMOUNTS for at in self._children[noun]):
            return False
        if self.lemmas[verb] in _REPORTING and self._below(verb, "ccomp"):
            return False
        if self.words[noun] in ("lots", "dozens", "hundreds", "thousands", "millions"):
            return False
        if determiners:
            defines = self.lemmas[verb] == "be" and self._word(verb + 1) in ("a", "an")
            return determiners in (["a"], ["an"]) and defines
        if self.lemmas[verb] == "be":
            return bool(self._below(verb, "acomp", "attr"))
        return self.tags[noun] == "NNS"
