"""Bars that grow and change places as the dates go by."""

import datetime as dt
import math
from typing import NamedTuple

import numpy as np

from onetake.model.charts import Race
from onetake.model.locale import write_date
from onetake.model.video import FPS
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box, Path
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import RIGHT, Block, fit
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.clock import Clock, Stop
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.figures import Notation
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import Array, mix, smoothed, uncovered
from onetake.studio.scenes.parts.rows import Spotlight, draw_gap
from onetake.studio.scenes.parts.scales import as_array, as_days
from onetake.studio.scenes.parts.style import write

_MOST_ROWS = 9
_PITCH = (72, 150)
_NAME_WIDTH, _VALUE_WIDTH = 280, 220
_GAP = 18
_RADIUS = 10
_SWAP_FRAMES = 4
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
        lights = (Spotlight(speech, label) for label in self._labels)
        self._lights = {index: light for index, light in enumerate(lights) if light.moves}

        self._run(chart, np.column_stack([as_array(each.values) for each in traces]))
        self._lay_out(box)
        # The date goes in the corner under the long bars, or else in a strip of its own.
        sizes = [
            style.line(max(self._dates, key=len), each, 420, HEAVY).size for each in _DATE_SIZES
        ]
        fitting = next(filter(self._fits_the_corner, sizes), None)
        self._date_size = fitting or sizes[-1]
        if not fitting:
            self._lay_out(box._replace(bottom=box.bottom - 1.1 * self._date_size))
        rows = np.stack([self._places, self._written, self._lengths], axis=2).tolist()
        self._frames = [
            [_Row(trace, *row) for trace, row in enumerate(frame) if row[0] < self._rows - 0.4]
            for frame in rows
        ]

    def _run(self, chart: Race, table: Array) -> None:
        """Works out every frame's date and values."""
        style, speech, days = self._stage.style, self._stage.speech, as_days(chart.dates)
        self._clock = _clock(self._stage, chart, days, table)
        self._opening = speech.move(0, min(1.6, speech.latest))
        self.moves = [self._opening, *self._clock.moves]
        frames = max(0, math.ceil(max(each.end for each in self.moves) * FPS)) + _SWAP_FRAMES + 2
        places = [self._clock.at(frame / FPS) for frame in range(frames)]
        clocked = np.interp(places, (0, 1), (days[0], days[-1])).round(3)
        self._values = np.column_stack([_between(days, each, clocked) for each in table.T])
        is_running = (np.diff(clocked, prepend=clocked[0]) != 0)[:, None]
        self._running = smoothed(is_running, _SWAP_FRAMES).ravel().tolist()
        # A bar glides across a gap in the data, but no such figure comes to rest.
        self._written = np.where(is_running, self._values, table[np.searchsorted(days, clocked)])

        year = chart.dates[0].year != chart.dates[-1].year
        dates = [dt.date.fromordinal(int(day)) for day in clocked]
        texts = {date: style.date(date, chart.cadence, year=year) for date in set(dates)}
        self._dates = [texts[date] for date in dates]

    def _lay_out(self, box: Box) -> None:
        """Works out every frame's places and lengths."""
        style, values, labels = self._stage.style, self._values, self._labels
        self._rows = rows = max(2, min(_MOST_ROWS, len(labels), int(box.height // _PITCH[0])))
        self._pitch = min(_PITCH[1], box.height / rows)
        self._top, self._size = box.top, clamp(self._pitch * 0.44, 34, 44)
        is_story = [bool(each) for each in self._colours]
        places, self._skipped = _places(values, is_story, rows)
        self._places = smoothed(places, _SWAP_FRAMES)
        shown = self._places < rows - 0.4
        ever = np.flatnonzero(shown.any(axis=0)).tolist()
        names = style.names([labels[at] for at in ever], self._size, _NAME_WIDTH, self._pitch - 6)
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
        low &= (self._places < self._rows - 0.4) & ~np.isnan(self._values)
        ends = np.array(self._zeros)[:, None] + np.maximum(0, self._lengths)
        values = self._values[low].min(initial=0), self._values[low].max(initial=0)
        widest = max(self._figure(each, self._value_width).width for each in values)
        if self._notation.format.compact:
            widest = self._value_width  # The largest, such as 1B, need not be the widest.
        width = self._date(max(self._dates, key=len), size).width
        return bool(ends[low].max(initial=0) + 2 * _GAP + widest < box.right - 1.03 * width)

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
        return min(round(time * FPS), len(self._dates) - 1)

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, box, frame = self._stage.style.palette, self._stage.box, self._frame(time)
        running = self._running[frame]
        date = self._date(self._dates[frame], self._date_size)
        write(
            canvas,
            date,
            (box.right, box.bottom - 0.45 * date.size),
            palette.text,
            RIGHT,
            mix(0.9, 0.5, running),
        )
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
        return self._clock.furthest(seconds + 2)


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


def _clock(stage: Stage, chart: Race, days: Array, table: Array) -> Clock:
    """The table's last column is the focus, and the one before it any rival."""
    places = ((days - days[0]) / max(1, days[-1] - days[0])).tolist()
    year = chart.dates[0].year != chart.dates[-1].year
    stops = [
        Stop(said, place)
        for date, place in zip(chart.dates, places, strict=True)
        for said in stage.speech.mentions(
            write_date(date, chart.cadence, stage.style.language, year=year, spoken=True)
        )
    ]
    outcome = 1.0
    if chart.rival and table.shape[1] > 1:
        behind = np.flatnonzero(~(table[:-1, -1] > table[:-1, -2]))
        outcome = places[behind[-1] + 1] if len(behind) else 1
    return Clock(stage.speech, stops, shortest=2.2, longest=math.inf, outcome=outcome)


def _between(days: Array, values: Array, clock: Array) -> Array:
    """A subject's values at those moments. It has none before its first or after its last."""
    known = ~np.isnan(values)
    return np.interp(clock, days[known], values[known], left=np.nan, right=np.nan)


def _places(values: Array, pinned: list[bool], rows: int) -> tuple[Array, list[list[int]]]:
    """Each subject's row in each frame, and the rows above which some are left out.

    Pinned subjects keep a row however low they rank. Any other past the last row waits below it.
    """
    places, skipped = np.full(values.shape, float(rows)), []
    for frame, order in enumerate(np.argsort(-values, axis=1, kind="stable").tolist()):
        ranked = [index for index in order if not math.isnan(values[frame, index])]
        others = [index for index in ranked if not pinned[index]]
        left_out = set(others[rows - (len(ranked) - len(others)) :])
        ranks = [rank for rank, index in enumerate(ranked) if index not in left_out]
        places[frame, [ranked[rank] for rank in ranks]] = range(len(ranks))
        skipped.append([row for row in range(1, len(ranks)) if ranks[row] > ranks[row - 1] + 1])
    return places, skipped
