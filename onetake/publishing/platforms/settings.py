"""What every `[destinations.NAME]` section has, and the folder's own."""

from datetime import timedelta
from typing import ClassVar, Literal

from pydantic import Field

from onetake.model.settings import Duration, LocalPath, PositiveDuration, Section


class DestinationSection(Section):
    announces: ClassVar[bool] = False
    """It tells of posts elsewhere, and takes no video."""
    always_public: ClassVar[bool] = False
    """It gets no private or unlisted video."""
    stages_privately: ClassVar[bool] = False
    """A post stays private until `release`, and the platform can hold an embargo itself."""
    can_look_up: ClassVar[bool] = True

    daily_cap: int | None = Field(default=None, ge=1)
    monthly_cap: int | None = Field(default=None, ge=1)
    backlog_spacing: Duration = timedelta(minutes=5)
    concurrency: int = Field(default=2, ge=1, le=64)
    request_timeout: PositiveDuration = timedelta(seconds=30)
    max_attempts: int = Field(default=5, ge=1, le=100)
    retry_interval: PositiveDuration = timedelta(seconds=1)


class FolderSection(DestinationSection):
    kind: Literal["folder"]
    path: LocalPath
    backlog_spacing: Duration = timedelta(0)
