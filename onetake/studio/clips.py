"""A clip's frames, decoded by FFmpeg to lie behind a scene."""

import uuid
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from datetime import timedelta
from pathlib import Path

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
_SMALL_PIXELS = 1280 * 720
"""One thread decodes such a clip faster than it can be encoded."""
_RAW_OUTPUT = {"format": "rawvideo", "threads": 1, "avioflags": "direct"}
"""Each frame is written whole, and not copied through a small buffer."""
_FFMPEG = ["ffmpeg", "-v", "error", "-nostdin"]
_TIMEOUT = timedelta(hours=1)


class DamagedClip(InputError):
    def __init__(self, clip: Clip) -> None:
        super().__init__(f"{clip.path}: damaged or cut short. Remove or replace it.")


class Decoder:
    """Starts at once, from frame `start` of the clip, and goes on until it is closed.

    A clip shorter than `count` frames is looped. If `strict`, any error that FFmpeg reports raises
    DamagedClip.
    """

    def __init__(
        self,
        clip: Clip,
        *,
        start: int,
        count: int,
        tint: Colour,
        veil: float,
        strict: bool,
        workdir: Path,
        checkpoint: Checkpoint,
    ) -> None:
        picture, path = clip.info.picture, f"file:{clip.path.absolute()}"
        assert picture
        self.clip, self.veil, self.pixels = clip, veil, picture.width * picture.height
        self.position = self._start = start
        """The frame at which the next `take` begins."""
        self._strict = strict
        # A slow clip's frames are repeated here, which is cheaper than being sent them again.
        self._fps = round(picture.fps, 3) if picture.steady and 1 <= picture.fps < FPS else FPS
        self._read = 0
        self._frame, self._spare = np.empty(nv12.SHAPE, np.uint8), np.empty(nv12.SHAPE, np.uint8)

        is_short = clip.info.seconds < count / FPS
        threads = 1 if self.pixels <= _SMALL_PIXELS else max(2, CORES // 2)
        options: dict[str, object] = {"format_whitelist": SAFE_FORMATS, "threads": threads}
        if clip.info.container not in _POOR_SEEKERS:
            options |= {"stream_loop": -1} | ({"ss": f"{start / FPS:.3f}"} if start else {})
        elif is_short:
            path = self._lossless_copy(path, workdir, checkpoint)
            options |= {"stream_loop": -1}
        source = ffmpeg.input(path, reinit_filter=0, **options)["V:0"]
        output = _filtered(source, picture, self._fps, tint, veil).output("-", **_RAW_OUTPUT)
        if strict and not start and not is_short:
            # Its end is read too, to find a file that was cut short.
            end = ffmpeg.input(path, format_whitelist=SAFE_FORMATS, sseof=-0.5)["V:0"]
            output = ffmpeg.merge_outputs(output, end.output("-", codec="copy", format="null"))
        command = output.compile([*_FFMPEG, "-filter_complex_threads", str(max(1, CORES // 2))])
        self._process = Process(command, timeout=_TIMEOUT, checkpoint=checkpoint)

    def take(self, count: int) -> Iterator[nv12.Frame]:
        """The next frames. An array is repeated for as long as the picture stays the same."""
        first = self.position - self._start
        self.position += count
        return self._frames(range(first, first + count))

    def close(self) -> None:
        self._process.close()

    def _frames(self, numbers: range) -> Iterator[nv12.Frame]:
        for number in numbers:
            if self._read <= number * self._fps / FPS:
                self._read += 1
                self._frame, self._spare = self._spare, self._frame
                if self._process.read_into(self._frame.data) < self._frame.size:
                    with suppress(FFmpegFailed) if self._strict else nullcontext():
                        self._process.finish()
                    raise DamagedClip(self.clip)
            yield self._frame
        if self._strict and self._process.has_logged:
            raise DamagedClip(self.clip)

    def _lossless_copy(self, path: str, workdir: Path, checkpoint: Checkpoint) -> str:
        copy = f"file:{workdir / f'loop-{uuid.uuid4().hex}.mkv'}"
        source = ffmpeg.input(path, format_whitelist=SAFE_FORMATS, t=self.clip.info.seconds + 2)
        command = source["V:0"].output(copy, vcodec="ffv1").compile(_FFMPEG)
        with suppress(FFmpegFailed):
            if not (run(command, timeout=_TIMEOUT, checkpoint=checkpoint).log and self._strict):
                return copy
        raise DamagedClip(self.clip)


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
