"""A destination's pause, closure, use of its caps, and backlog."""

from datetime import datetime

from sqlalchemy import bindparam, func, select

from onetake.ledger.database import Database, Transaction
from onetake.ledger.journal import raise_alert, record, resolve_alerts, wake
from onetake.ledger.tables import DestinationRow, PostRow, RunRow, SendRow
from onetake.model.errors import InputError
from onetake.model.gate import DAY, MONTH, Availability, Rules
from onetake.model.journal import CAP, CLOSED, NEEDS_PERSON, NO_RESULTS
from onetake.model.post import Outcome, PostState
from onetake.model.value import Value

EVERYWHERE = "*"
"""The row that holds a pause of all destinations, present and future."""

# The gate runs often, so its queries are built once.
_ALL = select(DestinationRow)
_COUNTED_SENDS = (
    select(SendRow.run_id, SendRow.claimed_at)
    .where(SendRow.destination.in_(bindparam("names")), SendRow.claimed_at > bindparam("since"))
    .where(SendRow.outcome.is_(None) | (SendRow.outcome == "posted"))
    .order_by(SendRow.claimed_at)
)


class Condition(Value):
    name: str
    paused: bool
    closed_until: datetime | None
    closed_reason: str | None
    needs_person: bool
    sent_in_a_day: int
    sent_in_a_month: int
    backlog: int


def destination_rows(tx: Transaction) -> dict[str, DestinationRow]:
    """Read once in a transaction. Add and drop rows only through this module."""
    if "destinations" not in tx.info:
        tx.info["destinations"] = {row.name: row for row in tx.scalars(_ALL)}
    rows: dict[str, DestinationRow] = tx.info["destinations"]
    return rows


def destination_row(tx: Transaction, name: str) -> DestinationRow:
    if name not in (rows := destination_rows(tx)):
        tx.add(row := DestinationRow(name=name))
        tx.flush()
        rows[name] = row
    return rows[name]


def drop_destination(tx: Transaction, name: str) -> None:
    tx.delete(destination_rows(tx).pop(name))


def names_of(tx: Transaction, name: str) -> list[str]:
    """Every name of this destination's account. They share history, caps and pause."""
    rows = destination_rows(tx)
    if name not in rows or not (account := rows[name].account):
        return [name]
    return [each for each in rows if rows[each].account == account]


def paused(tx: Transaction, name: str) -> bool:
    names = (*names_of(tx, name), EVERYWHERE)
    return any(row.paused and row.name in names for row in destination_rows(tx).values())


def availability(tx: Transaction, post: PostRow, rules: Rules) -> Availability:
    row = destination_row(tx, post.destination)
    uses: dict[str, datetime] = {}
    if not post.receipt and (rules.daily_cap or rules.monthly_cap):
        if not post.admitted_at:
            # Posts past the gate hold a place, so nothing is uploaded only to find the cap full.
            admitted = select(PostRow.run_id, PostRow.admitted_at).where(
                PostRow.destination.in_(names_of(tx, post.destination)),
                PostRow.state == PostState.SENDING,
            )
            uses = {run_id: at for run_id, at in tx.execute(admitted) if at}
        uses |= counted_sends(tx, post.destination)
        uses.pop(post.run_id, None)
    file_uses = None
    if post.backlog_seen_at and not post.receipt and post.run.pipeline is None:
        files = select(RunRow.id).filter_by(pipeline=None).where(RunRow.id.in_(uses))
        file_uses = tuple(uses[run_id] for run_id in tx.scalars(files))
    return Availability(
        paused=paused(tx, post.destination),
        closed_until=row.closed_until,
        closed_reason=row.closed_reason,
        uses=tuple(uses.values()),
        file_uses=file_uses,
        spaced=post.spaced,
        ahead=_ahead(tx, post, rules) if post.backlog_seen_at else None,
        last_turn_at=row.last_turn_at,
    )


def close(tx: Transaction, post: PostRow, outcome: Outcome, until: datetime) -> None:
    name, reason, person = post.destination, outcome.reason, outcome.kind == "needs person"
    row = destination_row(tx, name)
    if row.closed_until and row.closed_until >= until:
        return
    row.closed_until, row.closed_reason, row.needs_person = until, reason, person
    record(tx, "destination.closed", reason, destination=name)
    if person:
        text = f"{name} is closed until someone mends it. {reason}"
        remedy = f"onetake {outcome.command} {name}"
        incident = raise_alert(tx, NEEDS_PERSON, text, remedy, destination=name)
        if outcome.advice not in incident.text:
            # The owner was told to do something else.
            incident.resolved_at = tx.now
            raise_alert(tx, NEEDS_PERSON, text, remedy, destination=name)
    else:
        report_closure(tx, post)


def report_closure(tx: Transaction, post: PostRow) -> None:
    """For a quota or a rate limit. `ledger.alerts` adds the time, and what waits."""
    row = destination_row(tx, name := post.destination)
    if not row.needs_person and not post.announcement:
        text = f"{name} is closed for a while. {row.closed_reason}"
        raise_alert(tx, CLOSED, text, "onetake status", destination=name)


