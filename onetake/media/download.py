"""HTTP downloads with limits on size and time, and no retries."""

import time
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit

from onetake.media.files import MEGABYTE
from onetake.model.errors import PermanentError, TransientError

SILENCE_SECONDS = 20
_TOTAL_SECONDS = 180


class HttpRefusal(PermanentError):
    def __init__(self, message: str, *, status: int) -> None:
        super().__init__(message)
        self.status = status


class RateLimited(TransientError):
    pass


def host_of(url: str) -> str:
    """The only part of a URL that messages show: the rest may hold a key."""
    return urlsplit(url).hostname or "the server"


def stream(
    url: str,
    *,
    limit: int,
    headers: Mapping[str, str] | None = None,
    silence: float = SILENCE_SECONDS,
) -> Iterator[bytes]:
    import requests  # Slow to load, and the configuration imports this module.

    host = host_of(url)
    deadline = time.monotonic() + _TOTAL_SECONDS
    # A header may hold a key, which must not follow a redirect to another host.
    sent = {"User-Agent": "onetake", **(headers or {})}
    try:
        with requests.get(
            url, headers=sent, stream=True, timeout=silence, allow_redirects=not headers
        ) as reply:
            status = reply.status_code
            if status == 429:
                raise RateLimited(f"{host} answered 429.")
            if status == 408 or status >= 500:
                raise TransientError(f"{host} answered {status}.")
            if status != 200:
                raise HttpRefusal(
                    f"{host} answered {status}. Check the address and any key.", status=status
                )
            size = 0
            for chunk in reply.iter_content(64 * 1024):
                size += len(chunk)
                if size > limit:
                    raise PermanentError(f"{host} sent over the limit of {limit / MEGABYTE:g} MB.")
                if time.monotonic() > deadline:
                    raise TransientError(f"{host} took over {_TOTAL_SECONDS} seconds.")
                yield chunk
    except requests.RequestException as error:
        raise TransientError(f"{host} could not be read ({type(error).__name__}).") from None


def fetch(
    url: str,
    *,
    limit: int,
    headers: Mapping[str, str] | None = None,
    silence: float = SILENCE_SECONDS,
) -> bytes:
    return b"".join(stream(url, limit=limit, headers=headers, silence=silence))
