"""Removes what is old and no longer needed, and warns of a disk that is filling up."""

import logging
import os
import re
import shutil
import uuid
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from onetake.config.channel import Channel
from onetake.ledger.retention import Retention
from onetake.media.files import MEGABYTE
from onetake.media.store import MediaStore
from onetake.model.video import MediaRef

log = logging.getLogger(__name__)

_ABANDONED_AFTER = timedelta(hours=6)
"""Longer than any render or copy, and than the gap between storing a file and recording it."""
_STORED_NAME = re.compile(r"([0-9a-f]{64})(\..*)?")
_RESERVE_BYTES = 16 * MEGABYTE


def tidy(channel: Channel) -> None:
    """Safe beside any other work, and in several processes at once."""
    config, now = channel.config, channel.ledger.now()
    scratch = config.scratch_dir.glob("*")
    for leftover in (*scratch, *channel.media.folder.glob(".incoming-*")):
        if all(_older(each, now - _ABANDONED_AFTER) for each in (leftover, *leftover.rglob("*"))):
            _remove(leftover)
    for cached in config.cache_dir.rglob("*"):
        if not cached.is_dir() and _older(cached, now - config.housekeeping.keep_cache):
            _remove(cached)

    cutoff = now - max(config.housekeeping.keep_media, _ABANDONED_AFTER)
    retention = channel.ledger.retention(cutoff)
    needed = retention.needed()
    for file in list(channel.media.folder.glob("*")):
        stored = _STORED_NAME.fullmatch(file.name)
        if stored and stored[1] not in needed and _older(file, cutoff):
            _remove_unless_stored_again(file, cutoff)
    _sweep_runs(channel, retention, needed)


def _remove_unless_stored_again(file: Path, cutoff: datetime) -> None:
    """A `publish` may replace the file at any moment, so judge the one that a rename caught."""
    caught = file.with_name(f".incoming-{uuid.uuid4().hex}")
    with suppress(FileNotFoundError):
        file.rename(caught)
        if _older(caught, cutoff):
            caught.unlink()
        else:
            caught.rename(file)


def _sweep_runs(channel: Channel, retention: Retention, needed: Collection[str]) -> None:
    """Delete old runs' media from the bucket, if there is one, and note it in their timelines."""
    last = ""
    while runs := retention.old_runs(after=last):
        for run_id, refs in runs.items():
            spent = [ref for ref in refs if ref.sha256 not in needed]
            if spent and all(_delete_stored(channel.media, retention, ref) for ref in spent):
                retention.mark_swept(run_id)
            last = run_id


def _delete_stored(media: MediaStore, retention: Retention, ref: MediaRef) -> bool:
    """Whether it is gone. A copy that the folder has at this point was stored or used lately."""
    path = media.path(ref)
    if path.exists() or retention.came_again(ref):
        return False
    if media.bucket:
        with suppress(FileNotFoundError):
            media.bucket.delete(ref.name)
        if path.exists():
            # Published again while the request was on its way.
            media.bucket.upload(ref.name, path)
            return False
    return True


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


class DiskWatch:
    """Holds a little space back, so that a disk that fills at once still takes the alert."""

    def __init__(self, channel: Channel) -> None:
        self._folder = channel.config.data_dir
        self._reserve = self._folder / "reserve"
        self._least = channel.config.housekeeping.min_free_mb * MEGABYTE
        self._incident = channel.ledger.service_alert("disk")

    def check(self) -> None:
        free = shutil.disk_usage(self._folder).free
        if free < max(self._least, MEGABYTE):
            self._reserve.unlink(missing_ok=True)
            self._incident.open(
                f"The disk of {self._folder} has only {free // MEGABYTE} MB free. "
                "When it is full, no video can be made or taken in.",
                "df -h  # free some space, or lower housekeeping.keep_media",
            )
        # With a margin, so that neither the reserve nor a render's scratch files make it flap.
        elif free > self._least * 1.2 + 2 * _RESERVE_BYTES:
            self._incident.close()
            if not self._reserve.exists():
                # Random, so that a file system that compresses cannot store it in less.
                self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))
