"""A rendered video: on a worker's disk, and in the media store."""

from pathlib import Path

from onetake.model.value import Value

WIDTH, HEIGHT, FPS = 1080, 1920, 30
LOUDNESS_LUFS = -14.0
MAX_SECONDS = 180
"""The longest video that onetake makes: the usual limit for a short video."""


class Word(Value):
    """A word as it is written, and the seconds in which it is spoken."""

    text: str
    start: float
    end: float


class Timeline(Value):
    seconds: float
    scene_starts: tuple[float, ...]
    words: tuple[Word, ...]


class Cut(Value):
    """The studio's output."""

    video: Path
    thumbnail: Path
    """JPEG."""
    captions: Path
    """SubRip."""
    timeline: Timeline
    clips: tuple[str, ...] = ()
    """IDs of the footage used, so that the next videos can avoid it."""
    credits: tuple[str, ...] = ()
    """Lines that the description must carry."""
    warnings: tuple[str, ...] = ()


class MediaRef(Value):
    """A file in the media store."""

    sha256: str
    size: int
    suffix: str

    @property
    def name(self) -> str:
        return self.sha256 + self.suffix


class Video(Value):
    """A stored cut, or a user's finished file, which has only `file`."""

    file: MediaRef
    thumbnail: MediaRef | None = None
    captions: MediaRef | None = None
    captions_language: str = ""
    """Empty unless their file's name gave one."""
    timeline: Timeline | None = None
    clips: tuple[str, ...] = ()
    credits: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
