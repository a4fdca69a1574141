"""Turns a Schedule's firing into a slot. A Schedule cannot choose its workflow's ID by itself."""

from datetime import datetime, timedelta

from temporalio import workflow
from temporalio.common import SearchAttributeKey, WorkflowIDReusePolicy
from temporalio.exceptions import ApplicationError, WorkflowAlreadyStartedError

with workflow.unsafe.imports_passed_through():
    from onetake.activities.launch import LaunchActivities
    from onetake.model.schedule import Firing

from onetake.workflows.support import bookkeep

_NOMINAL_TIME = SearchAttributeKey.for_datetime("TemporalScheduledStartTime")
_CLOCK_SKEW = timedelta(minutes=1)


@workflow.defn
class Launch:
    @workflow.run
    async def run(self, pipeline: str = "") -> Firing:
        firing = await bookkeep(LaunchActivities.admit_firing, pipeline, _nominal_time())
        if firing.outcome != "started":
            return firing
        slot = firing.slot
        try:
            await workflow.start_child_workflow(
                "DailyVideo",
                slot,
                id=slot.id,
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                cancellation_type=workflow.ChildWorkflowCancellationType.ABANDON,
                static_summary=slot.summary,
            )
        except WorkflowAlreadyStartedError:
            return Firing(slot=slot, outcome="already started")
        return firing


def _nominal_time() -> datetime:
    nominal = workflow.info().typed_search_attributes.get(_NOMINAL_TIME)
    if nominal is None:
        raise ApplicationError(
            "Only a Schedule starts Launch. Trigger it, or start DailyVideo with a date.",
            non_retryable=True,
        )
    if nominal > workflow.now() + _CLOCK_SKEW:
        raise ApplicationError(
            "This backfill reaches into the future. Its slot is left for the real firing.",
            non_retryable=True,
        )
    return nominal
