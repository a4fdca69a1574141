"""Getting a video through Bluesky's video service. None of this makes a post."""

import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path

from onetake.model.errors import TransientError
from onetake.model.publishing import Refused
from onetake.model.value import Value
from onetake.publishing.platforms.bluesky.api import (
    UPLOAD_LIMIT_WAIT,
    BlueskyApi,
    unconfirmed_email,
)
from onetake.publishing.platforms.bluesky.settings import BlueskySection
from onetake.publishing.platforms.errors import closed_for
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.uploading import FileBody, Uploading, UploadProgress
from onetake.publishing.platforms.video import VideoRules, examine

VIDEO = VideoRules(platform="Bluesky", min_seconds=0.5, max_seconds=600, max_bytes=299_000_000)

_LIMITS = "app.bsky.video.getUploadLimits"
_MAX_OFFERS = 2
_POLL = timedelta(seconds=2)


class Job(Value):
    id: str
    started_at: datetime
    size: tuple[int, int]


class Progress(UploadProgress):
    UPLOAD_FIELDS = ("job",)

    did: str = ""
    server: str = ""
    job: Job | None = None
    uploads: int = 0
    key: str = ""
    record: Json | None = None
    """What `commit` writes."""
    offers: int = 0
    """How often this job was passed to `commit`. A repeat means that the last made no post."""


def require_room(api: BlueskyApi, section: BlueskySection) -> None:
    """Raises unless the account may upload a video now."""
    token = api.service_token(section.video_url, _LIMITS)
    limits = api.call(section.video_url, _LIMITS, token=token)
    if limits.get("canUpload"):
        return
    # Only accounts on Bluesky's own servers need this, so the service's answer comes first.
    if not api.session().email_confirmed:
        raise unconfirmed_email()
    reason = str(limits.get("message") or limits.get("error") or "no reason given")[:200]
    raise closed_for(UPLOAD_LIMIT_WAIT, f"Bluesky takes no video from this account now ({reason}).")


class Uploader:
    def __init__(self, api: BlueskyApi, section: BlueskySection, work: Uploading[Progress]) -> None:
        self._api = api
        self._section = section
        self._work = work

    def processed(self, video: Path) -> tuple[Json, Job]:
        """The blob that a record can name. Raises NotYet until there is one."""
        if self._work.progress.job and self._work.progress.offers >= _MAX_OFFERS:
            # A blob that no record names is deleted, which only a write can show.
            self._work.update(job=None)
        job = self._work.progress.job or self._send(video)
        body = self._api.call(
            self._section.video_url,
            "app.bsky.video.getJobStatus",
            params={"jobId": job.id},
            allow=(400, 404),
        )
        status = _status(body)
        if status.get("blob"):
            return status["blob"], job
        reason = str(status.get("message") or status.get("error") or "no reason given")[:300]
        if status.get("failureCode") == "validation_failure":
            self._work.update(job=None)
            raise Refused(f"Bluesky does not take this video ({reason}). Export it again.")
        if status.get("state") in (None, "JOB_STATE_FAILED"):
            self._work.processing_failed(reason)
        self._work.still_processing(since=job.started_at, wait=_POLL)

    def _send(self, original: Path) -> Job:
        api, work = self._api, self._work
        require_room(api, self._section)
        with work.conformed(original) as video:
            _, picture = examine(video, VIDEO)
            work.update()
            # The service answers bytes that it has seen with their old job, even a useless one.
            suffix = _padding_box() if work.progress.uploads else b""
            body = api.call(
                self._section.video_url,
                "app.bsky.video.uploadVideo",
                token=api.service_token(work.progress.server, "com.atproto.repo.uploadBlob"),
                params={"did": work.progress.did, "name": f"{work.progress.key}.mp4"},
                data=FileBody(video, work.checkpoint, suffix),
                allow=(409,),
            )
        if not (job_id := _status(body).get("jobId")):
            raise TransientError("Bluesky named no job for the upload.")
        job = Job(id=job_id, started_at=datetime.now(UTC), size=(picture.width, picture.height))
        work.update(job=job, offers=0, uploads=work.progress.uploads + 1)
        return job


def _status(body: Json) -> Json:
    """Bluesky's guide shows a job's status bare, and its schema shows it wrapped."""
    return body.get("jobStatus") or body


def _padding_box() -> bytes:
    """An MP4 box that players skip, with random content."""
    return (24).to_bytes(4) + b"freeonetake:" + secrets.token_bytes(8)
