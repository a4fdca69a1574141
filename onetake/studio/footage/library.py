"""A stock site's searches and downloads, behind a cache on disk."""

import hashlib
import os
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from onetake.media import download
from onetake.media.files import MEGABYTE
from onetake.media.process import Checkpoint, carry_on
from onetake.model.errors import InputError, PermanentError, TransientError
from onetake.model.video import HEIGHT, WIDTH
from onetake.studio.footage.settings import PexelsSection, PixabaySection

SEARCH_LIFE = timedelta(days=1)
"""Pixabay's terms require it."""
MAX_PAGE_BYTES = 4 * MEGABYTE
MAX_CLIP_BYTES = 200 * MEGABYTE


class Rendition(BaseModel):
    link: str
    width: int
    height: int


class StockVideo(BaseModel):
    id: int
    page: str
    subject: str
    """The site's words for what it shows."""
    seconds: float
    creator: str
    renditions: list[Rendition]


class _Search(BaseModel):
    videos: list[StockVideo]
    # In the file, since its modification time says when it was last used.
    made_at: float


class StockLibrary(ABC):
    name: ClassVar[str]
    rest: ClassVar[timedelta]
    """How long to make no search after a 429."""
    bad_key_statuses: ClassVar[tuple[int, ...]]

    def __init__(self, section: PexelsSection | PixabaySection, cache: Path) -> None:
        self._base_url = section.base_url
        self._cache = cache
        self._key = section.api_key.get_secret_value().strip() if section.api_key else ""
        self._key_hint = f"{self.name.upper()}_API_KEY, or api_key under [{self.name.lower()}]"
        if not (self._key and self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{self.name} needs a valid key: set {self._key_hint}.")

    @abstractmethod
    def _ask(self, query: str) -> list[StockVideo]:
        """One request to the site. The best results come first."""

    def remembered(self, query: str, *, max_age: timedelta) -> list[StockVideo] | None:
        file = self._search_file(query)
        try:
            search = _Search.model_validate_json(file.read_bytes())
            os.utime(file)
        except (OSError, ValidationError):
            return None
        return search.videos if time.time() - search.made_at < max_age.total_seconds() else None

    def search(self, query: str) -> list[StockVideo]:
        """Raises TransientError while the site is down or over its limit."""
        marker = self._cache / "rate-limited"
        if marker.exists() and time.time() - marker.stat().st_mtime < self.rest.total_seconds():
            raise TransientError(f"{self.name} is over its rate limit.")
        try:
            videos = self._ask(query)
        except download.RateLimited:
            self._write(marker, [])
            raise
        except (PermanentError, ValidationError) as error:
            if isinstance(error, download.HttpRefusal) and error.status in self.bad_key_statuses:
                raise InputError(f"{self.name} refused the key. Check {self._key_hint}.") from None
            raise TransientError(f"{self.name} answered a search with something else.") from None
        search = _Search(videos=videos, made_at=time.time())
        self._write(self._search_file(query), [search.model_dump_json().encode()])
        return videos

    def link_of(self, video: StockVideo) -> str | None:
        """The smallest file that covers the frame, or else the largest."""
        schemes = "https:", urlsplit(self._base_url).scheme + ":"
        sizes = {
            each.link: min(each.width / WIDTH, each.height / HEIGHT)
            for each in video.renditions
            if each.link.startswith(schemes)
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
