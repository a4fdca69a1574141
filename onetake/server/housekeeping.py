"""Removes what is old and no longer needed, and warns of a disk that is filling up."""

import logging
import os
import shutil
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from onetake.config.housekeeping import HousekeepingSection
from onetake.ledger import Ledger
from onetake.ledger.retention import Retention
from onetake.ledger.service_alert import ServiceAlert
from onetake.media.files import MEGABYTE
from onetake.media.store import MediaStore
from onetake.model.video import MediaRef

log = logging.getLogger(__name__)

_ABANDONED_AFTER = timedelta(hours=6)
"""Longer than any render or copy, and than the gap between storing a file and recording it."""
_RESERVE_BYTES = 16 * MEGABYTE


@dataclass(frozen=True, kw_only=True)
class Cleanup:
    """Removes only what onetake made. Safe beside any other work, and on several hosts at once."""

    ledger: Ledger
    media: MediaStore
    section: HousekeepingSection
    scratch_dir: Path
    cache_dir: Path

    def run(self) -> None:
        now, folder = self.ledger.now(), self.media.folder
        for path in (*self.scratch_dir.glob("*"), *folder.glob(".incoming-*")):
            if all(_older(each, now - _ABANDONED_AFTER) for each in (path, *path.rglob("*"))):
                _remove(path)
        for cached in self.cache_dir.rglob("*"):
            if not cached.is_dir() and _older(cached, now - self.section.keep_cache):
                _remove(cached)

        cutoff = now - max(self.section.keep_media, _ABANDONED_AFTER)
        retention = self.ledger.retention(cutoff)
        needed = retention.needed()
        _clean_old_runs(self.media, retention, needed, cutoff)
        # What no run names: a crash left it, or another host has cleaned its run.
        for file in list(folder.glob("*")):
            unneeded = file.name.partition(".")[0] not in needed and _older(file, cutoff)
            if unneeded and self.media.holds(file):
                _remove_unless_stored_again(file, cutoff)


def _remove_unless_stored_again(file: Path, cutoff: datetime) -> None:
    """A `publish` may replace the file at any moment, so rename it first, then check its age."""
    renamed = file.with_name(f".incoming-{uuid.uuid4().hex}")
    with suppress(FileNotFoundError):
        file.rename(renamed)
        if _older(renamed, cutoff):
            renamed.unlink()
        else:
            renamed.rename(file)


def _clean_old_runs(
    media: MediaStore, retention: Retention, needed: Collection[str], cutoff: datetime
) -> None:
    """Delete old runs' media, here and in any bucket, and note it in their timelines."""

    def delete(ref: MediaRef) -> bool:
        path, wanted = media.path(ref), partial(retention.needed_again, ref)
        if (path.exists() and not _older(path, cutoff)) or wanted():
            return False
        if not media.unshare(ref, wanted):
            return False
        _remove_unless_stored_again(path, cutoff)
        return not path.exists()

    last = ""
    while runs := retention.old_runs(after=last):
        for run_id, refs in runs.items():
            unneeded = [ref for ref in refs if ref.sha256 not in needed]
            if unneeded and all(map(delete, unneeded)):
                retention.mark_removed(run_id)
            last = run_id


def _older(path: Path, than: datetime) -> bool:
    try:
        return path.lstat().st_mtime < than.timestamp()
    except FileNotFoundError:
        return False


def _remove(path: Path) -> None:
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    except FileNotFoundError:
        pass
    except OSError as error:
        log.warning("%s cannot be removed (%s).", path, error.strerror)


class DiskCheck:
    """Keeps a reserve file, and deletes it when the disk is full to make room for the alert."""

    def __init__(self, folder: Path, min_free_mb: float, alert: ServiceAlert) -> None:
        self._folder = folder
        self._reserve = folder / "reserve"
        self._least = min_free_mb * MEGABYTE
        self._alert = alert

    def check(self) -> None:
        free = shutil.disk_usage(self._folder).free
        if free < max(self._least, MEGABYTE):
            with suppress(FileNotFoundError):
                # A file of another size is the owner's.
                if self._reserve.stat().st_size == _RESERVE_BYTES:
                    self._reserve.unlink()
            self._alert.open(
                f"The disk of {self._folder} has only {free // MEGABYTE} MB free. "
                "When it is full, no video can be made or taken in.",
                "df -h  # free some space, or lower housekeeping.keep_media",
            )
        # With a margin, so that neither the reserve nor a render's scratch files make it flap.
        elif free > self._least * 1.2 + 2 * _RESERVE_BYTES:
            self._alert.close()
            if not self._reserve.exists():
                # Random, so that a file system that compresses cannot store it in less.
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))
