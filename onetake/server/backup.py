"""Backup and restore. A backup is a ZIP file of the media and a SQLite copy of the ledger."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from pydantic import AwareDatetime, ValidationError

from onetake.config.channel import Channel
from onetake.config.root import Config
from onetake.ledger import Ledger, LedgerUnavailable
from onetake.media.files import MEGABYTE
from onetake.media.store import MediaLost, MediaStore, sync_folder
from onetake.model.errors import InputError
from onetake.model.value import Value
from onetake.model.video import MediaRef

_MANIFEST, _LEDGER = "onetake-backup.json", "ledger.snapshot"
_NOT_EMPTY = (
    "This ledger holds runs, which may be newer than the backup. Add --replace to restore "
    "over them; a copy of them is kept."
)


class Backup(Value):
    taken_at: AwareDatetime
    runs: int
    files: int
    absent_files: int
    """Named by the ledger, but removed by housekeeping, lost or damaged."""


class Restored(Value):
    backup: Backup
    alert: str
    in_doubt: tuple[str, ...]
    """Runs that may have gone out since, and wait for a person."""
    replaced: Path | None
    """A backup of the ledger that was there."""


def back_up(ledger: Ledger, media: MediaStore | None, file: Path) -> Backup:
    """The file appears complete or not at all, and only its owner can read it."""
    if file.exists():
        raise InputError(f"{file} exists. Give a new file's name: a backup overwrites nothing.")
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as scratch:
        unfinished = Path(scratch, "archive")
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as writing:
            with ZipFile(writing, "w", strict_timestamps=False) as archive:
                backup = _fill(archive, ledger, media, Path(scratch, _LEDGER))
            writing.flush()
            os.fsync(writing.fileno())
        unfinished.replace(file)
    sync_folder(file.parent)
    return backup


def restore(
    config: Config, file: Path, *, replace: bool = False, nothing_sent_since: bool = False
) -> Restored:
    channel = _open_target(config)
    ledger, heartbeat = channel.ledger, config.timing.heartbeat
    if_not_empty = None if replace else _NOT_EMPTY
    old = config.data_dir / f"replaced-ledger-{ledger.now():%Y%m%d-%H%M%S-%f}.zip"
    with closing(ledger), _opening(file, config.data_dir) as (archive, backup, saved):
        ledger.transfer.require_stopped(heartbeat, if_not_empty=if_not_empty)
        _restore_media(archive, channel.media, saved.transfer.media_refs())
        alert, in_doubt = ledger.transfer.restore(
            saved.transfer,
            backup.taken_at,
            heartbeat,
            if_not_empty=if_not_empty,
            save_old=partial(back_up, ledger, None, old),
            nothing_sent_since=nothing_sent_since,
        )
    replaced = old if old.exists() else None
    return Restored(backup=backup, alert=alert, in_doubt=tuple(in_doubt), replaced=replaced)


def _fill(archive: ZipFile, ledger: Ledger, media: MediaStore | None, snapshot: Path) -> Backup:
    # Media is stored before a row names it, so the ledger is copied first.
    with closing(Ledger(snapshot)) as copy:
        taken_at = ledger.transfer.copy_to(copy.transfer)
        runs, refs = copy.transfer.count_runs(), copy.transfer.media_refs()
    archive.write(snapshot, _LEDGER)
    files = absent = 0
    if media:
        for ref in refs:
            try:
                archive.write(media.fetch(ref), _member(ref))
                files += 1
            except (MediaLost, FileNotFoundError):
                absent += 1
    backup = Backup(taken_at=taken_at, runs=runs, files=files, absent_files=absent)
    archive.writestr(_MANIFEST, backup.model_dump_json())
    return backup


@contextmanager
def _opening(file: Path, data_dir: Path) -> Iterator[tuple[ZipFile, Backup, Ledger]]:
    if not file.is_file():
        raise InputError(f"{file}: no such file.")
    unusable = InputError(f"{file} is damaged, or is not a backup of onetake. Try another.")
    try:
        with ZipFile(file) as archive, tempfile.TemporaryDirectory(dir=data_dir) as scratch:
            try:
                backup = Backup.model_validate_json(archive.read(_MANIFEST))
                saved = Ledger(Path(archive.extract(_LEDGER, scratch)))
            except (KeyError, ValidationError, LedgerUnavailable):
                raise unusable from None
            with closing(saved):
                yield archive, backup, saved
    except BadZipFile:
        raise unusable from None


def _open_target(config: Config) -> Channel:
    try:
        return Channel(config)
    except LedgerUnavailable as error:
        raise LedgerUnavailable(
            f"{error} If it is damaged, move ledger.db* out of {config.data_dir}, or name an empty "
            "database in ledger.url, and restore again."
        ) from None


def _restore_media(archive: ZipFile, media: MediaStore, refs: Iterable[MediaRef]) -> None:
    members = set(archive.namelist())
    for ref in refs:
        if _member(ref) in members:
            with archive.open(_member(ref)) as saved:
                media.put_chunks(iter(partial(saved.read, MEGABYTE), b""), ref.suffix)


def _member(ref: MediaRef) -> str:
    return f"media/{ref.name}"
