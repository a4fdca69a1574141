import gc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from onetake.ledger.database import sqlite_url
from tests.postgres import PostgresServer
from tests.probes import reuse_probes
from tests.renders import Renders
from tests.rig import Rig
from tests.servers import TemporalServer, clear_ambient_settings

clear_ambient_settings()

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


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


@pytest.fixture(scope="session")
def renders(tmp_path_factory):
    return Renders(tmp_path_factory.mktemp("renders"))


@pytest.fixture
def rig(tmp_path, temporal, renders, monkeypatch):
    renders.reuse(monkeypatch, tmp_path)
    reuse_probes(monkeypatch)
    with Rig(tmp_path, temporal) as rig:
        yield rig


@pytest.fixture
def embedded_rig(tmp_path, monkeypatch):
    """With no address, so that whatever needs Temporal starts the embedded server."""
    reuse_probes(monkeypatch)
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
