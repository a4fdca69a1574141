"""Clips and images as people really have them."""

from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from onetake.media.probe import probe
from onetake.media.process import carry_on
from onetake.model.script import Scene
from onetake.studio.clips import Decoder
from onetake.studio.drawing.nv12 import to_image
from onetake.studio.drawing.paint import Colour
from onetake.studio.encode import MAX_BITS_PER_SECOND
from onetake.studio.footage.interface import Clip
from onetake.studio.scenes.parts.layout import PICTURE_TOP
from onetake.studio.stills import TRAVEL, still_frames
from tests.studio.rig import (
    Buzzer,
    Reel,
    bounds,
    ffmpeg,
    generate,
    luma,
    near,
    packets,
    promo,
    render,
)

HOOK, PLAIN = Scene(headline="Hook", narration="Hi."), Scene(narration="Hi.")
# A red square above the middle of a blue portrait frame.
UPRIGHT = "color=blue:360x640:d=1,drawbox=130:130:100:100:red:fill"
GREEN, BLACK = (40, 170, 70), Colour(0, 0, 0)


def shown(tmp_path, path, veil=0):
    clip = Clip(id="clip", path=path, info=probe(path))
    options = {"tint": BLACK, "veil": veil, "strict": True, "checkpoint": carry_on}
    with closing(Decoder(clip, start=0, count=2, workdir=tmp_path, **options)) as decoder:
        return np.asarray(to_image(list(decoder.take(2))[-1])).astype(np.int16)


def assert_upright(picture):
    square = (picture[..., 0] > 150) & (picture[..., 1] < 60)
    assert bounds(square) == pytest.approx((390, 390, 690, 690), abs=8)


@pytest.mark.parametrize(
    "shape",
    ["scale=720:640,setsar=1/2", "pad=1136:640:388:0", "pad=360:900:0:130", "scale=181:321"],
)
def test_a_clip_fills_the_frame_unstretched(tmp_path, shape):
    clip = generate(tmp_path / "it's a, 50%d [clip].mkv", f"{UPRIGHT},{shape}", "-c:v", "ffv1")
    assert_upright(shown(tmp_path, clip))


