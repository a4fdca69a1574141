"""Bars that grow and change places as the dates go by."""

import bisect
import math

import numpy as np

from onetake.model.charts import Race
from onetake.model.video import FPS
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box, Path
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import RIGHT, Block, fit
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import Array, Journey, smoothed, uncovered
from onetake.studio.scenes.parts.scales import as_array, as_days
from onetake.studio.scenes.parts.style import write

_MOST_ROWS = 9
_PITCH = (72, 150)
_NAME_WIDTH, _VALUE_WIDTH = 300, 220
_GAP = 18
_SWAP_FRAMES = 5
_DATE_HEIGHT = 112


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
        self._days = days = as_days(chart.dates)
        table = np.column_stack([as_array(each.values) for each in traces])

        self._clock = Journey(speech.move(speech.first + 0.2, speech.latest), days[0], days[-1])
        if (
            chart.rival
            and len(traces) > 1
            and (passed := _overtake(days, table[:, -1], table[:, -2]))
        ):
            self._clock = Journey.by_way_of(
                self._clock.span, days[0], days[-1], passed, speech.landing()
            )
        frames = max(0, math.ceil(self._clock.span.end * FPS)) + _SWAP_FRAMES + 2
        self._clocked = [self._clock.at(frame / FPS) for frame in range(frames)]
        self._values = np.column_stack([_between(days, each, self._clocked) for each in table.T])
        self.moves = [self._clock.span]

        self._dates = [
            style.date(date, chart.cadence, year=chart.dates[0].year != chart.dates[-1].year)
            for date in chart.dates
        ]
        self._date_size = style.line(max(self._dates, key=len), 116, 420, HEAVY).size
        self._lay_out(box, [each.label for each in traces])
        self._date_y = box.bottom - self._date_size * 0.45
        if self._covers_the_corner():
            self._lay_out(box._replace(bottom=box.bottom - _DATE_HEIGHT), [t.label for t in traces])

    def _lay_out(self, box: Box, labels: list[str]) -> None:
        """Works out every frame's places and lengths."""
        style, values = self._stage.style, self._values
        self._rows = rows = max(2, min(_MOST_ROWS, len(labels), int(box.height // _PITCH[0])))
        self._pitch = min(_PITCH[1], box.height / rows)
        self._top, self._size = box.top, clamp(self._pitch * 0.44, 34, 44)
        places, self._skipped = _places(values, [bool(each) for each in self._colours], rows)
        self._places = smoothed(places, _SWAP_FRAMES)
        shown = self._places < rows - 0.4
        ever = np.flatnonzero(shown.any(axis=0)).tolist()
        names = style.names([labels[at] for at in ever], self._size, _NAME_WIDTH, self._pitch - 6)
        self._clearance = min(1, 1.2 * max(name.height for name in names) / self._pitch)
        self._names = dict(zip(ever, names, strict=True))
        seen = np.nan_to_num(np.where(shown, values, 0))
        extremes = (
            style.number(each, self._format) for each in (seen.min(), seen.max(), *seen[-1])
        )
        self._value_width = max(self._figure(text, _VALUE_WIDTH).width for text in extremes) + 12
        self._left = box.left + max(name.width for name in self._names.values()) + _GAP
        length = box.right - self._value_width - _GAP - self._left

        # The axis grows more slowly than the longest bar, so that the bar is seen to grow.
        below = np.maximum(0, -seen.min(axis=1))
        ranges = below + np.maximum(0, seen.max(axis=1))
        ranges = np.sqrt(ranges) * np.sqrt(ranges.max())
        units = length / np.where(ranges > 0, ranges, 1)
        self._zeros = (self._left + below * units).tolist()
        self._lengths = np.nan_to_num(values) * units[:, None]

    def _covers_the_corner(self) -> bool:
        """Whether a bar or its figure would ever reach the date."""
        box = self._stage.box
        low = self._top + (self._places + 1) * self._pitch > box.bottom - self._date_size * 1.05
        ends = np.array(self._zeros)[:, None] + np.maximum(0, self._lengths)
        reach = ends[low & (self._places < self._rows - 0.4)].max(initial=0)
        width = max(self._date(index).width for index in (0, -1, len(self._dates) // 2))
        return bool(reach + _GAP + self._value_width > box.right - 1.05 * width)

    def _figure(self, text: str, width: float) -> Block:
        return fit(self._stage.style.typeface, text, self._size, width, tabular=True)

    def _date(self, index: int) -> Block:
        typeface = self._stage.style.typeface
        return fit(typeface, self._dates[index], self._date_size, 440, weight=HEAVY, tabular=True)

    def _bar(self, frame: int, index: int) -> Box:
        middle = self._top + (float(self._places[frame, index]) + 0.5) * self._pitch
        zero, half = self._zeros[frame], 0.39 * self._pitch
        left, right = sorted((zero, zero + float(self._lengths[frame, index])))
        return Box(left, middle - half, max(right, left + 3), middle + half)

    def _frame(self, time: float) -> int:
        return min(round(time * FPS), len(self._clocked) - 1)

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        style, box, frame = self._stage.style, self._stage.box, self._frame(time)
        palette = style.palette
        # Between two rows, show the later date: the data first has the new order then.
        date = self._date(bisect.bisect_left(self._days, self._clocked[frame]))
        write(canvas, date, (box.right, self._date_y), palette.text, RIGHT, 0.36)
        for row in self._skipped[frame]:
            y = self._top + row * self._pitch
            rule = Path.through([(box.left, y), (box.centre[0], y)])
            canvas.stroke(rule, palette.muted, 3, dash=(1, 10))

        shown = np.flatnonzero(self._places[frame] < self._rows - 0.4).tolist()
        places = self._places[frame, shown].tolist()
        for index, place, clear in zip(
            shown, places, uncovered(places, self._clearance), strict=True
        ):
            bar, colour = self._bar(frame, index), self._colours[index]
            presence = clamp((self._rows - 0.4 - place) / 0.6)
            radius, fill = min(12, bar.width / 2), colour or palette.text
            canvas.box(bar, fill, radius=radius, opacity=presence * (1 if colour else 0.3))
            if colour is palette.accent:
                marks.sheen(canvas, bar, radius, pulse)
            value, middle, opacity = self._values[frame, index], bar.centre[1], presence**2 * clear
            if opacity and not math.isnan(value):
                name, ink = self._names[index], colour or palette.muted.towards(palette.text, 0.4)
                write(canvas, name, (self._left - _GAP, middle), ink, RIGHT, opacity)
                figure = self._figure(style.number(value, self._format), self._value_width)
                write(canvas, figure, (bar.right + _GAP, middle), ink, opacity=opacity)

    def spot(self, time: float) -> Spot:
        bar = self._bar(self._frame(time), len(self._colours) - 1)
        return Spot(bar, min(12, bar.width / 2), self._stage.style.palette.accent)


def _between(days: Array, values: Array, clock: list[float]) -> Array:
    """A subject's values at those moments. It has none before its first or after its last."""
    known = ~np.isnan(values)
    return np.interp(clock, days[known], values[known], left=np.nan, right=np.nan)


def _overtake(days: Array, focus: Array, rival: Array) -> float | None:
    """The moment when the two last changed places."""
    lead = focus - rival
    changes = np.flatnonzero((lead[:-1] > 0) != (lead[1:] > 0))
    if not len(changes) or np.isnan(lead[changes[-1] : changes[-1] + 2]).any():
        return None
    at = changes[-1]
    return float(days[at] + (days[at + 1] - days[at]) * lead[at] / (lead[at] - lead[at + 1]))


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
