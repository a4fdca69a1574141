from datetime import timedelta
from typing import ClassVar, Literal

from onetake.model.settings import Duration, SecretUrl
from onetake.publishing.platforms.settings import DestinationSection


class DiscordSection(DestinationSection):
    announces: ClassVar[bool] = True
    always_public: ClassVar[bool] = True
    can_look_up: ClassVar[bool] = False

    kind: Literal["discord"]
    webhook_url: SecretUrl
    backlog_spacing: Duration = timedelta(seconds=2)
