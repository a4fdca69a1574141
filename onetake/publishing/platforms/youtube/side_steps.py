"""What follows a post. Each step looks before it inserts, so it can be repeated."""

from collections.abc import Callable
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


def side_steps(api: Api, payload: Payload) -> dict[str, Callable[[str], None]]:
    """By name. Each takes the video's ID."""
    metadata, section = payload.metadata, api.section
    steps: dict[str, Callable[[str], None]] = {}
    if payload.thumbnail:
        steps["thumbnail"] = partial(_set_thumbnail, api, payload.thumbnail)
    if payload.captions:
        language = language_of(metadata, section) or "en"
        steps["captions"] = partial(_add_captions, api, payload.captions, language)
    for playlist_id in (*section.playlist_ids, *metadata.playlist_ids):
        steps[f"playlist {playlist_id}"] = partial(_add_to_playlist, api, playlist_id)
    privacy = final_privacy(metadata, section)
    for title in (*section.playlist_titles, *metadata.playlist_titles):
        steps[f'playlist "{title}"'] = partial(_add_to_titled_playlist, api, title, privacy)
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


def _add_captions(api: Api, captions: Path, language: str, video_id: str) -> None:
    tracks = api.call(api.data("captions").list(videoId=video_id, part="snippet"))
    for track in tracks.get("items", []):
        automatic = track["snippet"].get("trackKind", "").lower() == "asr"
        if not automatic and track["snippet"]["language"].lower() == language.lower():
            return
    request = api.data("captions").insert(
        part="snippet",
        body={"snippet": {"videoId": video_id, "language": language, "name": "Captions"}},
        media_body=MediaIoBaseUpload(BytesIO(captions.read_bytes()), "application/octet-stream"),
    )
    api.execute(request, tolerate="captionExists")


def _add_to_playlist(api: Api, playlist_id: str, video_id: str) -> None:
    request = api.data("playlistItems").list(playlistId=playlist_id, videoId=video_id, part="id")
    if not api.call(request).get("items"):
        _insert_item(api, playlist_id, video_id)


def _add_to_titled_playlist(api: Api, title: str, privacy: Privacy, video_id: str) -> None:
    playlists = api.data("playlists")
    owned = api.items(playlists.list, pages=_PLAYLIST_PAGES, mine=True, part="snippet")
    playlist = next((item for item in owned if item["snippet"]["title"] == title), None)
    if playlist is None:
        body = {"snippet": {"title": title}, "status": {"privacyStatus": privacy}}
        created = api.call(playlists.insert(part="snippet,status", body=body))
        # A new playlist is empty, and may not be readable yet.
        _insert_item(api, created["id"], video_id)
    else:
        _add_to_playlist(api, playlist["id"], video_id)


def _insert_item(api: Api, playlist_id: str, video_id: str) -> None:
    video = {"kind": "youtube#video", "videoId": video_id}
    snippet = {"playlistId": playlist_id, "resourceId": video}
    api.execute(api.data("playlistItems").insert(part="snippet", body={"snippet": snippet}))
