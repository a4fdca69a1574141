"""Moves what is in `data_dir` to the PostgreSQL ledger and the bucket that are now configured."""

from contextlib import closing, suppress
from datetime import timedelta

from onetake.config.channel import Channel, ledger_left_behind, open_ledger, open_media
from onetake.config.root import Config
from onetake.ledger import Ledger
from onetake.media.store import MediaLost, MediaStore
from onetake.model.errors import InputError
from onetake.model.value import Value

_NOT_EMPTY = "The database in ledger.url already holds runs. Name an empty one."


class Moved(Value):
    runs: int
    files: int


def move_storage(config: Config) -> Moved:
    file, heartbeat = ledger_left_behind(config), config.timing.heartbeat
    if not file and not config.media.url:
        raise InputError(
            f"Nothing to move. Set ledger.url to move a SQLite ledger that holds runs from "
            f"{config.data_dir} to PostgreSQL, or media.url to copy its media to S3."
        )
    if not file:
        channel = Channel(config)
        with closing(channel.ledger):
            return Moved(runs=0, files=_upload(channel.ledger, channel.media, heartbeat))
    with closing(Ledger(file)) as old, closing(open_ledger(config)) as new:
        new.transfer.require_stopped(heartbeat, if_not_empty=_NOT_EMPTY)
        files = _upload(old, open_media(config), heartbeat)
        runs = old.transfer.move_to(new.transfer, heartbeat, if_not_empty=_NOT_EMPTY)
    return Moved(runs=runs, files=files)


def _upload(ledger: Ledger, media: MediaStore, heartbeat: timedelta) -> int:
    ledger.transfer.require_stopped(heartbeat)
    uploaded, local = 0, MediaStore(media.folder)
    for ref in ledger.transfer.media_refs():
        if media.bucket and not media.bucket.has(ref.name):
            with suppress(MediaLost):
                media.bucket.upload(ref.name, local.fetch(ref))
                uploaded += 1
    return uploaded
