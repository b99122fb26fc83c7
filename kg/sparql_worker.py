"""The process that runs users' queries on a read-only index, and ends itself when one goes past a limit.

Each line of stdin is a `Request`. The answer on stdout is a `Reply` line, then that many bytes. A
query that turns out to be long is first announced by a `Reply` that says only that.
"""

import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
import pyoxigraph as ox

from ..errors import InputError
from ..ontology.vocabulary import PREFIXES, prefixes_in
from ..queries.prepared import Preparer

OUT_OF_MEMORY = 3

_WATCH_SECONDS = 0.05
_BACKSTOP_SECONDS = 2.0
# Time on the processor tells a long query from a short one that waits on a busy machine.
_LONG_CPU_SECONDS = 0.2
_LONG_SECONDS = 5.0
_LOW_PRIORITY = 15
# Oxigraph recurses over a query's patterns and expressions, and a long list of them needs a deep stack.
_STACK_BYTES = 255 << 20


class Request(msgspec.Struct):
    query: str
    timeout: float
    table_type: str
    graph_type: str


class Reply(msgspec.Struct):
    size: int = 0
    media_type: str = ""
    refusal: str = ""
    long: bool = False


def _run(store: ox.Store, query: str, request: Request) -> tuple[str, bytes]:
    result = store.query(query, prefixes=prefixes_in(query))
    if isinstance(result, ox.QueryTriples):
        rdf_format = ox.RdfFormat.from_media_type(request.graph_type)
        return request.graph_type, ox.serialize(result, format=rdf_format, prefixes=PREFIXES) or b""
    results_format = ox.QueryResultsFormat.from_media_type(request.table_type)
    return request.table_type, result.serialize(format=results_format) or b""


def _write(reply: Reply, body: bytes = b"") -> None:
    try:
        sys.stdout.buffer.writelines([msgspec.json.encode(reply) + b"\n", body])
        sys.stdout.buffer.flush()
    except OSError:
        os._exit(1)


class _Running(NamedTuple):
    """When a query started, by the processor's clock and the wall's, and when it must end."""

    cpu: float
    start: float
    deadline: float

    @property
    def is_long(self) -> bool:
        return (
            time.process_time() - self.cpu > _LONG_CPU_SECONDS
            or time.monotonic() - self.start > _LONG_SECONDS
        )


class _Worker:
    """One thread runs the queries, and another watches it."""

    def __init__(self, store: ox.Store, megabytes: int, langs: Sequence[str]) -> None:
        self._store, self._megabytes, self._prepare = store, megabytes, Preparer(langs)
        self._lock, self._woken = threading.Lock(), threading.Event()
        self._running: _Running | None = None
        self._backstop = 0.0

    def serve(self) -> None:
        for line in sys.stdin.buffer:
            request = msgspec.json.decode(line, type=Request)
            self._begin(request.timeout)
            try:
                media_type, body = _run(self._store, self._prepare(request.query), request)
                reply = Reply(len(body), media_type)
            except InputError as error:
                reply, body = Reply(refusal=str(error)), b""
            except SyntaxError as error:
                reply, body = Reply(refusal=f"The query does not parse: {error}"), b""
            except (OSError, RuntimeError, ValueError) as error:
                reply, body = Reply(refusal=f"The query failed: {error}"), b""
            with self._lock:
                self._running = None
                _write(reply, body)

    def _begin(self, timeout: float) -> None:
        with self._lock:
            now = time.monotonic()
            self._running = _Running(time.process_time(), now, now + timeout)
            # This timer is a thread in C, so it fires even if the query holds the GIL and the watcher cannot run.
            # Setting it costs as much as a lookup, so a stream of queries shares one that is a little late.
            if not 0 <= self._backstop - self._running.deadline <= _BACKSTOP_SECONDS:
                faulthandler.dump_traceback_later(timeout + _BACKSTOP_SECONDS, exit=True)
                self._backstop = self._running.deadline + _BACKSTOP_SECONDS
                self._woken.set()

    def watch(self, server: threading.Thread) -> None:
        """Slow a long query down, and end the process if it passes a limit or outlives the program that asked."""
        parent, announced = os.getppid(), False
        while self._woken.wait():
            time.sleep(_WATCH_SECONDS)
            with self._lock:
                if (running := self._running) is None:
                    faulthandler.cancel_dump_traceback_later()
                    self._backstop = 0.0
                    self._woken.clear()
                elif time.monotonic() > running.deadline or os.getppid() != parent:
                    os._exit(1)
                elif running.is_long:
                    import psutil

                    if not announced:
                        announced = True
                        _write(Reply(long=True))
                        _lower_priority(server)
                    if psutil.Process().memory_info().rss > self._megabytes << 20:
                        os._exit(OUT_OF_MEMORY)


def _lower_priority(server: threading.Thread) -> None:
    import psutil

    with suppress(psutil.Error):
        # Linux keeps a priority for each thread, and the others one for the process.
        runner = psutil.Process(server.native_id if psutil.LINUX else None)
        runner.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", max(_LOW_PRIORITY, runner.nice())))


def main(index: str, megabytes: str, *langs: str) -> None:
    # Ctrl-C reaches the whole process group, and it is for the parent to decide what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker = _Worker(ox.Store.read_only(index) if index else ox.Store(), int(megabytes), langs)
    server = threading.Thread(target=worker.serve)
    threading.Thread(target=worker.watch, args=[server], daemon=True).start()
    threading.stack_size(_STACK_BYTES)
    server.start()
    threading.stack_size(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
