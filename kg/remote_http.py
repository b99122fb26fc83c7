"""One request to a SPARQL endpoint: credentials, a deadline, retries, and errors that name their cause."""

import os
import time
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPResponse
from typing import Self
from urllib import request
from urllib.error import HTTPError
from urllib.parse import urlsplit

import msgspec
from SPARQLWrapper import INSERT, JSON, POST, SELECT, SPARQLWrapper

from ..errors import EndpointError, InputError, LexentError, QueryTimeoutError
from .sparql_results import MAX_TIMEOUT
from .store import Results, decode_results

MAX_REPLY_BYTES = 1 << 30
MAX_RETRIES = 10

# Virtuoso gives 500 for a deadlock between two queries, and this SQL state once it has got past one itself.
_PASSING = (408, 429, 500, 502, 503)
_SUCCESS = "00000"
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 30.0
_CREDENTIALS = "LEXENT_ENDPOINT_USER and LEXENT_ENDPOINT_PASSWORD, or LEXENT_ENDPOINT_TOKEN"


class _Wrapper(SPARQLWrapper):
    """Sends through a given opener. SPARQLWrapper's is the process's own, and redirects credentials anywhere."""

    def _parseQueryType(self, query: str) -> str:
        # The inherited guess takes a query for an update if a comment holds a word such as "add".
        return SELECT

    def send(self, opener: request.OpenerDirector, seconds: float) -> HTTPResponse:
        response: HTTPResponse = opener.open(self._createRequest(), timeout=seconds)
        return response


def _setting(name: str, default: float) -> float:
    try:
        return float(os.environ.get(name) or default)
    except ValueError:
        raise InputError(f"{name} must be a number, not {os.environ[name]!r}.") from None


