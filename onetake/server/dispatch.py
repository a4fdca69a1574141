"""Carries the ledger's wake-ups and alerts to Temporal.

A person's decision is one ledger transaction, which leaves a wake-up behind. So it holds while
Temporal is down, and nothing is lost between the decision and the workflow's start.
"""

import asyncio
import logging
from collections import defaultdict

from temporalio.client import Client
from temporalio.common import WorkflowIDConflictPolicy, WorkflowIDReusePolicy
from temporalio.service import RPCError, RPCStatusCode

from onetake.config.channel import Channel
from onetake.model.names import CORE_QUEUE, PostRef, publish_queue
from onetake.model.run import Run
from onetake.workflows.daily_video import DailyVideo
from onetake.workflows.publish_file import PublishFile
from onetake.workflows.send_alert import SendAlert
from onetake.workflows.support import WAKE

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, channel: Channel, client: Client) -> None:
        self._ledger = channel.ledger
        self._alerts_to = channel.config.alerts
        self._client = client

    async def flush(self) -> None:
        """Safe to repeat, and to run in several processes at once."""
        journal = self._ledger.journal
        by_run: dict[str, list[int]] = defaultdict(list)
        for wakeup, run_id in (await asyncio.to_thread(journal.wakeups)).items():
            by_run[run_id].append(wakeup)
        for run_id, wakeups in by_run.items():
            await self.wake(await asyncio.to_thread(self._ledger.runs.get, run_id))
            await asyncio.to_thread(journal.clear_wakeups, wakeups)
        for alert_id in await asyncio.to_thread(journal.undispatched_alerts):
            if self._alerts_to:
                await self._send_alert(alert_id, self._alerts_to)
            await asyncio.to_thread(journal.mark_dispatched, alert_id)
            if alert := await asyncio.to_thread(journal.alert, alert_id):
                log.info("Alert %d: %s", alert.id, " ".join(alert.text.split()))

    async def wake(self, run: Run) -> None:
        """Have a run's workflows read the ledger again, starting the run's own if it has work."""
        for destination in run.posts:
            await self._signal(PostRef(run_id=run.id, destination=destination).id)
        if not run.has_work:
            await self._signal(run.id)
            return
        await self._client.start_workflow(
            (DailyVideo if run.slot else PublishFile).__name__,
            run.slot or run.id,
            id=run.id,
            task_queue=CORE_QUEUE,
            id_reuse_policy=WorkflowIDReusePolicy.ALLOW_DUPLICATE,
            start_signal=WAKE,
            static_summary=run.slot.summary if run.slot else "A finished video",
        )

    async def _signal(self, workflow_id: str) -> None:
        try:
            await self._client.get_workflow_handle(workflow_id).signal(WAKE)
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise

    async def _send_alert(self, alert_id: int, destination: str) -> None:
        await self._client.start_workflow(
            SendAlert.run,
            alert_id,
            id=f"alert:{alert_id}",
            task_queue=publish_queue(destination),
            id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
            static_summary=f"Alert {alert_id}",
        )
