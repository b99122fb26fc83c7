"""Users' queries run in worker processes, since Oxigraph cannot stop a query and a process can be killed.

A query starts in one of a few quick places. If it turns out to be long, it gives that place up, and goes on at a
low priority in one of a few others. So runaway queries neither hold up lookups nor take all the memory.
"""

import os
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from ..errors import BusyError, InputError, QueryTimeoutError, StorageError
from .sparql_worker import OUT_OF_MEMORY, Reply, Request
from .store import Answer

Worker = subprocess.Popen[bytes]

LONG_PLACES = 2
#: More than there are cores, since a long query holds one until it is found out.
QUICK_PLACES = min(os.cpu_count() or 1, 8) + LONG_PLACES
#: So many more long queries may wait for a place. The next is refused.
LONG_QUEUE = 16
MEMORY_MB = 2048


class _Places:
    """A semaphore that serves in order of arrival. Python's lets a newcomer overtake, again and again."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._lock = threading.Lock()
        self.waiting: deque[threading.Event] = deque()

    def take(self, seconds: float) -> bool:
        with self._lock:
            if self._free:
                self._free -= 1
                return True
            self.waiting.append(turn := threading.Event())
        try:
            turn.wait(seconds)
        finally:
            with self._lock:
                if not turn.is_set():
                    self.waiting.remove(turn)
        return turn.is_set()

    def release(self) -> None:
        with self._lock:
            if self.waiting:
                self.waiting.popleft().set()
            else:
                self._free += 1


def memory_limit() -> int:
    """The megabytes that a query may use: `LEXENT_QUERY_MEMORY_MB`, else the default."""
    given = os.environ.get("LEXENT_QUERY_MEMORY_MB") or str(MEMORY_MB)
    if not (given.isdecimal() and int(given) >= 100):
        raise InputError(f"LEXENT_QUERY_MEMORY_MB takes a whole number of at least 100, not {given!r}.")
    return int(given)


class WorkerPool:
    """A bounded number of workers on one index. They start on demand and end with the pool."""

    def __init__(self, index: Path | None, langs: Sequence[str]) -> None:
        worker, self._megabytes = f"{__package__}.sparql_worker", memory_limit()
        self._command = [sys.executable, "-P", "-m", worker, str(index or ""), str(self._megabytes), *langs]
        self._idle: list[Worker] = []
        self._quick, self._long = _Places(QUICK_PLACES), _Places(LONG_PLACES)
        weakref.finalize(self, _stop, self._idle)

    def answer(self, query: str, timeout: float, table_type: str, graph_type: str) -> Answer:
        """`timeout` bounds the query's run, and apart from that, each wait for a place."""
        request = Request(query, timeout, table_type, graph_type)
        for places in self._quick, self._long:
            if (places is self._long and len(places.waiting) >= LONG_QUEUE) or not places.take(timeout):
                break
            if answer := self._run(request, places):
                return answer
        raise BusyError("Too many long queries are running. Try again later, or narrow this one.")

    def _run(self, request: Request, places: _Places) -> Answer | None:
        """Run a query in a place that was taken for it. None means that it is long, and must wait its turn."""
        with ExitStack() as held:
            held.callback(places.release)
            worker, started, long = self._take(), time.monotonic(), False
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(msgspec.json.encode(request) + b"\n")
                worker.stdin.flush()
                while (reply := msgspec.json.decode(worker.stdout.readline(), type=Reply)).long:
                    long = True
                    if places is self._quick:
                        held.close()
                        if not self._long.take(0):
                            _stop([worker])
                            return None
                        held.callback(self._long.release)
                body = worker.stdout.read(reply.size)
                if len(body) < reply.size:
                    raise EOFError
            except (OSError, EOFError, msgspec.DecodeError):
                with suppress(subprocess.TimeoutExpired):
                    worker.wait(5)
                _stop([worker])
                raise self._failure(worker.returncode, time.monotonic() - started, request.timeout) from None
            except BaseException:
                _stop([worker])
                raise
            if long:
                # A process cannot raise its priority again, and this one may hold much memory.
                _stop([worker])
            else:
                self._idle.append(worker)
        if reply.refusal:
            raise InputError(reply.refusal)
        return Answer(reply.media_type, body)

    def _take(self) -> Worker:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:
                _stop([worker])
            return worker
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        pipe = subprocess.PIPE
        return subprocess.Popen(
            self._command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
        )

    def _failure(self, status: int, seconds: float, timeout: float) -> Exception:
        if status == OUT_OF_MEMORY:
            return InputError(
                f"The query needed more than the limit of {self._megabytes:,} MB of memory, and was stopped. "
                "Narrow it, add LIMIT or raise LEXENT_QUERY_MEMORY_MB. To get a whole resource, use lexent export."
            )
        if seconds >= timeout:
            return QueryTimeoutError(
                f"The query ran past its limit of {timeout:g} s, and was stopped. Narrow it, or raise the timeout."
            )
        return StorageError(
            f"The query engine stopped with status {status}. An expression of many thousands of operators can do "
            "that. If simple queries fail too, run: lexent reindex"
        )


def _stop(workers: list[Worker]) -> None:
    for worker in workers:
        with suppress(OSError), worker:
            worker.kill()
