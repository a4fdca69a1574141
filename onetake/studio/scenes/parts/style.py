"""The palette, typeface and language that every scene of a video shares."""

import datetime as dt
import math
from collections.abc import Sequence
from dataclasses import dataclass

from onetake.model.locale import write_date, write_figure
from onetake.model.measure import Cadence, Figure, Format
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import BOLD, HEAVY, MEDIUM, Typeface, printable
from onetake.studio.drawing.typesetting import LEFT, Block, fit
from onetake.studio.palette import Palette
from onetake.studio.scenes.parts.breaks import rebroken
from onetake.studio.scenes.parts.layout import PAGE
from onetake.studio.scenes.parts.motion import mix

_SMALLEST_NAME = 0.7
_LONGEST_NAME = 80


@dataclass(frozen=True)
class Style:
    palette: Palette
    typeface: Typeface
    language: str

    def line(self, text: str, size: float, width: float = PAGE.width, weight: int = BOLD) -> Block:
        """One line, made smaller if it is too wide."""
        return fit(self.typeface, text, size, width, weight=weight)

    def note(self, text: str, width: float = PAGE.width / 3) -> Block:
        """For an axis."""
        return self.line(text, 32, width, MEDIUM)

    def display(
        self, text: str, size: float, width: float, height: float, emphasis: str = ""
    ) -> Block:
        """Large type, wrapped and set tight. The emphasis stays on one line if it can."""
        # Scripts from Hebrew on, in Unicode's order, reach further above and below the line.
        is_tall = any(each.isalpha() and each >= "\u0590" for each in text)
        leading = 1.24 if is_tall else 1.08
        block = fit(
            self.typeface, text, size, width, height, HEAVY, leading=leading, hyphenate=True
        )
        return rebroken(self.typeface, block, width, find(block, emphasis))

    def names(
        self, texts: Sequence[str], size: float, width: float, height: float, weight: int = BOLD
    ) -> list[Block]:
        """Names for a column, at one size unless some are far too long."""
        fitting = [self.line(text, size, width, weight).size for text in texts]
        size = min((each for each in fitting if each >= 0.8 * size), default=size)
        return [self.name(text, size, width, height, weight) for text in texts]

    def name(
        self, text: str, size: float, width: float, height: float, weight: int = BOLD
    ) -> Block:
        """A subject's name. One that would be too small to read loses its end."""
        block = self.line(text, size, width, weight)
        if block.size >= 0.85 * size:
            return block
        for length in range(min(len(text), _LONGEST_NAME), 0, -2):
            short = text if length == len(text) else text[:length].rstrip() + "…"
            block = fit(
                self.typeface, short, 0.85 * size, width, height, weight=weight, leading=1.05
            )
            if block.size >= _SMALLEST_NAME * size:
                break
        return block

    def flush(self, block: Block, box: Box) -> float:
        """The left of a block that is set against the side of a box where the language starts."""
        return box.right - block.width if self.typeface.right_to_left else box.left

    def number(self, value: float, format: Format) -> str:
        return write_figure(value, format, self.language)

    def figure(self, figure: Figure) -> str:
        return self.number(figure.value, figure.format)

    def date(self, date: dt.date, cadence: Cadence, *, year: bool = False) -> str:
        return write_date(date, cadence, self.language, year=year)


class Counter:
    """A figure that counts to its value. It keeps one size, and never outgrows its room."""

    def __init__(
        self, style: Style, figure: Figure, start: float, size: float, width: float = math.inf
    ) -> None:
        self._style, self._figure, self._start = style, figure, start
        ends = style.figure(figure), style.number(start, figure.format)
        blocks = [style.line(text, size, width, HEAVY) for text in ends]
        self._size = min(block.size for block in blocks)
        self.width = max(block.width * self._size / block.size for block in blocks)
        self.final = style.line(ends[0], self._size, width, HEAVY)

    def at(self, progress: float) -> Block:
        return self.showing(mix(self._start, self._figure.value, progress))

    def showing(self, value: float) -> Block:
        if value == self._figure.value:
            return self.final
        text = self._style.number(value, self._figure.format)
        return self._style.line(text, self._size, self.width, HEAVY)


def write(
    canvas: Canvas, block: Block, at: XY, colour: Colour, align: float = LEFT, opacity: float = 1
) -> Box:
    """Draw text with its middle at that height."""
    return canvas.text(block, (at[0], at[1] - block.height / 2), colour, align, opacity=opacity)


def find(block: Block, part: str) -> range:
    """The characters of a block that spell those words."""
    part = printable(part)
    start = block.text.find(part)
    return range(start, start + len(part)) if start >= 0 else range(0)
