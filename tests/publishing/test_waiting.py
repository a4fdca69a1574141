"""Quotas, caps, pauses and outages make posts wait, and only their own destination's."""

import itertools
from datetime import UTC, date, datetime, timedelta
from unittest.mock import patch

from onetake.model.names import PostRef, Slot, publish_queue
from tests.servers import eventually
from tests.standins.discord import DiscordStandIn
from tests.standins.server import Reply, Stall, answer
from tests.standins.x import XStandIn
from tests.standins.youtube import CHANNEL_UPLOAD_LIMIT, YouTubeStandIn


def test_youtube_waits_while_x_posts_and_discord_announces(rig):
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    x = rig.add_destination("x", XStandIn())
    chat = rig.add_destination("chat", DiscordStandIn())
    youtube.always("start", answer(CHANNEL_UPLOAD_LIMIT))
    rig.serve()
    first = rig.publish("youtube", "x", "chat")
    waiting = rig.command("retry", first, "--json")
    assert waiting.status == 3
    assert {name: post["state"] for name, post in waiting.json["posts"].items()} == {
        "youtube": "deferred",
        "x": "published",
        "chat": "published",
    }
    until = datetime.fromisoformat(waiting.json["posts"]["youtube"]["until"])
    assert until > datetime.now(UTC) + timedelta(hours=23)

    others = [rig.publish("youtube", seed=seed) for seed in range(3)]
    for run_id in others:
        rig.post(run_id, "youtube", "deferred")
        described = rig.call(rig.client.get_workflow_handle(f"{run_id}:youtube").describe())
        assert not described.raw_description.pending_activities
    assert (len(youtube.seen("start")), [each.kind for each in rig.alerts()]) == (1, ["closed"])

    youtube.mend()
    rig.command("resume", "youtube")
    run = rig.settled(first)
    (announcement,) = chat.posts
    assert all(link in announcement.title for link in run.links.values())
    assert (len(run.links), len(x.posts), rig.alerts()) == (2, 1, [])


def test_a_hanging_platform_holds_up_no_other(rig):
    youtube = rig.add_destination("youtube", YouTubeStandIn(), request_timeout="2m")
    x = rig.add_destination("x", XStandIn())
    stall = Stall(after_effect=False)
    youtube.always("start", stall)
    rig.serve()
    for run_id in [rig.publish("youtube", "x", seed=seed) for seed in range(4)]:
        rig.post(run_id, "x", "published")
    assert (len(x.posts), youtube.posts) == (4, [])
    stall.released.set()


def test_29_videos_under_a_cap_of_6_on_two_workers(rig):
    x = rig.add_destination("x", XStandIn(), daily_cap=6, concurrency=4)
    rig.spawn("worker", "--only", "x")
    eventually(lambda: rig.ledger.presence.running(timedelta(minutes=1)))
    slots = [Slot(pipeline="rates", date=date(2026, 11, day)) for day in range(1, 30)]
    runs = [rig.approved("x", slot=slot) for slot in slots]
    rig.serve("core", "x")
    states = sorted(rig.post(run_id, "x", "published", "deferred").state for run_id in runs)
    assert states == ["deferred"] * 23 + ["published"] * 6
    assert (len(x.posts), len(x.seen("initialize"))) == (6, 6)
    assert [alert.kind for alert in rig.alerts()] == ["cap"]


def test_a_backlog_leaves_spaced_and_fresh_first_and_only_slots_expire(rig):
    x = rig.add_destination("x", XStandIn(), backlog_spacing="1s")
    rig.command("pause")
    slots = [Slot(pipeline="rates", date=date(2026, 11, day)) for day in (20, 23, 24)]
    # It has three seconds left of its hour, and a retry gives it a whole hour again.
    hour, database = timedelta(hours=1), rig.ledger._database
    with patch.object(database, "clock", lambda: datetime.now(UTC) - hour + timedelta(seconds=3)):
        stale = rig.approved("x", slot=slots[0], expire_after=hour)
    rig.serve()
    files = [rig.publish("x", seed=seed, meta={"title": f"File {seed}"}) for seed in "ab"]
    waiting = [*files, *(rig.approved("x", slot=slot) for slot in slots[1:])]
    assert rig.settled(stale).posts["x"].state == "expired"
    for run_id in waiting:
        rig.post(run_id, "x", "deferred")
    assert not x.seen("initialize")

    rig.command("resume")
    turns = {run.id: first_sending(rig, run.id) for run in map(rig.settled, waiting)}
    assert sorted(turns, key=turns.get) == [slots[2].id, slots[1].id, *files]
    for earlier, later in itertools.pairwise(sorted(turns.values())):
        assert later - earlier >= timedelta(seconds=1)

    assert rig.command("retry", stale).status == 0
    assert len(x.posts) == 5


