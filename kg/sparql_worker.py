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

import msgspec
import pyoxigraph as ox

from ..errors import InputError
from ..ontology.vocabulary import PREFIXES
from ..queries.guard import check
from ..queries.reorder import reordered
from ..queries.tokens import with_dots_escaped

OUT_OF_MEMORY = 3

_WATCH_SECONDS = 0.05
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


def _run(store: ox.Store, request: Request, langs: Sequence[str]) -> tuple[str, bytes]:
    query = with_dots_escaped(request.query)
    check(query)
    result = store.query(reordered(query, langs), prefixes=PREFIXES)
    if isinstance(result, ox.QueryTriples):
        rdf_format = ox.RdfFormat.from_media_type(request.graph_type)
        return request.graph_type, ox.serialize(result, format=rdf_format, prefixes=PREFIXES) or b""
    results_format = ox.QueryResultsFormat.from_media_type(request.table_type)
    return request.table_type, result.serialize(format=results_format) or b""


def _write(reply: Reply, body: bytes = b"") -> None:
    sys.stdout.buffer.writelines([msgspec.json.encode(reply) + b"\n", body])
    sys.stdout.buffer.flush()


class _Worker:
    """One thread runs the queries, and another watches it."""

    def __init__(self, store: ox.Store, megabytes: int, langs: Sequence[str]) -> None:
        self._store, self._megabytes, self._langs = store, megabytes, langs
        self._busy, self._writing = threading.Event(), threading.Lock()
        self._started = 0.0, 0.0

    def serve(self) -> None:
        for line in sys.stdin.buffer:
            request = msgspec.json.decode(line, type=Request)
            # This timer is a thread in C, so it fires even if the query holds the GIL.
            faulthandler.dump_traceback_later(request.timeout, exit=True)
            self._started = time.process_time(), time.monotonic()
            self._busy.set()
            try:
                media_type, body = _run(self._store, request, self._langs)
                reply = Reply(len(body), media_type)
            except InputError as error:
                reply, body = Reply(refusal=str(error)), b""
            except (OSError, RuntimeError, ValueError) as error:
                reply, body = Reply(refusal=f"The query failed: {error}"), b""
            faulthandler.cancel_dump_traceback_later()
            with self._writing:
                self._busy.clear()
                _write(reply, body)

    def watch(self, server: threading.Thread) -> None:
        """Slow a long query down, and end the process if it outgrows its memory or outlives the program that asked."""
        parent = os.getppid()
        while not self._announced_long():
            time.sleep(_WATCH_SECONDS)
            self._busy.wait()
        import psutil

        # Linux keeps a priority for each thread, and the others one for the process.
        runner = psutil.Process(server.native_id if psutil.LINUX else None)
        with suppress(psutil.Error):
            runner.nice(getattr(psutil, "IDLE_PRIORITY_CLASS", max(_LOW_PRIORITY, runner.nice())))
        while psutil.Process().memory_info().rss <= self._megabytes << 20:
            if os.getppid() != parent:
                os._exit(1)
            time.sleep(_WATCH_SECONDS)
        os._exit(OUT_OF_MEMORY)

    def _announced_long(self) -> bool:
        with self._writing:
            cpu, wall = self._started
            long = self._busy.is_set() and (
                time.process_time() - cpu > _LONG_CPU_SECONDS or time.monotonic() - wall > _LONG_SECONDS
            )
            if long:
                with suppress(OSError):
                    _write(Reply(long=True))
            return long


def main(index: str, megabytes: str, *langs: str) -> None:
    # Ctrl-C reaches the whole process group, and it is for the parent to decide what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker = _Worker(ox.Store.read_only(index) if index else ox.Store(), int(megabytes), langs)
    server = threading.Thread(target=worker.serve)
    threading.Thread(target=worker.watch, args=[server], daemon=True).start()
    threading.stack_size(_STACK_BYTES)
    server.start()


if __name__ == "__main__":
    main(*sys.argv[1:])
