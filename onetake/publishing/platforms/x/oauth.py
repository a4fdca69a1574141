"""X's token endpoint. tweepy's handler for it has a fixed host, no timeout and no exchange."""

from datetime import UTC, datetime, timedelta

from pydantic import Field, ValidationError

from onetake.model.errors import TransientError
from onetake.model.publishing import NeedsPerson
from onetake.model.tokens import Tokens
from onetake.model.value import Value
from onetake.publishing.platforms.http import SingleShotSession, json_object
from onetake.publishing.platforms.x.errors import rate_limit
from onetake.publishing.platforms.x.settings import XSection

SCOPES = ("tweet.read", "tweet.write", "users.read", "media.write", "offline.access")

_USED_LIFE = 0.9
"""Tokens are renewed early, so that one which an upload has just used will last for its post."""


class Issued(Value):
    access_token: str = Field(repr=False, pattern=r"^[!-~]+$")
    refresh_token: str = Field(repr=False, default="")
    expires_in: float = Field(default=7200, ge=0, le=1e9)
    scope: str = " ".join(SCOPES)

    @property
    def lacking(self) -> list[str]:
        granted = {*self.scope.split()} - {"offline.access"}
        if self.refresh_token:
            granted.add("offline.access")
        return [scope for scope in SCOPES if scope not in granted]

    def tokens(self) -> Tokens:
        renew_at = datetime.now(UTC) + timedelta(seconds=self.expires_in * _USED_LIFE)
        return Tokens(access=self.access_token, refresh=self.refresh_token, renew_at=renew_at)


def request_tokens(section: XSection, **form: str) -> Issued | None:
    """None if X refuses the grant. No error quotes the reply, which may repeat a token."""
    client_id, secret = section.client_id or "", section.client_secret
    with SingleShotSession("X", timeout=section.request_timeout, repeatable=True) as session:
        reply = session.request(
            "POST",
            f"{section.base_url}/2/oauth2/token",
            data=form if secret else form | {"client_id": client_id},
            auth=(client_id, secret.get_secret_value()) if secret else None,
        )
    status, body = reply.status_code, json_object(reply)
    if status == 429:
        raise rate_limit(reply.headers)
    if status == 401 or body.get("error") in ("invalid_client", "unauthorized_client"):
        raise NeedsPerson(
            "X refused the app. Copy client_id and client_secret from X's developer console "
            "again, and run `onetake auth {destination}`."
        )
    # X documents `invalid_grant` for a spent token, and is known to answer `invalid_request`.
    if status in (400, 403) and "error" in body:
        return None
    try:
        return Issued.model_validate(body if status == 200 else {})
    except ValidationError:
        pass
    raise TransientError(f"X answered {status}, and gave no tokens.")
