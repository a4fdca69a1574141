"""A destination is the account behind it, whatever it is called."""

import shutil
from datetime import timedelta

import pytest
from sqlalchemy import text

from onetake.config.adapters import build_sender, build_witnesses
from onetake.model.errors import InputError
from onetake.model.post import Superseded
from tests.publishing.steps import deliver, restart
from tests.rig import Rig
from tests.servers import eventually
from tests.standins.server import drop_reply
from tests.standins.x import XStandIn
from tests.standins.youtube import YouTubeStandIn


def rename(rig, old, new):
    rig.settings["destinations"][new] = rig.settings["destinations"].pop(old)
    restart(rig)


def start(rig):
    build_witnesses(rig.channel).identify_at_start(
        rig.channel.config.workers, timedelta(seconds=30)
    )


def test_history_caps_backlog_pause_and_doubts_follow_a_rename(ledger_rig):
    rig = ledger_rig
    x = rig.add_destination("x", XStandIn(), daily_cap=2)
    sent, in_doubt, waiting = (rig.publish("x", seed=seed) for seed in range(3))
    deliver(rig, sent)
    x.inject("post", drop_reply)
    build_sender(rig.channel, "x").send(in_doubt)
    rig.command("pause", "x")
    rename(rig, "x", "twitter")
    asked = len(x.requests)
    assert rig.command("status", sent, "--json").json["posts"].keys() == {"x"}
    assert len(x.requests) == asked

    start(rig)
    assert deliver(rig, rig.publish("twitter", seed=0)) == {"twitter": "published"}
    assert deliver(rig, in_doubt) == {"twitter": "published"}
    deliver(rig, waiting)
    assert "paused" in rig.run(waiting).posts["twitter"].reason
    rig.command("resume", "twitter")
    deliver(rig, waiting)
    assert "cap of 2" in rig.run(waiting).posts["twitter"].reason
    assert len(x.posts) == 2
    assert {event.destination for event in rig.ledger.journal.timeline(sent)} == {None, "twitter"}


@pytest.mark.parametrize("recorded", [True, False], ids=["", "by the first release"])
def test_a_video_queued_under_the_new_name_first_is_not_sent_again(embedded_rig, recorded):
    rig = embedded_rig
    x = rig.add_destination("x", XStandIn())
    deliver(rig, rig.publish("x"))
    if not recorded:
        with rig.ledger._database.write() as tx:
            tx.execute(text("UPDATE destinations SET account = NULL, place = NULL"))
    rename(rig, "x", "twitter")
    assert deliver(rig, rig.publish("twitter")) == {"twitter": "published"}
    assert (len(x.posts), rig.alerts()) == (1, [])


def test_an_upload_that_began_before_a_rename_does_not_undo_it(embedded_rig):
    rig = embedded_rig
    rig.add_destination("x", XStandIn())
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    run_id = rig.publish("x", "youtube")
    start(rig)
    stale = build_sender(rig.channel, "youtube")
    rig.settings["destinations"]["twitter"] = rig.settings["destinations"].pop("x")
    rig.save()
    rig.channel = rig.channel.current()
    start(rig)
    with pytest.raises(Superseded):
        stale.witnesses.hear("youtube", stale.publisher, ["x", "youtube"])
    assert stale.send(run_id).kind == "superseded"
    assert (rig.run(run_id).posts.keys(), youtube.posts) == ({"twitter", "youtube"}, [])


def test_approval_after_a_rename_adds_no_post_under_the_old_name(embedded_rig):
    rig = embedded_rig
    rig.add_pipeline(approval=True)
    start(rig)
    run_id = rig.approved("out")
    assert deliver(rig, run_id) == {"out": "deferred"}
    rig.add_pipeline(publish=["new"], approval=True)
    rename(rig, "out", "new")
    start(rig)
    rig.ledger.runs.approve(run_id, attempt=1)
    assert deliver(rig, run_id) == {"new": "published"}


def test_two_names_for_one_account_share_its_videos_caps_and_pause(embedded_rig):
    rig = embedded_rig
    youtube = rig.add_destination("a", YouTubeStandIn(), daily_cap=1)
    rig.settings["destinations"]["b"] = rig.settings["destinations"]["a"]
    assert deliver(rig, rig.publish("a", "b")) == {"a": "published", "b": "published"}
    assert deliver(rig, rig.publish("b", seed=2)) == {"b": "deferred"}
    assert len(youtube.posts) == 1
    rig.command("pause", "a")
    assert rig.ledger.destinations.condition("b").paused


