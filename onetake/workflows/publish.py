"""One post to one destination, on that destination's own task queue."""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import Any

from pydantic import ValidationError
from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, FailureError, is_cancelled_exception

with workflow.unsafe.imports_passed_through():
    from onetake.activities.publishing import Order, PublishingActivities
    from onetake.activities.visibility import STATE
    from onetake.model.names import PostRef
    from onetake.model.post import Action, PostState, Step

from onetake.workflows.details import as_text
from onetake.workflows.support import (
    WAKE,
    Wakeable,
    bookkeep,
    history_is_long,
    reason_of,
    require_id,
    stop_if_cancelled,
)


@workflow.defn(failure_exception_types=[ValidationError])
class Publish(Wakeable):
    def __init__(self) -> None:
        super().__init__()
        self._shown: PostState | None = None

    @workflow.run
    async def run(self, post: PostRef) -> PostState:
        require_id(post.id)
        try:
            while not history_is_long():
                self.woken = False
                order = await bookkeep(PublishingActivities.next_step, post)
                await self._show(post, order.step)
                stop_if_cancelled()
                if order.step.action is Action.FINISH and not self.woken:
                    return order.step.state
                await self._take_step(post, order)
            stop_if_cancelled()
        except (asyncio.CancelledError, FailureError) as error:
            if is_cancelled_exception(error):
                await bookkeep(PublishingActivities.cancel_post, post)
            raise
        workflow.continue_as_new(post)

    async def _take_step(self, post: PostRef, order: Order) -> None:
        step = order.step
        try:
            match step.action:
                case Action.WAIT:
                    await self.sleep(step.wait, step.reason or step.state)
                case Action.SEND:
                    # Retrying is safe: an attempt that finds a claim leaves it to a look.
                    if unrecorded := await _call(order, PublishingActivities.send, post):
                        await bookkeep(PublishingActivities.record_outcome, post, unrecorded)
                case Action.LOOK:
                    await _call(order, PublishingActivities.look_up, post)
                case Action.RELEASE:
                    await _call(order, PublishingActivities.release, post)
                case Action.FOLLOW_UP:
                    await _call(order, PublishingActivities.follow_up, post, step.follow_up)
        except ActivityError as error:
            if is_cancelled_exception(error):
                raise
            await bookkeep(PublishingActivities.give_up_for_now, post, step, reason_of(error))

    async def _show(self, post: PostRef, step: Step) -> None:
        workflow.set_current_details(f"**{step.state}** {as_text(step.reason or '')}")
        if step.state is self._shown:
            return
        self._shown = step.state
        if workflow.info().typed_search_attributes.get(STATE):
            workflow.upsert_search_attributes([STATE.value_set(step.state.value)])
        if step.state is not PostState.SENDING:
            # The run's workflow may be gone. This post carries on regardless.
            with suppress(FailureError):
                await workflow.get_external_workflow_handle(post.run_id).signal(WAKE)


async def _call(order: Order, method: Any, *arguments: object) -> Any:
    policy = order.policy
    return await workflow.execute_activity_method(
        method,
        args=arguments,
        summary=order.step.follow_up or None,
        start_to_close_timeout=timedelta(hours=2),
        heartbeat_timeout=policy.heartbeat,
        retry_policy=RetryPolicy(
            initial_interval=policy.retry_interval,
            maximum_interval=policy.retry_interval * 30,
            maximum_attempts=policy.max_attempts,
        ),
    )
