"""What webhooks and bots do alike."""

import re
from abc import abstractmethod

from onetake.model.errors import InputError, OnetakeError
from onetake.model.publishing import Payload, Publisher, Receipt, Ticket
from onetake.publishing.platforms.discord.api import NoSuchMessage
from onetake.publishing.platforms.discord.messages import alert_text, announcement
from onetake.publishing.platforms.http import Json

_HIDE_PREVIEWS = 4
_ID_OR_ADDRESS = re.compile(r"(?:https://(?:\w+\.)?discord\.com/channels/\d+/\d+/)?([0-9]{1,20})")


class DiscordPublisher(Publisher):
    """Also an Alerter."""

    can_delete = True

    @abstractmethod
    def _post(self, message: Json, *, key: str, repeatable: bool) -> Json:
        """Every repeat of one message has the same `key`."""

    @abstractmethod
    def _edit(self, message_id: str, message: Json) -> None: ...

    @abstractmethod
    def _sent(self, message_id: str) -> bool:
        """Whether this sender wrote the message. Raises NoSuchMessage."""

    @abstractmethod
    def _place(self) -> str:
        """The server's ID, a slash, and the channel's."""

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        message = {"content": announcement(payload)}
        return Receipt(remote_id=self._post(message, key=payload.marker, repeatable=False)["id"])

    def identify(self, remote_id: str) -> Receipt:
        match = _ID_OR_ADDRESS.fullmatch(remote_id.strip())
        if not match:
            raise InputError("That is not a Discord message. Use Copy Message Link, and give that.")
        return Receipt(remote_id=match[1])

    def confirm(self, receipt: Receipt, ticket: Ticket | None) -> Receipt | None:
        try:
            return receipt if self._sent(receipt.remote_id) else None
        except NoSuchMessage:
            return None

    def address_of(self, receipt: Receipt) -> str:
        try:
            return f"https://discord.com/channels/{self._place()}/{receipt.remote_id}"
        except (OnetakeError, KeyError):
            return f"message {receipt.remote_id}"

    def follow_up(self, name: str, payload: Payload, receipt: Receipt) -> None:
        """Edit the announcement. The claim protocol asks for this when another link arrives."""
        self._edit(receipt.remote_id, {"content": announcement(payload)})

    def alert(self, *, incident: str, text: str, remedy: str, link: str | None) -> None:
        content = alert_text(incident=incident, text=text, remedy=remedy, link=link)
        self._post({"content": content, "flags": _HIDE_PREVIEWS}, key=content, repeatable=True)
