"""A video in a watched folder is queued once, whole, with its own metadata."""

import json
import os
import shutil

import pytest

from onetake.config.load import load_config
from tests.samples import tiny_video


def test_a_backlog_is_queued_and_no_file_is_touched(desk):
    desk.section["sidecar_wait"] = "20s"
    plain, titled = desk.drop("My trip.MOV"), desk.drop("b.mp4", meta={"title": "Rome"})
    before = {path: path.read_bytes() for path in desk.inbox.iterdir()}
    desk.wait(6)
    assert [run.id for run in desk.runs()] == [titled]
    desk.wait()
    assert desk.run(plain).metadata.title == "My trip"
    assert desk.run(titled).metadata.title == "Rome"
    assert desk.woken() == {plain, titled}
    assert {path: path.read_bytes() for path in desk.inbox.iterdir()} == before


def test_renames_copies_and_new_destinations_publish_nothing_more(desk):
    run_id = desk.drop("a.mp4", meta={"title": "Rome"})
    desk.wait()
    desk.send(run_id)
    desk.settings["watch"] = {"renamed": {"path": "inbox", "publish": ["other"]}}
    desk.restart()
    shutil.copy(desk.inbox / "a.mp4", desk.inbox / "copy.mov")
    for suffix in (".mp4", ".json"):
        (desk.inbox / f"a{suffix}").rename(desk.inbox / f"b{suffix}")
    desk.wait()
    assert [(run.id, [*run.posts]) for run in desk.runs()] == [(run_id, ["out"])]
    assert not desk.alerts()


def test_old_files_are_not_read_again_at_a_start(desk):
    desk.drop("a.mp4")
    desk.wait()
    reads = []
    desk.watchers = [desk.watcher(checkpoint=lambda: reads.append(1))]
    desk.wait()
    assert not reads
    desk.drop("a.mp4", seed="other")
    desk.wait()
    assert reads
    assert len(desk.runs()) == 2


def test_a_second_folder_and_the_command_line_add_only_their_destinations(desk):
    desk.settings["watch"]["second"] = {"path": "second", "publish": ["out", "other"]}
    run_id = desk.drop("a.mp4")
    desk.wait()
    desk.send(run_id)
    shutil.copy(desk.inbox / "a.mp4", desk.rig.folder / "second")
    desk.wait()
    desk.channel.intake(["out"]).accept(desk.inbox / "a.mp4")
    (run,) = desk.runs()
    assert {name: post.state for name, post in run.posts.items()} == {
        "out": "published",
        "other": "queued",
    }


def test_a_destination_that_is_the_watched_folder_does_not_loop(desk):
    desk.section["path"], desk.inbox = "out", desk.rig.folder / "out"
    run_id = desk.drop("a.mp4", meta={"title": "Rome", "privacyStatus": "unlisted"})
    desk.wait()
    assert desk.send(run_id).state == "published"
    desk.wait()
    assert len(desk.runs()) == 1
    assert not desk.alerts()


def test_temporary_and_hidden_names_are_left_alone(desk):
    for name in (".a.mp4.Xy12Ab", ".b.mp4", "._c.mp4", "d.mp4.crdownload", "e.f137.mp4", "f.jpg"):
        desk.drop(name)
    desk.wait()
    assert not desk.runs() and not desk.alerts()


def test_a_download_in_progress_holds_its_video(desk):
    desk.drop("a.mp4")
    (desk.inbox / "a.mp4.aria2").touch()
    desk.wait()
    assert not desk.runs()
    (desk.inbox / "a.mp4.aria2").unlink()
    desk.wait()
    assert desk.runs() and not desk.alerts()


