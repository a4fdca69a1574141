"""Rotating OAuth tokens. See `model/tokens.py` for what each method promises.

The lock on a refresh is a lease in the grant's row, so no transaction spans the request.

A grant belongs to the names that signed in. It does not follow a rename, since nothing in the
configuration tells that from a new destination that is meant for another account.
"""

import threading
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import select

from onetake.ledger.database import LONGEST_WRITE, Database, LedgerUnavailable, Transaction
from onetake.ledger.journal import raise_alert, resolve_alerts
from onetake.ledger.tables import GrantRow
from onetake.model.publishing import name_destination
from onetake.model.tokens import Grant, Tokens

_ALERT = "sign_in"
_SAVE_AGAIN_SECONDS = 0.2
_spent: set[Tokens] = set()
"""Tokens that this process has refreshed, and whose successors it has yet to save."""


class LedgerTokenStore:
    def __init__(self, database: Database, name: str, app: str, peers: Collection[str]) -> None:
        """`peers` are all the configured destinations that use this app."""
        self._database = database
        self._name = name
        self._app = app
        self._peers = peers

    def read(self) -> Grant | None:
        with self._database.read() as tx:
            row = self._own(tx)
            return Grant(account=row.account, tokens=row.tokens) if row else None

    def sign_in(self, tokens: Tokens) -> None:
        with self._database.write() as tx:
            for row in tx.scalars(select(GrantRow)).all():
                row.destinations = tuple(name for name in row.destinations if name != self._name)
                if not row.destinations:
                    tx.delete(row)
            tx.add(GrantRow(app=self._app, tokens=tokens, destinations=(self._name,)))
            resolve_alerts(tx, destination=self._name, kinds=[_ALERT])

    def identify(self, tokens: Tokens, account: str) -> None:
        with self._database.write() as tx:
            if (row := self._holding(tx, tokens)) is None:
                return
            row.account = account
            # An account has one live grant for each app, and these tokens have just worked.
            for other in self._rows(tx):
                if other is not row and other.account == account:
                    row.destinations += tuple({*self._peers} & {*other.destinations})
                    tx.delete(other)

    def lock(self, tokens: Tokens, lease: timedelta) -> datetime | None:
        with self._database.write() as tx:
            row = self._holding(tx, tokens)
            if row is None or tokens in _spent or (row.locked_until and row.locked_until > tx.now):
                return None
            row.locked_until = tx.now + lease + LONGEST_WRITE
            return row.locked_until

    def unlock(self, tokens: Tokens, until: datetime) -> None:
        with self._database.write() as tx:
            if (row := self._holding(tx, tokens)) and row.locked_until == until:
                row.locked_until = None

    def rotate(self, spent: Tokens, new: Tokens) -> None:
        try:
            self._save(spent, new)
        except LedgerUnavailable:
            # They exist only in memory, and cannot wait in Temporal's history like other work.
            _spent.add(spent)
            threading.Thread(target=self._keep_saving, args=(spent, new), daemon=False).start()
            raise

    def remind(self, text: str) -> None:
        with self._database.write() as tx:
            _ask_for_sign_in(tx, text, self._name)

    def _save(self, spent: Tokens, new: Tokens) -> None:
        # Even after the lease has ended: nobody else can have tokens that work.
        with self._database.write() as tx:
            if row := self._holding(tx, spent):
                row.tokens, row.locked_until = new, None

    def _keep_saving(self, spent: Tokens, new: Tokens) -> None:
        """For as long as the process runs, and a little longer."""
        last_alive = time.monotonic()
        while time.monotonic() < last_alive + LONGEST_WRITE.total_seconds():
            time.sleep(_SAVE_AGAIN_SECONDS)
            with suppress(LedgerUnavailable):
                self._save(spent, new)
                _spent.discard(spent)
                return
            if threading.main_thread().is_alive():
                last_alive = time.monotonic()

    def _rows(self, tx: Transaction) -> list[GrantRow]:
        return list(tx.scalars(select(GrantRow).filter_by(app=self._app)))

    def _own(self, tx: Transaction) -> GrantRow | None:
        return next((row for row in self._rows(tx) if self._name in row.destinations), None)

    def _holding(self, tx: Transaction, tokens: Tokens) -> GrantRow | None:
        return next((row for row in self._rows(tx) if row.tokens == tokens), None)


def ask_for_sign_ins(tx: Transaction) -> None:
    """After a restore."""
    text = "Backups hold no tokens, so {destination} waits. Run `onetake auth {destination}`."
    for row in tx.scalars(select(GrantRow)).all():
        for name in row.destinations:
            _ask_for_sign_in(tx, text, name)


def _ask_for_sign_in(tx: Transaction, text: str, name: str) -> None:
    raise_alert(tx, _ALERT, name_destination(text, name), f"onetake auth {name}", destination=name)
