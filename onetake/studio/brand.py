import re
from typing import Annotated, Literal

from pydantic import AfterValidator

from onetake.model.settings import LocalPath, Section


def _hex_colour(colour: str) -> str:
    match = re.fullmatch(r"#?([0-9A-F]{3}|[0-9A-F]{6})", colour.upper())
    if not match:
        raise ValueError('give a colour in hexadecimal, such as "#FFD43B"')
    return "#" + (match[1] if len(match[1]) == 6 else "".join(digit * 2 for digit in match[1]))


Colour = Annotated[str, AfterValidator(_hex_colour)]


class BrandSection(Section):
    """Colours that are left out come from the theme, adjusted to suit the background."""

    theme: Literal["night", "paper", "pop"] = "night"
    background: Colour | None = None
    glow: Colour | None = None
    text: Colour | None = None
    accent: Colour | None = None
    up: Colour | None = None
    down: Colour | None = None
    font: LocalPath | None = None
    logo: LocalPath | None = None
