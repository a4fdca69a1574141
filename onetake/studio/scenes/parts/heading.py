"""A headline with its emphasis, and a line under it that says what a chart shows."""

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import MEDIUM
from onetake.studio.drawing.typesetting import Block, fit
from onetake.studio.scenes.parts.style import Style, find

_SIZE = 92


class Heading:
    def __init__(
        self, style: Style, box: Box, headline: str, emphasis: str = "", subtitle: str = ""
    ) -> None:
        self.texts = headline, emphasis, subtitle
        self._palette = style.palette
        self._block = style.display(headline, _SIZE, box.width, 200, emphasis)
        splits = any(row.start in find(self._block, emphasis)[1:] for row in self._block.rows)
        if splits or self._block.size < 0.82 * _SIZE:
            self._block = style.display(headline, 0.9 * _SIZE, box.width, 272, emphasis)
        self._at = style.flush(self._block, box), box.top
        self._emphasis = find(self._block, emphasis)
        self._subtitle = fit(style.typeface, subtitle, 36, box.width, 72, MEDIUM)
        self._subtitle_at = style.flush(self._subtitle, box), box.top + self._block.height + 16
        bottom = self._subtitle_at[1] + self._subtitle.height
        self.below = box._replace(top=bottom + 34) if headline or subtitle else box

    def draw(self, canvas: Canvas) -> None:
        palette = self._palette
        two_colours(canvas, self._block, self._at, palette.text, self._emphasis, palette.accent)
        canvas.text(self._subtitle, self._subtitle_at, palette.muted)


def two_colours(
    canvas: Canvas, block: Block, at: XY, colour: Colour, part: range, part_colour: Colour
) -> None:
    canvas.text(block, at, colour, only=range(part.start))
    canvas.text(block, at, part_colour, only=part)
    canvas.text(block, at, colour, only=range(part.stop, len(block.text)))