def test_a_copy_with_long_pauses_is_reported_once_and_published_whole(desk):
    whole = tiny_video(desk.rig.folder / "whole.mp4", padding=5000).read_bytes()
    alerts = set()
    for size in (len(whole) // 2, len(whole) - 100):
        (desk.inbox / "a.mp4").write_bytes(whole[:size])
        desk.wait(86400)
        assert not desk.runs()
        (alert,) = desk.alerts()
        alerts.add(alert.id)
    assert len(alerts) == 1 and "cut short" in alert.text
    assert ".mp4" in alert.text and ".mp4" not in desk.rig.ledger.journal.alert(alert.id).text
    (desk.inbox / "a.mp4").write_bytes(whole)
    desk.wait()
    (run,) = desk.runs()
    assert desk.channel.media.fetch(run.video.file).read_bytes() == whole
    assert not desk.alerts()


@pytest.mark.skipif(not os.access("/proc/self/fd", os.R_OK), reason="needs Linux")
def test_a_file_that_is_open_for_writing_waits(desk):
    desk.drop("a.mp4")
    with (desk.inbox / "a.mp4").open("ab"):
        desk.wait()
        assert not desk.alerts()
        desk.wait(3600)
        assert not desk.runs()
        assert "keeps it open" in desk.alerts()[0].text
    with (desk.inbox / "a.mp4").open("rb"):
        desk.wait(60)
    assert desk.runs() and not desk.alerts()


def test_a_sidecar_that_lands_while_the_video_is_read_counts(desk):
    run_id, sidecar = desk.drop("a.mp4"), desk.inbox / "a.json"
    reads = []

    def write_on_the_second_read():
        reads.append(1)
        if len(reads) == 2:
            sidecar.write_text('{"title": "Just in time"}')

    desk.watchers = [desk.watcher(checkpoint=write_on_the_second_read)]
    desk.wait()
    assert not desk.runs()
    desk.wait()
    assert desk.run(run_id).metadata.title == "Just in time"


def test_bad_files_block_nothing_and_are_reported_once(desk):
    (desk.inbox / "empty.mp4").touch()
    (desk.inbox / os.fsdecode(b"caf\xe9.mp4")).write_text("not a video")
    (desk.inbox / "loop.mp4").symlink_to("loop.mp4")
    good = desk.drop("good.mp4")
    desk.wait()
    alerts = desk.alerts()
    assert len(alerts) == 3 and all(alert.remedy for alert in alerts)
    assert [run.id for run in desk.runs()] == [good]
    desk.restart()
    desk.wait()
    assert desk.alerts() == alerts
    (desk.inbox / "empty.mp4").unlink()
    desk.wait()
    assert len(desk.alerts()) == 2


def test_a_store_that_cannot_be_written_is_tried_again(desk):
    desk.drop("a.mp4")
    desk.channel.media.folder.touch()
    desk.wait()
    assert "could not be taken in" in desk.alerts()[0].text
    desk.channel.media.folder.unlink()
    desk.wait(3600)
    assert desk.runs() and not desk.alerts()


def test_a_folder_is_created_and_one_that_cannot_be_is_reported(desk):
    desk.inbox.rmdir()
    desk.inbox.touch()
    desk.wait()
    assert "cannot be read" in desk.alerts()[0].text
    desk.inbox.unlink()
    desk.wait()
    assert desk.inbox.is_dir() and not desk.alerts()


@pytest.mark.parametrize("name", ["Café.json", "CAFÉ.JSON", "café.mp4.json", "Cafe\u0301.json"])
def test_a_sidecar_may_come_a_little_later(desk, name):
    run_id = desk.drop("Café.mp4")
    desk.wait(15)
    (desk.inbox / name).write_text('{"title": "Rome"}')
    desk.wait(6)
    assert desk.run(run_id).metadata.title == "Rome"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.json": '{"title": "Ro'}, "not JSON"),
        ({"a.json": ""}, "not JSON"),
        ({"a.json": json.dumps({"title": "x" * 1001})}, "title"),
        ({"a.json.txt": "{}"}, "a.json.txt"),
        ({".a.json.Xy12Ab": "{"}, "unfinished"),
        ({"a.json": "{}", "a.mp4.json": '{"title": "B"}'}, "differ"),
    ],
)
def test_a_bad_sidecar_keeps_the_video_back_until_mended(desk, files, reason):
    run_id = desk.drop("a.mp4")
    for name, text in files.items():
        (desk.inbox / name).write_text(text)
    desk.wait(86400)
    assert not desk.runs()
    assert reason in desk.alerts()[0].text
    for name in files:
        (desk.inbox / name).unlink()
    (desk.inbox / "a.json").write_text('{"title": "Rome"}')
    desk.wait()
    assert desk.run(run_id).metadata.title == "Rome"
    assert not desk.alerts()


