"""People who meddle at random moments, and who do what an alert asks."""

import itertools
import threading
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from campaign.judge import DESTINATIONS, Ban, posts_by_run
from campaign.platforms import REQUEST_TIMEOUT
from onetake.config.adapters import build_sender
from onetake.model.errors import InputError, TransientError
from onetake.model.names import CORE_QUEUE
from onetake.server.wiring import build_watchdog
from onetake.workflows.daily_video import DailyVideo
from tests.samples import seed_slot

_TWO_CHUNKS = 300_000
_RPC = {"rpc_timeout": timedelta(seconds=5)}
_NOT_NOW = (TransientError, InputError, RPCError, WorkflowAlreadyStartedError)


class Operators:
    """They take turns, so that each knows which pauses and cancellations are in force."""

    def __init__(self, storm, rig, stand_ins, machines, platforms):
        self.bans = []
        self.resolved = {}
        """Whether the post existed, by run and destination."""
        self.stranded = set()
        self._storm = storm
        self._rig = rig
        self._ledger = rig.ledger
        self._client = rig.client
        self._stand_ins = stand_ins
        self._machines = machines
        self._platforms = platforms
        self._dice = storm.dice("operators")
        self._watchdog = build_watchdog(rig.channel, rig.client)
        self._visits = itertools.count()
        self._turn = threading.Lock()

    def meddlings(self):
        """By how many slots go by for each."""
        return {
            self.start: 8,
            self.reset: 6,
            self.terminate: 8,
            self.retry: 8,
            self.cancel: 16,
            self.cancel_in_temporal: 16,
            self.pause: 33,
        }

    def act(self, action, *arguments):
        """Whether it worked. An outage or a refusal just sends the operator away."""
        with self._turn, suppress(*_NOT_NOW):
            action(*arguments)
            return True
        return False

    def meddle(self, action, slot, tries=4):
        if self.act(action, slot):
            self._storm.count(f"operator: {action.__name__.replace('_', ' ')}")
        elif tries > 1:
            # Most often the workflow that they chose had not begun.
            self._storm.later(self._dice.uniform(2, 8), self.meddle, action, slot, tries - 1)

    def add(self, slot):
        if self._ledger.runs.state(slot.id) in (None, "making"):
            seed_slot(self._rig.channel, slot, DESTINATIONS, padding=_TWO_CHUNKS)
        self._ledger.slots.request(slot)

    def start(self, slot):
        start = self._client.start_workflow
        self._rig.call(start(DailyVideo.run, slot, id=slot.id, task_queue=CORE_QUEUE, **_RPC))

    def reset(self, slot):
        handle = self._any_workflow(slot)
        events = self._rig.call(handle.fetch_history(**_RPC)).events
        done = [
            each for each in events if each.HasField("workflow_task_completed_event_attributes")
        ]
        if not done:
            raise InputError("There is nothing to go back to yet.")
        request = ResetWorkflowExecutionRequest(
            namespace=self._client.namespace,
            workflow_execution=WorkflowExecution(workflow_id=handle.id),
            workflow_task_finish_event_id=self._dice.choice(done).event_id,
            request_id=str(uuid.uuid4()),
        )
        reset = self._client.workflow_service.reset_workflow_execution
        self._rig.call(reset(request, timeout=_RPC["rpc_timeout"]))

    def terminate(self, slot):
        self._rig.call(self._any_workflow(slot).terminate(**_RPC))

    def retry(self, slot):
        self._lift(run_id=slot.id)
        self._ledger.runs.retry(slot.id)

    def cancel(self, slot):
        self._ledger.runs.cancel(slot.id, "Cancelled by a person.")
        self.bans.append(Ban("cancelled", run_id=slot.id))
        self._perhaps_think_again(slot)

    def cancel_in_temporal(self, slot):
        self._rig.call(self._any_workflow(slot).cancel(**_RPC))
        self._perhaps_think_again(slot)

    def pause(self, slot):
        """`attend` ends it."""
        name = self._dice.choice((None, *DESTINATIONS))
        self._ledger.destinations.pause(name)
        self.bans.append(Ban("paused", destination=name))

    def attend(self):
        """Nobody retries a run unasked, so one that stalls without an alert stays stalled."""
        self._resume()
        if self._storm.over.is_set() or next(self._visits) % 3 == 0:
            self._rig.call(self._watchdog.check())
        for alert in self._ledger.journal.open_alerts():
            if alert.kind == "stranded":
                self.stranded.add(alert.run_id)
                self.retry(self._ledger.runs.get(alert.run_id).slot)
            elif alert.kind == "held" and not self._storm.over.is_set():
                self._perhaps_resolve(alert.run_id, alert.destination)

    def _resume(self):
        """This also stands for the hours after which a quota would reopen by itself."""
        destinations = self._ledger.destinations
        conditions = [destinations.condition(name) for name in DESTINATIONS]
        if any(each.paused for each in conditions):
            self._lift(run_id=None)
            destinations.resume(None)
        soon = datetime.now(UTC) + timedelta(seconds=10)
        for each in conditions:
            if each.closed_until and each.closed_until > soon:
                destinations.resume(each.name)

    def _perhaps_resolve(self, run_id, name):
        """Honestly, and in no hurry, so that some held posts are left to be judged as they are."""
        if self._storm.dice(f"resolve {run_id} {name}").random() > 0.1:
            return
        sender = build_sender(self._rig.channel, name)
        if posts := posts_by_run(self._stand_ins[name])[run_id]:
            sender.resolve_posted(run_id, posts[0].id)
        elif self._machines.all_awake_for(REQUEST_TIMEOUT) and not self._platforms.still_working:
            sender.resolve_not_posted(run_id)
        else:
            return
        self.resolved[run_id, name] = bool(posts)
        self._storm.count("operator: resolve")

    def _perhaps_think_again(self, slot):
        if self._dice.random() < 0.7:
            self._storm.later(self._dice.uniform(0, 6), self.meddle, self.retry, slot)

    def _lift(self, *, run_id):
        for ban in self.bans:
            if ban.run_id == run_id:
                ban.until = min(ban.until, datetime.now(UTC))

    def _any_workflow(self, slot):
        suffix = self._dice.choice(("", "", *(f":{name}" for name in DESTINATIONS)))
        return self._client.get_workflow_handle(slot.id + suffix)
