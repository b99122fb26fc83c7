"""Every row of a SELECT query, from an endpoint that may cut results short without a word."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import msgspec

from ..errors import EndpointError
from ..queries.tokens import FORMS, Token, tokenise
from .remote_http import Endpoint
from .store import Cell

Rows = list[dict[str, Cell]]
Dataset = dict[str, list[str]]
"""The protocol's `default-graph-uri` and `named-graph-uri`."""

_FIRST_PROBE = 200


def text(tokens: Sequence[Token]) -> str:
    return " ".join(map(str, tokens))


class Parts(NamedTuple):
    """A query as its declarations, its keyword and the rest."""

    prologue: str
    form: str
    rest: list[Token]

    @classmethod
    def of(cls, query: str) -> Self:
        """Raises StopIteration if no keyword stands apart from what follows it."""
        tokens = tokenise(query)
        place = next(place for place, token in enumerate(tokens) if token.keyword in FORMS)
        return cls(text(tokens[:place]), tokens[place].keyword, tokens[place + 1 :])


class WholeRows:
    """Finds the endpoint's cap on rows by trial, and fetches a longer result in pages that it then checks."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._delivered = 0
        self._cap: int | None = None

    def select(self, query: str, dataset: Dataset, deadline: float | None = None) -> Rows:
        results = self.endpoint.select(query, dataset, deadline)
        rows = results.results.bindings
        if self._below_cap(len(rows), deadline):
            return rows
        return self._paged(Parts.of(query), results.head.vars, rows, dataset, deadline)

    def _below_cap(self, size: int, deadline: float | None) -> bool:
        if size >= self._delivered and self._cap is None:
            wanted = max(_FIRST_PROBE, 2 * size)
            digits = " ".join(f"VALUES ?d{n} {{ 0 1 2 3 4 5 6 7 8 9 }}" for n in range(len(str(wanted))))
            probe = self.endpoint.select(f"SELECT ?d0 WHERE {{ {digits} }} LIMIT {wanted}", {}, deadline)
            got = len(probe.results.bindings)
            self._delivered = max(self._delivered, got)
            if got < wanted:
                self._cap = got
        return size < self._delivered

    def _paged(
        self, query: Parts, names: list[str], first: Rows, dataset: Dataset, deadline: float | None
    ) -> Rows:
        def ask(select: str) -> Rows:
            return self.endpoint.select(f"{query.prologue} {select}", dataset, deadline).results.bindings

        def count(select: str) -> int:
            (row,) = ask(f"SELECT (COUNT(*) AS ?lexent_rows) WHERE {{ {{ {select} }} }}")
            return int(row["lexent_rows"].value)

        whole, columns = f"SELECT {text(query.rest)}", " ".join(f"?{name}" for name in names)
        total, step = count(whole), len(first)
        if total == step:
            return first
        ordered = whole
        if all(token.keyword != "ORDER" for token in query.rest):
            ordered = f"SELECT {columns} WHERE {{ {{ {whole} }} }} ORDER BY {columns}"
        rows: Rows = []
        for offset in range(0, total, step) if step else ():
            # Virtuoso refuses an OFFSET beyond its cap if the same SELECT sorts, and takes it from outside.
            rows += ask(f"SELECT {columns} WHERE {{ {{ {ordered} }} }} LIMIT {step} OFFSET {offset}")
        # Pages are separate queries, and a store need not give them one order or one name for a blank node.
        different = {msgspec.json.encode([row.get(name) for name in names]) for row in rows}
        if (
            len(rows) != total
            or any(cell.type == "bnode" for row in rows for cell in row.values())
            or (
                len(different) < total
                and len(different) != count(f"SELECT DISTINCT {columns} WHERE {{ {{ {whole} }} }}")
            )
        ):
            raise EndpointError(
                f"{self.endpoint.url} gives at most {step:,} rows at a time, and this result's {total:,} could "
                "not be put together from pages. Narrow the query, sort it by every column, or raise the "
                "server's limit."
            )
        return rows
