"""Copies a whole ledger between databases, for backup, restore and the move to PostgreSQL."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from sqlalchemy import Table, delete, func, select, update

from onetake.ledger.database import Database, Transaction, mark_moved
from onetake.ledger.grants import ask_for_sign_ins
from onetake.ledger.journal import record
from onetake.ledger.presence import seen_within
from onetake.ledger.recovery import hold_unfinished, pause_after_restore
from onetake.ledger.tables import Base, Document, EventRow, GrantRow, RunRow, SendRow, WorkerRow
from onetake.model.errors import InputError
from onetake.model.video import MediaRef, Video

_ROWS_AT_ONCE = 500
_MOVED = "ledger.moved"


class Transfer:
    """A worker that was seen within `heartbeat` counts as running."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def count_runs(self) -> int:
        with self._database.read() as tx:
            return _count_runs(tx)

    def places(self) -> list[str]:
        """Where this ledger is, and then where `move_to` took it from. A copy is elsewhere."""
        moves = select(EventRow.text).filter_by(run_id=None, kind=_MOVED)
        with self._database.read() as tx:
            return [tx.place(), *tx.scalars(moves)]

    def is_worth_moving(self) -> bool:
        """Whether it holds a run or a sign-in."""
        with self._database.read() as tx:
            return bool(_count_runs(tx) or tx.scalar(select(GrantRow.id).limit(1)))

    def media_refs(self) -> set[MediaRef]:
        """Every file that the ledger names, including those that housekeeping has removed."""
        with self._database.read() as tx:
            files = ((video.file, video.thumbnail, video.captions) for video in _videos(tx))
            return {ref for refs in files for ref in refs if ref}

    def require_stopped(self, heartbeat: timedelta, *, if_not_empty: str | None = None) -> None:
        """Raise if workers are running. With `if_not_empty`, raise that if there are runs."""
        with self._database.read() as tx:
            _require_stopped(tx, heartbeat, if_not_empty)

    def copy_to(self, target: "Transfer") -> datetime:
        """Copy one consistent snapshot while work goes on, without tokens. Returns its time."""
        with self._database.read() as source, target._database.write() as tx:
            _copy(source, tx)
            return source.now

    def move_to(self, target: "Transfer", heartbeat: timedelta, *, if_not_empty: str) -> int:
        """Copy this SQLite ledger and mark it as moved, under one lock. Returns how many runs."""
        with self._database.write() as source, target._database.write() as tx:
            _require_stopped(source, heartbeat, None)
            _require_stopped(tx, heartbeat, if_not_empty)
            _copy(source, tx, with_tokens=True)
            tx.execute(update(SendRow).filter_by(place=source.place()).values(place=tx.place()))
            record(tx, _MOVED, source.place())
            source.execute(delete(GrantRow))
            mark_moved(source)
            return _count_runs(tx)

    def restore(
        self,
        saved: "Transfer",
        taken_at: datetime,
        heartbeat: timedelta,
        *,
        if_not_empty: str | None,
        save_old: Callable[[], object],
        nothing_sent_since: bool,
    ) -> tuple[str, list[str]]:
        """Replace this ledger and pause it. Returns the alert's text and the runs in doubt.

        If there are runs to replace, `save_old` is called first, under the write lock.
        """
        with saved._database.read() as source, self._database.write() as tx:
            _require_stopped(tx, heartbeat, if_not_empty)
            if _count_runs(tx):
                save_old()
            _copy(source, tx)
            # What may have gone out since is held below, or the owner says that nothing did.
            tx.execute(update(SendRow).values(place=tx.place()))
            ask_for_sign_ins(tx)
            alert = pause_after_restore(tx, taken_at)
            return alert, [] if nothing_sent_since else hold_unfinished(tx, taken_at)


def _count_runs(tx: Transaction) -> int:
    return tx.scalar(select(func.count()).select_from(RunRow)) or 0


def _require_stopped(tx: Transaction, heartbeat: timedelta, if_not_empty: str | None) -> None:
    seen = select(WorkerRow.name).where(seen_within(tx, heartbeat))
    if names := sorted(set(tx.scalars(seen))):
        raise InputError(
            f"Workers are running ({', '.join(names)}). Stop onetake on every host, wait "
            f"{heartbeat.total_seconds():.0f} s, and try again."
        )
    if if_not_empty and _count_runs(tx):
        raise InputError(if_not_empty)


def _copy(source: Transaction, target: Transaction, *, with_tokens: bool = False) -> None:
    """Replace all that the target holds. Both must have this release's tables."""
    tables = Base.metadata.sorted_tables
    for table in reversed(tables):
        target.execute(table.delete())
    for table in tables:
        if table is WorkerRow.__table__:
            continue  # Those workers are connected to the source.
        rows = table.select().order_by(*table.primary_key)
        batches = source.execute(rows.execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
        secret = table is GrantRow.__table__ and not with_tokens
        blank = {"tokens": None, "locked_until": None} if secret else {}
        for batch in batches.partitions():
            target.execute(table.insert(), [{**row, **blank} for row in batch])
        _advance_sequence(target, table)


def _videos(tx: Transaction) -> Iterator[Video]:
    for table in Base.metadata.sorted_tables:
        for column in table.columns:
            if isinstance(column.type, Document) and column.type.shape is Video:
                yield from tx.scalars(select(column).where(column.is_not(None)))


def _advance_sequence(tx: Transaction, table: Table) -> None:
    column = table.autoincrement_column
    if column is None or tx.get_bind().dialect.name != "postgresql":
        return
    sequence = func.pg_get_serial_sequence(table.name, column.name)
    # Never backward, since a rollback does not undo this.
    highest = func.greatest(func.max(column), func.nextval(sequence))
    tx.execute(select(func.setval(sequence, highest)))
