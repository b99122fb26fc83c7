"""The errors that lexent raises on purpose. Each message names the cause and the remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike


class LexentError(Exception):
    """The base of every error that lexent raises on purpose."""


class InputError(LexentError, ValueError):
    """A file, query or argument that lexent cannot accept."""

    @classmethod
    def at(cls, path: str | PathLike[str], line: int | None, problem: str) -> "InputError":
        """A problem at a place in a user's file."""
        return cls(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")

    @classmethod
    def unknown(cls, kind: str, given: str, choices: Iterable[str]) -> "InputError":
        """A value that is not one of a fixed set."""
        return cls(f"Unknown {kind} {given!r}. Choose from: {', '.join(choices)}.")


class NotFoundError(LexentError, LookupError):
    """A resource, corpus or study that the workspace does not hold."""


class DownloadError(LexentError):
    """Public data or a model could not be fetched."""


class StorageError(LexentError):
    """The workspace cannot be read or written: it is busy, full, damaged or from a later release."""


class QueryTimeoutError(LexentError, TimeoutError):
    """A query ran past its time limit and was stopped."""


class BusyError(LexentError):
    """Too many long queries are running at once. The same request may succeed later."""


class EndpointError(LexentError):
    """A remote graph could not be reached, refused a request, or could not give a whole result."""


class JudgeError(LexentError):
    """A remote model judge could not be reached, or gave no usable answer."""


class WorkerError(LexentError):
    """The processes or the cluster that did the work failed, rather than the work itself."""


class MissingExtraError(LexentError):
    """An optional part of lexent is not installed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, so that its absence names the install command."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs the '{extra}' extra ({error.name} is not installed). "
            f'In a checkout of lexent, run: pip install ".[{extra}]"'
        ) from error
