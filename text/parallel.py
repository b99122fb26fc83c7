"""The one place that maps a function over shards, on local processes or on a Dask cluster."""

import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from ..errors import InputError, WorkerError, needs_extra
from ..progress import SILENT, Progress
from ..storage import is_running

S = TypeVar("S")
R = TypeVar("R")

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 300

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Workers:
    """Where shards run: on `jobs` local processes, by default one a core, or on the cluster at `scheduler`.

    On a cluster, `jobs` is how many of its threads to keep busy, by default all that it has at the start.
    """

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not 1 <= self.jobs <= 1024:
            raise InputError(f"--jobs is {self.jobs}. Give a number from 1 to 1024.")


ALL_CORES = Workers()


def map_shards(
    function: Callable[[S], R], shards: Iterable[S], workers: Workers = ALL_CORES, progress: Progress = SILENT
) -> Generator[R, None, None]:
    """Yield `function(shard)` for each shard, in order, with at most two shards a worker under way.

    `function` must be pure and picklable: a module's function, or a `functools.partial` of one. It may run
    twice, and on another machine, so a shard carries its data rather than a path, and the caller writes the
    results. Keep what is costly to load in a `functools.cache`. Aim at shards of a second's work or more and
    under 10 MB. What `function` raises is raised here. A caller that may stop early wraps the iterator in
    `contextlib.closing`, which stops the workers at once. The calling script needs no `__main__` guard.
    """
    shards = iter(shards)
    if workers.scheduler is not None:
        yield from _on_cluster(function, shards, workers, progress)
        return
    from loky import cpu_count

    head = deque(islice(shards, workers.jobs or cpu_count()))
    jobs = len(head)
    shards = chain((head.popleft() for _ in range(jobs)), shards)
    yield from _on_processes(function, shards, jobs) if jobs > 1 else map(function, shards)


def batches(items: Iterable[S], size: int, weigh: Callable[[S], int] = lambda item: 1) -> Iterator[list[S]]:
    """Cut a stream into lists that each just reach `size` in weight. The last may be lighter."""
    batch: list[S] = []
    weight = 0
    for item in items:
        batch.append(item)
        weight += weigh(item)
        if weight >= size:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def _in_order(submit: Callable[[S], Any], shards: Iterator[S], window: int) -> Iterator[Any]:
    pending: deque[Any] = deque()
    for shard in shards:
        pending.append(submit(shard))
        if len(pending) >= window:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _on_processes(function: Callable[[S], R], shards: Iterator[S], jobs: int) -> Iterator[R]:
    from loky import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, initializer=_follow_parent, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        yield from _in_order(lambda shard: pool.submit(function, shard), shards, 2 * jobs)
    except BrokenProcessPool as error:
        raise WorkerError(
            "A worker process died, most often for lack of memory. Run the command again with fewer --jobs."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while is_running(parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _on_cluster(
    function: Callable[[S], R], shards: Iterator[S], workers: Workers, progress: Progress
) -> Iterator[R]:
    with _connected(workers.scheduler or "", progress) as client:
        window = 2 * (workers.jobs or sum(client.nthreads().values()))

        def submit(shard: S) -> Any:
            # The shard travels inside its task, so that the scheduler can give it to another worker. As
            # bytes, it is not searched for task keys, and the scheduler need not have lexent installed.
            return client.submit(pickle.loads, pickle.dumps(_Call(function, shard)), pure=False)

        yield from _in_order(submit, shards, window)


@dataclass(frozen=True)
class _Call:
    """Unpickles as the result of the call."""

    function: Callable[[Any], Any]
    shard: object

    def __reduce__(self) -> tuple[Callable[[Any], Any], tuple[object]]:
        return self.function, (self.shard,)


@contextmanager
def _connected(address: str, progress: Progress) -> Iterator[Any]:
    """A client of a cluster that has a worker, with the cluster's failures turned into lexent's."""
    with needs_extra("cluster", "--scheduler"):
        import distributed
    from concurrent.futures import CancelledError

    from distributed.comm.addressing import get_address_host_port
    from distributed.comm.core import CommClosedError

    dask: Any = distributed
    try:
        if not get_address_host_port(address, strict=False)[0]:
            raise ValueError("it has no host")
        if address.startswith(("tls:", "wss:")) and not dask.Security().tls_ca_file:
            raise ValueError("TLS needs certificates in Dask's configuration")
    except ValueError as error:
        raise InputError(
            f"{address!r} is not a usable scheduler address ({error}). Give one such as tcp://127.0.0.1:8786."
        ) from None
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise WorkerError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Start one with `dask scheduler`, and give the address that it prints."
        ) from error
    with client:
        if not client.nthreads():
            progress.note(f"The cluster has no workers yet. Waiting for one: dask worker {address}")
            try:
                client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
            except TimeoutError as error:
                raise WorkerError(f"No worker joined. Start one with: dask worker {address}") from error
        try:
            yield client
        except dask.KilledWorker as error:
            raise WorkerError("One shard killed several workers in turn. Give them more memory.") from error
        except (CancelledError, CommClosedError, distributed.client.ClosedClientError) as error:
            raise WorkerError(f"The scheduler at {address} went away. Start it and try again.") from error
        except ImportError as error:
            raise WorkerError(
                f"A worker lacks {error.name}. Install the same lexent and extras on every worker."
            ) from error
