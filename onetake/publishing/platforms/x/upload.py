"""Getting a video onto X and through its processing. None of this makes a post."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from onetake.media.files import MEGABYTE
from onetake.model.publishing import Ticket
from onetake.model.value import Value
from onetake.publishing.platforms.http import wait_of
from onetake.publishing.platforms.uploading import Uploading, UploadProgress
from onetake.publishing.platforms.video import VideoRules
from onetake.publishing.platforms.x.api import Media, XApi
from onetake.publishing.platforms.x.errors import MediaGone

VIDEO = VideoRules(
    platform="X",
    min_seconds=0.5,
    max_seconds=1200,
    max_bytes=512_000_000,
    remedy="Set max_resolution = 720 for this destination, or export the video again.",
)
MAX_UPLOADS = 3
"""How many uploads of one video X may turn down before the post fails."""

_CHUNK_BYTES = MEGABYTE
_EXPIRY_MARGIN = timedelta(minutes=10)
_MAX_OFFERS = 2


class Upload(Value):
    """An upload that X has received in full."""

    media_id: str
    media_key: str
    finished_at: datetime
    expires_at: datetime
    offers: int = 0
    """How often it was passed to `commit`. A repeat means that the last `commit` made no post."""


class Progress(UploadProgress):
    UPLOAD_FIELDS = ("upload", "uploads")

    account_id: str = ""
    text: str = ""
    sending: str | None = None
    """The media ID of an upload under way. It makes concurrent attempts' tickets differ."""
    upload: Upload | None = None
    uploads: int = 0


class Uploader:
    """One attempt's work towards a ticket whose upload can be posted."""

    def __init__(self, api: XApi, work: Uploading[Progress]) -> None:
        self._api = api
        self._work = work

    def ready(self, video: Path) -> Ticket:
        upload, media = self._earlier_upload() or self._send(video)
        processing = media.processing_info
        if processing.state == "succeeded":
            return self._work.update(upload=upload.model_copy(update={"offers": upload.offers + 1}))
        if processing.state == "failed":
            self._work.processing_failed(processing.error.get("message"))
        wait = wait_of(processing.check_after_secs) or timedelta(0)
        self._work.still_processing(since=upload.finished_at, wait=wait)

    def _earlier_upload(self) -> tuple[Upload, Media] | None:
        upload = self._work.progress.upload
        if upload is None or upload.offers >= _MAX_OFFERS:
            return None
        if upload.expires_at - _EXPIRY_MARGIN < datetime.now(UTC):
            return None
        try:
            return upload, self._api.upload_status(upload.media_id)
        except MediaGone as error:
            if upload.offers:
                return None
            self._work.discard(f"X lost the video while processing it. {error}")

    def _send(self, original: Path) -> tuple[Upload, Media]:
        """Always from the first byte, since X does not say which chunks it has."""
        with self._work.conformed(original) as video:
            started = self._api.start_upload(video.stat().st_size)
            self._work.update(sending=started.id, upload=None)
            with video.open("rb") as file:
                for index, chunk in enumerate(iter(lambda: file.read(_CHUNK_BYTES), b"")):
                    self._api.append(started.id, index, chunk)
                    self._work.update()
        media = self._api.finish_upload(started.id)
        now = datetime.now(UTC)
        upload = Upload(
            media_id=started.id,
            media_key=media.media_key or started.media_key or started.id,
            finished_at=now,
            expires_at=now + timedelta(seconds=media.expires_after_secs),
        )
        self._work.update(sending=None, upload=upload, uploads=self._work.progress.uploads + 1)
        return upload, media
