"""Checks that a clip or image decodes before it is used in a video."""

from datetime import timedelta
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from onetake.media.probe import SAFE_FORMATS, MediaInfo, probe
from onetake.media.process import Checkpoint, FFmpegFailed, run
from onetake.model.errors import InputError
from onetake.studio.footage.interface import Clip

_IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF")
_MAX_PIXELS = 80_000_000


def usable_clip(path: Path, clip_id: str, seconds: float, checkpoint: Checkpoint) -> Clip:
    """Raises InputError, naming the file, unless its first `seconds` decode and its end is there.

    The rest is never read, so a clip of hours costs no more than a short one. With no seconds,
    a clip is only probed.
    """
    checkpoint()
    if not path.is_file():
        raise InputError(f"{path}: not a file.")
    if image_format := _still_format(path):
        info = MediaInfo(container=image_format, seconds=0, picture=None, sound=None)
        return Clip(id=clip_id, path=path, info=info, still=True)
    info = probe(path)
    if info.picture is None or not info.picture.width:
        raise InputError(f"{path}: has no picture.")
    if seconds and not _decodes(path, seconds, info.seconds > seconds, checkpoint):
        raise InputError(f"{path}: damaged or cut short.")
    return Clip(id=clip_id, path=path, info=info)


def _still_format(path: Path) -> str | None:
    """Detects a still image by its content, with Pillow, which also draws it later."""
    too_large = InputError(f"{path}: over the limit of {_MAX_PIXELS // 10**6} megapixels.")
    try:
        with Image.open(path, formats=_IMAGE_FORMATS) as image:
            if image.width * image.height > _MAX_PIXELS:
                raise too_large
            if image.format == "GIF" and getattr(image, "is_animated", False):
                return None
            image.draft(None, (1, 1))
            image.load()
            return str(image.format).lower()
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise InputError(f"{path}: damaged, cut short or not readable.") from None


def _decodes(path: Path, seconds: float, has_more: bool, checkpoint: Checkpoint) -> bool:
    source = ["-format_whitelist", SAFE_FORMATS, "-i", f"file:{path}"]
    inputs = ["-skip_loop_filter", "all", "-t", f"{seconds:.3f}", *source]
    # Renumbered, because FFmpeg reports a phone clip's uneven timestamps as errors.
    outputs = ["-map", "0:V:0", "-vf", "setpts=N/TB", "-f", "null", "-"]
    if has_more:
        inputs += ["-sseof", "-0.5", *source]
        outputs += ["-map", "1:V:0", "-c", "copy", "-f", "null", "-"]
    command = ["ffmpeg", "-v", "error", "-xerror", *inputs, *outputs]
    try:
        return not run(command, timeout=timedelta(minutes=5), checkpoint=checkpoint).log
    except FFmpegFailed:
        return False
