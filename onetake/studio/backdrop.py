"""What lies behind the graphics: footage, stills or the generated background."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Literal, NamedTuple

import ffmpeg

from onetake.media.colour import is_hdr, tone_mapping
from onetake.media.files import MEGABYTE
from onetake.media.probe import SAFE_FORMATS, Picture
from onetake.media.process import Checkpoint, run
from onetake.model.facts import Facts
from onetake.model.video import FPS, HEIGHT, WIDTH
from onetake.studio import artwork
from onetake.studio.footage.interface import Clip
from onetake.studio.graphics.scenes import has_figures
from onetake.studio.mix import Stream
from onetake.studio.palette import Colour, Palette
from onetake.studio.storyboard import TimedScene

_BACKGROUND = "background.yuv"
_POOR_SEEKERS = ("avi", "mpeg", "mpegts")
"""Looping these freezes the picture or hangs FFmpeg, so a lossless copy is looped instead."""
_MATRICES = {"bt709": "bt709", "bt470bg": "bt601", "smpte170m": "bt601", "bt2020nc": "bt2020"}
_BT709 = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "range": "tv"}
_FILTER_MEMORY = 40 * MEGABYTE
_FRAMES_IN_A_DECODER = 16


Texture = Literal["dither", "soft", "sharp"]
"""What the encoder has to keep: a gradient's dither, enlarged footage, or full detail."""


class Backdrop(NamedTuple):
    stream: Stream
    frames: range
    memory: int
    """Roughly what FFmpeg holds for it, in bytes."""
    texture: Texture


def backdrops(
    timed_scenes: Sequence[TimedScene],
    facts: Facts | None,
    palette: Palette,
    workdir: Path,
    checkpoint: Checkpoint,
) -> list[Backdrop]:
    """One for each timed. They read files in `workdir`."""
    if any(timed.clip is None for timed in timed_scenes):
        artwork.write_background(palette, workdir / _BACKGROUND)
    played: dict[str, float] = defaultdict(float)
    found = []
    for timed in timed_scenes:
        clip, frames, veil = timed.clip, timed.frames, _veil(timed, facts)
        memory = _FILTER_MEMORY
        texture: Texture = "dither"
        if clip is None:
            stream = _generated(frames)
        elif clip.still:
            name = f"still-{frames.start}.bmp"
            headed = bool(timed.scene.headline)
            artwork.write_still(clip.path, palette.background, workdir / name, headed=headed)
            stream = _still(name, len(frames), palette.background, veil)
            memory, texture = 2 * memory, "sharp"
        else:
            picture, seconds = clip.info.picture, len(frames) / FPS
            assert picture
            # A clip that comes back carries on, if enough of it is left.
            start = played[clip.id] if played[clip.id] + seconds < clip.info.seconds else 0
            played[clip.id] = start + seconds
            source = _source(clip, start, frames, workdir, checkpoint)
            stream = _footage(source, picture, palette.background, veil)
            depth = 1.5 if picture.pixel_format in ("yuv420p", "yuvj420p") else 4
            memory += round(picture.width * picture.height * depth * _FRAMES_IN_A_DECODER)
            texture = "sharp" if picture.height > HEIGHT / 2 else "soft"
        stream = stream.filter("trim", end_frame=len(frames)).filter("setsar", 1)
        found.append(Backdrop(stream.filter("setparams", **_BT709), frames, memory, texture))
    return found


def _source(
    clip: Clip, start: float, frames: range, workdir: Path, checkpoint: Checkpoint
) -> Stream:
    path = f"file:{clip.path.absolute()}"
    options = {"format_whitelist": SAFE_FORMATS, "t": _limit(frames), "threads": 2}
    if clip.info.container not in _POOR_SEEKERS:
        options |= {"stream_loop": -1} | ({"ss": f"{start:.3f}"} if start else {})
    elif clip.info.seconds < len(frames) / FPS:
        copy = f"loop-{frames.start}.mkv"
        command = ffmpeg.input(path, **options)["V:0"].output(copy, vcodec="ffv1").compile()
        run([*command, "-y"], timeout=timedelta(minutes=10), checkpoint=checkpoint, cwd=workdir)
        path, options = copy, options | {"stream_loop": -1}
    return ffmpeg.input(path, reinit_filter=0, **options)["V:0"]


