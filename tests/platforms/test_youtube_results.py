from datetime import date

import pytest

from onetake.model.errors import TransientError
from onetake.model.publishing import TryLater
from onetake.model.results import Results
from onetake.publishing.platforms.youtube.results import YouTubeResults
from onetake.publishing.platforms.youtube.settings import YouTubeSection
from tests.standins.server import answer
from tests.standins.youtube import API_DISABLED, BACKEND_ERROR, QUOTA_EXCEEDED

COUNTS = {"viewCount": "120", "likeCount": "7"}


@pytest.fixture
def collect(youtube, tmp_path):
    results = YouTubeResults(YouTubeSection.model_validate(youtube.section(tmp_path)))
    return lambda ids: results.collect(ids, date(2026, 1, 1))


def test_a_missing_figure_is_not_zero(youtube, collect):
    full = youtube.add_video(statistics=COUNTS, percent_watched=104.5)
    fresh = youtube.add_video(statistics={"viewCount": "3"})
    unseen = youtube.add_video(statistics={"viewCount": "0", "likeCount": "0"}, percent_watched=0)
    assert collect([full.id, fresh.id, unseen.id, "deleted"]) == {
        full.id: Results(views=120, likes=7, percent_watched=104.5),
        fresh.id: Results(views=3),
        unseen.id: Results(views=0, likes=0),
        "deleted": Results(),
    }
    assert collect([fresh.id]) == {fresh.id: Results(views=3)}


def test_fifty_videos_cost_one_unit(youtube, collect):
    assert collect([]) == {}
    ids = [youtube.add_video(statistics=COUNTS, percent_watched=n).id for n in range(101)]
    assert [results.percent_watched for results in collect(ids).values()] == list(range(101))
    assert len(youtube.seen("videos")) == len(youtube.seen("analytics")) == 3


def test_counts_do_not_need_analytics(youtube, collect):
    video = youtube.add_video(statistics=COUNTS, percent_watched=50)
    youtube.inject("analytics", answer(API_DISABLED))
    assert collect([video.id]) == {video.id: Results(views=120, likes=7)}
    youtube.scopes = {"youtube"}
    assert collect([video.id]) == {video.id: Results(views=120, likes=7)}


@pytest.mark.parametrize(
    ("reply", "kind"), [(BACKEND_ERROR, TransientError), (QUOTA_EXCEEDED, TryLater)]
)
def test_a_passing_failure_is_not_a_missing_figure(youtube, collect, reply, kind):
    youtube.inject("analytics", answer(reply))
    with pytest.raises(kind):
        collect([youtube.add_video().id])
