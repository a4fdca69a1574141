"""A slot: facts ─▶ script ─▶ render ─▶ review ─▶ approval ─▶ publish."""

from datetime import timedelta
from typing import Any

from pydantic import ValidationError
from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, is_cancelled_exception

with workflow.unsafe.imports_passed_through():
    from onetake.activities.making import MakingActivities
    from onetake.activities.runs import Decision, Failure, Progress, RunActivities
    from onetake.model.errors import InputError
    from onetake.model.names import RENDER_QUEUE, Slot
    from onetake.model.post import Superseded
    from onetake.model.run import RunState

from onetake.workflows.run import Report, RunWorkflow
from onetake.workflows.support import bookkeep, raised, reason_of, require_id


def _limits(*, minutes: int, attempts: int, longest_wait: int) -> dict[str, Any]:
    return {
        "start_to_close_timeout": timedelta(minutes=minutes),
        "retry_policy": RetryPolicy(
            maximum_attempts=attempts, maximum_interval=timedelta(seconds=longest_wait)
        ),
    }


# These retries are for outages and lost workers. Rejections are counted in the ledger.
_FACTS = _limits(minutes=10, attempts=9, longest_wait=120)
_SCRIPT = _limits(minutes=15, attempts=8, longest_wait=120)
_CHECK = _limits(minutes=1, attempts=5, longest_wait=10)
_RENDER = _limits(minutes=45, attempts=6, longest_wait=30) | {
    "task_queue": RENDER_QUEUE,
    # Else a render worker that returns after a week would bring out a week's stale videos.
    "schedule_to_start_timeout": timedelta(hours=24),
}
_REVIEW = _limits(minutes=45, attempts=8, longest_wait=120)


@workflow.defn(failure_exception_types=[ValidationError])
class DailyVideo(RunWorkflow):
    @workflow.run
    async def run(self, slot: Slot | None = None) -> Report:
        if slot is None:
            example = '{"pipeline": "NAME", "date": "YYYY-MM-DD"}'
            raise ApplicationError(f"Start this with the input {example}", non_retryable=True)
        require_id(slot.id)
        self._slot = slot
        return await self.resume(slot)

    async def advance(self, progress: Progress) -> bool:
        match progress.state:
            case RunState.MAKING:
                await self._attempt_or_fail(progress)
            case RunState.AWAITING_APPROVAL:
                await self.sleep(progress.time_to_approve, "Awaiting approval")
                await bookkeep(RunActivities.lapse_approval, self.run_id)
            case _:
                return await super().advance(progress)
        return True

    async def _attempt(self, progress: Progress) -> None:
        """One attempt. After a rejection the run is still `making`, which brings the next."""

        async def step(method: Any, argument: object, summary: str, limits: dict[str, Any]) -> Any:
            return await workflow.execute_activity_method(
                method, argument, summary=summary, heartbeat_timeout=progress.heartbeat, **limits
            )

        slot = self._slot
        if not progress.attempts:
            await step(MakingActivities.gather_facts, slot, f"Facts for {slot.date}", _FACTS)
        attempt = await step(MakingActivities.write_script, slot, "Script", _SCRIPT)
        label = f"attempt {attempt.number}"
        vetoes = await step(MakingActivities.check_script, attempt, f"Check {label}", _CHECK)
        if not vetoes:
            await step(MakingActivities.render_video, attempt, f"Render {label}", _RENDER)
            await step(MakingActivities.review_video, attempt, f"Review {label}", _REVIEW)

    async def _attempt_or_fail(self, progress: Progress) -> None:
        try:
            await self._attempt(progress)
        except ActivityError as error:
            if is_cancelled_exception(error):
                raise
            # Superseded is no failure: the ledger has skipped, rejected or otherwise moved on.
            if not raised(error, Superseded):
                failure = Failure(
                    run_id=self.run_id, reason=reason_of(error), bad_input=raised(error, InputError)
                )
                await bookkeep(RunActivities.fail_slot, failure)

    @workflow.update
    async def decide(self, decision: Decision) -> RunState:
        """Approve or reject the video that awaits approval."""
        state = await bookkeep(RunActivities.record_decision, self.run_id, decision)
        self.wake()
        return state
