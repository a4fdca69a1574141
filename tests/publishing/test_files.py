"""`onetake publish`, and what follows a post."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from onetake.model.errors import InputError
from tests.rig import SLOT
from tests.samples import tiny_video
from tests.standins.discord import DiscordStandIn
from tests.standins.server import Reply, Stall, answer
from tests.standins.x import XStandIn
from tests.standins.youtube import FORBIDDEN, THUMBNAIL_RATE_LIMIT, YouTubeStandIn

EVERYWHERE = ("youtube", "x", "chat", "out")


@pytest.fixture
def platforms(rig):
    stand_ins = YouTubeStandIn(), XStandIn(), DiscordStandIn()
    return [rig.add_destination(*each) for each in zip(EVERYWHERE, stand_ins, strict=False)]


def test_the_same_bytes_reach_a_destination_once_under_any_name_or_run(rig, platforms):
    _, x, _ = platforms
    rig.serve()
    video = tiny_video(rig.folder / "My holiday.mp4")
    first = rig.command("publish", video, "--to", "x", "--json").json
    renamed = video.rename(rig.folder / "other.mp4")
    second = rig.command("publish", renamed, "--to", "x", "--to", "out", "--json").json
    assert (second["id"], second["state"], second["title"]) == (
        first["id"],
        "published",
        "My holiday",
    )
    assert (len(x.posts), rig.delivered()) == (1, [f"{first['id']}.mp4"])

    slot = rig.settled(rig.approved("x"))
    again = rig.command("publish", rig.channel.media.path(slot.video.file), "--to", "x", "--json")
    assert again.json["posts"]["x"]["remote_id"] == slot.posts["x"].receipt.remote_id
    assert (again.status, len(x.posts)) == (0, 2)


def test_the_accepted_bytes_are_the_bytes_sent(rig, platforms):
    youtube, _, _ = platforms
    stall = youtube.inject("chunk", Stall(after_effect=True))
    rig.serve()
    run_id = rig.publish("youtube", padding=700_000)
    video = rig.folder / "videos" / "clip.mp4"
    accepted = video.read_bytes()
    assert stall.reached.wait(60)
    video.write_bytes(b"shrunk")
    stall.released.set()
    rig.settled(run_id)
    assert youtube.posts[0].content == accepted


def test_damaged_media_is_never_sent(rig, platforms):
    _, x, _ = platforms
    run_id = rig.publish("x")
    stored = rig.channel.media.path(rig.run(run_id).video.file)
    stored.unlink()
    tiny_video(stored, seed="another")
    rig.serve()
    assert (rig.settled(run_id).state, x.seen("initialize")) == ("failed", [])


@pytest.mark.parametrize("privacy", ["private", "unlisted"])
def test_a_private_video_is_not_sent_to_x_or_announced(rig, platforms, privacy):
    youtube, x, chat = platforms
    rig.serve()
    run_id = rig.publish(*EVERYWHERE, meta={"privacyStatus": privacy})
    assert rig.settled(run_id).state == "partial"
    assert rig.command("retry", run_id).status == 1
    assert youtube.posts[0].status["privacyStatus"] == privacy
    assert (x.seen("initialize"), chat.requests, rig.alerts()) == ([], [], [])


def test_an_embargo_holds_everywhere(rig, platforms):
    youtube, x, chat = platforms
    rig.serve()
    later = (datetime.now(UTC) + timedelta(days=3)).replace(microsecond=0)
    run_id = rig.publish(*EVERYWHERE, meta={"privacyStatus": "private", "publishAt": str(later)})
    posts = rig.command("retry", run_id, "--json").json["posts"]
    for name in ("x", "chat", "out"):
        assert (posts[name]["state"], datetime.fromisoformat(posts[name]["until"])) == (
            "deferred",
            later,
        )
    assert datetime.fromisoformat(youtube.posts[0].status["publishAt"]) == later
    assert (youtube.posts[0].visible, x.seen("initialize"), chat.requests) == (False, [], [])
    assert rig.delivered() == []


def test_a_later_request_cannot_quietly_lose_its_privacy(rig, platforms):
    rig.publish("youtube")
    with pytest.raises(InputError, match="privacy"):
        rig.publish("out", meta={"privacyStatus": "private"})


def test_side_steps_that_always_fail_leave_one_published_post(rig, platforms):
    youtube, _, chat = platforms
    youtube.always("thumbnail", answer(FORBIDDEN))
    youtube.always("insert_captions", answer(Reply(503)))
    youtube.always("insert_playlist_item", answer(THUMBNAIL_RATE_LIMIT))
    chat.always("send", answer(chat.INVALID_MESSAGE))
    rig.add_pipeline(publish=["youtube", "chat"])
    rig.serve()
    rig.approved("youtube", "chat")
    done = rig.command("run", SLOT.pipeline, "--date", SLOT.date, "--json")
    assert (done.status, done.json["state"], len(youtube.posts)) == (0, "published", 1)
    side_steps = done.json["posts"]["youtube"]["follow_ups"].values()
    assert sorted(each["state"] for each in side_steps) == ["failed", "failed", "pending"]
    assert done.json["posts"]["chat"]["state"] == "failed"


@pytest.mark.parametrize(
    "switch",
    [
        {"keeps_private": True},
        {"outcome": {"uploadStatus": "rejected", "rejectionReason": "claim"}},
    ],
)
def test_a_video_that_youtube_keeps_back_is_not_published_or_announced(rig, platforms, switch):
    youtube, _, chat = platforms
    vars(youtube).update(switch)
    rig.serve()
    run_id = rig.publish("youtube", "chat")
    assert rig.settled(run_id).state == "failed"
    assert rig.command("retry", run_id).status == 1
    assert (len(youtube.seen("start")), chat.posts) == (1, [])
    assert [alert.remedy for alert in rig.alerts()] == [f"onetake retry {run_id}"]


def test_retry_reopens_only_what_did_not_publish(rig, platforms):
    _, x, _ = platforms
    (blocker := rig.folder / "out").write_text("a file where the folder should be")
    rig.serve()
    run_id = rig.publish("x", "out")
    assert rig.settled(run_id).state == "partial"
    blocker.unlink()
    assert rig.command("publish", rig.folder / "videos" / "clip.mp4", "--to", "out").status == 1
    assert rig.command("retry", run_id).status == 0
    assert (len(x.posts), len(rig.delivered())) == (1, 1)
    assert {path.suffix for path in (rig.folder / "out").iterdir()} == {".mp4", ".json"}


def test_bad_input_is_refused_before_there_is_a_run(rig, platforms):
    whole = tiny_video(rig.folder / "whole.mp4", seconds=4)
    (half := rig.folder / "half.mp4").write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    (text := rig.folder / "text.mp4").write_text("not a video")
    (meta := rig.folder / "meta.json").write_text(json.dumps({"description": "I <3 this"}))
    for arguments, cause in (
        ((half, "--to", "x"), "cut short"),
        ((text, "--to", "x"), "not a readable"),
        ((rig.folder / "absent.mp4", "--to", "x"), "no such file"),
        ((whole, "--to", "tiktok"), "no destination"),
        ((whole, "--to", "chat"), "only announces"),
        ((whole, "--to", "youtube", "--meta", meta), "description"),
    ):
        with pytest.raises(InputError, match=cause):
            rig.command("publish", *arguments)
    assert rig.ledger.runs.latest(1) == []
