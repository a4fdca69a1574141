import math
import time
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

from onetake.config.adapters import build_sender
from onetake.model.errors import InputError, TransientError
from tests.servers import eventually
from tests.standins.discord import DiscordStandIn
from tests.standins.server import Stall, answer, drop_reply, drop_request
from tests.standins.x import XStandIn
from tests.standins.youtube import BACKEND_ERROR, YouTubeStandIn

AN_HOUR_AGO = datetime.now(UTC) - timedelta(hours=1)


def held_on_x(rig, fault, **options):
    x = rig.add_destination("x", XStandIn(), **options)
    x.timeline_lag_seconds = math.inf
    x.inject("post", fault)
    rig.serve()
    run_id = rig.publish("x")
    rig.post(run_id, "x", "held")
    return x, run_id


def test_a_held_post_alerts_once_and_is_adopted_when_it_appears(rig):
    rig.settings["alerts"] = "chat"
    chat = rig.add_destination("chat", DiscordStandIn())
    x, run_id = held_on_x(rig, drop_reply)
    eventually(lambda: chat.posts)
    assert f"onetake resolve {run_id} x" in chat.posts[0].title
    assert rig.command("retry", run_id).status == 3

    x.timeline_lag_seconds = 0
    assert rig.settled(run_id).posts["x"].receipt.remote_id == x.posts[0].id
    assert (len(x.posts), len(chat.posts), rig.alerts()) == (1, 1, [])


def test_a_held_post_says_why_the_platform_could_not_be_asked(rig):
    x = rig.add_destination("x", XStandIn())

    def last_of_the_credit(effect):
        x.always("timeline", answer(x.CREDITS_DEPLETED))
        effect()

    x.inject("post", last_of_the_credit)
    rig.serve()
    assert "The last look failed" in rig.post(rig.publish("x"), "x", "held").reason


def test_a_workflow_that_cannot_read_its_run_raises_an_alert_and_goes_on_later(rig):
    run_id = rig.publish("out")

    def store(follow_ups):
        with rig.ledger._database.write() as tx:
            tx.execute(text("UPDATE posts SET follow_ups = :value"), {"value": follow_ups})

    rig.ledger.journal.clear_wakeups(rig.ledger.journal.wakeups())
    store("[1]")
    rig.serve()
    rig.call(rig.client.start_workflow("PublishFile", run_id, id=run_id, task_queue="onetake"))
    assert run_id in eventually(rig.alerts)[0].text
    store("{}")
    assert rig.settled(run_id).state == "published"


def test_looking_ends_but_the_post_stays_held_until_a_person_names_it(rig):
    rig.settings["timing"] |= {"hold_after": "0.5s", "look_for": "1s"}
    x, run_id = held_on_x(rig, drop_reply)
    assert rig.settled(run_id).posts["x"].state == "held"
    resolved = rig.command("resolve", run_id, "x", "--posted", x.posts[0].id, "--json")
    assert (resolved.json["state"], len(x.posts)) == ("published", 1)


def test_not_posted_looks_once_more(rig):
    rig.settings["timing"] |= {"hold_after": "0.5s", "look_for": "1s"}
    x, run_id = held_on_x(rig, drop_reply)
    rig.settled(run_id)
    x.timeline_lag_seconds = 0
    assert "after all" in rig.command("resolve", run_id, "x", "--not-posted").stderr
    assert (rig.settled(run_id).state, len(x.posts)) == ("published", 1)


def test_not_posted_is_refused_while_the_send_is_under_way(rig):
    x = rig.add_destination("x", XStandIn(), request_timeout="2m")
    stall = x.inject("post", Stall(after_effect=False))
    rig.serve()
    run_id = rig.publish("x")
    assert stall.reached.wait(60)
    with pytest.raises(InputError, match="under way"):
        rig.command("resolve", run_id, "x", "--not-posted")
    assert "cannot be called back" in rig.command("cancel", run_id).stderr
    stall.released.set()
    assert (rig.settled(run_id).state, len(x.posts)) == ("published", 1)


def test_not_posted_allows_one_more_send(rig):
    x, run_id = held_on_x(rig, drop_request, request_timeout="3s")
    time.sleep(3)
    rig.command("resolve", run_id, "x", "--not-posted")
    assert (rig.settled(run_id).state, len(x.posts)) == ("published", 1)


def test_the_last_look_for_a_cancelled_post_gives_up_in_the_end_and_says_so(rig):
    rig.settings["timing"]["look_for"] = "1s"
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    run_id, sender = rig.publish("youtube"), build_sender(rig.channel, "youtube")
    sender.send(run_id)
    youtube.inject("update", drop_reply)
    with pytest.raises(TransientError):
        sender.release(run_id)
    # Long enough ago that every request has landed.
    clock, rig.ledger._database.clock = rig.ledger._database.clock, lambda: AN_HOUR_AGO
    rig.ledger.runs.cancel(run_id, "Cancelled.")
    rig.ledger._database.clock = clock
    youtube.always("videos", answer(BACKEND_ERROR))
    asked = len(youtube.seen("videos"))
    rig.serve()
    assert rig.settled(run_id).state == "cancelled"
    assert len(youtube.seen("videos")) > asked + 1
    assert [alert.kind for alert in rig.alerts()] == ["unconfirmed"]


def test_a_resumable_upload_whose_file_is_lost_is_held_and_does_not_spin(rig):
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    youtube.inject("last_chunk", drop_request)
    run_id = rig.publish("youtube")
    assert build_sender(rig.channel, "youtube").send(run_id).kind == "unknown"
    rig.channel.media.remove(rig.run(run_id).video.file)
    rig.serve()
    rig.post(run_id, "youtube", "held")
    assert len(youtube.requests) < 20


def test_a_killed_workers_upload_continues_within_a_minute(rig):
    del rig.settings["timing"]
    youtube = rig.add_destination("youtube", YouTubeStandIn(), request_timeout="2m")
    stall = youtube.inject("chunk", Stall(after_effect=True))
    doomed = rig.spawn("worker", "--only", "youtube")
    rig.serve("core")
    run_id = rig.publish("youtube", padding=700_000)
    assert stall.reached.wait(90)
    rig.kill(doomed)
    rig.serve("youtube")
    rig.until(run_id, lambda run: run.state == "published", seconds=60)
    assert (len(youtube.seen("start")), len(youtube.seen("chunk")), len(youtube.posts)) == (1, 2, 1)


def test_a_lost_ledger_does_not_double_a_youtube_video(rig):
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    video = rig.folder / "videos" / "clip.mp4"
    rig.publish("youtube")
    for data_dir in ("data", "lost"):
        rig.settings["data_dir"] = data_dir
        rig.settings["temporal"]["namespace"] = rig.server.new_namespace()
        published = rig.command("publish", video, "--to", "youtube", "--json")
        assert published.json["posts"]["youtube"]["remote_id"] == youtube.posts[0].id
    assert len(youtube.posts) == 1
