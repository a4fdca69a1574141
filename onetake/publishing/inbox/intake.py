"""Turns a user's finished video into a run."""

from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from onetake.ledger import Ledger
from onetake.media.store import MediaStore
from onetake.model.errors import InputError
from onetake.model.metadata import Metadata
from onetake.model.post import Route
from onetake.model.run import Run
from onetake.model.series import Part, find_part
from onetake.publishing.inbox.integrity import check_size, check_video_file
from onetake.publishing.inbox.listing import printable
from onetake.publishing.inbox.sidecar import read_metadata


@dataclass(frozen=True)
class Intake:
    ledger: Ledger
    media: MediaStore
    zone: ZoneInfo
    route: Route

    def accept(self, video: Path, meta: Path | None = None) -> Run:
        check_size(video)
        before = video.stat()
        try:
            check_video_file(video)
        except OSError as error:
            cause = error.strerror
            raise InputError(f"{video}: cannot be read ({cause}). Check its owner.") from None
        metadata, part = self.describe(video, meta)
        stored = self.media.put(video)
        after = video.stat()
        changed = (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns)
        # Storing a file that is already in the store updates its modification time.
        if changed and not video.samefile(self.media.path(stored)):
            raise InputError(f"{video}: it is still being written. Publish it once it is whole.")
        return self.ledger.runs.add_file(stored, metadata, self.route, stated=bool(meta), part=part)

    def describe(self, video: Path, meta: Path | None) -> tuple[Metadata, Part | None]:
        now, limits = self.ledger.now(), self.route.limits
        metadata = read_metadata(meta, video=video, now=now, zone=self.zone, limits=limits)
        return metadata, find_part(metadata.title, printable(video.stem))
