from typing import ClassVar, Literal

from pydantic import Field

from onetake.config.base import BaseUrl, LocalPath
from onetake.config.destinations import DestinationSection
from onetake.model.metadata import Privacy


class YouTubeSection(DestinationSection):
    stages_privately: ClassVar[bool] = True

    kind: Literal["youtube"]
    token_file: LocalPath
    privacy: Privacy = "public"
    daily_cap: int | None = Field(default=10, ge=1)
    base_url: BaseUrl | None = None
    token_url: BaseUrl | None = None
