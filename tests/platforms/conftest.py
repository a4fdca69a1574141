import pytest

from tests.standins.youtube import YouTubeStandIn


@pytest.fixture
def youtube():
    with YouTubeStandIn() as stand_in:
        yield stand_in
