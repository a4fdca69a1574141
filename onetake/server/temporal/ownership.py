"""Keeps a namespace to one channel, whose ID the ledger and the namespace both carry.

The namespace carries it in the memo of a workflow that no worker runs and that never ends. That
needs no operator's rights, and of two channels that start at once only one can create it.

A copied ledger has the same ID, so the memo also says where the ledger is. One that is elsewhere
may have been moved or copied, and gets the namespace only while no worker polls there.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import WorkflowIDConflictPolicy

from onetake.activities.lookup import if_found
from onetake.config.channel import Channel
from onetake.ledger import Ledger
from onetake.model.errors import InputError, TransientError
from onetake.model.names import CORE_QUEUE
from onetake.schedules import OWNER
from onetake.server.temporal.connection import connect

MARKER = "onetake:channel"
_FINISHED_RUNS = "WorkflowType IN ('DailyVideo', 'PublishFile') AND ExecutionStatus = 'Completed'"
_RUNS_COMPARED = 50
_PATIENCE = timedelta(seconds=15)
_PLACE = "onetake_ledger"
_POLLER_LIFE = timedelta(seconds=90)
"""A worker polls at least once a minute."""


class _Mark(NamedTuple):
    channel: str
    place: str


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
    """With `adopt`, it takes a namespace that has no channel, or that it had before it moved."""
    ours, moved_from = await asyncio.to_thread(_identify, ledger)
    mark = await _read_mark(client)
    if mark is None and await _owner_of_schedules(client, ours.channel) == ours.channel:
        if not adopt:
            return
        await _mark(client, ours, WorkflowIDConflictPolicy.USE_EXISTING)
        mark = await _read_mark(client)
    if mark == ours:
        return
    namespace = f'The namespace "{client.namespace}" at {client.service_client.config.target_host}'
    if mark is None or mark.channel != ours.channel:
        raise InputError(
            f"{namespace} belongs to another channel, or to a ledger that this channel has lost. "
            "Give this channel a temporal.namespace of its own. If no other channel uses this "
            "one, run `onetake take-over`."
        )
    if mark.place not in moved_from and await _has_workers(client):
        raise TransientError(
            f"{namespace} is in use by another copy of this channel. Stop that one, or give this "
            "one a temporal.namespace of its own. A copy counts as running for "
            f"{_POLLER_LIFE.seconds} s after it has stopped."
        )
    if adopt:
        await _mark(client, ours, WorkflowIDConflictPolicy.TERMINATE_EXISTING)


async def take_over(client: Client, ledger: Ledger, *, embedded: bool) -> bool:
    """Make the namespace this ledger's. True, with publishing paused, if it was another's."""
    ours, _ = await asyncio.to_thread(_identify, ledger)
    if mark := await _read_mark(client):
        # The embedded server moves, and is copied, with its ledger.
        is_ours = mark.channel == ours.channel if embedded else mark == ours
    else:
        # On the embedded server, Schedules may bear the ID of a ledger that was replaced long ago.
        is_ours = embedded or await _owner_of_schedules(client, ours.channel) == ours.channel
    if not is_ours:
        await asyncio.to_thread(ledger.pause_after_takeover)
        await _mark(client, ours, WorkflowIDConflictPolicy.TERMINATE_EXISTING)
    elif mark is None:
        await _mark(client, ours, WorkflowIDConflictPolicy.USE_EXISTING)
    return not is_ours


def _identify(ledger: Ledger) -> tuple[_Mark, list[str]]:
    place, *moved_from = ledger.transfer.places()
    return _Mark(ledger.schedules.owner(), place), moved_from


async def _read_mark(client: Client) -> _Mark | None:
    marker = await if_found(client.get_workflow_handle(MARKER).describe(rpc_timeout=_PATIENCE))
    if marker is None:
        return None
    mark = _Mark(await marker.memo_value(OWNER, ""), await marker.memo_value(_PLACE, ""))
    if marker.status is not WorkflowExecutionStatus.RUNNING:
        # Someone ended it, and Temporal forgets a workflow that has ended.
        await _mark(client, mark, WorkflowIDConflictPolicy.USE_EXISTING)
    return mark


async def _has_workers(client: Client) -> bool:
    request = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=CORE_QUEUE),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
    )
    reply = await client.workflow_service.describe_task_queue(request, timeout=_PATIENCE)
    since = datetime.now(UTC) - _POLLER_LIFE
    return any(each.last_access_time.ToDatetime(UTC) > since for each in reply.pollers)


async def _owner_of_schedules(client: Client, ours: str) -> str:
    """Release 0.1.0 marked only its Schedules."""
    marks = {await each.memo_value(OWNER, "") async for each in await client.list_schedules()}
    return ours if ours in marks else max(marks, default="") or ours


async def _mark(client: Client, mark: _Mark, on_conflict: WorkflowIDConflictPolicy) -> None:
    await client.start_workflow(
        "Channel",
        id=MARKER,
        task_queue=MARKER,
        id_conflict_policy=on_conflict,
        memo={OWNER: mark.channel, _PLACE: mark.place},
        static_summary="Marks this namespace as one channel's. It needs no worker.",
    )


async def _pause_if_runs_missing(client: Client, ledger: Ledger) -> None:
    """An old copy of the ledger has the channel's ID, and would publish its last files again."""
    latest = client.list_workflows(_FINISHED_RUNS, limit=_RUNS_COMPARED)
    finished = {each.id: each.close_time async for each in latest if each.close_time}
    await asyncio.to_thread(ledger.pause_if_runs_missing, finished)
