"""Stores the thumbnail and captions that lie beside a video."""

from collections.abc import Callable
from pathlib import Path

from onetake.media.files import MEGABYTE, read_bytes, read_text
from onetake.media.store import MediaStore
from onetake.model.errors import InputError
from onetake.model.video import MediaRef
from onetake.model.watching import Extras
from onetake.publishing.inbox.listing import Entry, printable

_LIMIT = 50 * MEGABYTE
_PICTURES = {b"\xff\xd8\xff": ".jpg", b"\x89PNG": ".png"}


def store_extras(entry: Entry, media: MediaStore, spoken: str | None) -> Extras:
    """One that cannot be used is left out with a warning, and the video goes without it.

    A video has one caption track: that in its `spoken` language if there is one, else English.
    """
    preferred = (_base(spoken or "en"), "en")
    tags = sorted(entry.captions, key=lambda tag: [_base(tag) != each for each in preferred])
    language, *others = tags or [""]
    warnings = [
        printable(f"Left out {entry.captions[tag].name}: a video has one caption track.")
        for tag in others
    ]

    def store(path: Path | None, read: Callable[[Path], tuple[bytes, str]]) -> MediaRef | None:
        if path is None:
            return None
        try:
            content, suffix = read(path)
        except InputError as error:
            warnings.append(printable(f"Left out {error}"))
            return None
        return media.put_chunks([content], suffix)

    thumbnail = store(entry.thumbnail, _picture)
    captions = store(entry.captions.get(language), _subtitles)
    return Extras(
        thumbnail=thumbnail,
        captions=captions,
        captions_language=language if captions else None,
        warnings=tuple(warnings),
    )


def _base(language: str) -> str:
    return language.partition("-")[0].lower()


def _picture(path: Path) -> tuple[bytes, str]:
    content = read_bytes(path, limit=_LIMIT)
    for start, suffix in _PICTURES.items():
        if content.startswith(start):
            return content, suffix
    raise InputError(f"{path}: not a JPEG or PNG picture.")


def _subtitles(path: Path) -> tuple[bytes, str]:
    if "-->" not in (text := read_text(path, limit=_LIMIT)):
        raise InputError(f"{path}: it holds no SubRip captions.")
    return text.encode(), ".srt"
