"""What the console and the metrics show. Each query reads an index or a week's rows."""

import datetime as dt

from sqlalchemy import Select, func, select
from sqlalchemy.orm import defer, selectinload

from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import counted_sends
from onetake.ledger.journal import record
from onetake.ledger.tables import AlertRow, EventRow, PostRow, RunRow
from onetake.model.errors import InputError
from onetake.model.journal import Alert
from onetake.model.post import PostState
from onetake.model.run import RunState
from onetake.model.value import Value
from onetake.model.video import MediaRef

_URGENT = ("awaiting_approval", "held", "needs_person", "stranded", "restored")
"""Kinds of alert where publishing waits for a person."""
_PAST = (
    "failed",
    "rejected",
    "skipped",
    "cancelled",
    "expired",
    "duplicate",
    "missed",
    "set_aside",
    "stays_private",
    "missing_part",
    "unconfirmed",
    "stuck",
)
_OPEN_ALERTS = select(func.count()).where(AlertRow.resolved_at.is_(None))


def dismissible(kind: str) -> bool:
    """True for alerts about past events. The others close when their cause ends."""
    return kind.partition(":")[0] in _PAST


class Card(Value):
    """A run at a glance."""

    id: str
    pipeline: str | None
    date: dt.date | None
    state: RunState
    title: str | None
    score: float | None
    thumbnail: MediaRef | None
    created_at: dt.datetime


class Attention(Value):
    alerts: tuple[Alert, ...]
    """The urgent ones first, then the newest."""
    total: int
    runs: dict[str, Card]


class Counts(Value):
    runs: dict[RunState, int]
    posts: dict[tuple[str, PostState], int]
    """By destination and state."""
    open_alerts: int
    waiting_events: int


class Overview:
    def __init__(self, database: Database) -> None:
        self._database = database

    def between(self, start: dt.datetime, end: dt.datetime) -> list[Card]:
        """Slots by their date, and files by when they came. The bounds are local midnights."""
        slots = select(RunRow).where(RunRow.date >= start.date(), RunRow.date < end.date())
        files = select(RunRow).where(
            RunRow.created_at >= start,
            RunRow.created_at < end,
            # These two make SQLite use the index on updated_at, and not scan every file.
            RunRow.updated_at >= start,
            func.coalesce(RunRow.pipeline, "") == "",
        )
        with self._database.read() as tx:
            return _cards(tx, slots) + _cards(tx, files.order_by(RunRow.created_at))

    def latest(self, limit: int) -> list[Card]:
        with self._database.read() as tx:
            return _cards(tx, select(RunRow).order_by(RunRow.updated_at.desc()).limit(limit))

    def attention(self, limit: int) -> Attention:
        newest = select(AlertRow).filter_by(resolved_at=None).order_by(AlertRow.id.desc())
        urgent = AlertRow.kind.in_(_URGENT)
        with self._database.read() as tx:
            rows = [*tx.scalars(newest.where(urgent).limit(limit))]
            rows += tx.scalars(newest.where(~urgent).limit(limit - len(rows)))
            cards = _cards(tx, select(RunRow).where(RunRow.id.in_({row.run_id for row in rows})))
            return Attention(
                alerts=tuple(Alert.model_validate(row, from_attributes=True) for row in rows),
                total=tx.scalar(_OPEN_ALERTS) or 0,
                runs={card.id: card for card in cards},
            )

    def counts(self) -> Counts:
        runs = select(RunRow.state, func.count()).group_by(RunRow.state)
        place = (PostRow.destination, PostRow.state)
        posts = select(*place, func.count()).group_by(*place)
        with self._database.read() as tx:
            return Counts(
                runs=dict(tx.execute(runs).all()),
                posts={(name, state): count for name, state, count in tx.execute(posts)},
                open_alerts=tx.scalar(_OPEN_ALERTS) or 0,
                waiting_events=tx.scalar(select(func.count()).where(~EventRow.relayed)) or 0,
            )

    def recent_sends(self, destination: str) -> tuple[dt.datetime, ...]:
        """When each post that counts against the caps was claimed."""
        with self._database.read() as tx:
            return tuple(counted_sends(tx, destination).values())

    def dismiss(self, alert_id: int) -> None:
        """Close an alert that a person has read, and change nothing else."""
        with self._database.write() as tx:
            alert = tx.get(AlertRow, alert_id)
            if alert is None or alert.resolved_at:
                return
            if not dismissible(alert.kind):
                raise InputError("This alert closes by itself, once its cause has ended.")
            alert.resolved_at = tx.now
            subject = {"run_id": alert.run_id, "destination": alert.destination}
            record(tx, "alert.dismissed", alert.text, **subject)


def _cards(tx: Transaction, query: Select[RunRow]) -> list[Card]:
    light = query.options(defer(RunRow.facts), defer(RunRow.video), selectinload(RunRow.attempts))
    return [_card(run) for run in tx.scalars(light)]


def _card(run: RunRow) -> Card:
    last = run.attempts[-1] if run.attempts else None
    titled = run.details or (last.script if last else None)
    thumbnails = [attempt.video.thumbnail for attempt in run.attempts if attempt.video]
    return Card(
        id=run.id,
        pipeline=run.pipeline,
        date=run.date,
        state=run.state,
        title=titled.title if titled else None,
        score=last.verdict.score if last else None,
        thumbnail=thumbnails[-1] if thumbnails else None,
        created_at=run.created_at,
    )
