"""The terms that a sentence mentions, with their parts of speech and their logical contexts."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..ontology.relations import PARTS_OF_SPEECH
from .alignment_words import MAX_TERM_WORDS, Sentence, Span
from .polarity import Mark, Polarity
from .senses import Reading, Readings, Senses

if TYPE_CHECKING:
    from ..text.parsing import Parse

_POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_GRAMMATICAL = ("ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ")
#: Stands for any other tag, such as a number's. Only rules that name no part of speech apply to it.
_OTHER = "x"
#: With an object these are not the past of lie and fall, which take none.
_CAUSATIVE = ("lay", "fell")
#: With these, what is said of a thing is said of its parts: "the whole house", "throughout France".
_WHOLE = ("whole", "entire")
_THROUGHOUT = (("throughout",), ("all", "over"), ("all", "across"), ("everywhere", "in"))
#: Operators under which a thing need not exist.
_DOUBTING = ("negation", "exclusion", "condition", "implicative")
#: The share of a term's occurrences that are in one inflected form.
_INFLECTED = 0.25


class Mention(NamedTuple):
    """Words of a sentence, at the characters from `start` to `end`, and the terms that they may be.

    `pos` is the tagger's part of speech, or empty with no parse. `flag` is the logical context that holds here
    beside the polarity, if any: `negated` or `distributive`.
    """

    span: Span
    start: int
    end: int
    pos: str
    mark: Mark
    flag: str
    readings: Readings = ()

    @classmethod
    def at(cls, sentence: Sentence, span: Span) -> "Mention":
        """The mention that some words would be, with no readings yet."""
        head = _head(sentence, span)
        mark, parse, pos, flag = sentence.marks[head], sentence.parse, "", ""
        if parse is not None:
            node = sentence.nodes[head]
            pos = _POS.get(parse.pos[node], _OTHER)
            if mark.negated and _is_bare_predicate(parse, node):
                flag = "negated"
            elif pos == "n" and mark.polarity is Polarity.upward and _is_distributive(parse, node):
                flag = "distributive"
        return cls(span, sentence.tokens[span[0]].start, sentence.tokens[span[-1]].end, pos, mark, flag)

    def allows(self, contexts: Sequence[str]) -> bool:
        """Whether a rule with these flags may fire here."""
        if self.mark.polarity is Polarity.neither:
            return "upward" in contexts and "downward" in contexts
        return self.mark.polarity in contexts or self.flag in contexts

    @property
    def exists(self) -> bool:
        """Whether the sentence takes it that there is such a thing, as "all lakes" and "the deepest lake" do."""
        return not any(operator.kind in _DOUBTING for operator in self.mark.operators)


def _is_bare_predicate(parse: "Parse", node: int) -> bool:
    """As in "It is not alive"."""
    modifiers = "amod", "compound", "advmod", "prep", "relcl", "poss", "xcomp"
    return parse.deps[node] in ("acomp", "attr") and not parse.children(node, *modifiers)


def _is_distributive(parse: "Parse", node: int) -> bool:
    forms, head, dep = parse.forms, parse.heads[node], parse.deps[node]
    if dep == "pobj":
        before = tuple(form.lower() for form in forms[max(head - 1, 0) : head + 1])
        return before in _THROUGHOUT or before[-1:] in _THROUGHOUT
    if dep not in ("nsubj", "nsubjpass", "dobj") or not any(form in _WHOLE for form in forms[:node]):
        return False
    determiners = [forms[at].lower() for at in parse.children(node, "det", "poss")]
    whole = any(forms[at] in _WHOLE for at in parse.children(node, "amod"))
    # "Whole milk" names a kind, and "The whole film is a metaphor" says what the film is.
    return whole and determiners not in ([], ["a"], ["an"]) and not parse.children(head, "attr")


Spellings = list[tuple[str, ...]]
"""The terms that some words may be, in groups from the likeliest. The first of a group is the lemma."""


def candidates(sentence: Sentence) -> Iterator[tuple[Span, Spellings]]:
    """Each word and phrase that could be a term, longest first."""
    for length in range(MAX_TERM_WORDS, 1, -1):
        for start in range(len(sentence) - length + 1):
            if _is_phrase(sentence, span := tuple(range(start, start + length))):
                written = sentence.written(span)
                ordered = sorted(sentence.spellings(span), key=lambda spelling: spelling != written)
                yield span, [(spelling,) for spelling in ordered]
    for at, token in enumerate(sentence.tokens):
        if sentence.content[at]:
            if _tag(sentence, at) not in _GRAMMATICAL:
                yield (at,), _word_spellings(sentence, at)
        elif len(token.text) > 1 and token.text.isupper() and not sentence.text.isupper():
            yield (at,), [(token.text,)]


def mentions(
    sentence: Sentence,
    found: Sequence[tuple[Span, Spellings]],
    is_term: Callable[[str], bool],
    senses: Senses,
) -> list[Mention]:
    """The `candidates` that are terms, in order. A phrase hides its words: *hot dog* mentions no dog."""
    taken: set[int] = set()
    kept = []
    for span, spellings in found:
        terms = next((known for group in spellings if (known := [*filter(is_term, group)])), None)
        if terms and taken.isdisjoint(span):
            mention = Mention.at(sentence, span)
            readings = readings_of(terms, mention.pos, senses)
            # "They take place cards" does not mention the verb, and "the guard dogs him" not the noun.
            swapped = (mention.pos == "v") != any(reading.pos == "v" for reading in readings)
            if not (len(span) > 1 and mention.pos and swapped):
                taken.update(span)
                kept.append(mention._replace(readings=readings))
    return sorted(kept, key=lambda mention: (mention.start, -mention.end))


def readings_of(terms: Sequence[str], pos: str, senses: Senses) -> Readings:
    """The terms in the tagger's part of speech. If it is unknown, or none has senses in it, in each that they have."""
    shares = {term: _INFLECTED if term == terms[0] and len(terms) > 1 else 1.0 for term in terms}
    own = {term: senses.parts_of_speech(term) for term in terms}
    if pos == _OTHER or any(pos in parts for parts in own.values()):
        return tuple(Reading(term, pos, share) for term, share in shares.items())
    return tuple(
        Reading(term, part, share)
        for term, share in shares.items()
        for part in own[term] or ([pos] if pos else PARTS_OF_SPEECH)
    )


