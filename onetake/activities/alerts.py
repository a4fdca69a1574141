from datetime import timedelta

from temporalio import activity

from onetake.activities.heartbeat import heartbeats
from onetake.config.channel import Channel
from onetake.model.errors import PermanentError, TransientError
from onetake.model.publishing import Alerter, NeedsPerson, Refused, TryLater


class AlertActivities:
    def __init__(self, channel: Channel, alerter: Alerter) -> None:
        self._ledger = channel.ledger
        self._console = channel.config.console
        self._alerter = alerter

    @activity.defn(no_thread_cancel_exception=True)
    def deliver_alert(self, alert_id: int) -> None:
        alert = self._ledger.journal.alert(alert_id)
        if alert is None or alert.delivered_at:
            return
        link = self._console.run_url(alert.run_id) if alert.run_id else None
        try:
            with heartbeats():
                self._alerter.alert(
                    incident=str(alert.id), text=alert.text, remedy=alert.remedy, link=link
                )
        except TryLater as limit:
            wait = max(limit.until - self._ledger.now(), timedelta(seconds=1))
            raise TransientError(str(limit), retry_after=wait) from None
        except (Refused, NeedsPerson) as refusal:
            raise PermanentError(str(refusal)) from None
        self._ledger.journal.mark_delivered(alert_id)

    @activity.defn(no_thread_cancel_exception=True)
    def record_undelivered(self, alert_id: int, reason: str) -> None:
        self._ledger.journal.mark_delivered(alert_id, error=reason)
