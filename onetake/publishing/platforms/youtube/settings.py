from datetime import timedelta
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from onetake.model.metadata import Privacy
from onetake.model.settings import BaseUrl, LocalPath, PositiveDuration
from onetake.publishing.platforms.settings import DestinationSection

Name = Annotated[str, Field(min_length=1)]


class YouTubeSection(DestinationSection):
    stages_privately: ClassVar[bool] = True

    kind: Literal["youtube"]
    token_file: LocalPath
    privacy: Privacy = "public"
    category_id: str = Field(default="22", pattern=r"^[0-9]+$")
    language: Name | None = None
    made_for_kids: bool = False
    synthetic_media: bool = False
    notify_subscribers: bool = True
    playlist_ids: tuple[Name, ...] = ()
    playlist_titles: tuple[Name, ...] = ()
    # YouTube takes only multiples of 256 KiB.
    chunk_mib: float = Field(default=4, gt=0, le=256, multiple_of=0.25)
    poll_interval: PositiveDuration = timedelta(seconds=10)
    daily_cap: int | None = Field(default=10, ge=1)
    base_url: BaseUrl | None = None
    token_url: BaseUrl | None = None
