"""Colours and gradients."""

from typing import NamedTuple

from onetake.studio.drawing.geometry import XY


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
        luma = self.luma
        return (
            16 + luma * 219 / 255,
            128 + (self.blue - luma) / 1.8556 * 224 / 255,
            128 + (self.red - luma) / 1.5748 * 224 / 255,
        )


class Stop(NamedTuple):
    at: float
    """From 0 at the start of a gradient to 1 at its end."""
    colour: Colour
    opacity: float = 1


class Linear(NamedTuple):
    start: XY
    end: XY
    stops: tuple[Stop, ...]


Paint = Colour | Linear
