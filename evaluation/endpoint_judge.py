"""A judge that asks a chat model behind an OpenAI-compatible endpoint, which the user names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import urlsplit

import msgspec
import urllib3

from ..errors import InputError, JudgeError
from .judging import Pair
from .tasks import APPLICATIONS

INSTRUCTION = (
    f"You are given a text and a phrase. {APPLICATIONS.guide} Otherwise answer no. Reply with one word."
)
MAX_REPLY_BYTES = 1_000_000
MAX_WORKERS = 64

_REASONING = re.compile(r".*</think>", re.DOTALL)
_VERDICT = re.compile(r"\W*(?:answer\W*)?(yes|no)\b", re.IGNORECASE)


@dataclass(frozen=True)
class EndpointJudge:
    """Sends each question to `url`'s `/chat/completions`, and to no other address.

    Attributes:
        timeout: Seconds to wait for a connection, and for each part of a reply.
        retries: Further tries, with growing pauses, after a timeout, a dropped connection, a 429 or a 5xx.
        workers: Requests in flight at once.
    """

    url: str
    model: str
    api_key: str | None = field(default=None, repr=False)
    timeout: float = 60
    retries: int = 4
    workers: int = 4
    threshold: float = field(default=0.5, init=False)

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.username is not None:
            raise InputError(
                "--api-url takes an address such as http://localhost:8080/v1, with no password in it. "
                "Put a key in the environment variable LEXENT_JUDGE_API_KEY."
            )
        if self.api_key and not (self.api_key.isascii() and self.api_key.isprintable()):
            raise InputError("The API key has a line break or another character that a header cannot hold.")
        if not self.timeout > 0 or self.retries < 0 or not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(
                f"--timeout must be positive, --retries 0 or more, and --workers 1 to {MAX_WORKERS}."
            )

    @property
    def name(self) -> str:
        """The model and its host."""
        return f"{self.model} at {urlsplit(self.url).hostname}"

    def scores(self, pairs: Sequence[Pair]) -> Iterator[Mapping[Pair, float]]:
        """1 for a yes and 0 for a no. After a failure, the replies already on their way are still given."""
        retry = urllib3.Retry(
            self.retries,
            redirect=False,
            allowed_methods=None,
            status_forcelist=(408, 429, 500, 502, 503, 504),
            backoff_factor=0.5,
            raise_on_status=False,
            retry_after_max=120,
        )
        waiting = iter(pairs)
        failure: BaseException | None = None
        with (
            urllib3.PoolManager(maxsize=self.workers, retries=retry, timeout=self.timeout) as http,
            ThreadPoolExecutor(self.workers) as threads,
        ):
            running = {threads.submit(self._ask, http, pair): pair for pair in islice(waiting, self.workers)}
            while running:
                reply = next(as_completed(running))
                pair = running.pop(reply)
                failure = failure or reply.exception()
                if not reply.exception():
                    yield {pair: reply.result()}
                if not failure and (following := next(waiting, None)):
                    running[threads.submit(self._ask, http, following)] = following
        if failure:
            raise failure

    def _ask(self, http: urllib3.PoolManager, pair: Pair) -> float:
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        messages = [
            {"role": "system", "content": INSTRUCTION},
            {"role": "user", "content": f"Text: {pair[0]}\nPhrase: {pair[1]}"},
        ]
        try:
            response = http.request(
                "POST",
                parts._replace(path=path).geturl(),
                json={"model": self.model, "messages": messages, "temperature": 0},
                headers={"Authorization": f"Bearer {self.api_key}"} if self.api_key else {},
                redirect=False,
                preload_content=False,
            )
            body = response.read(MAX_REPLY_BYTES)
        except urllib3.exceptions.HTTPError as error:
            cause = getattr(error, "reason", None) or error
            raise self._failed(f"did not answer ({cause}). Check the address, or raise --timeout") from error
        if response.status != 200:
            remedy = "LEXENT_JUDGE_API_KEY" if response.status in (401, 403) else "--api-url and --model"
            raise self._failed(f"answered {response.status}: {self._excerpt(body)}. Check {remedy}")
        try:
            content = msgspec.json.decode(body)["choices"][0]["message"]["content"]
            verdict = _VERDICT.match(
                _REASONING.sub("", content, count=1) if "</think>" in content else content
            )
        except (ValueError, LookupError, TypeError):
            raise self._failed(
                f"did not send a chat completion: {self._excerpt(body)}. Check --api-url"
            ) from None
        if not verdict:
            raise self._failed(f"said {self._excerpt(content.encode())}, not yes or no. Try another --model")
        return float(verdict[1].lower() == "yes")

    def _excerpt(self, body: bytes) -> str:
        text = body.decode(errors="replace")
        return repr((text.replace(self.api_key, "…") if self.api_key else text)[:200])

    def _failed(self, problem: str) -> JudgeError:
        return JudgeError(
            f"The judge {self.name} {problem}. Its answers so far are saved: run again to go on."
        )
