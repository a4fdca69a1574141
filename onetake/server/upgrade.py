"""Restarts every run's workflows, once, after an upgrade or after the ledger was replaced.

Every start is a resume, so they need not replay. They are terminated, since cancelling them would
cancel their posts.
"""

import asyncio
import logging

from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus

from onetake.activities.lookup import if_found
from onetake.ledger.restarts import Restarts
from onetake.ledger.runs import Runs

log = logging.getLogger(__name__)

_RUNNING = (
    "WorkflowType IN ('DailyVideo', 'PublishFile', 'Publish') AND ExecutionStatus = 'Running'"
)
_EVENTS_BEFORE_A_STEP = 4
"""A shorter history has nothing to replay, and its slot may not be in the ledger yet."""


async def restart_old_workflows(restarts: Restarts, runs: Runs, client: Client) -> None:
    """Call it before starting any workflow or worker. Several processes may do so at once."""
    if not await asyncio.to_thread(restarts.pending):
        return
    # Temporal's list may lag, and the ledger does not know which workflows are still closing.
    ids = await asyncio.to_thread(restarts.workflow_ids)
    ids |= {each.id async for each in client.list_workflows(_RUNNING)}
    found = [await if_found(client.get_workflow_handle(each).describe()) for each in sorted(ids)]
    if not await asyncio.to_thread(restarts.pending):
        # Another process has finished, so some of these may be new.
        return
    old = [each for each in found if each and _must_restart(each)]
    for each in old:
        run_id, _, destination = each.id.partition(":")
        cancelled = each.raw_description.workflow_extended_info.cancel_requested
        if cancelled and await asyncio.to_thread(runs.state, run_id) is not None:
            only = destination or None
            await asyncio.to_thread(runs.cancel, run_id, "Cancelled in Temporal.", only=only)
        handle = client.get_workflow_handle(each.id, run_id=each.run_id)
        await if_found(handle.terminate(reason="Restarted after an upgrade or a restore."))
    await asyncio.to_thread(restarts.finish)
    log.info("Restarting %d workflows from the ledger.", len(old))


def _must_restart(workflow: WorkflowExecutionDescription) -> bool:
    running = workflow.status is WorkflowExecutionStatus.RUNNING
    return running and workflow.history_length > _EVENTS_BEFORE_A_STEP