@pytest.mark.parametrize("shape", ["null", "scale=1280:360,setsar=1/2"])
def test_a_rotated_clip_is_upright(tmp_path, shape):
    clip = generate(tmp_path / "phone.mp4", f"{UPRIGHT},transpose=cclock,{shape}")
    # FFmpeg's options for this differ by version, so the track's matrix is set directly.
    content = bytearray(clip.read_bytes())
    at = content.rindex(b"tkhd") + 44
    content[at : at + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    clip.write_bytes(content)
    assert_upright(shown(tmp_path, clip))


@pytest.mark.parametrize(
    ("conversion", "options"),
    [
        ("scale=out_color_matrix=bt709", "-pix_fmt yuv420p -colorspace bt709"),
        ("scale=out_color_matrix=bt601", "-pix_fmt yuv420p -colorspace smpte170m"),
        ("scale=out_color_matrix=bt601", "-pix_fmt yuv420p"),
        (
            "scale=out_color_matrix=bt709:out_range=pc,format=yuv420p",
            "-color_range pc -colorspace bt709",
        ),
        ("scale=out_color_matrix=bt709", "-pix_fmt yuv422p10le -colorspace bt709"),
        ("null", "-c:v png"),
    ],
)
def test_colours_are_converted_to_bt709(tmp_path, conversion, options):
    source = f"color=0x{bytes(GREEN).hex()}:90x160:d=1,format=rgb24"
    clip = generate(tmp_path / "clip.mov", source, "-vf", conversion, *options.split())
    assert shown(tmp_path, clip)[800, 540] == pytest.approx(GREEN, abs=7)


def test_the_veil_mixes_in_the_tint(tmp_path):
    clip = generate(tmp_path / "white.mp4", "color=white:90x160:d=1")
    assert shown(tmp_path, clip, veil=0.4)[800, 540] == pytest.approx((153,) * 3, abs=3)


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_is_tone_mapped(tmp_path, transfer):
    to_hdr = "format=gbrp,zscale=tin=bt709:pin=bt709:min=gbr:rin=pc:npl=203"
    to_hdr += f":t={transfer}:p=bt2020:m=bt2020nc:r=tv,format=yuv420p10le"
    tags = f"-color_trc {transfer} -color_primaries bt2020 -colorspace bt2020nc".split()
    source = f"color=0x{bytes(GREEN).hex()}:90x160:d=1,format=rgb24"
    clip = generate(tmp_path / "hdr.mp4", source, "-vf", to_hdr, *tags)
    assert shown(tmp_path, clip)[800, 540] == pytest.approx(GREEN, abs=14)


@pytest.mark.parametrize(
    ("name", "timing"),
    [("a.mp4", "select='lt(n,6)+not(mod(n,3))'"), ("a.mov", "fps=60"), ("a.m2ts", "null")],
)
def test_a_short_clip_loops_without_freezing(tmp_path, name, timing):
    ramp = f"color=black:90x160:d=0.5:r=30,geq=lum=60+10*N:cb=128:cr=128,{timing}"
    clip = tmp_path / name
    # Its sound outlasts its picture, as in many screen recordings.
    sound = ["-f", "lavfi", "-i", "sine=d=0.9"]
    ffmpeg("-f", "lavfi", "-i", ramp, *sound, "-fps_mode", "vfr", "-c:v", "libx264", clip)
    cut = render(tmp_path, HOOK, footage=Reel(clip), voice=Buzzer(2))
    brightness = luma(cut.video, 8)[:, 220, 60]
    assert len(brightness) == 60
    assert brightness.min() > 25
    assert (np.diff(brightness) < -30).sum() >= 3
    assert min(np.ptp(brightness[at : at + 7]) for at in range(54)) > 3


def test_a_clip_that_comes_back_carries_on(tmp_path):
    clip = generate(tmp_path / "long.mp4", "color=black:90x160:d=3:r=30,geq=30+2*N:128:128")
    cut = render(tmp_path, HOOK, PLAIN, PLAIN, footage=Reel(clip), voice=Buzzer(0.4))
    brightness = luma(cut.video, 8)[12:, 220, 60]
    assert np.diff(brightness).min() >= -1
    assert brightness[-1] - brightness[0] > 30


def test_a_clip_that_changes_size_keeps_its_place(tmp_path):
    parts = [("white", "360x640"), ("gray", "180x320")]
    streams = [
        generate(tmp_path / f"{a}.h264", f"color={a}:{b}:d=0.2:r=25", "-bf", "0") for a, b in parts
    ]
    (tmp_path / "call.h264").write_bytes(b"".join(each.read_bytes() for each in streams))
    ffmpeg("-i", tmp_path / "call.h264", "-c:v", "copy", clip := tmp_path / "call.mp4")
    black = generate(tmp_path / "black.mp4", "color=black:90x160:d=1")
    cut = render(tmp_path, HOOK, PLAIN, PLAIN, footage=Reel(black, clip), voice=Buzzer(0.4))
    brightness = luma(cut.video, 8)[:, 220, 120]
    assert list(brightness > 80) == [False] * 12 + [True] * 12 + [False] * 12
    assert brightness[13] > brightness[21] + 50


def test_a_slow_clip_keeps_its_pace(tmp_path):
    clip = generate(tmp_path / "slow.mp4", "color=black:90x160:d=1:r=12,geq=30+20*N:128:128")
    cut = render(tmp_path, HOOK, footage=Reel(clip), voice=Buzzer(0.5))
    steps = np.diff(luma(cut.video, 8)[:, 220, 60]) > 5
    assert list(np.flatnonzero(steps) + 1) == [3, 5, 8, 10, 13]


@pytest.mark.parametrize("damage", ["hole", "end"])
def test_damage_found_while_drawing_leaves_the_clip_out(tmp_path, damage):
    good = generate(tmp_path / "good.mp4", "color=black:90x160:d=1")
    holed = generate(tmp_path / "holed.mp4", "testsrc2=180x320:d=9", "-movflags", "faststart")
    content = bytearray(holed.read_bytes())
    if damage == "hole":
        at = content.index(b"mdat") + 2000
        content[at : at + 6000] = bytes(6000)
    else:
        del content[-len(content) // 4 :]
    holed.write_bytes(content)
    cut = render(tmp_path, HOOK, facts=promo(holed, good), voice=Buzzer(0.7))
    assert cut.clips == (str(good),)
    assert "holed.mp4: damaged" in cut.warnings[0]
    assert luma(cut.video, 8)[:, 220].max() < 30


def test_grainy_footage_is_brought_down_to_the_bit_rate(tmp_path):
    clip = generate(tmp_path / "grain.mp4", "color=gray:270x480:d=0.5,noise=alls=70:allf=t")
    cut = render(tmp_path, HOOK, footage=Reel(clip), voice=Buzzer(2))
    sizes = [int(packet["size"]) for packet in packets(cut.video)]
    assert sum(sizes[:5]) * 6 * 8 > 2 * MAX_BITS_PER_SECOND
    assert sum(sizes[30:]) * 8 < 1.2 * MAX_BITS_PER_SECOND
    assert not ffmpeg("-v", "error", "-i", cut.video, "-f", "null", "-").stderr


def test_a_tall_picture_keeps_clear_of_the_headline(tmp_path):
    Image.new("RGB", (750, 1600), "white").save(file := tmp_path / "screen.png")
    *_, last = still_frames(file, count=TRAVEL, tint=BLACK, veil=0, headed=True)
    assert bounds(last[:1920] > 230)[1] == pytest.approx(PICTURE_TOP, abs=2)


@pytest.mark.parametrize("size", [(1600, 500), (500, 1600)])
def test_a_still_is_whole_upright_and_moving(tmp_path, size):
    picture = Image.new("RGB", size, GREEN)
    picture.paste((230, 0, 0), (0, 0, size[0] // 10, size[1] // 10))
    exif = Image.Exif()
    exif[0x0112] = 6
    path = tmp_path / "it's 100%d.jpg"
    picture.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    drift = list(still_frames(path, count=18, tint=BLACK, veil=0.1, headed=True))
    tops = []
    for frame in (np.asarray(to_image(drift[at])).astype(np.int16) for at in (0, 17)):
        left, top, right, bottom = bounds(near(frame, (36, 153, 63), 8))
        assert (right - left) / (bottom - top) == pytest.approx(size[0] / size[1], rel=0.02)
        corner = bounds(near(frame, (207, 0, 0)))
        assert corner[:2] == pytest.approx((left, top), abs=4)
        assert corner[2] - left == pytest.approx((right - left) / 10, abs=4)
        tops.append(top)
    assert tops[0] - tops[1] == pytest.approx(17, abs=2)
