from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from temporalio import activity

from onetake.config.schedule import WatchdogSection
from onetake.ledger.schedules import ScheduleHistory
from onetake.model.names import Slot
from onetake.model.schedule import Firing


@dataclass(frozen=True, kw_only=True)
class LaunchActivities:
    schedules: ScheduleHistory
    now: Callable[[], datetime]
    require_pipeline: Callable[[str], object]
    timezone: ZoneInfo
    limits: WatchdogSection

    @activity.defn(no_thread_cancel_exception=True)
    def admit_firing(self, pipeline: str, nominal: datetime) -> Firing:
        """Name the firing's slot, and skip it if it is late."""
        self.require_pipeline(pipeline)
        local = nominal.astimezone(self.timezone)
        slot = Slot(pipeline=pipeline, date=local.date())
        if self.now() - nominal <= self.limits.late_after:
            return Firing(slot=slot, outcome="started")
        reason = f"it was due at {local:%Y-%m-%d %H:%M %Z}"
        skipped = self.schedules.skip_late(slot, reason, self.limits.deadline)
        return Firing(slot=slot, outcome="skipped" if skipped else "already started")
