"""What a slot and a finished file have in common: showing progress, and publishing."""

import asyncio
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.common import (
    SearchAttributePair,
    TypedSearchAttributes,
    WorkflowIDReusePolicy,
)
from temporalio.exceptions import (
    ApplicationError,
    ChildWorkflowError,
    FailureError,
    WorkflowAlreadyStartedError,
    is_cancelled_exception,
)

with workflow.unsafe.imports_passed_through():
    from onetake.activities.runs import Progress, RunActivities
    from onetake.activities.visibility import DATE, PIPELINE, STATE, register_search_attributes
    from onetake.model.names import PostRef, Slot, publish_queue
    from onetake.model.post import PostState
    from onetake.model.run import RunState
    from onetake.model.value import Value

from onetake.workflows.details import details
from onetake.workflows.publish import Publish
from onetake.workflows.support import Wakeable, bookkeep, history_is_long, stop_if_cancelled

_RESTART_PAUSE = timedelta(seconds=2)
_MOST_DOUBLINGS = 8


class Report(Value):
    state: RunState
    reason: str | None
    attempts: int
    score: float | None
    posts: dict[str, PostState]


class RunWorkflow(Wakeable):
    def __init__(self) -> None:
        super().__init__()
        self.run_id = workflow.info().workflow_id
        self._labels: list[SearchAttributePair[str]] | None = None
        self._shown: Progress | None = None
        self._children: dict[str, asyncio.Task[None]] = {}
        self._restarts: Counter[str] = Counter()
        self._poll = _RESTART_PAUSE

    async def advance(self, progress: Progress) -> bool:
        """Do the next thing. False when nothing is left."""
        if progress.due:
            await self._publish(progress)
        return bool(progress.due)

    async def resume(self, slot: Slot | None = None) -> Report:
        """Read the ledger, do the next thing, and repeat until nothing is left."""
        try:
            if slot:
                await bookkeep(RunActivities.open_slot, slot)
            await self._label(slot)
            while not history_is_long():
                self.woken = False
                progress = await self.read_progress()
                stop_if_cancelled()
                if not await self.advance(progress) and not self.woken:
                    await workflow.wait_condition(workflow.all_handlers_finished)
                    return _report(progress)
            stop_if_cancelled()
        except (asyncio.CancelledError, FailureError) as error:
            if is_cancelled_exception(error):
                await bookkeep(RunActivities.cancel_run, self.run_id)
                await self.read_progress()
            raise
        await workflow.wait_condition(workflow.all_handlers_finished)
        workflow.continue_as_new(slot or self.run_id)

    async def read_progress(self) -> Progress:
        progress = await bookkeep(RunActivities.read_progress, self.run_id)
        shown, self._shown = self._shown, progress
        workflow.set_current_details(details(progress))
        if self._labels is not None and (not shown or shown.state is not progress.state):
            labels = (label.key.value_set(label.value) for label in self._labels)
            workflow.upsert_search_attributes([*labels, STATE.value_set(progress.state.value)])
        if progress.findings != (shown.findings if shown else ()):
            # Unlike the details, a memo can be read while no worker runs.
            workflow.upsert_memo({"findings": list(progress.findings)})
        return progress

    async def _label(self, slot: Slot | None) -> None:
        if await workflow.execute_local_activity(
            register_search_attributes, start_to_close_timeout=timedelta(seconds=30)
        ):
            pairs = {PIPELINE: slot.pipeline, DATE: str(slot.date)} if slot else {}
            self._labels = [SearchAttributePair(key, value) for key, value in pairs.items()]

    async def _publish(self, progress: Progress) -> None:
        """Keep one child running for each post that has work. None waits for another."""
        for destination in progress.due:
            if destination not in self._children:
                await self._start_child(PostRef(run_id=self.run_id, destination=destination))
        if self._children.keys() >= set(progress.due):
            await self.sleep(progress.recheck, "Publishing")
        else:
            # An earlier execution started that child, so its end cannot be awaited here.
            await self.sleep(self._poll, "Publishing")
            self._poll = _RESTART_PAUSE if self.woken else min(self._poll * 2, progress.recheck)

    async def _start_child(self, post: PostRef) -> None:
        labels = (
            [] if self._labels is None else [*self._labels, SearchAttributePair(STATE, "queued")]
        )
        with suppress(WorkflowAlreadyStartedError):
            child = await workflow.start_child_workflow(
                Publish.run,
                post,
                id=post.id,
                task_queue=publish_queue(post.destination),
                # The ledger, not the ID, is what keeps a finished post from going again.
                id_reuse_policy=WorkflowIDReusePolicy.ALLOW_DUPLICATE,
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                cancellation_type=workflow.ChildWorkflowCancellationType.ABANDON,
                search_attributes=TypedSearchAttributes(labels),
                static_summary=f"Publish to {post.destination}",
            )
            self._children[post.destination] = asyncio.create_task(self._watch(post, child))

    async def _watch(self, post: PostRef, child: "asyncio.Future[PostState]") -> None:
        try:
            await child
        except ChildWorkflowError:
            pause = _RESTART_PAUSE * 2 ** min(self._restarts[post.destination], _MOST_DOUBLINGS)
            self._restarts[post.destination] += 1
            await workflow.sleep(pause, summary=f"Restart {post.destination}")
        del self._children[post.destination]
        self.woken = True


def _report(progress: Progress) -> Report:
    if progress.state is RunState.FAILED:
        raise ApplicationError(progress.reason or "The run failed.", non_retryable=True)
    return Report(**dict(progress))
