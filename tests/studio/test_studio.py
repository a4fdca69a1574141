"""The files that a render makes, and what it refuses."""

import re
import shutil
import sys
import time

import numpy as np
import psutil
import pysubs2
import pytest
from PIL import Image
from pydantic import ValidationError

from onetake.media.probe import probe
from onetake.model.errors import InputError, PermanentError, TransientError, UnfitScript
from onetake.model.script import Scene, Script
from onetake.studio.brand import BrandSection
from onetake.studio.studio import _write_subtitles
from tests.studio.rig import (
    Buzzer,
    Reel,
    ffmpeg,
    frames,
    generate,
    loudness,
    luma,
    near,
    packets,
    render,
)
from tests.studio.scenes_rig import storyboard

HELLO = Scene(narration="Hello there.")


@pytest.fixture(scope="module")
def cut(tmp_path_factory):
    workdir = tmp_path_factory.mktemp("cut") / "it's 100%d, a [b]:c;d\\é"
    scenes = [
        Scene(headline="The hook", narration="It took 1,000 years in the U.S. alone."),
        Scene(narration=r"Keep {this} and a\Nb. Up 3.5%!"),
    ]
    return render(workdir, *scenes, voice=Buzzer(1.2))


def test_streams_suit_the_platforms(cut):
    info = probe(cut.video)
    picture, sound = info.picture, info.sound
    assert (picture.codec, picture.profile, picture.pixel_format) == ("h264", "High", "yuv420p")
    assert (picture.width, picture.height, picture.fps, picture.pixel_aspect) == (1080, 1920, 30, 1)
    assert {picture.colour_space, picture.colour_transfer, picture.colour_primaries} == {"bt709"}
    assert (sound.codec, sound.profile, sound.channels, sound.sample_rate) == (
        "aac",
        "LC",
        2,
        48000,
    )
    assert info.seconds == pytest.approx(2.4, abs=0.05)
    content = cut.video.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")
    # Each group of pictures opens with an IDR frame, which is NAL unit type 5.
    options = ["-an", "-c", "copy", "-bsf:v", "trace_headers", "-f", "null", "-"]
    log = ffmpeg("-i", f"file:{cut.video}", *options).stderr.decode()
    assert log.count("key frame") == len(re.findall(r"nal_unit_type +\d+ = 5\n", log)) == 2


def test_the_thumbnail_is_the_hook_without_a_caption(cut):
    with Image.open(cut.thumbnail) as image:
        assert (image.format, image.size) == ("JPEG", (1080, 1920))
        thumbnail = np.asarray(image).astype(int)
    rested = frames(cut.video, 35)[0]
    assert np.abs(thumbnail[200:1330] - rested[200:1330]).mean(axis=(0, 1)).max() < 2.5
    assert thumbnail[1366:1462].min(axis=-1).max() < 100 < rested[1366:1462].min(axis=-1).max()


def test_subtitles_keep_the_written_form(cut):
    assert cut.captions.read_text(encoding="utf-8").split("\n\n")[:3] == [
        "1\n00:00:00,000 --> 00:00:01,200\nIt took 1,000 years in the U.S. alone.",
        "2\n00:00:01,200 --> 00:00:02,000\n" + r"Keep {this} and a\Nb.",
        "3\n00:00:02,000 --> 00:00:02,400\nUp 3.5%!",
    ]


def test_subtitles_hold_no_tags_or_times(tmp_path):
    text = r"Use <b>, {\an8} or --> if 1 < 2."
    board = storyboard(Script(title="A test", scenes=[Scene(narration=text)]))
    (cue,) = pysubs2.load(_write_subtitles(board.scenes, tmp_path / "captions.srt"))
    assert cue.text.replace("\u2060", "") == text
    assert not re.search(r"<b|\{\\|-->", cue.text)


def test_the_background_has_no_bands(cut):
    last = frames(cut.video, 59)[0, ..., 1]
    # A band is a run of equal levels. The last frame before a key frame is the most worn.
    strip = last[300:1500, 960:]
    assert np.ptp(strip) > 10
    assert (np.diff(strip, axis=0) != 0).mean() > 0.4


@pytest.mark.parametrize("level", [0.03, 0.95])
def test_loudness_does_not_depend_on_the_voice(tmp_path, level):
    lufs, peak = loudness(render(tmp_path, HELLO, voice=Buzzer(2, level)).video)
    assert lufs == pytest.approx(-14, abs=0.5)
    assert peak < -1


def test_music_loops_and_ducks_while_the_voice_keeps_its_loudness(tmp_path):
    music = generate(tmp_path / "it's 5%, loud.mp3", "sine=9000:d=0.7,volume=7")
    video = render(tmp_path, HELLO, HELLO, voice=Buzzer(1.5, pause=1.5), music=music).video
    lufs, peak = loudness(video)
    assert lufs == pytest.approx(-14, abs=0.5)
    assert peak < -1
    only_music = "highpass=7000,highpass=7000,highpass=7000"
    in_pause, _ = loudness(video, f"{only_music},atrim=2.3:2.9")
    under_voice, _ = loudness(video, f"{only_music},atrim=3.4:4.4")
    assert -45 < under_voice < in_pause - 5
    assert loudness(video, "lowpass=4000,lowpass=4000")[0] == pytest.approx(-14, abs=1)