def test_a_name_that_is_pointed_at_another_account_starts_afresh(ledger_rig):
    rig = ledger_rig
    old = rig.add_destination("x", XStandIn(), daily_cap=2)
    sent, in_doubt = rig.publish("x"), rig.publish("x", seed=1)
    deliver(rig, sent)
    old.inject("post", drop_reply)
    build_sender(rig.channel, "x").send(in_doubt)
    old_keys = rig.settings["destinations"]["x"]
    new = rig.add_destination("x", XStandIn(), daily_cap=2)
    restart(rig)
    start(rig)
    assert deliver(rig, rig.publish("x", seed=2)) == {"x": "published"}
    assert deliver(rig, rig.publish("x")) == {"x": "published", "x~1": "published"}
    assert deliver(rig, in_doubt) == {"x~1": "failed"}

    rig.settings["destinations"]["former"] = old_keys
    restart(rig)
    start(rig)
    rig.ledger.runs.retry(in_doubt)
    assert deliver(rig, in_doubt) == {"former": "published"}
    assert (len(old.posts), len(new.posts)) == (2, 2)


def test_publish_sends_an_old_file_to_the_names_new_account(rig):
    deliver(rig, rig.publish("out"))
    rig.settings["destinations"]["out"]["path"] = "new"
    done = rig.command("publish", rig.folder / "videos/clip.mp4", "--to", "out", "--json")
    assert (done.json["posts"].keys(), len(rig.delivered("new"))) == ({"out", "out~1"}, 1)


def test_a_folder_inside_a_channel_that_moved_is_the_same_folder(tmp_path):
    (tmp_path / "here").mkdir()
    with Rig(tmp_path / "here") as rig:
        deliver(rig, run_id := rig.publish("out"))
    shutil.move(tmp_path / "here", tmp_path / "there")
    with Rig(tmp_path / "there") as rig:
        deliver(rig, rig.publish("out", seed=2))
        assert (deliver(rig, run_id), rig.alerts()) == ({"out": "published"}, [])


def test_a_waiting_post_moves_to_the_new_names_workflow(rig):
    x = rig.add_destination("x", XStandIn())
    rig.ledger.destinations.pause("x")
    run_id = rig.publish("x")
    assert rig.command("retry", run_id).status == 3
    rename(rig, "x", "twitter")
    rig.serve()
    assert rig.until(run_id, lambda run: "twitter" in run.posts).state == "publishing"
    rig.command("resume", "twitter")
    assert (rig.settled(run_id).state, len(x.posts)) == ("published", 1)
    old = rig.client.get_workflow_handle(f"{run_id}:x")
    eventually(lambda: rig.call(old.describe()).close_time)


def test_resolve_refuses_a_wrong_id_and_a_mistake_can_be_taken_back(ledger_rig):
    rig = ledger_rig
    x = rig.add_destination("x", XStandIn())
    other, run_id = rig.publish("x"), rig.publish("x", seed=1)
    deliver(rig, other)
    x.inject("post", drop_reply)
    build_sender(rig.channel, "x").send(run_id)
    taken, right, wrong = (post.id for post in (*x.posts, x.add_post("By the owner")))

    def resolve(*words):
        return rig.command("resolve", run_id, "x", *words, "--json").json["posts"]["x"]

    with pytest.raises(InputError, match=f"is the post of {other}"):
        resolve("--posted", taken)
    with pytest.raises(InputError, match="has no post 123"):
        resolve("--posted", "123")
    assert resolve("--posted", wrong)["remote_id"] == wrong
    assert resolve("--undo")["state"] == "held"
    resolve("--posted", wrong)
    assert resolve("--posted", right)["remote_id"] == right
    resolve("--posted", wrong)
    assert resolve("--not-posted")["remote_id"] == right
    with pytest.raises(InputError, match="nothing to undo"):
        resolve("--undo")
    assert len(x.seen("post")) == 2


def test_resolve_never_shows_a_video_that_the_run_did_not_upload(embedded_rig):
    rig = embedded_rig
    youtube = rig.add_destination("youtube", YouTubeStandIn())
    family = youtube.add_video()
    family.status["privacyStatus"] = "private"
    youtube.inject("last_chunk", drop_reply)
    build_sender(rig.channel, "youtube").send(run_id := rig.publish("youtube"))
    assert "left so" in rig.command("resolve", run_id, "youtube", "--posted", family.id).stderr
    deliver(rig, run_id)
    rig.command("resolve", run_id, "youtube", "--posted", youtube.posts[0].id)
    assert deliver(rig, run_id) == {"youtube": "published"}
    assert [video.visible for video in youtube.videos] == [False, True]
    assert youtube.playlists[youtube.playlist_id]["videos"] == [youtube.posts[0].id]
