"""Connections and transactions, on SQLite or PostgreSQL."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Engine, create_engine, event, exc, make_url, text
from sqlalchemy.orm import ORMExecuteState, Session

from onetake.model.errors import InputError, TransientError

T = TypeVar("T")
Clock = Callable[[], datetime]

_WAIT_SECONDS = 10
LONGEST_WRITE = timedelta(seconds=2 * _WAIT_SECONDS)
"""A write waits for this process's other writers, and then for those of other processes."""
_POSTGRES_LOCK = int.from_bytes(b"onetake")
_NO_PRIVILEGE = "42501"
_MOVED = 1
"""SQLite's `user_version` in a ledger that has moved."""


class LedgerUnavailable(TransientError):
    pass


class LedgerMoved(InputError):
    pass


class Transaction(Session):
    now: datetime
    """The timestamp for all of the transaction's changes, read after it has the lock."""

    def place(self) -> str:
        """Changes when the ledger is copied or restored, and not when its folder is renamed."""
        engine = self.get_bind().engine
        if engine.dialect.name == "sqlite":
            return str(Path(str(engine.url.database)).stat().st_ino)
        # These numbers are given anew when a database or its tables are made.
        ids = (
            "SELECT oid, 'runs'::regclass::oid FROM pg_database WHERE datname = current_database()"
        )
        return ".".join(map(str, self.execute(text(ids)).one()))


class _Rehearsal(Transaction):
    """A read that stops at its first attempt to write."""


class _NeedsLock(Exception):
    pass


@event.listens_for(_Rehearsal, "before_flush")
def _stop_at_a_change(tx: Transaction, *_: object) -> None:
    if tx.new or tx.deleted or any(map(tx.is_modified, tx.dirty)):
        raise _NeedsLock


@event.listens_for(_Rehearsal, "do_orm_execute")
def _stop_at_a_statement(statement: ORMExecuteState) -> None:
    if statement.is_insert or statement.is_update or statement.is_delete:
        raise _NeedsLock


def utc_now() -> datetime:
    return datetime.now(UTC)


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def mark_moved(tx: Transaction) -> None:
    """Make every later transaction fail, even in a process that has the ledger open."""
    tx.execute(text(f"PRAGMA user_version = {_MOVED}"))


class Database:
    """Writers take turns, across threads, processes and hosts.

    A write lasts milliseconds and never spans a request to a platform, so one lock costs nothing
    and makes every read-then-write in this package a compare-and-set.
    """

    def __init__(self, location: str | URL | Path, *, clock: Clock = utc_now) -> None:
        self.engine = _engine(sqlite_url(location) if isinstance(location, Path) else location)
        self.clock = clock
        self.sqlite = self.engine.dialect.name == "sqlite"
        # Threads queue here, which is fairer and quicker than SQLite's polling.
        self._turn = threading.Lock()

    @contextmanager
    def read(self, kind: type[Transaction] = Transaction) -> Iterator[Transaction]:
        begin = "BEGIN" if self.sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction(begin, kind) as transaction:
            yield transaction

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        begin = (
            "BEGIN IMMEDIATE" if self.sqlite else f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})"
        )
        if not self._turn.acquire(timeout=_WAIT_SECONDS):
            raise LedgerUnavailable("The ledger is busy.")
        try:
            with self._transaction(begin, Transaction) as transaction:
                yield transaction
                transaction.commit()
        finally:
            self._turn.release()

    def write_if_needed(self, job: Callable[[Transaction], T]) -> T:
        """For a job that seldom changes anything. One that does is run again, under the lock."""
        with suppress(_NeedsLock), self.read(_Rehearsal) as rehearsal:
            result = job(rehearsal)
            _stop_at_a_change(rehearsal)
            return result
        with self.write() as transaction:
            return job(transaction)

    @contextmanager
    def _transaction(self, begin: str, kind: type[Transaction]) -> Iterator[Transaction]:
        try:
            with kind(self.engine, expire_on_commit=False) as transaction:
                run = transaction.connection().exec_driver_sql
                run(begin)
                if self.sqlite and run("PRAGMA user_version").scalar() == _MOVED:
                    raise LedgerMoved(
                        f"{self.engine.url.database} has moved to PostgreSQL, and is out of date. "
                        "Set ledger.url to the new ledger."
                    )
                transaction.now = self.clock()
                yield transaction
        except (exc.IntegrityError, exc.ProgrammingError) as error:
            if getattr(error.orig, "sqlstate", None) != _NO_PRIVILEGE:
                raise
            raise LedgerUnavailable(
                "The user in ledger.url lacks a permission. Make it the database's owner."
            ) from None
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object[:80]!r} is not UTF-8 text. Type it again.") from None
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise LedgerUnavailable(f"The ledger cannot be used: {cause}.") from None


def _engine(address: str | URL) -> Engine:
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise InputError("ledger.url: not a database URL.") from None
    if "@" in (url.host or ""):
        # The rest of the password would be looked up, and shown, as a host's name.
        raise InputError("ledger.url: write an @ in the password as %40.")
    # A connection beyond the pool's size is closed after each use, and costs much to open again.
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": 15, "max_overflow": 10}
    match url.get_backend_name():
        case "sqlite":
            if url.database:
                _keep_private(url.database)
            # No isolation level: `read` and `write` begin their own transactions.
            arguments = {"timeout": _WAIT_SECONDS, "isolation_level": None}
            engine = create_engine(url, connect_args=arguments, **options)
            event.listen(engine, "connect", _configure_sqlite)
            return engine
        case "postgresql" | "postgres":
            try:
                engine = create_engine(
                    url.set(drivername="postgresql+psycopg"),
                    connect_args={
                        "connect_timeout": _WAIT_SECONDS,
                        # Without these a server that vanishes holds a thread for hours.
                        "keepalives_idle": _WAIT_SECONDS,
                        "keepalives_interval": _WAIT_SECONDS,
                        "tcp_user_timeout": 3 * _WAIT_SECONDS * 1000,
                    },
                    pool_pre_ping=True,
                    **options,
                )
            except ImportError:
                raise InputError(
                    "ledger.url: PostgreSQL needs onetake's `postgres` extra. Install it."
                ) from None
            event.listen(engine, "connect", _configure_postgres)
            return engine
    raise InputError("ledger.url: must start with postgresql+psycopg:// or sqlite:///.")


def _keep_private(file: str) -> None:
    """It holds the addresses of uploads in progress, and its folder may be open to everyone."""
    with suppress(OSError):
        os.close(os.open(file, os.O_CREAT | os.O_EXCL, 0o600))
    for path in (Path(file + end) for end in ("", "-wal", "-shm")):
        with suppress(OSError):
            if path.is_file() and path.stat().st_mode & 0o007:
                path.chmod(0o600)


def _configure_sqlite(connection: Any, _record: object) -> None:
    # A claim must be on disk before its send begins.
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")


def _configure_postgres(connection: Any, _record: object) -> None:
    connection.execute(f"SET lock_timeout = '{_WAIT_SECONDS}s'")
    # A frozen worker must not keep the lock from the others.
    connection.execute(f"SET idle_in_transaction_session_timeout = '{3 * _WAIT_SECONDS}s'")
    connection.commit()
