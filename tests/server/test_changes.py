"""The owner edits the configuration while workers run."""

import asyncio
import threading
from datetime import timedelta
from functools import partial

import pytest

from onetake.config.live import LiveConfig
from onetake.ledger.recovery import hold_unfinished
from onetake.model.errors import InputError
from onetake.model.names import PostRef
from onetake.publishing.inbox.service import watch_folder
from onetake.server.wiring import build_watcher
from tests.publishing.steps import deliver, restart
from tests.rig import SLOT
from tests.samples import tiny_video
from tests.schedules.clock import pass_time
from tests.servers import eventually
from tests.standins.claude import ClaudeStandIn
from tests.standins.server import Stall
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn


def kinds(rig):
    return [alert.kind for alert in rig.alerts()]


def test_only_a_changed_setting_is_a_change(embedded_rig):
    live = LiveConfig.load(path := embedded_rig.config_file)
    first = live.read()
    path.write_text(path.read_text() + "# A comment\n")
    assert live.read() is first

    path.with_name(".env").write_text("ANTHROPIC_API_KEY=sk-brand-new\n")
    assert live.read().config.claude.api_key.get_secret_value() == "sk-brand-new"
    assert live.redact("with sk-brand-new") == "with [hidden]"


def test_half_a_file_is_not_used_though_it_is_valid(embedded_rig):
    embedded_rig.add_pipeline()
    path = embedded_rig.config_file
    half = path.read_text() + '[pipelines.tips]\npublish = "out"\nsource.kind = "tips"\n'
    half += 'source.file = "tips.txt"\n'
    live = LiveConfig.load(path)
    path.write_text(half)
    (rest := threading.Timer(0.1, path.write_text, [half + "approval = true\n"])).start()
    assert live.read().config.pipeline("tips").approval
    rest.join()


@pytest.mark.parametrize(
    ("change", "named", "holds"),
    [
        ({"data_dir": "elsewhere"}, "data_dir", True),
        ({"console": {"port": 9999, "password": "new"}}, "console.port", False),
    ],
)
def test_a_setting_that_needs_a_restart_says_so(embedded_rig, change, named, holds):
    rig = embedded_rig
    live = LiveConfig.load(rig.config_file)
    first = live.read().config
    rig.settings |= change
    rig.save()
    reading = live.read()
    assert reading.restart_notice == f"The change to {named} needs a restart of onetake."
    assert (bool(reading.hold), reading.config) == (holds, first)


def test_privacy_holds_for_an_upload_under_way(rig):
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    stall = youtube.inject("chunk", Stall(after_effect=True))
    rig.serve("core", "youtube")
    run_id = rig.publish("youtube", padding=600_000)
    assert stall.reached.wait(90)
    rig.settings["destinations"]["youtube"]["privacy"] = "private"
    rig.save()
    stall.released.set()
    assert rig.settled(run_id).state == "published"
    assert [video.status["privacyStatus"] for video in youtube.videos] == ["private"]


def test_approval_holds_for_a_slot_that_is_being_uploaded(rig):
    x = rig.add_destination("x", XStandIn())
    stall = x.inject("finalize", Stall(after_effect=True))
    rig.add_pipeline(publish=["x"])
    rig.serve("core", "x")
    rig.approved("x")
    assert stall.reached.wait(90)
    rig.add_pipeline(publish=["x"], approval=True)
    rig.save()
    stall.released.set()
    run = rig.until(SLOT.id, lambda run: run.state != "publishing")
    assert (run.state, x.posts, kinds(rig)) == ("awaiting_approval", [], ["awaiting_approval"])
    assert rig.command("run", SLOT.pipeline, "--date", SLOT.date).status == 3

    rig.command("approve", SLOT.id)
    assert (rig.settled().state, len(x.posts), kinds(rig)) == ("published", 1, [])


@pytest.mark.parametrize("answer", ["rejected", "none"])
def test_a_late_approval_that_is_not_given_cancels_the_posts(ledger_rig, answer):
    rig = ledger_rig
    rig.add_pipeline(approval=True)
    runs, rules = rig.ledger.runs, rig.channel.config.rules("out")

    def take_turn():
        return rig.ledger.posts.take_turn(PostRef(run_id=SLOT.id, destination="out"), rules)

    rig.approved("out")
    assert take_turn().wait
    if answer == "rejected":
        runs.reject(SLOT.id, attempt=1, note="")
    else:
        pass_time(rig, timedelta(hours=25))
    assert take_turn().status.state == rig.run().state == "cancelled"
    assert kinds(rig) == ([] if answer == "rejected" else ["cancelled"])

    runs.retry(SLOT.id)
    assert take_turn().wait
    runs.approve(SLOT.id, attempt=1, title="Edited")
    assert (take_turn().status.state, rig.run().metadata.title) == ("sending", "Edited")


