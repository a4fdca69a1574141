"""Numbers and brackets a streak's columns, across the zero line from them."""

from collections.abc import Sequence

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box, Path
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typesetting import CENTRE
from onetake.studio.scenes.parts.motion import mix
from onetake.studio.scenes.parts.style import Style, write

TALLY_ROOM = 200
"""For the numbers, the bracket and a label."""
_NUMBERED_FROM = 26
"""The width of a column that has room for a number."""


class Tally:
    def __init__(self, style: Style, columns: Sequence[Box], zero: float, *, below: bool) -> None:
        self._side = 1 if below else -1
        self._numbers = [
            (style.line(str(count), 32, each.width + 6), (each.centre[0], zero + 30 * self._side))
            for count, each in enumerate(columns, 1)
            if each.width >= _NUMBERED_FROM
        ]
        edge = zero + self._side * (62 if self._numbers else 22)
        self.box = Box(columns[0].left, min(zero, edge), columns[-1].right, max(zero, edge))
        self.point = self.box.centre[0], edge
        """Where a label joins the bracket."""

    def draw(self, canvas: Canvas, colour: Colour, risen: Sequence[float]) -> None:
        """`risen` is each column's progress."""
        for (number, at), opacity in zip(self._numbers, risen, strict=False):
            write(canvas, number, at, colour, CENTRE, opacity)
        if progress := sum(risen) / len(risen):
            left, right = self.box.left, mix(self.box.left, self.box.right, progress)
            edge, tick = self.point[1], self.point[1] - 12 * self._side
            corners = (left, tick), (left, edge), (right, edge), (right, tick)
            canvas.stroke(Path.through(corners), colour, 3)
