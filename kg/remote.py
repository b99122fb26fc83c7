"""A graph in an outside store, read over the SPARQL 1.1 Protocol.

Each resource is the named graph `res:NAME`. Terms and senses recur between resources, and some stores count a
triple once for each graph that has it, so what is said of them is in the one graph `lx:shared`. The ontology is in
`lx:ontology`. A resource is there once its description is: a push writes that last and deletes it first.
"""

import threading
import time
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..errors import EndpointError
from ..ontology.vocabulary import LX
from ..queries.binding import bind
from ..storage import check_version
from .remote_http import Endpoint
from .remote_rows import Dataset, Rows, WholeRows
from .store import Answer

if TYPE_CHECKING:
    from .sparql_pool import WorkerPool

FORMAT = 1
SHARED = f"{LX}shared"
ONTOLOGY = f"{LX}ontology"

#: A reader trusts the descriptions for this long. A push waits as long between deleting one and its rules.
LEASE_SECONDS = 1.0


class Entry(NamedTuple):
    """A resource at an endpoint. `graph` is empty for the default graph."""

    resource: str
    graph: str
    description: str


def catalogue(rows: WholeRows) -> frozenset[Entry]:
    """The resources in an endpoint's named graphs or, if it has none there, in its default graph."""
    found = rows.select(bind("remote_graphs"), {})
    for version in (row["format"].value for row in found if "format" in row):
        check_version(f"The graph at {rows.endpoint.url}", int(version), FORMAT)
    entries = {
        Entry(row["resource"].value, row["graph"].value, row["description"].value)
        for row in found
        if "resource" in row
    }
    if not found:
        entries = {Entry("", "", row["description"].value) for row in rows.select(bind("resources"), {})}
    graphs: dict[str, str] = {}
    for entry in sorted(entries):
        if graphs.setdefault(entry.resource, entry.graph) != entry.graph:
            raise EndpointError(
                f"{rows.endpoint.url} has {entry.resource} twice, in the graphs {graphs[entry.resource]} "
                f"and {entry.graph}. Drop one of them."
            )
    return frozenset(entries)


class RemoteStore:
    """Some resources at an endpoint, as a `Store`. It fails rather than answer once one of them has changed."""

    def __init__(self, remote: "CurrentRemote", entries: frozenset[Entry]) -> None:
        self._remote, self.entries = remote, entries
        self._dataset: Dataset = {}
        if not any(entry.graph == "" for entry in entries):
            graphs = sorted({SHARED, ONTOLOGY, *(entry.graph for entry in entries)})
            self._dataset = {"default-graph-uri": graphs, "named-graph-uri": graphs}

    def select(self, query: str, deadline: float | None = None) -> Rows:
        rows = self._remote.rows.select(query, self._dataset, deadline)
        if not self.entries <= self._remote().entries:
            raise EndpointError(
                f"The resources at {self._remote.rows.endpoint.url} changed while they were being read. Try again."
            )
        return rows

    def answer(self, query: str, timeout: float, table_type: str, graph_type: str) -> Answer:
        from .remote_answers import answer

        deadline = time.monotonic() + timeout
        return answer(
            lambda text: self.select(text, deadline), self._empty, query, timeout, table_type, graph_type
        )

    @cached_property
    def _empty(self) -> "WorkerPool":
        from .sparql_pool import WorkerPool

        return WorkerPool(None, ())


class CurrentRemote:
    """Call it to get the store of the resources that an endpoint has now."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.rows = WholeRows(endpoint)
        self._store: RemoteStore | None = None
        self._checked = 0.0
        self._lock = threading.Lock()

    def __call__(self) -> RemoteStore:
        asked = time.monotonic()
        with self._lock:
            if self._store is None or asked - self._checked >= LEASE_SECONDS:
                started, entries = time.monotonic(), catalogue(self.rows)
                if self._store is None or self._store.entries != entries:
                    self._store = RemoteStore(self, entries)
                self._checked = started
            return self._store

    def release(self) -> None:
        """Let go of the store. The next call asks the endpoint again."""
        with self._lock:
            self._store = None
