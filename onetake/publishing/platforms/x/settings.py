from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from onetake.model.publishing import Publisher
from onetake.model.settings import BaseUrl
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.consent import REDIRECT_URI
from onetake.publishing.platforms.keys import Token
from onetake.publishing.platforms.settings import (
    PublicVideoSection,
    SignInDialog,
    SignsIn,
)

_OLD_KEYS = ("api_key", "api_secret", "access_token", "access_token_secret")


class XSection(PublicVideoSection, SignsIn):
    kind: Literal["x"]
    client_id: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None
    client_secret: Token | None = None
    """A native app has none."""
    redirect_uri: str = REDIRECT_URI
    api_key: Token | None = None
    api_secret: Token | None = None
    access_token: Token | None = None
    access_token_secret: Token | None = None
    old_keys_alert: bool = True
    daily_cap: int | None = Field(default=10, ge=1)
    monthly_cap: int | None = Field(default=500, ge=1)
    links: bool = False
    """Whether a post may hold links. X charges 13 times more for one that does."""
    hashtags: int = Field(default=2, ge=0, le=10)
    max_resolution: int = Field(default=1080, ge=360, le=1080)
    """Pixels on a video's short side."""
    base_url: BaseUrl = "https://api.x.com"

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        missing = [name for name in _OLD_KEYS if getattr(self, name) is None]
        if missing and not self.client_id:
            wanted = "set client_id and client_secret from X's developer console"
            partial = len(missing) < len(_OLD_KEYS)
            raise ValueError(f"add {' and '.join(missing)}, or {wanted}" if partial else wanted)
        return self

    @property
    def app(self) -> str:
        return f"x:{self.client_id}"

    @property
    def old_keys(self) -> tuple[str, ...]:
        """OAuth 1.0a's four keys in tweepy's order, or nothing."""
        keys = [getattr(self, name) for name in _OLD_KEYS]
        return tuple(key.get_secret_value() for key in keys) if all(keys) else ()

    def publisher(self, store: TokenStore) -> Publisher:
        from onetake.publishing.platforms.x.publisher import XPublisher

        return XPublisher(self, store)

    def sign_in(self, dialog: SignInDialog) -> None:
        from onetake.publishing.platforms.x.auth import authorize

        authorize(self, dialog, dialog.store)
