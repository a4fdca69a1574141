"""A ledger that is new, copied or put back, beside accounts that remember more than it does."""

import shutil
from datetime import UTC, date, datetime, timedelta

import pytest

from onetake.config.adapters import build_sender, build_witnesses
from onetake.ledger.tables import PostRow
from onetake.model.errors import TransientError
from onetake.model.names import Slot
from tests.publishing.steps import alert_kinds, copy_data, deliver, lose_data, restart, use_data
from tests.rig import SLOT, Rig
from tests.servers import eventually
from tests.standins.discord import DiscordBotStandIn, DiscordStandIn
from tests.standins.server import Stall, answer, drop_reply, drop_request
from tests.standins.x import XStandIn
from tests.standins.youtube import BACKEND_ERROR, YouTubeStandIn, error

EARLIER = Slot(pipeline=SLOT.pipeline, date=date(2026, 11, 22))


@pytest.fixture
def rig(embedded_rig):
    rig = embedded_rig
    rig.settings["destinations"] = {}
    rig.x = rig.add_destination("x", XStandIn())
    rig.youtube = rig.add_destination("youtube", YouTubeStandIn())
    rig.chat = rig.add_destination("chat", DiscordStandIn())
    return rig


def counts(rig):
    return [len(each.posts) for each in (rig.x, rig.youtube, rig.chat)]


def promo(rig, number, *to):
    return rig.approved(
        *to, slot=Slot(pipeline="promo", date=date(2026, 11, 1 + number)), title="Ad"
    )


def is_paused(rig):
    return rig.ledger.destinations.condition("x").paused


def test_a_trials_private_draft_is_not_touched_and_the_real_video_is_not_lost(rig):
    rig.settings["destinations"]["youtube"]["privacy"] = "private"
    deliver(rig, rig.approved("youtube", padding=1))
    [draft] = rig.youtube.posts

    rig.settings["destinations"]["youtube"]["privacy"] = "public"
    use_data(rig, "real")
    assert deliver(rig, rig.approved("youtube", "chat")) == {"youtube": "held", "chat": "queued"}
    assert alert_kinds(rig) == ["held", "restored"]
    assert all(draft.id in alert.text for alert in rig.alerts())

    rig.command("resume")
    assert deliver(rig, SLOT.id)["youtube"] == "held"
    rig.command("resolve", SLOT.id, "youtube", "--not-posted")
    assert set(deliver(rig, SLOT.id).values()) == {"published"}
    assert [video.visible for video in rig.youtube.posts] == [False, True]
    assert (draft.id in rig.chat.posts[0].title, rig.alerts()) == (False, [])


@pytest.mark.parametrize("hidden", [True, False])
def test_after_the_loss_of_the_ledger_a_file_goes_nowhere_again(rig, hidden):
    run_id = rig.publish("x", "youtube", "chat")
    deliver(rig, run_id)
    if hidden:
        rig.youtube.posts[0].status["privacyStatus"] = "private"
        rig.x.posts[0].visible = False
    lose_data(rig)
    deliver(rig, rig.publish("x", "youtube", "chat"))
    assert is_paused(rig)

    rig.command("resume")
    states = deliver(rig, run_id)
    assert (states["x"], states["youtube"]) == ("held", "held" if hidden else "published")
    if hidden:
        rig.command("resolve", run_id, "youtube", "--posted", rig.youtube.posts[0].id)
    rig.command("cancel", run_id)
    deliver(rig, run_id)
    assert rig.run(run_id).state == "partial"
    assert (counts(rig), len(rig.youtube.seen("update"))) == ([1, 1, 1], 1)
    assert rig.youtube.posts[0].visible is not hidden


def test_on_x_alone_an_old_file_is_known_by_its_text_even_after_a_new_one_went(rig):
    meta = {"title": "Q&A about <b>", "description": "More at https://example.com/a, or a.com"}
    rig.settings["destinations"]["x"]["links"] = True
    for seed, text in ("old", meta), ("older", None):
        deliver(rig, rig.publish("x", "chat", seed=seed, meta=text))
    lose_data(rig)
    assert deliver(rig, rig.publish("x", "chat", seed="new"))["x"] == "published"
    old = rig.publish("x", "chat", seed="old", meta=meta)
    assert (deliver(rig, old)["x"], is_paused(rig)) == ("held", True)

    rig.command("resume")
    assert deliver(rig, rig.publish("x", "chat", seed="older"))["x"] == "held"
    assert not is_paused(rig)
    rig.command("resolve", old, "x", "--posted", rig.x.posts[0].id)
    assert deliver(rig, old) == {"x": "published", "chat": "cancelled"}
    assert counts(rig) == [3, 0, 3]


