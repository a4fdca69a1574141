"""What lies beside a video is used, from a watched folder and from the command line alike."""

import json
import os

import pytest
from PIL import Image

from onetake.model.errors import InputError
from tests.publishing.steps import deliver
from tests.samples import tiny_video
from tests.standins.youtube import YouTubeStandIn

CAPTIONS = "1\n00:00:00,000 --> 00:00:01,000\nCafé.\n"
SCHEDULED = {"privacyStatus": "private", "publishAt": "2026-11-23T13:00Z"}
HOUR = 3600


def take_in(desk, way):
    if way == "watched":
        desk.wait()
    else:
        desk.channel.intake(["out"]).accept(desk.inbox / "a.mp4")


@pytest.mark.parametrize("way", ["watched", "publish"])
def test_the_sidecar_thumbnail_and_captions_reach_a_folder(desk, way):
    run_id = desk.drop("a.mp4", meta={"status": {"privacyStatus": "private"}})
    Image.new("RGB", (16, 16)).save(desk.inbox / "A.JPG")
    (desk.inbox / "a.srt").write_text(CAPTIONS, "utf-8-sig", newline="\r\n")
    take_in(desk, way)
    desk.send(run_id)
    out = {path.suffix: path.read_bytes() for path in (desk.rig.folder / "out").iterdir()}
    assert out.keys() == {".mp4", ".json", ".jpg", ".srt"}
    assert json.loads(out[".json"])["privacy"] == "private"
    assert (out[".jpg"], out[".srt"]) == ((desk.inbox / "A.JPG").read_bytes(), CAPTIONS.encode())


@pytest.mark.parametrize(
    ("tags", "spoken", "used"),
    [(["de"], None, "de"), (["de", "en"], None, "en"), (["en", "pt_BR"], "pt", "pt-BR")],
)
def test_captions_that_are_named_for_a_language(desk, tags, spoken, used):
    youtube = desk.rig.add_destination("youtube", YouTubeStandIn())
    desk.drop("a.mp4", meta=spoken and {"language": spoken})
    for tag in (*tags, "old"):
        (desk.inbox / f"a.{tag}.srt").write_text(CAPTIONS + tag.replace("_", "-"))
    run = desk.rig.channel.intake(["youtube"]).accept(desk.inbox / "a.mp4")
    deliver(desk.rig, run.id)
    [(snippet, track)] = youtube.posts[0].captions
    assert (snippet["language"], track.decode()) == (used, CAPTIONS + used)
    assert len(run.warnings) == len(tags) - 1


def test_a_bad_thumbnail_is_left_out_and_used_once_mended(desk):
    run_id = desk.drop("a.mp4")
    (desk.inbox / "a.jpg").touch()
    desk.wait()
    assert "a.jpg" in desk.run(run_id).warnings[0]
    Image.new("RGB", (16, 16)).save(desk.inbox / "a.jpg", "PNG")
    desk.wait()
    run = desk.run(run_id)
    assert (run.video.thumbnail.suffix, run.warnings) == (".png", ())


def test_publish_refuses_a_doubtful_sidecar_unless_it_is_given_another(desk):
    desk.drop("a.mp4")
    (desk.inbox / "a.json.txt").write_text('{"privacyStatus": "private"}')
    accept = desk.channel.intake(["out"]).accept
    with pytest.raises(InputError, match=r"a\.json\.txt"):
        accept(desk.inbox / "a.mp4")
    assert accept(desk.inbox / "a.mp4", desk.inbox / "a.json.txt").metadata.privacy == "private"


def test_a_release_time_that_passes_after_intake_is_kept(desk):
    run_id = desk.drop("a.mp4", meta=SCHEDULED)
    desk.wait()
    desk.seconds += 2 * HOUR
    desk.restart()
    desk.drop("a.mp4", meta=SCHEDULED | {"title": "Corrected"})
    for way in ("watched", "publish"):
        take_in(desk, way)
    metadata = desk.run(run_id).metadata
    assert (metadata.title, metadata.privacy, desk.alerts()) == ("Corrected", "public", [])
    assert desk.send(run_id).state == "published"


def test_names_and_arguments_that_are_not_utf_8(desk):
    video = tiny_video(desk.inbox / os.fsdecode(b"caf\xe9.m\xff4"))
    run = desk.channel.intake(["out"]).accept(video)
    assert desk.send(run.id).receipt.remote_id == f"{run.id}.mp4"
    for command in ("status", "retry", "cancel", "approve", "reject", "release"):
        with pytest.raises(InputError, match="not UTF-8"):
            desk.rig.command(command, os.fsdecode(b"file-\xff"))
