import re
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from onetake.model.publishing import Publisher
from onetake.model.results import Collector
from onetake.model.settings import BaseUrl, PositiveDuration
from onetake.publishing.platforms.keys import Token
from onetake.publishing.platforms.settings import DestinationSection, GivesResults


def _account_id(text: str) -> str:
    if not re.fullmatch(r"[0-9]{1,25}", text):
        raise ValueError("give the account's number from Meta's business settings, not its name")
    return text


class InstagramSection(DestinationSection, GivesResults):
    always_public = True

    kind: Literal["instagram"]
    account_id: Annotated[str, AfterValidator(_account_id)]
    access_token: Token
    hashtags: int = Field(default=5, ge=0, le=5)
    share_to_feed: bool = True
    processing_timeout: PositiveDuration = timedelta(minutes=30)
    base_url: BaseUrl = "https://graph.facebook.com"

    def publisher(self) -> Publisher:
        from onetake.publishing.platforms.instagram.publisher import InstagramPublisher

        return InstagramPublisher(self)

    def collector(self) -> Collector:
        from onetake.publishing.platforms.instagram.results import InstagramResults

        return InstagramResults(self)
