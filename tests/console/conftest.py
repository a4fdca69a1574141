import httpx
import pytest

from tests.console.support import open_console


@pytest.fixture
def connect(rig):
    """Starts the console, and gives a client that is not a browser."""

    def start(**settings):
        client = httpx.Client(base_url=open_console(rig, **settings), timeout=60, trust_env=False)
        return rig.stack.enter_context(client)

    return start
