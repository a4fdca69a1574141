"""Asks a destination how its recent videos did. A failure ends here, and touches no post."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from onetake.activities.results import ResultsActivities
    from onetake.model.names import publish_queue


@workflow.defn
class CollectResults:
    @workflow.run
    async def run(self, destination: str) -> int:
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
