"""Writing rules to a file, whole or not at all."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from ..errors import InputError, NotFoundError
from ..kg import rdf_export, tabular
from ..kg.graph import Filters, Words
from ..kg.rule import Rule
from ..storage import replacing
from ..text.files import StrPath, through_compression
from ..text.tables import TableFormat, write_table
from .hints import why_empty

if TYPE_CHECKING:
    from .workspace import Workspace

_SPELLINGS = {"nt": "ntriples", "n-triples": "ntriples", "ttl": "turtle"}
_SYNONYM_FORMATS = ("solr", "elasticsearch")
FORMATS = (*rdf_export.FORMATS, *get_args(TableFormat), *_SYNONYM_FORMATS)


class ExportOptions(Filters, total=False):
    """The filters of rules, and what shapes a synonym file. Each takes its default when left out or None.

    Attributes:
        side: `query`, or `index` for a file that is applied to documents.
        corpus: Keep only rules whose left side occurs in this corpus.
        exclude: Words that no term may contain, as a list or as a file with one to a line.
        prefer: Resources whose rules come first, whatever their weight and the corpus. By default, those that
            were loaded from synonym files.
    """

    side: str | None
    min_weight: float | None
    max_per_term: int | None
    corpus: str | None
    exclude: StrPath | Iterable[str] | None
    prefer: str | Iterable[str] | None
    keep_offensive: bool | None
    keep_stop_words: bool | None


def export(
    workspace: "Workspace", format: str, path: Path, rhs: Words, lhs: Words, options: ExportOptions
) -> int:
    """Write rules as RDF, a table or synonyms, compressed if the name ends in `.gz`. Return their number."""
    format = _SPELLINGS.get(format.lower(), format.lower())
    if format not in FORMATS:
        raise InputError.unknown("format", format, FORMATS)
    if unknown := options.keys() - ExportOptions.__annotations__:
        raise InputError.unknown("option", min(unknown), ExportOptions.__annotations__)
    if not workspace.resources():
        # A wrong --home must not replace a file that is in use with an empty one.
        raise NotFoundError(f"Nothing was written to {path}. {why_empty(workspace)}")
    filters = cast(Filters, {key: value for key, value in options.items() if key in Filters.__annotations__})
    if format in _SYNONYM_FORMATS:
        from .synonyms import export_synonyms

        return export_synonyms(workspace, format, path, rhs, lhs, filters, options)
    for name, value in options.items():
        if name not in filters and value is not None:
            raise InputError(f"--{name.replace('_', '-')} is only for the formats solr and elasticsearch.")
    rules: Iterable[Rule] = (
        workspace.iter_rules(**filters)
        if rhs is None and lhs is None
        else workspace.rules(rhs, lhs, **filters)
    )
    rules = workspace.progress.track(rules, "Exporting", unit="rules")
    if format in rdf_export.FORMATS:
        with replacing(path) as draft, draft.open("wb") as raw, through_compression(raw, path) as file:
            return rdf_export.write_rdf(workspace.reader(), rules, file, format)
    return write_table(path, tabular.COLUMNS, map(tabular.as_row, rules), cast(TableFormat, format))
