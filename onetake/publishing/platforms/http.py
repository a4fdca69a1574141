"""HTTP for every platform. A request is sent once, and its address stays out of errors and logs.

Client libraries may build and sign requests, but their own transports retry: httplib2 resends a
POST whose reply is lost, and google-auth sleeps and retries when it refreshes a token.
"""

import logging
import ssl
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

import requests
from urllib3.exceptions import ConnectTimeoutError, MaxRetryError, ProxyError, SSLError

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import OutcomeUnknown

Json = dict[str, Any]

_LONGEST_WAIT = timedelta(days=1)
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
        # With no `auth`, a default entry in ~/.netrc would replace the Authorization header.
        self.auth = lambda request: request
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
        # Raised outside `except`, so that `__context__` does not keep the error with the URL.
        if never_opened:
            raise TransientError(f"{self._service} could not be reached ({kind}).")
        raise self.in_doubt(f"{self._service} gave no complete reply ({kind}).")

    def in_doubt(self, message: str) -> OnetakeError:
        """The error for a request that may have taken effect."""
        return TransientError(message) if self._repeatable else OutcomeUnknown(message)


def wait_of(seconds: Any) -> timedelta | None:
    """The wait that a reply asks for, up to a day. None if `seconds` is not a number."""
    try:
        return min(timedelta(seconds=max(float(seconds), 0)), _LONGEST_WAIT)
    except (TypeError, ValueError, OverflowError):
        return None


def json_object(reply: requests.Response) -> Json:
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
