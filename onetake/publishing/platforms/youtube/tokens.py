"""From the token file to an access token."""

import time
from dataclasses import dataclass, field

from pydantic import SecretStr, ValidationError

from onetake.media.files import MEGABYTE, read_text
from onetake.model.errors import InputError, TransientError
from onetake.model.publishing import NeedsSignIn
from onetake.model.value import Value
from onetake.publishing.platforms.http import Json, SingleShotSession
from onetake.publishing.platforms.youtube.errors import json_of
from onetake.publishing.platforms.youtube.settings import YouTubeSection

TOKEN_URL = "https://oauth2.googleapis.com/token"
MANAGE = "https://www.googleapis.com/auth/youtube"
MANAGE_WITH_CAPTIONS = "https://www.googleapis.com/auth/youtube.force-ssl"
READ = "https://www.googleapis.com/auth/youtube.readonly"
ANALYTICS = "https://www.googleapis.com/auth/yt-analytics.readonly"

_EXPIRY_MARGIN_SECONDS = 300


class Grant(Value):
    """The fields that onetake reads from Google's authorized-user JSON."""

    client_id: str
    client_secret: SecretStr
    refresh_token: SecretStr


@dataclass(frozen=True)
class Access:
    grant: Grant
    token: str = field(repr=False)
    scopes: frozenset[str]
    good_until: float


def request_token(section: YouTubeSection, **form: str) -> Json | None:
    """Google's reply, or None if it refuses the grant or the client."""
    with SingleShotSession("Google", timeout=section.request_timeout, repeatable=True) as session:
        reply = session.request("POST", section.token_url or TOKEN_URL, data=form)
    if reply.status_code in (400, 401, 403):
        return None
    if reply.status_code != 200:
        raise TransientError(f"Google's token service answered {reply.status_code}.")
    return json_of(reply)


class Tokens:
    """Threads share it without a lock: the worst outcome of a race is a spare refresh."""

    def __init__(self, section: YouTubeSection) -> None:
        self._section = section
        self._access: Access | None = None

    def cached(self) -> Access | None:
        """The access token in memory, unless it is old or the file holds newer consent."""
        access = self._access
        if access and access.good_until > time.time() and access.grant == self._read_grant():
            return access
        return None

    def forget(self) -> None:
        self._access = None

    def refresh(self) -> Access:
        grant = self._read_grant()
        reply = request_token(
            self._section,
            grant_type="refresh_token",
            client_id=grant.client_id,
            client_secret=grant.client_secret.get_secret_value(),
            refresh_token=grant.refresh_token.get_secret_value(),
        )
        if reply is None:
            raise NeedsSignIn("The YouTube token has expired or was revoked.")
        self._access = access = Access(
            grant=grant,
            token=reply["access_token"],
            scopes=frozenset(reply.get("scope", "").split()),
            good_until=time.time() + reply.get("expires_in", 3600) - _EXPIRY_MARGIN_SECONDS,
        )
        return access

    def _read_grant(self) -> Grant:
        path = self._section.token_file
        try:
            return Grant.model_validate_json(read_text(path, limit=MEGABYTE))
        except InputError:
            raise NeedsSignIn(f"There is no readable YouTube token at {path}.") from None
        except ValidationError:
            raise NeedsSignIn(
                f"{path} lacks a refresh token, client ID or client secret."
            ) from None
