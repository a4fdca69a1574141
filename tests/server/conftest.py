import pytest

from tests.server.bus import NatsServer


@pytest.fixture
def bus(tmp_path):
    if not NatsServer.installed():
        pytest.skip("nats-server is not installed")
    with NatsServer(tmp_path / "nats") as server:
        yield server
