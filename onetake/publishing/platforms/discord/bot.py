"""Discord through a bot, which can find an announcement whose reply was lost.

For a few minutes Discord answers a repeated nonce with the first message, so a prompt repeat is
safe. Later, a missing message may be one that a moderator deleted, and it is not sent again.
"""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta

from onetake.model.errors import TransientError
from onetake.model.publishing import Payload, Receipt, RecentPost, Sighting, Ticket
from onetake.publishing.platforms.discord.api import API, DiscordApi
from onetake.publishing.platforms.discord.messages import announcement
from onetake.publishing.platforms.discord.publisher import DiscordPublisher
from onetake.publishing.platforms.http import Json

REPEAT_WITHIN = timedelta(minutes=2)

_NONCE_LENGTH = 25
_CLOCK_MARGIN = timedelta(minutes=1)
_ID_EPOCH = datetime(2015, 1, 1, tzinfo=UTC)
_PAGE_SIZE, _MAX_PAGES = 100, 20


class DiscordBot(DiscordPublisher):
    def __init__(self, token: str, channel_id: str, *, base_url: str, timeout: timedelta) -> None:
        self._root = base_url + API
        self._channel_id = channel_id
        self._channel = f"{self._root}/channels/{channel_id}"
        self._api = DiscordApi(timeout=timeout, bot_token=token)
        self._user: Json | None = None

    def account(self) -> str:
        return f"discord:{self._channel_id}"

    def recent_posts(self, since: datetime) -> Sequence[RecentPost]:
        """Its own among the channel's last hundred messages, each by its first line."""
        page = self._api.get(f"{self._channel}/messages", {"limit": str(_PAGE_SIZE)})
        return [
            RecentPost(remote_id=message["id"], text=message["content"].partition("\n")[0])
            for message in filter(self._is_own, page)
        ]

    def wording(self, payload: Payload) -> str:
        """Without the links, which depend on what had gone out at the time."""
        return announcement(payload).partition("\n")[0]

    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket:
        ticket = {
            "channel_id": self._channel_id,
            "prepared_at": datetime.now(UTC).isoformat(),
            "content": announcement(payload),
        }
        keep(ticket)
        return ticket

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        # A pause or a rate limit can come between the look that allowed a repeat and this call.
        if not self._may_send(ticket):
            raise TransientError("The announcement was prepared too long ago, so it was not sent.")
        return super().commit(payload, ticket)

    def look_up(self, payload: Payload, ticket: Ticket, since: datetime) -> Receipt | Sighting:
        # It was sent through a webhook, or to another channel.
        if ticket.get("channel_id") != self._channel_id:
            return Sighting.NOT_SEEN
        # Discord does not list nonces, so the text must tell. Links are only ever added to it.
        least, most = (set(text.split("\n")) for text in (ticket["content"], announcement(payload)))
        for message in self._own_messages(since - _CLOCK_MARGIN):
            if least <= set(message["content"].split("\n")) <= least | most:
                return Receipt(remote_id=message["id"])
        return Sighting.RESUMABLE if self._may_send(ticket) else Sighting.NOT_SEEN

    def delete(self, receipt: Receipt) -> None:
        self._api.delete(f"{self._channel}/messages/{receipt.remote_id}")

    def diagnose(self) -> str:
        name, channel = self._me()["username"], self._api.get(self._channel)
        return f"posts as {name} in #{channel.get('name')}"

    def _post(self, message: Json, *, key: str, repeatable: bool) -> Json:
        # One bot's nonces are shared by all its channels.
        nonce = hashlib.sha256(f"{self._channel_id} {key}".encode()).hexdigest()[:_NONCE_LENGTH]
        message = message | {"nonce": nonce, "enforce_nonce": True}
        return self._api.send("POST", f"{self._channel}/messages", message, repeatable=repeatable)

    def _place(self) -> str:
        return f"{self._api.get(self._channel)['guild_id']}/{self._channel_id}"

    def _sent(self, message_id: str) -> bool:
        return self._is_own(self._api.get(f"{self._channel}/messages/{message_id}"))

    def _edit(self, message_id: str, message: Json) -> None:
        self._api.send("PATCH", f"{self._channel}/messages/{message_id}", message)

    def _may_send(self, ticket: Ticket) -> bool:
        """A ticket is dated just before its first claim, and is kept while that is in doubt."""
        return (
            ticket.get("channel_id") == self._channel_id
            and datetime.now(UTC) - datetime.fromisoformat(ticket["prepared_at"]) < REPEAT_WITHIN
        )

    def _me(self) -> Json:
        self._user = self._user or dict(self._api.get(f"{self._root}/users/@me"))
        return self._user

    def _is_own(self, message: Json) -> bool:
        return bool(message["author"]["id"] == self._me()["id"])

    def _own_messages(self, since: datetime) -> Iterator[Json]:
        """Oldest first. An ID begins with its time, so a time can stand for one."""
        after = (since - _ID_EPOCH) // timedelta(milliseconds=1) << 22
        for _ in range(_MAX_PAGES):
            query = {"after": str(after), "limit": str(_PAGE_SIZE)}
            page = self._api.get(f"{self._channel}/messages", query)
            page.sort(key=lambda message: int(message["id"]))
            yield from filter(self._is_own, page)
            if len(page) < _PAGE_SIZE:
                return
            after = int(page[-1]["id"])
