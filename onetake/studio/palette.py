"""The brand's colours, and how they become video levels."""

from dataclasses import dataclass
from typing import NamedTuple

from onetake.studio.brand import BrandSection


class Colour(NamedTuple):
    red: float
    green: float
    blue: float
    """Each from 0 to 255."""

    @classmethod
    def parse(cls, text: str) -> "Colour":
        return cls(*bytes.fromhex(text.removeprefix("#")))

    def towards(self, other: "Colour", share: float) -> "Colour":
        return Colour(*(a + (b - a) * share for a, b in zip(self, other, strict=True)))

    @property
    def luma(self) -> float:
        return 0.2126 * self.red + 0.7152 * self.green + 0.0722 * self.blue

    @property
    def yuv(self) -> tuple[float, float, float]:
        """BT.709, limited range."""
        return (
            16 + self.luma * 219 / 255,
            128 + (self.blue - self.luma) / 1.8556 * 224 / 255,
            128 + (self.red - self.luma) / 1.5748 * 224 / 255,
        )


@dataclass(frozen=True)
class Palette:
    background: Colour
    glow: Colour
    text: Colour
    accent: Colour
    up: Colour
    down: Colour

    @classmethod
    def of(cls, brand: BrandSection) -> "Palette":
        background = Colour.parse(brand.background)
        dark = background.luma < 140

        def choose(given: str | None, on_dark: str, on_light: str) -> Colour:
            return Colour.parse(given or (on_dark if dark else on_light))

        accent = choose(brand.accent, "#FFD43B", "#1D4ED8")
        if brand.glow:
            glow = Colour.parse(brand.glow)
        elif dark:
            levels = [max(level, 1) for level in background]
            glow = Colour(*(min(255, level * (1 + 74 / max(levels))) for level in levels))
        else:
            glow = background.towards(accent, 0.14)
        return cls(
            background=background,
            glow=glow,
            text=choose(brand.text, "#F7F8FC", "#10131C"),
            accent=accent,
            up=choose(brand.up, "#34DB9A", "#067A4B"),
            down=choose(brand.down, "#FF6B7A", "#C81E3A"),
        )

    @property
    def muted(self) -> Colour:
        return self.text.towards(self.background, 0.28)

    def trend(self, direction: float) -> Colour:
        return self.up if direction > 0 else self.down if direction < 0 else self.text
