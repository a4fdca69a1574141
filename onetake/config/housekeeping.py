from datetime import timedelta

from pydantic import Field

from onetake.model.settings import PositiveDuration, Section


class HousekeepingSection(Section):
    keep_media: PositiveDuration = timedelta(days=30)
    keep_cache: PositiveDuration = timedelta(days=30)
    min_free_mb: int = Field(default=500, ge=0)
    """Less room than this on the disk of `data_dir` raises an alert."""
