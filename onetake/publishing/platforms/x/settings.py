import re
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from onetake.model.publishing import Publisher
from onetake.model.settings import BaseUrl, PositiveDuration
from onetake.publishing.platforms.settings import DestinationSection


def _key(secret: SecretStr) -> SecretStr:
    key = secret.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise ValueError("paste the value from X's developer console, with no spaces in it")
    return SecretStr(key)


Key = Annotated[SecretStr, AfterValidator(_key)]


class XSection(DestinationSection):
    always_public = True

    kind: Literal["x"]
    api_key: Key
    api_secret: Key
    access_token: Key
    access_token_secret: Key
    daily_cap: int | None = Field(default=10, ge=1)
    monthly_cap: int | None = Field(default=500, ge=1)
    links: bool = False
    """Whether a post may hold links. X charges 13 times more for one that does."""
    hashtags: int = Field(default=2, ge=0, le=10)
    max_resolution: int = Field(default=1080, ge=360, le=1080)
    """Pixels on a video's short side."""
    processing_timeout: PositiveDuration = timedelta(minutes=15)
    base_url: BaseUrl = "https://api.x.com"

    def publisher(self) -> Publisher:
        from onetake.publishing.platforms.x.publisher import XPublisher

        return XPublisher(self)
