"""OAuth tokens that rotate, and so must have one home for all hosts."""

from datetime import datetime, timedelta
from typing import Protocol

from pydantic import Field

from onetake.model.value import Value


class Tokens(Value):
    access: str = Field(repr=False)
    refresh: str = Field(repr=False)
    """It works once."""
    renew_at: datetime


class Grant(Value):
    """An account's consent to one app."""

    account: str | None
    """None until the platform has said whose it is."""
    tokens: Tokens | None
    """None in a restored ledger."""


class TokenStore(Protocol):
    """One destination's grant. Any method may raise TransientError."""

    def read(self) -> Grant | None:
        """None if the destination has never signed in to this app."""

    def sign_in(self, tokens: Tokens) -> None:
        """Replace the grant, and end the alerts that asked for a sign-in."""

    def identify(self, tokens: Tokens, account: str) -> None:
        """Record whose tokens these are. Destinations with one account then share one grant."""

    def lock(self, tokens: Tokens, lease: timedelta) -> datetime | None:
        """Take the right to refresh these tokens, and return when it ends.

        `lease` is for the request, and the store adds the time that saving may take.
        None if they have been replaced, or if someone else has the right.
        """

    def unlock(self, tokens: Tokens, until: datetime) -> None:
        """Give back what `lock` gave, after a refresh that failed."""

    def rotate(self, spent: Tokens, new: Tokens) -> None:
        """Save a refresh's result and end the lock. A sign-in since then wins.

        If it raises TransientError, it goes on trying in the background.
        """

    def remind(self, text: str) -> None:
        """Open an alert that lasts until the next sign-in."""
