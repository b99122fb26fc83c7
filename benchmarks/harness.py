"""What the benchmarks share: their arguments, timing of calls and of whole processes, and the printed table."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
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
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=out, stderr=err, stdin=subprocess.DEVNULL)
        watched, family, looked = psutil.Process(process.pid), [], start
        while process.poll() is None:
            with suppress(psutil.Error):
                # Finding children reads the whole process table, which would slow a short command.
                if time.perf_counter() - looked > 0.5:
                    family, looked = watched.children(recursive=True), time.perf_counter()
                peak = max(peak, sum(member.memory_info().rss for member in [watched, *family]))
            time.sleep(0.002 if time.perf_counter() - start < 2 else 0.02)
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} failed:\n{err.read().decode()}")
        return Process(seconds, peak // 10**6, out.read().decode())


def show(rows: Sequence[Mapping[str, object]]) -> None:
    """Print rows as a table."""
    emit(rows, Format.table)
