"""Which workers are running. Temporal's own list of pollers is minutes out of date."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select

from onetake.ledger.database import Database, Transaction
from onetake.ledger.tables import WorkerRow

_FORGOTTEN_AFTER = timedelta(days=1)
_CLOCK_SKEW = timedelta(minutes=1)


def seen_within(tx: Transaction, span: timedelta) -> ColumnElement[bool]:
    """A time far ahead was written before the clock was set back, and shows no life."""
    return WorkerRow.seen_at.between(tx.now - span, tx.now + span)


class Presence:
    def __init__(self, database: Database) -> None:
        self._database = database

    def announce(self, identity: str, names: Collection[str]) -> None:
        """Replace what this process is known to run. No names means that it has stopped."""
        with self._database.write() as tx:
            gone = ~WorkerRow.seen_at.between(tx.now - _FORGOTTEN_AFTER, tx.now + _CLOCK_SKEW)
            tx.execute(delete(WorkerRow).where((WorkerRow.identity == identity) | gone))
            tx.add_all(WorkerRow(name=name, identity=identity, seen_at=tx.now) for name in names)

    def running(self, within: timedelta) -> set[str]:
        with self._database.read() as tx:
            seen = select(WorkerRow.name).where(seen_within(tx, within))
            return set(tx.scalars(seen))
