"""Backups: one ZIP file, with the ledger as a SQLite database whichever kind it came from."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from pydantic import AwareDatetime, ValidationError

from onetake.config.channel import Channel
from onetake.config.root import Config
from onetake.ledger import Ledger
from onetake.ledger.copying import copy, count_runs, media_refs, require_no_workers
from onetake.ledger.database import LedgerUnavailable, Transaction, sqlite_url
from onetake.ledger.recovery import doubt_unfinished, pause_after_restore
from onetake.media.files import MEGABYTE
from onetake.media.store import MediaLost, MediaStore, sync_folder
from onetake.model.errors import InputError
from onetake.model.value import Value
from onetake.model.video import MediaRef

_MANIFEST, _LEDGER = "onetake-backup.json", "ledger.snapshot"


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


def back_up(channel: Channel, file: Path) -> Backup:
    with _drafting(file) as draft:
        # Media is stored before a row names it, so the ledger goes first.
        with channel.ledger.database.read() as tx:
            draft.add_ledger(tx)
            refs = media_refs(tx)
        draft.add_media(channel.media, refs)
    return draft.manifest


def restore(
    config: Config, file: Path, *, replace: bool = False, nothing_sent_since: bool = False
) -> Restored:
    channel = _open_target(config)
    database = channel.ledger.database
    with closing(channel.ledger), _opening(file, config.data_dir) as (archive, backup, saved):
        with database.read() as tx:
            _check_target(tx, config, replace=replace)
        with saved.database.read() as source:
            _restore_media(archive, channel.media, media_refs(source))
            with database.write() as tx:
                _check_target(tx, config, replace=replace)
                replaced = _keep_old_ledger(tx, config.data_dir) if count_runs(tx) else None
                copy(source, tx)
                alert = pause_after_restore(tx, backup.taken_at)
                in_doubt = [] if nothing_sent_since else doubt_unfinished(tx, backup.taken_at)
    return Restored(backup=backup, alert=alert, in_doubt=tuple(in_doubt), replaced=replaced)


class _Draft:
    _taken_at: datetime

    def __init__(self, archive: ZipFile, scratch: Path) -> None:
        self._archive = archive
        self._scratch = scratch
        self._runs = self._files = self._absent = 0

    @property
    def manifest(self) -> Backup:
        return Backup(
            taken_at=self._taken_at, runs=self._runs, files=self._files, absent_files=self._absent
        )

    def add_ledger(self, source: Transaction) -> None:
        self._taken_at, self._runs = source.now, count_runs(source)
        file = self._scratch / _LEDGER
        with closing(Ledger(sqlite_url(file))) as ledger, ledger.database.write() as target:
            copy(source, target)
        self._archive.write(file, _LEDGER)

    def add_media(self, media: MediaStore, refs: Iterable[MediaRef]) -> None:
        for ref in refs:
            try:
                self._archive.write(media.fetch(ref), _member(ref))
                self._files += 1
            except (MediaLost, FileNotFoundError):
                self._absent += 1


@contextmanager
def _drafting(file: Path) -> Iterator[_Draft]:
    """The file appears whole or not at all, and for its owner alone."""
    if file.exists():
        raise InputError(f"{file} exists. Give a new file's name: a backup overwrites nothing.")
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as scratch:
        unfinished = Path(scratch, "archive")
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as writing:
            with ZipFile(writing, "w", strict_timestamps=False) as archive:
                yield (draft := _Draft(archive, Path(scratch)))
                archive.writestr(_MANIFEST, draft.manifest.model_dump_json())
            writing.flush()
            os.fsync(writing.fileno())
        unfinished.replace(file)
    sync_folder(file.parent)


@contextmanager
def _opening(file: Path, data_dir: Path) -> Iterator[tuple[ZipFile, Backup, Ledger]]:
    if not file.is_file():
        raise InputError(f"{file}: no such file.")
    unusable = InputError(f"{file} is damaged, or is not a backup of onetake. Try another.")
    try:
        with ZipFile(file) as archive, tempfile.TemporaryDirectory(dir=data_dir) as scratch:
            try:
                backup = Backup.model_validate_json(archive.read(_MANIFEST))
                saved = Ledger(sqlite_url(Path(archive.extract(_LEDGER, scratch))))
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


def _check_target(tx: Transaction, config: Config, *, replace: bool) -> None:
    require_no_workers(tx, config.timing.heartbeat)
    if count_runs(tx) and not replace:
        raise InputError(
            "This ledger holds runs, which may be newer than the backup. Add --replace to restore "
            "over them; a copy of them is kept."
        )


def _keep_old_ledger(tx: Transaction, data_dir: Path) -> Path:
    file = data_dir / f"replaced-ledger-{tx.now:%Y%m%d-%H%M%S-%f}.zip"
    with _drafting(file) as draft:
        draft.add_ledger(tx)
    return file


def _restore_media(archive: ZipFile, media: MediaStore, refs: Iterable[MediaRef]) -> None:
    members = set(archive.namelist())
    for ref in refs:
        if _member(ref) in members:
            with archive.open(_member(ref)) as saved:
                media.put_chunks(iter(partial(saved.read, MEGABYTE), b""), ref.suffix)


def _member(ref: MediaRef) -> str:
    return f"media/{ref.name}"
