"""Grid lines, and the labels along a chart's edges."""

import datetime as dt
from collections.abc import Callable, Sequence

from onetake.model.measure import Cadence, Format
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.typesetting import Block
from onetake.studio.scenes.parts.labels import Space
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.scales import Scale, date_ticks, value_ticks
from onetake.studio.scenes.parts.style import Style

AXIS_HEIGHT = 52


class BottomAxis:
    """Labels along the bottom of a box. One that would touch an earlier one is left out."""

    def __init__(self, style: Style, box: Box, ticks: Sequence[tuple[float, str]]) -> None:
        self._colour = style.palette.muted
        self._labels: list[tuple[Block, Box]] = []
        for x, text in ticks:
            block = style.note(text)
            x = clamp(x, box.left + block.width / 2, box.right - block.width / 2)
            place = around((x, box.bottom - block.height / 2), block.width, block.height)
            if not any(place.inset(-36).overlaps(other) for _, other in self._labels):
                self._labels.append((block, place))
        self.is_complete = len(self._labels) == len(ticks)

    @classmethod
    def of_dates(
        cls,
        style: Style,
        box: Box,
        dates: Sequence[dt.date],
        cadence: Cadence,
        x_of: Callable[[float], float],
    ) -> "BottomAxis":
        ticks = date_ticks(style, dates[0], dates[-1], cadence)
        return cls(style, box, [(x_of(date.toordinal()), text) for date, text in ticks])

    def draw(self, canvas: Canvas) -> None:
        for block, place in self._labels:
            canvas.text(block, (place.left, place.top), self._colour)


class ValueAxis:
    """Faint rules at round values. Its labels take the room that is free when it is made."""

    def __init__(
        self,
        style: Style,
        space: Space,
        scale: Scale,
        format: Format,
        right: float,
        marked: float | None = None,
    ) -> None:
        """`marked` is a level that the chart rules itself."""
        left = space.bounds.left
        self._palette, self._left, self._right = style.palette, left, right
        ticks = [
            (scale(value), style.note(text))
            for value, text in value_ticks(style, scale, format, 5)
            if marked is None or abs(scale(value) - scale(marked)) > 44
        ]

        def on_side(align: int) -> list[tuple[float, Block, Box]]:
            placed = []
            for y, block in ticks:
                x = right - block.width if align else left
                box = Box(x, y - 4 - block.height, x + block.width, y - 4)
                if space.bounds.contains(box) and space.is_free(box):
                    placed.append((y, block, box))
            return placed

        self._ticks = max(on_side(0), on_side(1), key=len)
        for _, _, box in self._ticks:
            space.take(box)
        self._rules = [round(y) for y, _ in ticks] if self._ticks else []

    @staticmethod
    def gutter(style: Style, scale: Scale, format: Format) -> float:
        """The width to keep clear of data, so that every rule can have its label."""
        return 16 + max(style.note(text).width for _, text in value_ticks(style, scale, format, 5))

    def draw_rules(self, canvas: Canvas) -> None:
        for y in self._rules:
            canvas.box(Box(self._left, y - 1, self._right, y + 1), self._palette.text, opacity=0.1)

    def draw_labels(self, canvas: Canvas) -> None:
        for _, block, box in self._ticks:
            canvas.text(block, (box.left, box.top), self._palette.muted)
