"""Users' queries run in worker processes, since Oxigraph cannot stop a query and a process can be killed."""

import os
import subprocess
import sys
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from ..errors import InputError, QueryTimeoutError, StorageError
from .sparql_worker import MEMORY_LIMIT, OUT_OF_MEMORY, Reply, Request
from .store import Answer

Worker = subprocess.Popen[bytes]


class WorkerPool:
    """As many workers on one index as there are queries at once. They end with the pool."""

    def __init__(self, index: Path | None, langs: Sequence[str]) -> None:
        worker = f"{__package__}.sparql_worker"
        self._command = [sys.executable, "-P", "-m", worker, str(index or ""), *langs]
        self._idle: list[Worker] = []
        weakref.finalize(self, _stop, self._idle)

    def answer(self, query: str, timeout: float, table_type: str, graph_type: str) -> Answer:
        worker = self._take()
        assert worker.stdin and worker.stdout
        started = time.monotonic()
        try:
            worker.stdin.write(msgspec.json.encode(Request(query, timeout, table_type, graph_type)) + b"\n")
            worker.stdin.flush()
            reply = msgspec.json.decode(worker.stdout.readline(), type=Reply)
            body = worker.stdout.read(reply.size)
            if len(body) < reply.size:
                raise EOFError
        except (OSError, EOFError, msgspec.DecodeError):
            with suppress(subprocess.TimeoutExpired):
                worker.wait(5)
            _stop([worker])
            raise _failure(worker.returncode, time.monotonic() - started, timeout) from None
        except BaseException:
            _stop([worker])
            raise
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


def _stop(workers: list[Worker]) -> None:
    for worker in workers:
        with suppress(OSError), worker:
            worker.kill()


def _failure(status: int, seconds: float, timeout: float) -> Exception:
    if status == OUT_OF_MEMORY:
        return InputError(
            f"The query needed more than the limit of {MEMORY_LIMIT >> 30} GB of memory, and was stopped. "
            "Narrow it, or add LIMIT. To get a whole resource, use lexent export."
        )
    if seconds >= timeout:
        return QueryTimeoutError(
            f"The query ran past its limit of {timeout:g} s, and was stopped. Narrow it, or raise the timeout."
        )
    return StorageError(
        f"The query engine stopped with status {status}. If simple queries fail too, run: lexent reindex"
    )