@pytest.mark.parametrize("second", ["the copy", "the original", "the copy, put back in place"])
def test_a_copy_and_its_original_do_not_both_publish_a_slot(rig, second):
    deliver(rig, rig.approved("x", "youtube", "chat", slot=EARLIER))
    copy_data(rig, "copy")
    use_data(rig, "copy" if second == "the original" else "data")
    deliver(rig, rig.approved("x", "youtube", "chat"))
    use_data(rig, "copy" if second == "the copy" else "data")
    if second.endswith("in place"):
        shutil.copyfile(rig.folder / "copy/ledger.db", rig.folder / "data/ledger.db")
    # Its writer chose other words, so only the marker on YouTube can stop the post to X.
    rig.x.posts[-1].title = "Other words"
    states = deliver(rig, rig.approved("x", "youtube", "chat", padding=1))
    assert (states["x"], is_paused(rig)) == ("held", True)
    rig.command("resume")
    assert deliver(rig, SLOT.id)["youtube"] == "held"
    assert counts(rig) == [2, 2, 2]


def test_a_copy_that_posts_during_our_upload_stops_the_claim(rig):
    rig.settings["timing"]["first_look"] = "0.001s"
    deliver(rig, rig.approved("x", slot=EARLIER))
    rig.x.inject("finalize", lambda effect: rig.x.add_post(SLOT.id) and effect())
    assert deliver(rig, rig.approved("x"))["x"] == "held"
    assert len(rig.x.seen("post")) == 1


def test_a_marker_that_a_new_ledger_lacks_pauses_even_other_videos(rig):
    deliver(rig, rig.approved("youtube", slot=EARLIER))
    lose_data(rig)
    assert deliver(rig, rig.approved("x")) == {"x": "deferred"}
    assert rig.alerts()[0].remedy == "onetake resume"
    rig.command("resume")
    assert (deliver(rig, SLOT.id), rig.alerts()) == ({"x": "published"}, [])


def test_a_first_start_a_move_and_a_complete_copy_carry_on(rig):
    rig.youtube.add_video(title="Ad")
    rig.x.add_post("Good morning")
    for seed, change in enumerate((None, shutil.move, shutil.copytree)):
        if change:
            old = rig.channel.config.data_dir
            use_data(rig, f"data-{seed}")
            change(old, rig.folder / f"data-{seed}")
        run_id = promo(rig, seed, "x", "youtube")
        assert (set(deliver(rig, run_id).values()), rig.alerts()) == ({"published"}, [])


def test_an_account_that_does_not_answer_holds_only_itself_and_only_a_new_ledger(rig):
    rig.x.always("timeline", answer(rig.x.SERVER_ERROR))
    run_id = rig.publish("x", "youtube")
    assert deliver(rig, run_id) == {"x": "sending", "youtube": "published"}
    with pytest.raises(TransientError, match="`onetake resume x` sends without"):
        build_sender(rig.channel, "x").send(run_id)
    rig.command("resume", "x")
    restart(rig)
    assert deliver(rig, run_id)["x"] == "published"


def test_an_account_without_markers_is_asked_only_for_its_own_posts(rig):
    assert deliver(rig, rig.publish("x", "youtube"), "youtube")["youtube"] == "published"
    assert not rig.x.seen("timeline")


def test_a_send_does_not_wait_for_an_account_that_was_asked_ahead(rig):
    stall = rig.youtube.inject("uploads", Stall(after_effect=False))
    build_witnesses(rig.channel).ask_ahead()
    assert stall.reached.wait(30)
    run_id, sender = rig.publish("x", "youtube"), build_sender(rig.channel, "x")
    assert sender.send(run_id).reason == "Asking youtube what was lately posted."
    rig.ledger._database.clock = lambda: datetime.now(UTC) + timedelta(seconds=10)
    assert sender.send(run_id).kind == "posted"
    assert not rig.ledger.evidence.standing("youtube").heard_at

    stall.released.set()
    eventually(lambda: rig.ledger.evidence.standing("youtube").heard_at)


def test_youtube_must_always_answer(rig):
    deliver(rig, rig.approved("youtube", slot=EARLIER))
    restart(rig)
    rig.youtube.always("uploads", answer(BACKEND_ERROR))
    assert deliver(rig, rig.approved("x", "youtube")) == {"x": "published", "youtube": "sending"}


def test_our_own_post_in_doubt_is_no_evidence_against_another_with_its_text(rig):
    rig.settings["timing"]["first_look"] = "0.001s"
    first, second = (promo(rig, day, "x") for day in (1, 2))
    rig.x.inject("post", drop_reply)
    assert build_sender(rig.channel, "x").send(first).kind == "unknown"
    assert (deliver(rig, second), rig.alerts()) == ({"x": "published"}, [])


