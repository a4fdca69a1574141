"""Getting a video onto X and through its processing. None of this makes a post."""

import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NoReturn

from onetake.media.files import MEGABYTE
from onetake.model.publishing import NotYet, Ticket
from onetake.model.value import Value
from onetake.publishing.platforms.uploading import Notes, UploadProgress
from onetake.publishing.platforms.video import conform
from onetake.publishing.platforms.x.api import Media, XApi
from onetake.publishing.platforms.x.errors import MediaGone
from onetake.publishing.platforms.x.settings import XSection
from onetake.publishing.platforms.x.video import VIDEO

MAX_UPLOADS = 3
"""How many uploads of one video X may turn down before the post fails."""

_CHUNK_BYTES = MEGABYTE
_EXPIRY_MARGIN = timedelta(minutes=10)
_MAX_OFFERS = 2
_LONGEST_POLL_SECONDS = 60


class Upload(Value):
    """An upload that X has received in full."""

    media_id: str
    media_key: str
    finished_at: datetime
    expires_at: datetime
    offers: int = 0
    """How often it was passed to `commit`. A repeat means that the last `commit` made no post."""


class Progress(UploadProgress):
    """The ticket."""

    account_id: str = ""
    text: str = ""
    sending: str | None = None
    """The media ID of an upload under way. It makes concurrent attempts' tickets differ."""
    upload: Upload | None = None
    uploads: int = 0


class Uploader:
    """One attempt's work towards a ticket whose upload can be posted."""

    def __init__(self, api: XApi, section: XSection, notes: Notes[Progress]) -> None:
        self._api = api
        self._section = section
        self._notes = notes

    def ready(self, video: Path) -> Ticket:
        upload, media = self._earlier_upload() or self._send(video)
        processing = media.processing_info
        if processing.state == "succeeded":
            return self._notes.update(
                upload=upload.model_copy(update={"offers": upload.offers + 1})
            )
        if processing.state == "failed":
            reason = processing.error.get("message") or "no reason given"
            self._discard(f"X could not process the video ({str(reason)[:300]}).")
        if datetime.now(UTC) - upload.finished_at > self._section.processing_timeout:
            self._discard(f"X did not process the video in {self._section.processing_timeout}.")
        wait = min(max(processing.check_after_secs, 1), _LONGEST_POLL_SECONDS)
        raise NotYet("X is processing the video.", wait=timedelta(seconds=wait))

    def _earlier_upload(self) -> tuple[Upload, Media] | None:
        upload = self._notes.value.upload
        if upload is None or upload.offers >= _MAX_OFFERS:
            return None
        if upload.expires_at - _EXPIRY_MARGIN < datetime.now(UTC):
            return None
        try:
            return upload, self._api.upload_status(upload.media_id)
        except MediaGone as error:
            if upload.offers:
                return None
            self._discard(f"X lost the video while processing it. {error}")

    def _send(self, video: Path) -> tuple[Upload, Media]:
        """Always from the first byte, since X does not say which chunks it has."""
        with tempfile.TemporaryDirectory(prefix="onetake-x-") as folder:
            rules = replace(VIDEO, max_resolution=self._section.max_resolution)
            video = conform(video, Path(folder), rules, self._notes.checkpoint)
            started = self._api.start_upload(video.stat().st_size)
            self._notes.update(sending=started.id, upload=None)
            with video.open("rb") as file:
                for index, chunk in enumerate(iter(lambda: file.read(_CHUNK_BYTES), b"")):
                    self._api.append(started.id, index, chunk)
                    self._notes.update()
        media = self._api.finish_upload(started.id)
        now = datetime.now(UTC)
        upload = Upload(
            media_id=started.id,
            media_key=media.media_key or started.media_key or started.id,
            finished_at=now,
            expires_at=now + timedelta(seconds=media.expires_after_secs),
        )
        self._notes.update(sending=None, upload=upload, uploads=self._notes.value.uploads + 1)
        return upload, media

    def _discard(self, reason: str) -> NoReturn:
        remedy = "Set max_resolution = 720 for this destination, or export the video again."
        wait = self._section.retry_interval
        self._notes.discard(reason, wait=wait, remedy=remedy, upload=None, uploads=0)
