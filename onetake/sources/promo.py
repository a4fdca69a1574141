"""A brief with the user's own pictures."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path

from onetake.media.probe import probe
from onetake.model.errors import InputError
from onetake.model.facts import Facts, SourceHistory
from onetake.sources.settings import MAX_MEDIA, PromoSource

_SUFFIXES = {
    ".jpg",
    ".jpeg",
    ".png",
    ".webp",
    ".bmp",
    ".gif",
    ".mp4",
    ".mov",
    ".m4v",
    ".mkv",
    ".webm",
    ".avi",
}


def gather(section: PromoSource, day: date, history: SourceHistory) -> Facts:
    return Facts(
        kind="promo",
        key=f"promo:{day}",
        date=day,
        headline=section.headline,
        text=section.brief,
        media=checked_media(section.media),
        call_to_action=section.call_to_action,
        link=section.link,
    )


def checked_media(places: Iterable[Path]) -> tuple[str, ...]:
    """Refused now, a wrong path costs no script, and no promo goes out without its product."""
    paths = [path for place in places for path in (_inside(place) if place.is_dir() else [place])]
    if len(paths) > MAX_MEDIA:
        raise InputError(
            f"{len(paths)} images and clips, over the limit of {MAX_MEDIA}. Use fewer."
        )
    for path in paths:
        picture = probe(path).picture
        if not picture or not picture.width:
            raise InputError(f"{path}: holds no picture. Give an image or a video clip.")
    return tuple(str(path.absolute()) for path in paths)


def _inside(folder: Path) -> list[Path]:
    found = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in _SUFFIXES)
    if not found:
        raise InputError(f"{folder}: holds no image or clip. Add some, such as JPEG, PNG or MP4.")
    return found
