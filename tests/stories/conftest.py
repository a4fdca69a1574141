import pytest

from tests.standins.claude import ClaudeStandIn


@pytest.fixture
def service():
    with ClaudeStandIn() as stand_in:
        yield stand_in
