"""Carries the ledger's wake-ups and alerts to Temporal.

A person's decision is one ledger transaction, which leaves a wake-up behind. So it holds while
Temporal is down, and nothing is lost between the decision and the workflow's start.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable
from datetime import timedelta

from temporalio.client import Client
from temporalio.common import WorkflowIDConflictPolicy, WorkflowIDReusePolicy
from temporalio.service import RPCError, RPCStatusCode

from onetake.activities.lookup import if_found
from onetake.ledger import LedgerUnavailable
from onetake.ledger.journal import Journal
from onetake.ledger.runs import Runs
from onetake.model.names import CORE_QUEUE, PostRef, publish_queue
from onetake.model.run import Outline
from onetake.workflows.daily_video import DailyVideo
from onetake.workflows.publish_file import PublishFile
from onetake.workflows.send_alert import SendAlert
from onetake.workflows.support import WAKE

log = logging.getLogger(__name__)

_PATIENCE = timedelta(seconds=10)
_REDIRECT_EVERY_SECONDS = 60
_ALERTS_ON_THEIR_WAY = "WorkflowType = 'SendAlert' AND ExecutionStatus = 'Running'"
_OUTAGES = (RPCStatusCode.UNAVAILABLE, RPCStatusCode.DEADLINE_EXCEEDED, RPCStatusCode.CANCELLED)


class Dispatcher:
    """Safe to repeat, and to run in several processes at once."""

    def __init__(self, journal: Journal, runs: Runs, client: Client, alerts_to: str | None) -> None:
        self._journal = journal
        self._runs = runs
        self._client = client
        self._alerts_to = alerts_to
        self._failing: dict[str | int, str] = {}
        self._next_redirect = 0.0

    async def flush(self) -> None:
        """One that fails stays for the next flush, and holds up no other."""
        by_run: dict[str, list[int]] = {}
        for wakeup, run_id in (await asyncio.to_thread(self._journal.wakeups)).items():
            by_run.setdefault(run_id, []).append(wakeup)
        for run_id in sorted(by_run, key=lambda run_id: run_id in self._failing):
            await self._try(run_id, self._wake(run_id, by_run[run_id]))
        for alert_id in await asyncio.to_thread(self._journal.undispatched_alerts):
            await self._try(alert_id, self._send_alert(alert_id))
        # More than once, since Temporal's list may lag.
        if self._alerts_to and time.monotonic() >= self._next_redirect:
            self._next_redirect = time.monotonic() + _REDIRECT_EVERY_SECONDS
            await self._redirect_alerts(publish_queue(self._alerts_to))

    async def wake(self, run_id: str) -> None:
        """Deliver one run's wake-ups now, unless another process has."""
        wakeups = await asyncio.to_thread(self._journal.wakeups)
        if own := [wakeup for wakeup in wakeups if wakeups[wakeup] == run_id]:
            await self._wake(run_id, own)

    async def _try(self, subject: str | int, delivery: Awaitable[None]) -> None:
        """`subject` is a run's ID or an alert's number. Each failure is reported once."""
        try:
            await delivery
        except Exception as error:
            status = error.status if isinstance(error, RPCError) else None
            cause = status.name if status else type(error).__name__
            if self._failing.get(subject) != cause:
                log.warning("%s did not reach Temporal: %s", subject, error if status else cause)
                outage = status in _OUTAGES or isinstance(error, LedgerUnavailable)
                if isinstance(subject, str) and not outage:
                    await asyncio.to_thread(self._journal.report_failed_wakeup, subject, cause)
                self._failing[subject] = cause
        else:
            self._failing.pop(subject, None)

    async def _wake(self, run_id: str, wakeups: list[int]) -> None:
        """Have a run's workflows read the ledger again, starting the run's own if it has work."""
        run = await asyncio.to_thread(self._runs.outline, run_id)
        posts = [self._signal(PostRef(run_id=run_id, destination=name).id) for name in run.posts]
        own = self._signal_with_start(run) if run.has_work else self._signal(run_id)
        for result in await asyncio.gather(*posts, own, return_exceptions=True):
            if result is not None:
                raise result
        await asyncio.to_thread(self._journal.clear_wakeups, wakeups)

    async def _signal(self, workflow_id: str) -> None:
        handle = self._client.get_workflow_handle(workflow_id)
        await if_found(handle.signal(WAKE, rpc_timeout=_PATIENCE))

    async def _signal_with_start(self, run: Outline) -> None:
        await self._client.start_workflow(
            (DailyVideo if run.slot else PublishFile).__name__,
            run.slot or run.id,
            id=run.id,
            task_queue=CORE_QUEUE,
            id_reuse_policy=WorkflowIDReusePolicy.ALLOW_DUPLICATE,
            start_signal=WAKE,
            static_summary=run.slot.summary if run.slot else "A finished video",
            rpc_timeout=_PATIENCE,
        )

    async def _send_alert(self, alert_id: int) -> None:
        if self._alerts_to:
            policy = WorkflowIDConflictPolicy.USE_EXISTING
            await self._start_alert(alert_id, publish_queue(self._alerts_to), policy)
        await asyncio.to_thread(self._journal.mark_dispatched, alert_id)
        if alert := await asyncio.to_thread(self._journal.alert, alert_id):
            log.info("Alert %d: %s", alert.id, " ".join(alert.text.split()))

    async def _redirect_alerts(self, queue: str) -> None:
        """Those that are still being tried at a destination that `alerts` no longer names."""
        async for each in self._client.list_workflows(_ALERTS_ON_THEIR_WAY, rpc_timeout=_PATIENCE):
            if each.task_queue != queue:
                policy = WorkflowIDConflictPolicy.TERMINATE_EXISTING
                await self._start_alert(int(each.id.removeprefix("alert:")), queue, policy)

    async def _start_alert(
        self, alert_id: int, queue: str, if_running: WorkflowIDConflictPolicy
    ) -> None:
        await self._client.start_workflow(
            SendAlert.run,
            alert_id,
            id=f"alert:{alert_id}",
            task_queue=queue,
            id_conflict_policy=if_running,
            static_summary=f"Alert {alert_id}",
            rpc_timeout=_PATIENCE,
        )
