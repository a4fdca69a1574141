"""What the ledger is told about a user's file, and about the folder that it came from."""

from datetime import timedelta
from pathlib import Path
from typing import Literal

from onetake.model.metadata import Metadata
from onetake.model.post import Route
from onetake.model.series import Part
from onetake.model.value import Value
from onetake.model.video import MediaRef

Existing = Literal["ask", "publish", "skip"]
"""What becomes of the videos that a folder holds when it is first seen."""


class Listed(Value):
    """A name in a watched folder, at one moment."""

    name: str
    size: int
    modified: int
    """In nanoseconds."""
    signature: str
    """Changes when the video, or a file that belongs to it, does."""


class Content(Value):
    sha256: str
    size: int


class Fingerprint(Value):
    digest: str | None = None
    """Of the picture and sound. Without one, a file is known by its bytes alone."""
    seconds: float | None = None


class Extras(Value):
    """The thumbnail and captions that lay beside a video."""

    thumbnail: MediaRef | None = None
    captions: MediaRef | None = None
    captions_language: str | None = None
    warnings: tuple[str, ...] = ()


class Sidecar(Value):
    """A video's metadata, from its sidecar file or else from its name."""

    sha256: str | None
    metadata: Metadata
    part: Part | None


class Problem(Value):
    text: str
    remedy: str
    holds: bool = False
    """It keeps back the posts of the file's run that have not gone out."""


class WatchedFolder(Value):
    name: str
    path: Path
    locations: frozenset[str]
    """Its path, absolute and from `data_dir`. Moving the channel leaves one of them unchanged."""
    route: Route
    part_wait: timedelta
    configured: frozenset[str]
    """The names of all watched folders. Any other name in the ledger was renamed or removed."""
