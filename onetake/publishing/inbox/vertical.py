"""Fits a video into 1080×1920: all of the picture, over a dim, blurred copy of itself."""

from datetime import timedelta
from pathlib import Path

from onetake.media.colour import H264_BT709, scale_to_bt709
from onetake.media.probe import MediaInfo, Picture, reading
from onetake.media.process import Checkpoint, FFmpegFailed, run
from onetake.model.errors import InputError
from onetake.model.video import FPS, HEIGHT, WIDTH

_MAX_FPS = 60
# `dar` is the shape as shown, after rotation and with pixels of any width.
_FIT = (
    f"scale=w='clip(2*round({HEIGHT}*dar/2),2,{WIDTH})':h='clip(2*round({WIDTH}/dar/2),2,{HEIGHT})'"
)
_BACKDROP = (
    f"scale={WIDTH // 20}:{HEIGHT // 20}:force_original_aspect_ratio=increase:force_divisible_by=2,"
    f"crop={WIDTH // 20}:{HEIGHT // 20},gblur=sigma=4,"
    "lutyuv=y=16+(val-16)*0.35:u=128+(val-128)*0.35:v=128+(val-128)*0.35,"
    f"scale={WIDTH}:{HEIGHT}:flags=bilinear,setsar=1"
)
_H264 = f"{H264_BT709} -crf 19 -maxrate 20M -bufsize 40M"


def make_vertical(video: Path, info: MediaInfo, folder: Path, checkpoint: Checkpoint) -> Path:
    """Returns the video itself if it needs no conversion, else a copy in `folder`."""
    assert info.picture
    if _already_vertical(video, info.picture):
        return video
    converted = folder / "vertical.mp4"
    arguments = ["ffmpeg", *reading(video)]
    arguments += ["-filter_complex", _graph(info.picture), *_H264.split(), "-map", "0:a:0?"]
    if info.sound and info.sound.codec == "aac":
        arguments += ["-c:a", "copy"]
    else:
        arguments += ["-c:a", "aac", "-b:a", "192k", "-ar", "48000"]
    arguments += ["-map_metadata", "-1", "-movflags", "+faststart", f"file:{converted}"]
    try:
        run(arguments, timeout=timedelta(hours=24), checkpoint=checkpoint)
    except FFmpegFailed:
        raise InputError(f"{video}: it could not be made vertical. Export it as MP4.") from None
    return converted


def _already_vertical(video: Path, picture: Picture) -> bool:
    return (
        (picture.width, picture.height, picture.pixel_aspect) == (WIDTH, HEIGHT, 1)
        and (picture.codec, picture.pixel_format) == ("h264", "yuv420p")
        and picture.colour_space in ("bt709", "")
        and not picture.interlaced
        # Phones store the picture sideways with a rotation tag, which some platforms ignore.
        and not picture.rotated
        and video.suffix.lower() == ".mp4"
    )


def _graph(picture: Picture) -> str:
    steps = ["bwdif=mode=send_frame"] if picture.interlaced else []
    # A screen recorder's stated rate may be absent, or be its time base, such as 1000.
    steps.append(f"fps={min(picture.fps, _MAX_FPS) if 1 <= picture.fps <= 240 else FPS}")
    steps.append(scale_to_bt709(picture, _FIT))
    return (
        f"[0:V:0]{','.join(steps)},format=yuv420p,setsar=1,split[picture][copy];"
        f"[copy]{_BACKDROP}[backdrop];[backdrop][picture]overlay=(W-w)/2:(H-h)/2"
    )
