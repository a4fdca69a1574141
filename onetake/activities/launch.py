from datetime import datetime

from temporalio import activity

from onetake.config.channel import Channel
from onetake.model.names import Slot
from onetake.model.schedule import Firing


class LaunchActivities:
    def __init__(self, channel: Channel) -> None:
        self._config = channel.config
        self._ledger = channel.ledger

    @activity.defn(no_thread_cancel_exception=True)
    def admit_firing(self, pipeline: str, nominal: datetime) -> Firing:
        """Name the firing's slot, and skip it if it is late."""
        self._config.pipeline(pipeline)
        local, limits = nominal.astimezone(self._config.timezone), self._config.watchdog
        slot = Slot(pipeline=pipeline, date=local.date())
        if self._ledger.now() - nominal <= limits.late_after:
            return Firing(slot=slot, outcome="started")
        reason = f"it was due at {local:%Y-%m-%d %H:%M %Z}"
        skipped = self._ledger.schedules.skip_late(slot, reason, limits.deadline)
        return Firing(slot=slot, outcome="skipped" if skipped else "already started")
