"""Helpers for adapters that keep a typed ticket while they upload a video."""

import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

from onetake.media.files import MEGABYTE
from onetake.media.process import Checkpoint
from onetake.model.publishing import NotYet, Refused, Ticket
from onetake.model.value import Value

_KEEP_EVERY_SECONDS = 2
_MAX_FAILURES = 3


class UploadProgress(Value):
    failures: int = 0
    """Uploads that the platform lost or could not process."""


V = TypeVar("V", bound=UploadProgress)


class Notes(Generic[V]):
    """A ticket as a typed value, stored at every change."""

    def __init__(self, value: V, keep: Callable[[Ticket], None]) -> None:
        self.value = value
        self._keep = keep
        self._kept_at = time.monotonic()

    def update(self, **changes: object) -> Ticket:
        self.value = self.value.model_copy(update=changes)
        ticket = self.value.model_dump(mode="json")
        self._keep(ticket)
        self._kept_at = time.monotonic()
        return ticket

    def checkpoint(self) -> None:
        """Raises if this attempt must stop. Cheap enough to call many times a second."""
        if time.monotonic() - self._kept_at > _KEEP_EVERY_SECONDS:
            self.update()

    def discard(
        self,
        reason: str,
        *,
        wait: timedelta,
        remedy: str = "Export the video again.",
        **changes: object,
    ) -> NoReturn:
        """Count a failed upload. The video is sent again after `wait`, or in the end refused."""
        failures = self.value.failures + 1
        # A person's retry starts with a clean count.
        self.update(failures=failures % _MAX_FAILURES, **changes)
        if failures < _MAX_FAILURES:
            raise NotYet(f"{reason} It will be sent again.", wait=wait)
        raise Refused(f"{reason} That happened {failures} times. {remedy}")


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
