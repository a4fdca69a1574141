"""Runs the owner's query on SQLite or PostgreSQL, in a way that cannot write."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

from onetake.model.errors import InputError, TransientError
from onetake.sources.reader.grid import Grid

_SECONDS = 60
_LONGEST_CELL = 1_000_000
_READS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_MEND = "Give one SELECT, which only reads."


def run_query(database: str, query: str, *, folder: Path) -> Grid:
    """`database` may hold a password, so no message shows it."""
    scheme, is_url, rest = database.strip().partition("://")
    dialect = scheme.partition("+")[0].lower()
    if is_url and dialect in ("postgresql", "postgres"):
        return _postgres(f"postgresql://{rest}", query)
    if is_url and dialect == "sqlite" and rest.startswith("/"):
        return _sqlite(folder / unquote(rest[1:].partition("?")[0]), query)
    if is_url or "=" in database or "@" in database:
        raise InputError('`database` is not a SQLite file or a "postgresql://" address. Give one.')
    return _sqlite(folder / Path(scheme).expanduser(), query)


def _sqlite(path: Path, query: str) -> Grid:
    deadline = time.monotonic() + _SECONDS
    try:
        with closing(
            sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
        ) as connection:
            # A read-only connection could still write other files, with ATTACH or VACUUM INTO.
            connection.set_authorizer(_only_reads)
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_CELL)
            cursor = connection.execute(query)
            headings = [column[0] for column in cursor.description or ()]
            return Grid.of_rows(str(path), headings, enumerate(cursor, 1))
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise TransientError(f"{path} is locked by another program.") from None
        if code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOTADB):
            raise InputError(f"{path}: cannot be read ({error}). Check `database`.") from None
        if code == sqlite3.SQLITE_INTERRUPT:
            raise InputError(f"{path}: the query took over {_SECONDS} s. Simplify it.") from None
        raise InputError(f"{path}: the query failed ({error}). {_MEND}") from None


def _only_reads(action: int, table: str | None, *_: object) -> int:
    # json_each and other virtual tables declare themselves with an update that stores nothing.
    declares = (action, table) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    return sqlite3.SQLITE_OK if action in _READS or declares else sqlite3.SQLITE_DENY


def _postgres(url: str, query: str) -> Grid:
    try:
        import psycopg
    except ImportError:
        raise InputError("A PostgreSQL source needs `pip install onetake[postgres]`.") from None

    # The driver's words for a failed connection can quote any part of the address.
    try:
        connection = psycopg.connect(url, connect_timeout=20)
    except psycopg.OperationalError:
        raise TransientError(
            "PostgreSQL refused the connection or did not answer. "
            "Check the host, user and password in `database`."
        ) from None
    except (psycopg.Error, UnicodeError):
        raise InputError(
            '`database` is malformed. Write it like "postgresql://user:password@host/name".'
        ) from None
    # Closing without a commit rolls back.
    with closing(connection):
        try:
            connection.read_only = True
            connection.execute(f"SET LOCAL statement_timeout = '{_SECONDS}s'")
            # A server's cursor takes one SELECT alone, so the query cannot end the transaction.
            with connection.cursor("onetake") as cursor:
                cursor.itersize = 50_000
                cursor.execute(query.encode())
                headings = [column.name for column in cursor.description or ()]
                return Grid.of_rows("The query's result", headings, enumerate(cursor, 1))
        except psycopg.Error as error:
            cause = error.diag.message_primary or type(error).__name__
            if isinstance(error, psycopg.errors.QueryCanceled):
                raise InputError(f"The query took over {_SECONDS} s. Simplify it.") from None
            if isinstance(error, psycopg.OperationalError):
                raise TransientError(f"PostgreSQL broke off the query ({cause}).") from None
            raise InputError(f"The query failed ({cause}). {_MEND}") from None
