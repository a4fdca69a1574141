"""A column for each date, from zero. The story's columns rise one by one."""

import bisect

import numpy as np

from onetake.model.charts import Columns, Mark
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.scenes.parts.axes import AXIS_HEIGHT, BottomAxis, ValueAxis
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.labels import Callout, Space
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import Span, mix, wave
from onetake.studio.scenes.parts.scales import Scale, as_days

_WIDEST = 150
_LABEL_ROOM = 150


class ColumnsScene(Drawing):
    def __init__(self, stage: Stage, chart: Columns) -> None:
        style, box, speech = stage.style, stage.box, stage.speech
        self._stage, self._chart, self._palette = stage, chart, style.palette
        known = [(at, value) for at, value in enumerate(chart.trace.values) if value is not None]
        last, latest = known[-1]
        since = min(last, bisect.bisect_left(chart.dates, chart.since)) if chart.since else last
        labelled = chart.marks or (
            Mark(date=chart.dates[last], value=latest, text=style.number(latest, chart.format)),
        )

        floor = box.bottom - AXIS_HEIGHT
        under = _LABEL_ROOM if any(mark.value < 0 for mark in labelled) else 8
        over = _LABEL_ROOM if any(mark.value >= 0 for mark in labelled) else 44
        y = Scale.over([0, *(value for _, value in known)], floor - under, box.top + over)
        pitch = min(_WIDEST, (box.width - 24) / len(chart.dates))
        width = pitch * (0.78 if pitch > 4 else 1)
        centres = box.centre[0] + (np.arange(len(chart.dates)) - (len(chart.dates) - 1) / 2) * pitch
        days = as_days(chart.dates)

        def x_of(day: float) -> float:
            return float(np.interp(day, days, centres))

        self._zero, self._radius = y(0), min(10, width / 4) if width > 8 else 0
        self._largest = max(abs(y.low), abs(y.high))
        columns = [
            (at, value, self._column(float(centres[at]), width, y(value))) for at, value in known
        ]
        self._context = [
            (each, self._colour(v), self._shade(v)) for at, v, each in columns if at < since
        ]
        self._story = [(each, self._colour(v, True)) for at, v, each in columns if at >= since]

        run = speech.run_up(latest, 8)
        split = 1 - clamp(0.2 + 0.1 * len(self._story), 0.3, 0.75)
        self._sweep, self._rise = run.part(0, split), run.part(split, 1)
        space = Space(box._replace(bottom=floor))
        for _, _, column in columns:
            space.add_shape(column)
        self._callouts: list[tuple[Callout, Span]] = []
        self._named: list[tuple[Box, Span]] = []
        for mark in sorted(labelled, key=lambda each: each.date, reverse=True):
            main, x = not self._callouts, x_of(mark.date.toordinal())
            callout = Callout.place(
                style,
                space,
                mark.text,
                (x, y(mark.value) + (8 if mark.value < 0 else -8)),
                self._colour(mark.value, True) if main else style.palette.text,
                size=56 if main else 38,
                filled=main,
                below=mark.value < 0,
                reach=20,
            )
            cue = None if main else speech.cue_of(mark)
            reached = (
                run.end if x >= centres[since] else mix(*self._sweep, (x - box.left) / box.width)
            )
            arrival = speech.arrival(max(cue or 0, reached))
            self._named += [
                (each, arrival)
                for at, _, each in columns
                if at < since and chart.dates[at] == mark.date
            ]
            if callout:
                self._callouts.append((callout, arrival))
        self._axis = ValueAxis(style, space, y, chart.format, box.right, marked=0)
        self._dates = BottomAxis.of_dates(style, box, chart.dates, chart.cadence, x_of)
        self.moves = [run, *(arrival for _, arrival in self._callouts)]

    def _column(self, x: float, width: float, end: float) -> Box:
        top, bottom = sorted((end, self._zero))
        return Box(x - width / 2, min(top, bottom - 2), x + width / 2, bottom)

    def _colour(self, value: float, story: bool = False) -> Colour:
        palette = self._palette
        if self._chart.diverging == "change":
            return palette.trend(value)
        if self._chart.diverging == "level":
            return palette.warm if value >= 0 else palette.cool
        return palette.accent if story else palette.muted

    def _shade(self, value: float) -> float:
        if self._chart.diverging == "level":
            return 0.45 + 0.45 * abs(value) / self._largest
        return 0.5

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        box = self._stage.box
        self._axis.draw_rules(canvas)
        sweep = self._sweep.steady(time)
        for index, (column, colour, shade) in enumerate(self._context):
            place = index / len(self._context)
            reached = 1 if self._stage.opening else clamp((sweep * 1.15 - place) / 0.15)
            opacity = mix(0.45 * shade, shade, reached) + (1 - shade) * wave(sweep, place, 0.2)
            opacity += (1 - shade) * 0.7 * wave(pulse, place)
            canvas.box(column, colour, radius=self._radius, opacity=clamp(opacity))
        for column, arrival in self._named:
            canvas.box(
                column, self._palette.text, radius=self._radius, opacity=arrival.linear(time)
            )
        for index, (_, colour) in enumerate(self._story):
            if risen := self._risen(index, time):
                light = 0.4 * wave(pulse, 0.5 + 0.5 * (index + 1) / len(self._story))
                canvas.box(risen, colour.towards(self._palette.text, light), radius=self._radius)
        rule = Box(box.left, round(self._zero) - 1, box.right, round(self._zero) + 1)
        canvas.box(rule, self._palette.muted)
        self._axis.draw_labels(canvas)
        self._dates.draw(canvas)
        for callout, arrival in self._callouts:
            callout.draw(canvas, arrival.linear(time))

    def _risen(self, index: int, time: float) -> Box | None:
        count, column = len(self._story), self._story[index][0]
        progress = self._rise.staggered(index, count, clamp(1.6 / count, 0.2, 1)).smooth(time)
        if not progress:
            return None
        top, bottom = (mix(self._zero, end, progress) for end in (column.top, column.bottom))
        return column._replace(top=top, bottom=bottom)

    def spot(self, time: float) -> Spot:
        column, colour = self._story[-1]
        flat = column._replace(top=self._zero - 3, bottom=self._zero + 3)
        return Spot(self._risen(len(self._story) - 1, time) or flat, self._radius, colour)
