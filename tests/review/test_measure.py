import subprocess

import pytest

from onetake.media.process import carry_on
from onetake.model.video import Timeline
from onetake.review.measure import check_video

NAVY = "color=0x0a1020:s=108x192:r=30:d=5"
TONE = "sine=1000:d=5,volume=7dB"


def encode(path, picture, sound):
    inputs = [part for each in (picture, sound) if each for part in ("-f", "lavfi", "-i", each)]
    options = ["-preset", "ultrafast", "-pix_fmt", "yuv420p", "-movflags", "+faststart"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, *options, path], check=True)
    return path


def vetoes(path, seconds=5):
    timeline = Timeline(seconds=seconds, scene_starts=(0,), words=())
    return tuple(veto.text for veto in check_video(path, timeline, carry_on))


@pytest.mark.parametrize(
    "picture",
    [
        "color=0x0a1020:s=1080x1920:r=30:d=1",
        "color=black:s=1080x1920:r=30:d=1,drawbox=100:900:400:12:white:fill",
    ],
)
def test_a_dark_design_is_not_black(tmp_path, picture):
    path = encode(tmp_path / "it's: 100%.mp4", picture, "sine=1000:d=1,volume=7dB")
    assert vetoes(path, 1) == ()


@pytest.mark.parametrize(
    ("picture", "sound", "seconds", "says"),
    [
        (f"{NAVY},drawbox=c=black:t=fill:enable='between(t,2,3)'", TONE, 5, "black from 2.0 to 3"),
        (f"{NAVY},drawbox=c=black:t=fill:enable='gte(t,4)'", TONE, 5, "black from 4.0"),
        (NAVY, f"{TONE},volume=0:enable='between(t,1,4.5)'", 5, "silent from 1.0 to 4.5"),
        (NAVY, "sine=1000:d=1,volume=7dB", 5, "silent from 1.0"),
        (NAVY, "sine=1000:d=5", 5, "-21.1 LUFS"),
        (NAVY, None, 5, "no sound"),
        (f"{NAVY},trim=0:2", TONE, 5, "picture ends before"),
        (NAVY, TONE, 8, "5.0 seconds instead of 8.0"),
    ],
)
def test_each_fault_is_found(tmp_path, picture, sound, seconds, says):
    size, fault = vetoes(encode(tmp_path / "video.mp4", picture, sound), seconds)
    assert "108×192" in size
    assert says in fault


def test_sound_alone_is_not_a_video(tmp_path):
    assert vetoes(encode(tmp_path / "video.mp4", None, TONE)) == ("The video has no picture.",)


@pytest.mark.parametrize("share", [0, 0.7])
def test_a_file_cut_short_is_damaged(tmp_path, share):
    path = encode(tmp_path / "video.mp4", NAVY, TONE)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    assert "damaged" in vetoes(path)[0]
