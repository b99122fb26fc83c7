"""Listening for requests, until the process is told to stop."""

import gc
import os
import socket
import sys
from collections.abc import Callable

import uvicorn

from ..api.workspace import Workspace
from ..errors import InputError
from ..kg.sparql_pool import memory_limit
from .app import create_app
from .settings import Settings

_GRACE_SECONDS = 2


def listen(settings: Settings) -> socket.socket:
    """A socket that accepts connections at the address of `settings`."""
    host = settings.host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, settings.port), family=family, backlog=2048)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(
            f"Cannot listen on {host}, port {settings.port}: {reason}. Choose another --port or --host."
        ) from None
    # Without this, a reply's body can wait 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(workspace: Workspace, settings: Settings, ready: Callable[[str], None], log: bool = False) -> None:
    """Serve a workspace. `ready` is given its address, and `log` prints a line for each request."""
    memory_limit()
    with listen(settings) as listener:
        # The first word that is no term would otherwise wait for the lemmatiser to load.
        workspace.entry("warming-up")
        config = uvicorn.Config(
            create_app(workspace, settings),
            log_level="info" if log else "warning",
            access_log=log,
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        config.load()
        # A lookup takes the GIL several times, and would wait 5 ms for each beside a long search.
        sys.setswitchinterval(0.001)
        gc.freeze()
        host, port = listener.getsockname()[:2]
        ready(f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}")
        uvicorn.Server(config).run([listener])
