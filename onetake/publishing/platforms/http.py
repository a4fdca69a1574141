"""HTTP for requests that must go at most once, with a secret in their address or headers."""

import logging
import ssl
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

import requests
from urllib3.exceptions import ConnectTimeoutError, MaxRetryError, ProxyError, SSLError

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import OutcomeUnknown

_sending: ContextVar[bool] = ContextVar("sending", default=False)

# These log whole URLs and OAuth parameters. They stay silent during our requests, and only then.
for _name in (
    "urllib3.connection",
    "urllib3.connectionpool",
    "oauthlib.oauth1.rfc5849",
    "requests_oauthlib.oauth1_auth",
):
    logging.getLogger(_name).addFilter(lambda record: not _sending.get())


class SingleShotSession(requests.Session):
    """Sends each request once: with a timeout, and with no retry or redirect.

    Open a new one for an irreversible request. On a connection left over from earlier, a request
    that never arrived cannot be told from one whose reply was lost.
    """

    def __init__(self, service: str, *, timeout: timedelta, repeatable: bool) -> None:
        super().__init__()
        self._service = service
        self._timeout = timeout
        self._repeatable = repeatable

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        options |= {"timeout": self._timeout.total_seconds(), "allow_redirects": False}
        token = _sending.set(True)
        try:
            return super().request(method, url, **options)
        except requests.RequestException as error:
            kind, never_opened = type(error).__name__, _never_opened(error)
        finally:
            _sending.reset(token)
        # Raised out here, so that not even `__context__` holds the error that quotes the URL.
        if never_opened:
            raise TransientError(f"{self._service} could not be reached ({kind}).")
        raise self.in_doubt(f"{self._service} gave no complete reply ({kind}).")

    def in_doubt(self, message: str) -> OnetakeError:
        """The error for a request that may have taken effect."""
        return TransientError(message) if self._repeatable else OutcomeUnknown(message)


def json_object(reply: requests.Response) -> dict[str, Any]:
    """The reply's JSON object, which is empty if the body is anything else."""
    try:
        body = reply.json()
    except requests.JSONDecodeError:
        return {}
    return body if isinstance(body, dict) else {}


def _never_opened(error: requests.RequestException) -> bool:
    cause = error.args[0] if error.args else None
    if isinstance(cause, MaxRetryError):
        cause = cause.reason
    if isinstance(cause, ProxyError):
        cause = cause.original_error
    if isinstance(cause, SSLError):
        cause = cause.args[0]
    # To urllib3, a refused connection and an unknown host are kinds of ConnectTimeoutError.
    return isinstance(cause, ConnectTimeoutError | ssl.SSLCertVerificationError)
