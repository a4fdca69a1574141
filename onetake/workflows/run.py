"""What a slot and a finished file have in common: showing progress, approval and publishing."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.common import SearchAttributePair, TypedSearchAttributes, WorkflowIDReusePolicy
from temporalio.exceptions import (
    ApplicationError,
    ChildWorkflowError,
    FailureError,
    WorkflowAlreadyStartedError,
    is_cancelled_exception,
)

with workflow.unsafe.imports_passed_through():
    from onetake.activities.runs import Decision, Progress, Report, RunActivities
    from onetake.activities.visibility import DATE, PIPELINE, STATE
    from onetake.model.names import Slot, publish_queue
    from onetake.model.post import PostState, PublishInput
    from onetake.model.run import UNMADE, RunState

from onetake.workflows.details import details
from onetake.workflows.publish import POST_FAILED, Publish
from onetake.workflows.support import (
    Wakeable,
    bookkeep,
    doubled,
    history_is_long,
    raised,
    stop_if_cancelled,
)

_FIRST_RESTART, _LONGEST_RESTART = timedelta(seconds=2), timedelta(hours=1)


class RunWorkflow(Wakeable):
    def __init__(self, state: RunState) -> None:
        super().__init__()
        self.run_id = workflow.info().workflow_id
        self.progress = Progress(state=state)
        self.resumed = False
        self.in_review: int | None = None
        self._slot: Slot | None = None
        self._posts: dict[str, asyncio.Task[None]] = {}
        self._restarts: Counter[str] = Counter()

    @workflow.query
    def status(self) -> Report:
        return Report(**dict(self.progress))

    def result(self) -> Report:
        if self.progress.state is RunState.FAILED:
            raise ApplicationError(self.progress.reason or "The run failed.", non_retryable=True)
        return self.status()

    @asynccontextmanager
    async def resuming(self, slot: Slot | None = None) -> AsyncIterator[None]:
        """Read how far the run has come, and cancel it in the ledger if the block is cancelled."""
        self._slot = slot
        try:
            if slot:
                self.woken = False
                started_at = workflow.info().workflow_start_time
                self._show(await bookkeep(RunActivities.open_slot, slot, started_at))
            else:
                await self.refresh()
            yield
        except (asyncio.CancelledError, FailureError) as error:
            if is_cancelled_exception(error):
                self._show(await bookkeep(RunActivities.cancel_run, self.run_id))
            raise

    async def has_work(self) -> bool:
        """A person may reopen the run just as it ends, so no wake-up is left unread."""
        await workflow.wait_condition(workflow.all_handlers_finished)
        stop_if_cancelled()
        if self.woken:
            await self.refresh()
            return True
        return self.progress.state in UNMADE or bool(self.progress.due)

    async def refresh(self) -> None:
        if history_is_long():
            await workflow.wait_condition(workflow.all_handlers_finished)
            stop_if_cancelled()
            workflow.continue_as_new(self._slot or self.run_id)
        self.woken = False
        self._show(await bookkeep(RunActivities.read_progress, self.run_id))
        stop_if_cancelled()

    async def approval(self) -> None:
        """Wait for a decision. A run that already has posts leaves that to their workflows."""
        while self.progress.state is RunState.AWAITING_APPROVAL and not self.progress.due:
            if time_left := self.progress.time_to_approve:
                await self.sleep(time_left, "Awaiting approval")
            else:
                await bookkeep(RunActivities.lapse_approval, self.run_id)
            await self.refresh()

    @workflow.update
    async def decide(self, decision: Decision) -> RunState:
        """Approve or reject the video that awaits approval."""
        state = await bookkeep(RunActivities.record_decision, self.run_id, decision)
        self.wake()
        return state

    @decide.validator
    def check_decision(self, decision: Decision) -> None:
        # The ledger may be a moment ahead of this workflow, and then it alone can judge.
        if not self.resumed or decision.attempt == self.in_review:
            return
        state, waiting = self.progress.state, self.progress.attempts
        if state is not RunState.AWAITING_APPROVAL:
            raise ApplicationError(f"{self.run_id} is {state}, so there is nothing to decide.")
        if decision.attempt != waiting:
            raise ApplicationError(
                f"Attempt {decision.attempt} is not the one that waits. "
                f"Watch attempt {waiting} first."
            )

    async def publish_everywhere(self) -> None:
        """Side by side. An announcement becomes due when another post goes live."""
        while self.progress.due:
            for name in self.progress.due:
                if name not in self._posts:
                    self._posts[name] = asyncio.create_task(self._publish(name))
            await workflow.wait_condition(lambda: self.woken)
            await self.refresh()

    async def _publish(self, destination: str) -> None:
        post, wakes = PublishInput(run_id=self.run_id, destination=destination), self.wakes
        try:
            await workflow.execute_child_workflow(
                Publish.run,
                post,
                id=post.id,
                task_queue=publish_queue(destination),
                # The ledger, not the ID, is what keeps a finished post from going again.
                id_reuse_policy=WorkflowIDReusePolicy.ALLOW_DUPLICATE,
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
                cancellation_type=workflow.ChildWorkflowCancellationType.ABANDON,
                search_attributes=TypedSearchAttributes(self._labels(PostState.QUEUED)),
                static_summary=f"Publish to {destination}",
            )
        except WorkflowAlreadyStartedError:
            # An earlier execution of this run started it, so its end cannot be awaited here.
            with suppress(FailureError):
                await workflow.get_external_workflow_handle(post.id).signal(Publish.report_end)
            await self._back_off(destination, wakes)
        except ChildWorkflowError as error:
            if not raised(error, POST_FAILED) and not is_cancelled_exception(error):
                await self._back_off(destination, wakes)
        del self._posts[destination]
        self.woken = True

    async def _back_off(self, destination: str, wakes: int) -> None:
        """Wait before starting a post's workflow again, unless a wake-up has come since."""
        pause = doubled(_FIRST_RESTART, self._restarts[destination], _LONGEST_RESTART)
        self._restarts[destination] += 1
        with suppress(TimeoutError):
            await workflow.wait_condition(
                lambda: self.wakes > wakes, timeout=pause, timeout_summary=f"Restart {destination}"
            )
            del self._restarts[destination]

    def _show(self, progress: Progress) -> None:
        before, self.progress = self.progress, progress
        workflow.set_current_details(details(progress))
        changed = not self.resumed or progress.state is not before.state
        if changed and (labels := self._labels(progress.state)):
            workflow.upsert_search_attributes([each.key.value_set(each.value) for each in labels])
        if progress.findings != before.findings:
            # Unlike the details, a memo can be read while no worker runs.
            workflow.upsert_memo({"findings": list(progress.findings)})
        self.resumed = True

    def _labels(self, state: RunState | PostState) -> list[SearchAttributePair[str]]:
        labels = {STATE: state.value}
        if self._slot:
            labels |= {PIPELINE: self._slot.pipeline, DATE: str(self._slot.date)}
        known = self.progress.search_attributes
        return [SearchAttributePair(key, text) for key, text in labels.items() if key.name in known]
