"""Pexels' video search."""

from datetime import timedelta
from urllib.parse import urlencode, urlsplit

from pydantic import BaseModel

from onetake.media import download
from onetake.studio.footage.library import MAX_PAGE_BYTES, Rendition, StockLibrary, StockVideo


class _File(BaseModel):
    link: str
    file_type: str | None = None
    width: int | None = None
    height: int | None = None


class _Creator(BaseModel):
    name: str | None = None


class _Video(BaseModel):
    id: int
    url: str
    duration: float | None = None
    user: _Creator = _Creator()
    video_files: list[_File] = []


class _Page(BaseModel):
    videos: list[_Video]


class PexelsLibrary(StockLibrary):
    name = "Pexels"
    rest = timedelta(hours=1)
    bad_key_statuses = (401, 403)

    def _ask(self, query: str) -> list[StockVideo]:
        options = {"query": query, "orientation": "portrait", "size": "medium", "per_page": 40}
        content = download.fetch(
            f"{self._base_url}/v1/videos/search?{urlencode(options)}",
            limit=MAX_PAGE_BYTES,
            headers={"Authorization": self._key},
        )
        return [
            StockVideo(
                id=video.id,
                page=video.url,
                # Only the page's address says what a video shows: /video/waves-at-dusk-123/.
                subject=urlsplit(video.url).path.removeprefix("/video/"),
                seconds=video.duration or 0,
                creator=video.user.name or "",
                renditions=[
                    Rendition(link=file.link, width=file.width, height=file.height)
                    for file in video.video_files
                    if file.file_type == "video/mp4" and file.width and file.height
                    if file.width < file.height
                ],
            )
            for video in _Page.model_validate_json(content).videos
        ]
