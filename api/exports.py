"""Writing rules to a file, whole or not at all."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from ..errors import InputError
from ..kg import rdf_export, tabular
from ..kg.rule import Rule
from ..storage import replacing
from ..text.files import through_compression
from ..text.tables import TableFormat, write_table

if TYPE_CHECKING:
    from .workspace import Workspace

_SPELLINGS = {"nt": "ntriples", "n-triples": "ntriples", "ttl": "turtle"}


def export(workspace: "Workspace", format: str, path: Path, rules: Iterable[Rule]) -> int:
    """Write rules as RDF or as a table, compressed if the name ends in `.gz`, and return their number."""
    format = _SPELLINGS.get(format.lower(), format.lower())
    rules = workspace.progress.track(rules, "Exporting", unit="rules")
    if format in rdf_export.FORMATS:
        with replacing(path) as draft, draft.open("wb") as raw, through_compression(raw, path) as file:
            return rdf_export.write_rdf(workspace.reader(), rules, file, format)
    for table_format in get_args(TableFormat):
        if format == table_format:
            return write_table(path, tabular.COLUMNS, map(tabular.as_row, rules), table_format)
    raise InputError.unknown("format", format, [*rdf_export.FORMATS, *get_args(TableFormat)])
