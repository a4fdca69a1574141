"""Discord through a webhook, which can neither list its messages nor safely repeat one."""

import re
from collections.abc import Callable
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

from onetake.model.errors import TransientError
from onetake.model.publishing import Payload, Receipt, Ticket
from onetake.publishing.platforms.discord.api import API, DiscordApi
from onetake.publishing.platforms.discord.publisher import DiscordPublisher
from onetake.publishing.platforms.http import Json


class DiscordWebhook(DiscordPublisher):
    def __init__(self, url: str, *, timeout: timedelta) -> None:
        parts = urlsplit(url)
        # An address as Discord copies it has no version, and so reaches the deprecated v6.
        path = re.sub(r"/api(?:/v\d+)?(?=/webhooks/)", API, parts.path.rstrip("/"))
        self._url = f"{parts.scheme}://{parts.netloc}{path}"
        self._query = {name: value for name, value in parse_qsl(parts.query) if name != "wait"}
        self._api = DiscordApi(timeout=timeout)

    def account(self) -> str | None:
        match = re.search(r"/webhooks/(\d+)/", self._url)
        return f"discord:{match[1]}" if match else None

    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket:
        ticket = {"announces": payload.run_id}
        keep(ticket)
        return ticket

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        if "announces" not in ticket:
            raise TransientError("A bot began this announcement, and a webhook cannot repeat it.")
        return super().commit(payload, ticket)

    def delete(self, receipt: Receipt) -> None:
        self._api.delete(f"{self._url}/messages/{receipt.remote_id}", self._query)

    def diagnose(self) -> str:
        webhook = self._api.get(self._url, self._query)
        return f"posts as {webhook.get('name')} in channel {webhook.get('channel_id')}"

    def _post(self, message: Json, *, key: str, repeatable: bool) -> Json:
        # Without `wait`, Discord answers 204 even for a message that it did not save.
        query = self._query | {"wait": "true"}
        return self._api.send("POST", self._url, message, query, repeatable=repeatable)

    def _place(self) -> str:
        webhook = self._api.get(self._url, self._query)
        return f"{webhook['guild_id']}/{self._query.get('thread_id', webhook['channel_id'])}"

    def _sent(self, message_id: str) -> bool:
        """A webhook is shown only its own messages."""
        return bool(self._api.get(f"{self._url}/messages/{message_id}", self._query))

    def _edit(self, message_id: str, message: Json) -> None:
        self._api.send("PATCH", f"{self._url}/messages/{message_id}", message, self._query)
