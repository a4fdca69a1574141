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
    stream_settle: PositiveDuration = timedelta(minutes=10)
    sidecar_wait: Duration = timedelta(seconds=20)
    part_wait: Duration = timedelta(hours=6)
    rescan: PositiveDuration = timedelta(seconds=30)
