"""Sees a run through, hosting whichever workers are not running elsewhere."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from temporalio.client import Client, WorkflowFailureError
from temporalio.service import RPCError

from onetake.config.channel import Channel
from onetake.ledger import LedgerUnavailable
from onetake.model.errors import TransientError
from onetake.model.names import PostRef
from onetake.model.post import Action, PostState
from onetake.model.run import Run, RunState
from onetake.server.dispatch import Dispatcher
from onetake.server.host import Host
from onetake.server.missing_workers import missing_workers
from onetake.server.process import exit_within
from onetake.server.temporal.connection import connect

_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 15
"""A rate limit that ends this soon is waited for."""
_WIND_DOWN_SECONDS = 10
_LAST_WORDS_SECONDS = 2
_INTERRUPTED = 130


async def attend(channel: Channel, run: Run, *, wait: bool, show: Callable[[Run], None]) -> Run:
    """Returns once the run has ended, or can only wait for a quota, a cap or a person."""
    try:
        async with connect(channel.config) as client:
            await Dispatcher(channel, client).wake(run)
            if not wait:
                return run
            async with Host(channel, client, resident=False) as host:
                return await _Attendant(channel, client, host, run).follow(show)
    except asyncio.CancelledError:
        # Ctrl-C. Python would wait at exit for a thread that a request has blocked.
        exit_within(_LAST_WORDS_SECONDS, _INTERRUPTED)
        raise
    except (TransientError, RPCError) as error:
        raise TransientError(
            f"{error} {run.id} is recorded, and goes on once workers run."
        ) from None


class _Attendant:
    def __init__(self, channel: Channel, client: Client, host: Host, run: Run) -> None:
        self._channel = channel
        self._client = client
        self._host = host
        self._run = run
        self._idle_since: float | None = None

    async def follow(self, show: Callable[[Run], None]) -> Run:
        while True:
            with suppress(LedgerUnavailable):
                self._run = await asyncio.to_thread(self._channel.ledger.runs.get, self._run.id)
                show(self._run)
                await self._host.serve(
                    await asyncio.to_thread(missing_workers, self._channel, self._run)
                )
                if await asyncio.to_thread(self._at_rest):
                    break
            await self._host.watch(_POLL_SECONDS)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wind_down(), _WIND_DOWN_SECONDS)
        return self._channel.ledger.runs.get(self._run.id)

    def _at_rest(self) -> bool:
        run, config = self._run, self._channel.config
        posts = [run.posts[name] for name in run.due if name in config.destinations]
        moving = (PostState.QUEUED, PostState.SENDING)
        if run.state is RunState.MAKING or any(p.state in moving and not p.until for p in posts):
            return False
        for post in posts:
            # Asked afresh, since what deferred it may have ended while no worker ran.
            ref = PostRef(run_id=run.id, destination=post.destination)
            step = self._channel.ledger.posts.next_step(ref, config.rules(post.destination))
            if step.action is not Action.WAIT:
                return False
            if step.state is not PostState.HELD and step.wait < self._patience_left():
                return False
        return True

    def _patience_left(self) -> timedelta:
        self._idle_since = self._idle_since or time.monotonic()
        return timedelta(seconds=self._idle_since + _PATIENCE_SECONDS - time.monotonic())

    async def _wind_down(self) -> None:
        """Let the workflow close, and alerts go out, before hosted workers leave."""
        if not self._host.names:
            return
        if not self._run.has_work:
            with suppress(WorkflowFailureError, RPCError):
                await self._client.get_workflow_handle(self._run.id).result()
        config, ledger = self._channel.config, self._channel.ledger
        while config.alerts and any(
            not alert.delivered_at and not alert.delivery_error
            for alert in ledger.journal.open_alerts()
            if alert.raised_at >= self._run.created_at
        ):
            await self._host.serve({config.alerts} - self._channel.running_workers())
            await self._host.watch(_POLL_SECONDS)
