"""The access token. One that lasts 60 days is exchanged for a new one each day that it is used.

The old token goes on working, so hosts need no lock, and a lost reply loses nothing.
"""

from datetime import UTC, datetime, timedelta

from onetake.model.errors import InputError, TransientError
from onetake.model.tokens import Tokens, TokenStore
from onetake.publishing.platforms.http import SingleShotSession, json_object
from onetake.publishing.platforms.instagram.settings import InstagramSection

_RENEW_AFTER, _RETRY_AFTER = timedelta(days=1), timedelta(hours=1)


class AccessToken:
    def __init__(self, section: InstagramSection, store: TokenStore) -> None:
        self._section = section
        self._store = store
        self.last = section.access_token.get_secret_value()
        """What `current` last gave."""
        self._check_at = datetime.now(UTC)

    def current(self) -> str:
        now = datetime.now(UTC)
        if not self._section.app_secret or now < self._check_at:
            return self.last
        self._load()
        if self._check_at <= now:
            self._check_at = now + _RETRY_AFTER
            try:
                self._exchange()
            except TransientError:
                pass  # The present token still has weeks.
            except InputError as error:
                self._store.remind(f"The token of {{destination}} will run out. {error}")
        return self.last

    def renew(self) -> None:
        """For `onetake auth`."""
        self._load()
        self._exchange()

    def _load(self) -> None:
        if (grant := self._store.read()) and grant.tokens:
            self.last, self._check_at = grant.tokens.access, grant.tokens.renew_at

    def _exchange(self) -> None:
        """No error quotes the reply, which may repeat a token."""
        section = self._section
        if not section.app_secret:
            raise InputError("To have the token renewed, set app_id and app_secret.")
        query = {
            "grant_type": "fb_exchange_token",
            "client_id": section.app_id,
            "client_secret": section.app_secret.get_secret_value(),
            "fb_exchange_token": self.last,
            "set_token_expires_in_60_days": "true",
        }
        with SingleShotSession("Meta", timeout=section.request_timeout, repeatable=True) as http:
            reply = http.request("GET", f"{section.api_url}/oauth/access_token", params=query)
        status, token = reply.status_code, json_object(reply).get("access_token")
        if status in (400, 401, 403):
            raise InputError(
                f"Meta did not renew it ({status}). Check app_id and app_secret, or put a new "
                "token in access_token."
            )
        if status != 200 or not isinstance(token, str):
            raise TransientError(f"Meta answered {status}, and gave no token.")
        self.last, self._check_at = token, datetime.now(UTC) + _RENEW_AFTER
        self._store.sign_in(Tokens(access=token, refresh="", renew_at=self._check_at))
