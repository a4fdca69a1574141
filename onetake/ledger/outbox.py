"""Events that have yet to reach listeners, each with its run as it stood at the time."""

import datetime as dt
from collections.abc import Collection

from sqlalchemy import delete, exists, select, update

from onetake.ledger.database import Database, Transaction
from onetake.ledger.presence import seen_within
from onetake.ledger.tables import EventRow, RunRow, WorkerRow
from onetake.model.journal import Event
from onetake.model.post import PostState
from onetake.model.run import RunState
from onetake.model.value import Value

_BATCH = 100
_RELAY = "event relay"
"""Among the workers while a batch is on its way. The space keeps it from naming a destination."""
_RUN_STATES = {f"run.{state}": state for state in RunState}
_POST_STATES = {f"post.{state}": state for state in PostState}
_OLDEST_WAITING = select(EventRow.at).filter_by(relayed=False).order_by(EventRow.id).limit(1)


class PostThen(Value):
    state: PostState
    reason: str | None
    announcement: bool
    remote_id: str | None
    url: str | None


class RunThen(Value):
    pipeline: str | None
    date: dt.date | None
    state: RunState
    attempts: int
    score: float | None
    title: str | None
    posts: dict[str, PostThen]


class OutgoingEvent(Value):
    event: Event
    run: RunThen | None = None
    first_success: bool = False
    """The run has just ended with its video out, and had not done so before."""


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def waiting_since(self) -> dt.datetime | None:
        with self._database.read() as tx:
            return tx.scalar(_OLDEST_WAITING)

    def take(self, relay: str, lease: dt.timedelta) -> list[OutgoingEvent]:
        """The oldest events, or none while another relay holds them. Follow it with `settle`.

        JetStream would drop a second relay's copies, but a plain subscriber would hear them.
        """
        with self._database.write() as tx:
            others = (WorkerRow.identity != relay, seen_within(tx, lease))
            if tx.scalar(select(exists().where(WorkerRow.name == _RELAY, *others))):
                return []
            tx.merge(WorkerRow(name=_RELAY, identity=relay, seen_at=tx.now))
        oldest = select(EventRow).filter_by(relayed=False).order_by(EventRow.id).limit(_BATCH)
        with self._database.read() as tx:
            return [_outgoing(tx, row) for row in tx.scalars(oldest).all()]

    def settle(self, relay: str, relayed: Collection[int]) -> None:
        with self._database.write() as tx:
            tx.execute(update(EventRow).where(EventRow.id.in_(relayed)).values(relayed=True))
            tx.execute(delete(WorkerRow).filter_by(name=_RELAY, identity=relay))

    def discard(self) -> None:
        """Drop events while NATS is not configured, so that none is sent late."""
        if self.waiting_since():
            with self._database.write() as tx:
                tx.execute(update(EventRow).filter_by(relayed=False).values(relayed=True))


def _outgoing(tx: Transaction, row: EventRow) -> OutgoingEvent:
    event = Event.model_validate(row, from_attributes=True)
    if row.run_id is None or (run := tx.get(RunRow, row.run_id)) is None:
        return OutgoingEvent(event=event)
    so_far = select(EventRow).where(EventRow.run_id == run.id, EventRow.id <= row.id)
    history = tx.scalars(so_far.order_by(EventRow.id)).all()
    successes = [each for each in history if each.kind in ("run.published", "run.partial")]
    return OutgoingEvent(event=event, run=_replay(run, history), first_success=successes == [row])


def _replay(run: RunRow, history: Collection[EventRow]) -> RunThen:
    """Takes from the rows only what could no longer change by then."""
    state, attempts, score = run.state, 0, None
    posts: dict[str, PostThen] = {}
    for event in history:
        state = _RUN_STATES.get(event.kind, state)
        if event.kind == "attempt.written":
            attempts, score = attempts + 1, None
        elif event.kind in ("attempt.passed", "attempt.rejected") and attempts:
            score = run.attempts[attempts - 1].verdict.score
        elif event.destination and (moved := _POST_STATES.get(event.kind)):
            post = run.posts[event.destination]
            receipt = post.receipt if moved is PostState.PUBLISHED else None
            posts[event.destination] = PostThen(
                state=moved,
                reason=event.text or None,
                announcement=post.announcement,
                remote_id=receipt.remote_id if receipt else None,
                url=receipt.url if receipt else None,
            )
    is_out = any(post.state is PostState.PUBLISHED for post in posts.values())
    return RunThen(
        pipeline=run.pipeline,
        date=run.date,
        state=state,
        attempts=attempts,
        score=score,
        title=run.details.title if is_out and run.details else None,
        posts=posts,
    )
