"""The FFmpeg graph that makes the video and its thumbnail."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import ffmpeg

from onetake.media.files import MEGABYTE
from onetake.media.process import Checkpoint, FFmpegFailed, run
from onetake.model.errors import PermanentError
from onetake.model.video import FPS
from onetake.studio.backdrop import Backdrop, Texture
from onetake.studio.graphics.overlays import LOGO
from onetake.studio.graphics.typeface import default_font
from onetake.studio.mix import SAMPLE_RATE, Stream

# Relative to the working folder, so that no path has to survive a filter's syntax.
VIDEO, THUMBNAIL = "video.mp4", "thumbnail.jpg"
GRAPHICS, POSTER, LOGO_FILE = "graphics.ass", "poster.ass", "logo.png"
_FONTS = "fonts"

MAX_BITS_PER_SECOND = 10_000_000
_REEL_MEMORY = 600 * MEGABYTE
_CORES = min(os.cpu_count() or 1, 6)
"""Each thread holds frames, so more would trade the memory limit for little speed."""

# The platforms encode every upload again, so bits are spent to save time.
_PICTURE = {
    "c:v": "libx264",
    "preset": "ultrafast",
    "profile:v": "high",
    "level:v": "4.1",
    "x264-params": f"8x8dct=1:cabac=1:deblock=0,0:keyint={2 * FPS}:open-gop=0:stitchable=1",
    "threads:v": _CORES * 3 // 2,
    "r": FPS,
}
_CAPPED = {"crf": 19, "maxrate": "9M", "bufsize": "4M"}
_RATES: dict[Texture, list[Mapping[str, object]]] = {
    "dither": [{"qp": 16, "i_qfactor": 0.35}, _CAPPED],
    "soft": [{"qp": 22}, _CAPPED],
    "sharp": [_CAPPED],
}
"""The first that keeps to the bit rate is used. A fixed quantiser is a quarter less work than rate
control, which analyses every frame before encoding it."""
_SOUND = {"c:a": "aac", "aac_coder": "fast", "b:a": "192k", "ar": SAMPLE_RATE}
_CONTAINER = {"movflags": "+faststart", "map_metadata": -1, "map_chapters": -1}


@dataclass(frozen=True)
class Encoder:
    workdir: Path
    checkpoint: Checkpoint
    logo: bool

    def encode(self, backdrops: Sequence[Backdrop], sound: Stream) -> None:
        """FFmpeg keeps every input's decoder open to the end, so many or large clips are encoded
        as several reels, which are joined without encoding again.
        """
        # libass draws nothing, not even shapes, on a system where it finds no font.
        (self.workdir / _FONTS).mkdir(exist_ok=True)
        shutil.copyfile(default_font(), self.workdir / _FONTS / "default.ttf")
        reels = _reels(backdrops)
        if len(reels) == 1:
            self._encode_reel(reels[0], VIDEO, sound)
            return
        names = [f"reel-{index}.mp4" for index in range(len(reels))]
        playlist = ""
        for reel, name in zip(reels, names, strict=True):
            self._encode_reel(reel, name)
            playlist += f"file {name}\nduration {_seconds(reel):.6f}\n"
        (self.workdir / "reels.txt").write_text(playlist)
        picture = ffmpeg.input("reels.txt", format="concat").video
        self._run(ffmpeg.output(picture, sound, VIDEO, vcodec="copy", **_SOUND, **_CONTAINER))

    def _encode_reel(self, reel: Sequence[Backdrop], name: str, *sound: Stream) -> None:
        first = reel[0].frames.start
        backdrop = ffmpeg.concat(*(each.stream for each in reel)).filter("settb", f"1/{FPS}")
        backdrop = self._with_logo(backdrop.filter("setpts", f"N+{first}"))
        others = []
        if first == 0:
            copies = backdrop.split()
            backdrop, others = copies[0], [_thumbnail(copies[1])]
        picture = _painted(backdrop, GRAPHICS).filter("setpts", "N").filter("fps", FPS)
        sharp = any(each.texture == "sharp" for each in reel)
        for rate in _RATES["sharp" if sharp else reel[0].texture]:
            settings = {**_PICTURE, **rate, **_CONTAINER, **(_SOUND if sound else {})}
            self._run(ffmpeg.output(picture, *sound, name, **settings), *others)
            if (self.workdir / name).stat().st_size * 8 <= MAX_BITS_PER_SECOND * _seconds(reel):
                break

    def _with_logo(self, picture: Stream) -> Stream:
        if not self.logo:
            return picture
        logo = ffmpeg.input(LOGO_FILE).filter("scale", out_color_matrix="bt709", out_range="tv")
        return picture.overlay(
            logo.filter("format", "yuva420p"), x=f"{LOGO.right}-w", y=f"{LOGO.centre[1]}-h/2"
        )

    def _run(self, *outputs: Stream) -> None:
        program = ["ffmpeg", "-v", "error", "-y", "-filter_complex_threads", str(_CORES)]
        command = ffmpeg.merge_outputs(*outputs).compile(program)
        try:
            run(command, timeout=timedelta(hours=1), checkpoint=self.checkpoint, cwd=self.workdir)
        except FFmpegFailed as error:
            if missing := re.search(r"(?:No such filter:|Unknown encoder) ('\w+')", str(error)):
                raise PermanentError(
                    f"This FFmpeg lacks {missing[1]}. Install a build with libx264, libass and "
                    "libzimg, such as Debian's."
                ) from None
            raise


def _painted(backdrop: Stream, drawing: str) -> Stream:
    # Versions of FFmpeg paint with BT.601, the video's matrix or the drawing's. All three are made
    # to say BT.601 here, and the canvas picks its colours to suit.
    return (
        backdrop.filter("setparams", colorspace="smpte170m")
        .filter("ass", filename=drawing, fontsdir=_FONTS)
        .filter("setparams", colorspace="bt709")
    )


def _thumbnail(backdrop: Stream) -> Stream:
    # JPEG is BT.601 at full range. Older FFmpeg changes the matrix only by way of RGB.
    return (
        _painted(backdrop.filter("trim", end_frame=1), POSTER)
        .filter("scale", in_color_matrix="bt709", flags="accurate_rnd+full_chroma_int")
        .filter("format", "rgb24")
        .filter("scale", out_color_matrix="bt601", out_range="pc")
        .output(THUMBNAIL, pix_fmt="yuvj420p", update=1, **{"q:v": 3})
    )


def _reels(backdrops: Sequence[Backdrop]) -> list[list[Backdrop]]:
    reels: list[list[Backdrop]] = []
    for backdrop in backdrops:
        reel = [*reels[-1], backdrop] if reels else []
        alike = len({each.texture == "dither" for each in reel}) == 1
        if alike and sum(each.memory for each in reel) <= _REEL_MEMORY:
            reels[-1].append(backdrop)
        else:
            reels.append([backdrop])
    return reels


def _seconds(reel: Sequence[Backdrop]) -> float:
    return (reel[-1].frames.stop - reel[0].frames.start) / FPS
