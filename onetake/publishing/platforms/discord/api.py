"""Requests to Discord, as a webhook or as a bot, and what their errors mean."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any

import requests

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import Refused
from onetake.publishing.platforms.errors import answered, rate_limited, stopped
from onetake.publishing.platforms.http import Json, SingleShotSession, json_object, wait_of

API = "/api/v10"

_USER_AGENT = f"DiscordBot (onetake, {version('onetake')})"
_UNKNOWN_MESSAGE, _TOO_MANY_EDITS, _FORUM_NEEDS_THREAD, _NO_TEXT = 10008, 30046, 220001, 50008
_DEFAULT_WAIT = timedelta(minutes=1)


class NoSuchMessage(Refused):
    """It was deleted, or never existed."""


class DiscordApi:
    def __init__(self, *, timeout: timedelta, bot_token: str | None = None) -> None:
        self._timeout = timeout
        self._bot_token = bot_token
        self._exhausted_until: dict[str, datetime] = {}
        """By method, since reading and writing have separate limits."""

    def send(
        self,
        method: str,
        url: str,
        message: Json,
        query: Json | None = None,
        *,
        repeatable: bool = True,
    ) -> Json:
        # An edit does not inherit `allowed_mentions`, so every request sets it.
        message = message | {"allowed_mentions": {"parse": []}}
        return dict(self._call(method, url, query, message, repeatable=repeatable))

    def get(self, url: str, query: Json | None = None) -> Any:
        return self._call("GET", url, query, None, repeatable=True)

    def delete(self, url: str, query: Json | None = None) -> None:
        with suppress(NoSuchMessage):
            self._call("DELETE", url, query, None, repeatable=True)

    def _call(
        self, method: str, url: str, query: Json | None, body: Json | None, *, repeatable: bool
    ) -> Any:
        if (until := self._exhausted_until.get(method)) and datetime.now(UTC) < until:
            raise rate_limited("Discord", until - datetime.now(UTC))
        headers = {"User-Agent": _USER_AGENT}
        if self._bot_token:
            headers["Authorization"] = f"Bot {self._bot_token}"
        with SingleShotSession("Discord", timeout=self._timeout, repeatable=repeatable) as session:
            reply = session.request(method, url, params=query, json=body, headers=headers)
        if reply.headers.get("X-RateLimit-Remaining") == "0":
            wait = _wait(reply.headers.get("X-RateLimit-Reset-After"))
            self._exhausted_until[method] = datetime.now(UTC) + wait
        if 400 <= reply.status_code < 500 and reply.status_code != 408:
            raise _refusal(reply, bot=bool(self._bot_token))
        if (method, reply.status_code) == ("DELETE", 204):
            return None
        if reply.status_code == 200:
            with suppress(requests.JSONDecodeError):
                answer = reply.json()
                if (isinstance(answer, list) and not body) or "id" in json_object(reply):
                    return answer
        raise session.in_doubt(f"Discord answered {reply.status_code}, and gave no ID.")


def _refusal(reply: requests.Response, *, bot: bool) -> OnetakeError:
    """Only numbers are quoted, since an error page may repeat the webhook's address."""
    status, body = reply.status_code, json_object(reply)
    code = body.get("code")
    said = answered("Discord", f"{status}, code {code}" if isinstance(code, int) else status)
    if status == 429:
        wait = _wait(body.get("retry_after", reply.headers.get("Retry-After")))
        if code == _TOO_MANY_EDITS:
            return TransientError("Discord limits edits to old messages.", retry_after=wait)
        return rate_limited("Discord", wait)
    if code == _UNKNOWN_MESSAGE:
        return NoSuchMessage("The message was deleted in Discord, and stays deleted.")
    if code == _FORUM_NEEDS_THREAD:
        remedy = "The channel is a forum. Add ?thread_id=ID to webhook_url"
    elif code == _NO_TEXT:
        remedy = "That channel takes no messages. Put a text channel's or thread's ID in channel_id"
    elif status not in (401, 403, 404):
        check = "channel_id" if bot else "webhook_url and its thread_id"
        return Refused(f"{said} It did not accept the message. Check {check}.")
    elif not bot:
        remedy = (
            "The webhook is deleted, blocked or mistyped. Copy a working one's address into "
            "webhook_url"
        )
    elif status == 401:
        remedy = "The bot's token is wrong or was reset. Put a new one in bot_token"
    else:
        remedy = (
            "Check channel_id, and that the bot is in the server with View Channel, Send Messages "
            "and Read Message History there"
        )
    return stopped(said, remedy)


def _wait(seconds: object) -> timedelta:
    return _DEFAULT_WAIT if (wait := wait_of(seconds)) is None else wait
