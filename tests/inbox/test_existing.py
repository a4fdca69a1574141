"""Videos that a folder held when it was first seen, folders that move, and backlogs."""

import shutil
from datetime import timedelta

import pytest

from onetake.model.errors import InputError
from onetake.model.names import Slot
from tests.inbox.conftest import START
from tests.samples import remux, seed_slot

HOUR = 3600


@pytest.fixture
def desk(desk):
    desk.seen_empty = False
    return desk


def ids(desk):
    return {run.id for run in desk.runs()}


def test_existing_videos_wait_with_one_alert_and_new_ones_go(ledger_rig, desk):
    old = {desk.drop("a.mp4"), desk.drop("b.mp4")}
    (desk.inbox / "broken.mp4").write_text("not a video")
    desk.wait(0)
    (desk.inbox / "a.mp4").rename(desk.inbox / "renamed.mp4")
    new = desk.drop("new.mp4")
    desk.wait()
    desk.restart()
    desk.wait()
    (alert,) = desk.alerts()
    assert "3 videos" in alert.text and "onetake intake drop --publish" in alert.remedy
    assert ids(desk) == {new}
    assert desk.rig.command("intake", "drop", "--publish", "--json").json["publish"] == 3
    desk.wait()
    assert ids(desk) == {new, *old}
    assert [alert.kind for alert in desk.alerts()] == ["set_aside:drop/broken.mp4"]


@pytest.mark.parametrize("by", ["command", "configuration"])
def test_a_skipped_video_stays_skipped_under_any_name(desk, by):
    desk.drop("a.mp4")
    if by == "command":
        assert "Skipped 1 video" in desk.rig.command("intake", "drop", "--skip").stdout
    else:
        desk.section["existing"] = "skip"
    desk.wait()
    remux(desk.inbox / "a.mp4", desk.inbox / "b.mkv")
    desk.settings["watch"] = {"renamed": desk.section}
    desk.restart()
    new = desk.drop("a.mp4", seed="another")
    desk.wait()
    assert ids(desk) == {new} and not desk.alerts()


def test_wrong_use_of_the_command(desk):
    for arguments, cause in ((["drop"], "either"), (["nope", "--skip"], "no watched folder")):
        with pytest.raises(InputError, match=cause):
            desk.rig.command("intake", *arguments)


def test_a_section_that_is_pointed_at_another_folder_asks_again(desk):
    desk.wait()
    desk.section["path"], desk.inbox = "archive", desk.rig.folder / "archive"
    desk.drop("a.mp4")
    desk.restart()
    desk.wait()
    assert not desk.runs() and len(desk.alerts()) == 1


@pytest.mark.parametrize("path", ["inbox", "elsewhere"])
def test_a_moved_channel_with_a_renamed_section_sends_nothing_again(desk, path):
    desk.wait()
    old = desk.drop("a.mp4")
    desk.wait()
    desk.send(old)
    desk.channel.ledger.close()
    (home := desk.rig.folder / "moved").mkdir()
    shutil.move(desk.rig.folder / "data", home / "data")
    desk.rig.folder, desk.inbox = home, desk.inbox.rename(home / path)
    desk.settings["watch"] = {"renamed": {"path": path, "publish": ["other"]}}
    meanwhile = desk.drop("b.mp4")
    shutil.copy(desk.inbox / "a.mp4", desk.inbox / "copy.mp4")
    desk.restart()
    desk.wait()
    if path == "elsewhere":
        # It has a new name and a new place, so only the file that it queued is vouched for.
        assert ids(desk) == {old}
        desk.rig.command("intake", "renamed", "--publish")
        desk.wait()
    assert {run.id: [*run.posts] for run in desk.runs()} == {old: ["out"], meanwhile: ["other"]}
    assert not desk.alerts()


def test_a_backlog_is_spaced_out_and_leaves_the_slot_its_place(desk):
    desk.settings["destinations"]["out"] |= {"daily_cap": 3, "backlog_spacing": "5m"}
    desk.rig.add_pipeline(schedule="30 17 * * *")
    desk.section["existing"] = "publish"
    files = [desk.drop(f"{name}.mp4") for name in "abc"]
    desk.wait()

    def published():
        return [desk.send(each).state for each in files].count("published")

    assert published() == published() == 1
    assert desk.run(files[1]).posts["out"].until == START + timedelta(seconds=25, minutes=5)
    desk.seconds += 300
    assert published() == 2
    desk.seconds += 5 * HOUR
    assert published() == 2
    assert "for slots" in desk.run(files[2]).posts["out"].reason
    seed_slot(desk.channel, slot := Slot(pipeline="rates", date=START.date()), ["out"])
    assert desk.send(slot.id).state == "published"
    desk.seconds += 20 * HOUR
    assert published() == 3


@pytest.mark.parametrize(("arrive", "at_once"), [("together", 1), ("one by one", 6)])
def test_many_new_files_are_a_backlog_too(desk, arrive, at_once):
    desk.settings["destinations"]["out"]["backlog_spacing"] = "5m"
    desk.wait()
    files = []
    for number in range(7):
        files.append(desk.drop(f"{number}.mp4"))
        desk.wait(25 if arrive == "one by one" else 0)
    desk.wait()
    assert [desk.send(each).state for each in files].count("published") == at_once
