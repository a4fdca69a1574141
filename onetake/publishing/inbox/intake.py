"""Turns a user's finished video into a run."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from onetake.ledger import Ledger
from onetake.media.files import MEGABYTE, read_bytes
from onetake.media.fingerprint import fingerprint_of
from onetake.media.probe import MediaInfo, probe
from onetake.media.process import Checkpoint, carry_on
from onetake.media.store import MediaLost, MediaStore
from onetake.model.errors import InputError
from onetake.model.post import Route
from onetake.model.run import Run
from onetake.model.series import find_part
from onetake.model.video import MediaRef
from onetake.model.watching import Fingerprint, Sidecar
from onetake.publishing.inbox.extras import store_extras
from onetake.publishing.inbox.integrity import check_size, check_video_file
from onetake.publishing.inbox.listing import Entry, Listing, printable
from onetake.publishing.inbox.sidecar import read_metadata


@dataclass(frozen=True)
class Intake:
    ledger: Ledger
    media: MediaStore
    zone: ZoneInfo
    route: Route

    def accept(self, video: Path, meta: Path | None = None) -> Run:
        """`meta` takes the place of a sidecar beside the video."""
        check_size(video)
        before = video.stat()
        try:
            info = check_video_file(video)
            entry = Listing(video.parent).entry(video.name)
        except OSError as error:
            place, cause = error.filename or video, error.strerror
            raise InputError(f"{place}: cannot be read ({cause}). Check its owner.") from None
        if entry is None:
            raise InputError(f"{video}: no such file. Check the path.")
        sidecar = self.describe(entry._replace(sidecars=(meta,), blockers=()) if meta else entry)
        stored = self.media.put(video)
        after = video.stat()
        changed = (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns)
        # Storing a file that is already in the store updates its modification time.
        if changed and not video.samefile(self.media.path(stored)):
            raise InputError(f"{video}: it is still being written. Publish it once it is whole.")
        fingerprint = self.fingerprint(self.media.path(stored), info, carry_on)
        self.ledger.fingerprints.add(stored.sha256, fingerprint)
        extras = store_extras(entry, self.media, sidecar.metadata.language)
        run = self.ledger.runs.add_file(
            stored,
            sidecar.metadata,
            self.route,
            stated=sidecar.sha256 is not None,
            part=sidecar.part,
            extras=extras,
        )
        self.media.confirm(stored, extras.thumbnail, extras.captions)
        return run

    def describe(self, entry: Entry) -> Sidecar:
        video, sidecar = entry.path, next(iter(entry.sidecars), None)
        if entry.blockers:
            raise InputError(
                f"{video}: {entry.blockers[0].name} beside it looks unfinished. "
                "Let that finish, give it its proper name, or remove it."
            )
        contents = {read_bytes(path, limit=MEGABYTE) for path in entry.sidecars}
        if len(contents) > 1:
            names = " and ".join(path.name for path in entry.sidecars)
            raise InputError(f"{video}: its sidecars {names} differ. Keep one.")
        now, limits = self.ledger.now(), self.route.limits
        metadata = read_metadata(sidecar, video=video, now=now, zone=self.zone, limits=limits)
        return Sidecar(
            sha256=hashlib.sha256(contents.pop()).hexdigest() if contents else None,
            metadata=metadata,
            part=find_part(metadata.title, printable(video.stem)),
        )

    def fingerprint(self, video: Path, info: MediaInfo, checkpoint: Checkpoint) -> Fingerprint:
        """First gives one to each earlier video that this may repeat, and that has none."""
        known = self.ledger.fingerprints
        for earlier in known.lacking(info.seconds):
            known.add(earlier.sha256, self._fingerprint_stored(earlier, checkpoint), has_run=True)
        return fingerprint_of(video, info, checkpoint)

    def _fingerprint_stored(self, ref: MediaRef, checkpoint: Checkpoint) -> Fingerprint:
        try:
            video = self.media.fetch(ref)
            return fingerprint_of(video, probe(video), checkpoint)
        except (MediaLost, InputError):
            return Fingerprint()
