"""Follows destinations that were renamed or given another account, even if nothing is sent."""

import asyncio
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from temporalio.client import Client
from temporalio.service import RPCError

from onetake.config.adapters import build_witnesses
from onetake.config.channel import Channel
from onetake.model.names import PostRef

_PATIENCE = timedelta(seconds=2)
"""A slower account is recorded when it answers, and nothing waits for that."""
_RUNNING = "WorkflowType = 'Publish' AND ExecutionStatus = 'Running'"


class Renames:
    def __init__(self, client: Client, *, resident: bool) -> None:
        self._resident = resident
        self._client = client
        self._channel: Channel | None = None
        self._asked: set[str] = set()
        self._next_try = 0.0

    async def follow(self, channel: Channel, served: Collection[str]) -> None:
        """Identify the accounts after each change of settings, and again if one did not answer."""
        config = channel.config
        if channel is not self._channel:
            self._channel, self._asked, self._next_try = channel, set(), 0
        new = (config.destinations.keys() & served) - self._asked
        if new or time.monotonic() > self._next_try:
            witnesses = build_witnesses(channel)
            if self._resident and config.destinations.keys() & served:
                await asyncio.to_thread(witnesses.ask_ahead)
            await asyncio.to_thread(witnesses.identify_at_start, new, _PATIENCE)
            self._asked |= new
            self._next_try = time.monotonic() + config.timing.probe_interval.total_seconds()
            with suppress(RPCError):
                await self._end_moved_posts(channel)

    async def _end_moved_posts(self, channel: Channel) -> None:
        """Their workflows wait on a queue that has no worker. Cancelling would cancel the posts."""
        async for each in self._client.list_workflows(_RUNNING):
            run_id, _, name = each.id.partition(":")
            if name in channel.config.destinations:
                continue
            ref = PostRef(run_id=run_id, destination=name)
            if await asyncio.to_thread(channel.ledger.accounts.needs_no_workflow, ref):
                handle = self._client.get_workflow_handle(each.id, run_id=each.run_id)
                await handle.terminate(reason="Its destination was renamed or removed.")
