"""A whole ledger, copied from one database to another."""

from collections.abc import Iterator
from datetime import timedelta

from sqlalchemy import Table, func, select

from onetake.ledger.database import Transaction
from onetake.ledger.tables import Base, Document, RunRow, WorkerRow
from onetake.model.errors import InputError
from onetake.model.video import MediaRef, Video

_ROWS_AT_ONCE = 500


def count_runs(tx: Transaction) -> int:
    return tx.scalar(select(func.count()).select_from(RunRow)) or 0


def require_no_workers(tx: Transaction, heartbeat: timedelta) -> None:
    seen = select(WorkerRow.name).where(WorkerRow.seen_at > tx.now - heartbeat)
    if names := sorted(set(tx.scalars(seen))):
        raise InputError(
            f"Workers are running ({', '.join(names)}). Stop onetake on every host, wait "
            f"{heartbeat.total_seconds():.0f} s, and try again."
        )


def copy(source: Transaction, target: Transaction) -> None:
    """Replace all that the target holds. Both must have this release's tables."""
    tables = Base.metadata.sorted_tables
    for table in reversed(tables):
        target.execute(table.delete())
    for table in tables:
        if table is WorkerRow.__table__:
            continue  # They work for the source.
        rows = table.select().order_by(*table.primary_key)
        batches = source.execute(rows.execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
        for batch in batches.partitions():
            target.execute(table.insert(), [dict(row) for row in batch])
        _advance_sequence(target, table)


def media_refs(tx: Transaction) -> set[MediaRef]:
    """Every file that the ledger names, including those that housekeeping has since removed."""
    files = ((video.file, video.thumbnail, video.captions) for video in _videos(tx))
    return {ref for refs in files for ref in refs if ref}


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
