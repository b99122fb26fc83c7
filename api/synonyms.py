"""Writing synonym files for search engines."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..kg import synonyms
from ..kg.graph import Filters, Words
from ..storage import replacing
from ..text.files import UTF8_ONLY, plain_suffix, through_compression
from ..text.lists import read_list

if TYPE_CHECKING:
    from .exports import ExportOptions
    from .workspace import Workspace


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
    from ..text.stopwords import function_word_test

    corpus = workspace.corpus.get(name) if (name := options.get("corpus")) else None
    filters = filters | {"lang": filters.get("lang") or (corpus.lang.partition("-")[0] if corpus else None)}
    search = workspace.search(**filters)
    langs = sorted({lang.partition("-")[0] for lang in search.langs})
    if len(langs) > 1:
        raise InputError(f"A synonym file is for one language. Choose one of {', '.join(langs)} with --lang.")
    is_function_word = function_word_test(langs[0] if langs else "en")
    is_stop_word = synonyms.ENGLISH_STOP_WORDS.__contains__ if langs == ["en"] else is_function_word
    if options.get("keep_stop_words"):
        is_function_word = is_stop_word = frozenset[str]().__contains__
    exclude, most = options.get("exclude") or (), options.get("max_per_term")
    if isinstance(exclude, Path):
        exclude = (line for _, line in read_list(exclude, UTF8_ONLY))
    policy = synonyms.Policy(
        side=options.get("side") or "query",
        min_weight=options.get("min_weight"),
        max_per_term=synonyms.MAX_PER_TERM if most is None else most,
        keep_offensive=bool(options.get("keep_offensive")),
        exclude=[exclude] if isinstance(exclude, str) else list(exclude),
        is_stop_word=is_stop_word,
        is_function_word=is_function_word,
        in_documents=lambda term: corpus is None or len(corpus.match(term)) > 0,
    )
    chosen = [synonyms.for_search(selection) for selection in search.selections]
    rules = workspace.iter_rules(rhs, lhs, resource=chosen, lang=filters["lang"])
    left_out: Counter[str] = Counter()
    lines = list(
        synonyms.synonym_lines(workspace.progress.track(rules, "Exporting", unit="rules"), policy, left_out)
    )
    for reason, count in left_out.most_common():
        workspace.progress.note(f"Left out {count:,}: {reason}.")
    return lines
