"""Moves what is in `data_dir` to the PostgreSQL ledger and the bucket that are now configured."""

from contextlib import closing, suppress
from pathlib import Path

from onetake.config.channel import Channel, ledger_left_behind, open_ledger, open_media
from onetake.config.root import Config
from onetake.ledger import Ledger
from onetake.ledger.copying import copy, count_runs, media_refs, require_no_workers
from onetake.ledger.database import Transaction, mark_moved, sqlite_url
from onetake.media.store import MediaLost, MediaStore
from onetake.model.errors import InputError
from onetake.model.value import Value


class Moved(Value):
    runs: int
    files: int


def move_storage(config: Config) -> Moved:
    if old := ledger_left_behind(config):
        return _move_ledger_and_media(config, old)
    if not config.media.url:
        raise InputError(
            f"Nothing to move. Set ledger.url to move a SQLite ledger that holds runs from "
            f"{config.data_dir} to PostgreSQL, or media.url to copy its media to S3."
        )
    channel = Channel(config)
    with closing(channel.ledger):
        return Moved(runs=0, files=_upload(config, channel.ledger, channel.media))


def _move_ledger_and_media(config: Config, file: Path) -> Moved:
    with closing(Ledger(sqlite_url(file))) as old, closing(open_ledger(config)) as new:
        with new.database.read() as target:
            _check_target(target, config)
        files = _upload(config, old, open_media(config))
        # The old ledger stays locked until it is marked, so nothing lands in it after the copy.
        with old.database.write() as source, new.database.write() as target:
            require_no_workers(source, config.timing.heartbeat)
            _check_target(target, config)
            copy(source, target)
            runs = count_runs(target)
            mark_moved(source)
    return Moved(runs=runs, files=files)


def _check_target(target: Transaction, config: Config) -> None:
    require_no_workers(target, config.timing.heartbeat)
    if count_runs(target):
        raise InputError("The database in ledger.url already holds runs. Name an empty one.")


def _upload(config: Config, ledger: Ledger, media: MediaStore) -> int:
    with ledger.database.read() as tx:
        require_no_workers(tx, config.timing.heartbeat)
        refs = media_refs(tx)
    uploaded, local = 0, MediaStore(media.folder)
    for ref in refs:
        if media.bucket and not media.bucket.has(ref.name):
            with suppress(MediaLost):
                media.bucket.upload(ref.name, local.fetch(ref))
                uploaded += 1
    return uploaded
