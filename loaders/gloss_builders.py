"""Two resources from one parse of WordNet's glosses: XWN's rules, and the non-standard relations."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Annotated

from ..kg.resource import Provenance, Source
from ..kg.rule import Rule
from ..text.parallel import Workers
from ..text.parsing import Parse, Parser
from .base import Jobs, LoadEnv, Model, Scheduler
from .building import check_english
from .gloss_parses import Clause, parsed_glosses
from .gloss_syntax import related
from .nominals import as_noun, conjuncts, genus, tagged_terms
from .synsets import Member
from .taxonomy import Taxonomy, wordnet_taxonomy
from .xwn import same_entity_relation

_LABEL = re.compile(r"\((?:in )?([\w ]+)\)")
_USAGE = frozenset({"slang", "plural", "trademark", "trade name", "dialect", "colloquial", "informal"})
#: Words that stand in for any participant, and verbs that say nothing without their complement.
_EMPTY = frozenset(
    """someone somebody something anything anyone one thing be have do make cause become get give take put go come
    use undergo perform""".split()  # noqa: SIM905
)
_VAGUE = _EMPTY | frozenset(
    """person people act action activity state condition quality property process part kind type form way manner
    means purpose use number amount degree order other term name object place time genus family species variety
    member group region area side end point result effect characteristic""".split()  # noqa: SIM905
)


def build_xwn(
    *,
    env: LoadEnv,
    modifiers: Annotated[
        bool, "Also take the adjectives of the genus, which share its variable in XWN."
    ] = True,
    model: Model = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Source:
    """eXtended WordNet's rules, from a parse of WordNet's glosses: each word entails what its gloss says it is."""
    provenance = Provenance(
        title="eXtended WordNet, rebuilt from the glosses of WordNet 3.0",
        licence="WordNet 3.0 licence",
        citation="Moldovan and Rus 2001",
        origin="wordnet",
        rebuilt=True,
        parameters={"modifiers": str(modifiers), "model": Parser(env.downloads, model).key},
    )
    return _source(partial(xwn_rules, modifiers=modifiers), provenance, env, model, Workers(jobs, scheduler))


def build_glosses(
    *, env: LoadEnv, model: Model = None, jobs: Jobs = None, scheduler: Scheduler = None
) -> Source:
    """The topics, participants and consequences that WordNet's glosses name, as in beatification ⇒ pope."""
    provenance = Provenance(
        title="Non-standard relations in the glosses of WordNet 3.0",
        licence="WordNet 3.0 licence",
        citation="Mirkin, Dagan and Shnarch 2009, section 5.2",
        origin="wordnet",
        parameters={"model": Parser(env.downloads, model).key},
    )
    return _source(nonstandard_rules, provenance, env, model, Workers(jobs, scheduler))


def _source(
    rules: Callable[[Taxonomy, Iterable[Clause]], Iterator[Rule]],
    provenance: Provenance,
    env: LoadEnv,
    model: str | None,
    workers: Workers,
) -> Source:
    check_english(env.lang, "A builder from WordNet's glosses")
    taxonomy = wordnet_taxonomy(env)
    clauses = parsed_glosses(taxonomy.net, env, model, workers)
    return Source(rules(taxonomy, clauses), provenance, taxonomy.net.glosses())


def xwn_rules(taxonomy: Taxonomy, clauses: Iterable[Clause], modifiers: bool = True) -> Iterator[Rule]:
    """From each synset's words to the gloss words that a logical form would give the same variable."""
    for synset, parse in clauses:
        own, terms = taxonomy.net.synsets[synset].pos, tagged_terms(parse)
        for at, pos in _same_entity(parse, own, modifiers):
            relation = same_entity_relation(own, pos, synset in taxonomy.instances)
            for right in _senses(taxonomy, synset, parse, terms, at, pos):
                if right.word not in _EMPTY:
                    yield from taxonomy.rules(synset, relation, right)


def _same_entity(parse: Parse, pos: str, modifiers: bool) -> Iterator[tuple[int, str]]:
    if pos == "n":
        for noun in genus(parse):
            yield noun, "n"
            adjectives = parse.children(noun, "amod") if modifiers else []
            # Of `red or white wine`, neither colour follows.
            yield from ((at, "a") for at in adjectives if parse.tags[at] == "JJ" and not parse.children(at))
    else:
        heads = parse.roots[:1] if pos == "v" else parse.children(1, "acomp")
        for at in (each for head in heads for each in conjuncts(parse, head)):
            negated = parse.children(head := heads[0], "neg") or parse.children(parse.heads[head], "neg")
            if parse.pos[at] == ("VERB" if pos == "v" else "ADJ") and not negated:
                yield at, pos


def nonstandard_rules(taxonomy: Taxonomy, clauses: Iterable[Clause]) -> Iterator[Rule]:
    """From each synset's words to the topics, participants and consequences in its gloss."""
    for synset, parse in clauses:
        entry, terms = taxonomy.net.synsets[synset], tagged_terms(parse)
        above = taxonomy.ancestors(synset)
        found = [
            (relation, right)
            for at, relation in related(parse, entry.pos).items()
            if terms[at][:1] in ("n", "v")
            for right in _senses(taxonomy, synset, parse, terms, at, terms[at][0])
        ]
        if (label := _LABEL.match(entry.gloss)) and label[1] not in _USAGE:
            found += [("topical", field) for field in taxonomy.senses.get(("n", label[1]), [])[:1]]
        for relation, right in found:
            if right.word not in _VAGUE and right.sense not in above:
                yield from taxonomy.rules(synset, relation, right)


def _senses(
    taxonomy: Taxonomy, synset: str, parse: Parse, terms: list[str], at: int, pos: str
) -> list[Member]:
    """The WordNet entries that a token stands for: its own, and that of a phrase which it heads."""
    word = as_noun(parse, terms, at) if pos == "n" else terms[at][1:]
    if particles := parse.children(at, "prt") if pos == "v" else []:
        phrases = [f"{word} {parse.forms[particles[0]]}"]
    else:
        phrases = [word]
    if pos == "n" and at - 1 in parse.children(at, "compound", "amod"):
        phrases.append(f"{parse.forms[at - 1]} {word}")
    senses = (
        taxonomy.sense_in_gloss(synset, pos, phrase) or taxonomy.sense_in_gloss(synset, pos, phrase.lower())
        for phrase in phrases
    )
    return [sense for sense in senses if sense]