@pytest.mark.parametrize("fault", [drop_reply, drop_request])
def test_a_release_is_repeated_only_if_it_never_took_effect(rig, fault):
    run_id, sender = rig.publish("youtube"), build_sender(rig.channel, "youtube")
    sender.send(run_id)
    rig.youtube.inject("update", fault)
    with pytest.raises(TransientError):
        sender.release(run_id)
    rig.youtube.posts[0].status["privacyStatus"] = "private"
    expected = "failed" if fault is drop_reply else "published"
    assert deliver(rig, run_id) == {"youtube": expected}
    assert rig.youtube.posts[0].visible is (fault is drop_request)


def test_a_folder_tells_a_new_ledger_what_it_has(new_ledger_url, tmp_path):
    for again in (False, True):
        with Rig(tmp_path) as rig:
            rig.settings["ledger"] = {"url": new_ledger_url()}
            assert deliver(rig, rig.publish("out")) == {"out": "published"}
            assert (len(rig.delivered()), alert_kinds(rig)) == (1, ["restored"] * again)
            (tmp_path / "out" / "notes.json").write_text("[1]")


def test_a_copy_made_before_the_announcement_does_not_announce_again(rig):
    bot = rig.add_destination("chat", DiscordBotStandIn())
    bot.nonce_seconds = 0
    deliver(rig, rig.approved("youtube", "chat"), "youtube")
    copy_data(rig, "copy")
    assert deliver(rig, SLOT.id)["chat"] == "published"

    use_data(rig, "copy")
    assert deliver(rig, SLOT.id)["chat"] == "held"
    assert (len(bot.posts), alert_kinds(rig)) == (1, ["held", "restored"])


@pytest.mark.parametrize("rounds", [1, 2], ids=["uploaded", "released"])
def test_a_copy_does_not_announce_through_a_webhook_what_its_original_sent(rig, rounds):
    deliver(rig, rig.approved("youtube", "chat"), "youtube", rounds=rounds)
    copy_data(rig, "copy")
    assert deliver(rig, SLOT.id)["chat"] == "published"

    use_data(rig, "copy")
    assert deliver(rig, SLOT.id) == {"youtube": "published", "chat": "held"}
    assert (len(rig.chat.posts), alert_kinds(rig)) == (1, ["held"])
    rig.command("resolve", SLOT.id, "chat", "--not-posted")
    assert deliver(rig, SLOT.id)["chat"] == "published"


def test_a_copy_that_is_behind_does_not_release_an_upload_that_was_since_cancelled(rig):
    deliver(rig, rig.approved("youtube", slot=EARLIER), rounds=1)
    copy_data(rig, "copy")
    rig.command("cancel", EARLIER.id)
    deliver(rig, rig.approved("youtube"))

    use_data(rig, "copy")
    deliver(rig, EARLIER.id)
    assert [video.visible for video in rig.youtube.posts] == [False, True]
    assert alert_kinds(rig) == ["restored"]


def upload_as_the_first_release_did(rig):
    """With nothing to show that it was never released."""
    deliver(rig, rig.approved("youtube"), rounds=1)
    rig.youtube.posts[0].status.update(embeddable=True, publicStatsViewable=True)
    with rig.ledger._database.write() as tx:
        post = tx.get(PostRow, (SLOT.id, "youtube"))
        post.receipt = post.receipt.model_copy(update={"needs_proof": False})


def test_an_upload_by_the_first_release_is_shown_only_once(rig):
    upload_as_the_first_release_did(rig)
    [video], sender = rig.youtube.posts, build_sender(rig.channel, "youtube")
    rig.youtube.inject("update", answer(error(400, "somethingNew")))
    rig.youtube.inject("update", drop_reply)
    for shown in (False, True):
        with pytest.raises(TransientError):
            sender.release(SLOT.id)
        assert video.visible is shown
    video.status["privacyStatus"] = "private"
    assert (deliver(rig, SLOT.id), video.visible) == ({"youtube": "failed"}, False)
    video.status["privacyStatus"] = "public"
    rig.ledger.runs.retry(SLOT.id)
    assert deliver(rig, SLOT.id) == {"youtube": "published"}


def test_a_restored_ledger_does_not_show_a_hidden_upload_by_the_first_release(rig):
    upload_as_the_first_release_did(rig)
    rig.command("backup", backup := rig.folder / "backup.zip")
    assert deliver(rig, SLOT.id) == {"youtube": "published"}
    rig.youtube.posts[0].status["privacyStatus"] = "private"

    rig.command("restore", backup, "--replace")
    rig.command("resume")
    assert deliver(rig, SLOT.id) == {"youtube": "failed"}
    assert (rig.youtube.posts[0].visible, alert_kinds(rig)) == (False, ["failed"])
