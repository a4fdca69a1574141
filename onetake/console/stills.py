"""Cached preview frames of users' own videos. They are never published."""

import tempfile
import threading
from datetime import timedelta
from pathlib import Path

from onetake.media.probe import SAFE_FORMATS, probe
from onetake.media.process import run
from onetake.media.store import MediaStore
from onetake.model.video import MediaRef

_WIDTH = 360
_LATEST_SECOND = 3
"""Past a fade from black, and quick to decode up to."""


class Stills:
    def __init__(self, media: MediaStore, folder: Path) -> None:
        self._media = media
        self._folder = folder
        self._one_at_a_time = threading.Lock()

    def of(self, video: MediaRef) -> Path:
        """Raises if this host lacks the video: a picture is not worth a download."""
        still = self._folder / f"{video.sha256}.jpg"
        if not still.exists():
            with self._one_at_a_time:
                if not still.exists():
                    self._draw(self._media.path(video).resolve(strict=True), still)
        return still

    def _draw(self, video: Path, still: Path) -> None:
        second = min(probe(video).seconds / 3, _LATEST_SECOND)
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            draft = Path(scratch, "still.jpg")
            arguments = ["ffmpeg", "-v", "error", "-format_whitelist", SAFE_FORMATS]
            arguments += ["-i", f"file:{video}", "-ss", f"{second:.3f}", "-map", "0:V:0"]
            arguments += ["-vf", f"scale={_WIDTH}:{_WIDTH}/dar", "-frames:v", "1", "-update", "1"]
            run([*arguments, f"file:{draft}"], timeout=timedelta(minutes=1))
            draft.replace(still)
