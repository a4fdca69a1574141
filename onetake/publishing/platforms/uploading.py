"""What X, Bluesky and Instagram share: upload a video, and wait while it is processed."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import ClassVar, Generic, NoReturn, Self, TypeVar

from onetake.media.files import MEGABYTE
from onetake.media.process import Checkpoint
from onetake.model.publishing import NotYet, Refused, Ticket
from onetake.model.value import Value
from onetake.publishing.platforms.settings import PublicVideoSection
from onetake.publishing.platforms.video import VideoRules, conform

_KEEP_EVERY_SECONDS = 2
_MAX_FAILURES = 3
_SHORTEST_POLL, _LONGEST_POLL = timedelta(seconds=1), timedelta(minutes=1)


class UploadProgress(Value):
    """A ticket."""

    UPLOAD_FIELDS: ClassVar[tuple[str, ...]]
    """Those that describe one upload, and are reset when it is given up."""

    failures: int = 0
    """Uploads that the platform lost or could not process."""

    def without_upload(self) -> Self:
        return self.model_validate(self.model_dump(exclude={*self.UPLOAD_FIELDS}))


P = TypeVar("P", bound=UploadProgress)


class Uploading(Generic[P]):
    """One attempt's work on an upload. Its progress is stored at every change."""

    def __init__(
        self,
        progress: P,
        keep: Callable[[Ticket], None],
        section: PublicVideoSection,
        rules: VideoRules,
    ) -> None:
        self.progress = progress
        self._keep = keep
        self._section = section
        self._rules = rules
        self._kept_at = time.monotonic()

    def update(self, **changes: object) -> Ticket:
        self.progress = self.progress.model_copy(update=changes)
        ticket = self.progress.model_dump(mode="json")
        self._keep(ticket)
        self._kept_at = time.monotonic()
        return ticket

    def checkpoint(self) -> None:
        """Raises if this attempt must stop. Cheap enough to call many times a second."""
        if time.monotonic() - self._kept_at > _KEEP_EVERY_SECONDS:
            self.update()

    @contextmanager
    def conformed(self, video: Path) -> Iterator[Path]:
        """The video, or a temporary copy that the platform takes."""
        with tempfile.TemporaryDirectory(prefix="onetake-upload-") as folder:
            yield conform(video, Path(folder), self._rules, self.checkpoint)

    def still_processing(self, *, since: datetime, wait: timedelta) -> NoReturn:
        platform, timeout = self._rules.platform, self._section.processing_timeout
        if datetime.now(UTC) - since > timeout:
            self.discard(f"{platform} did not process the video in {timeout}.")
        wait = min(max(wait, _SHORTEST_POLL), _LONGEST_POLL)
        raise NotYet(f"{platform} is processing the video.", wait=wait)

    def processing_failed(self, reason: object) -> NoReturn:
        reason = str(reason or "no reason given")[:300]
        self.discard(f"{self._rules.platform} could not process the video ({reason}).")

    def discard(self, reason: str) -> NoReturn:
        """Count a failed upload. The video is sent again, or in the end refused."""
        failures = self.progress.failures + 1
        self.progress = self.progress.without_upload()
        # A person's retry starts with a clean count.
        self.update(failures=failures % _MAX_FAILURES)
        if failures < _MAX_FAILURES:
            raise NotYet(f"{reason} It will be sent again.", wait=self._section.retry_interval)
        raise Refused(f"{reason} That happened {failures} times. {self._rules.remedy}")


class FileBody:
    """A request's body: a file and then `suffix`, with a checkpoint before each megabyte."""

    def __init__(self, path: Path, checkpoint: Checkpoint, suffix: bytes = b"") -> None:
        self._path = path
        self._checkpoint = checkpoint
        self._suffix = suffix

    def __len__(self) -> int:
        return self._path.stat().st_size + len(self._suffix)

    def __iter__(self) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            while chunk := file.read(MEGABYTE):
                self._checkpoint()
                yield chunk
        yield self._suffix
