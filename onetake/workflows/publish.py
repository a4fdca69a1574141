"""One post to one destination, on that destination's own task queue."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import Any

from pydantic import ValidationError
from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import (
    ActivityError,
    ApplicationError,
    FailureError,
    is_cancelled_exception,
)

with workflow.unsafe.imports_passed_through():
    from onetake.activities.publishing import PublishingActivities as Activities
    from onetake.activities.visibility import STATE
    from onetake.model.gate import Rules
    from onetake.model.names import PostRef
    from onetake.model.post import Outcome, PostState, PostStatus, PublishInput, Stage, Turn, Wait

from onetake.workflows.details import post_details
from onetake.workflows.support import (
    WAKE,
    Wakeable,
    bookkeep,
    doubled,
    history_is_long,
    reason_of,
    require_id,
    stop_if_cancelled,
)

POST_FAILED = "PostFailed"

_LONGEST_LOOK_INTERVAL = timedelta(hours=6)
_OUTAGES_BEFORE_ALERT = 3
_SLOW_PROCESSING = timedelta(minutes=10)
_SHORTEST_POLL = timedelta(seconds=0.1)


@workflow.defn(failure_exception_types=[ValidationError])
class Publish(Wakeable):
    @workflow.init
    def __init__(self, post: PublishInput) -> None:
        super().__init__()
        self._post = PostRef(run_id=post.run_id, destination=post.destination)
        self._memory = post.memory.model_copy()
        self._rules = Rules()
        self._status = PostStatus(state=PostState.QUEUED)
        self._turn = Turn(status=self._status, stage=Stage.UNSENT)
        self._reported: tuple[PostState, bool] | None = None

    @workflow.run
    async def run(self, post: PublishInput) -> PostStatus:
        require_id(post.id)
        try:
            while self._turn.stage is not Stage.DONE or self.woken:
                self._rules = await bookkeep(Activities.read_rules)
                try:
                    await self._deliver()
                except ActivityError as error:
                    await self._wait_out_outage(error)
        except (asyncio.CancelledError, FailureError) as error:
            if is_cancelled_exception(error):
                self._show(await bookkeep(Activities.cancel_post, self._post))
            raise
        if self._status.state in (PostState.FAILED, PostState.EXPIRED):
            raise ApplicationError(self._status.reason or "", type=POST_FAILED, non_retryable=True)
        return self._status

    async def _deliver(self) -> None:
        """Go through the stages in order, skipping those that the ledger says are done."""
        await self._take_turn()
        while self._turn.wait is not None:
            await self._sleep(self._turn.wait, self._turn.side_step or self._status.reason)
            await self._take_turn()
        while self._turn.allows(Stage.UNSENT):
            await self._send()
        while self._turn.allows(Stage.IN_DOUBT):
            await self._look()
        while self._turn.allows(Stage.UPLOADED):
            await self._release()
        while self._turn.allows(Stage.SIDE_STEPS):
            await self._side_step(self._turn.side_step)
        while self._turn.allows(Stage.CANCELLED_LATE):
            await self._last_look()

    async def _send(self) -> None:
        # Retrying is safe: an attempt that finds a claim sends nothing.
        outcome = await self._call(Activities.send, "Upload, claim and commit")
        if outcome.unrecorded:
            await bookkeep(Activities.record_outcome, self._post, outcome)
        await self._wait_if_processing(outcome)
        await self._take_turn()

    async def _look(self) -> None:
        """Look with growing waits. Hold the post when that has taken too long, and look on."""
        rules = self._rules
        outcome = await self._call(Activities.look_up, "Look for the post")
        if outcome.kind in ("not seen", "resumable", "no answer"):
            looked = self._time_spent_looking()
            pause = looked if outcome.kind == "resumable" else max(looked, rules.first_look)
            if rules.can_look_up and looked < rules.hold_after:
                await self._sleep(min(pause, rules.hold_after - looked), "Next look")
            else:
                stop = not rules.can_look_up or looked >= rules.look_for
                self._show(await bookkeep(Activities.hold_post, self._post, outcome, stop))
                if not stop:
                    await self._sleep(min(pause, _LONGEST_LOOK_INTERVAL), "Held. Next look")
        await self._take_turn()

    async def _release(self) -> None:
        await self._wait_if_processing(await self._call(Activities.release, "Make it visible"))
        await self._take_turn()

    async def _side_step(self, name: str) -> None:
        try:
            await self._call(Activities.side_step, name, name)
        except ActivityError as error:
            if is_cancelled_exception(error):
                raise
            await bookkeep(Activities.fail_side_step, self._post, name, reason_of(error))
        await self._take_turn()

    async def _last_look(self) -> None:
        outcome = await self._call(Activities.last_look, "Look for the cancelled post")
        if outcome.kind == "no answer":
            if (looked := self._time_spent_looking()) >= self._rules.look_for:
                await bookkeep(Activities.give_up_last_look, self._post)
            else:
                pause = min(max(looked, self._rules.first_look), _LONGEST_LOOK_INTERVAL)
                await self._sleep(pause, "Next look")
        await self._take_turn()

    async def _wait_if_processing(self, outcome: Outcome) -> None:
        waited, self._memory.processing = self._memory.processing, timedelta(0)
        if outcome.kind not in ("processing", "embargoed"):
            return
        if waited > self._rules.processing_limit:
            await bookkeep(Activities.fail_processing, self._post, outcome.reason)
            return
        pause, began = max(outcome.wait, waited / 10, _SHORTEST_POLL), workflow.now()
        shown = pause if max(waited, pause) > _SLOW_PROCESSING else None
        self._show(await bookkeep(Activities.record_processing, self._post, outcome.reason, shown))
        await self._sleep(pause, outcome.reason)
        if outcome.kind == "processing":
            # Only the waits asked for count, so that our own downtime cannot fail a post.
            self._memory.processing = waited + min(pause, workflow.now() - began)

    async def _wait_out_outage(self, error: ActivityError) -> None:
        """A step used up its retries. The post waits, longer each time, and is never dropped."""
        if is_cancelled_exception(error):
            raise error
        pause = doubled(self._rules.outage_wait, self._memory.outages, self._rules.recheck)
        self._memory.outages += 1
        reason, alert = reason_of(error), self._memory.outages >= _OUTAGES_BEFORE_ALERT
        self._show(await bookkeep(Activities.record_outage, self._post, reason, pause, alert))
        await self._sleep(pause, reason)

    async def _take_turn(self) -> None:
        """Ask the ledger how far the post has come, and whether it may go on."""
        stop_if_cancelled()
        if history_is_long():
            workflow.continue_as_new(PublishInput(**dict(self._post), memory=self._memory))
        self.woken = False
        self._turn = turn = await bookkeep(Activities.take_turn, self._post)
        if turn.wait is not None or not (turn.in_doubt or turn.stage is Stage.CANCELLED_LATE):
            self._memory.looking_since = None
        self._show(turn.status)
        await self._report()
        stop_if_cancelled()

    async def _call(self, method: Any, summary: str, *arguments: object) -> Any:
        rules = self._rules
        result = await workflow.execute_activity_method(
            method,
            args=(self._post, *arguments),
            summary=summary,
            start_to_close_timeout=timedelta(hours=2),
            heartbeat_timeout=rules.heartbeat,
            retry_policy=RetryPolicy(
                initial_interval=rules.retry_interval,
                maximum_interval=rules.retry_interval * 30,
                maximum_attempts=rules.max_attempts,
            ),
        )
        if isinstance(result, Outcome) and result.receipt:
            self._memory.outages = 0
        return result

    async def _sleep(self, wait: Wait, reason: str | None) -> None:
        await self._report()
        await self.sleep(wait, reason or self._status.state)

    def _time_spent_looking(self) -> timedelta:
        self._memory.looking_since = self._memory.looking_since or workflow.now()
        return workflow.now() - self._memory.looking_since

    def _show(self, status: PostStatus) -> None:
        changed, self._status = status.state is not self._status.state, status
        workflow.set_current_details(post_details(status))
        if changed and workflow.info().typed_search_attributes.get(STATE) is not None:
            workflow.upsert_search_attributes([STATE.value_set(status.state.value)])

    async def _report(self) -> None:
        """Wake the run's workflow when there is news that this workflow's end will not bring."""
        state, done = news = self._status.state, self._turn.stage is Stage.DONE
        under_way = state in (PostState.QUEUED, PostState.SENDING)
        if news != self._reported and (self._memory.report_end if done else not under_way):
            self._reported = news
            # The run's workflow may be gone. This post carries on regardless.
            with suppress(FailureError):
                await workflow.get_external_workflow_handle(self._post.run_id).signal(WAKE)

    @workflow.signal
    def report_end(self) -> None:
        """Sent by an execution of the run that is not this workflow's parent."""
        if not self._memory.report_end:
            self._memory.report_end = self.woken = True

    @workflow.query
    def status(self) -> PostStatus:
        return self._status.model_copy(update={"sleeps_until": self.sleeps_until})
