"""Waits for a run, and hosts whichever workers are not running elsewhere."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from temporalio.client import Client, WorkflowFailureError, WorkflowQueryFailedError
from temporalio.service import RPCError

from onetake.cli.terminal import note
from onetake.config.channel import Channel
from onetake.ledger import LedgerUnavailable
from onetake.model.errors import TransientError
from onetake.model.names import PostRef
from onetake.model.post import PostState
from onetake.model.run import Run, RunState
from onetake.server.dispatch import Dispatcher
from onetake.server.host import Host
from onetake.server.missing_workers import missing_workers
from onetake.server.process import exit_within
from onetake.server.temporal.ownership import connect_as_owner
from onetake.server.upgrade import restart_old_workflows
from onetake.workflows.publish import Publish

_POLL_SECONDS = 0.1
_QUERY_TIMEOUT = timedelta(seconds=5)
_SHORT_WAIT = timedelta(seconds=15)
"""A rate limit that ends this soon is waited for."""
_WIND_DOWN_SECONDS = 10
_EXIT_SECONDS = 2
_INTERRUPTED = 130


async def follow_run(channel: Channel, run: Run, *, wait: bool, show: Callable[[Run], None]) -> Run:
    """Returns once the run has ended, or can only wait for a quota, a cap or a person."""
    ledger = channel.ledger
    try:
        async with connect_as_owner(channel) as client:
            await restart_old_workflows(ledger.restarts, ledger.runs, client)
            await Dispatcher(ledger.journal, ledger.runs, client, None).wake(run.id)
            if not wait:
                return run
            async with Host(channel, client, resident=False) as host:
                return await _Follower(client, host, run).follow(show)
    except asyncio.CancelledError:
        # Ctrl-C. Python would wait at exit for a thread that a request has blocked.
        exit_within(_EXIT_SECONDS, _INTERRUPTED)
        raise
    except (TransientError, RPCError) as error:
        raise TransientError(
            f"{error} {run.id} is recorded, and goes on once workers run."
        ) from None


class _Follower:
    def __init__(self, client: Client, host: Host, run: Run) -> None:
        self._client = client
        self._host = host
        self._run = run
        self._short_wait_ends: datetime | None = None

    @property
    def _channel(self) -> Channel:
        return self._host.channel

    async def follow(self, show: Callable[[Run], None]) -> Run:
        runs, changed_at = self._channel.ledger.runs, time.monotonic()
        show(self._run)
        while True:
            with suppress(LedgerUnavailable):
                if await asyncio.to_thread(runs.updated_at, self._run.id) != self._run.updated_at:
                    self._run = await asyncio.to_thread(runs.get, self._run.id)
                    show(self._run)
                    changed_at = time.monotonic()
                if time.monotonic() - changed_at > self._long_silence:
                    self._explain_wait()
                    changed_at = math.inf
                await self._host.serve(
                    await asyncio.to_thread(missing_workers, self._channel, self._run)
                )
                if await self._can_return():
                    break
            await self._host.watch(_POLL_SECONDS)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wind_down(), _WIND_DOWN_SECONDS)
        return runs.get(self._run.id)

    @property
    def _long_silence(self) -> float:
        return 2 * self._channel.config.timing.heartbeat.total_seconds()

    def _explain_wait(self) -> None:
        elsewhere = ", ".join(sorted(self._channel.running_workers()))
        workers = f" Other processes run its workers: {elsewhere}." if elsewhere else ""
        note(
            f"Still waiting for {self._run.id}, which is {self._run.state}.{workers} "
            "Ctrl-C stops waiting, and keeps the run."
        )

    async def _can_return(self) -> bool:
        if self._channel.reading.hold:
            return True
        run, config = self._run, self._channel.config
        posts = [run.posts[name] for name in run.due if name in config.destinations]
        moving = (PostState.QUEUED, PostState.SENDING)
        if run.state is RunState.MAKING or any(p.state in moving and not p.until for p in posts):
            return False
        for post in posts:
            if not await self._sleeps(PostRef(run_id=run.id, destination=post.destination)):
                return False
        # A post may have gone live meanwhile, which makes its announcement due.
        runs = self._channel.ledger.runs
        return await asyncio.to_thread(runs.updated_at, run.id) == run.updated_at

    async def _sleeps(self, post: PostRef) -> bool:
        """Asks the workflow, since the ledger may show a wait that ended while no worker ran."""
        handle = self._client.get_workflow_handle(post.id)
        try:
            status = await handle.query(Publish.status, rpc_timeout=_QUERY_TIMEOUT)
        except (RPCError, WorkflowQueryFailedError):
            return False
        if status.sleeps_until is None:
            return False
        self._short_wait_ends = self._short_wait_ends or self._channel.ledger.now() + _SHORT_WAIT
        soon = status.sleeps_until < self._short_wait_ends
        return status.state is PostState.HELD or not soon

    async def _wind_down(self) -> None:
        """Let the workflows close, and alerts go out, before hosted workers leave."""
        if not self._host.names:
            return
        run = self._run
        ended = (name for name in run.posts if name in self._host.names and name not in run.due)
        closing = [PostRef(run_id=run.id, destination=name).id for name in ended]
        for workflow_id in closing if run.has_work else [*closing, run.id]:
            with suppress(WorkflowFailureError, RPCError):
                await self._client.get_workflow_handle(workflow_id).result()
        config, ledger = self._channel.config, self._channel.ledger
        while config.alerts and any(
            not alert.delivered_at and not alert.delivery_error
            for alert in ledger.journal.open_alerts()
            if alert.raised_at >= self._run.created_at
        ):
            await self._host.serve({config.alerts} - self._channel.running_workers())
            await self._host.watch(_POLL_SECONDS)
