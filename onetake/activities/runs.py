"""A run's bookkeeping: quick reads and writes of the ledger."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from temporalio import activity

from onetake.ledger.runs import Runs
from onetake.ledger.slots import Slots
from onetake.model.names import Slot
from onetake.model.post import PostState
from onetake.model.run import Run, RunState
from onetake.model.value import Value

_FINDINGS_SHOWN = 20


class Report(Value):
    """A run's result, and its answer to the query `status`."""

    state: RunState
    reason: str | None = None
    title: str | None = None
    attempts: int = 0
    score: float | None = None
    posts: dict[str, PostState] = {}
    links: dict[str, str] = {}


class Progress(Report):
    """With what else a run's workflow needs to know."""

    findings: tuple[str, ...] = ()
    due: tuple[str, ...] = ()
    time_to_approve: timedelta = timedelta(0)
    hold: str | None = None
    """Why the configuration lets nothing be made."""
    heartbeat: timedelta | None = None
    search_attributes: tuple[str, ...] = ()
    """Those that the server knows."""


class Decision(Value):
    approve: bool
    attempt: int = 0
    """The attempt that the person watched. A file has none."""
    note: str = ""
    title: str | None = None
    description: str | None = None


@dataclass(frozen=True, kw_only=True)
class RunActivities:
    runs: Runs
    slots: Slots
    now: Callable[[], datetime]
    require_startable: Callable[[Slot], None]
    reject: Callable[[str, int, str], Run]
    """Takes the run, the attempt and the note. Refuses if the writer has no rewrite to give."""
    hold: str | None
    heartbeat: timedelta
    search_attributes: tuple[str, ...]

    @activity.defn(no_thread_cancel_exception=True)
    def open_slot(self, slot: Slot, started_at: datetime) -> Progress:
        # A slot that the ledger knows goes on without its pipeline, or fails with an alert.
        if self.runs.state(slot.id) is None:
            self.require_startable(slot)
        self.slots.open(slot, started_at)
        return self.read_progress(slot.id)

    @activity.defn(no_thread_cancel_exception=True)
    def read_progress(self, run_id: str) -> Progress:
        run, verdicts, now = self.runs.outline(run_id), self.runs.verdicts(run_id), self.now()
        findings = [
            f"Attempt {number}, {finding}"
            for number, verdict in enumerate(verdicts, 1)
            for finding in verdict.messages
        ]
        return Progress(
            state=run.state,
            reason=run.reason,
            title=run.metadata.title if run.metadata else None,
            attempts=len(verdicts),
            score=verdicts[-1].score if verdicts else None,
            posts={name: post.state for name, post in run.posts.items()},
            links=run.links,
            findings=tuple(findings[-_FINDINGS_SHOWN:]),
            due=run.due,
            time_to_approve=max((run.approve_by or now) - now, timedelta(0)),
            hold=self.hold,
            heartbeat=self.heartbeat,
            search_attributes=self.search_attributes,
        )

    @activity.defn(no_thread_cancel_exception=True)
    def fail_slot(self, run_id: str, reason: str, bad_input: bool) -> None:
        self.slots.fail(run_id, reason, bad_input=bad_input)

    @activity.defn(no_thread_cancel_exception=True)
    def cancel_run(self, run_id: str) -> Progress:
        if self.runs.state(run_id) is None:
            return Progress(state=RunState.CANCELLED)
        self.runs.cancel(run_id, "Cancelled in Temporal.")
        return self.read_progress(run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def lapse_approval(self, run_id: str) -> None:
        self.runs.lapse(run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def record_decision(self, run_id: str, decision: Decision) -> RunState:
        runs, attempt = self.runs, decision.attempt
        if not decision.approve:
            return self.reject(run_id, attempt, decision.note).state
        title, description = decision.title, decision.description
        return runs.approve(run_id, attempt=attempt, title=title, description=description).state
