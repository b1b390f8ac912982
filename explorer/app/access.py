"""Access control: the origins that may connect, and the tokens that let a client open the server's files by path."""

import secrets
from collections.abc import Sequence
from functools import cache
from urllib.parse import urlsplit

from engine.core.errors import InputError

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
TOKEN_BYTE_COUNT = 24
HTTP_PORT = 80
HTTPS_PORT = 443

_launch_tokens: list[str] = []


@cache
def get_token() -> str:
    """It is valid for the lifetime of the process."""
    return secrets.token_urlsafe(TOKEN_BYTE_COUNT)


def create_launch_token() -> str:
    """A single-use token. The URL that opens a browser is on a command line, which other accounts can read."""
    token = secrets.token_urlsafe(TOKEN_BYTE_COUNT)
    _launch_tokens.append(token)
    return token


def redeem_token(candidate: object) -> bool:
    """Return whether `candidate` is valid. A launch token is invalidated."""
    for token in (get_token(), *_launch_tokens):
        if secrets.compare_digest(str(candidate).encode(errors="replace"), token.encode()):
            if token in _launch_tokens:
                _launch_tokens.remove(token)
            return True
    return False


@cache
def print_token_once() -> None:
    """For a server that prints no URL with the token, such as `panel serve`."""
    print(f"To open files by their paths, add ?token={get_token()} to the address.", flush=True)


def list_allowed_origins(address: str, hosts: Sequence[str]) -> list[str]:
    """As NAME:PORT. A name without a port is allowed on any, since tunnels and proxies change the port."""
    local_origins = [f"{name}:*" for name in (*LOOPBACK_NAMES, format_host(address))]
    return [*local_origins, *map(_parse_origin, hosts)]


def format_host(name: str) -> str:
    """Enclose an IPv6 address in brackets."""
    return f"[{name}]" if ":" in name else name


def _parse_origin(host: str) -> str:
    message = f"`host` must be NAME or NAME:PORT, not {host!r}."
    try:
        parts = urlsplit(host if "://" in host else f"//{host}")
        port = parts.port
    except ValueError as error:
        raise InputError(message) from error
    if not parts.hostname:
        raise InputError(message)
    # A browser omits the default port from its origin, and Bokeh then assumes that of HTTP.
    if port == HTTPS_PORT:
        port = HTTP_PORT
    return f"{format_host(parts.hostname)}:{'*' if port is None else port}"
