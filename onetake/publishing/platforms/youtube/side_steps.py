"""What follows a post. YouTube would take a caption track or a playlist entry twice."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path

from googleapiclient.http import MediaIoBaseUpload

from onetake.model.metadata import Privacy
from onetake.model.publishing import NotYet, Payload
from onetake.publishing.platforms.youtube.api import Api
from onetake.publishing.platforms.youtube.release import processed_video
from onetake.publishing.platforms.youtube.resource import final_privacy, language_of, poll_wait

_PLAYLIST_PAGES = 100


@dataclass(frozen=True)
class SideStep:
    """Both take the video's ID. A step that can be repeated needs no `is_done`."""

    do: Callable[[str], None]
    is_done: Callable[[str], bool] | None = None


def side_steps(api: Api, payload: Payload) -> dict[str, SideStep]:
    metadata, section = payload.metadata, api.section
    steps = {}
    if payload.thumbnail:
        steps["thumbnail"] = SideStep(partial(_set_thumbnail, api, payload.thumbnail))
    if payload.captions:
        language = payload.captions_language or language_of(metadata, section) or "en"
        steps["captions"] = SideStep(
            partial(_add_captions, api, payload.captions, language),
            partial(_has_captions, api, language),
        )
    for playlist_id in (*section.playlist_ids, *metadata.playlist_ids):
        steps[f"playlist {playlist_id}"] = SideStep(
            partial(_add_to_playlist, api, playlist_id), partial(_in_playlist, api, playlist_id)
        )
    privacy = final_privacy(metadata, section)
    for title in (*section.playlist_titles, *metadata.playlist_titles):
        steps[f'playlist "{title}"'] = SideStep(
            partial(_add_to_titled_playlist, api, title, privacy),
            partial(_in_titled_playlist, api, title),
        )
    return steps


def _set_thumbnail(api: Api, image: Path, video_id: str) -> None:
    video = processed_video(api, video_id)
    if video.get("contentDetails", {}).get("hasCustomThumbnail"):
        return
    if video.get("processingDetails", {}).get("processingStatus") == "processing":
        raise NotYet(
            "A thumbnail set during processing may not apply.", wait=poll_wait(video, api.section)
        )
    media_type = "image/png" if image.suffix.lower() == ".png" else "image/jpeg"
    media = MediaIoBaseUpload(BytesIO(image.read_bytes()), media_type)
    api.execute(api.data("thumbnails").set(videoId=video_id, media_body=media))


def _has_captions(api: Api, language: str, video_id: str) -> bool:
    tracks = api.call(api.data("captions").list(videoId=video_id, part="snippet"))
    return any(
        track["snippet"].get("trackKind", "").lower() != "asr"
        and track["snippet"]["language"].lower() == language.lower()
        for track in tracks.get("items", [])
    )


def _add_captions(api: Api, captions: Path, language: str, video_id: str) -> None:
    request = api.data("captions").insert(
        part="snippet",
        body={"snippet": {"videoId": video_id, "language": language, "name": "Captions"}},
        media_body=MediaIoBaseUpload(BytesIO(captions.read_bytes()), "application/octet-stream"),
    )
    api.execute(request, tolerate="captionExists", repeatable=False)


def _in_playlist(api: Api, playlist_id: str, video_id: str) -> bool:
    request = api.data("playlistItems").list(playlistId=playlist_id, videoId=video_id, part="id")
    return bool(api.call(request).get("items"))


def _add_to_playlist(api: Api, playlist_id: str, video_id: str) -> None:
    video = {"kind": "youtube#video", "videoId": video_id}
    body = {"snippet": {"playlistId": playlist_id, "resourceId": video}}
    api.execute(api.data("playlistItems").insert(part="snippet", body=body), repeatable=False)


def _in_titled_playlist(api: Api, title: str, video_id: str) -> bool:
    playlist_id = _playlist_titled(api, title)
    return playlist_id is not None and _in_playlist(api, playlist_id, video_id)


def _add_to_titled_playlist(api: Api, title: str, privacy: Privacy, video_id: str) -> None:
    if (playlist_id := _playlist_titled(api, title)) is None:
        body = {"snippet": {"title": title}, "status": {"privacyStatus": privacy}}
        playlist_id = api.call(api.data("playlists").insert(part="snippet,status", body=body))["id"]
    _add_to_playlist(api, playlist_id, video_id)


def _playlist_titled(api: Api, title: str) -> str | None:
    owned = api.items(api.data("playlists").list, pages=_PLAYLIST_PAGES, mine=True, part="snippet")
    return next((item["id"] for item in owned if item["snippet"]["title"] == title), None)
