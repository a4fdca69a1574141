"""Raises alerts for missed firings, overdue slots and runs without a workflow.

It reads Temporal and writes alerts. It starts nothing, retries nothing and leaves no wake-up.
"""

import asyncio
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from zoneinfo import ZoneInfo

import requests
from temporalio.client import Client, ScheduleDescription, WorkflowExecutionStatus

from onetake.activities.lookup import if_found
from onetake.config.schedule import WatchdogSection
from onetake.ledger.overdue import Overdue, no_worker
from onetake.ledger.schedules import ScheduleHistory
from onetake.media.download import host_of
from onetake.model.errors import TransientError
from onetake.model.names import CORE, PostRef
from onetake.model.schedule import schedule_id

_RPC_TIMEOUT = timedelta(seconds=15)
_HEARTBEAT_SECONDS = 5


@dataclass(kw_only=True)
class Watchdog:
    """Its memory is in the ledger, so a restart or a second copy repeats no alert."""

    client: Client
    history: ScheduleHistory
    overdue: Overdue
    section: WatchdogSection
    crons: Mapping[str, str | None]
    """By pipeline."""
    destinations: Collection[str]
    zone: ZoneInfo
    running_workers: Callable[[], set[str]]
    _steady: bool = False

    async def tick(self) -> None:
        """Call it every `watchdog.interval`."""
        # After a start or an outage, workers and Schedules get one interval to catch up.
        steady, self._steady = self._steady, False
        await (self.check() if steady else self.record_pauses())
        self._steady = True
        if url := self.section.heartbeat_url:
            await asyncio.to_thread(_send_heartbeat, url.get_secret_value())

    async def check(self) -> None:
        schedules = await self.record_pauses()
        known = await asyncio.to_thread(self.overdue.known_stranded)
        runs = await asyncio.to_thread(self.overdue.unfinished)
        stranded = {run for run, due in runs.items() if not await self._has_workflow(run, due)}
        for run_id in stranded - known:
            await asyncio.to_thread(self.overdue.report_stranded, run_id)
        for run_id in known - stranded:
            await asyncio.to_thread(self.overdue.resolve_stranded, run_id)
        await asyncio.to_thread(self._check_slots, schedules)

    async def record_pauses(self) -> dict[str, ScheduleDescription | None]:
        """Returns each scheduled pipeline's Schedule."""
        await self.client.service_client.check_health(timeout=_RPC_TIMEOUT)
        expected = await asyncio.to_thread(self.history.expected)
        was_paused = await asyncio.to_thread(self.history.paused)
        schedules = {}
        # Another host may have added a pipeline that this host's file lacks.
        for name in sorted(expected.union(filter(self.crons.get, self.crons))):
            handle = self.client.get_schedule_handle(schedule_id(name))
            schedules[name] = live = await if_found(handle.describe(rpc_timeout=_RPC_TIMEOUT))
            paused = live.schedule.state.paused if live else name in was_paused
            if paused and name not in was_paused:
                await asyncio.to_thread(self.history.record_pause, name)
            elif not paused and name not in expected and (cron := self.crons[name]):
                await asyncio.to_thread(self.history.expect, name, cron, self.zone)
        return schedules

    async def _has_workflow(self, run_id: str, due: list[str]) -> bool:
        """Either the run's own workflow is open, or that of every post with work left."""
        if await self._is_open(run_id):
            return True
        posts = [PostRef(run_id=run_id, destination=name).id for name in due]
        return bool(posts) and all([await self._is_open(post) for post in posts])

    async def _is_open(self, workflow_id: str) -> bool:
        handle = self.client.get_workflow_handle(workflow_id)
        found = await if_found(handle.describe(rpc_timeout=_RPC_TIMEOUT))
        return found is not None and found.status is WorkflowExecutionStatus.RUNNING

    def _check_slots(self, schedules: dict[str, ScheduleDescription | None]) -> None:
        deadline = self.section.deadline
        workers = self.running_workers()
        for pipeline, live in schedules.items():
            if self.history.needs_report(pipeline, deadline):
                why = self._why_not_started(pipeline, live, workers)
                self.history.report(pipeline, f"It never started. {why}", deadline)
        self.overdue.diagnose(deadline, workers)
        self.overdue.report_unserved(deadline, workers)
        self.overdue.report_removed({*self.destinations, *workers})

    def _why_not_started(
        self, pipeline: str, live: ScheduleDescription | None, workers: set[str]
    ) -> str:
        name = schedule_id(pipeline)
        if live is None:
            return f"Temporal has no Schedule {name}. `onetake schedules --sync` creates it."
        if pipeline not in self.crons:
            return "The configuration on this host lacks this pipeline."
        if CORE not in workers:
            return f"{no_worker(CORE)} `onetake worker --only {CORE}` starts one."
        return f"Temporal was down and dropped the firing, or a Launch failed. See {name} there."


def _send_heartbeat(url: str) -> None:
    """The URL is a secret, so errors name only its host."""
    try:
        with requests.get(url, stream=True, timeout=_HEARTBEAT_SECONDS) as reply:
            fault = None if reply.ok else f"it answered {reply.status_code}"
    except requests.RequestException as error:
        fault = type(error).__name__
    if fault:
        raise TransientError(f"The heartbeat did not reach {host_of(url)}: {fault}.")
