"""Alerts about the service itself, rather than about a run or a destination."""

from contextlib import suppress

from onetake.ledger.database import Database, LedgerUnavailable
from onetake.ledger.journal import raise_alert, resolve_alerts


class Incident:
    """Cheap to call at every check: it writes only a change, and retries one that failed."""

    def __init__(self, database: Database, kind: str) -> None:
        self._database = database
        self._kind = kind
        # Unknown at first, since an earlier process may have left it open.
        self._is_open: bool | None = None

    def open(self, text: str, remedy: str) -> None:
        if self._is_open is not True:
            with suppress(LedgerUnavailable):
                with self._database.write() as tx:
                    raise_alert(tx, self._kind, text, remedy)
                self._is_open = True

    def close(self) -> None:
        if self._is_open is not False:
            with suppress(LedgerUnavailable):
                with self._database.write() as tx:
                    resolve_alerts(tx, kinds=[self._kind])
                self._is_open = False
