"""Getting a video into a container that Instagram has processed. None of this makes a post."""

import re
from datetime import UTC, datetime, timedelta

from onetake.model.errors import TransientError
from onetake.model.publishing import Payload, Refused
from onetake.model.value import Value
from onetake.publishing.platforms.instagram.api import InstagramApi
from onetake.publishing.platforms.instagram.caption import compose
from onetake.publishing.platforms.instagram.errors import REFUSALS, NotFound, daily_cap
from onetake.publishing.platforms.instagram.settings import InstagramSection
from onetake.publishing.platforms.uploading import FileBody, Uploading, UploadProgress
from onetake.publishing.platforms.video import VideoRules

VIDEO = VideoRules(
    platform="Instagram",
    min_seconds=3,
    max_seconds=900,
    max_bytes=299_000_000,
    max_bitrate=25_000_000,
    min_fps=23,
    edit_lists=False,
)

_USABLE_FOR = timedelta(hours=23)
"""A container expires after 24 hours."""


class Container(Value):
    id: str
    account_id: str
    caption: str
    created_at: datetime
    uploaded_at: datetime | None = None


class Progress(UploadProgress):
    UPLOAD_FIELDS = ("container",)

    container: Container | None = None


class Uploader:
    def __init__(
        self, api: InstagramApi, section: InstagramSection, work: Uploading[Progress]
    ) -> None:
        self._api = api
        self._section = section
        self._work = work

    def processed(self, payload: Payload) -> tuple[Container, bool]:
        """A container, and whether it is published already. Raises NotYet until it is ready."""
        container = self._work.progress.container
        # An upload that broke off starts again in a new container.
        if not (container and container.uploaded_at) or (
            container.account_id != self._section.account_id
        ):
            container = self._send(payload)
        assert container.uploaded_at
        try:
            body = self._api.get(container.id, fields="status_code,status")
        except NotFound as error:
            self._work.discard(f"Instagram lost the video. {error}")
        state, now = body.get("status_code"), datetime.now(UTC)
        if state == "PUBLISHED":
            return container, True
        if now - container.created_at > _USABLE_FOR:
            self._work.update(container=None)
            return self.processed(payload)
        if state == "FINISHED":
            return container, False
        if state in ("ERROR", "EXPIRED"):
            status = str(body.get("status", state))
            for subcode in REFUSALS.keys() & map(int, re.findall(r"\d{7}", status)):
                self._work.update(container=None)
                raise Refused(REFUSALS[subcode])
            self._work.processing_failed(status)
        self._work.still_processing(since=container.uploaded_at, wait=now - container.uploaded_at)

    def _send(self, payload: Payload) -> Container:
        section, work = self._section, self._work
        if not self._api.has_room():
            raise daily_cap()
        caption = compose(payload.metadata, hashtags=section.hashtags)
        fields = {
            "media_type": "REELS",
            "upload_type": "resumable",
            "caption": caption,
            "share_to_feed": str(section.share_to_feed).lower(),
        }
        if payload.metadata.synthetic_media:
            fields["is_ai_generated"] = "true"
        with work.conformed(payload.video) as video:
            now = datetime.now(UTC)
            started = self._api.account("POST", "/media", data=fields)
            if not {"id", "uri"} <= set(started):
                raise TransientError("Instagram named no container for the upload.")
            container = Container(
                id=started["id"], account_id=section.account_id, caption=caption, created_at=now
            )
            work.update(container=container)
            self._api.upload(started["uri"], FileBody(video, work.checkpoint))
        container = container.model_copy(update={"uploaded_at": datetime.now(UTC)})
        work.update(container=container)
        return container
