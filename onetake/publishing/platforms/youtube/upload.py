"""The resumable upload. A session makes at most one video, however often its bytes are sent."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import requests
from googleapiclient.http import MediaIoBaseUpload
from pydantic import Field

from onetake.media.files import MEGABYTE
from onetake.model.errors import OnetakeError, TransientError
from onetake.model.publishing import NotYet, Payload
from onetake.model.value import Value
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.youtube.api import Api
from onetake.publishing.platforms.youtube.errors import (
    UnknownError,
    error_for,
    json_of,
    retry_after,
)
from onetake.publishing.platforms.youtube.resource import new_video

_MEDIA_TYPE = "video/mp4"


class Upload(Value):
    """The ticket."""

    label: str
    """On every session that this ticket starts. See `search.py`."""
    sha256: str
    size: int
    url: str | None = Field(default=None, repr=False)
    doubted: bool = False
    """The session answered its last status query with a refusal."""


@dataclass(frozen=True)
class Open:
    stored: int


@dataclass(frozen=True)
class Complete:
    video_id: str
    status: Json
    """As it was when the upload ended."""


@dataclass(frozen=True)
class Gone:
    """Expired, perhaps after it made a video."""


@dataclass(frozen=True)
class Refusing:
    """The session answered with a refusal, which may be temporary or final."""

    error: OnetakeError


State = Open | Complete | Gone | Refusing


def start_session(api: Api, payload: Payload, label: str, size: int) -> str:
    """Returns the session's URL. The client's `next_chunk` would send bytes before it is stored."""
    video = new_video(payload.metadata, api.section, label)
    request = api.data("videos").insert(
        part=",".join(video),
        body=video,
        notifySubscribers=api.section.notify_subscribers,
        media_body=MediaIoBaseUpload(BytesIO(), _MEDIA_TYPE, resumable=True),
    )
    request.headers |= {
        "X-Upload-Content-Length": str(size),
        "X-Upload-Content-Type": _MEDIA_TYPE,
        "Slug": f"{label}.mp4",
    }
    if url := api.execute(request).headers.get("Location"):
        return url
    raise TransientError("YouTube gave no address for the upload.")


class Session:
    def __init__(self, api: Api, upload: Upload) -> None:
        self._api = api
        self._url = upload.url
        self._size = upload.size
        self._chunk_size = int(api.section.chunk_mib * MEGABYTE)

    def query(self) -> State:
        return self._put(b"", "*")

    def send_all_but_last(self, video: Path, state: State, between: Callable[[], None]) -> State:
        while isinstance(state, Open) and state.stored + self._chunk_size < self._size:
            between()
            before, state = state, self.send_chunk(video, state.stored)
            if isinstance(state, Open) and state.stored <= before.stored:
                raise TransientError("YouTube stored nothing of a chunk.")
        return state

    def send_chunk(self, video: Path, offset: int) -> State:
        with video.open("rb") as file:
            file.seek(offset)
            chunk = file.read(self._chunk_size)
        if len(chunk) != min(self._chunk_size, self._size - offset):
            raise TransientError("The working copy of the video changed during the upload.")
        return self._put(chunk, f"{offset}-{offset + len(chunk) - 1}")

    def _put(self, body: bytes, span: str) -> State:
        if self._url is None:
            return Gone()
        headers = {"Content-Range": f"bytes {span}/{self._size}", "Content-Type": _MEDIA_TYPE}
        return _state_in(self._api.send("PUT", self._url, body=body, headers=headers))


def _state_in(reply: requests.Response) -> State:
    match reply.status_code:
        case 200 | 201:
            video = json_of(reply)
            return Complete(video["id"], video.get("status", {}))
        case 308:
            if wait := retry_after(reply):
                raise NotYet("YouTube asked for a pause in the upload.", wait=wait)
            stored = reply.headers.get("Range")
            return Open(int(stored.rpartition("-")[2]) + 1 if stored else 0)
        case 404 | 410:
            return Gone()
        case status if 400 <= status < 500:
            return Refusing(error_for(reply))
    raise UnknownError(reply)