def test_the_brand_sets_colours_and_logo(tmp_path):
    Image.new("RGB", (900, 300), (0, 160, 60)).save(logo := tmp_path / "a, 'logo' %d.png")
    brand = {"background": "#fff", "text": "802090", "accent": "#E05010", "logo": logo}
    cut = render(tmp_path, Scene(headline="Brand", narration="Hello."), brand=brand)
    picture = frames(cut.video, 10)[0]
    assert near(picture, (128, 32, 144), 5).sum() > 5000
    assert near(picture, (224, 80, 16), 5).sum() > 2000
    assert near(picture[200:345, 700:940], (0, 160, 60), 5).sum() > 11000
    assert picture[1000:1200, :50].min() > 220


def test_a_colour_must_be_hexadecimal():
    with pytest.raises(ValidationError, match="hexadecimal"):
        BrandSection(accent="yellowish")


def test_footage_is_credited_on_screen_and_in_the_cut(tmp_path):
    clip = generate(tmp_path / "a.mp4", "color=black:90x160:d=1")
    footage = Reel(clip, screen_credit="Video: Pexels", credit="Video from Pexels")
    cut = render(tmp_path, HELLO, HELLO, footage=footage, voice=Buzzer(0.4))
    assert (cut.clips, cut.credits) == (("a.mp4",), ("Video from Pexels",))
    assert (frames(cut.video, 20)[0, 1450:1530].min(axis=-1) > 200).sum() > 300


def test_reels_join_without_a_lost_or_late_frame(tmp_path):
    clip = generate(tmp_path / "white.mp4", "color=white:90x160:d=1")
    cut = render(tmp_path, *[HELLO] * 3, footage=Reel(None, clip), voice=Buzzer(11 / 30))
    assert len(list(tmp_path.glob("reel-*.mp4"))) == 3
    film = luma(cut.video, 2)
    assert list(film[:, 500, 520] > 128) == [False] * 11 + [True] * 11 + [False] * 11
    times = [float(packet["pts_time"]) for packet in packets(cut.video)]
    assert times == pytest.approx(np.arange(33) / 30, abs=0.001)
    picture = probe(cut.video).picture
    assert (picture.fps, picture.colour_primaries) == (30, "bt709")


def test_too_much_speech_is_refused_before_encoding(tmp_path):
    with pytest.raises(UnfitScript, match=r"narration is too long.*181 seconds"):
        render(tmp_path, HELLO, voice=Buzzer(181))
    assert not list(tmp_path.glob("*.mp4"))


def test_a_silent_voice_makes_no_video(tmp_path):
    with pytest.raises(PermanentError, match="no sound"):
        render(tmp_path, HELLO, voice=Buzzer(level=0))


@pytest.mark.parametrize("role", ["font", "logo", "music"])
@pytest.mark.parametrize("exists", [True, False])
def test_an_unusable_file_is_named_before_the_voice_speaks(tmp_path, role, exists):
    path = tmp_path / "unusable.bin"
    if exists:
        path.write_text("not what it should be")
    with pytest.raises(InputError, match=r"unusable\.bin"):
        render(tmp_path, HELLO, **({"music": path} if role == "music" else {"brand": {role: path}}))
    assert not list(tmp_path.glob("*.wav"))


def wrap_ffmpeg(folder, monkeypatch, script):
    (folder / "ffmpeg").write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("ffmpeg")} "$@"\n')
    (folder / "ffmpeg").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")


def test_an_ffmpeg_without_x264_is_explained(tmp_path, monkeypatch):
    cases = """*libx264*) echo "Unknown encoder 'libx264'" >&2; exit 1;; -version) exit;;"""
    wrap_ffmpeg(tmp_path, monkeypatch, f'case "$*" in {cases} esac')
    with pytest.raises(PermanentError, match=r"without libx264.*ffmpeg-full"):
        render(tmp_path, HELLO)


def test_an_encoder_that_is_killed_is_reported(tmp_path, monkeypatch):
    wrap_ffmpeg(tmp_path, monkeypatch, 'case "$*" in *libx264*) kill -9 $$;; esac')
    with pytest.raises(TransientError, match="stopped from outside"):
        render(tmp_path, HELLO)


def test_missing_system_libraries_are_explained(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "skia", None)
    with pytest.raises(PermanentError, match="apt install libegl1 libgl1"):
        render(tmp_path, HELLO)


def test_a_scene_is_encoded_while_the_next_is_spoken(tmp_path):
    class Slow(Buzzer):
        def speak(self, passages, out, checkpoint, progress):
            progress(super().speak(passages[:1], out, checkpoint))
            while not (tmp_path / "reel-0.mp4").exists():
                checkpoint()
                time.sleep(0.01)
            return super().speak(passages, out, checkpoint)

    assert len(packets(render(tmp_path, HELLO, HELLO, voice=Slow(0.2)).video)) == 12


def test_a_checkpoint_stops_the_encode(tmp_path):
    def checkpoint():
        if (tmp_path / "reel-0.mp4").exists():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        render(tmp_path, HELLO, voice=Buzzer(60), checkpoint=checkpoint)
    assert not (tmp_path / "video.mp4").exists()
    assert not [each for each in psutil.Process().children() if each.name() == "ffmpeg"]
