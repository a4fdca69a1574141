import hashlib
import os
import time
from datetime import date, timedelta
from pathlib import Path

import pytest

from onetake.config.channel import Channel
from onetake.config.load import load_config
from onetake.ledger.tables import RunRow
from onetake.model.errors import InputError
from onetake.model.names import PostRef, Slot
from onetake.model.post import Outcome, PostState
from onetake.model.publishing import Receipt
from onetake.model.run import RunState
from onetake.server.wiring import build_cleanup, build_disk_check
from tests.rig import SLOT
from tests.s3 import S3Server

DAY = 86_400


@pytest.fixture
def rig(ledger_rig):
    ledger_rig.settings["destinations"]["copy"] = {"kind": "folder", "path": "copy"}
    return ledger_rig


def backdate(days, *paths):
    for path in paths:
        os.utime(path, (time.time() - days * DAY,) * 2, follow_symlinks=False)


def grow_old(rig, *run_ids):
    """Every stored file, and these runs, as they would be 31 days on."""
    backdate(31, *rig.channel.media.folder.iterdir())
    with rig.ledger._database.write() as tx:
        for run_id in run_ids:
            tx.get_one(RunRow, run_id).updated_at -= timedelta(days=31)


def end_post(rig, run_id, destination="out", kind="posted", follow_ups=()):
    receipt = Receipt(remote_id="1") if kind == "posted" else None
    rig.ledger.posts.record(
        PostRef(run_id=run_id, destination=destination),
        rig.channel.config.rules(destination),
        Outcome(kind=kind, receipt=receipt, follow_ups=follow_ups),
    )
    return run_id


def stored(rig):
    return {path.name for path in rig.channel.media.folder.iterdir()}


def test_old_media_goes_and_the_ledger_stays(rig):
    end_post(rig, rig.approved("out"))
    build_cleanup(rig.channel).run()
    assert len(stored(rig)) == 3

    grow_old(rig, SLOT.id)
    before = rig.run()
    build_cleanup(rig.channel).run()
    build_cleanup(rig.channel).run()
    assert stored(rig) == set()
    assert rig.run() == before
    kinds = [event.kind for event in rig.ledger.journal.timeline(SLOT.id)]
    assert kinds.count("media.removed") == 1


def hold(rig):
    with rig.ledger._database.write() as tx:
        post = tx.get_one(RunRow, SLOT.id).posts["copy"]
        post.state, post.due = PostState.HELD, False


def before_posts(state, outcome):
    def rewind(rig):
        rig.ledger.slots.open(slot := Slot(pipeline="other", date=SLOT.date))
        with rig.ledger._database.write() as tx:
            made, run = tx.get_one(RunRow, SLOT.id), tx.get_one(RunRow, slot.id)
            made.attempts[0].outcome = outcome
            run.state = state
            run.attempts.append(made.attempts[0])
        end_post(rig, SLOT.id, "copy")
        grow_old(rig, slot.id)

    return rewind


@pytest.mark.parametrize(
    ("leave", "kept"),
    [
        pytest.param(lambda rig: None, True, id="waiting"),
        pytest.param(hold, True, id="held"),
        pytest.param(lambda rig: end_post(rig, SLOT.id, "copy", "refused"), True, id="partial"),
        pytest.param(lambda rig: rig.ledger.runs.cancel(SLOT.id, "No."), True, id="cancelled"),
        pytest.param(
            lambda rig: end_post(rig, SLOT.id, "copy", follow_ups=("thumbnail",)),
            True,
            id="a side step to do",
        ),
        pytest.param(before_posts(RunState.AWAITING_APPROVAL, "passed"), True, id="approval"),
        pytest.param(before_posts(RunState.FAILED, None), True, id="failed in review"),
        pytest.param(before_posts(RunState.REJECTED, "rejected"), False, id="rejected"),
    ],
)
def test_media_stays_while_anything_may_still_need_it(rig, leave, kept):
    end_post(rig, rig.approved("out", "copy"))
    leave(rig)
    grow_old(rig, SLOT.id)
    files = stored(rig)
    build_cleanup(rig.channel).run()
    assert stored(rig) == (files if kept else set())


def test_bytes_that_two_runs_share_go_with_the_second(rig):
    end_post(rig, rig.approved("out"))
    twin = rig.publish("copy", seed=SLOT.id)
    grow_old(rig, SLOT.id, twin)
    build_cleanup(rig.channel).run()
    assert stored(rig) == {rig.run(twin).video.file.name}

    grow_old(rig, end_post(rig, twin, "copy"))
    build_cleanup(rig.channel).run()
    assert stored(rig) == set()


def test_a_publish_of_the_same_bytes_at_the_last_moment(rig, monkeypatch):
    run_id = end_post(rig, rig.publish("out"))
    grow_old(rig, run_id)
    rename = Path.rename

    def publish_first(path, target):
        monkeypatch.undo()
        rig.publish("copy")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", publish_first)
    build_cleanup(rig.channel).run()
    run = rig.run(run_id)
    assert run.due == ("copy",)
    assert rig.channel.media.fetch(run.video.file).exists()


