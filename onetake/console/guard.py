"""The console's access control and security headers."""

import base64
import secrets
import time
from collections import deque
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onetake.config.console import ConsoleSection, is_loopback

MAX_BODY_BYTES = 64 * 1024
MAX_UPLOAD_BYTES = 4 * 1024**3
GUESSES_A_MINUTE = 20

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "font-src 'self'; media-src 'self'; connect-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With `no-referrer`, browsers send `Origin: null` from our own forms.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
"""How their names begin."""


class Guard:
    def __init__(self, app: ASGIApp, section: ConsoleSection) -> None:
        self._app = app
        self._section = section
        self._public = urlsplit(section.public_url or "")
        self._wrong_guesses: deque[tuple[str, float]] = deque(maxlen=1000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, password = Headers(scope=scope), self._section.password
        host = _host_name(headers.get("host", ""))
        if not password:
            if not is_loopback(host) or _is_proxied(scope, headers):
                return _refuse(403, "To open the console from elsewhere, set console.password.")
        elif not self._is_ours(host):
            return _refuse(403, "To open the console under this name, set console.public_url.")
        if scope["method"] not in ("GET", "HEAD"):
            if self._is_cross_site(headers):
                return _refuse(403, "Another site may not act on this console.")
            if "transfer-encoding" in headers:
                return _refuse(411, "Send a Content-Length.")
            # Only an upload is a PUT, and it is never held in memory.
            limit = MAX_UPLOAD_BYTES if scope["method"] == "PUT" else MAX_BODY_BYTES
            if int(headers.get("content-length", 0)) > limit:
                return _refuse(413, f"A request may hold up to {limit} bytes.")
        if password and scope["path"] != "/healthz":
            return self._challenge(scope["client"][0], headers, password.get_secret_value())
        return None

    def _is_ours(self, host: str) -> bool:
        if is_loopback(host) or host in (self._public.hostname, self._section.host.lower()):
            return True
        if is_loopback(self._section.host):
            return False
        # DNS rebinding needs a public name, so IP addresses and names without a dot are safe.
        with suppress(ValueError):
            return bool(ip_address(host))
        return bool(host) and "." not in host

    def _is_cross_site(self, headers: Headers) -> bool:
        """Browsers say where a request comes from. Scripts do not, and are allowed."""
        if site := headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        ours = (f"http://{headers['host']}", f"{self._public.scheme}://{self._public.netloc}")
        return "origin" in headers and headers["origin"] not in ours

    def _challenge(self, client: str, headers: Headers, password: str) -> Response | None:
        now = time.monotonic()
        guesses = sum(who == client and now - at < 60 for who, at in self._wrong_guesses)
        if guesses >= GUESSES_A_MINUTE:
            return _refuse(429, "Too many wrong passwords. Wait a minute.", {"Retry-After": "60"})
        if given := headers.get("authorization"):
            if secrets.compare_digest(_basic_password(given), password.encode()):
                return None
            self._wrong_guesses.append((client, now))
        asking = {"WWW-Authenticate": 'Basic realm="onetake", charset="UTF-8"'}
        return _refuse(401, "Give the console's password, with any user name.", asking)


def _is_proxied(scope: Scope, headers: Headers) -> bool:
    """A proxy connects from loopback on behalf of anyone.

    nginx adds no header unless told to, but has long used HTTP/1.0, which no browser does.
    """
    has_header = any(name.startswith(_PROXY_HEADERS) for name in headers)
    return has_header or scope["http_version"] == "1.0"


def _host_name(header: str) -> str:
    try:
        return urlsplit(f"//{header}").hostname or ""
    except ValueError:
        return ""


def _basic_password(authorization: str) -> bytes:
    try:
        return base64.b64decode(authorization.partition(" ")[2]).partition(b":")[2]
    except ValueError:
        return b""


def _refuse(status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return PlainTextResponse(reason + "\n", status, headers)
