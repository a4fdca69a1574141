"""Keeps a namespace to one channel, whose ID the ledger and the namespace both carry.

The namespace carries it in the memo of a workflow that no worker runs and that never ends. That
needs no operator's rights, and of two channels that start at once only one can create it.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import WorkflowIDConflictPolicy

from onetake.activities.lookup import if_found
from onetake.config.channel import Channel
from onetake.ledger import Ledger
from onetake.model.errors import InputError
from onetake.schedules import OWNER
from onetake.server.temporal.connection import connect

MARKER = "onetake:channel"
_FINISHED_RUNS = "WorkflowType IN ('DailyVideo', 'PublishFile') AND ExecutionStatus = 'Completed'"
_RUNS_COMPARED = 50
_PATIENCE = timedelta(seconds=15)


@asynccontextmanager
async def connect_as_owner(channel: Channel, *, first: bool = True) -> AsyncIterator[Client]:
    """Only a process's `first` connection takes over, so two ledgers cannot take turns at it."""
    embedded, ledger = not channel.config.temporal.address, channel.ledger
    async with connect(channel.config) as client:
        if embedded and first:
            await take_over(client, ledger, embedded=True)
        await require_own_namespace(client, ledger)
        await _pause_if_runs_missing(client, ledger)
        yield client


async def require_own_namespace(client: Client, ledger: Ledger, *, adopt: bool = True) -> None:
    """With `adopt`, a namespace that has no channel yet becomes this one's."""
    ours = await asyncio.to_thread(ledger.schedules.owner)
    owner = await _marked_owner(client)
    if owner is None and await _owner_of_schedules(client, ours) == ours:
        if not adopt:
            return
        await _mark(client, ours, WorkflowIDConflictPolicy.USE_EXISTING)
        owner = await _marked_owner(client)
    if owner != ours:
        address = client.service_client.config.target_host
        raise InputError(
            f'The namespace "{client.namespace}" at {address} belongs to another channel, or to '
            "a ledger that this channel has lost. Give this channel a temporal.namespace of its "
            "own. If no other channel uses this one, run `onetake take-over`."
        )


async def take_over(client: Client, ledger: Ledger, *, embedded: bool) -> bool:
    """Make the namespace this channel's. True, with publishing paused, if it was another's."""
    ours = await asyncio.to_thread(ledger.schedules.owner)
    owner = await _marked_owner(client)
    if owner == ours:
        return False
    # On the embedded server, Schedules may bear the ID of a ledger that was replaced long ago.
    owner = owner or (ours if embedded else await _owner_of_schedules(client, ours))
    if owner == ours:
        await _mark(client, ours, WorkflowIDConflictPolicy.USE_EXISTING)
        return False
    await asyncio.to_thread(ledger.pause_after_takeover)
    await _mark(client, ours, WorkflowIDConflictPolicy.TERMINATE_EXISTING)
    return True


async def _marked_owner(client: Client) -> str | None:
    marker = await if_found(client.get_workflow_handle(MARKER).describe(rpc_timeout=_PATIENCE))
    if marker is None:
        return None
    owner: str = await marker.memo_value(OWNER, "")
    if marker.status is not WorkflowExecutionStatus.RUNNING:
        # Someone ended it, and Temporal forgets a workflow that has ended.
        await _mark(client, owner, WorkflowIDConflictPolicy.USE_EXISTING)
    return owner


async def _owner_of_schedules(client: Client, ours: str) -> str:
    """Release 0.1.0 marked only its Schedules."""
    marks = {await each.memo_value(OWNER, "") async for each in await client.list_schedules()}
    return ours if ours in marks else max(marks, default="") or ours


async def _mark(client: Client, owner: str, on_conflict: WorkflowIDConflictPolicy) -> None:
    await client.start_workflow(
        "Channel",
        id=MARKER,
        task_queue=MARKER,
        id_conflict_policy=on_conflict,
        memo={OWNER: owner},
        static_summary="Marks this namespace as one channel's. It needs no worker.",
    )


async def _pause_if_runs_missing(client: Client, ledger: Ledger) -> None:
    """An old copy of the ledger has the channel's ID, and would publish its last files again."""
    latest = client.list_workflows(_FINISHED_RUNS, limit=_RUNS_COMPARED)
    finished = {each.id: each.close_time async for each in latest if each.close_time}
    await asyncio.to_thread(ledger.pause_if_runs_missing, finished)
