"""A query as a table, on SQLite and PostgreSQL."""

import traceback

import pytest
from sqlalchemy import create_engine, inspect

from onetake.model.errors import InputError, OnetakeError
from tests.sources.reading import values

SELECT = "SELECT day, n FROM visits WHERE page LIKE 'h%';"


@pytest.fixture
def database(new_ledger_url):
    url = new_ledger_url()
    engine = create_engine(url)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE visits (day DATE, page TEXT, n NUMERIC)")
        connection.exec_driver_sql(
            "INSERT INTO visits VALUES ('2026-11-22', 'home', 1.234), ('2026-11-23', 'home', 5)"
        )
    yield url, engine
    engine.dispose()


def test_a_query_reads_and_cannot_write(gather, database, tmp_path):
    url, engine = database
    for query in [
        "DELETE FROM visits",
        "DELETE FROM visits RETURNING day, n",
        "WITH gone AS (DELETE FROM visits RETURNING *) SELECT * FROM gone",
        "SELECT 1; COMMIT; BEGIN READ WRITE; DELETE FROM visits; COMMIT",
        "SELECT * INTO copy FROM visits",
        "SELECT day, n FROM visits FOR UPDATE",
        "CREATE TABLE copy (n INT)",
        f"VACUUM INTO '{tmp_path}/copy.db'",
        f"ATTACH '{tmp_path}/copy.db' AS copy",
        "UPDATE sqlite_master SET sql = ''",
        "PRAGMA user_version = 7",
    ]:
        with pytest.raises(InputError, match="Give one SELECT"):
            gather("table", database=url, query=query, measure="amount")
    table = gather("table", database=url, query=SELECT, measure="amount")
    assert values(table) == {"n": [1.234, 5]}
    assert inspect(engine).get_table_names() == ["visits"]
    assert not list(tmp_path.iterdir())


def test_sqlite_may_use_its_virtual_tables(gather, folder):
    (folder / "empty.db").touch()
    query = "SELECT 2024 + key AS year, value AS n FROM json_each('[3, 4]')"
    assert values(gather("table", database="empty.db", query=query, measure="level")) == {
        "n": [3, 4]
    }


def test_a_sqlite_file_is_beside_the_configuration_and_is_never_created(gather, folder):
    with pytest.raises(InputError, match=f"{folder}/none.db: cannot be read"):
        gather("table", database="none.db", query=SELECT, measure="amount")
    assert not (folder / "none.db").exists()


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://onetake:hunter2@127.0.0.1:{port}/postgres",
        "postgresql://onetake:hunter2%zz@127.0.0.1:{port}/postgres",
        "postgresql://onetake@127.0.0.1:{port}/postgres?hunter2",
        "mysql://onetake:hunter2@127.0.0.1:{port}/postgres",
        "host=127.0.0.1 port={port} password=hunter2",
    ],
)
def test_no_message_shows_the_password(gather, postgres, address):
    with pytest.raises(OnetakeError, match="`database`") as raised:
        gather("table", database=address.format(port=postgres.port), query=SELECT, measure="level")
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))
