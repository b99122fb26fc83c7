"""Running a request's work off the event loop, in lanes, so that slow work never queues ahead of a lookup."""

import asyncio
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

import msgspec
from starlette.responses import Response

from ..api.workspace import Workspace
from ..errors import BusyError, QueryTimeoutError
from ..kg.graph import RuleGraph
from ..kg.store import Answer, Cell, Store

T = TypeVar("T")

_Jobs = SimpleQueue[tuple[Callable[[], Any], asyncio.Future[Any]] | None]


def _work_through(jobs: _Jobs) -> None:
    while job := jobs.get():
        _settle(*job)
        # An error's traceback would keep an old snapshot on the disk until the next job.
        del job
    jobs.put(None)


def _settle(work: Callable[[], T], outcome: asyncio.Future[T]) -> None:
    deliver: Callable[[], None]
    try:
        deliver = partial(outcome.set_result, work())
    except BaseException as error:
        # A panic in a library written in Rust is no Exception, and a future refuses StopIteration.
        plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
        deliver = partial(outcome.set_exception, error if plain else RuntimeError(repr(error)))
    # The loop is closed if the service has stopped.
    with suppress(RuntimeError):
        outcome.get_loop().call_soon_threadsafe(lambda: None if outcome.done() else deliver())


class Lane:
    """So many threads, and so many requests that may wait for one.

    AnyIO's threads cost as much as a lookup, and those of `concurrent.futures` would hold up Ctrl-C.
    """

    def __init__(self, threads: int, queue: int) -> None:
        self._most_threads, self._most_requests = threads, threads + queue
        self._threads = self._requests = 0
        self._jobs: _Jobs = SimpleQueue()
        weakref.finalize(self, self._jobs.put, None)

    async def run(self, work: Callable[[], T]) -> T:
        if self._requests == self._most_requests:
            raise BusyError("Too many requests of this kind are waiting. Try again later.")
        self._requests += 1
        try:
            if self._threads < min(self._requests, self._most_threads):
                threading.Thread(target=_work_through, args=[self._jobs], daemon=True).start()
                self._threads += 1
            outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
            self._jobs.put((work, outcome))
            return await outcome
        except asyncio.CancelledError:
            raise BusyError("The service is stopping.") from None
        finally:
            self._requests -= 1

    async def json(self, work: Callable[[], object]) -> Response:
        """The work's result as JSON. FastAPI's own encoder would take longer than a lookup."""
        return Response(await self.run(lambda: msgspec.json.encode(work())), media_type="application/json")


class _Hurried:
    """A store that stops a long search at its next step once the time is up."""

    def __init__(self, store: Store, seconds: float) -> None:
        self._store, self._seconds, self._deadline = store, seconds, time.monotonic() + seconds

    def select(self, query: str) -> list[dict[str, Cell]]:
        if time.monotonic() > self._deadline:
            raise QueryTimeoutError(
                f"The search ran past its limit of {self._seconds:g} s, and was stopped. Name a term or lower the "
                "depth. To get a whole resource, use lexent export."
            )
        return self._store.select(query)

    def answer(self, query: str, timeout: float, table_type: str, graph_type: str) -> Answer:
        return self._store.answer(query, timeout, table_type, graph_type)


class Work:
    """What the routes share: the workspace, the time limit and the lanes."""

    def __init__(self, workspace: Workspace, timeout: float) -> None:
        self.workspace, self.timeout = workspace, timeout
        # A lookup mostly holds the GIL, so more threads help only if it waits for the network.
        self.lookups = Lane(16 if workspace.endpoint else 2, 2000)
        self.searches = Lane(2, 64)
        # These threads only wait for the worker processes, whose pool has its own bounds.
        self.queries = Lane(48, 2000)
        # Parsers and plots are not safe to share between threads.
        self.texts = Lane(1, 64)
        self.reports = Lane(1, 16)
        self.studies = Lane(4, 256)

    def hurried(self) -> RuleGraph:
        """The graph as it is now, for one search that must end within the time limit."""
        return self.workspace.through(_Hurried(self.workspace.reader().store, self.timeout))
