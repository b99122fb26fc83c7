"""WikiFS: `title ⇒ noun`, for the noun that the first sentence of a Wikipedia article says its subject is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from ..kg.priors import RELIABILITY, rounded, sense_share
from ..kg.resource import Provenance, Source
from ..kg.rule import UNRATED, Rule
from ..text.lemmas import Analyzer
from ..text.parallel import Workers, batches, map_shards
from ..text.parse_store import worker_parser
from ..text.parsing import Parse, Parser
from ..text.sentences import units
from .base import Columns, Encoding, Jobs, LoadEnv, Model, Scheduler
from .building import check_english
from .nominals import as_noun, genus, lemma_of, objects_of, tagged_terms, without_brackets
from .wikitext import Article, articles

SHARD_ARTICLES = 400
MAX_TITLE = 255
"""MediaWiki's own limit."""

#: The genus is nearly always within so many words of the verb, and parsing is most of the cost.
_PREDICATE_WORDS = 18
_VERB = re.compile(
    r"(?<!\bwhich)(?<!\bwho)(?<!\bthat)(?<!\bwhat)(?<!\bas it)(?:^|[ ,])"
    r"(?:(?:is|are|was|were|can be|may be|has been)(?: \w+ly| more| most| often| sometimes| best| also| now)*"
    r"(?: (?:defined(?: in(?: \w+){1,3}| both)?|described|known|used) as| considered(?: to be)?"
    r"| used (?:\w+ ){0,5}?to (?:describe|denote|refer to))?"
    r"|(?:(?:can|may) )?(?:refers?(?: \w+ly| either| both)? to|denotes?)|means?|meant|describes|designates"
    r"|comprises?|constitutes?|consist(?:s|ed)? of),? "
)
_SAID_OF = re.compile(
    r"(?:an?|the) (?:[\w-]+ ){0,2}(?:term|name|word|phrase|label) (?:(?:that|which) (?:is )?)?(?:\w+ly )?"
    r"(?:used (?:in (?:\w+ ){1,3})?(?:to (?:describe|denote|designate|refer to)|for)|given to|applied to"
    r"|refer(?:s|red|ring) to|describ(?:es|ing)|denot(?:es|ing)|to (?:describe|refer to)) "
)
_TAXA = frozenset({"genus", "subgenus", "family", "subfamily", "superfamily", "order", "suborder", "phylum"})
_COLLECTIONS = frozenset(
    {"set", "collection", "group", "series", "sequence", "chain", "range", "cluster", "pair", "bundle"}
)
_PARTS = frozenset({"member", "part"})
_QUALIFIER = re.compile(r" \([^()]*\)$")
_WORD = re.compile(r"[^\W_]+")
_ABBREVIATION = re.compile(r"[A-Z]{2}")
_STEM = 4
_LINKING = frozenset({"the", "of", "in", "and", "a", "an", "for", "on", "to"})


