"""What a platform tells the rest of onetake, through its `[destinations.NAME]` section.

Every command loads these classes. So a method imports its adapter only when it is called.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import ClassVar
from zoneinfo import ZoneInfo

from pydantic import Field

from onetake.model.metadata import Limits
from onetake.model.publishing import Alerter, Publisher
from onetake.model.results import Collector
from onetake.model.settings import Duration, PositiveDuration, Section, ShortDuration
from onetake.model.tokens import TokenStore


@dataclass(frozen=True)
class Quota:
    """The uploads that a platform allows between two midnights in `zone`."""

    uploads: int
    zone: ZoneInfo


class DestinationSection(Section, ABC):
    announces: ClassVar[bool] = False
    """It tells of posts elsewhere, and takes no video."""
    always_public: ClassVar[bool] = False
    """It gets no private or unlisted video."""
    stages_privately: ClassVar[bool] = False
    """A post stays private until `release`, and the platform can hold an embargo itself."""
    lists_markers: ClassVar[bool] = False
    """Its recent posts carry their markers, and so show that a run has gone out elsewhere too."""
    limits: ClassVar[Limits] = Limits()
    """The text that it refuses. A platform that shortens text to fit states none."""
    quota: ClassVar[Quota | None] = None
    secret_patterns: ClassVar[tuple[str, ...]] = ()
    """Regular expressions for the secrets in its addresses, which are hidden in logs and errors."""

    kind: str
    daily_cap: int | None = Field(default=None, ge=1)
    monthly_cap: int | None = Field(default=None, ge=1)
    backlog_spacing: Duration = timedelta(minutes=5)
    concurrency: int = Field(default=2, ge=1, le=64)
    request_timeout: ShortDuration = timedelta(seconds=30)
    max_attempts: int = Field(default=5, ge=1, le=100)
    retry_interval: ShortDuration = timedelta(seconds=1)

    @property
    def can_look_up(self) -> bool:
        """Whether these keys can find a post whose reply was lost."""
        return True

    @property
    def app(self) -> str:
        """Names what its tokens belong to, if the ledger keeps any. No secret."""
        return self.kind

    @abstractmethod
    def publisher(self, store: TokenStore) -> Publisher:
        """`store` is for a platform whose tokens change, and so cannot stay in the settings."""


class PublicVideoSection(DestinationSection):
    """A platform that processes an upload, and then shows it in a public post."""

    always_public = True

    processing_timeout: PositiveDuration = timedelta(minutes=30)


class TakesAlerts(ABC):
    """A section that `alerts` may name."""

    @abstractmethod
    def alerter(self) -> Alerter: ...


class GivesResults(ABC):
    """A section whose posts' views and likes are collected daily."""

    @abstractmethod
    def collector(self, store: TokenStore) -> Collector: ...


@dataclass(frozen=True, kw_only=True)
class SignInDialog:
    """What `onetake auth` offers a platform."""

    show: Callable[[str], None]
    ask: Callable[[str], str]
    client_secrets: Path
    store: TokenStore


class SignsIn(ABC):
    """A section whose keys come from `onetake auth`."""

    @abstractmethod
    def sign_in(self, dialog: SignInDialog) -> None:
        """Get the owner's consent and save the keys. A failure leaves the old keys as they were."""
