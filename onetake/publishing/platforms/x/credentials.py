"""What signs a request: the ledger's OAuth 2.0 tokens, or until a sign-in the old four keys."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import NeedsSignIn, NotYet
from onetake.model.tokens import Tokens, TokenStore
from onetake.publishing.platforms.x.errors import OLD_KEYS_END
from onetake.publishing.platforms.x.oauth import request_tokens
from onetake.publishing.platforms.x.settings import XSection

_LOCK_WAIT_SECONDS, _LOCK_POLL_SECONDS = 3, 0.05


class Credentials:
    """A refresh token works once. So one worker refreshes, and saves before anyone uses."""

    def __init__(self, section: XSection, store: TokenStore) -> None:
        self._section = section
        self._store = store
        self._reminded = not section.old_keys_alert

    def current(self, *, rejected: Tokens | None = None) -> Tokens | None:
        """Tokens that are fit for use, refreshed if need be. None means the old keys."""
        give_up = time.monotonic() + _LOCK_WAIT_SECONDS
        while True:
            tokens = self._stored()
            if tokens is None or (tokens != rejected and tokens.renew_at > datetime.now(UTC)):
                return tokens
            # The timeout applies to connecting, to writing and to reading.
            if until := self._store.lock(tokens, 3 * self._section.request_timeout):
                # Python waits for this thread, so neither Ctrl-C nor an exit loses the reply.
                with ThreadPoolExecutor(1) as thread:
                    if renewed := thread.submit(self._refresh, tokens, until).result():
                        return renewed
            elif time.monotonic() < give_up:
                time.sleep(_LOCK_POLL_SECONDS)
            else:
                raise NotYet("Another worker is renewing X's tokens.", wait=timedelta(seconds=2))

    def _stored(self) -> Tokens | None:
        if grant := self._store.read():
            if grant.tokens is None:
                raise NeedsSignIn("The ledger was restored, and backups hold no tokens.")
            return grant.tokens
        if not self._section.old_keys:
            raise NeedsSignIn("Nobody has signed in to X for this destination.")
        if not self._reminded:
            self._store.remind(f"{{destination}} still uses the old four keys. {OLD_KEYS_END}")
            self._reminded = True
        return None

    def _refresh(self, spent: Tokens, locked_until: datetime) -> Tokens | None:
        """None if the store has had other tokens since."""
        try:
            issued = request_tokens(
                self._section, grant_type="refresh_token", refresh_token=spent.refresh
            )
            if issued is None:
                if self._stored() != spent:
                    return None
                # The token is kept. If its user was a slow worker, that one can still save.
                raise NeedsSignIn(
                    "X no longer takes the saved token. It was revoked, or a reply was lost, or "
                    "a copy of this channel has used it."
                )
        except OnetakeError:
            with suppress(TransientError):
                self._store.unlock(spent, locked_until)
            raise
        new = issued.tokens().model_copy(update={"refresh": issued.refresh_token or spent.refresh})
        self._store.rotate(spent, new)
        return new if self._stored() == new else None
