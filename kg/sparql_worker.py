"""The process that runs users' queries on a read-only index, and ends itself when one goes past a limit.

Each line of stdin is a `Request`. The answer on stdout is a `Reply` line, then that many bytes.
"""

import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Sequence

import msgspec
import pyoxigraph as ox

from ..errors import InputError
from ..ontology.vocabulary import PREFIXES
from ..queries.guard import check
from ..queries.reorder import reordered

MEMORY_LIMIT = 2 << 30
OUT_OF_MEMORY = 3

_WATCH_SECONDS = 0.1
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


def _run(store: ox.Store, request: Request, langs: Sequence[str]) -> tuple[str, bytes]:
    check(request.query)
    result = store.query(reordered(request.query, langs), prefixes=PREFIXES)
    if isinstance(result, ox.QueryTriples):
        rdf_format = ox.RdfFormat.from_media_type(request.graph_type)
        return request.graph_type, ox.serialize(result, format=rdf_format, prefixes=PREFIXES) or b""
    results_format = ox.QueryResultsFormat.from_media_type(request.table_type)
    return request.table_type, result.serialize(format=results_format) or b""


def _serve(store: ox.Store, langs: Sequence[str], busy: threading.Event) -> None:
    for line in sys.stdin.buffer:
        request = msgspec.json.decode(line, type=Request)
        # This timer is a thread in C, so it fires even if the query holds the GIL.
        faulthandler.dump_traceback_later(request.timeout, exit=True)
        busy.set()
        try:
            media_type, body = _run(store, request, langs)
            reply = Reply(len(body), media_type)
        except InputError as error:
            reply, body = Reply(refusal=str(error)), b""
        except (OSError, RuntimeError, ValueError) as error:
            reply, body = Reply(refusal=f"The query failed: {error}"), b""
        busy.clear()
        faulthandler.cancel_dump_traceback_later()
        sys.stdout.buffer.writelines([msgspec.json.encode(reply) + b"\n", body])
        sys.stdout.buffer.flush()


def _watch(busy: threading.Event) -> None:
    """End the process if a query outgrows its memory or outlives the program that asked."""
    parent = os.getppid()
    while busy.wait():
        time.sleep(_WATCH_SECONDS)
        if busy.is_set():
            import psutil

            if psutil.Process().memory_info().rss > MEMORY_LIMIT:
                os._exit(OUT_OF_MEMORY)
            if os.getppid() != parent:
                os._exit(1)


def main(index: str, *langs: str) -> None:
    # Ctrl-C reaches the whole process group, and it is for the parent to decide what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    store = ox.Store.read_only(index) if index else ox.Store()
    busy = threading.Event()
    threading.Thread(target=_watch, args=[busy], daemon=True).start()
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_serve, args=[store, langs, busy]).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
