"""Takes in a user's finished video."""

from collections.abc import Sequence
from pathlib import Path

from onetake.config.channel import Channel
from onetake.model.errors import InputError
from onetake.model.post import Route
from onetake.model.run import Run
from onetake.model.series import find_part
from onetake.publishing.inbox.listing import printable
from onetake.publishing.inbox.sidecar import read_metadata
from onetake.publishing.inbox.whole import check_size, check_video_file


def accept_file(channel: Channel, video: Path, to: Sequence[str], meta: Path | None) -> Run:
    route = Route(targets=channel.config.targets(to))
    check_size(video)
    before = video.stat()
    try:
        check_video_file(video)
    except OSError as error:
        raise InputError(f"{video}: cannot be read ({error.strerror}). Check its owner.") from None
    now = channel.ledger.now()
    metadata = read_metadata(
        meta, video=video, now=now, zone=channel.config.timezone, limits=route.limits
    )
    stored = channel.media.put(video)
    after = video.stat()
    changed = (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns)
    # Storing a file that is already in the store renews it.
    if changed and not video.samefile(channel.media.path(stored)):
        raise InputError(f"{video}: it is still being written. Publish it once it is whole.")
    part = find_part(metadata.title, printable(video.stem))
    return channel.ledger.runs.add_file(stored, metadata, route, stated=meta is not None, part=part)
