"""What a media file holds, according to FFprobe."""

import json
from datetime import timedelta
from pathlib import Path
from typing import Any

from onetake.media.process import FFmpegFailed, run
from onetake.model.errors import InputError
from onetake.model.value import Value

# Playlist formats such as HLS and concat are left out: they make FFmpeg open other files and URLs.
SAFE_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,gif,mp3,wav,flac,aac,aiff,"
    "image2,png_pipe,jpeg_pipe,webp_pipe,bmp_pipe"
)


class Picture(Value):
    codec: str
    profile: str
    width: int
    height: int
    """Both as shown, after any rotation."""
    rotated: bool = False
    """It is stored with a tag that says how to turn it."""
    fps: float
    steady: bool = False
    """Whether its frames are evenly spaced."""
    pixel_format: str
    pixel_aspect: float
    interlaced: bool
    colour_space: str
    colour_transfer: str
    colour_primaries: str


class Sound(Value):
    codec: str
    profile: str
    channels: int
    sample_rate: int


class MediaInfo(Value):
    container: str
    seconds: float
    picture: Picture | None
    sound: Sound | None


def reading(path: Path) -> list[str]:
    """The arguments with which FFmpeg or FFprobe reads a user's file, and nothing else."""
    return ["-v", "error", "-format_whitelist", SAFE_FORMATS, "-i", f"file:{path}"]


def probe(path: Path) -> MediaInfo:
    """Raises InputError for a file that is missing or not media."""
    arguments = ["ffprobe", *reading(path), "-of", "json", "-show_format", "-show_streams"]
    try:
        report = json.loads(run(arguments, timeout=timedelta(minutes=1)).stdout)
    except FFmpegFailed as error:
        cause = str(error).rpartition(": ")[2]
        raise InputError(f"{path}: not a readable media file ({cause}).") from None
    streams = [each for each in report["streams"] if not each["disposition"]["attached_pic"]]
    pictures = (_picture(each) for each in streams if each.get("codec_type") == "video")
    sounds = (_sound(each) for each in streams if each.get("codec_type") == "audio")
    return MediaInfo(
        container=report["format"]["format_name"],
        seconds=float(report["format"].get("duration", 0)),
        picture=next(pictures, None),
        sound=next(sounds, None),
    )


def _picture(stream: dict[str, Any]) -> Picture:
    width, height = stream.get("width", 0), stream.get("height", 0)
    turns = [side["rotation"] for side in stream.get("side_data_list", ()) if "rotation" in side]
    if any(abs(turn) % 180 == 90 for turn in turns):
        width, height = height, width
    return Picture(
        codec=stream.get("codec_name", ""),
        profile=stream.get("profile", ""),
        width=width,
        height=height,
        rotated=bool(turns),
        fps=_ratio(stream.get("avg_frame_rate", "0/0"), "/"),
        steady=stream.get("avg_frame_rate") == stream.get("r_frame_rate"),
        pixel_format=stream.get("pix_fmt", ""),
        pixel_aspect=_ratio(stream.get("sample_aspect_ratio", "1:1"), ":") or 1,
        interlaced=stream.get("field_order", "unknown") not in ("progressive", "unknown"),
        colour_space=stream.get("color_space", ""),
        colour_transfer=stream.get("color_transfer", ""),
        colour_primaries=stream.get("color_primaries", ""),
    )


def _sound(stream: dict[str, Any]) -> Sound:
    return Sound(
        codec=stream.get("codec_name", ""),
        profile=stream.get("profile", ""),
        channels=stream.get("channels", 0),
        sample_rate=stream.get("sample_rate", 0),
    )


def _ratio(text: str, separator: str) -> float:
    above, below = map(int, text.split(separator))
    return above / below if below else 0
