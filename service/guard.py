"""Who may ask: the checks of Host, Origin and token, and the headers that confine a browser."""

import hmac
import re
import socket
from base64 import b64decode

from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .settings import Settings, address, is_loopback

HEALTH = "/health"

_HOST = re.compile(r"([a-z0-9._-]+|\[[0-9a-f:.]+\])(?::[0-9]{1,5})?")
_POLICY = b"content-security-policy"
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]
_OWN_FILES_ONLY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)


class Guard:
    """Refuses requests that another site's page makes through a user's browser, and those without the token."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._token = app, settings.token.encode()
        self._public = not is_loopback(settings.host)
        own = (settings.host, socket.gethostname()) if self._public else (settings.host,)
        self._hosts = {host.lower() for host in (*own, *settings.hosts)}
        self._origins = {origin.lower() for origin in settings.origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = message["headers"] = [*message["headers"], *_HEADERS]
                if all(name != _POLICY for name, _ in headers):
                    headers.append((_POLICY, _OWN_FILES_ONLY))
            await send(message)

        return await (self._refusal(scope) or self._app)(scope, receive, send_confined)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if not self._is_own(host):
            return PlainTextResponse("This service has another name. To add one, use --allow-host.\n", 400)
        if origin not in self._origins and _is_foreign(scope["path"], headers, host, origin):
            return PlainTextResponse("Another site may not call this service. See --allow-origin.\n", 403)
        # A browser asks what it may send before it sends a token.
        exempt = scope["path"] == HEALTH or (scope["method"] == "OPTIONS" and origin in self._origins)
        if self._token and not exempt and not hmac.compare_digest(_offered(headers), self._token):
            return PlainTextResponse(
                "Send the token as 'Authorization: Bearer TOKEN', or as the password of any user.\n",
                401,
                {"WWW-Authenticate": 'Basic realm="lexent"'},
            )
        return None

    def _is_own(self, host: str) -> bool:
        """A stranger can point a name of theirs at this machine, and so get past the browser. An address is safe."""
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match[1]
        return name in self._hosts or is_loopback(name) or (self._public and address(name) is not None)


def _is_foreign(path: str, headers: dict[str, str], host: str, origin: str) -> bool:
    if origin:
        return origin not in (f"http://{host}", f"https://{host}")
    # An image or a link sends no Origin. A link may lead to a page, and may not run a query.
    if headers.get("sec-fetch-site", "none") in ("none", "same-origin"):
        return False
    return headers.get("sec-fetch-dest") != "document" or path.startswith(("/sparql", "/api/"))


def _offered(headers: dict[str, str]) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        try:
            return b64decode(value).partition(b":")[2]
        except ValueError:
            return b""
    return value.strip().encode() if scheme.lower() == "bearer" else b""
