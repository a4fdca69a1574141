"""Proves that a file decodes before it is let into a video."""

import re
from datetime import timedelta
from pathlib import Path

from onetake.media.probe import SAFE_FORMATS, probe
from onetake.media.process import Checkpoint, FFmpegFailed, run
from onetake.model.errors import InputError
from onetake.studio.footage.interface import Clip

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".bmp"})
CLIP_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .mts .m2ts .mpg .mpeg .wmv .flv .ogv .3gp .gif".split()  # noqa: SIM905
)
_MAX_PIXELS = 120_000_000


def usable_clip(path: Path, clip_id: str, seconds: float, checkpoint: Checkpoint) -> Clip:
    """Raises InputError, naming the file, unless its first `seconds` decode and its end is there.

    The rest is never read, so a clip of hours costs no more than a short one.
    """
    checkpoint()
    if not path.is_file():
        raise InputError(f"{path}: not a file.")
    info = probe(path)
    if info.picture is None or not info.picture.width:
        raise InputError(f"{path}: has no picture.")
    if info.picture.width * info.picture.height > _MAX_PIXELS:
        raise InputError(f"{path}: larger than the limit of {_MAX_PIXELS // 10**6} megapixels.")
    still = bool(re.fullmatch(r"image2|\w+_pipe", info.container)) or info.seconds == 0
    source = ["-format_whitelist", SAFE_FORMATS, "-i", f"file:{path}"]
    command = ["ffmpeg", "-v", "error", "-xerror"]
    command += ["-skip_loop_filter", "all", "-t", f"{seconds:.3f}", *source]
    outputs = ["-map", "0:V:0", "-f", "null", "-"]
    if not still and info.seconds > seconds:
        command += ["-sseof", "-0.5", *source]
        outputs += ["-map", "1:V:0", "-c", "copy", "-f", "null", "-"]
    try:
        log = run(command + outputs, timeout=timedelta(minutes=5), checkpoint=checkpoint).log
    except FFmpegFailed as error:
        log = str(error)
    if log:
        raise InputError(f"{path}: damaged or cut short.")
    return Clip(id=clip_id, path=path, info=info, still=still)


def left_out(error: InputError) -> str:
    return f"Left out {error}"
