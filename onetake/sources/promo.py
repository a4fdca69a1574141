"""`kind = "promo"`: a brief with the user's own pictures."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import Field

from onetake.media.files import PICTURE_SUFFIXES
from onetake.model.errors import InputError
from onetake.model.facts import Facts
from onetake.model.settings import LocalPath
from onetake.sources.options import Line, Occasion, Prose, SourceBase

MAX_MEDIA = 20


class PromoSource(SourceBase):
    kind: Literal["promo"]
    brief: Prose
    headline: Line = ""
    media: tuple[LocalPath, ...] = Field(default=(), max_length=MAX_MEDIA)
    call_to_action: Line = ""
    link: Line = ""

    def gather(self, occasion: Occasion) -> Facts:
        day = occasion.day
        return Facts(
            kind="promo",
            key=f"promo:{day}",
            date=day,
            headline=self.headline,
            text=self.brief,
            media=checked_media(self.media),
            call_to_action=self.call_to_action,
            link=self.link,
        )


def checked_media(places: Iterable[Path]) -> tuple[str, ...]:
    """Checks the files before a script is paid for."""
    from onetake.media.probe import probe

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
    found = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in PICTURE_SUFFIXES)
    if not found:
        raise InputError(f"{folder}: holds no image or clip. Add some, such as JPEG, PNG or MP4.")
    return found