def load(
    path: Path,
    *,
    env: LoadEnv,
    columns: Columns = None,
    encoding: Encoding = None,
    model: Model = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> Source:
    """Wikipedia's first sentences, from a MediaWiki XML dump or a table with the columns title and abstract."""
    check_english(env.lang, "load wikifs")
    workers, parser = Workers(jobs, scheduler), Parser(env.downloads, model)
    parser.check_language(env.lang)
    skipped: Counter[str] = Counter()
    pages = articles(path, columns, encoding, skipped)
    # A cluster's workers keep the default model in caches of their own.
    extract = partial(_extract, parser.model, None if scheduler else env.downloads.cache, env.lang)

    def rules() -> Iterator[Rule]:
        shards = batches(
            env.progress.track(pages, "Reading articles", unit="articles", step=100), SHARD_ARTICLES
        )
        with closing(map_shards(extract, shards, workers, env.progress)) as results:
            for found, reasons in results:
                skipped.update(reasons)
                yield from found

    provenance = Provenance(
        title="Wikipedia's first sentences",
        licence="That of the text; Wikipedia's is CC BY-SA",
        citation="Kazama and Torisawa 2007",
        origin=path.name,
        parameters={"model": parser.key},
    )
    return Source(rules(), provenance, skipped=skipped)


def _extract(
    model: str, cache: Path | None, lang: str, shard: list[Article]
) -> tuple[list[Rule], Counter[str]]:
    skipped: Counter[str] = Counter()
    return list(article_rules(shard, worker_parser(model, cache), lang, skipped)), skipped


def article_rules(
    pages: Iterable[Article], parser: Parser, lang: str, skipped: Counter[str]
) -> Iterator[Rule]:
    """The rules of each article whose first sentence defines its title."""
    definitions, analyzer = [], Analyzer()
    for page in pages:
        text = without_brackets(page.opening())
        if len(page.title) > MAX_TITLE:
            skipped[f"a title of over {MAX_TITLE} characters"] += 1
        elif said := predicate(page.title, text):
            definitions.append((page.title, text, f"This is {said}."))
        else:
            skipped["the first sentence does not define the title"] += 1
    parses = parser.parse_all(sentence for _, _, sentence in definitions)
    for (title, text, _), parse in zip(definitions, parses, strict=True):
        term = _as_in_text(title, text, analyzer)
        relation = "hypo" if term[:1].islower() else "instance"
        nouns = {noun: other for noun, other in _classes(parse).items() if noun.lower() != term.lower()}
        skipped.update(() if nouns else ["no noun says what the subject is"])
        for noun, other in nouns.items():
            yield Rule(term, noun, other or relation, "n", lang, prior=_prior(title, other or relation))


def _prior(title: str, relation: str) -> float:
    """A title has a qualifier, as in *Captive (video game)*, when it is not the word's main sense."""
    return rounded(RELIABILITY[relation] * sense_share(0, 0, 2, 2)) if _QUALIFIER.search(title) else UNRATED


def predicate(title: str, text: str) -> str | None:
    """The first words after the defining verb of the first sentence, if what stands before it is the title."""
    sentence = next((sentence for _, sentence in units(text, "sentence", "en")), "")
    stems = _stems(_QUALIFIER.sub("", title))
    for verb in _VERB.finditer(sentence):
        subject = sentence[: verb.start()]
        if not subject or stems & _stems(subject) or _ABBREVIATION.match(title):
            said = sentence[verb.end() :].partition(";")[0].replace('"', "")
            said = said[naming.end() :] if (naming := _SAID_OF.match(said)) else said
            return " ".join(said.split()[:_PREDICATE_WORDS]).rstrip(".,;:")
    return None


def _stems(text: str) -> set[str]:
    words = _WORD.findall(text.casefold())
    return {word.removesuffix("s")[:_STEM] for word in [w for w in words if w not in _LINKING] or words}


def _as_in_text(title: str, text: str, analyzer: Analyzer) -> str:
    """The title as a term, in lower case if it is a common noun. MediaWiki capitalises every title."""
    name = _QUALIFIER.sub("", title)
    lower, words = name[:1].lower() + name[1:], _WORD.findall(name)
    if not lower.islower() or len(name) < 2 or not words or not all(map(str.isalpha, words)):
        return name
    if re.match(rf"(?:[^.]*, )?(?:[Aa]n?|[Tt]he) {re.escape(lower)}", text):
        return lower
    first = words[0]
    if re.search(rf"[\w,] {first}\b", text) or name != title:
        return name
    if re.search(rf"\b{re.escape(lower)}", text):
        return lower
    return lower if analyzer.knows(first.lower()) and (len(words) > 1 or not analyzer.knows(first)) else name


def _classes(parse: Parse) -> dict[str, str]:
    """Each genus and the compound that it heads (*rifle*, *assault rifle*), with any relation other than is-a."""
    terms, found = tagged_terms(parse), {}
    for head in genus(parse):
        for at, relation in _behind(parse, head) or [(head, "")]:
            if noun := as_noun(parse, terms, at):
                found[noun] = relation
                if (
                    noun.islower()
                    and at - 1 in parse.children(at, "compound")
                    and terms[at - 1][1:].islower()
                ):
                    modifier = parse.forms[at - 1] if parse.tags[at - 1] == "NNS" else terms[at - 1][1:]
                    found[f"{modifier} {noun}"] = relation
    return found


def _behind(parse: Parse, at: int) -> list[tuple[int, str]]:
    """The nouns after *a genus of*, *a chain of* or *a part of*, which say more than those words do."""
    lemma = lemma_of(parse, at)
    inner = [noun for noun in objects_of(parse, at, "of") if parse.pos[noun] == "NOUN"]
    if lemma in _PARTS:
        return [found for noun in inner for found in _members(parse, noun) or [(noun, "mero")]]
    if lemma in _TAXA:
        return [(noun, "") for noun in inner]
    return [(noun, "holo") for noun in inner if lemma in _COLLECTIONS and parse.tags[noun] == "NNS"]


def _members(parse: Parse, whole: int) -> list[tuple[int, str]]:
    """A member of a group of drugs is a drug."""
    return [(noun, "") for noun, relation in _behind(parse, whole) if relation != "mero"]