def test_a_late_approval_lapses_though_no_post_is_left_to_ask(rig):
    rig.settings["destinations"]["other"] = {"kind": "folder", "path": "other"}
    rig.add_pipeline(publish=["out", "other"], approval=True, approve_within="1s")
    rig.approved("out", "other")
    deliver(rig, SLOT.id, "out", rounds=1)
    with rig.ledger._database.write() as tx:
        hold_unfinished(tx, tx.now)
    rig.serve("core")
    rig.until(SLOT.id, lambda run: run.state != "awaiting_approval", seconds=30)
    assert all(post.cancel_requested for post in rig.settled().posts.values())


def test_a_slot_does_not_go_to_a_destination_that_left_publish(ledger_rig):
    rig = ledger_rig
    rig.settings["destinations"]["other"] = {"kind": "folder", "path": "other"}
    rig.add_pipeline(publish=["other"])
    tomorrow = SLOT.model_copy(update={"date": SLOT.date + timedelta(days=1)})
    both = rig.approved("out", "other", slot=tomorrow)
    assert (deliver(rig, both), kinds(rig)) == ({"out": "cancelled", "other": "published"}, [])
    assert (deliver(rig, rig.approved("out")), kinds(rig)) == ({"out": "cancelled"}, ["cancelled"])

    rig.add_pipeline(publish=["out"])
    restart(rig)
    rig.ledger.runs.retry(SLOT.id)
    assert (deliver(rig, SLOT.id), kinds(rig)) == ({"out": "published"}, [])


def test_approval_holds_for_a_video_that_is_uploaded_and_not_released(rig):
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    stall = youtube.inject("last_chunk", Stall(after_effect=True))
    rig.serve("core", "youtube")
    rig.approved("youtube")
    assert stall.reached.wait(90)
    rig.add_pipeline(publish=["youtube"], approval=True)
    rig.save()
    stall.released.set()
    assert rig.post(SLOT.id, "youtube", "deferred", "published").reason == "Awaiting approval."
    assert [video.visible for video in youtube.videos] == [False]
    with pytest.raises(InputError, match="Approve it unchanged"):
        rig.ledger.runs.approve(SLOT.id, attempt=1, title="Too late")


def test_a_review_under_way_is_judged_by_the_new_settings(rig):
    claude = rig.add_claude(ClaudeStandIn())
    stall = claude.inject("review", Stall(after_effect=True))
    rig.add_pipeline()
    rig.serve()
    rig.start()
    assert stall.reached.wait(200)
    rig.settings["destinations"]["new"] = {"kind": "folder", "path": "new"}
    rig.add_pipeline(publish=["new"])
    rig.save()
    stall.released.set()
    run = rig.settled()
    assert (list(run.posts), run.state, len(run.attempts)) == (["new"], "published", 1)
    assert len(claude.seen("review")) == len(run.attempts[0].verdict.reviews)


def test_a_broken_file_holds_everything_until_it_is_mended(rig):
    rig.add_pipeline(source={"kind": "prices", "file": "absent.csv"})
    rig.serve()
    path = rig.config_file
    path.write_text(path.read_text() + "approval = tru")
    run_id = rig.publish("out")
    rig.start()
    assert "not valid TOML" in rig.post(run_id, "out", "deferred", "published").reason
    assert eventually(lambda: kinds(rig)) == ["configuration"]
    eventually(lambda: "timer_started" in rig.history(SLOT.id).kinds)
    assert (rig.run().state, rig.delivered()) == ("making", [])

    rig.save()
    assert rig.settled(run_id).state == "published"
    assert rig.settled().bad_input
    assert "configuration" not in kinds(rig)


def test_a_watched_file_is_not_queued_under_old_settings(embedded_rig):
    rig = embedded_rig
    drop = {"path": "inbox", "publish": "out", "settle": "0.1s", "sidecar_wait": "0s"}
    rig.settings["watch"] = {"drop": drop | {"existing": "publish"}}
    tiny_video(rig.folder / "inbox" / "clip.mp4")
    asked = threading.Event()

    def outdated():
        asked.set()
        return rig.channel.outdated()

    async def watch():
        build = partial(build_watcher, rig.channel, "drop")
        rig.settings["watch"]["drop"]["vertical"] = True
        rig.save()
        task = asyncio.create_task(watch_folder(rig.folder / "inbox", build, outdated))
        assert await asyncio.to_thread(asked.wait, 60)
        await asyncio.wait([task], timeout=1.5)
        task.cancel()

    asyncio.run(watch())
    assert not rig.ledger.runs.latest(1)


def test_workers_and_waiting_posts_follow_the_destinations(rig):
    destinations = rig.settings["destinations"]
    destinations["out"] |= {"daily_cap": 1, "backlog_spacing": "0s"}
    destinations["old"] = {"kind": "folder", "path": "old"}
    host = rig.serve()
    rig.settled(rig.publish("out"))
    rig.post(waiting := rig.publish("out", seed=2), "out", "deferred")

    del destinations["old"]
    destinations["out"] |= {"daily_cap": 2, "concurrency": 1}
    rig.settings["console"] = {"port": 9999}
    rig.save()
    rig.post(waiting, "out", "published")
    eventually(lambda: set(host.names) == {"core", "render", "out"})
    assert "restart" in kinds(rig)
