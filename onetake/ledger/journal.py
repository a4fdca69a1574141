"""Events, alerts and wake-ups. Each is written in the transaction of the change it tells of."""

import logging
from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, delete, event, select, update

from onetake.ledger.alerts import UNSENT, for_chat, present
from onetake.ledger.database import Database, Transaction
from onetake.ledger.tables import AlertRow, EventRow, PostRow, WakeupRow
from onetake.model.journal import DERIVED, Alert, Event

log = logging.getLogger(__name__)

_UNWOKEN = "failed_wakeup"
_OPEN_ABOUT = select(AlertRow).where(
    AlertRow.resolved_at.is_(None),
    AlertRow.run_id.is_not_distinct_from(bindparam("run_id")),
    AlertRow.destination.is_not_distinct_from(bindparam("destination")),
)


def record(
    tx: Transaction,
    kind: str,
    text: str = "",
    *,
    run_id: str | None = None,
    destination: str | None = None,
) -> None:
    tx.add(EventRow(at=tx.now, kind=kind, run_id=run_id, destination=destination, text=text))
    subject = " ".join(filter(None, (kind, run_id, destination)))
    tx.info.setdefault("events", []).append(f"{subject}: {text}" if text else subject)


@event.listens_for(Transaction, "after_commit")
def _log_events(tx: Transaction) -> None:
    for line in tx.info.pop("events", ()):
        log.info("%s", " ".join(line.split()))


def raise_alert(
    tx: Transaction,
    kind: str,
    text: str,
    remedy: str,
    *,
    run_id: str | None = None,
    destination: str | None = None,
) -> AlertRow:
    """Open an incident, unless one of this kind is open about the same thing. Returns either.

    The text may go to a chat, so it holds no title. `ledger.alerts` adds one after a leading ID.
    """
    subject = {"kind": kind, "run_id": run_id, "destination": destination}
    if not (row := tx.scalar(select(AlertRow).filter_by(**subject, resolved_at=None).limit(1))):
        tx.add(row := AlertRow(**subject, text=text, remedy=remedy, raised_at=tx.now))
    return row


def resolve_alerts(
    tx: Transaction,
    *,
    run_id: str | None = None,
    destination: str | None = None,
    kinds: Collection[str] | None = None,
) -> None:
    """Close the incidents about exactly this run, post or destination."""
    for alert in tx.scalars(_OPEN_ABOUT, {"run_id": run_id, "destination": destination}).all():
        if kinds is None or alert.kind in kinds:
            alert.resolved_at = tx.now


def resolve_if_none_waits(tx: Transaction, destination: str) -> None:
    """A destination's incident ends with its last waiting post, so a later one is told anew."""
    waiting = select(PostRow.run_id).filter_by(destination=destination)
    if not tx.scalar(waiting.where(PostRow.state.in_(UNSENT)).limit(1)):
        resolve_alerts(tx, destination=destination, kinds=DERIVED)


def wake(tx: Transaction, run_id: str) -> None:
    tx.add(WakeupRow(run_id=run_id))


class Journal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def timeline(self, run_id: str) -> list[Event]:
        with self._database.read() as tx:
            rows = tx.scalars(select(EventRow).filter_by(run_id=run_id).order_by(EventRow.id))
            return [Event.model_validate(row, from_attributes=True) for row in rows]

    def open_alerts(self, run_id: str | None = None, *, kinds: Collection[str] = ()) -> list[Alert]:
        query = select(AlertRow).filter_by(resolved_at=None).order_by(AlertRow.id)
        if run_id:
            query = query.filter_by(run_id=run_id)
        if kinds:
            query = query.where(AlertRow.kind.in_(kinds))
        with self._database.read() as tx:
            return present(tx, tx.scalars(query).all())

    def alert(self, alert_id: int) -> Alert | None:
        """As it is delivered."""
        with self._database.read() as tx:
            row = tx.get(AlertRow, alert_id)
            return for_chat(tx, row) if row else None

    def undispatched_alerts(self) -> Sequence[int]:
        with self._database.read() as tx:
            return tx.scalars(select(AlertRow.id).filter_by(dispatched=False)).all()

    def mark_dispatched(self, alert_id: int) -> None:
        with self._database.write() as tx:
            tx.get_one(AlertRow, alert_id).dispatched = True

    def mark_delivered(self, alert_id: int, *, error: str | None = None) -> None:
        alert = update(AlertRow).filter_by(id=alert_id)
        with self._database.write() as tx:
            tx.execute(alert.values(delivered_at=None if error else tx.now, delivery_error=error))

    def wakeups(self) -> dict[int, str]:
        """Run IDs by wake-up, oldest first."""
        with self._database.read() as tx:
            return {row.id: row.run_id for row in tx.scalars(select(WakeupRow).order_by("id"))}

    def clear_wakeups(self, ids: Collection[int]) -> None:
        woken = select(WakeupRow.run_id).where(WakeupRow.id.in_(ids)).distinct()
        with self._database.write() as tx:
            for run_id in tx.scalars(woken).all():
                resolve_alerts(tx, run_id=run_id, kinds=[_UNWOKEN])
            tx.execute(delete(WakeupRow).where(WakeupRow.id.in_(ids)))

    def report_failed_wakeup(self, run_id: str, cause: str) -> None:
        text = f"{run_id} cannot be handed to Temporal, and waits ({cause})."
        with self._database.write() as tx:
            raise_alert(tx, _UNWOKEN, text, "onetake doctor  # and read the log", run_id=run_id)
