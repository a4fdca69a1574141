import pytest

from onetake.ledger.database import sqlite_url
from tests.postgres import PostgresServer


@pytest.fixture(scope="session")
def postgres():
    if not PostgresServer.installed():
        pytest.skip("PostgreSQL is not installed")
    with PostgresServer() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def new_ledger_url(request, tmp_path_factory):
    """Makes the address of an empty database, of each kind in turn."""
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database
    return lambda: str(sqlite_url(tmp_path_factory.mktemp("ledger") / "ledger.db"))
