"""Alerts about the service itself, rather than about a run or a destination."""

from contextlib import suppress

from onetake.ledger.database import Database, LedgerUnavailable
from onetake.ledger.journal import raise_alert, resolve_alerts


class ServiceAlert:
    """Cheap to call at every check: while all is well, only the first call writes."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind
        # An earlier process may have left it open.
        self._may_be_open = True

    def open(self, text: str, remedy: str) -> None:
        """Always writes, since another host may have closed the alert when it started."""
        self._may_be_open = True
        with suppress(LedgerUnavailable), self._database.write() as tx:
            raise_alert(tx, self._kind, text, remedy)

    def close(self) -> None:
        if self._may_be_open:
            with suppress(LedgerUnavailable):
                with self._database.write() as tx:
                    resolve_alerts(tx, kinds=[self._kind])
                self._may_be_open = False
