from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from onetake.model.publishing import Publisher
from onetake.model.results import Collector
from onetake.model.settings import BaseUrl
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.settings import GivesResults, PublicVideoSection


def _handle(text: str) -> str:
    """Also as Bluesky's app copies it: with an @, with direction marks, or as a profile's link."""
    handle = "".join(filter(str.isprintable, text)).rstrip("/").rpartition("/")[2].lstrip("@")
    if " " in handle or not ("." in handle or handle.startswith("did:")):
        raise ValueError('give the whole handle, such as "name.bsky.social"')
    return handle.lower()


class BlueskySection(PublicVideoSection, GivesResults):
    kind: Literal["bluesky"]
    handle: Annotated[str, AfterValidator(_handle)]
    app_password: SecretStr = Field(min_length=1)
    hashtags: int = Field(default=3, ge=0, le=10)
    base_url: BaseUrl = "https://bsky.social"
    video_url: BaseUrl = "https://video.bsky.app"

    def publisher(self, store: TokenStore) -> Publisher:
        from onetake.publishing.platforms.bluesky.publisher import BlueskyPublisher

        return BlueskyPublisher(self)

    def collector(self, store: TokenStore) -> Collector:
        from onetake.publishing.platforms.bluesky.results import BlueskyResults

        return BlueskyResults(self)
