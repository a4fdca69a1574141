"""Asks a destination how its recent videos did. A failure is an alert, and touches no post."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, is_cancelled_exception

with workflow.unsafe.imports_passed_through():
    from onetake.activities.results import ResultsActivities
    from onetake.model.errors import PermanentError
    from onetake.model.names import publish_queue

from onetake.workflows.support import bookkeep, raised, reason_of


@workflow.defn
class CollectResults:
    @workflow.run
    async def run(self, destination: str) -> int:
        try:
            return await self._collect(destination)
        except ActivityError as error:
            if not is_cancelled_exception(error):
                refused = raised(error, PermanentError.__name__)
                await bookkeep(
                    ResultsActivities.record_failed_collection, reason_of(error), refused
                )
            raise

    async def _collect(self, destination: str) -> int:
        return await workflow.execute_activity_method(
            ResultsActivities.collect_results,
            task_queue=publish_queue(destination),
            schedule_to_close_timeout=timedelta(hours=6),
            start_to_close_timeout=timedelta(minutes=10),
            heartbeat_timeout=timedelta(seconds=15),
            # Every try costs quota.
            retry_policy=RetryPolicy(
                initial_interval=timedelta(seconds=2), backoff_coefficient=60, maximum_attempts=3
            ),
        )