def _limit(frames: range) -> str:
    """Seconds to read. It differs for each timed, or ffmpeg-python would merge their inputs."""
    return f"{len(frames) // FPS + 2}.{frames.start:05}"


def _veil(timed: TimedScene, facts: Facts | None) -> float:
    """How much of the brand's background covers the footage, so that text reads on any clip."""
    scene = timed.scene
    if has_figures(scene, facts):
        return 0.66 if scene.kind == "number" else 0.84
    if timed.clip and timed.clip.still and not scene.figure:
        return 0.1
    if scene.headline or scene.figure or scene.kind == "closing" or timed.frames.start == 0:
        return 0.42
    return 0.18


def _veiled(stream: Stream, colour: Colour, share: float) -> Stream:
    levels = [f"val*{1 - share:.2f}+{level * share + 0.5:.2f}" for level in colour.yuv]
    return stream.filter("lutyuv", **dict(zip("yuv", levels, strict=True)))


def _held(stream: Stream, frames: int) -> Stream:
    return (
        stream.filter("loop", loop=frames, size=1)
        .filter("setpts", f"N/{FPS}/TB")
        .filter("fps", FPS)
    )


def _generated(frames: range) -> Stream:
    sheet = ffmpeg.input(
        _BACKGROUND,
        format="rawvideo",
        pixel_format="yuv420p",
        video_size=(WIDTH, HEIGHT),
        framerate=FPS,
        t=_limit(frames),
    )
    return _held(sheet, len(frames))


def _still(name: str, frames: int, background: Colour, veil: float) -> Stream:
    rows = artwork.STILL_OVERSAMPLING
    sheet = (
        ffmpeg.input(name, framerate=FPS)
        .filter("scale", "iw", f"ih*{rows}", out_color_matrix="bt709", out_range="tv")
        .filter("format", "yuv420p")
    )
    return (
        _held(_veiled(sheet, background, veil), frames)
        .filter("crop", WIDTH, HEIGHT * rows, 0, f"(ih-oh)*n/{frames}", exact=1)
        .filter("scale", WIDTH, HEIGHT, flags="area")
    )


def _footage(stream: Stream, picture: Picture, background: Colour, veil: float) -> Stream:
    """Every step runs where there are fewest pixels and frames to work on."""
    # This scaling costs nothing unless the size changes part-way, as in a recorded call. FFmpeg's
    # own answer, which `reinit_filter` turns off, is to restart the whole graph.
    stream = stream.filter("scale", picture.width, picture.height).filter("setpts", "PTS-STARTPTS")
    if picture.interlaced:
        stream = stream.filter("yadif")
    if picture.fps > FPS:
        stream = stream.filter("fps", FPS)
    shape = WIDTH / HEIGHT
    stream = stream.filter("crop", f"min(iw,ih*{shape}/sar)", f"min(ih,iw*sar/{shape})")
    size = f"min(iw,{WIDTH})", f"min(ih,{HEIGHT})"
    if is_hdr(picture):
        stream = stream.filter("scale", *size)
        for name, options in tone_mapping(picture):
            stream = stream.filter(name, **options)
    else:
        # Players take untagged video for BT.709 if it is HD, and for BT.601 if not.
        usual = "bt709" if max(picture.width, picture.height) >= 1280 else "bt601"
        matrix = _MATRICES.get(picture.colour_space, usual)
        stream = stream.filter(
            "scale", *size, in_color_matrix=matrix, out_color_matrix="bt709", out_range="tv"
        )
    return (
        _veiled(stream.filter("format", "yuv420p"), background, veil)
        .filter("scale", WIDTH, HEIGHT, flags="bicubic")
        .filter("fps", FPS)
        .filter("tpad", stop=-1, stop_mode="clone")
    )
