"""Calls to an account's server and to the video service, and what their errors mean."""

import threading
import time
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

import requests
from pydantic import Field

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import NeedsPerson, Refused, TryLater
from onetake.model.value import Value
from onetake.publishing.platforms.bluesky.settings import BlueskySection
from onetake.publishing.platforms.errors import answered, closed_for, rate_limited, stopped
from onetake.publishing.platforms.http import Json, SingleShotSession, json_object, wait_of

UPLOAD_LIMIT_WAIT = timedelta(hours=1)

_SESSION_SECONDS = 110 * 60
"""An access token lasts two hours."""
_DEFAULT_WAIT = timedelta(minutes=5)
_SERVICE_TOKEN_SECONDS = 30 * 60
_STOPPED = ("AccountTakedown", "AccountDeactivated", "RepoTakendown", "RepoDeactivated")


class TokenRejected(TransientError):
    """The session has ended. The next attempt logs in again."""


class Session(Value):
    did: str
    handle: str
    server: str
    """The server that holds the account, which may not be the one that signed it in."""
    email_confirmed: bool
    token: str = Field(repr=False)
    expires_at: float


class BlueskyApi:
    """Keeps one session for all its threads, since Bluesky allows only 300 logins a day."""

    def __init__(self, section: BlueskySection) -> None:
        self._section = section
        self._lock = threading.Lock()
        self._session: Session | None = None
        self._no_login_until = datetime.min.replace(tzinfo=UTC)

    def session(self) -> Session:
        with self._lock:
            if self._session is None or self._session.expires_at < time.time():
                self._session = self._log_in()
            return self._session

    def as_owner(self, method: str, **options: Any) -> Json:
        session = self.session()
        try:
            return self.call(session.server, method, token=session.token, **options)
        except TokenRejected:
            with self._lock:
                if self._session is session:
                    self._session = None
            raise

    def service_token(self, host_url: str, method: str) -> str:
        """Lets the video service call one method in the account's name."""
        query = {
            "aud": f"did:web:{urlsplit(host_url).hostname}",
            "lxm": method,
            "exp": int(time.time()) + _SERVICE_TOKEN_SECONDS,
        }
        return str(self.as_owner("com.atproto.server.getServiceAuth", params=query)["token"])

    def call(
        self,
        server: str,
        method: str,
        *,
        token: str | None = None,
        repeatable: bool = True,
        allow: Collection[str | int] = (),
        **options: Any,
    ) -> Json:
        """Returns the body of a 200, or of an error whose name or status is in `allow`."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if "data" in options:
            headers["Content-Type"] = "video/mp4"
        verb = "POST" if {"json", "data"} & set(options) else "GET"
        timeout = self._section.request_timeout
        with SingleShotSession("Bluesky", timeout=timeout, repeatable=repeatable) as http:
            reply = http.request(verb, f"{server}/xrpc/{method}", headers=headers, **options)
        status, body = reply.status_code, json_object(reply)
        expected = status in allow or (status < 500 and body.get("error") in allow)
        if expected or (status == 200 and body):
            return body
        if 400 <= status < 500 and status != 408:
            raise _refusal(reply)
        raise http.in_doubt(answered("Bluesky", status))

    def _log_in(self) -> Session:
        if datetime.now(UTC) < self._no_login_until:
            raise TryLater("Bluesky's limit on logins is reached.", until=self._no_login_until)
        section = self._section
        password = section.app_password.get_secret_value().strip()
        try:
            body = self.call(
                section.base_url,
                "com.atproto.server.createSession",
                json={"identifier": section.handle, "password": password},
            )
        except TryLater as limit:
            self._no_login_until = limit.until
            raise
        except Refused as refusal:
            raise stopped(str(refusal), "Check handle and base_url") from None
        if not {"did", "handle", "accessJwt"} <= set(body):
            raise TransientError("Bluesky gave no session. Check base_url.")
        return Session(
            did=body["did"],
            handle=body["handle"],
            server=_server_of(body.get("didDoc") or {}, section.base_url),
            email_confirmed=body.get("emailConfirmed", True),
            token=body["accessJwt"],
            expires_at=time.time() + _SESSION_SECONDS,
        )


def unconfirmed_email() -> NeedsPerson:
    cause = "Bluesky takes videos only from an account with a confirmed email address."
    return stopped(cause, "Confirm it in Bluesky's settings")


def _server_of(document: Json, base_url: str) -> str:
    for service in document.get("service", ()):
        url = str(service.get("serviceEndpoint"))
        as_safe = urlsplit(url).scheme in ("https", urlsplit(base_url).scheme)
        if service.get("id", "").endswith("#atproto_pds") and as_safe:
            return url.rstrip("/")
    return base_url


def _refusal(reply: requests.Response) -> OnetakeError:
    status, body = reply.status_code, json_object(reply)
    # The video service may wrap its error in the job's status.
    body = body.get("jobStatus") or body
    name, message = str(body.get("error", "")), str(body.get("message", ""))
    said = answered("Bluesky", status, ": ".join(filter(None, (name, message))))
    if status == 429:
        reset = reply.headers.get("RateLimit-Reset", "")
        wait = wait_of(int(reset) - time.time()) if reset.isdecimal() else None
        return rate_limited("Bluesky", wait or _DEFAULT_WAIT)
    if name == "daily_vid_limit_exceeded":
        return closed_for(UPLOAD_LIMIT_WAIT, "Bluesky takes no more videos today.")
    if name in ("ExpiredToken", "InvalidToken"):
        return TokenRejected(said)
    if name == "unconfirmed_email":
        return unconfirmed_email()
    if name in _STOPPED:
        return stopped(said, "Sign in to Bluesky to restore the account")
    if status in (401, 403):
        return stopped(said, "Check handle, put a new app password in app_password")
    return Refused(said)
