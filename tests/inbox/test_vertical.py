"""The vertical option."""

import shutil
import subprocess

import numpy as np
import pytest

from onetake.media.probe import probe
from onetake.media.process import carry_on
from onetake.publishing.inbox.vertical import make_vertical

HDR = "-pix_fmt yuv420p10le -colorspace bt2020nc -color_primaries bt2020 -color_trc arib-std-b67"


def ffmpeg(options, *paths):
    command = ["ffmpeg", "-v", "error", *options.format(*paths).split()]
    return subprocess.run(command, check=True, capture_output=True).stdout


def card(path, options="", *, filters="null"):
    """Shown 320×180: green, with a white square in the top left corner."""
    picture = f"color=0x00C000:s=320x180:r=10:d=0.3,drawbox=0:0:60:60:white:fill,{filters}"
    ffmpeg(f"-f lavfi -i {picture} -f lavfi -i sine=d=0.3 {options} {{}}", path)
    return path


def converted(video, folder):
    result = make_vertical(video, probe(video), folder, carry_on)
    info = probe(result)
    picture = info.picture
    assert (picture.width, picture.height, picture.pixel_aspect) == (1080, 1920, 1)
    assert {picture.colour_space, picture.colour_transfer, picture.colour_primaries} == {"bt709"}
    assert (picture.pixel_format, info.sound.codec) == ("yuv420p", "aac")
    frame = ffmpeg("-i {} -frames:v 1 -pix_fmt rgb24 -f rawvideo -", result)
    return np.frombuffer(frame, np.uint8).reshape(1920, 1080, 3).astype(int)


def white_box(frame):
    rows, columns = np.nonzero(frame.min(axis=2) > 180)
    return columns.min(), rows.min(), columns.max(), rows.max()


@pytest.mark.parametrize(
    ("name", "options", "filters"),
    [
        ("it's,wide.mp4", "", "null"),
        ("narrow-pixels.mkv", "-c:a flac", "scale=240:180"),
        ("hdr.mp4", HDR, "null"),
    ],
)
def test_all_of_the_picture_is_kept_unstretched(tmp_path, name, options, filters):
    frame = converted(card(tmp_path / name, options, filters=filters), tmp_path)
    assert white_box(frame) == pytest.approx((0, 656, 202, 858), abs=5)
    assert frame[960, 1075, 1] > 1.5 * frame[300, 1075, 1]
    if options != HDR:
        assert frame[960, 540] == pytest.approx((0, 192, 0), abs=6)


def test_a_phone_s_rotation_is_applied_and_a_vertical_video_is_left_alone(tmp_path):
    turned = tmp_path / "turned.mp4"
    sideways = card(tmp_path / "a.mp4", "-preset ultrafast", filters="scale=1920:1080")
    # FFmpeg 6 replaced the one option with the other.
    if b"-display_rotation" in ffmpeg("-h long"):
        ffmpeg("-display_rotation 90 -i {} -c copy {}", sideways, turned)
    else:
        ffmpeg("-i {} -c copy -metadata:s:v rotate=90 {}", sideways, turned)
    assert white_box(converted(turned, tmp_path)) == pytest.approx((0, 1560, 360, 1920), abs=5)
    upright = tmp_path / "vertical.mp4"
    assert make_vertical(upright, probe(upright), tmp_path / "unused", carry_on) == upright


def test_two_hosts_a_loop_and_the_command_line_make_one_post(desk):
    desk.section |= {"vertical": True, "path": "out", "publish": ["out", "other"]}
    (folder := desk.rig.folder / "out").mkdir()
    original = card(folder / "a.mp4")
    second_host = desk.watcher()
    second_host.scan()
    reads = []

    def overtake():
        # By its second read, the first host has seen that the file is new.
        reads.append(1)
        if len(reads) == 2:
            second_host.scan()

    desk.watchers = [desk.watcher(checkpoint=overtake)]
    desk.wait()
    (run,) = desk.runs()
    timeline = desk.channel.ledger.journal.timeline(run.id)
    assert [event.kind for event in timeline].count("file.queued") == 1
    desk.send(run.id), desk.send(run.id, "other")
    shutil.copy(output := folder / f"{run.id}.mp4", folder / "again.mp4")
    desk.wait()
    assert len(desk.runs()) == 1 and not desk.alerts()

    assert desk.channel.intake(["other"]).accept(output).id == run.id
    plain = desk.channel.intake(["other"]).accept(original)
    assert run.id in desk.send(plain.id, "other").reason
    assert desk.rig.delivered("other") == [output.name]
    assert probe(output).picture.height == 1920
