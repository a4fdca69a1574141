"""Whether a file is a video, and all of it."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from onetake.media.files import MEGABYTE
from onetake.media.probe import SAFE_FORMATS, MediaInfo, probe
from onetake.media.process import Checkpoint, FFmpegFailed, carry_on, run
from onetake.model.errors import InputError
from onetake.model.watching import Content
from onetake.publishing.inbox.containers import Ending, ending

MAX_VIDEO_BYTES = 16 * 1024 * MEGABYTE
MAX_VIDEO_HOURS = 12

_END_TOLERANCE_SECONDS = 2
_BLANK_BLOCK, _BLANK_TAIL = bytes(512), bytes(16)
_CUT_SHORT = re.compile("partial file|ended prematurely|invalid as first byte")


def check_size(video: Path) -> None:
    if not video.is_file():
        raise InputError(f"{video}: no such file. Check the path.")
    if video.stat().st_size > MAX_VIDEO_BYTES:
        raise InputError(f"{video}: over the limit of {MAX_VIDEO_BYTES // 1024**3} GB.")


def check_video_file(video: Path, checkpoint: Checkpoint = carry_on) -> MediaInfo:
    check_size(video)
    damaged = InputError(f"{video}: it is cut short or damaged. Export or copy it again.")
    if ending(video) is Ending.CUT:
        raise damaged
    info = probe(video)
    # A browser's or a live recorder's Matroska states no length.
    too_short = info.seconds < 0.1 and (info.seconds or "matroska" not in info.container)
    if info.picture is None or too_short or "image" in info.container:
        raise InputError(f"{video}: it holds no video. Give a video file, such as an MP4.")
    if info.seconds > MAX_VIDEO_HOURS * 3600:
        raise InputError(f"{video}: longer than the limit of {MAX_VIDEO_HOURS} hours.")
    # A file that was given its full size first is zeros where its data has not yet come.
    # So are padding and silence, and only decoding tells them apart.
    blanks = _has_blanks(video, checkpoint)
    if blanks and info.container == "mpegts":
        raise damaged
    if not _plays_to_the_end(video, info, checkpoint, decode=blanks):
        raise damaged
    return info


def content_of(video: Path, checkpoint: Checkpoint, *, first: int | None = None) -> Content:
    digest, size = hashlib.sha256(), 0
    for chunk in _chunks(video, checkpoint):
        if not (wanted := chunk if first is None else chunk[: first - size]):
            break
        digest.update(wanted)
        size += len(wanted)
    return Content(sha256=digest.hexdigest(), size=size)


def open_for_writing(path: Path) -> bool:
    """As far as Linux tells: by this user's programs, on this host."""
    target = os.path.realpath(path)
    for descriptors in Path("/proc").glob("[0-9]*/fd"):
        links = []
        with suppress(OSError):
            links = list(descriptors.iterdir())
        for link in links:
            with suppress(OSError):
                if str(link.readlink()) == target and link.lstat().st_mode & stat.S_IWUSR:
                    return True
    return False


def _chunks(video: Path, checkpoint: Checkpoint) -> Iterator[bytes]:
    with video.open("rb") as file:
        while chunk := file.read(MEGABYTE):
            checkpoint()
            yield chunk


def _has_blanks(video: Path, checkpoint: Checkpoint) -> bool:
    chunk = b""
    for chunk in _chunks(video, checkpoint):
        if _BLANK_BLOCK in chunk:
            return True
    return chunk.endswith(_BLANK_TAIL)


def _plays_to_the_end(
    video: Path, info: MediaInfo, checkpoint: Checkpoint, *, decode: bool
) -> bool:
    arguments = ["ffmpeg", "-v", "error", "-xerror", "-format_whitelist", SAFE_FORMATS]
    # With several threads, FFmpeg sometimes loses the mark on a corrupt frame.
    arguments += ["-threads", "1", "-i", f"file:{video}", "-map", "0:V:0"]
    arguments += ["-map", "0:a:0?"] if decode else ["-map", "0:a?", "-c", "copy"]
    arguments += ["-progress", "-", "-f", "null", "-"]
    try:
        output = run(arguments, timeout=timedelta(hours=MAX_VIDEO_HOURS), checkpoint=checkpoint)
    except FFmpegFailed:
        return False
    reached = re.findall(rb"out_time_us=(\d+)", output.stdout)
    whole = bool(reached) and int(reached[-1]) / 1e6 > info.seconds - _END_TOLERANCE_SECONDS
    return whole and not _CUT_SHORT.search(output.log)
