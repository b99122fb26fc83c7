"""A user's own rules, one to a row."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec

from ..errors import InputError
from ..kg.resource import Provenance, Source
from ..kg.rule import DEFAULT_CONTEXTS, UNRATED, Rule, SensePair, normal_lang, normal_term
from ..kg.tabular import NO_CONTEXT
from ..ontology.relations import context_named, pos_named, relation_named
from ..progress import Progress
from ..text.table_rows import shown
from ..text.tables import Row, read_table
from .base import Columns, Encoding, LoadEnv

_OPTIONAL = ("relation", "context", "prior", "score", "pos", "lang", "weight", "offensive", "evidence")
_ALIASES = {"context": ["contexts"], "lang": ["language"], "pos": ["part of speech"], "score": ["count"]}


class _Evidence(msgspec.Struct):
    senses: tuple[SensePair, ...] = ()
    usage: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    via: tuple[str, ...] = ()


def load(
    path: Path,
    *,
    env: LoadEnv,
    relation: Annotated[str, "The relation of rows that name none."] = "untyped",
    columns: Columns = None,
    column: Annotated[
        list[str] | None, "Read a column under another name, as in lhs=hyponym. Repeatable."
    ] = None,
    delimiter: Annotated[str | None, "The separator, if it is not a comma, tab, semicolon or bar."] = None,
    tidy: Annotated[bool, "Drop capitals and plurals that are only style: read Airfoils as airfoil."] = False,
    encoding: Encoding = None,
) -> Source:
    """A CSV, TSV, JSON Lines or XLSX table with lhs and rhs, and optionally relation, context, prior, score and pos."""
    column = [column] if isinstance(column, str) else column or []
    if unpaired := [item for item in column if "=" not in item]:
        raise InputError(f"Write --column as OURS=THEIRS, such as lhs=hyponym, and not as {unpaired[0]!r}.")
    rows = read_table(
        path,
        ["lhs", "rhs"],
        _OPTIONAL,
        columns=columns,
        rename={ours.strip(): theirs for ours, _, theirs in (item.partition("=") for item in column)},
        renamable=True,
        aliases=_ALIASES,
        encoding=encoding,
        delimiter=delimiter,
    )
    rules = _rules(rows, relation_named(relation), env.lang)
    return Source(
        _tidied(rules) if tidy else _noting_capitals(rules, env.progress), Provenance(origin=path.name)
    )


def _noting_capitals(rules: Iterator[Rule], progress: Progress) -> Iterator[Rule]:
    """Say so if many terms have capitals, since only the table's author knows whether they are meant."""
    first = list(islice(rules, 1000))
    terms = [term for rule in first if not rule.lang.startswith("de") for term in (rule.lhs, rule.rhs)]
    capitals = [term for term in terms if term[:1].isupper()]
    yield from first
    yield from rules
    if len(capitals) > len(terms) / 4:
        progress.note(
            f"Many terms start with a capital, as {capitals[0]!r} does. They are kept so, and match only text that "
            "has the capital. If it is only style, load the table again with --tidy."
        )


def _tidied(rules: Iterator[Rule]) -> Iterator[Rule]:
    from ..text.lemmas import Analyzer
    from ..text.topics import tidy_term

    analyzer = cache(Analyzer)
    for rule in rules:
        lhs, rhs = (tidy_term(term, analyzer(rule.lang)) for term in (rule.lhs, rule.rhs))
        yield msgspec.structs.replace(rule, lhs=lhs, rhs=rhs)


def _rules(rows: Iterator[Row], default_relation: str, default_lang: str) -> Iterator[Rule]:
    @cache
    def kind(relation: str, pos: str, lang: str, context: str) -> tuple[str, str, str, tuple[str, ...]]:
        flags = re.findall(r"\w+", context)
        return (
            relation_named(relation) if relation else default_relation,
            pos and pos_named(pos),
            normal_lang(lang) if lang else default_lang,
            () if context.lower() == NO_CONTEXT else tuple(map(context_named, flags)) or DEFAULT_CONTEXTS,
        )

    for row in rows:
        # A cell of underscores is no mistake of the user's but noise from an extractor, and is skipped later.
        lhs, rhs = row.filled("lhs"), row.filled("rhs")
        try:
            lhs, rhs = normal_term(lhs), normal_term(rhs)
            fields = kind(row["relation"], row["pos"], row["lang"], row["context"])
        except InputError as error:
            raise row.error(f"{error}{_later_unknown(rows, row)}") from None
        rule = Rule(lhs, rhs, *fields, _share(row, "prior"), _share(row, "weight"), score=row.number("score"))
        if row["evidence"].startswith("{") or row["offensive"]:
            rule = _with_evidence(rule, row)
        yield rule


def _later_unknown(rows: Iterator[Row], faulty: Row) -> str:
    """The other unknown relations ahead, which would otherwise stop one run each."""
    unknown: dict[str, None] = {}
    with suppress(InputError):
        for name in (row["relation"] for row in islice(rows, 10_000)):
            try:
                relation_named(name or "untyped")
            except InputError:
                unknown[name] = None
    unknown.pop(faulty["relation"], None)
    return f" Later rows have unknown relations: {shown(unknown)}." if unknown else ""


def _share(row: Row, name: str) -> float:
    value = row.number(name)
    if value is not None and not 0 <= value <= 1:
        raise row.error(
            f"the {name} {row[name]} is not between 0 and 1. "
            f"If the column holds counts or other scores, read it as such with --column score={name}."
        )
    return UNRATED if value is None else value


def _with_evidence(rule: Rule, row: Row) -> Rule:
    try:
        evidence = msgspec.json.decode(
            row["evidence"] if row["evidence"].startswith("{") else "{}", type=_Evidence
        )
    except (msgspec.DecodeError, RecursionError) as error:
        raise row.error(f"the evidence is not as lexent exports it: {error}.") from None
    return msgspec.structs.replace(
        rule, offensive=bool(row.flag("offensive")), **msgspec.structs.asdict(evidence)
    )
