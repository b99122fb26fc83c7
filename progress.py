"""How long work reports what it is doing. The base class stays silent; the CLI draws bars."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Receives progress and remarks. Override `task` and `note` to show them."""

    @contextmanager
    def task(
        self, description: str, total: int | None = None, unit: str = ""
    ) -> Iterator[Callable[[int], None]]:
        """Span one piece of work. Call the yielded function with the number of units just done."""
        yield lambda done: None

    def note(self, message: str) -> None:
        """Tell the user something that is not a result."""

    def track(
        self, items: Iterable[T], description: str, total: int | None = None, unit: str = "", step: int = 1000
    ) -> Iterator[T]:
        """Pass `items` through as one task, reporting every `step` of them."""
        with self.task(description, total, unit) as advance:
            done = 0
            for done, item in enumerate(items, 1):
                yield item
                if done % step == 0:
                    advance(step)
            advance(done % step)


SILENT = Progress()
