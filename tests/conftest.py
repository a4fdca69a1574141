import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from onetake.ledger.database import sqlite_url
from tests import reuse
from tests.postgres import PostgresServer
from tests.rig import Rig
from tests.servers import TemporalServer, clear_ambient_settings

clear_ambient_settings()
# At the default of 700, most collections find nothing.
gc.set_threshold(20_000)

settings.register_profile(
    "seeded",
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


LONG = (
    "tests/campaign/",
    "tests/publishing/test_contract.py",
    "tests/schedules/test_launch.py::test_a_schedule_fires",
    "tests/server/test_up.py",
    "tests/storage/test_two_hosts.py",
    "tests/upgrade/test_upgrade.py",
)
"""Tests that take up to a minute. One that started last would keep the run waiting."""


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """xdist gives each process an equal stretch of the list. Each begins with some long tests."""
    processes = getattr(config, "workerinput", {}).get("workercount", 1)
    long = [item for item in items if item.nodeid.startswith(LONG)]
    stretch = len(items) // processes
    items[:] = [item for item in items if not item.nodeid.startswith(LONG)]
    for number in range(processes):
        items[number * stretch : number * stretch] = long[number::processes]


def pytest_collection_finish():
    # The imported modules stay to the end, so the garbage collector need not walk them again.
    gc.freeze()


@pytest.fixture(scope="session")
def shared():
    """Outside data and footage, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def temporal():
    with TemporalServer() as server:
        yield server


@pytest.fixture(scope="session", autouse=True)
def reused(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    in_common = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    results = reuse.Results(in_common / "reused")
    with pytest.MonkeyPatch.context() as patch:
        reuse.reuse_readings(patch, results)
        reuse.reuse_migrations(patch)
        reuse.reuse_compiled_sql(patch)
        yield results


@pytest.fixture
def rig(tmp_path, temporal, reused, monkeypatch):
    reuse.reuse_renders(monkeypatch, reused, tmp_path)
    with Rig(tmp_path, temporal) as rig:
        yield rig


@pytest.fixture
def embedded_rig(tmp_path):
    """With no address, so that whatever needs Temporal starts the embedded server."""
    with Rig(tmp_path) as rig:
        yield rig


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


@pytest.fixture
def ledger_rig(embedded_rig, new_ledger_url):
    """On each kind of database in turn."""
    embedded_rig.settings["ledger"] = {"url": new_ledger_url()}
    return embedded_rig
