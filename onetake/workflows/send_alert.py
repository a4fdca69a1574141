"""Takes one of the ledger's alerts to the `alerts` destination. A repeat is better than silence."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

with workflow.unsafe.imports_passed_through():
    from onetake.activities.alerts import AlertActivities

from onetake.workflows.support import bookkeep, reason_of


@workflow.defn
class SendAlert:
    @workflow.run
    async def run(self, alert_id: int) -> None:
        try:
            await workflow.execute_activity_method(
                AlertActivities.deliver_alert,
                alert_id,
                schedule_to_close_timeout=timedelta(days=3),
                start_to_close_timeout=timedelta(minutes=5),
                heartbeat_timeout=timedelta(seconds=15),
                retry_policy=RetryPolicy(maximum_interval=timedelta(minutes=10)),
            )
        except ActivityError as error:
            await bookkeep(AlertActivities.record_undelivered, alert_id, reason_of(error))
