"""What a cancellation, a refusal or an older attempt can leave behind, one step at a time."""

from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from onetake.config.adapters import build_sender
from onetake.model.errors import TransientError
from onetake.model.post import Stage
from tests.rig import Rig
from tests.standins.server import answer, drop_reply
from tests.standins.youtube import BACKEND_ERROR, YouTubeStandIn


class Delivery:
    """One post to YouTube, whose steps the test takes in place of the workflow."""

    def __init__(self, rig):
        self.youtube = rig.add_destination("youtube", YouTubeStandIn())
        self.rig, self.ledger = rig, rig.ledger
        self.now = datetime.now(UTC)
        self.ledger._database.clock = lambda: self.now
        self.id = rig.publish("youtube")
        self.sender = build_sender(rig.channel, "youtube")

    @property
    def post(self):
        return self.rig.run(self.id).posts["youtube"]

    def cancel(self):
        self.ledger.runs.cancel(self.id, "Cancelled.")

    def take(self, steps):
        for _ in range(steps):
            turn, sender = self.sender.take_turn(self.id), self.sender
            step = {
                Stage.UNSENT: sender.send,
                Stage.IN_DOUBT: sender.look,
                Stage.UPLOADED: sender.release,
                Stage.SIDE_STEPS: partial(sender.follow_up, name=turn.side_step),
                Stage.CANCELLED_LATE: sender.last_look,
            }.get(turn.stage)
            self.now += turn.wait or timedelta(seconds=1)
            if step and turn.wait is None:
                step(self.id)

    def finish(self):
        self.take(25)
        assert not self.post.due
        return self.post.state, [video.visible for video in self.youtube.posts]

    def release_unheard(self):
        self.take(1)
        self.youtube.inject("update", drop_reply)
        with pytest.raises(TransientError):
            self.sender.release(self.id)


@pytest.fixture
def delivery(tmp_path):
    with Rig(tmp_path) as rig:
        yield Delivery(rig)


def test_a_video_that_went_public_unheard_is_not_called_cancelled(delivery):
    delivery.release_unheard()
    delivery.cancel()
    delivery.youtube.inject("videos", answer(BACKEND_ERROR), times=3)
    assert delivery.finish() == ("published", [True])


def test_a_cancelled_upload_stays_private_until_a_retry(delivery):
    delivery.take(1)
    delivery.cancel()
    assert delivery.finish() == ("cancelled", [False])
    delivery.ledger.runs.retry(delivery.id)
    assert delivery.finish() == ("published", [True])


def test_an_upload_that_lands_after_its_cancellation_is_recorded(delivery):
    on_its_way = []
    delivery.youtube.inject("last_chunk", on_its_way.append)
    delivery.take(2)
    delivery.cancel()
    assert delivery.sender.take_turn(delivery.id).status.state == "cancelled"
    on_its_way.pop()()
    assert delivery.finish() == ("cancelled", [False])
    assert delivery.post.receipt.remote_id == delivery.youtube.posts[0].id


def test_a_release_that_outlives_its_workflow_wakes_the_run_for_its_side_steps(delivery):
    def cancel_meanwhile(effect):
        delivery.cancel()
        journal.clear_wakeups(journal.wakeups())
        return effect()

    journal = delivery.ledger.journal
    delivery.youtube.inject("update", cancel_meanwhile)
    delivery.take(2)
    assert (delivery.post.state, list(journal.wakeups().values())) == ("published", [delivery.id])
