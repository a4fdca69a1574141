"""Stock footage from Pexels.

Footage never fails a video. When Pexels is down, over its limit or has no match,
the shot gets what the cache holds, or else the generated background, with a warning.
"""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from onetake.media.process import Checkpoint
from onetake.model.errors import InputError, PermanentError, TransientError
from onetake.model.prose import plain
from onetake.studio.footage.interface import Clip, Selection, Shot
from onetake.studio.footage.pexels_library import SEARCH_LIFE, PexelsLibrary, StockVideo
from onetake.studio.footage.settings import PexelsSection
from onetake.studio.footage.usable import usable_clip

_SEARCHES_PER_SHOT = 3
_FAILURES_PER_VIDEO = 4
"""After this many bad downloads, the rest of the video comes from the cache."""


class PexelsFootage:
    def __init__(self, section: PexelsSection, cache: Path) -> None:
        self._library = PexelsLibrary(section, cache)

    def choose(
        self,
        shots: Sequence[Shot],
        recent: Sequence[str],
        checkpoint: Checkpoint,
        *,
        decode: bool = True,
    ) -> Selection:
        picker = _Picker(self._library, recent, checkpoint, decode)
        clips = tuple(picker.pick(shot) for shot in shots)
        return Selection(clips=clips, warnings=tuple(dict.fromkeys(picker.warnings)))


class _Picker:
    """The choices for one video."""

    def __init__(
        self, library: PexelsLibrary, recent: Sequence[str], checkpoint: Checkpoint, decode: bool
    ) -> None:
        self.warnings: list[str] = []
        self._library = library
        self._decode = decode
        self._checkpoint = checkpoint
        self._recency = {name: place for place, name in enumerate(reversed(recent), start=1)}
        self._played: dict[str, float] = defaultdict(float)
        self._failed: set[int] = set()
        self._answering = True

    def pick(self, shot: Shot) -> Clip | None:
        for video in self._candidates(shot):
            if video.id not in self._failed and (clip := self._clip(video, shot)):
                self._played[clip.id] += shot.seconds
                return clip
        if shot.keywords and self._answering:
            self.warnings.append(f'Pexels had no usable clip for "{", ".join(shot.keywords)}".')
        return None

    def _candidates(self, shot: Shot) -> Iterator[StockVideo]:
        """Best first. A further keyword is searched only if the last one gave nothing new."""
        queries = dict.fromkeys(" ".join(each.lower().split())[:100] for each in shot.keywords)
        repeats: list[StockVideo] = []
        for query in list(filter(None, queries))[:_SEARCHES_PER_SHOT]:
            videos = self._search(query)
            for video in sorted(videos, key=lambda each: (each.duration or 0) < shot.seconds):
                if any(self._staleness(video)):
                    repeats.append(video)
                else:
                    yield video
        yield from sorted(repeats, key=self._staleness)

    def _staleness(self, video: StockVideo) -> tuple[float, int]:
        return self._played[_id(video)], self._recency.get(_id(video), 0)

    def _search(self, query: str) -> list[StockVideo]:
        self._checkpoint()
        if (videos := self._library.remembered(query, max_age=SEARCH_LIFE)) is not None:
            return videos
        if self._answering:
            try:
                return self._library.search(query)
            except TransientError as error:
                self._answering = False
                self.warnings.append(f"Footage came from the cache or was generated: {error}")
        return self._library.remembered(query, max_age=timedelta.max) or []

    def _clip(self, video: StockVideo, shot: Shot) -> Clip | None:
        file = self._library.file_of(video)
        if not self._fetched(video, file):
            return None
        seconds = self._played[_id(video)] + shot.seconds if self._decode else 0
        try:
            clip = usable_clip(file, _id(video), seconds, self._checkpoint)
        except InputError as error:
            file.unlink(missing_ok=True)
            self._leave_out(video, error)
            return None
        return clip.model_copy(update=_credits(video))

    def _fetched(self, video: StockVideo, file: Path) -> bool:
        with contextlib.suppress(FileNotFoundError):
            os.utime(file)  # marks it as used, so that housekeeping keeps it
            return True
        link = self._library.link_of(video)
        if link is None or len(self._failed) >= _FAILURES_PER_VIDEO:
            return False
        try:
            self._library.download(link, file, self._checkpoint)
        except (PermanentError, TransientError) as error:
            self._leave_out(video, error)
            return False
        return True

    def _leave_out(self, video: StockVideo, error: Exception) -> None:
        self._failed.add(video.id)
        self.warnings.append(f"Left out Pexels video {video.id}: {error}")


def _credits(video: StockVideo) -> dict[str, str]:
    # The name is untrusted. It must not add a link, or angle brackets.
    name = " ".join(re.sub(r"[<>@#/:]", " ", plain(video.user.name or "")).split())[:60]
    return {
        "screen_credit": f"Video: {name} / Pexels" if name else "Video: Pexels",
        "credit": f"Video{name and ' by '}{name} on Pexels: {video.url}",
    }


def _id(video: StockVideo) -> str:
    return f"pexels:{video.id}"
