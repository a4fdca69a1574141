from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from onetake.media.process import Checkpoint
from onetake.model.video import Timeline

Progress = Callable[[Timeline], object]
"""Given the timeline of the passages spoken so far, which later ones do not change."""


class Voice(Protocol):
    def speak(
        self,
        passages: Sequence[str],
        out: Path,
        checkpoint: Checkpoint,
        progress: Progress | None = None,
    ) -> Timeline:
        """Write one mono 16-bit WAV of all the passages, with natural pauses between them.

        The timeline has a start for each passage, the first at 0, and every word of every passage
        as it is written, punctuation included.
        """
