"""What a watcher tells the ledger about a file."""

from datetime import timedelta
from pathlib import Path

from onetake.model.metadata import Metadata
from onetake.model.post import Route
from onetake.model.series import Part
from onetake.model.value import Value


class Listed(Value):
    """A name in a watched folder, at one moment."""

    name: str
    signature: str
    """Changes when the video, or a file that belongs to it, does."""


class Content(Value):
    sha256: str
    size: int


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
    route: Route
    part_wait: timedelta
    configured: frozenset[str]
    """The names of all watched folders. Any other name in the ledger was renamed or removed."""
