"""The test post of `onetake doctor --post`."""

import math
from datetime import UTC, datetime, timedelta

import pytest

from onetake.cli import doctor
from onetake.config.adapters import build_publisher, build_sender
from onetake.model.errors import InputError, OnetakeError
from onetake.publishing.trial import Trial
from tests.standins.bluesky import BlueskyStandIn
from tests.standins.discord import DiscordBotStandIn, DiscordStandIn
from tests.standins.instagram import InstagramStandIn
from tests.standins.server import Reply, answer, drop_reply
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn

DELETING = [YouTubeStandIn, XStandIn, BlueskyStandIn, DiscordStandIn, DiscordBotStandIn]


def try_out(rig, name="there"):
    publisher = build_publisher(rig.channel, name)
    return Trial(publisher, private=False, retry_interval=timedelta(0)).run()


@pytest.mark.parametrize("kind", DELETING)
def test_it_is_posted_once_and_deleted_though_a_reply_is_lost(rig, kind):
    there = rig.add_destination("there", kind())
    there.inject("delete", drop_reply)
    assert "deleted" in try_out(rig)
    assert len(there.seen(there.commit_request)) == 1
    assert len(there.seen("delete")) > 1
    assert not [post for post in there.posts if post.visible]


@pytest.mark.parametrize(
    ("kind", "address"),
    [
        (YouTubeStandIn, r"youtube\.com/watch\?v=[\w-]{11}"),
        (XStandIn, r"x\.com/i/status/\d+"),
        (BlueskyStandIn, r"bsky\.app/profile/\S+/post/\w+"),
        (DiscordStandIn, r"discord\.com/channels/\d+/\d+/\d+"),
        (DiscordBotStandIn, r"discord\.com/channels/\d+/\d+/\d+"),
    ],
)
def test_one_that_stays_is_reported_with_its_address(rig, kind, address):
    there = rig.add_destination("there", kind())
    there.always("delete", answer(Reply(503)))
    with pytest.raises(OnetakeError, match=f"not deleted.*{address}"):
        try_out(rig)
    listed = build_publisher(rig.channel, "there").recent_posts(datetime(2020, 1, 1, tzinfo=UTC))
    assert not [post for post in listed if post.marker]


@pytest.mark.parametrize("kind", [YouTubeStandIn, XStandIn])
def test_one_that_stays_is_no_run_s_post_and_no_sign_of_a_lost_ledger(rig, kind):
    there = rig.add_destination("there", kind())
    there.always("delete", answer(Reply(503)))
    with pytest.raises(OnetakeError):
        try_out(rig)
    outcome = build_sender(rig.channel, "there").send(rig.publish("there"))
    assert (outcome.kind, outcome.receipt.earlier, rig.alerts()) == ("posted", False, [])
    assert len(there.seen(there.commit_request)) == 2


def test_one_whose_reply_is_lost_is_found_or_described_and_never_repeated(rig):
    x = rig.add_destination("there", XStandIn())
    x.always("post", drop_reply)
    try_out(rig)
    x.timeline_lag_seconds = math.inf
    with pytest.raises(OnetakeError, match="may have been made") as caught:
        try_out(rig)
    assert [post.visible for post in x.posts] == [False, True]
    assert x.posts[1].title in str(caught.value)


def test_instagram_gets_an_upload_and_no_post(rig):
    gram = rig.add_destination("there", InstagramStandIn())
    assert "not published" in try_out(rig)
    assert (len(gram.seen("start")), gram.posts) == (1, [])


def test_the_command_posts_only_where_it_is_told_to(rig):
    x = rig.add_destination("x", XStandIn())
    with pytest.raises(InputError, match="nowhere"):
        list(doctor.examine(rig.channel.config, ["nowhere"]))
    done = rig.command("doctor", "--post", "out", "--json")
    assert (done.status, done.json[-1]["name"]) == (0, "test post to out")
    assert (list((rig.folder / "out").iterdir()), x.posts) == ([], [])
