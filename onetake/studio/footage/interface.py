from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from onetake.media.probe import MediaInfo
from onetake.media.process import Checkpoint
from onetake.model.value import Value


class Shot(Value):
    """A stretch of the video that needs a picture."""

    keywords: tuple[str, ...]
    seconds: float


class Clip(Value):
    """A file that has a picture. It may be shorter than its shot."""

    id: str
    path: Path
    info: MediaInfo
    still: bool = False
    screen_credit: str = ""
    credit: str = ""
    """For the description, with links."""


class Selection(Value):
    clips: tuple[Clip | None, ...]
    """One for each shot. None leaves the shot to the generated background."""
    warnings: tuple[str, ...] = ()


class Footage(Protocol):
    def choose(
        self,
        shots: Sequence[Shot],
        recent: Sequence[str],
        checkpoint: Checkpoint,
        *,
        decode: bool = True,
    ) -> Selection:
        """Pick by keywords, avoiding the clip IDs in `recent`, which is newest first.

        With `decode`, each clip's end, and the part that will be shown, are checked for damage.
        """
