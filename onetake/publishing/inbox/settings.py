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

    def __eq__(self, other: object) -> bool:
        """Stating a default wait changes what it means, so a running process must take it up."""
        return (
            isinstance(other, WatchSection)
            and super().__eq__(other)
            and self.model_fields_set == other.model_fields_set
        )

    @property
    def trusts_stream_settle(self) -> bool:
        """The owner has said how long a writer may pause. The default is only a guess."""
        return "stream_settle" in self.model_fields_set

    @property
    def trusts_sidecar_wait(self) -> bool:
        """The owner has said how late a sidecar may be. The default is only a guess."""
        return "sidecar_wait" in self.model_fields_set
