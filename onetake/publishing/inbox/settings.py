"""A `[watch.NAME]` section."""

from datetime import timedelta

from onetake.model.settings import Destinations, Duration, LocalPath, PositiveDuration, Section
from onetake.model.watching import Existing


class WatchSection(Section):
    path: LocalPath
    publish: Destinations
    existing: Existing = "ask"
    vertical: bool = False
    synthetic_media: bool | None = None
    """For videos whose sidecar does not say."""
    settle: PositiveDuration = timedelta(seconds=5)
    stream_settle: PositiveDuration | None = None
    """The longest that a writer pauses. Unless the owner says, a stream's end is in doubt."""
    sidecar_wait: Duration | None = None
    """The latest that a sidecar comes. Unless the owner says, one may always be on its way."""
    part_wait: Duration = timedelta(hours=6)
    rescan: PositiveDuration = timedelta(seconds=30)

    @property
    def stream_rest(self) -> timedelta:
        return self.stream_settle or timedelta(minutes=10)

    @property
    def rest_without_sidecar(self) -> timedelta:
        wait = timedelta(seconds=20) if self.sidecar_wait is None else self.sidecar_wait
        return max(self.settle, wait)
