import subprocess
from dataclasses import replace

import pytest

from onetake.media.probe import probe
from onetake.media.process import carry_on
from onetake.model.publishing import Refused
from onetake.publishing.platforms.video import conform, examine
from onetake.publishing.platforms.x.upload import VIDEO

H264 = "-c:v libx264 -preset ultrafast -pix_fmt yuv420p"
HDR = "-pix_fmt yuv420p10le -color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc"


def encode(path, options="", *, size="96x64", rate=10, seconds=0.6):
    sources = f"-f lavfi -i testsrc=s={size}:r={rate}:d={seconds} -f lavfi -i sine"
    command = f"ffmpeg -v error {sources} -t {seconds} {H264} -c:a aac {options}"
    subprocess.run([*command.split(), path], check=True)
    return path


def conformed(video, max_resolution=1080):
    folder = video.parent / f"{video.stem}-out"
    folder.mkdir()
    return conform(video, folder, replace(VIDEO, max_resolution=max_resolution), carry_on)


def test_our_own_renders_go_as_they_are_unless_a_lower_resolution_is_set(tmp_path):
    video = encode(tmp_path / "a.mp4", size="1080x1920", rate=2, seconds=1)
    assert conform(video, tmp_path, VIDEO, carry_on) == video
    picture = probe(conformed(video, 720)).picture
    assert (picture.width, picture.height) == (720, 1280)


@pytest.mark.parametrize(
    ("name", "options", "source", "size"),
    [
        ("it's a, b.avi", "-c:v mpeg4 -c:a pcm_s16le", {}, (96, 64)),
        ("odd.mp4", "-pix_fmt yuv444p", {"size": "99x67"}, (100, 68)),
        ("hdr.mp4", HDR, {}, (96, 64)),
        ("fast.mp4", "-an", {"rate": 120}, (96, 64)),
        ("wide.mp4", "", {"size": "400x40"}, (400, 134)),
        ("anamorphic.mp4", "-vf setsar=2", {}, (192, 64)),
        ("interlaced.mkv", "-flags +ildct -vf setfield=tff", {}, (96, 64)),
        ("surround.mp4", "-ac 6", {}, (96, 64)),
    ],
)
def test_a_video_that_x_cannot_take_is_converted(tmp_path, name, options, source, size):
    video = encode(tmp_path / name, options, **source)
    converted = conformed(video)
    info = probe(converted)
    picture, sound = info.picture, info.sound
    assert converted != video
    assert (picture.codec, picture.pixel_format, picture.pixel_aspect) == ("h264", "yuv420p", 1)
    assert (picture.width, picture.height) == size
    assert picture.fps <= 60
    assert not picture.interlaced
    assert picture.colour_transfer in ("", "bt709")
    assert info.seconds == pytest.approx(0.6, abs=0.15)
    assert sound is None if "-an" in options else (sound.profile == "LC" and sound.channels <= 2)


def test_fit_streams_in_another_container_are_copied(tmp_path):
    converted = conformed(encode(tmp_path / "a.mov"))
    assert converted.read_bytes()[4:12] == b"ftypisom"
    assert probe(converted).picture.profile == "Constrained Baseline"


@pytest.mark.parametrize(
    ("name", "options", "source", "reason"),
    [
        ("long.mp4", "-an", {"rate": 0.1, "seconds": 1210}, "1210.0 seconds.* to 1200"),
        ("short.mp4", "-an", {"seconds": 0.2}, "0.2 seconds"),
        ("sound.mp4", "-vn", {}, "no picture"),
        ("stream.mkv", "-live 1", {}, "does not state its length"),
    ],
)
def test_a_video_that_conversion_cannot_mend_is_refused(tmp_path, name, options, source, reason):
    with pytest.raises(Refused, match=reason):
        examine(encode(tmp_path / name, options, **source), VIDEO)


def test_a_damaged_file_is_refused(tmp_path):
    video = tmp_path / "a.mp4"
    video.write_text("Not a video")
    with pytest.raises(Refused, match="not a readable"):
        examine(video, VIDEO)
