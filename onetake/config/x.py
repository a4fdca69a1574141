from typing import ClassVar, Literal

from pydantic import Field, SecretStr

from onetake.config.base import BaseUrl
from onetake.config.destinations import DestinationSection


class XSection(DestinationSection):
    always_public: ClassVar[bool] = True

    kind: Literal["x"]
    api_key: SecretStr
    api_secret: SecretStr
    access_token: SecretStr
    access_token_secret: SecretStr
    daily_cap: int | None = Field(default=10, ge=1)
    monthly_cap: int | None = Field(default=500, ge=1)
    base_url: BaseUrl = "https://api.x.com"
