"""Progress on stderr: bars on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..progress import Progress
from .common import note

if TYPE_CHECKING:
    import rich.progress

_SECONDS_BETWEEN_LINES = 10


def _amount(done: int, total: int | None, unit: str) -> str:
    if unit in ("B", "bytes"):
        done, total, unit = done // 10**6, total and total // 10**6, "MB"
    return f"{done:,}{f' of {total:,}' if total else ''} {unit}".rstrip() if done or total else ""


class TerminalProgress(Progress):
    """Shows notes and tasks to the person at the command line."""

    def __init__(self) -> None:
        self._bars: rich.progress.Progress | None = None

    def note(self, message: str) -> None:
        note(message)

    @contextmanager
    def task(
        self, description: str, total: int | None = None, unit: str = ""
    ) -> Iterator[Callable[[int], None]]:
        done = 0
        with (self._bar if sys.stderr.isatty() else self._lines)(description, total) as show:

            def advance(units: int) -> None:
                nonlocal done
                done += units
                show(done, _amount(done, total, unit))

            yield advance

    @contextmanager
    def _lines(self, description: str, total: int | None) -> Iterator[Callable[[int, str], None]]:
        due = time.monotonic() + 2

        def show(done: int, amount: str) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + _SECONDS_BETWEEN_LINES
                note(f"{description}: {amount}")

        yield show

    @contextmanager
    def _bar(self, description: str, total: int | None) -> Iterator[Callable[[int, str], None]]:
        from rich import console, progress

        if self._bars is None:
            self._bars = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TextColumn("{task.fields[amount]}", markup=False),
                progress.TimeElapsedColumn(),
                progress.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bars.start()
        bars = self._bars
        task = bars.add_task(description, total=total, amount="")
        try:
            yield lambda done, amount: bars.update(task, completed=done, amount=amount)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()
                self._bars = None
