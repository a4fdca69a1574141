"""A run's bookkeeping: quick reads and writes of the ledger."""

from datetime import timedelta

from temporalio import activity

from onetake.config.channel import Channel
from onetake.model.names import Slot
from onetake.model.post import PostState
from onetake.model.run import RunState
from onetake.model.value import Value

_FINDINGS_SHOWN = 20


class Progress(Value):
    """What a run's workflow needs to know, and shows."""

    state: RunState
    reason: str | None
    attempts: int
    score: float | None
    findings: tuple[str, ...]
    posts: dict[str, PostState]
    due: tuple[str, ...]
    time_to_approve: timedelta
    heartbeat: timedelta
    recheck: timedelta


class Failure(Value):
    run_id: str
    reason: str
    bad_input: bool


class Decision(Value):
    approve: bool
    attempt: int
    """The attempt that the person watched."""
    note: str = ""
    title: str | None = None
    description: str | None = None


class RunActivities:
    def __init__(self, channel: Channel) -> None:
        self._config = channel.config
        self._ledger = channel.ledger

    @activity.defn(no_thread_cancel_exception=True)
    def open_slot(self, slot: Slot) -> None:
        # A slot that the ledger knows is carried on, or failed with its reason, further down.
        if self._ledger.runs.state(slot.id) is None:
            self._config.pipeline(slot.pipeline)
        self._ledger.slots.open(slot)

    @activity.defn(no_thread_cancel_exception=True)
    def read_progress(self, run_id: str) -> Progress:
        run = self._ledger.runs.get(run_id)
        findings = [
            f"Attempt {attempt.number}, {remark}"
            for attempt in run.attempts
            if attempt.outcome
            for remark in attempt.verdict.messages
        ]
        now = self._ledger.now()
        return Progress(
            state=run.state,
            reason=run.reason,
            attempts=len(run.attempts),
            score=run.score,
            findings=tuple(findings[-_FINDINGS_SHOWN:]),
            posts={name: post.state for name, post in run.posts.items()},
            due=run.due,
            time_to_approve=max((run.approve_by or now) - now, timedelta(0)),
            heartbeat=self._config.timing.heartbeat,
            recheck=self._config.timing.recheck,
        )

    @activity.defn(no_thread_cancel_exception=True)
    def fail_slot(self, failure: Failure) -> None:
        self._ledger.slots.fail(failure.run_id, failure.reason, bad_input=failure.bad_input)

    @activity.defn(no_thread_cancel_exception=True)
    def cancel_run(self, run_id: str) -> None:
        if self._ledger.runs.state(run_id):
            self._ledger.runs.cancel(run_id, "Cancelled in Temporal.")

    @activity.defn(no_thread_cancel_exception=True)
    def lapse_approval(self, run_id: str) -> None:
        self._ledger.runs.lapse(run_id)

    @activity.defn(no_thread_cancel_exception=True)
    def record_decision(self, run_id: str, decision: Decision) -> RunState:
        runs, attempt = self._ledger.runs, decision.attempt
        if not decision.approve:
            return runs.reject(run_id, attempt=attempt, note=decision.note).state
        title, description = decision.title, decision.description
        return runs.approve(run_id, attempt=attempt, title=title, description=description).state