def _tag(sentence: Sentence, at: int) -> str:
    return sentence.parse.pos[sentence.nodes[at]] if sentence.parse else ""


def _head(sentence: Sentence, span: Span) -> int:
    if sentence.parse is None:
        return span[-1]
    nodes, heads = {sentence.nodes[at] for at in span}, sentence.parse.heads
    tops = (at for at in reversed(span) if heads[node := sentence.nodes[at]] not in nodes - {node})
    return next(tops, span[-1])


def _is_phrase(sentence: Sentence, span: Span) -> bool:
    if not sentence.content[span[0]] or any(sentence.tokens[at].gap for at in span[1:]):
        return False
    parse = sentence.parse
    if parse is None:
        return sentence.content[span[-1]]
    if not sentence.content[span[-1]]:
        # "give up" is a term, but "live in" is a verb and the start of something else.
        return len(span) == 2 and parse.deps[sentence.nodes[span[-1]]] == "prt"
    return len(span) == 2 or _tag(sentence, span[-1]) in ("NOUN", "PROPN", "ADJ")


def _word_spellings(sentence: Sentence, at: int) -> Spellings:
    token, word, tag = sentence.tokens[at], sentence.words[at], _tag(sentence, at)
    lemma = _lemma(sentence, at)
    # A plural or a participle can be a term of its own: glasses, running.
    own = lemma != word and (tag != "VERB" or word.endswith(("ing", "ed")))
    common: Spellings = [(lemma, word) if own else (lemma,)]
    if tag != "VERB":
        common.append((token.lemma,))
    if token.text == word:
        return common
    names: Spellings = [(token.text,), (lemma.capitalize(),)]
    is_name = tag == "PROPN" or (tag != "VERB" and (not token.gap or token.text.isupper()))
    return names[:1] + common + names[1:] if is_name else common + names


def _lemma(sentence: Sentence, at: int) -> str:
    parse, word = sentence.parse, sentence.words[at]
    if parse is None or parse.forms[node := sentence.nodes[at]] != sentence.tokens[at].text:
        return sentence.lemmas[at]
    lemma = parse.lemmas[node].lower()
    # A form such as lay or found is a verb that takes an object, or the past of another. Taggers confuse them.
    if parse.tags[node] in ("VBD", "VBP") and (other := sentence.tokens[at].lemma) != word:
        # The object of a relative clause may be the noun that it is about: "the eggs that hens lay".
        gap = parse.deps[node] == "relcl" and parse.tags[node] == "VBP"
        if not (gap or parse.children(node, "dobj", "ccomp")):
            return other if lemma == word else lemma
        if word in _CAUSATIVE:
            return word
    return lemma
