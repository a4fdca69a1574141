"""Which workers are running. Temporal's own list of pollers is minutes out of date."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import delete, select

from onetake.ledger.database import Database
from onetake.ledger.tables import WorkerRow

_FORGOTTEN_AFTER = timedelta(days=1)


class Presence:
    def __init__(self, database: Database) -> None:
        self._database = database

    def announce(self, identity: str, names: Collection[str]) -> None:
        """Replace what this process is known to run. No names means that it has stopped."""
        with self._database.write() as tx:
            gone = WorkerRow.seen_at < tx.now - _FORGOTTEN_AFTER
            tx.execute(delete(WorkerRow).where((WorkerRow.identity == identity) | gone))
            tx.add_all(WorkerRow(name=name, identity=identity, seen_at=tx.now) for name in names)

    def running(self, within: timedelta) -> set[str]:
        with self._database.read() as tx:
            seen = select(WorkerRow.name).where(WorkerRow.seen_at > tx.now - within)
            return set(tx.scalars(seen))
