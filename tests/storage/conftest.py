import pytest

from tests.rig import Rig
from tests.s3 import S3Server


@pytest.fixture(scope="session")
def s3():
    with S3Server() as server:
        yield server


@pytest.fixture
def new_host(tmp_path_factory, request):
    """Makes a rig in a folder of its own, with these tables in its configuration."""

    def make(server=None, **tables):
        rig = Rig(tmp_path_factory.mktemp("host"), server)
        rig.settings |= tables
        request.addfinalizer(lambda: rig.__exit__(None, None, None))
        return rig

    return make


@pytest.fixture
def storage(request):
    """Makes the tables for empty storage of a kind."""

    def tables(kind):
        if kind == "sqlite":
            return {}
        postgres, s3 = map(request.getfixturevalue, ("postgres", "s3"))
        return {"ledger": {"url": postgres.new_database()}, "media": s3.new_bucket()}

    return tables
