from datetime import timedelta

from onetake.config.base import PositiveDuration, Section


class HousekeepingSection(Section):
    keep_media: PositiveDuration = timedelta(days=30)
