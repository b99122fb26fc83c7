"""Writing synonym files for search engines."""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..kg import synonyms
from ..kg.graph import Filters, Words
from ..kg.rule import Rule
from ..storage import replacing
from ..text.files import plain_suffix, through_compression
from ..text.parallel import batches
from ..text.stopwords import function_word_test
from .loading import listed_words

if TYPE_CHECKING:
    from ..text.corpus import Corpus
    from .exports import ExportOptions
    from .workspace import Workspace

_TERMS_AT_A_TIME = 2000


def export_synonyms(
    workspace: "Workspace",
    format: str,
    path: Path,
    rhs: Words,
    lhs: Words,
    filters: Filters,
    options: "ExportOptions",
) -> int:
    """Write a synonym file, and return how many rules it holds."""
    lines = _lines(workspace, rhs, lhs, filters, options)
    if format == "elasticsearch" and plain_suffix(path) == ".json":
        body = {"synonyms_set": [{"synonyms": str(line)} for line in lines]}
        text = json.dumps(body, ensure_ascii=False, indent=1) + "\n"
    else:
        header = f"# Written by lexent. Apply at {options.get('side') or 'query'} time only, ignoring case."
        text = "".join(f"{line}\n" for line in (header, *lines))
    with replacing(path) as draft, draft.open("wb") as raw, through_compression(raw, path) as file:
        file.write(text.encode())
    return sum(len(line.additions) for line in lines)


def _lines(
    workspace: "Workspace", rhs: Words, lhs: Words, filters: Filters, options: "ExportOptions"
) -> list[synonyms.Line]:
    """The lines for the chosen rules, which must be in one language. What is left out is told as notes."""
    corpus = workspace.corpus.get(name) if (name := options.get("corpus")) else None
    lang = filters.get("lang") or (corpus.lang.partition("-")[0] if corpus else None)
    search = workspace.search(**filters | {"lang": lang})
    langs = sorted({tag.partition("-")[0] for tag in search.langs})
    if len(langs) > 1:
        raise InputError(f"A synonym file is for one language. Choose one of {', '.join(langs)} with --lang.")
    policy = _policy(workspace, langs[0] if langs else "en", options)
    chosen: Filters = {"resource": [*map(synonyms.for_search, search.selections)], "lang": lang}
    if corpus is None:
        rules = workspace.iter_rules(rhs, lhs, **chosen)
    else:
        rules = _in_corpus(workspace, corpus, rhs, lhs, chosen, policy.preferred)
    left_out = synonyms.LeftOut(policy.preferred)
    lines = list(
        synonyms.synonym_lines(workspace.progress.track(rules, "Exporting", unit="rules"), policy, left_out)
    )
    for remark in left_out.remarks():
        workspace.progress.note(remark)
    return lines


def _policy(workspace: "Workspace", lang: str, options: "ExportOptions") -> synonyms.Policy:
    is_function_word = function_word_test(lang)
    is_stop_word = synonyms.ENGLISH_STOP_WORDS.__contains__ if lang == "en" else is_function_word
    if options.get("keep_stop_words"):
        is_function_word = is_stop_word = frozenset[str]().__contains__
    prefer, most = options.get("prefer"), options.get("max_per_term")
    if prefer is None:
        prefer = [resource.name for resource in workspace.resources() if resource.method == "load solr"]
    return synonyms.Policy(
        side=options.get("side") or "query",
        min_weight=options.get("min_weight"),
        max_per_term=synonyms.MAX_PER_TERM if most is None else most,
        keep_offensive=bool(options.get("keep_offensive")),
        preferred={
            workspace.resource(name).name for name in ([prefer] if isinstance(prefer, str) else prefer)
        },
        exclude=listed_words(options.get("exclude") or ()),
        is_stop_word=is_stop_word,
        is_function_word=is_function_word,
    )


def _in_corpus(
    workspace: "Workspace",
    corpus: "Corpus",
    rhs: Words,
    lhs: Words,
    chosen: Filters,
    preferred: Collection[str],
) -> Iterator[Rule]:
    """The rules whose left side occurs in a corpus, and all those of the preferred resources."""
    occurs = corpus.occurrence_test()
    if rhs is None and lhs is None:
        # A corpus has few of WordNet's terms, so it is quicker to start from them than to read every rule.
        every = workspace.terms(**chosen)
        terms = workspace.progress.track(every, "Searching the corpus", len(every), "terms")
        spared = workspace.terms(resource=preferred, lang=chosen["lang"]) if preferred else ()
        wanted = sorted({*filter(occurs, terms), *spared})
        rules: Iterable[Rule] = chain.from_iterable(
            workspace.iter_rules(None, batch, exact=True, **chosen)
            for batch in batches(wanted, _TERMS_AT_A_TIME)
        )
    else:
        rules = workspace.iter_rules(rhs, lhs, **chosen)
    but = f", except those of {', '.join(sorted(preferred))}" if preferred else ""
    yield from (rule for rule in rules if rule.resource in preferred or occurs(rule.lhs))
    workspace.progress.note(f"Took only rules whose left side is in the corpus {corpus.name}{but}.")
