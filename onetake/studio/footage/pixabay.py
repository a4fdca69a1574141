"""Pixabay's video search."""

from datetime import timedelta
from urllib.parse import urlencode

from pydantic import BaseModel

from onetake.media import download
from onetake.studio.footage.library import (
    MAX_CLIP_BYTES,
    MAX_PAGE_BYTES,
    Rendition,
    StockLibrary,
    StockVideo,
)


class _File(BaseModel):
    url: str
    """Empty for a size that the video does not come in."""
    width: int
    height: int
    size: int = 0


class _Hit(BaseModel):
    id: int
    pageURL: str
    tags: str = ""
    duration: float = 0
    user: str = ""
    videos: dict[str, _File]


class _Page(BaseModel):
    hits: list[_Hit]


class PixabayLibrary(StockLibrary):
    name = "Pixabay"
    rest = timedelta(minutes=1)
    bad_key_statuses = (400,)

    def _ask(self, query: str) -> list[StockVideo]:
        options = {"q": query, "video_type": "film", "safesearch": "true", "per_page": 100}
        content = download.fetch(
            f"{self._base_url}/api/videos/?{urlencode({'key': self._key} | options)}",
            limit=MAX_PAGE_BYTES,
        )
        videos = [
            StockVideo(
                id=hit.id,
                page=hit.pageURL,
                subject=hit.tags,
                seconds=hit.duration,
                creator=hit.user,
                renditions=[
                    Rendition(link=file.url, width=file.width, height=file.height)
                    for file in hit.videos.values()
                    if file.url and file.size <= MAX_CLIP_BYTES
                ],
            )
            for hit in _Page.model_validate_json(content).hits
        ]
        # The search cannot ask for portrait videos, so they are put first.
        return sorted(
            videos, key=lambda video: all(at.width >= at.height for at in video.renditions)
        )