@dataclass(frozen=True)
class Endpoint:
    """An address that speaks the SPARQL 1.1 Protocol.

    Attributes:
        timeout: Seconds that one of lexent's own requests may take.
        retries: Further tries, with growing pauses, after a dropped connection or a busy server.
    """

    url: str
    user: str = ""
    password: str = field(default="", repr=False)
    token: str = field(default="", repr=False)
    timeout: float = 60.0
    retries: int = 3

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if valid and parts.username is not None:
            raise InputError(f"Keep credentials out of an endpoint's address. Set {_CREDENTIALS}.")
        if not (valid and self.url.isascii() and self.url.isprintable()) or " " in self.url:
            raise InputError("An endpoint is an address such as http://localhost:8890/sparql.")
        if not (self.token.isascii() and self.token.isprintable()):
            raise InputError("LEXENT_ENDPOINT_TOKEN has a character that a header cannot hold.")
        if not (0 < self.timeout <= MAX_TIMEOUT and 0 <= self.retries <= MAX_RETRIES):
            raise InputError(
                "LEXENT_ENDPOINT_TIMEOUT takes seconds above 0 and up to a week, "
                f"and LEXENT_ENDPOINT_RETRIES a number from 0 to {MAX_RETRIES}."
            )

    @classmethod
    def at(cls, url: str) -> Self:
        """The endpoint at `url`, with the credentials and limits that the environment gives."""
        user, password, token = (
            os.environ.get(f"LEXENT_ENDPOINT_{name}", "") for name in ("USER", "PASSWORD", "TOKEN")
        )
        timeout = _setting("LEXENT_ENDPOINT_TIMEOUT", cls.timeout)
        retries = _setting("LEXENT_ENDPOINT_RETRIES", cls.retries)
        return cls(url, user, password, token, timeout, int(retries) if retries % 1 == 0 else -1)

    def select(self, query: str, dataset: dict[str, list[str]], deadline: float | None = None) -> Results:
        """What the endpoint gives for a SELECT query, which may not be all. `dataset` has protocol parameters."""
        wrapper = self._wrapper(query)
        wrapper.parameters = dict(dataset)
        body = self._send(wrapper, deadline)
        try:
            results = decode_results(body)
        except (msgspec.DecodeError, UnicodeDecodeError):
            results = Results()
        if not results.head.vars:
            raise EndpointError(
                f"{self.url} did not answer with SPARQL results. Check that it is the address for queries."
            )
        return results

    def update(self, update: str) -> None:
        """Run an update, which must be safe to repeat."""
        wrapper = self._wrapper(update)
        wrapper.queryType = INSERT
        self._send(wrapper, None)

    def _wrapper(self, text: str) -> _Wrapper:
        wrapper = _Wrapper(self.url, returnFormat=JSON, agent="lexent")
        wrapper.setMethod(POST)
        wrapper.setOnlyConneg(True)
        wrapper.setQuery(text)
        if self.token:
            wrapper.addCustomHttpHeader("Authorization", f"Bearer {self.token}")
        return wrapper

    def _opener(self) -> request.OpenerDirector:
        passwords = request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, self.url, self.user, self.password)
        schemes = (request.HTTPDigestAuthHandler, request.HTTPBasicAuthHandler) if self.user else ()
        # There is no handler for redirects, so that credentials and queries go to the named address alone.
        handlers = [
            request.ProxyHandler(),
            request.HTTPSHandler() if self.url.lower().startswith("https") else request.HTTPHandler(),
            request.HTTPDefaultErrorHandler(),
            request.HTTPErrorProcessor(),
            *(scheme(passwords) for scheme in schemes),
        ]
        opener = request.OpenerDirector()
        for handler in handlers:
            opener.add_handler(handler)
        return opener

    def _send(self, wrapper: _Wrapper, deadline: float | None) -> bytes:
        limit = "its time limit" if deadline else f"{self.timeout:g} s (LEXENT_ENDPOINT_TIMEOUT)"
        deadline = deadline or time.monotonic() + self.timeout
        failure: LexentError
        for attempt in range(self.retries + 1):
            pause = _FIRST_PAUSE * 2**attempt
            try:
                with wrapper.send(self._opener(), _left(deadline)) as response:
                    return self._whole(response, deadline)
            except HTTPError as error:
                with error:
                    failure = self._refusal(error)
                if error.code not in _PASSING:
                    break
                asked = error.headers.get("Retry-After", "")
                pause = float(asked) if asked.isdecimal() else pause
            except (OSError, HTTPException) as error:
                reason = getattr(error, "reason", error)
                if isinstance(reason, TimeoutError):
                    raise QueryTimeoutError(f"A query to {self.url} ran past {limit}.") from None
                failure = EndpointError(
                    f"{self.url} cannot be reached: {reason}. Check the address, and that the server is running."
                )
            except ValueError as error:
                # urllib's way to say that the server asks for a scheme other than Basic or Digest.
                raise EndpointError(f"{self.url} cannot be used: {error}. Set {_CREDENTIALS}.") from None
            if attempt == self.retries or time.monotonic() + min(pause, _LONGEST_PAUSE) > deadline:
                break
            time.sleep(min(pause, _LONGEST_PAUSE))
        raise failure

    def _whole(self, response: HTTPResponse, deadline: float) -> bytes:
        # Virtuoso marks what it found before its own time limit, and sends it with a status of success.
        if response.status == 206 or response.headers.get("X-SQL-State", _SUCCESS) != _SUCCESS:
            raise EndpointError(
                f"{self.url} stopped the query early and gave only part of the result. "
                "Narrow the query, or raise the server's time limit."
            )
        body = bytearray()
        while piece := response.read1(1 << 20):
            body += piece
            _left(deadline)
            if len(body) > MAX_REPLY_BYTES:
                raise EndpointError(f"{self.url} sent more than the limit of {MAX_REPLY_BYTES >> 30} GB.")
        if response.length:
            raise ConnectionError("the reply broke off")
        return bytes(body)

    def _refusal(self, error: HTTPError) -> LexentError:
        if error.code in (401, 403):
            problem = "Check" if self.user or self.token else "Set"
            return EndpointError(
                f"{self.url} refused access (status {error.code}). {problem} {_CREDENTIALS}."
            )
        if target := error.headers.get("Location"):
            return EndpointError(f"{self.url} redirects to {target}. Name that address, if you trust it.")
        try:
            said = (
                "" if "html" in error.headers.get_content_type() else error.read(500).decode(errors="replace")
            )
        except (OSError, HTTPException):
            said = ""
        first_paragraph = " ".join(said.strip().partition("\n\n")[0].split())
        kind = QueryTimeoutError if error.code == 504 else EndpointError
        remedy = (
            " (Is this the SPARQL address? It often ends in /sparql.)" if error.code in (404, 405) else ""
        )
        return kind(
            f"{self.url} answered with status {error.code}: {first_paragraph or error.reason}{remedy}"
        )


def _left(deadline: float) -> float:
    if (seconds := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds
