"""Queues one watched file that has stopped changing, or sets it aside with an alert."""

import logging
import tempfile
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from onetake.ledger import LedgerUnavailable
from onetake.ledger.watching import WatchedFiles
from onetake.media.probe import MediaInfo
from onetake.media.process import Checkpoint
from onetake.model.errors import InputError, OnetakeError
from onetake.model.redaction import Redactor
from onetake.model.video import MediaRef
from onetake.model.watching import Content, Extras, Problem, Sidecar
from onetake.publishing.inbox.containers import Ending, ending
from onetake.publishing.inbox.extras import store_extras
from onetake.publishing.inbox.intake import Intake
from onetake.publishing.inbox.integrity import (
    check_size,
    check_video_file,
    content_of,
    open_for_writing,
)
from onetake.publishing.inbox.listing import Entry, Listing, printable
from onetake.publishing.inbox.settings import WatchSection
from onetake.publishing.inbox.vertical import make_vertical

log = logging.getLogger(__name__)

_REMEDY = "Mend or remove the file. It is looked at again when it changes."


class _Changed(Exception):
    """The file, or one that belongs to it, is no longer as it was listed."""


@dataclass(frozen=True, kw_only=True)
class FileImporter:
    section: WatchSection
    listing: Listing
    intake: Intake
    files: WatchedFiles
    scratch_dir: Path
    redact: Redactor
    retry_after: timedelta
    """After a failure that is not the file's fault."""
    checkpoint: Checkpoint

    def take(self, entry: Entry, quiet: timedelta, *, in_bulk: bool) -> timedelta | None:
        """`quiet` is how long the video has not changed. Returns when to try again, if ever."""
        again = None
        try:
            return self._take(entry, quiet, in_bulk)
        except _Changed:
            return self.section.settle
        except LedgerUnavailable:
            raise
        except InputError as error:
            problem = Problem(text=printable(str(error)), remedy=_REMEDY)
        except Exception as error:
            # A full disk, a missing FFmpeg or a bug. It must not stop the other files.
            if not isinstance(error, OSError | OnetakeError):
                log.exception("%s could not be taken in", entry.listed.name)
            cause = getattr(error, "strerror", None) or self.redact(str(error))
            text = printable(f"{entry.path}: it could not be taken in. {cause}")
            problem = Problem(text=text, remedy="onetake doctor  # It is tried again by itself.")
            again = self.retry_after
        if not self._as_listed(entry):
            return self.section.settle
        self.files.set_aside(entry.listed, problem)
        return again

    def _take(self, entry: Entry, quiet: timedelta, in_bulk: bool) -> timedelta | None:
        video, section = entry.path, self.section
        if open_for_writing(video):
            if quiet < section.stream_rest:
                return section.settle
            text = printable(f"{video}: a program has stopped writing it, and keeps it open.")
            self.files.set_aside(entry.listed, Problem(text=text, remedy="Close that program."))
            return section.rescan
        check_size(video)
        content = content_of(video, self.checkpoint)
        if self.files.handled(content):
            self._revisit(entry, content)
            return None
        if problem := self._grown(entry, content):
            self.files.set_aside(entry.listed, problem)
            return None
        info = check_video_file(video, self.checkpoint)
        fingerprint = self.intake.fingerprint(video, info, self.checkpoint)
        self._confirm(entry)
        self.intake.ledger.fingerprints.add(content.sha256, fingerprint)
        if self.files.handled(content):
            self._revisit(entry, content)
            return None
        if self.files.pass_over(entry.listed, content):
            return None
        sidecar = self._describe(entry)
        open_ended = ending(video) is Ending.UNKNOWN
        if open_ended and quiet < section.stream_rest:
            wait = f"does not say where it ends, so it must rest for {section.stream_rest}"
            log.info("%r %s.", entry.listed.name, wait)
            return section.stream_rest - quiet
        doubt = (open_ended and self._may_be_unfinished(entry)) or self._may_lack_sidecar(entry)
        if doubt and not self.files.was_there(entry.listed, content):
            self.files.set_aside(entry.listed, doubt)
            return None
        stored = self._store(video, info, content)
        extras = store_extras(entry, self.intake.media, sidecar.metadata.language)
        self._confirm(entry)
        self.files.queue(entry.listed, content, stored, sidecar, extras, in_bulk=in_bulk)
        self.intake.media.confirm(stored, extras.thumbnail, extras.captions)
        log.info("%r is queued.", entry.listed.name)
        return None

    def _may_be_unfinished(self, entry: Entry) -> Problem | None:
        """For a file that states no length. A pause in it, however long, looks like its end."""
        if entry.finished_off or self.section.stream_settle:
            return None
        return Problem(
            text=printable(f"{entry.path}: it has stopped growing, but may be unfinished."),
            remedy="If it is whole, rename it. To let such files go unasked, set stream_settle.",
        )

    def _may_lack_sidecar(self, entry: Entry) -> Problem | None:
        """Where sidecars are in use, one that has not come may yet ask for privacy."""
        if entry.sidecars or self.section.sidecar_wait is not None:
            return None
        if not (self.listing.has_sidecars or self.files.has_had_sidecars()):
            return None
        name = entry.path.with_suffix(".json").name
        return Problem(
            text=printable(f"{entry.path}: it waits for a sidecar, as other videos here had one."),
            remedy=printable(f"Save {name}, if only with {{}}. To need none, set sidecar_wait."),
        )

    def _describe(self, entry: Entry) -> Sidecar:
        sidecar = self.intake.describe(entry)
        if sidecar.metadata.synthetic_media is not None:
            return sidecar
        declared = {"synthetic_media": self.section.synthetic_media}
        return sidecar.model_copy(update={"metadata": sidecar.metadata.model_copy(update=declared)})

    def _revisit(self, entry: Entry, content: Content) -> None:
        sidecar: Sidecar | Problem | None
        try:
            sidecar = self._describe(entry) if entry.sidecars or entry.blockers else None
        except InputError as error:
            sidecar = Problem(text=printable(str(error)), remedy=_REMEDY, holds=True)
        extras = Extras()
        if self.files.unsent(content):
            spoken = sidecar.metadata.language if isinstance(sidecar, Sidecar) else None
            extras = store_extras(entry, self.intake.media, spoken)
        self._confirm(entry)
        self.files.revisit(entry.listed, content, sidecar, extras)
        self.intake.media.confirm(extras.thumbnail, extras.captions)

    def _grown(self, entry: Entry, content: Content) -> Problem | None:
        """A recording that grew after it was queued must not be published as a new video."""
        if (queued := self.files.last_queued(entry.listed.name)) is None:
            return None
        run_id, before = queued
        if before.size >= content.size:
            return None
        if content_of(entry.path, self.checkpoint, first=before.size) != before:
            return None
        return Problem(
            text=printable(f"{entry.path}: it grew after its beginning was queued as {run_id}."),
            remedy=f"onetake cancel {run_id}  # Then rename the file, to publish all of it.",
            holds=True,
        )

    def _store(self, video: Path, info: MediaInfo, content: Content) -> MediaRef:
        self.scratch_dir.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.scratch_dir) as workdir:
            source = video
            if self.section.vertical:
                source = make_vertical(video, info, Path(workdir), self.checkpoint)
            stored = self.intake.media.put(source)
        # A network mount may show new bytes before it shows a new size or time.
        if source == video and stored.sha256 != content.sha256:
            raise _Changed
        return stored

    def _confirm(self, entry: Entry) -> None:
        self.checkpoint()
        if not self._as_listed(entry):
            raise _Changed

    def _as_listed(self, entry: Entry) -> bool:
        try:
            return self.listing.entry(entry.path.name) == entry
        except OSError:
            return False
