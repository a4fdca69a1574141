"""The themes, and the brand's colours on top of them."""

import functools
from dataclasses import dataclass

from onetake.studio.brand import BrandSection
from onetake.studio.drawing.paint import Colour

_WHITE, _BLACK = Colour(255, 255, 255), Colour(0, 0, 0)
TEXT_CONTRAST, MARK_CONTRAST = 4.5, 3.0
"""WCAG's ratios: for small text, and for large text and graphics."""

_ROLES = ("background", "glow", "text", "accent", "up", "down", "warm", "cool", "aside")
_THEMES = {
    name: dict(zip(_ROLES, map(Colour.parse, colours.split()), strict=True))
    for name, colours in {
        "night": "#0A1022 #1A275A #F7F8FC #FFD43B #34DB9A #FF6B7A #FFA94D #6FB1FF #C9A6FF",
        "paper": "#FBF5E9 #F2E6CE #17181C #D2440C #067A4B #B5174E #D2440C #1F62B8 #7A3DB8",
        "pop": "#2A0A5E #5516AE #FFFFFF #C6FF3D #5CF2B0 #FF85B3 #FFB35C #8FD3FF #FFB35C",
        # For a light background under a dark theme.
        "light": "#FFFFFF #FFFFFF #10131C #1D4ED8 #067A4B #C81E3A #D2440C #0B7285 #9C36B5",
    }.items()
}


@dataclass(frozen=True)
class Palette:
    background: Colour
    glow: Colour
    """The background's top right corner."""
    text: Colour
    accent: Colour
    up: Colour
    down: Colour
    warm: Colour
    """Above an average."""
    cool: Colour
    """Below an average, and the subject that the main one is compared with."""
    aside: Colour
    """A subject that is neither the main one nor its rival."""
    muted: Colour
    """Secondary text."""

    @classmethod
    def of(cls, brand: BrandSection) -> "Palette":
        """The owner's colours are used as given. The theme's move until they can be read."""
        given = {role: Colour.parse(text) for role in _ROLES if (text := getattr(brand, role, ""))}
        theme = _THEMES[brand.theme]
        background = given.get("background", theme["background"])
        if _is_dark(background) != _is_dark(theme["background"]):
            theme = _THEMES["night" if _is_dark(background) else "light"]
        if background == theme["background"] != _WHITE:
            glow = theme["glow"]
        else:
            glow = _glow(background, given.get("accent", theme["accent"]))
        grounds = background, given.get("glow", glow)
        colours = {role: _readable(theme[role], grounds, MARK_CONTRAST) for role in _ROLES[3:]}
        colours["text"] = _readable(theme["text"], grounds, TEXT_CONTRAST)
        colours |= {"background": background, "glow": glow} | given
        muted = colours["text"].towards(background, 0.38)
        if _is_dark(background):
            # A plain grey looks dull on a coloured ground.
            muted = muted.towards(_brightened(grounds[1], 220), 0.25)
        muted = _readable(muted, grounds, TEXT_CONTRAST)
        return cls(**colours, muted=muted)

    def trend(self, direction: float) -> Colour:
        return self.up if direction > 0 else self.down if direction < 0 else self.text

    def on(self, fill: Colour) -> Colour:
        """For large text on a shape of that colour."""
        choices = self.background, self.text, _WHITE if _is_dark(fill) else _BLACK
        return next(each for each in choices if contrast(each, fill) >= MARK_CONTRAST)


def contrast(one: Colour, other: Colour) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


@functools.lru_cache(256)
def _luminance(colour: Colour) -> float:
    red, green, blue = (
        level / 3294.6 if level <= 10 else ((level / 255 + 0.055) / 1.055) ** 2.4
        for level in colour
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _is_dark(colour: Colour) -> bool:
    return contrast(colour, _WHITE) > contrast(colour, _BLACK)


def _glow(background: Colour, accent: Colour) -> Colour:
    if not _is_dark(background):
        return background.towards(accent, 0.12)
    glow = _brightened(background, max(background) + 56)
    return glow if contrast(glow, _WHITE) >= TEXT_CONTRAST else background.towards(_BLACK, 0.25)


def _brightened(colour: Colour, brightest: float) -> Colour:
    """The same hue, with its strongest channel at that level."""
    levels = [max(level, 1) for level in colour]
    return Colour(*(level * min(255, brightest) / max(levels) for level in levels))


def _readable(colour: Colour, grounds: tuple[Colour, Colour], ratio: float) -> Colour:
    extreme = _WHITE if _is_dark(grounds[0]) else _BLACK
    steps = (colour.towards(extreme, step / 20) for step in range(20))
    return next(
        (each for each in steps if all(contrast(each, ground) >= ratio for ground in grounds)),
        extreme,
    )