@pytest.mark.parametrize("first_stays", [True, False])
def test_where_sidecars_are_in_use_a_video_waits_for_its_own(desk, first_stays):
    first = desk.drop("first.mp4", meta={"title": "Rome"})
    if not first_stays:
        desk.wait()
        shutil.rmtree(desk.inbox)
        desk.inbox.mkdir()
    family = desk.drop("family.mp4")
    desk.wait(86400)
    assert [run.id for run in desk.runs()] == [first]
    assert "family.json" in desk.alerts()[0].remedy
    (desk.inbox / "family.json").write_text('{"privacyStatus": "private"}')
    desk.wait()
    assert (desk.run(family).metadata.privacy, desk.alerts()) == ("private", [])


def test_a_late_sidecar_counts_while_nothing_has_begun(desk):
    run_id, sidecar = desk.drop("a.mp4"), desk.inbox / "a.json"
    desk.wait()
    sidecar.write_text('{"title": "Ro')
    desk.wait()
    assert desk.send(run_id).state == "deferred"
    desk.woken()
    sidecar.write_text('{"title": "Rome"}')
    desk.wait()
    assert desk.woken() == {run_id}
    assert desk.send(run_id).state == "published"
    assert json.loads((desk.rig.folder / "out" / f"{run_id}.json").read_text())["title"] == "Rome"
    assert not desk.alerts()


def test_a_late_sidecar_never_makes_a_private_video_public(desk):
    run_id = desk.drop("a.mp4", meta={"privacyStatus": "private"})
    desk.wait()
    desk.drop("copy.mp4", seed="a.mp4", meta={"privacyStatus": "public"})
    desk.wait()
    assert desk.run(run_id).metadata.privacy == "private"
    assert "was not used" in desk.alerts()[0].text


@pytest.mark.parametrize(
    ("meta", "rest"), [({"title": "Rome"}, "published"), ({"privacyStatus": "private"}, "deferred")]
)
def test_a_sidecar_that_is_too_late_is_reported(desk, meta, rest):
    desk.section["publish"] = ["out", "other"]
    run_id = desk.drop("a.mp4")
    desk.wait()
    desk.send(run_id)
    (desk.inbox / "a.json").write_text(json.dumps(meta))
    desk.wait()
    assert desk.send(run_id, "other").state == rest
    (alert,) = desk.alerts()
    assert "too late" in alert.text and run_id in alert.text


def test_taking_a_held_file_away_does_not_let_it_out(desk):
    run_id = desk.drop("a.mp4")
    desk.wait()
    (desk.inbox / "a.json").write_text("{")
    desk.wait()
    shutil.rmtree(desk.inbox)
    desk.wait()
    assert desk.send(run_id).state == "deferred"
    desk.drop("b.mp4", seed="a.mp4", meta={"title": "Rome"})
    desk.wait()
    assert desk.send(run_id).state == "published"
    assert not desk.alerts()


def test_a_folder_declares_synthetic_media_unless_a_sidecar_says_otherwise(desk):
    desk.section["synthetic_media"] = True
    silent = desk.drop("a.mp4", meta={"title": "Silent"})
    real = desk.drop("b.mp4", meta={"title": "Real", "containsSyntheticMedia": False})
    desk.wait()
    assert [desk.run(each).metadata.synthetic_media for each in (silent, real)] == [True, False]


def test_a_waiting_file_follows_publish_unless_a_person_asked_for_it(desk):
    desk.section["publish"] = ["out", "other"]
    watched, asked = desk.drop("a.mp4"), desk.drop("b.mp4")
    desk.wait()
    desk.channel.intake(["out"]).accept(desk.inbox / "b.mp4")
    desk.section["publish"] = ["other"]
    desk.restart()
    posts = desk.send(watched), desk.send(watched, "other"), desk.send(asked)
    assert [post.state for post in posts] == ["cancelled", "published", "published"]


def test_the_name_of_a_file_that_waits_for_its_sidecar_stays_out_of_chat(desk):
    desk.drop("a.mp4", meta={"title": "Rome"})
    desk.drop("secret plan.mp4")
    desk.wait()
    (alert,) = desk.alerts()
    delivered = desk.channel.ledger.journal.alert(alert.id)
    assert "secret" in alert.text and "secret" not in delivered.text + delivered.remedy


def test_stating_a_default_wait_is_a_change_that_a_running_process_takes_up(desk):
    before = load_config(desk.rig.config_file)
    desk.section["sidecar_wait"] = "20s"
    assert load_config(desk.rig.config_file) != before
