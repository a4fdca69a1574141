"""Which videos a platform takes, and converting the others to H.264 and AAC in MP4."""

import math
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from onetake.media.colour import H264_BT709, is_hdr, scale_to_bt709
from onetake.media.probe import MediaInfo, Picture, Sound, probe, reading
from onetake.media.process import Checkpoint, FFmpegFailed, run
from onetake.model.errors import InputError
from onetake.model.publishing import Refused

_PADDING_SECONDS = 0.1
"""Audio encoders leave a video of exactly the limit a little longer. Cutting it loses nothing."""
_MAX_FPS, _USUAL_FPS = 60, 30
_MAX_ASPECT = 3
_MIN_SIDE = 32
_PROFILES = ("High", "Main", "Baseline", "Constrained Baseline")
_PICTURE_BITRATE, _SOUND_BITRATE = 12_000_000, 192_000
_SAMPLE_RATE = 48_000


@dataclass(frozen=True, kw_only=True)
class VideoRules:
    platform: str
    """Its name in messages."""
    min_seconds: float
    max_seconds: float
    max_bytes: int
    max_bitrate: float = math.inf
    min_fps: float = 0
    max_resolution: int = 1080
    """Pixels on the short side."""
    edit_lists: bool = True
    """Whether the MP4 may have them. Nearly every MP4 does."""
    remedy: str = "Export the video again."
    """For a video that the platform keeps failing to process."""


def examine(video: Path, rules: VideoRules) -> tuple[MediaInfo, Picture]:
    """Raises Refused for a video that no conversion could mend without losing content."""
    name = rules.platform
    try:
        info = probe(video)
    except InputError:
        raise Refused("video is not a readable media file. Export it again.") from None
    if info.picture is None or not info.picture.width:
        raise Refused(f"video has no picture, and {name} takes only videos.")
    if not info.seconds:
        raise Refused(f"video does not state its length, which {name} limits. Export it as MP4.")
    if not rules.min_seconds <= info.seconds <= rules.max_seconds + _PADDING_SECONDS:
        raise Refused(
            f"video lasts {info.seconds:.1f} seconds, and {name} takes {rules.min_seconds} to "
            f"{rules.max_seconds}. Publish a cut of that length to {name}."
        )
    return info, info.picture


def conform(video: Path, folder: Path, rules: VideoRules, checkpoint: Checkpoint) -> Path:
    """The video itself if it is fit, else a copy in `folder`. A fit stream is not encoded."""
    info, picture = examine(video, rules)
    max_bitrate = min(rules.max_bitrate, 8 * rules.max_bytes / info.seconds)
    keep_picture = (
        _takes_picture(picture, rules)
        and 8 * video.stat().st_size / info.seconds <= max_bitrate
        and info.seconds <= rules.max_seconds
        and (rules.edit_lists or not _hides_frames(video))
    )
    keep_sound = info.sound is None or _takes_sound(info.sound)
    if keep_picture and keep_sound and rules.edit_lists and _is_mp4(video):
        return video
    converted = folder / "video.mp4"
    arguments = ["ffmpeg", *reading(video)]
    arguments += ["-map", "0:V:0", "-map", "0:a:0?", "-map_metadata", "-1", "-map_chapters", "-1"]
    if keep_picture:
        arguments += ["-c:v", "copy"]
    else:
        bitrate = int(min(_PICTURE_BITRATE, 0.9 * max_bitrate - _SOUND_BITRATE))
        arguments += ["-vf", _filters(picture, rules), *H264_BT709.split()]
        arguments += f"-crf 20 -maxrate {bitrate} -bufsize {2 * bitrate}".split()
    # Without an edit list, copied sound would bring back what was trimmed from its start.
    if keep_sound and (keep_picture or rules.edit_lists):
        arguments += ["-c:a", "copy"]
    else:
        arguments += f"-c:a aac -b:a {_SOUND_BITRATE} -ac 2 -ar {_SAMPLE_RATE}".split()
    arguments += ["-t", str(rules.max_seconds - _PADDING_SECONDS)]
    if rules.edit_lists:
        arguments += ["-movflags", "+faststart"]
    else:
        # Negative offsets keep reordered frames in time with the sound, as an edit list would.
        arguments += ["-use_editlist", "0", "-movflags", "+faststart+negative_cts_offsets"]
        arguments += ["-avoid_negative_ts", "disabled"]
    # The longest stays within the two hours that a send may take.
    timeout = timedelta(minutes=30, seconds=3 * info.seconds)
    try:
        run([*arguments, f"file:{converted}"], timeout=timeout, checkpoint=checkpoint)
    except FFmpegFailed as error:
        raise Refused(
            f"video could not be converted for {rules.platform}. Export it as MP4. {error}"
        ) from None
    return converted


def _hides_frames(video: Path) -> bool:
    """Whether an edit list hides the first frames, as in a clip trimmed without encoding."""
    arguments = ["ffprobe", *reading(video), "-of", "csv=p=0", "-show_entries", "packet=flags"]
    arguments += ["-select_streams", "V:0", "-read_intervals", "%+#1"]
    return b"D" in run(arguments, timeout=timedelta(minutes=1)).stdout


def _is_mp4(video: Path) -> bool:
    # FFprobe gives MP4 and QuickTime one name.
    with video.open("rb") as file:
        header = file.read(12)
    return header[4:8] == b"ftyp" and header[8:] != b"qt  "


def _takes_sound(sound: Sound) -> bool:
    is_aac = (sound.codec, sound.profile) == ("aac", "LC")
    return is_aac and sound.channels <= 2 and sound.sample_rate <= _SAMPLE_RATE


def _takes_picture(picture: Picture, rules: VideoRules) -> bool:
    size = (picture.width, picture.height)
    return (
        picture.codec == "h264"
        and picture.profile in _PROFILES
        and picture.pixel_format == "yuv420p"
        and not is_hdr(picture)
        and rules.min_fps <= picture.fps <= _MAX_FPS
        and picture.pixel_aspect == 1
        and not picture.interlaced
        and size == _scaled(picture, rules.max_resolution) == _padded(*size)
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


def _filters(picture: Picture, rules: VideoRules) -> str:
    filters = []
    if picture.interlaced:
        filters.append("bwdif=mode=send_frame")
    if picture.fps > _MAX_FPS:
        filters.append(f"fps={_MAX_FPS}")
    elif picture.fps < rules.min_fps:
        filters.append(f"fps={_USUAL_FPS}")
    width, height = _scaled(picture, rules.max_resolution)
    filters.append(scale_to_bt709(picture, f"scale={width}:{height}"))
    filters += ["setsar=1", "pad={}:{}:-1:-1".format(*_padded(width, height))]
    return ",".join(filters)
