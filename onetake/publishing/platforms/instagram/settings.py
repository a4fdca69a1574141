import hashlib
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from onetake.model.publishing import Publisher
from onetake.model.results import Collector
from onetake.model.settings import BaseUrl
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.keys import Token
from onetake.publishing.platforms.settings import (
    GivesResults,
    PublicVideoSection,
    SignInDialog,
    SignsIn,
)


def _account_id(text: str) -> str:
    if not re.fullmatch(r"[0-9]{1,25}", text):
        raise ValueError("give the account's number from Meta's business settings, not its name")
    return text


class InstagramSection(PublicVideoSection, GivesResults, SignsIn):
    kind: Literal["instagram"]
    account_id: Annotated[str, AfterValidator(_account_id)]
    access_token: Token
    app_id: str | None = None
    app_secret: Token | None = None
    """With these two, the token is renewed."""
    hashtags: int = Field(default=5, ge=0, le=5)
    share_to_feed: bool = True
    base_url: BaseUrl = "https://graph.facebook.com"

    @model_validator(mode="after")
    def _whole_app(self) -> Self:
        if bool(self.app_id) != bool(self.app_secret):
            raise ValueError("give both app_id and app_secret, or neither")
        return self

    @property
    def api_url(self) -> str:
        return f"{self.base_url}/v27.0"

    @property
    def app(self) -> str:
        """Renewed tokens go by the one in the settings, so that a newly pasted one wins."""
        digest = hashlib.sha256(self.access_token.get_secret_value().encode()).hexdigest()
        return f"instagram:{digest[:16]}"

    def sign_in(self, dialog: SignInDialog) -> None:
        from onetake.publishing.platforms.instagram.token import AccessToken

        AccessToken(self, dialog.store).renew()
        dialog.show("The token is renewed for 60 days.")

    def publisher(self, store: TokenStore) -> Publisher:
        from onetake.publishing.platforms.instagram.publisher import InstagramPublisher

        return InstagramPublisher(self, store)

    def collector(self, store: TokenStore) -> Collector:
        from onetake.publishing.platforms.instagram.results import InstagramResults

        return InstagramResults(self, store)
