"""Takes in a user's finished video."""

from collections.abc import Sequence
from pathlib import Path

from onetake.channel import Channel
from onetake.files import MEGABYTE
from onetake.media.probe import plays_to_the_end, probe
from onetake.metafile import read_metadata
from onetake.model.errors import InputError
from onetake.model.post import Route
from onetake.model.run import Run

MAX_VIDEO_BYTES = 16 * 1024 * MEGABYTE
MAX_VIDEO_HOURS = 12


def accept_file(channel: Channel, video: Path, to: Sequence[str], meta: Path | None) -> Run:
    route = Route(targets=channel.config.targets(to))
    check_video_file(video)
    now = channel.ledger.database.clock()
    metadata = read_metadata(meta, video=video, now=now, zone=channel.config.timezone)
    before = video.stat()
    stored = channel.media.put(video)
    after = video.stat()
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise InputError(f"{video}: it is still being written. Publish it once it is whole.")
    return channel.ledger.runs.add_file(stored, metadata, route, stated=meta is not None)


def check_video_file(video: Path) -> None:
    if not video.is_file():
        raise InputError(f"{video}: no such file. Check the path.")
    if video.stat().st_size > MAX_VIDEO_BYTES:
        raise InputError(f"{video}: over the limit of {MAX_VIDEO_BYTES // 1024**3} GB.")
    info = probe(video)
    if info.picture is None or info.seconds < 0.1 or "image" in info.container:
        raise InputError(f"{video}: it holds no video. Give a video file, such as an MP4.")
    if info.seconds > MAX_VIDEO_HOURS * 3600:
        raise InputError(f"{video}: longer than the limit of {MAX_VIDEO_HOURS} hours.")
    if not plays_to_the_end(video, info):
        raise InputError(f"{video}: it is cut short or damaged. Export or copy it again.")
