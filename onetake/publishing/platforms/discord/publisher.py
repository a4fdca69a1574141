"""Announcements and alerts through a Discord webhook."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from urllib.parse import parse_qsl, quote, urlsplit

import requests

from onetake.model.errors import InputError, OnetakeError, TransientError
from onetake.model.publishing import (
    NeedsPerson,
    Payload,
    Publisher,
    Receipt,
    Refused,
    Ticket,
    TryLater,
)
from onetake.publishing.platforms.discord.settings import DiscordSection
from onetake.publishing.platforms.http import Json, SingleShotSession, json_object, wait_of

_USER_AGENT = f"DiscordBot (onetake, {version('onetake')})"
_MAX_CONTENT = 2000
_MAX_TITLE, _MAX_REMEDY, _MAX_LINK, _MAX_NAME = 600, 600, 400, 200
_HIDE_PREVIEWS = 4
_UNKNOWN_MESSAGE, _TOO_MANY_EDITS, _FORUM_NEEDS_THREAD = 10008, 30046, 220001
_DEFAULT_WAIT = timedelta(minutes=1)

_MARKUP = re.compile(
    r"""[\\`*_~|\[\]<]
    | ^[>\#+-] | (?<=^\d)\. | (?<=^\d\d)\.  # quotes, headings and lists
    | :(?=//) | \.(?=[a-z]+/)               # links, and invitations such as discord.gg/name
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ID_OR_ADDRESS = re.compile(r"(?:https://(?:\w+\.)?discord\.com/channels/\d+/\d+/)?([0-9]{1,20})")


class DiscordPublisher(Publisher):
    """Also an Alerter."""

    def __init__(self, section: DiscordSection) -> None:
        self._section = section
        self._exhausted_until = datetime.min.replace(tzinfo=UTC)

    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket:
        ticket = {"announces": payload.run_id}
        keep(ticket)
        return ticket

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        message = self._send("POST", message=_announcement(payload), repeatable=False)
        return Receipt(remote_id=message["id"])

    def identify(self, remote_id: str) -> Receipt:
        match = _ID_OR_ADDRESS.fullmatch(remote_id.strip())
        if not match:
            raise InputError("That is not a Discord message. Use Copy Message Link, and give that.")
        return Receipt(remote_id=match[1])

    def follow_up(self, name: str, payload: Payload, receipt: Receipt) -> None:
        """Edit the announcement. The claim protocol asks for this when another link arrives."""
        self._send("PATCH", f"/messages/{receipt.remote_id}", message=_announcement(payload))

    def diagnose(self) -> str:
        webhook = self._send("GET")
        return f"posts as {webhook.get('name')} in channel {webhook.get('channel_id')}"

    def alert(self, *, incident: str, text: str, remedy: str, link: str | None) -> None:
        lines = []
        if remedy:
            lines.append(f"```\n{_code(remedy, _MAX_REMEDY)}\n```")
        if link and (address := _address(link)):
            lines.append(address)
        lines.append(f"Incident `{_code(incident, _MAX_NAME)}`")
        footer = "\n".join(lines)
        content = f"{_literal(text, _MAX_CONTENT - _length(footer) - 1)}\n{footer}"
        self._send("POST", message={"content": content, "flags": _HIDE_PREVIEWS})

    def _send(
        self,
        method: str,
        path: str = "",
        *,
        message: Json | None = None,
        repeatable: bool = True,
    ) -> Json:
        if datetime.now(UTC) < self._exhausted_until:
            raise TryLater("Discord's rate limit is reached.", until=self._exhausted_until)
        webhook = urlsplit(self._section.webhook_url.get_secret_value())
        webhook = webhook._replace(path=webhook.path.rstrip("/"))
        query = {name: value for name, value in parse_qsl(webhook.query) if name != "wait"}
        if method == "POST":
            # Without this, Discord answers 204 even for a message that it did not save.
            query["wait"] = "true"
        timeout = self._section.request_timeout
        with SingleShotSession("Discord", timeout=timeout, repeatable=repeatable) as session:
            reply = session.request(
                method,
                f"{webhook.scheme}://{webhook.netloc}{webhook.path}{path}",
                params=query,
                # An edit does not inherit `allowed_mentions`, so every request sets it.
                json=message and message | {"allowed_mentions": {"parse": []}},
                headers={"User-Agent": _USER_AGENT},
            )
        if reply.headers.get("X-RateLimit-Remaining") == "0":
            wait = _wait(reply.headers.get("X-RateLimit-Reset-After"))
            self._exhausted_until = datetime.now(UTC) + wait
        body = json_object(reply)
        if 400 <= reply.status_code < 500 and reply.status_code != 408:
            raise _refusal(reply)
        if reply.status_code != 200 or not isinstance(body.get("id"), str):
            raise session.in_doubt(f"Discord answered {reply.status_code}, and gave no ID.")
        return body


def _refusal(reply: requests.Response) -> OnetakeError:
    """Only numbers are quoted, since an error page may repeat the webhook's address."""
    status, body = reply.status_code, json_object(reply)
    code = body.get("code")
    said = f"Discord answered {status}" + (f", code {code}." if isinstance(code, int) else ".")
    mend = "restart onetake, and run `onetake resume {destination}`."
    if status == 429:
        wait = _wait(body.get("retry_after", reply.headers.get("Retry-After")))
        if code == _TOO_MANY_EDITS:
            return TransientError("Discord limits edits to old messages.", retry_after=wait)
        return TryLater("Discord's rate limit is reached.", until=datetime.now(UTC) + wait)
    if code == _UNKNOWN_MESSAGE:
        return Refused("The announcement was deleted in Discord, so it cannot be edited.")
    if code == _FORUM_NEEDS_THREAD:
        return NeedsPerson(
            f"{said} The channel is a forum. Add ?thread_id=ID to webhook_url, {mend}"
        )
    if status in (401, 403, 404):
        return NeedsPerson(
            f"{said} The webhook is deleted, blocked or mistyped. Copy a working one's address "
            f"into webhook_url, {mend}"
        )
    return Refused(f"{said} It did not accept the message. Check webhook_url and its thread_id.")


def _wait(seconds: object) -> timedelta:
    return _DEFAULT_WAIT if (wait := wait_of(seconds)) is None else wait


def _announcement(payload: Payload) -> Json:
    content = f"**{_literal(payload.metadata.title, _MAX_TITLE) or 'New video'}**"
    for name, link in sorted(payload.links.items()):
        if address := _address(link):
            longer = f"{content}\n{_literal(name, _MAX_NAME)}: {address}"
            content = longer if _length(longer) <= _MAX_CONTENT else content
    return {"content": content}


def _address(link: str) -> str | None:
    """The link, if it is a web address. A folder's path is private, and is never shown."""
    address = quote(link, safe=":/?#@!$&+,;=%")
    return address if re.match(r"https?://", address) and len(address) <= _MAX_LINK else None


def _literal(text: str, limit: int) -> str:
    """One line that Discord shows as it is written."""
    return _fitted(text, limit, lambda line: _MARKUP.sub(r"\\\g<0>", line))


def _code(text: str, limit: int) -> str:
    """Text for a code block, where a backtick cannot be escaped."""
    return _fitted(text, limit, lambda line: line.replace("`", "'"))


def _fitted(text: str, limit: int, escape: Callable[[str], str]) -> str:
    """Cuts before escaping and measures after, so that no cut splits an escape."""
    line = " ".join(text.split())
    while (excess := _length(escaped := escape(line)) - limit) > 0:
        line = line[: len(line) - 1 - max(1, excess // 2)] + "…"
    return escaped


def _length(text: str) -> int:
    """In UTF-16 units, the strictest way that Discord might count."""
    return len(text.encode("utf-16-le")) // 2
