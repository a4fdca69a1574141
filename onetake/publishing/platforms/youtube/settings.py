from datetime import timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from onetake.model.metadata import Limits, Privacy
from onetake.model.publishing import Publisher
from onetake.model.results import Collector
from onetake.model.settings import BaseUrl, LocalPath, PositiveDuration
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.settings import (
    DestinationSection,
    GivesResults,
    Quota,
    SignInDialog,
    SignsIn,
)

Name = Annotated[str, Field(min_length=1)]
QUOTA = Quota(uploads=100, zone=ZoneInfo("America/Los_Angeles"))


class YouTubeSection(DestinationSection, GivesResults, SignsIn):
    stages_privately = True
    lists_markers = True
    limits = Limits(
        title_characters=100, description_bytes=5000, tag_characters=500, forbidden="<>"
    )
    quota = QUOTA
    secret_patterns = (r"(?<=upload_id=)[^\s&'\"]+",)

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

    def publisher(self, store: TokenStore) -> Publisher:
        from onetake.publishing.platforms.youtube.publisher import YouTubePublisher

        return YouTubePublisher(self)

    def collector(self, store: TokenStore) -> Collector:
        from onetake.publishing.platforms.youtube.results import YouTubeResults

        return YouTubeResults(self)

    def sign_in(self, dialog: SignInDialog) -> None:
        from onetake.publishing.platforms.youtube.auth import authorize

        authorize(self, dialog)