def test_leftovers_and_caches_go_and_the_owner_s_files_stay(rig):
    data = rig.channel.config.data_dir
    days_old = {
        "onetake-cache/pexels/unused.mp4": 31,
        "onetake-scratch/killed/reel.mp4": 1,
        "media/.incoming-killed/file": 1,
    }
    staying = {
        "onetake-cache/pexels/used.mp4": 29,
        "onetake-scratch/at-work/reel.mp4": 0,
        "media/.incoming-at-work/file": 0,
        f"media/{'1' * 64}.mp4": 400,
        f"media/{hashlib.sha256(b'x').hexdigest()}.mp4": 400,
        "cache/pexels/123.mp4": 400,
        "scratch/tmp_footage/reel.mp4": 400,
        "media/holiday.mp4": 400,
        "../own/footage.mp4": 400,
    }
    for name, days in (days_old | staying).items():
        (path := data / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("x")
        backdate(days, path)
        backdate(400, path.parent)
    for folder in ("onetake-cache", "onetake-scratch"):
        (data / folder / "link").symlink_to(rig.folder / "own")
        backdate(400, data / folder / "link")
    media = rig.channel.media
    old, recent = (media.path(media.put_chunks([content], ".mp4")) for content in (b"a", b"b"))
    backdate(31, old)
    backdate(29, recent)
    build_cleanup(rig.channel).run()
    assert (old.exists(), recent.exists()) == (False, True)
    assert {name for name in days_old | staying if (data / name).exists()} == set(staying)


def test_with_a_bucket(rig, monkeypatch):
    with S3Server() as s3:
        rig.settings["media"] = table = s3.new_bucket()
        done = [
            end_post(rig, rig.approved("out", slot=Slot(pipeline="rates", date=date(2026, 1, day))))
            for day in (1, 2)
        ]
        waiting, again = rig.publish("out", seed="waiting"), rig.publish("out", seed="again")
        grow_old(rig, *done, waiting, end_post(rig, again))
        names = {run_id: rig.run(run_id).video.file.name for run_id in (waiting, again)}
        delete = rig.channel.media.bucket.delete

        def publish_first(name):
            if name == names[again]:
                rig.publish("copy", seed="again")
            delete(name)

        monkeypatch.setattr(rig.channel.media.bucket, "delete", publish_first)
        build_cleanup(rig.channel).run()
        assert s3.names(table) == stored(rig) == set(names.values())


@pytest.mark.parametrize("recorded", ["before the delete", "after the delete"])
def test_bytes_that_another_host_publishes_as_they_are_deleted_survive(rig, monkeypatch, recorded):
    with S3Server() as s3:
        rig.settings["media"] = table = s3.new_bucket()
        run_id = end_post(rig, rig.publish("out"))
        grow_old(rig, run_id)
        file = rig.run(run_id).video.file
        rig.channel.media.path(file).unlink()
        other = Channel(rig.channel.config)
        rig.stack.callback(other.ledger.close)
        other.media.folder = rig.folder / "other-host"

        def publish():
            other.intake(["copy"]).accept(rig.folder / "videos" / "clip.mp4")

        def preceded(owner, name, first):
            call = getattr(owner, name)
            monkeypatch.setattr(owner, name, lambda *a, **k: (first(), call(*a, **k))[1])

        if recorded == "before the delete":
            preceded(rig.channel.media.bucket, "delete", publish)
            build_cleanup(rig.channel).run()
        else:
            preceded(other.ledger.runs, "add_file", build_cleanup(rig.channel).run)
            publish()
        assert s3.names(table) == {file.name}
        assert rig.channel.media.fetch(file).exists()


def test_a_ledger_in_an_existing_folder_is_its_owner_s_alone(embedded_rig):
    (data := embedded_rig.folder / "data").mkdir(mode=0o755)

    def modes():
        channel = Channel(load_config(embedded_rig.config_file))
        embedded_rig.stack.callback(channel.ledger.close)
        return [(data / f"ledger.db{end}").stat().st_mode & 0o777 for end in ("", "-wal", "-shm")]

    assert modes() == [0o600] * 3
    for file in data.iterdir():
        file.chmod(0o644)
    assert modes() == [0o600] * 3


def test_the_longest_durations_work_and_longer_ones_are_refused(embedded_rig):
    rig = embedded_rig
    rig.settings["housekeeping"] = {"keep_media": "36500d", "keep_cache": "36500d"}
    grow_old(rig, end_post(rig, rig.publish("out")))
    build_cleanup(rig.channel).run()
    assert stored(rig)
    for huge in ("999999d", "9" * 400 + "s"):
        rig.settings["housekeeping"]["keep_media"] = huge
        with pytest.raises(InputError, match=r"keep_media.*36500d"):
            load_config(rig.config_file)


def test_little_room_is_one_alert_until_there_is_more(rig):
    def check(min_free_mb):
        rig.settings["housekeeping"] = {"min_free_mb": min_free_mb}
        vars(rig).pop("channel", None)
        build_disk_check(rig.channel).check()
        reserve = rig.channel.config.data_dir / "reserve"
        return [alert.kind for alert in rig.alerts()], reserve.exists()

    assert check(1) == ([], True)
    assert check(10**9) == check(10**9) == (["disk"], False)
    assert check(1) == ([], True)


def test_a_host_with_room_does_not_silence_one_without(rig):
    rig.settings["housekeeping"] = {"min_free_mb": 10**9}
    full = build_disk_check(rig.channel)
    full.check()
    rig.ledger.service_alert("disk").close()
    full.check()
    assert [alert.kind for alert in rig.alerts()] == ["disk"]
