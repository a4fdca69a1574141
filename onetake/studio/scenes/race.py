"""Bars that grow and change places as the dates go by."""

import math
from typing import NamedTuple

import numpy as np

from onetake.model.charts import Race
from onetake.model.video import FPS
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box, Path
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import RIGHT, Block, fit
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.course import Course
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.figures import Notation
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import Span, mix, mix_boxes, uncovered
from onetake.studio.scenes.parts.rows import Spotlight, draw_gap
from onetake.studio.scenes.parts.style import write

_MOST_ROWS = 9
_PITCH = (72, 150)
_NAME_WIDTH, _VALUE_WIDTH = (280, 340), 220
_GAP = 18
_RADIUS = 10
_DATE_SIZES = (124, 104, 88)
_LONGEST_BAR = 2.3
"""Times the story's own. A longer one is broken off, so that the story's are not mere stubs."""


class _Row(NamedTuple):
    """A subject in one frame."""

    trace: int
    place: float
    value: float
    """NaN where it has no figure to show."""
    length: float


class _Copy(NamedTuple):
    """The focus's bar on its way to lie along the rival's."""

    start: Box
    end: Box
    span: Span


class RaceScene(Drawing):
    def __init__(self, stage: Stage, chart: Race) -> None:
        style, box, speech = stage.style, stage.box, stage.speech
        self._stage, self._format = stage, stage.brief(chart.format)
        # What is drawn last lies on top.
        traces = sorted(
            (each for each in chart.traces if any(value is not None for value in each.values)),
            key=lambda each: (each.subject == chart.focus, each.subject == chart.rival),
        )
        looks = {chart.rival: style.palette.cool, chart.focus: style.palette.accent}
        self._colours = [looks.get(each.subject) for each in traces]
        self._ink = style.palette.muted.towards(style.palette.text, 0.4)
        self._labels = [each.label for each in traces]
        lights = (Spotlight(speech, label, self._labels) for label in self._labels)
        self._lights = {index: light for index, light in enumerate(lights) if light.moves}

        self._opening = speech.move(0, min(1.6, speech.latest))
        self._course = course = Course(stage, chart, traces, until=self._opening.end)
        self._lay_out(box)
        # The date goes in the corner under the long bars, or else in a strip of its own.
        sizes = [
            style.line(max(self._course.dates, key=len), each, 420, HEAVY).size
            for each in _DATE_SIZES
        ]
        fitting = next(filter(self._fits_the_corner, sizes), None)
        self._date_size = fitting or sizes[-1]
        if not fitting:
            self._lay_out(box._replace(bottom=box.bottom - 1.1 * self._date_size))
        rows = np.stack([self._places, course.figures, self._lengths], axis=2).tolist()
        self._frames = [
            [_Row(trace, *row) for trace, row in enumerate(frame) if row[0] < self._rows - 0.4]
            for frame in rows
        ]
        self._copies = self._copies_of_the_focus() if len(traces) > 1 and chart.rival else []
        self.moves = [self._opening, *course.clock.moves, *(each.span for each in self._copies)]

    def _lay_out(self, box: Box) -> None:
        """Works out every frame's places and lengths."""
        style, values, labels = self._stage.style, self._course.values, self._labels
        self._rows = rows = max(2, min(_MOST_ROWS, len(labels), int(box.height // _PITCH[0])))
        self._pitch = min(_PITCH[1], box.height / rows)
        self._top, self._size = box.top, clamp(self._pitch * 0.44, 34, 44)
        is_story = [bool(each) for each in self._colours]
        self._places, self._skipped = self._course.places(is_story, rows)
        shown = self._places < rows - 0.4
        ever = np.flatnonzero(shown.any(axis=0)).tolist()
        width = clamp(max(style.line(labels[at], 34).width for at in ever), *_NAME_WIDTH)
        names = style.names([labels[at] for at in ever], self._size, width, self._pitch - 6)
        self._clearance = min(1, 1.3 * max(name.height for name in names) / self._pitch)
        self._names = dict(zip(ever, names, strict=True))
        self._left = box.left + max(name.width for name in names) + _GAP

        seen = np.nan_to_num(np.where(shown, values, 0))
        sizes = np.abs(seen[seen != 0])
        ends = [sizes.min(), sizes.max()] if len(sizes) else []
        self._notation = Notation.shared(style, self._format, ends, np.abs(seen[:, -1]).max())
        extremes = seen.min(), seen.max(), *seen[0], *seen[-1]
        self._value_width = max(self._figure(each, _VALUE_WIDTH).width for each in extremes) + 4
        self._longest = box.right - self._value_width - _GAP - self._left

        below, above = np.maximum(0, -seen.min(axis=1)), np.maximum(0, seen.max(axis=1))
        own = seen[:, is_story].max(axis=1, initial=0)
        if not below.any() and 0 < 1.5 * _LONGEST_BAR * own.max() < above.max():
            above = np.minimum(above, _LONGEST_BAR * np.maximum(own, own.max() / 4))
        # The axis grows more slowly than the bars, so that they are seen to grow.
        ranges = np.sqrt(below + above) * np.sqrt((below + above).max())
        units = self._longest / np.where(ranges > 0, ranges, 1)
        # The view closes in at the start, since the race may stand at its first date for a while.
        units *= [mix(0.7, 1, self._opening.out(frame / FPS)) for frame in range(len(units))]
        self._zeros = (self._left + below * units).tolist()
        self._lengths = np.nan_to_num(values) * units[:, None]

    def _fits_the_corner(self, size: float) -> bool:
        """Whether no bar or figure would ever reach a date of that size."""
        box = self._stage.box
        low = self._top + (self._places + 0.9) * self._pitch > box.bottom - 0.9 * size
        low &= (self._places < self._rows - 0.4) & ~np.isnan(self._course.values)
        ends = np.array(self._zeros)[:, None] + np.maximum(0, self._lengths)
        values = self._course.values[low].min(initial=0), self._course.values[low].max(initial=0)
        widest = max(self._figure(each, self._value_width).width for each in values)
        if self._notation.format.compact:
            widest = self._value_width  # The largest, such as 1B, need not be the widest.
        width = self._date(max(self._course.dates, key=len), size).width
        return bool(ends[low].max(initial=0) + 2 * _GAP + widest < box.right - 1.03 * width)

    def _copies_of_the_focus(self) -> list[_Copy]:
        """They show how many times bigger the rival is, if the race waits long at its start."""
        speech, moves = self._stage.speech, self._course.clock.moves
        named = speech.said(self._labels[-2])
        if not named or len(moves) < 2:
            return []
        span = Span(max(named.end, self._opening.end), moves[1].start - 0.8)
        frame = self._frame(max(0, span.start))
        rows = {row.trace: row for row in self._frames[frame]}
        focus, rival = (rows.get(len(self._labels) - back) for back in (1, 2))
        if span.end - span.start < 1 or not (focus and rival) or focus.length < 20:
            return []
        count = int(rival.length // focus.length) if rival.length <= self._longest else 0
        own, other = self._bar(frame, focus), self._bar(frame, rival)
        laid = own.moved(0, other.top - own.top)
        return [
            _Copy(own, laid.moved(at * own.width, 0), span.staggered(at, count, 0.55))
            for at in range(count if count > 1 else 0)
        ]

    def _figure(self, value: float, width: float) -> Block:
        style, (format, unit) = self._stage.style, self._notation
        text = style.number(value / unit, format)
        return fit(style.typeface, text, self._size, width, tabular=True)

    def _date(self, text: str, size: float) -> Block:
        typeface = self._stage.style.typeface
        return fit(typeface, text, size, 440, weight=HEAVY, tabular=True)

    def _bar(self, frame: int, row: _Row) -> Box:
        middle, half = self._top + (row.place + 0.5) * self._pitch, 0.39 * self._pitch
        zero = self._zeros[frame]
        left, right = zero + min(0, row.length), zero + clamp(row.length, 0, self._longest)
        return Box(left, middle - half, max(right, left + 3), middle + half)

    def _frame(self, time: float) -> int:
        return min(round(time * FPS), len(self._course.dates) - 1)

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, box, frame = self._stage.style.palette, self._stage.box, self._frame(time)
        running = self._course.running[frame]
        date = self._date(self._course.dates[frame], self._date_size)
        corner = box.right, box.bottom - 0.45 * date.size
        write(canvas, date, corner, palette.text, RIGHT, mix(0.9, 0.5, running))
        for place in self._skipped[frame]:
            y = self._top + place * self._pitch
            draw_gap(canvas, palette, box._replace(right=box.centre[0]), y)

        lights = {index: light.at(time) for index, light in self._lights.items()}
        # While the race stands, the rows that are not named step back.
        dimming = 0.45 * max(lights.values(), default=0) * (1 - running)
        rows = self._frames[frame]
        clearances = uncovered([row.place for row in rows], self._clearance)
        for row, clear in zip(rows, clearances, strict=True):
            bar, colour = self._bar(frame, row), self._colours[row.trace]
            presence = clamp((self._rows - 0.4 - row.place) / 0.6)
            if light := lights.get(row.trace, 0):
                self._draw_band(canvas, bar, light * clear)
            if not colour:
                presence *= 1 - dimming * (1 - light)
            strength = presence * (1 if colour else 0.3) * mix(0.4, 1, clear)
            _draw_bar(canvas, bar, colour or palette.text, strength, row.length > self._longest + 1)
            if colour:
                marks.sheen(canvas, bar, _RADIUS, pulse)
            ink, y, opacity = colour or self._ink, bar.centre[1], presence * clear
            write(canvas, self._names[row.trace], (self._left - _GAP, y), ink, RIGHT, opacity)
            if opacity and not math.isnan(row.value):
                figure = self._figure(row.value, self._value_width)
                write(canvas, figure, (bar.right + _GAP, y), ink, opacity=opacity)
        if self._copies:
            self._draw_copies(canvas, time)

    def _draw_copies(self, canvas: Canvas, time: float) -> None:
        leaves, palette = self._course.clock.moves[1].start, self._stage.style.palette
        with canvas.faded(1 - Span(leaves - 0.2, leaves).linear(time)):
            for start, end, span in self._copies:
                if progress := span.smooth(time):
                    box = mix_boxes(start, end.inset(5), progress)
                    canvas.box(box, palette.accent, radius=_RADIUS - 3)
                    canvas.box(box, palette.background, radius=_RADIUS - 3, stroke=3)

    def _draw_band(self, canvas: Canvas, bar: Box, light: float) -> None:
        left, right = self._stage.box.left - 12, bar.right + _GAP + self._value_width
        band = Box(left, bar.top - 5, right, bar.bottom + 5)
        canvas.box(band, self._stage.style.palette.text, radius=_RADIUS + 4, opacity=0.14 * light)

    def spot(self, time: float) -> Spot | None:
        frame, accent = self._frame(time), self._stage.style.palette.accent
        rows = (row for row in self._frames[frame] if self._colours[row.trace] is accent)
        bar = next((self._bar(frame, row) for row in rows), None)
        return bar and Spot(bar, min(_RADIUS, bar.width / 2), accent)

    def strongest_time(self, seconds: float) -> float:
        return self._course.clock.furthest(seconds + 2)


def _draw_bar(canvas: Canvas, bar: Box, colour: Colour, opacity: float, is_broken: bool) -> None:
    if not is_broken:
        canvas.box(bar, colour, radius=min(_RADIUS, bar.width / 2), opacity=opacity)
        return
    cut, slant = bar.right - 56, 0.16 * bar.height
    with canvas.clipped(bar, _RADIUS):
        for end, edge in (bar.left, cut - 7), (bar.right, cut + 7):
            corners = (end, bar.top), (edge + slant, bar.top), (edge - slant, bar.bottom)
            piece = Path.through([*corners, (end, bar.bottom)], closed=True)
            canvas.fill(piece, colour, opacity=opacity)
