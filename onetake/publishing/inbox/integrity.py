"""Checks that a file is a complete, undamaged video."""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import chain, count
from pathlib import Path

from onetake.media.files import MEGABYTE
from onetake.media.probe import MediaInfo, probe, reading
from onetake.media.process import Checkpoint, FFmpegFailed, carry_on, run
from onetake.model.errors import InputError
from onetake.model.watching import Content
from onetake.publishing.inbox.containers import Ending, ending

MAX_VIDEO_BYTES = 16 * 1024 * MEGABYTE
MAX_VIDEO_HOURS = 12

_END_TOLERANCE_SECONDS = 2
_ZERO_BLOCK, _ZERO_TAIL = bytes(512), bytes(16)
_TRUNCATED = re.compile("partial file|ended prematurely|invalid as first byte")


def check_size(video: Path) -> None:
    if not video.is_file():
        raise InputError(f"{video}: no such file. Check the path.")
    if video.stat().st_size > MAX_VIDEO_BYTES:
        raise InputError(f"{video}: over the limit of {MAX_VIDEO_BYTES // 1024**3} GB.")


def check_video_file(video: Path, checkpoint: Checkpoint = carry_on) -> MediaInfo:
    check_size(video)
    damaged = InputError(f"{video}: it is cut short or damaged. Export or copy it again.")
    if ending(video) is Ending.TRUNCATED:
        raise damaged
    info = probe(video)
    # A browser's or a live recorder's Matroska states no length.
    too_short = info.seconds < 0.1 and (info.seconds or "matroska" not in info.container)
    if info.picture is None or too_short or "image" in info.container:
        raise InputError(f"{video}: it holds no video. Give a video file, such as an MP4.")
    if info.seconds > MAX_VIDEO_HOURS * 3600:
        raise InputError(f"{video}: longer than the limit of {MAX_VIDEO_HOURS} hours.")
    # A preallocated file has zeros where its data has not yet been written.
    # Padding and silence are zeros too, and only decoding tells them apart.
    zeros = _has_zero_runs(video, checkpoint)
    if zeros and info.container == "mpegts":
        raise damaged
    if not _plays_to_the_end(video, info, checkpoint, decode=zeros):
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
    """Sees only this user's programs on this host, and only on Linux."""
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


def _has_zero_runs(video: Path, checkpoint: Checkpoint) -> bool:
    chunk = b""
    for chunk in _chunks(video, checkpoint):
        if _ZERO_BLOCK in chunk:
            return True
    return chunk.endswith(_ZERO_TAIL)


def _plays_to_the_end(
    video: Path, info: MediaInfo, checkpoint: Checkpoint, *, decode: bool
) -> bool:
    def reaches_the_end(streams: str) -> bool:
        # With several threads, FFmpeg sometimes fails to report a corrupt frame.
        arguments = ["ffmpeg", "-xerror", "-threads", "1", *reading(video), *streams.split()]
        arguments += ["-progress", "-", "-f", "null", "-"]
        output = run(arguments, timeout=timedelta(hours=MAX_VIDEO_HOURS), checkpoint=checkpoint)
        if _TRUNCATED.search(output.log):
            raise FFmpegFailed(output.log)
        reached = re.findall(rb"out_time_us=(\d+)", output.stdout)
        return bool(reached) and int(reached[-1]) / 1e6 > info.seconds - _END_TOLERANCE_SECONDS

    try:
        if reaches_the_end("-map 0:V:0 " + ("-map 0:a:0?" if decode else "-map 0:a? -c copy")):
            return True
        # Since version 7, FFmpeg's progress is that of the shortest stream. So look for the
        # longest, one stream at a time. FFmpeg fails when there is no further sound track.
        streams = chain(["V:0"], (f"a:{number}" for number in count()))
        copy = "" if decode else "-c copy"
        return any(reaches_the_end(f"-map 0:{stream} {copy}") for stream in streams)
    except FFmpegFailed:
        return False
