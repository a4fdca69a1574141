"""The one FFmpeg graph that makes the video and its thumbnail."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

import ffmpeg

from onetake.media.process import Checkpoint, run
from onetake.model.video import FPS
from onetake.studio.graphics.furniture import LOGO
from onetake.studio.mix import SAMPLE_RATE, Stream

VIDEO, THUMBNAIL, GRAPHICS, LOGO_FILE = "video.mp4", "thumbnail.jpg", "graphics.ass", "logo.png"

# The platforms encode every upload again, so bits are spent to save time.
PICTURE_SETTINGS = {
    "c:v": "libx264",
    "preset": "ultrafast",
    "profile:v": "high",
    "crf": 21,
    "maxrate": "9M",
    "bufsize": "9M",
    "g": 2 * FPS,
    "x264-params": "8x8dct=1:cabac=1:deblock=0,0:open-gop=0",
    "pix_fmt": "yuv420p",
    "r": FPS,
}
_SOUND_SETTINGS = {"c:a": "aac", "aac_coder": "fast", "b:a": "192k", "ar": SAMPLE_RATE}
_BT709 = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709", "range": "tv"}


def encode(
    backdrops: Sequence[Stream], sound: Stream, *, logo: bool, workdir: Path, checkpoint: Checkpoint
) -> None:
    """Files are named relative to `workdir`, so that no path has to survive a filter's syntax."""
    picture = (
        ffmpeg.concat(*(each.filter("setparams", **_BT709) for each in backdrops))
        .filter("settb", f"1/{FPS}")
        .filter("setpts", "N")
        .filter("ass", GRAPHICS)
    )
    if logo:
        mark = ffmpeg.input(LOGO_FILE).filter("scale", out_color_matrix="bt709", out_range="tv")
        picture = picture.overlay(
            mark.filter("format", "yuva420p"), x=f"{LOGO.right}-w", y=f"{LOGO.centre[1]}-h/2"
        )
    copies = picture.split()
    video = ffmpeg.output(
        copies[0],
        sound,
        VIDEO,
        movflags="+faststart",
        map_metadata=-1,
        map_chapters=-1,
        **PICTURE_SETTINGS,
        **_SOUND_SETTINGS,
    )
    thumbnail = (
        copies[1]
        .filter("trim", end_frame=1)
        .filter("scale", in_color_matrix="bt709")
        .filter("format", "rgb24")
        .filter("scale", out_color_matrix="bt601", out_range="pc")
        .output(THUMBNAIL, pix_fmt="yuvj420p", update=1, **{"q:v": 3})
    )
    command = ffmpeg.merge_outputs(video, thumbnail).compile(["ffmpeg", "-v", "error", "-y"])
    run(command, timeout=timedelta(hours=1), checkpoint=checkpoint, cwd=workdir)
