import re
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import AfterValidator, model_validator

from onetake.model.publishing import Alerter, Publisher
from onetake.model.settings import BaseUrl, Duration, SecretUrl
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.keys import Token
from onetake.publishing.platforms.settings import DestinationSection, TakesAlerts

if TYPE_CHECKING:
    from onetake.publishing.platforms.discord.publisher import DiscordPublisher


def _channel_id(text: str) -> str:
    match = re.fullmatch(r"(?:https://[\w.]+/channels/[0-9]+/)?([0-9]{1,20})/?", text)
    if not match:
        raise ValueError("use Copy Link on the channel in Discord, and give that link")
    return match[1]


class DiscordSection(DestinationSection, TakesAlerts):
    announces = True
    always_public = True
    secret_patterns = (r"(?<=/webhooks/)\d+/[\w-]+",)

    kind: Literal["discord"]
    webhook_url: SecretUrl | None = None
    bot_token: Token | None = None
    channel_id: Annotated[str, AfterValidator(_channel_id)] | None = None
    base_url: BaseUrl = "https://discord.com"
    backlog_spacing: Duration = timedelta(seconds=2)

    @model_validator(mode="after")
    def _one_way_in(self) -> Self:
        if not bool(self.bot_token) == bool(self.channel_id) != bool(self.webhook_url):
            raise ValueError("give either webhook_url, or both bot_token and channel_id")
        return self

    @property
    def can_look_up(self) -> bool:
        """A webhook cannot list its messages."""
        return self.webhook_url is None

    def publisher(self, store: TokenStore) -> Publisher:
        return self._sender()

    def alerter(self) -> Alerter:
        return self._sender()

    def _sender(self) -> "DiscordPublisher":
        from onetake.publishing.platforms.discord.bot import DiscordBot
        from onetake.publishing.platforms.discord.webhook import DiscordWebhook

        timeout = self.request_timeout
        if self.webhook_url:
            return DiscordWebhook(self.webhook_url.get_secret_value(), timeout=timeout)
        assert self.bot_token and self.channel_id
        token = self.bot_token.get_secret_value()
        return DiscordBot(token, self.channel_id, base_url=self.base_url, timeout=timeout)
