"""A clip's frames, decoded by FFmpeg to lie behind a scene."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Self

import ffmpeg
import numpy as np

from onetake.media.colour import is_hdr, tone_mapping
from onetake.media.probe import SAFE_FORMATS, Picture
from onetake.media.process import Checkpoint, FFmpegFailed, Process, run
from onetake.model.errors import InputError
from onetake.model.video import FPS, HEIGHT, WIDTH
from onetake.studio.drawing import nv12
from onetake.studio.drawing.paint import Colour
from onetake.studio.encode import CORES
from onetake.studio.footage.interface import Clip
from onetake.studio.mix import Stream

_POOR_SEEKERS = ("avi", "mpeg", "mpegts")
"""Looping these freezes the picture or hangs FFmpeg, so a lossless copy is looped instead."""
_MATRICES = {"bt709": "bt709", "bt470bg": "bt601", "smpte170m": "bt601", "bt2020nc": "bt2020"}
_TIMEOUT = timedelta(hours=1)


class DamagedClip(InputError):
    def __init__(self, clip: Clip) -> None:
        super().__init__(f"{clip.path}: damaged or cut short. Remove or replace it.")


class ClipFrames:
    """Starts to decode at once. Leaving `with` stops it.

    Iterating yields one array for each of the scene's frames: the same one while the picture
    stays the same. If `strict`, it raises DamagedClip for any error that FFmpeg reports.
    """

    def __init__(
        self,
        clip: Clip,
        *,
        start: float,
        count: int,
        tint: Colour,
        veil: float,
        strict: bool,
        workdir: Path,
        checkpoint: Checkpoint,
    ) -> None:
        picture = clip.info.picture
        assert picture
        self._clip, self._count, self._strict = clip, count, strict
        self._path = f"file:{clip.path.absolute()}"
        # A slow clip's frames are repeated here, which is cheaper than being sent them again.
        self._fps = round(picture.fps, 3) if picture.steady and 1 <= picture.fps < FPS else FPS
        source = self._source(start, workdir, checkpoint)
        output = _filtered(source, picture, self._fps, tint, veil).output(
            "pipe:1", format="rawvideo", vframes=self._frames_before(count)
        )
        if strict and not start and clip.info.seconds > count / FPS:
            # Its end is read too, to find a file that was cut short.
            end = ffmpeg.input(self._path, format_whitelist=SAFE_FORMATS, sseof=-0.5)["V:0"]
            output = ffmpeg.merge_outputs(output, end.output("-", codec="copy", format="null"))
        threads = ["-filter_complex_threads", str(max(1, CORES // 2))]
        command = output.compile(["ffmpeg", "-v", "error", "-nostdin", *threads])
        self._process = Process(command, timeout=_TIMEOUT, checkpoint=checkpoint)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._process.__exit__()

    def __iter__(self) -> Iterator[nv12.Frame]:
        frame, spare = np.empty(nv12.SHAPE, np.uint8), np.empty(nv12.SHAPE, np.uint8)
        for number in range(self._count):
            if self._frames_before(number + 1) > self._frames_before(number):
                frame, spare = spare, frame
                if self._process.read_into(frame.data) < frame.size:
                    self._finish()
                    raise DamagedClip(self._clip)
            yield frame
        self._finish()

    def _frames_before(self, number: int) -> int:
        """How many of the clip's frames are needed for that many of the video's."""
        return int((number - 1) * self._fps / FPS) + 1 if number else 0

    def _finish(self) -> None:
        try:
            complained = bool(self._process.finish().log)
        except FFmpegFailed:
            if not self._strict:
                raise
            complained = True
        if complained and self._strict:
            raise DamagedClip(self._clip)

    def _source(self, start: float, workdir: Path, checkpoint: Checkpoint) -> Stream:
        info, path, seconds = self._clip.info, self._path, self._count / FPS
        options = {"format_whitelist": SAFE_FORMATS, "t": int(seconds) + 2, "threads": 2}
        if info.container not in _POOR_SEEKERS:
            options |= {"stream_loop": -1} | ({"ss": f"{start:.3f}"} if start else {})
        elif info.seconds < seconds:
            copy = f"file:{workdir / f'loop-{id(self)}.mkv'}"
            command = ffmpeg.input(path, **options)["V:0"].output(copy, vcodec="ffv1")
            arguments = command.compile(["ffmpeg", "-v", "error", "-y"])
            try:
                log = run(arguments, timeout=_TIMEOUT, checkpoint=checkpoint).log
            except FFmpegFailed:
                raise DamagedClip(self._clip) from None
            if log and self._strict:
                raise DamagedClip(self._clip)
            path, options = copy, options | {"stream_loop": -1}
        return ffmpeg.input(path, reinit_filter=0, **options)["V:0"]


def _filtered(stream: Stream, picture: Picture, fps: float, tint: Colour, veil: float) -> Stream:
    """Every step runs where there are fewest pixels and frames to work on."""
    # This scaling costs nothing unless the size changes part-way, as in a recorded call. FFmpeg
    # would otherwise restart the whole graph there, which `reinit_filter` turns off.
    stream = stream.filter("scale", picture.width, picture.height).filter("setpts", "PTS-STARTPTS")
    if picture.interlaced:
        stream = stream.filter("yadif")
    shape = WIDTH / HEIGHT
    stream = stream.filter("fps", fps)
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
    levels = [f"val*{1 - veil:.2f}+{level * veil + 0.5:.2f}" for level in tint.yuv]
    return (
        stream.filter("format", "yuv420p")
        .filter("lutyuv", **dict(zip("yuv", levels, strict=True)))
        .filter("scale", WIDTH, HEIGHT, flags="bicubic")
        # Scaling straight into NV12 is slower than doing it in two steps.
        .filter("format", "yuv420p")
        .filter("scale")
        .filter("format", "nv12")
        .filter("tpad", stop=-1, stop_mode="clone")
    )
