from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from temporalio import activity

from onetake.activities.heartbeat import heartbeats
from onetake.ledger.journal import Journal
from onetake.model.errors import PermanentError, TransientError
from onetake.model.journal import in_zone
from onetake.model.publishing import Alerter, NeedsPerson, Refused, TryLater


@dataclass(frozen=True, kw_only=True)
class AlertActivities:
    alerter: Alerter
    journal: Journal
    now: Callable[[], datetime]
    timezone: ZoneInfo
    run_url: Callable[[str], str | None]

    @activity.defn(no_thread_cancel_exception=True)
    def deliver_alert(self, alert_id: int) -> None:
        alert = self.journal.alert(alert_id)
        if alert is None or alert.delivered_at:
            return
        link = self.run_url(alert.run_id) if alert.run_id else None
        text = in_zone(alert.text, self.timezone)
        try:
            with heartbeats():
                self.alerter.alert(
                    incident=str(alert.id), text=text, remedy=alert.remedy, link=link
                )
        except TryLater as limit:
            wait = max(limit.until - self.now(), timedelta(seconds=1))
            raise TransientError(str(limit), retry_after=wait) from None
        except (Refused, NeedsPerson) as refusal:
            raise PermanentError(str(refusal)) from None
        self.journal.mark_delivered(alert_id)

    @activity.defn(no_thread_cancel_exception=True)
    def record_undelivered(self, alert_id: int, reason: str) -> None:
        self.journal.mark_delivered(alert_id, error=reason)
