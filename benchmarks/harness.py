"""What the benchmarks share: their arguments, timing of calls and of whole processes, and the printed table."""

import argparse
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

from lexent.api.workspace import default_home
from lexent.cli.common import Format, emit

LEXENT = [sys.executable, "-m", "lexent"]


class Process(NamedTuple):
    """A finished command. `megabytes` is the peak resident memory of it and its children together."""

    seconds: float
    megabytes: int
    out: str


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser that has `--home` already."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--home", type=Path, default=default_home(), help="the workspace")
    return parser


def timed(call: Callable[[], object], repeat: int = 5) -> float:
    """The median seconds that a call takes."""
    seconds = []
    for _ in range(repeat):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def run(command: Sequence[object], repeat: int = 1) -> Process:
    """Run a command that must succeed, and return the run with the median time."""
    return sorted(_run([str(part) for part in command]) for _ in range(repeat))[repeat // 2]


def _run(command: list[str]) -> Process:
    with TemporaryFile() as out, TemporaryFile() as err:
        process = subprocess.Popen(command, stdout=out, stderr=err, stdin=subprocess.DEVNULL)
        seconds, megabytes = watched(process.wait, process.pid)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{err.read().decode()}")
        return Process(seconds, megabytes, out.read().decode())


def watched(call: Callable[[], object], pid: int | None = None) -> tuple[float, int]:
    """The seconds that a call takes, and the peak megabytes meanwhile of a process and its children."""
    process, done, peak = psutil.Process(pid), threading.Event(), 0

    def watch() -> None:
        nonlocal peak
        family, looked = [], time.perf_counter()
        while True:
            with suppress(psutil.Error):
                # Finding children reads the whole process table, which would slow a short command.
                if time.perf_counter() - looked > 0.5:
                    family, looked = process.children(recursive=True), time.perf_counter()
                peak = max(peak, sum(member.memory_info().rss for member in [process, *family]))
            if done.wait(0.02 if family or time.perf_counter() - start > 0.5 else 0.005):
                return

    start = time.perf_counter()
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        start = time.perf_counter()
        call()
        seconds = time.perf_counter() - start
    finally:
        done.set()
        watcher.join()
    return seconds, peak // 10**6


class Server:
    """A server's process, on a free port of loopback."""

    def __init__(self, command: list[object], stack: ExitStack) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        quiet, words = (
            subprocess.DEVNULL,
            [*map(str, command), "--host", "127.0.0.1", "--port", str(self.port)],
        )
        self.process = stack.enter_context(subprocess.Popen(words, stdout=quiet, stderr=quiet))
        stack.callback(self.process.terminate)

    def wait(self) -> None:
        while self.process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.1)
        raise SystemExit(f"{self.process.args} did not start.")

    def cpu(self) -> float:
        """The seconds that it and its workers have used."""
        own = psutil.Process(self.process.pid)
        total = sum(own.cpu_times()[:4])
        for child in own.children():
            with suppress(psutil.Error):
                total += sum(child.cpu_times()[:2])
        return total


def show(rows: Sequence[Mapping[str, object]]) -> None:
    """Print rows as a table."""
    emit(rows, Format.table)
