"""Named queries, and their parameters bound as RDF terms so that a user's text never becomes syntax."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pyoxigraph import Literal, NamedNode

from ..ontology.vocabulary import prefixes_in

Value = NamedNode | Literal | int | Sequence[NamedNode | Literal] | None

_FOLDER = Path(__file__).parent
_PARAMETER = re.compile(r"\$(\w+)")


@cache
def _template(name: str) -> tuple[str, ...]:
    lines = (_FOLDER / f"{name}.rq").read_text("utf-8").splitlines()
    body = [line for line in lines if not line.startswith("#")]
    return (*declarations("\n".join(body)).splitlines(), *body)


def declarations(query: str) -> str:
    """PREFIX lines for those of lexent's prefixes that a query may use."""
    return "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in prefixes_in(query).items())


def bind(name: str, /, **values: Value) -> str:
    """The query `name.rq` with each `$parameter` filled in. A line whose parameter is None is left out.

    A list is written with commas after `IN (`, and with spaces elsewhere.
    """

    def written(match: re.Match[str]) -> str:
        value = values[match[1]]
        if isinstance(value, NamedNode | Literal | int):
            return str(value)
        return (", " if match.string.endswith("IN (", 0, match.start()) else " ").join(map(str, value or ()))

    return "\n".join(
        _PARAMETER.sub(written, line)
        for line in _template(name)
        if all(values[parameter] is not None for parameter in _PARAMETER.findall(line))
    )


def examples() -> dict[str, str]:
    """Queries for users to copy, by name. Each opens with a comment that says what it asks."""
    return {path.stem: path.read_text("utf-8") for path in sorted((_FOLDER / "examples").glob("*.rq"))}
