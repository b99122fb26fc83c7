"""Shards on local processes and on a real Dask cluster on loopback."""

import json
import math
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from itertools import count, islice

import numpy as np
import psutil
import pytest

import lexent
from lexent import WorkerError
from lexent.storage import is_running
from lexent.text import counts, indexing, parallel, parse_store
from lexent.text.parallel import Workers, batches, map_shards

TWO = Workers(jobs=2)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def test_batches():
    assert list(batches(["ab", "c", "defg", "h"], 3, len)) == [["ab", "c"], ["defg"], ["h"]]


def test_results_are_in_order_and_an_endless_input_is_read_only_a_little_ahead():
    shards = count()
    with closing(map_shards(math.factorial, shards, TWO)) as results:
        assert list(islice(results, 6)) == [1, 1, 2, 6, 24, 120]
    assert next(shards) <= 6 + 4


def test_no_shards():
    assert list(map_shards(abs, [], TWO)) == []


def test_failures():
    with pytest.raises(ValueError, match="factorial"):
        list(map_shards(math.factorial, [1, -1], TWO))
    with pytest.raises(WorkerError, match="--jobs"):
        list(map_shards(os._exit, [1, 1], TWO))


def test_a_script_needs_no_main_guard_and_its_workers_end_when_it_is_killed(tmp_path):
    (tmp_path / "script.py").write_text(
        "import time\n"
        "from lexent.text.parallel import Workers, map_shards\n"
        "print('started', flush=True)\n"
        "for result in map_shards(lambda seconds: time.sleep(seconds) or 'done', [0, 99, 99], Workers(2)):\n"
        "    print(result, flush=True)\n"
    )
    with subprocess.Popen(
        [sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE, text=True
    ) as script:
        printed = [script.stdout.readline() for _ in range(2)]
        workers = psutil.Process(script.pid).children(recursive=True)
        script.kill()
    assert printed == ["started\n", "done\n"]
    assert len(workers) >= 2
    wait_for(lambda: not any(is_running(worker.pid) for worker in workers))


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler, its process, and those of its two workers."""
    from distributed import Client

    processes = []

    def start(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *map(str, arguments), *local]
        processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))

    try:
        file = tmp_path / "scheduler.json"
        start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path)
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes[0], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


class KillMidway(lexent.Progress):
    """Kills a process when the third shard comes back."""

    def __init__(self, victim):
        self.victim, self.shards = victim, 0

    @contextmanager
    def task(self, *arguments, **options):
        def advance(done):
            self.shards += 1
            if self.shards == 3:
                self.victim.kill()

        yield advance


def check_counts(corpus, address, monkeypatch):
    monkeypatch.setattr(counts, "SHARD_WORDS", 200)
    remote = counts.Counts(corpus, Workers(scheduler=address))
    phrases, first = [("dog",), ("w3",), ("dog", "swim"), ("lake",)], np.zeros(3, np.int64)
    assert len(list(counts.stretches(corpus))) == 5
    assert remote.frequencies(phrases).tolist() == [150, 3, 150, 150]
    assert remote.joint(phrases, first, np.arange(1, 4))[1].tolist() == [3, 150, 0]
    assert remote.rows(phrases, first[:1]).toarray().tolist() == [[150, 3, 150, 0]]


def check_wikifs(workspace, address, file, monkeypatch):
    monkeypatch.setattr("lexent.loaders.wikifs.SHARD_ARTICLES", 4)
    rows = [f"Orm {n}\tOrm {n} {'is a river' if n % 3 else 'froze'}.\n" for n in range(15)]
    file.write_text("".join(["title\tabstract\n", *rows]))
    local = workspace.load("wikifs", file, jobs=1)
    remote = workspace.load("wikifs", file, name="remote", scheduler=address)
    assert (remote.digest, remote.skipped, remote.size) == (local.digest, local.skipped, 10)


def test_a_cluster_gives_the_local_results_even_when_a_worker_is_killed(
    cluster, workspace, tmp_path, monkeypatch
):
    """One test, since a cluster takes seconds to start."""
    address, scheduler, workers = cluster
    file = tmp_path / "a.jsonl"
    file.write_text("".join(f'{{"text": "Lake {n} froze. Dogs swam, w{n % 70}."}}\n' for n in range(150)))
    corpora = lexent.open(tmp_path / "local").corpus
    local = corpora.add("test", file, jobs=1)
    monkeypatch.setattr(indexing, "SHARD_CHARACTERS", 500)
    monkeypatch.setattr(parse_store, "SHARD_BYTES", 1500)
    assert corpora.add("two", file, jobs=2).digest == local.digest
    assert corpora.add("cluster", file, scheduler=address).digest == local.digest
    with pytest.raises(ValueError, match="factorial"):
        list(map_shards(math.factorial, [1, -1], Workers(scheduler=address)))

    progress = KillMidway(workers[0])
    survivor = lexent.open(tmp_path / "killed", progress=progress).corpus.add("test", file, scheduler=address)
    assert progress.shards > 10
    assert workers[0].wait() != 0
    assert survivor.digest == local.digest
    assert survivor.match(["dog", "w3"]).tolist() == [7, 147, 287]
    assert list(corpora.parse("cluster", scheduler=address)) == list(corpora.parse("test", jobs=1))
    check_counts(local, address, monkeypatch)
    check_wikifs(workspace, address, tmp_path / "abstracts.tsv", monkeypatch)

    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 1)
    with pytest.raises(WorkerError, match="went away"):
        lexent.open(tmp_path / "lost", progress=KillMidway(scheduler)).corpus.add(
            "test", file, scheduler=address
        )


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(WorkerError, match="No Dask scheduler answers"):
            list(map_shards(abs, [1], Workers(scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")))


@pytest.mark.parametrize(
    "address", ["", "nonsense://127.0.0.1:1", "tls://127.0.0.1:1", "127.0.0.1", "tcp://127.0.0.1:port"]
)
def test_a_malformed_address_is_refused_before_connecting(address):
    with pytest.raises(lexent.InputError, match="not a usable scheduler address"):
        list(map_shards(abs, [1], Workers(scheduler=address)))
