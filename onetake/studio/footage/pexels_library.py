"""Pexels searches and downloads, behind a cache on disk."""

import hashlib
import os
import time
import uuid
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from pydantic import BaseModel, ValidationError

from onetake.media import download
from onetake.media.files import MEGABYTE
from onetake.media.process import Checkpoint, carry_on
from onetake.model.errors import InputError, PermanentError, TransientError
from onetake.model.video import HEIGHT, WIDTH
from onetake.studio.footage.settings import PexelsSection

SEARCH_LIFE = timedelta(days=1)
REST = timedelta(hours=1)
"""After a 429. The hourly limit is not in any header."""
MAX_CLIP_BYTES = 200 * MEGABYTE
_KEY_HINT = "PEXELS_API_KEY, or api_key under [pexels]"


class Rendition(BaseModel):
    link: str
    file_type: str | None = None
    width: int | None = None
    height: int | None = None


class Creator(BaseModel):
    name: str | None = None


class StockVideo(BaseModel):
    id: int
    url: str
    duration: float | None = None
    user: Creator = Creator()
    video_files: list[Rendition] = []


class _Page(BaseModel):
    videos: list[StockVideo]


class _Search(_Page):
    # Stored in the file, because the modification time records the last use.
    made_at: float


class PexelsLibrary:
    def __init__(self, section: PexelsSection, cache: Path) -> None:
        self._base_url = section.base_url
        self._cache = cache
        self._key = section.api_key.get_secret_value().strip() if section.api_key else ""
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise InputError(f"Pexels needs a valid key: set {_KEY_HINT}.")

    def remembered(self, query: str, *, max_age: timedelta) -> list[StockVideo] | None:
        file = self._search_file(query)
        try:
            search = _Search.model_validate_json(file.read_bytes())
            os.utime(file)
        except (OSError, ValidationError):
            return None
        return search.videos if time.time() - search.made_at < max_age.total_seconds() else None

    def search(self, query: str) -> list[StockVideo]:
        """Raises TransientError while Pexels is down or over its limit."""
        marker = self._cache / "rate-limited"
        if marker.exists() and time.time() - marker.stat().st_mtime < REST.total_seconds():
            raise TransientError("Pexels is over its rate limit.")
        options = {"query": query, "orientation": "portrait", "size": "medium", "per_page": 40}
        try:
            content = download.fetch(
                f"{self._base_url}/v1/videos/search?{urlencode(options)}",
                limit=4 * MEGABYTE,
                headers={"Authorization": self._key},
            )
            videos = _Page.model_validate_json(content).videos
        except download.RateLimited:
            self._write(marker, [])
            raise
        except (PermanentError, ValidationError) as error:
            if isinstance(error, download.HttpRefusal) and error.status in (401, 403):
                raise InputError(f"Pexels refused the key. Check {_KEY_HINT}.") from None
            raise TransientError("Pexels answered a search with something else.") from None
        search = _Search(videos=videos, made_at=time.time())
        self._write(self._search_file(query), [search.model_dump_json().encode()])
        return videos

    def link_of(self, video: StockVideo) -> str | None:
        """The smallest portrait MP4 that covers the frame, or else the largest."""
        schemes = "https:", urlsplit(self._base_url).scheme + ":"
        sizes = {
            each.link: min(each.width / WIDTH, each.height / HEIGHT)
            for each in video.video_files
            if each.file_type == "video/mp4" and each.link.startswith(schemes)
            if each.width and each.height and each.width < each.height
        }
        return min(sizes, key=lambda link: (sizes[link] < 1, abs(sizes[link] - 1)), default=None)

    def file_of(self, video: StockVideo) -> Path:
        return self._cache / f"{video.id}.mp4"

    def download(self, link: str, file: Path, checkpoint: Checkpoint) -> None:
        self._write(file, download.stream(link, limit=MAX_CLIP_BYTES), checkpoint)

    def _search_file(self, query: str) -> Path:
        digest = hashlib.sha256(f"{self._base_url} {query}".encode()).hexdigest()
        return self._cache / f"search-{digest[:32]}.json"

    def _write(
        self, file: Path, chunks: Iterable[bytes], checkpoint: Checkpoint = carry_on
    ) -> None:
        """Writes the file atomically."""
        self._cache.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{uuid.uuid4().hex}.part")
        try:
            with draft.open("wb") as writer:
                for chunk in chunks:
                    checkpoint()
                    writer.write(chunk)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
