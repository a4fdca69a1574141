"""Takes one file that has come to rest into the ledger, or sets it aside."""

import hashlib
import logging
import tempfile
from datetime import timedelta
from pathlib import Path

from onetake.config.channel import Channel
from onetake.ledger import LedgerUnavailable
from onetake.ledger.watching import WatchedFiles
from onetake.media.files import MEGABYTE, read_bytes
from onetake.media.probe import MediaInfo
from onetake.media.process import Checkpoint
from onetake.model.errors import InputError, OnetakeError
from onetake.model.series import find_part
from onetake.model.video import MediaRef
from onetake.model.watching import Content, Problem, Sidecar
from onetake.publishing.inbox.containers import Ending, ending
from onetake.publishing.inbox.listing import Entry, list_videos, printable
from onetake.publishing.inbox.sidecar import read_metadata
from onetake.publishing.inbox.vertical import make_vertical
from onetake.publishing.inbox.whole import (
    check_size,
    check_video_file,
    content_of,
    open_for_writing,
)

log = logging.getLogger(__name__)

_MEND = "Mend or remove the file. It is looked at again when it changes."


class _Changed(Exception):
    """The file, or one that belongs to it, is no longer as it was listed."""


class Reception:
    def __init__(self, channel: Channel, name: str, book: WatchedFiles, checkpoint: Checkpoint):
        self._channel = channel
        self._section = channel.config.watch[name]
        self._book = book
        self._checkpoint = checkpoint

    def take(self, entry: Entry, quiet: timedelta) -> timedelta | None:
        """`quiet` is how long the video has not changed. Returns when to try again, if ever."""
        again = None
        try:
            return self._take(entry, quiet)
        except _Changed:
            return self._section.settle
        except LedgerUnavailable:
            raise
        except InputError as error:
            problem = Problem(text=printable(str(error)), remedy=_MEND)
        except Exception as error:
            # A full disk, a missing FFmpeg or a fault of ours. The next file may fare better.
            if not isinstance(error, OSError | OnetakeError):
                log.exception("%s could not be taken in", entry.listed.name)
            cause = getattr(error, "strerror", None) or self._channel.redact(str(error))
            text = printable(f"{entry.path}: it could not be taken in. {cause}")
            problem = Problem(text=text, remedy="onetake doctor  # It is tried again by itself.")
            again = self._channel.config.timing.probe_interval
        if not self._as_listed(entry):
            return self._section.settle
        self._book.set_aside(entry.listed, problem)
        return again

    def _take(self, entry: Entry, quiet: timedelta) -> timedelta | None:
        video, section = entry.path, self._section
        if open_for_writing(video):
            if quiet < section.stream_settle:
                return section.settle
            text = printable(f"{video}: a program has stopped writing it, and keeps it open.")
            self._book.set_aside(entry.listed, Problem(text=text, remedy="Close that program."))
            return section.rescan
        check_size(video)
        content = content_of(video, self._checkpoint)
        if self._book.handled(content):
            self._revisit(entry, content)
            return None
        if problem := self._grown(entry, content):
            self._book.set_aside(entry.listed, problem)
            return None
        sidecar = self._sidecar(entry)
        info = check_video_file(video, self._checkpoint)
        if quiet < section.stream_settle and ending(video) is Ending.UNSTATED:
            wait = f"does not say where it ends, so it must rest for {section.stream_settle}"
            log.info("%r %s.", entry.listed.name, wait)
            return section.stream_settle - quiet
        stored = self._store(video, info, content)
        self._confirm(entry)
        self._book.queue(entry.listed, content, stored, sidecar)
        log.info("%r is queued.", entry.listed.name)
        return None

    def _revisit(self, entry: Entry, content: Content) -> None:
        sidecar: Sidecar | Problem | None
        try:
            sidecar = self._sidecar(entry) if entry.sidecars or entry.blockers else None
        except InputError as error:
            sidecar = Problem(text=printable(str(error)), remedy=_MEND, holds=True)
        self._confirm(entry)
        self._book.revisit(entry.listed, content, sidecar)

    def _grown(self, entry: Entry, content: Content) -> Problem | None:
        """A stream that went on after its long silence is not a second video."""
        if (queued := self._book.last_queued(entry.listed.name)) is None:
            return None
        run_id, before = queued
        if before.size >= content.size:
            return None
        if content_of(entry.path, self._checkpoint, first=before.size) != before:
            return None
        return Problem(
            text=printable(f"{entry.path}: it grew after its beginning was queued as {run_id}."),
            remedy=f"onetake cancel {run_id}  # Then rename the file, to publish all of it.",
            holds=True,
        )

    def _sidecar(self, entry: Entry) -> Sidecar:
        video = entry.path
        if entry.blockers:
            raise InputError(
                f"{video}: {entry.blockers[0].name} beside it looks unfinished. "
                "Let that finish, give it its proper name, or remove it."
            )
        hashes = {
            hashlib.sha256(read_bytes(path, limit=MEGABYTE)).hexdigest() for path in entry.sidecars
        }
        if len(hashes) > 1:
            names = " and ".join(path.name for path in entry.sidecars)
            raise InputError(f"{video}: its sidecars {names} differ. Keep one.")
        metadata = read_metadata(
            next(iter(entry.sidecars), None),
            video=video,
            now=self._channel.ledger.now(),
            zone=self._channel.config.timezone,
            limits=self._channel.config.limits(self._section.publish),
        )
        part = find_part(metadata.title, printable(video.stem))
        return Sidecar(sha256=next(iter(hashes), None), metadata=metadata, part=part)

    def _store(self, video: Path, info: MediaInfo, content: Content) -> MediaRef:
        (scratch := self._channel.config.scratch_dir).mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=scratch) as workdir:
            source = video
            if self._section.vertical:
                source = make_vertical(video, info, Path(workdir), self._checkpoint)
            stored = self._channel.media.put(source)
        # A network mount may show new bytes before it shows a new size or time.
        if source == video and stored.sha256 != content.sha256:
            raise _Changed
        return stored

    def _confirm(self, entry: Entry) -> None:
        self._checkpoint()
        if not self._as_listed(entry):
            raise _Changed

    def _as_listed(self, entry: Entry) -> bool:
        try:
            return list_videos(self._section.path).get(entry.listed.name) == entry
        except OSError:
            return False
