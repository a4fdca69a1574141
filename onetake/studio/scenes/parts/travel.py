"""Carries a subject's mark, and its line, from its place in one scene to its place in the next."""

import numpy as np

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box, Path
from onetake.studio.drawing.paint import Colour
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Spot
from onetake.studio.scenes.parts.layout import PAGE
from onetake.studio.scenes.parts.motion import Array, mix, mix_boxes

_SAMPLES = 240


class Travel:
    def __init__(self, start: Spot, end: Spot, line_colour: Colour) -> None:
        self._start, self._end, self._line_colour = start, end, line_colour
        self._lines = None
        if start.line is not None and end.line is not None:
            self._lines = _zoomed(start, end) or (_resampled(start.line), _resampled(end.line))

    @property
    def has_line(self) -> bool:
        return self._lines is not None

    def draw(self, canvas: Canvas, progress: float) -> None:
        start, end = self._start, self._end
        if self._lines:
            before, after = self._lines
            line = marks.between(before + (after - before) * progress, PAGE.left, PAGE.right)
            with canvas.clipped(self._room(progress)):
                marks.curve(canvas, line, self._line_colour, 5, mix(1, 0.7, progress))
        box, radius = (
            mix_boxes(start.box, end.box, progress),
            mix(start.radius, end.radius, progress),
        )
        canvas.box(box, start.colour.towards(end.colour, progress), radius=radius)

    def _room(self, progress: float) -> Box:
        before, after = (
            Path.through(spot.line).box
            for spot in (self._start, self._end)
            if spot.line is not None
        )
        return mix_boxes(before, after, progress).inset(-8)


def _zoomed(start: Spot, end: Spot) -> tuple[Array, Array] | None:
    """If one line is the last part of the other: the longer, as each scene would draw it."""
    short, long = sorted((start, end), key=lambda spot: len(spot.values))
    count = len(short.values)
    if count < 2 or short.values != long.values[-count:] or short.line is None or long.line is None:
        return None
    shared = long.line[-count:]
    if not np.ptp(shared, axis=0).all():
        return None
    stretch = np.ptp(short.line, axis=0) / np.ptp(shared, axis=0)
    enlarged = short.line[-1] + (long.line - shared[-1]) * stretch
    return (enlarged, long.line) if short is start else (long.line, enlarged)


def _resampled(line: Array) -> Array:
    xs = np.linspace(line[0, 0], line[-1, 0], _SAMPLES)
    return np.column_stack([xs, np.interp(xs, *line.T)])
