from datetime import timedelta
from typing import Literal

from onetake.model.publishing import Alerter, Publisher
from onetake.model.settings import Duration, SecretUrl
from onetake.publishing.platforms.settings import DestinationSection, TakesAlerts


class DiscordSection(DestinationSection, TakesAlerts):
    announces = True
    always_public = True
    secret_patterns = (r"(?<=/webhooks/)\d+/[\w-]+",)

    kind: Literal["discord"]
    webhook_url: SecretUrl
    backlog_spacing: Duration = timedelta(seconds=2)

    @property
    def can_look_up(self) -> bool:
        """A webhook cannot list its messages."""
        return False

    def publisher(self) -> Publisher:
        from onetake.publishing.platforms.discord.publisher import DiscordPublisher

        return DiscordPublisher(self)

    def alerter(self) -> Alerter:
        from onetake.publishing.platforms.discord.publisher import DiscordPublisher

        return DiscordPublisher(self)
