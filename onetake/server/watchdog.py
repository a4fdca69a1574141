"""Notices what should have happened and has not.

It reads Temporal and writes alerts. It starts nothing, retries nothing and leaves no wake-up.
"""

import asyncio
from datetime import timedelta

import requests
from temporalio.client import Client, ScheduleDescription, WorkflowExecutionStatus

from onetake.activities.lookup import if_found
from onetake.config.channel import Channel
from onetake.ledger.overdue import no_worker
from onetake.media.download import host_of
from onetake.model.errors import TransientError
from onetake.model.names import CORE, PostRef
from onetake.model.schedule import schedule_id

_PATIENCE = timedelta(seconds=15)
_HEARTBEAT_SECONDS = 5


class Watchdog:
    """All that it remembers is in the ledger, so restarts and second copies repeat no alert."""

    def __init__(self, channel: Channel, client: Client) -> None:
        self._config = channel.config
        self._client = client
        self._running_workers = channel.running_workers
        self._timetables = channel.ledger.schedules
        self._overdue = channel.ledger.overdue
        self._steady = False

    async def patrol(self) -> None:
        """Call it every `watchdog.interval`."""
        # After a start or an outage, workers and Schedules get one interval to catch up.
        steady, self._steady = self._steady, False
        await (self.look() if steady else self.note_pauses())
        self._steady = True
        if url := self._config.watchdog.heartbeat_url:
            await asyncio.to_thread(_send_heartbeat, url.get_secret_value())

    async def look(self) -> None:
        schedules = await self.note_pauses()
        known = await asyncio.to_thread(self._overdue.known_stranded)
        runs = await asyncio.to_thread(self._overdue.unfinished)
        stranded = {run_id for run_id, due in runs.items() if not await self._attended(run_id, due)}
        for run_id in stranded - known:
            await asyncio.to_thread(self._overdue.report_stranded, run_id)
        for run_id in known - stranded:
            await asyncio.to_thread(self._overdue.resolve_stranded, run_id)
        await asyncio.to_thread(self._check_slots, schedules)

    async def note_pauses(self) -> dict[str, ScheduleDescription | None]:
        """Returns each scheduled pipeline's Schedule."""
        await self._client.service_client.check_health(timeout=_PATIENCE)
        expected = await asyncio.to_thread(self._timetables.expected)
        lines = {name: each.schedule for name, each in self._config.pipelines.items()}
        schedules = {}
        # `onetake schedules --sync` may have added a pipeline that this process has not read.
        for name in sorted(expected.union(filter(lines.get, lines))):
            handle = self._client.get_schedule_handle(schedule_id(name))
            schedules[name] = live = await if_found(handle.describe(rpc_timeout=_PATIENCE))
            paused = live is not None and live.schedule.state.paused
            if paused and name in expected:
                await asyncio.to_thread(self._timetables.excuse, name)
            elif not paused and name not in expected and (cron := lines[name]):
                await asyncio.to_thread(self._timetables.expect, name, cron, self._config.timezone)
        return schedules

    async def _attended(self, run_id: str, due: list[str]) -> bool:
        """Posts carry on without their run's workflow."""
        if await self._is_open(run_id):
            return True
        posts = [PostRef(run_id=run_id, destination=name).id for name in due]
        return bool(posts) and all([await self._is_open(post) for post in posts])

    async def _is_open(self, workflow_id: str) -> bool:
        handle = self._client.get_workflow_handle(workflow_id)
        found = await if_found(handle.describe(rpc_timeout=_PATIENCE))
        return found is not None and found.status is WorkflowExecutionStatus.RUNNING

    def _check_slots(self, schedules: dict[str, ScheduleDescription | None]) -> None:
        deadline = self._config.watchdog.deadline
        workers = self._running_workers()
        for pipeline, live in schedules.items():
            if self._timetables.needs_report(pipeline, deadline):
                why = self._why_not_started(pipeline, live, workers)
                self._timetables.report(pipeline, f"It never started. {why}", deadline)
        self._overdue.diagnose(deadline, workers)
        self._overdue.report_unserved(deadline, workers)

    def _why_not_started(
        self, pipeline: str, live: ScheduleDescription | None, workers: set[str]
    ) -> str:
        name = schedule_id(pipeline)
        if live is None:
            return f"Temporal has no Schedule {name}. `onetake schedules --sync` creates it."
        if pipeline not in self._config.pipelines:
            return "onetake was started without this pipeline. Restart it."
        if CORE not in workers:
            return f"{no_worker(CORE)} `onetake worker --only {CORE}` starts one."
        return f"Temporal was down and dropped the firing, or a Launch failed. See {name} there."


def _send_heartbeat(url: str) -> None:
    """Its error leaves out the URL, which is a key."""
    try:
        with requests.get(url, stream=True, timeout=_HEARTBEAT_SECONDS) as reply:
            fault = None if reply.ok else f"it answered {reply.status_code}"
    except requests.RequestException as error:
        fault = type(error).__name__
    if fault:
        raise TransientError(f"The heartbeat did not reach {host_of(url)}: {fault}.")
