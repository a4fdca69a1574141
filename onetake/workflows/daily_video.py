"""One pipeline's video for one day."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from pydantic import ValidationError
from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ApplicationError, FailureError, is_cancelled_exception

with workflow.unsafe.imports_passed_through():
    from onetake.activities.making import MakingActivities, Stopped
    from onetake.activities.runs import Report, RunActivities
    from onetake.model.errors import InputError
    from onetake.model.names import RENDER_QUEUE, AttemptRef, Slot
    from onetake.model.post import Superseded
    from onetake.model.run import RunState

from onetake.workflows.run import RunWorkflow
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
_RENDER = _limits(minutes=45, attempts=6, longest_wait=30) | {"task_queue": RENDER_QUEUE}
_REVIEW = _limits(minutes=45, attempts=8, longest_wait=120)
_HOLD_RECHECK = timedelta(seconds=15)


@workflow.defn(failure_exception_types=[ValidationError])
class DailyVideo(RunWorkflow):
    def __init__(self) -> None:
        super().__init__(RunState.MAKING)

    @workflow.run
    async def run(self, slot: Slot | None = None) -> Report:
        if slot is None:
            example = '{"pipeline": "NAME", "date": "YYYY-MM-DD"}'
            raise ApplicationError(f"Start this with the input {example}", non_retryable=True)
        require_id(slot.id)
        async with self.resuming(slot):
            while await self.has_work():
                if self.progress.state is RunState.MAKING:
                    await self._attempt(slot)
                await self.approval()
                await self.publish_everywhere()
        return self.result()

    async def _make_video(self, slot: Slot) -> None:
        if not self.progress.attempts:
            await self._step(MakingActivities.gather_facts, slot, f"Facts for {slot.date}", _FACTS)
        script = await self._step(MakingActivities.write_script, slot, "Script", _SCRIPT)
        attempt = AttemptRef(run_id=slot.id, number=script.attempt)
        label = f"attempt {attempt.number}"
        # Local, since it asks nothing outside and takes milliseconds.
        check = await workflow.execute_local_activity_method(
            MakingActivities.check_script, attempt, summary=f"Check {label}", **_CHECK
        )
        if isinstance(check, Stopped) or check.vetoes:
            return
        await self._step(MakingActivities.render_video, attempt, f"Render {label}", _RENDER)
        self.in_review = attempt.number
        await self._step(MakingActivities.review_video, attempt, f"Review {label}", _REVIEW)

    async def _attempt(self, slot: Slot) -> None:
        """After a rejection the run is still `making`, which brings the next attempt."""
        if hold := self.progress.hold:
            # A change of settings wakes only runs that have posts, so this one asks again.
            await self.sleep(self.progress.heartbeat or _HOLD_RECHECK, hold)
            await self.refresh()
            return
        try:
            with suppress(Superseded):
                await self._make_video(slot)
        except FailureError as error:
            if is_cancelled_exception(error):
                raise
            bad_input = raised(error, InputError.__name__)
            await bookkeep(RunActivities.fail_slot, slot.id, reason_of(error), bad_input)
        await self.refresh()
        self.in_review = None

    async def _step(self, method: Any, argument: object, label: str, limits: dict[str, Any]) -> Any:
        result = await workflow.execute_activity_method(
            method, argument, summary=label, heartbeat_timeout=self.progress.heartbeat, **limits
        )
        if isinstance(result, Stopped):
            raise Superseded
        return result
