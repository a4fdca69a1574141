"""Which videos X takes, and converting the others."""

from datetime import timedelta
from pathlib import Path

from onetake.media.colour import H264_BT709, is_hdr, scale_to_bt709
from onetake.media.probe import SAFE_FORMATS, MediaInfo, Picture, Sound, probe
from onetake.media.process import Checkpoint, FFmpegFailed, run
from onetake.model.errors import InputError
from onetake.model.publishing import Refused

_MIN_SECONDS, _MAX_SECONDS = 0.5, 140
_PADDING_SECONDS = 0.1
"""Audio encoders leave a video of exactly 140 seconds a little longer. Cutting it loses nothing."""
_MAX_BYTES = 512_000_000
_MAX_FPS = 60
_MAX_ASPECT = 3
_MIN_SIDE = 32
_PROFILES = ("High", "Main", "Baseline", "Constrained Baseline")
# At this rate, 140 seconds stay far below the size limit.
_H264 = f"{H264_BT709} -crf 20 -maxrate 12M -bufsize 24M"


def examine(video: Path) -> tuple[MediaInfo, Picture]:
    """Raises Refused for a video that no conversion could mend without losing content."""
    try:
        info = probe(video)
    except InputError:
        raise Refused("video is not a readable media file. Export it again.") from None
    if info.picture is None or not info.picture.width:
        raise Refused("video has no picture, and X takes only videos.")
    if not info.seconds:
        raise Refused("video does not state its length, which X limits. Export it as MP4.")
    if not _MIN_SECONDS <= info.seconds <= _MAX_SECONDS + _PADDING_SECONDS:
        raise Refused(
            f"video lasts {info.seconds:.1f} seconds, and X takes {_MIN_SECONDS} to "
            f"{_MAX_SECONDS}. Publish a cut of that length to X."
        )
    return info, info.picture


def conform(video: Path, folder: Path, *, max_resolution: int, checkpoint: Checkpoint) -> Path:
    """The video itself if X takes it, else a copy in `folder`. A fit stream is not encoded."""
    info, picture = examine(video)
    keep_picture = (
        _takes_picture(picture, max_resolution)
        and video.stat().st_size <= _MAX_BYTES
        and info.seconds <= _MAX_SECONDS
    )
    keep_sound = info.sound is None or _takes_sound(info.sound)
    if keep_picture and keep_sound and _is_mp4(video):
        return video
    converted = folder / "video.mp4"
    arguments = ["ffmpeg", "-v", "error", "-format_whitelist", SAFE_FORMATS, "-i", f"file:{video}"]
    arguments += ["-map", "0:V:0", "-map", "0:a:0?", "-map_metadata", "-1", "-map_chapters", "-1"]
    if keep_picture:
        arguments += ["-c:v", "copy"]
    else:
        arguments += ["-vf", _filters(picture, max_resolution), *_H264.split()]
    if keep_sound:
        arguments += ["-c:a", "copy"]
    else:
        arguments += ["-c:a", "aac", "-b:a", "192k", "-ac", "2", "-ar", "48000"]
    arguments += ["-t", str(_MAX_SECONDS - _PADDING_SECONDS)]
    arguments += ["-movflags", "+faststart", f"file:{converted}"]
    try:
        run(arguments, timeout=timedelta(minutes=30), checkpoint=checkpoint)
    except FFmpegFailed as error:
        raise Refused(f"video could not be converted for X. Export it as MP4. {error}") from None
    return converted


def _is_mp4(video: Path) -> bool:
    # FFprobe gives MP4 and QuickTime one name.
    with video.open("rb") as file:
        header = file.read(12)
    return header[4:8] == b"ftyp" and header[8:] != b"qt  "


def _takes_sound(sound: Sound) -> bool:
    return (sound.codec, sound.profile) == ("aac", "LC") and sound.channels <= 2


def _takes_picture(picture: Picture, max_resolution: int) -> bool:
    size = (picture.width, picture.height)
    return (
        picture.codec == "h264"
        and picture.profile in _PROFILES
        and picture.pixel_format == "yuv420p"
        and not is_hdr(picture)
        and picture.fps <= _MAX_FPS
        and picture.pixel_aspect == 1
        and not picture.interlaced
        and size == _scaled(picture, max_resolution) == _padded(*size)
    )


def _scaled(picture: Picture, max_resolution: int) -> tuple[int, int]:
    width, height = picture.width * picture.pixel_aspect, picture.height
    long_side = max_resolution * 16 / 9
    scale = min(1, max_resolution / min(width, height), long_side / max(width, height))
    return _even(width * scale), _even(height * scale)


def _padded(width: int, height: int) -> tuple[int, int]:
    least = max(_MIN_SIDE, 2 * -(-max(width, height) // (2 * _MAX_ASPECT)))
    return max(width, least), max(height, least)


def _even(pixels: float) -> int:
    return max(2, round(pixels / 2) * 2)


def _filters(picture: Picture, max_resolution: int) -> str:
    filters = []
    if picture.interlaced:
        filters.append("bwdif=mode=send_frame")
    if picture.fps > _MAX_FPS:
        filters.append(f"fps={_MAX_FPS}")
    width, height = _scaled(picture, max_resolution)
    filters.append(scale_to_bt709(picture, f"scale={width}:{height}"))
    filters += ["setsar=1", "pad={}:{}:-1:-1".format(*_padded(width, height))]
    return ",".join(filters)
