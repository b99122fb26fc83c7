"""Where the service listens, whom it answers and how long it works on a request."""

import re
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address

from ..errors import InputError
from ..kg.sparql_results import MAX_TIMEOUT

MIN_TOKEN_LENGTH = 16

_NAME = r"[A-Za-z0-9._-]+"


def address(host: str) -> IPv4Address | IPv6Address | None:
    """The address that `host` spells out, or None for a name."""
    try:
        return ip_address(host.removeprefix("[").removesuffix("]"))
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    return host == "localhost" or bool((found := address(host)) and found.is_loopback)


@dataclass(frozen=True)
class Settings:
    """The options of `lexent serve`.

    Attributes:
        port: 0 takes any that is free.
        token: If set, every request but the health check must carry it.
        timeout: Seconds that a query may run.
        hosts: Further names by which clients reach the service.
        origins: Other sites whose pages may call the service.
    """

    host: str = "127.0.0.1"
    port: int = 8000
    token: str = field(default="", repr=False)
    timeout: float = 30.0
    hosts: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        make = 'One way to make one: python -c "import secrets; print(secrets.token_urlsafe())"'
        if not self.token and not is_loopback(self.host):
            raise InputError(
                f"Other machines can reach {self.host or 'every address'}, so it needs a token. "
                f"Put one in the environment variable LEXENT_TOKEN. {make}"
            )
        if self.token and not re.fullmatch(rf"[!-~]{{{MIN_TOKEN_LENGTH},}}", self.token):
            raise InputError(
                f"LEXENT_TOKEN needs at least {MIN_TOKEN_LENGTH} ASCII characters, and no spaces. {make}"
            )
        if not 0 < self.timeout <= MAX_TIMEOUT:
            raise InputError(f"--timeout takes seconds above 0 and up to a week, not {self.timeout}.")
        for host in self.hosts:
            if not (re.fullmatch(_NAME, host) or address(host)):
                raise InputError(f"--allow-host takes a name such as rules.example.org, not {host!r}.")
        for origin in self.origins:
            if not re.fullmatch(rf"https?://({_NAME}|\[[0-9a-f:]+\])(:[0-9]+)?", origin):
                raise InputError(f"--allow-origin takes a site such as https://example.org, not {origin!r}.")