def first_sending(rig, run_id):
    return next(e.at for e in rig.ledger.journal.timeline(run_id) if e.kind == "post.sending")


def test_a_pause_during_an_upload_stops_the_post(rig):
    x = rig.add_destination("x", XStandIn())
    stall = x.inject("finalize", Stall(after_effect=True))
    rig.serve()
    run_id = rig.publish("x", "out")
    assert stall.reached.wait(60)
    rig.command("pause", "x")
    stall.released.set()
    assert rig.post(run_id, "x", "deferred").until is None
    rig.post(run_id, "out", "published")
    assert x.posts == []
    rig.command("resume", "x")
    assert (rig.settled(run_id).state, len(x.posts)) == ("published", 1)


def test_a_dead_token_alerts_once_and_work_resumes_after_consent(rig):
    rig.settings["alerts"] = "chat"
    rig.settings["timing"]["probe_interval"] = "1s"
    chat = rig.add_destination("chat", DiscordStandIn())
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    youtube.revoke()
    rig.serve()
    runs = [rig.publish("youtube", seed=seed) for seed in range(2)]
    eventually(lambda: chat.posts and len(youtube.seen("token")) > 4)
    assert [alert.remedy for alert in rig.alerts()] == ["onetake auth youtube"]
    youtube.section(rig.folder)
    assert [rig.settled(run_id).state for run_id in runs] == ["published"] * 2
    (alert,) = chat.posts
    assert "onetake auth youtube" in alert.title


def test_an_outage_outlasts_the_retries_and_loses_nothing(rig):
    x = rig.add_destination("x", XStandIn(), max_attempts=2)
    x.always("initialize", answer(Reply(503)))
    rig.serve()
    run_id = rig.publish("x")
    assert eventually(rig.alerts)[0].kind == "outage"
    x.mend()
    assert (rig.settled(run_id).state, len(x.posts), rig.alerts()) == ("published", 1, [])


def test_cancelling_a_posts_workflow_cancels_that_post_and_terminating_does_not(rig):
    x = rig.add_destination("x", XStandIn())
    rig.command("pause")
    rig.serve()
    run_id = rig.publish("x", "out")
    for destination in ("x", "out"):
        rig.post(run_id, destination, "deferred")
    rig.temporal("workflow", "cancel", "-w", f"{run_id}:x")
    rig.temporal("workflow", "terminate", "-w", f"{run_id}:out")
    rig.post(run_id, "x", "cancelled")
    rig.command("resume")
    assert (rig.settled(run_id).state, x.posts) == ("partial", [])


def test_a_cancellation_that_arrives_as_a_post_starts_to_wait_is_not_lost(rig):
    rig.ledger.destinations.pause("out")
    rig.serve("out")
    post = PostRef(run_id=rig.publish("out"), destination="out")
    with rig.ledger._database.write():
        queue = publish_queue("out")
        handle = rig.call(rig.client.start_workflow("Publish", post, id=post.id, task_queue=queue))
        eventually(lambda: rig.call(handle.describe()).history_length >= 3, what="its first task")
        rig.call(handle.cancel())
    rig.post(post.run_id, "out", "cancelled")


def test_a_long_wait_keeps_its_history_short(rig):
    rig.command("pause")
    rig.serve("core", "out")
    run_id = rig.publish("out")
    rig.post(run_id, "out", "deferred")
    handles = [rig.client.get_workflow_handle(each) for each in (run_id, f"{run_id}:out")]
    first = [rig.call(handle.describe()).run_id for handle in handles]
    for handle, first_run in zip(handles, first, strict=True):
        while (described := rig.call(handle.describe())).run_id == first_run:
            assert described.history_length < 600
            for _ in range(20):
                rig.call(handle.signal("wake"))
            # A query is answered once the workflow has seen them.
            rig.call(handle.query("status"))
    assert "timer_started" not in rig.history(f"{run_id}:out").kinds
    rig.command("resume")
    assert (rig.settled(run_id).state, len(rig.delivered())) == ("published", 1)
