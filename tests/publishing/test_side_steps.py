"""A caption track or a playlist entry is inserted once."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from onetake.config.adapters import build_sender
from tests.publishing.steps import alert_kinds, deliver
from tests.standins.server import Stall, answer, answer_after_effect, drop_reply, drop_request
from tests.standins.youtube import BACKEND_ERROR, RATE_LIMIT, YouTubeStandIn

STEPS = {"insert_captions": "captions", "insert_playlist_item": "playlist PLdaily"}


class Released:
    """A public video with its side steps to come."""

    def __init__(self, rig):
        self.rig, self.youtube = rig, rig.add_destination("youtube", YouTubeStandIn())
        self.now = datetime.now(UTC)
        rig.ledger._database.clock = lambda: self.now
        self.id = rig.approved("youtube")
        deliver(rig, self.id, rounds=2)

    def go_on(self):
        for _ in range(3):
            deliver(self.rig, self.id, rounds=3)
            self.now += timedelta(minutes=2)

    @property
    def inserted(self):
        return len(self.youtube.posts[0].captions), len(self.youtube.playlists["PLdaily"]["videos"])


@pytest.fixture
def post(embedded_rig):
    return Released(embedded_rig)


@pytest.mark.parametrize(
    "fault", [drop_reply, answer_after_effect(BACKEND_ERROR), answer(RATE_LIMIT)]
)
def test_a_lost_reply_is_looked_for_and_a_refusal_is_tried_again(post, fault):
    for request in STEPS:
        post.youtube.inject(request, fault)
    post.go_on()
    assert (post.inserted, post.rig.run(post.id).due, post.rig.alerts()) == ((1, 1), (), [])


def test_one_that_is_not_found_waits_for_a_person(post):
    for request in STEPS:
        post.youtube.inject(request, drop_request)
    post.go_on()
    assert (post.inserted, alert_kinds(post.rig)) == ((0, 0), ["side_step"])
    post.rig.ledger.runs.retry(post.id)
    post.go_on()
    assert (post.inserted, post.rig.alerts()) == ((1, 1), [])


@pytest.mark.parametrize("request_name", STEPS)
def test_a_slow_insert_is_not_repeated_by_the_attempt_that_replaces_it(post, request_name):
    stall = post.youtube.inject(request_name, Stall(after_effect=False))
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(deliver, post.rig, post.id)
        assert stall.reached.wait(30)
        sender = build_sender(post.rig.channel, "youtube")
        assert sender.follow_up(post.id, STEPS[request_name]).state == "pending"
        post.go_on()
        stall.released.set()
        slow.result()
    assert (post.inserted, post.rig.alerts()) == ((1, 1), [])
