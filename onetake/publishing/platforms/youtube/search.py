"""The channel's latest uploads, and the labels that say whose they are.

A label is the run's marker, the start of the file's hash, and a random part that names one ticket.
Release 0.1.0 left the hash out.

A session that never finished can leave a placeholder, with the same metadata. It looks just like a
finished upload that is still processing, so only a video past processing is adopted.
"""

import re
import secrets
from collections.abc import Iterator

from onetake.model.publishing import Payload, RecentPost
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.youtube.api import Api
from onetake.publishing.platforms.youtube.resource import is_released, watch_url
from onetake.publishing.platforms.youtube.upload import Upload

PARTS = "snippet,status,fileDetails"
_PAGES = 4
_LABEL = re.compile(r"(?P<marker>onetake[0-9a-f]{12})(?:-(?P<digest>[0-9a-f]{12}))?-[0-9a-f]{6}")


def new_label(payload: Payload) -> str:
    return f"{payload.marker}-{payload.sha256[:12]}-{secrets.token_hex(3)}"


def is_from_first_release(label: str) -> bool:
    return label.count("-") == 1


def has_label(video: Json, label: str) -> bool:
    return label in _names(video)


def is_finished(video: Json) -> bool:
    return video["status"]["uploadStatus"] in ("processed", "rejected")


def own_uploads(api: Api, upload: Upload) -> list[Json]:
    """This ticket's uploads that are whole or may be, best first. The list may lack new ones."""
    own = []
    for video in _latest(api):
        # YouTube has been known to process what it got of an abandoned upload.
        cut_short = int(video.get("fileDetails", {}).get("fileSize", upload.size)) < upload.size
        if has_label(video, upload.label) and not (cut_short and is_finished(video)):
            own.append(video)
    return sorted(own, key=lambda video: (is_released(video), _is_processed(video)), reverse=True)


def labelled_uploads(api: Api) -> Iterator[RecentPost]:
    """What any onetake has uploaded, if it can be seen or ever could be."""
    for video in _latest(api):
        label = next(filter(None, map(_LABEL.fullmatch, _names(video))), None)
        if label and video["status"]["uploadStatus"] != "rejected":
            snippet = video["snippet"]
            yield RecentPost(
                remote_id=video["id"],
                url=watch_url(video["id"]),
                posted_at=snippet["publishedAt"],
                text=f"{snippet['title']}\n{snippet.get('description', '')}",
                marker=label["marker"],
                label=label[0],
                digest=label["digest"] if _is_processed(video) and is_released(video) else None,
            )


def _is_processed(video: Json) -> bool:
    return bool(video["status"]["uploadStatus"] == "processed")


def _names(video: Json) -> list[str]:
    file_name = video.get("fileDetails", {}).get("fileName", "")
    return [file_name.removesuffix(".mp4"), *video["snippet"].get("tags", ())]


def _latest(api: Api) -> Iterator[Json]:
    items = api.items(
        api.data("playlistItems").list,
        pages=_PAGES,
        # A channel has no uploads playlist before its first video.
        tolerate="playlistNotFound",
        playlistId=api.channel()["contentDetails"]["relatedPlaylists"]["uploads"],
        part="contentDetails",
    )
    ids = list(dict.fromkeys(item["contentDetails"]["videoId"] for item in items))
    for video in api.videos(ids, part=PARTS):
        if video["status"]["uploadStatus"] not in ("failed", "deleted"):
            yield video
