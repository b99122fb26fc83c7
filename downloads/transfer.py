"""Getting one file over HTTP."""

from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from ..errors import DownloadError
from ..progress import Progress
from .archives import CHUNK

TIMEOUT = 20
"""Seconds of silence after which a server counts as unreachable."""


class UnreachableError(DownloadError):
    """The server did not answer, so its other files are not worth asking for."""


def channel_url(channel: str) -> str:
    """The address of a conda channel, given by name or by address, ending in `/`."""
    from rattler import Channel

    return Channel(channel).base_url


def download(url: str, path: Path, max_size: int, progress: Progress) -> None:
    """Save `url` as `path`. The network fails with a `DownloadError`, and the disk with an `OSError`."""
    try:
        response = urlopen(Request(url, headers={"User-Agent": "lexent"}), timeout=TIMEOUT)
    except HTTPError as error:
        error.close()
        raise DownloadError(f"the server answered {error.code} {error.reason}") from error
    except (OSError, HTTPException, ValueError) as error:
        raise UnreachableError(
            f"no answer ({error.reason if isinstance(error, URLError) else error})"
        ) from error
    length = response.headers.get("Content-Length", "")
    size = int(length) if length.isdecimal() else None
    with response, path.open("wb") as file, progress.task(f"Downloading {path.name}", size, "B") as advance:
        while True:
            try:
                chunk = response.read(CHUNK)
            except (OSError, HTTPException) as error:
                raise DownloadError(f"the download broke off ({error})") from error
            if not chunk:
                break
            advance(file.write(chunk))
            if file.tell() > max_size:
                raise DownloadError("the file is larger than the pinned one")
        if size and file.tell() < size:
            raise DownloadError(f"the download broke off after {file.tell():,} of {size:,} bytes")
