"""What the console and the metrics show. Each query reads an index or a week's rows."""

import datetime as dt

from sqlalchemy import Select, func, or_, select
from sqlalchemy.orm import defer, selectinload

from onetake.ledger.alerts import present
from onetake.ledger.database import Database, Transaction
from onetake.ledger.destinations import counted_sends
from onetake.ledger.journal import record
from onetake.ledger.reasons import present_reason
from onetake.ledger.tables import AlertRow, AttemptRow, EventRow, PostRow, RunRow
from onetake.model.errors import InputError
from onetake.model.journal import DERIVED, NO_RESULTS, RESULTS_LATE, WAITS, Alert
from onetake.model.post import PostState
from onetake.model.run import RunState
from onetake.model.value import Value
from onetake.model.video import MediaRef

_URGENT = ("awaiting_approval", "held", "stranded", "restored")
"""Kinds of alert where publishing waits for a person."""
_PAST = (
    "failed",
    "rejected",
    "skipped",
    "cancelled",
    "expired",
    "duplicate",
    "missed",
    "still_paused",
    "set_aside",
    "stays_private",
    "missing_part",
    "unconfirmed",
    "stuck",
    "sign_in",
    "retold",
    "side_step",
    NO_RESULTS,
    RESULTS_LATE,
)
_OPEN = select(AlertRow).filter_by(resolved_at=None).order_by(AlertRow.id.desc())
_IS_DERIVED = AlertRow.kind.in_(DERIVED)
_IS_WAIT = or_(AlertRow.kind.in_(WAITS), *(AlertRow.kind.startswith(f"{kind}:") for kind in WAITS))


def dismissible(kind: str) -> bool:
    """True for alerts about a destination or a past event. Others close when their cause ends."""
    return kind.partition(":")[0] in (*_PAST, *DERIVED)


class PostCard(Value):
    state: PostState
    reason: str | None
    until: dt.datetime | None
    """When it goes on, or, if it is published under an embargo, when the public can see it."""
    announcement: bool
    public: bool
    url: str | None


class Card(Value):
    """A run at a glance."""

    id: str
    pipeline: str | None
    date: dt.date | None
    state: RunState
    title: str | None
    score: float | None
    thumbnail: MediaRef | None
    posts: dict[str, PostCard]
    created_at: dt.datetime
    updated_at: dt.datetime


class Attention(Value):
    alerts: tuple[Alert, ...]
    """Those that need a person: the urgent ones first, then the newest."""
    total: int
    waits: tuple[Alert, ...]
    """Those that clear by themselves."""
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

    def latest(
        self,
        limit: int,
        *,
        offset: int = 0,
        state: RunState | None = None,
        pipeline: str | None = None,
    ) -> list[Card]:
        wanted = {key: value for key, value in (("state", state), ("pipeline", pipeline)) if value}
        query = select(RunRow).filter_by(**wanted).order_by(RunRow.updated_at.desc(), RunRow.id)
        with self._database.read() as tx:
            return _cards(tx, query.offset(offset).limit(limit))

    def backlog(self, destination: str, limit: int) -> list[Card]:
        """The runs whose posts wait for this destination, in the order that they will go."""
        deferred = (PostRow.destination == destination, PostRow.state == PostState.DEFERRED)
        order = (PostRow.until.nulls_last(), PostRow.backlog_order)
        query = select(RunRow).join(RunRow.posts).where(*deferred).order_by(*order)
        with self._database.read() as tx:
            return _cards(tx, query.limit(limit))

    def started_from(self, day: dt.date) -> set[tuple[str | None, dt.date | None]]:
        """The pipeline and date of each slot that has a run, from that day on."""
        slots = select(RunRow.pipeline, RunRow.date).where(RunRow.date >= day)
        with self._database.read() as tx:
            return {(pipeline, date) for pipeline, date in tx.execute(slots)}

    def media(self, run_id: str) -> list[MediaRef]:
        """The videos and thumbnails of a run and its attempts."""
        with self._database.read() as tx:
            videos = [tx.scalar(select(RunRow.video).filter_by(id=run_id))]
            videos += tx.scalars(select(AttemptRow.video).filter_by(run_id=run_id))
        return [ref for each in videos if each for ref in (each.file, each.thumbnail) if ref]

    def attention(self, limit: int) -> Attention:
        recorded, urgent = _OPEN.where(~_IS_DERIVED), AlertRow.kind.in_(_URGENT)
        needing = recorded.where(~_IS_WAIT)
        with self._database.read() as tx:

            def read(query: Select[AlertRow], most: int) -> list[Alert]:
                return present(tx, tx.scalars(query.limit(max(most, 0))).all())

            derived = _derived(tx)
            alerts = [alert for alert in derived if not alert.clears_by_itself]
            total = len(alerts) + _count(tx, needing)
            alerts += read(needing.where(urgent), limit)
            alerts += read(needing.where(~urgent), limit - len(alerts))
            waits = [alert for alert in derived if alert.clears_by_itself]
            waits += read(recorded.where(_IS_WAIT), limit)
            ids = {alert.run_id for alert in (*alerts, *waits)}
            cards = _cards(tx, select(RunRow).where(RunRow.id.in_(ids)))
        runs = {card.id: card for card in cards}
        return Attention(alerts=tuple(alerts), total=total, waits=tuple(waits), runs=runs)

    def counts(self) -> Counts:
        runs = select(RunRow.state, func.count()).group_by(RunRow.state)
        place = (PostRow.destination, PostRow.state)
        posts = select(*place, func.count()).group_by(*place)
        with self._database.read() as tx:
            return Counts(
                runs=dict(tx.execute(runs).all()),
                posts={(name, state): count for name, state, count in tx.execute(posts)},
                open_alerts=len(_derived(tx)) + _count(tx, _OPEN.where(~_IS_DERIVED)),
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
            if alert.kind in DERIVED:
                # It stays open, or the next try would raise it again.
                alert.dismissed = True
            else:
                alert.resolved_at = tx.now
            subject = {"run_id": alert.run_id, "destination": alert.destination}
            record(tx, "alert.dismissed", alert.text, **subject)


def _derived(tx: Transaction) -> list[Alert]:
    return present(tx, tx.scalars(_OPEN.where(_IS_DERIVED)).all())


def _count(tx: Transaction, alerts: Select[AlertRow]) -> int:
    return tx.scalar(alerts.order_by(None).with_only_columns(func.count(AlertRow.id))) or 0


def _cards(tx: Transaction, query: Select[RunRow]) -> list[Card]:
    parts = (selectinload(RunRow.attempts), selectinload(RunRow.posts).lazyload(PostRow.sends))
    light = query.options(defer(RunRow.facts), defer(RunRow.video), *parts)
    return [_card(run, tx.now) for run in tx.scalars(light)]


def _card(run: RunRow, now: dt.datetime) -> Card:
    embargo = run.details.publish_at if run.details and run.details.embargoed(now) else None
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
        posts={name: _post_card(post, embargo) for name, post in run.posts.items()},
        created_at=run.created_at,
        updated_at=run.updated_at,
    )


def _post_card(post: PostRow, embargo: dt.datetime | None) -> PostCard:
    receipt = post.receipt if post.state is PostState.PUBLISHED else None
    return PostCard(
        state=post.state,
        reason=present_reason(post),
        until=embargo if receipt else post.until,
        announcement=post.announcement,
        public=bool(receipt and receipt.public),
        url=receipt.url if receipt else None,
    )
