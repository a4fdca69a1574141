"""Alerts about the service itself, rather than about a run or a destination."""

from contextlib import suppress

from onetake.ledger.database import Database, LedgerUnavailable
from onetake.ledger.journal import raise_alert, resolve_alerts


class ServiceAlert:
    """Cheap to call at every check: only a change takes the write lock."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind
        # An earlier process may have left it open.
        self._may_be_open = True

    def open(self, text: str, remedy: str) -> None:
        self._may_be_open = True
        with suppress(LedgerUnavailable):
            self._database.write_if_needed(lambda tx: raise_alert(tx, self._kind, text, remedy))

    def close(self) -> None:
        if self._may_be_open:
            with suppress(LedgerUnavailable):
                self._database.write_if_needed(lambda tx: resolve_alerts(tx, kinds=[self._kind]))
                self._may_be_open = False
