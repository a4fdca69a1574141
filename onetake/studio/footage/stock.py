"""Stock footage, for the shots whose keywords it matches.

A day's video matters more than its footage. When the site is down, over its limit or has no match,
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
from onetake.studio.footage.library import SEARCH_LIFE, StockLibrary, StockVideo
from onetake.studio.footage.terms import terms
from onetake.studio.footage.usable import usable_clip

_FILLERS = terms("an the of in on at to and with for")
_SEARCHES_PER_SHOT = 3
_FAILURES_PER_VIDEO = 4
"""After this many bad downloads, the rest of the video comes from the cache."""


class StockFootage:
    def __init__(self, library: StockLibrary) -> None:
        self._library = library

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
        self, library: StockLibrary, recent: Sequence[str], checkpoint: Checkpoint, decode: bool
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
            wanted = ", ".join(shot.keywords)
            self.warnings.append(f'{self._library.name} had no usable clip for "{wanted}".')
        return None

    def _candidates(self, shot: Shot) -> Iterator[StockVideo]:
        """Best first. A further keyword is searched only if the last one gave nothing new."""
        queries = dict.fromkeys(" ".join(each.lower().split())[:100] for each in shot.keywords)
        repeats: list[StockVideo] = []
        for query in list(filter(None, queries))[:_SEARCHES_PER_SHOT]:
            videos = [video for video in self._search(query) if _shows(video, query)]
            for video in sorted(videos, key=lambda each: each.seconds < shot.seconds):
                if any(self._staleness(video)):
                    repeats.append(video)
                else:
                    yield video
        yield from sorted(repeats, key=self._staleness)

    def _staleness(self, video: StockVideo) -> tuple[float, int]:
        return self._played[self._id(video)], self._recency.get(self._id(video), 0)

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
        seconds = self._played[self._id(video)] + shot.seconds if self._decode else 0
        try:
            clip = usable_clip(file, self._id(video), seconds, self._checkpoint)
        except InputError as error:
            file.unlink(missing_ok=True)
            self._leave_out(video, error)
            return None
        return clip.model_copy(update=_credits(video, self._library.name))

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

    def _id(self, video: StockVideo) -> str:
        return f"{self._library.name.lower()}:{video.id}"

    def _leave_out(self, video: StockVideo, error: Exception) -> None:
        self._failed.add(video.id)
        self.warnings.append(f"Left out {self._library.name} video {video.id}: {error}")


def _shows(video: StockVideo, query: str) -> bool:
    """A site answers any search with something, so its own words must hold most of the query's."""
    wanted = terms(query) - _FILLERS
    return len(wanted & terms(video.subject)) > len(wanted) / 2


def _credits(video: StockVideo, site: str) -> dict[str, str]:
    # A stranger chose the name. It must not add a link, or angle brackets.
    name = " ".join(re.sub(r"[<>@#/:]", " ", plain(video.creator)).split())[:60]
    return {
        "screen_credit": f"Video: {name} / {site}" if name else f"Video: {site}",
        "credit": f"Video{name and ' by '}{name} on {site}: {video.page}",
    }