def note_success(tx: Transaction, name: str) -> None:
    """A post got through, which ends the destination's incidents."""
    row = destination_row(tx, name)
    if row.closed_until is None or row.closed_until <= tx.now:
        row.closed_until, row.closed_reason, row.needs_person = None, None, False
        over = [CLOSED, NEEDS_PERSON, *([] if _backlog(tx, name) else [CAP])]
        resolve_alerts(tx, destination=name, kinds=over)


def reopen(tx: Transaction, name: str, *, quota_too: bool) -> None:
    """Let one post try a closed destination now. If that is refused, the same alert is back."""
    row = destination_row(tx, name)
    if row.needs_person or (quota_too and row.closed_until and row.closed_until > tx.now):
        row.closed_until, row.needs_person = tx.now, False
        wake_posts(tx, name)


class Destinations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pause(self, name: str | None) -> None:
        with self._database.write() as tx:
            destination_row(tx, name or EVERYWHERE).paused = True
            record(tx, "destination.paused", destination=name)

    def resume(self, name: str | None) -> None:
        with self._database.write() as tx:
            if name and destination_row(tx, EVERYWHERE).paused:
                raise InputError(
                    "Publishing is paused everywhere. Run `onetake resume` with no destination."
                )
            for each in names_of(tx, name) if name else [*destination_rows(tx)]:
                row = destination_row(tx, each)
                row.paused = False
                if name and row.asked_at and (not row.heard_at or row.heard_at < row.asked_at):
                    # The account did not list its posts, and its owner says to go on without.
                    row.place = tx.place()
                reopen(tx, row.name, quota_too=bool(name))
            record(tx, "destination.resumed", destination=name)
            if not name:
                resolve_alerts(tx, kinds=["restored"])
            wake_posts(tx, name)

    def wake_posts(self) -> None:
        with self._database.write() as tx:
            wake_posts(tx, None)

    def wake_waiting(self) -> None:
        """The posts that can sleep with no timer: deferred, or published with a side step left."""
        states = (PostState.DEFERRED, PostState.PUBLISHED)
        waiting = select(PostRow.run_id).filter_by(due=True).where(PostRow.state.in_(states))
        with self._database.write() as tx:
            for run_id in dict.fromkeys(tx.scalars(waiting.order_by(PostRow.backlog_order))):
                wake(tx, run_id)

    def keys_changed(self, name: str) -> None:
        def try_again(tx: Transaction) -> None:
            reopen(tx, name, quota_too=False)
            resolve_alerts(tx, destination=name, kinds=[NO_RESULTS])

        self._database.write_if_needed(try_again)

    def condition(self, name: str) -> Condition:
        with self._database.read() as tx:
            row = destination_rows(tx).get(name) or DestinationRow(needs_person=False)
            closed = row.closed_until is not None and row.closed_until > tx.now
            sends, backlog = counted_sends(tx, name).values(), _backlog(tx, name)
            # Between two tries it is not closed, but nothing says that it is mended.
            needs_person = row.needs_person and (closed or backlog > 0)
            return Condition(
                name=name,
                paused=paused(tx, name),
                closed_until=row.closed_until if closed else None,
                closed_reason=row.closed_reason if closed or needs_person else None,
                needs_person=needs_person,
                sent_in_a_day=sum(at > tx.now - DAY for at in sends),
                sent_in_a_month=len(sends),
                backlog=backlog,
            )


def counted_sends(tx: Transaction, name: str) -> dict[str, datetime]:
    """Each run's latest claim this month that made a post, or may have."""
    claims = tx.execute(_COUNTED_SENDS, {"names": names_of(tx, name), "since": tx.now - MONTH})
    return dict(claims.all())


def _backlog(tx: Transaction, name: str) -> int:
    deferred = select(func.count()).where(
        PostRow.destination == name, PostRow.state == PostState.DEFERRED
    )
    return tx.scalar(deferred) or 0


def _ahead(tx: Transaction, post: PostRow, rules: Rules) -> int:
    waiting = select(func.count()).where(
        PostRow.destination == post.destination,
        PostRow.state == PostState.DEFERRED,
        PostRow.backlog_order < post.backlog_order,
        PostRow.backlog_seen_at.is_not(None),
        # A post whose workflow did not come back at its time does not hold up those behind it.
        PostRow.until.is_(None) | (PostRow.until > tx.now - rules.recheck),
    )
    return tx.scalar(waiting) or 0


def wake_next_in_backlog(tx: Transaction, name: str) -> None:
    """A post has made way, so the next one's time may have come forward."""
    waiting = select(PostRow.run_id).where(
        PostRow.destination.in_(names_of(tx, name)),
        PostRow.state == PostState.DEFERRED,
        PostRow.backlog_seen_at.is_not(None),
        PostRow.until > tx.now,
    )
    if run_id := tx.scalar(waiting.order_by(PostRow.backlog_order).limit(1)):
        wake(tx, run_id)


def wake_posts(tx: Transaction, name: str | None) -> None:
    due = select(PostRow).filter_by(due=True).order_by(PostRow.backlog_order)
    for post in tx.scalars(due.where(PostRow.destination.in_(names_of(tx, name))) if name else due):
        wake(tx, post.run_id)
