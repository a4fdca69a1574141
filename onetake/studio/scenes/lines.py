"""Several subjects over time. Their names move with the lines' ends, and a crossing is marked."""

from dataclasses import dataclass

import numpy as np

from onetake.model.charts import Lines, Trace
from onetake.model.video import FPS
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typesetting import Block
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.axes import AXIS_HEIGHT, BottomAxis, ValueAxis
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.labels import Callout, Space, spread
from onetake.studio.scenes.parts.layout import around
from onetake.studio.scenes.parts.motion import DONE, Array, Journey, smoothed, uncovered
from onetake.studio.scenes.parts.scales import Scale, as_array, as_days
from onetake.studio.scenes.parts.style import write

_MOST_LINES, _MOST_NAMED = 12, 5
_NAME_WIDTH = 240
_GAP = 34


@dataclass(frozen=True)
class _Series:
    data: Array
    points: Array
    colour: Colour
    width: float
    name: Block


class LinesScene(Drawing):
    def __init__(self, stage: Stage, chart: Lines) -> None:
        self._stage, self._format = stage, stage.brief(chart.format)
        style, box, speech = stage.style, stage.box, stage.speech
        palette, days = style.palette, as_days(chart.dates)
        traces = _by_importance(chart)[:_MOST_LINES]
        data = [np.column_stack([days, as_array(trace.values)]) for trace in traces]
        names = style.names([trace.label for trace in traces], 34, _NAME_WIDTH, 64)
        ends = [style.number(marks.head(each, np.inf)[1], self._format) for each in data]
        widths = [each.width for each in names[:_MOST_NAMED]]
        widths += [style.line(text, 38, _NAME_WIDTH).width for text in ends[:_MOST_NAMED]]
        self._label_width = max(widths)
        self._pitch = max(each.height for each in names[:_MOST_NAMED]) + 62

        floor = box.bottom - AXIS_HEIGHT
        values = np.concatenate([each[:, 1] for each in data])
        from_zero = 0 <= np.nanmin(values) < np.nanmax(values) / 3
        self._y = y = Scale.over([*values, *[0] * bool(from_zero)], floor - 14, box.top + 50)
        left = box.left + ValueAxis.gutter(style, y, self._format)
        self._x = x = Scale.over(days, left, box.right - self._label_width - _GAP)
        looks = {chart.rival: (palette.cool, 6), chart.focus: (palette.accent, 9)}
        self._series = [
            _Series(
                each,
                np.column_stack([x.each(days), y.each(each[:, 1])]),
                *looks.get(trace.subject, (palette.muted, 4)),
                name,
            )
            for trace, each, name in zip(traces, data, names, strict=True)
        ]
        self._named = self._series[: min(_MOST_NAMED, int((floor - box.top) // self._pitch))][::-1]

        space = Space(Box(box.left, box.top, x.end + 8, floor))
        for series in self._series:
            space.add_line(series.points)
        self._axis = ValueAxis(style, space, y, self._format, x.end)
        self._dates = BottomAxis.of_dates(style, box, chart.dates, chart.cadence, x)
        end = speech.landing(marks.head(data[0], np.inf)[1])
        self._head = Journey(speech.move(speech.first, end), days[0], days[-1])
        self._crossing, self._crossed = None, DONE
        if mark := chart.crossing:
            day, cue = mark.date.toordinal(), speech.cue_of(mark) or speech.landing()
            self._head = Journey.by_way_of(
                speech.move(speech.first, speech.latest), days[0], days[-1], day, cue
            )
            point = x(day), y(mark.value)
            space.take(around(point, 40, 40))
            self._crossing = Callout.place(
                style, space, mark.text, point, palette.text, size=36, filled=True, reach=90
            )
            # It waits until the names have gone by.
            right = self._crossing.box.right if self._crossing else 0
            clear = float(np.interp(right - _GAP + 8, x.each(days), days))
            self._crossed = speech.arrival(self._head.reaches(max(day, clear)))
        self._places = self._place_names(box.top + self._pitch / 2, floor - self._pitch / 2 + 8)
        self.moves = [self._head.span, self._crossed]

    def _place_names(self, top: float, bottom: float) -> Array:
        """Each name's height in each frame."""
        frames = range(max(0, round(self._head.span.end * FPS)) + 8)
        heads = [self._x(self._head.at(frame / FPS)) for frame in frames]
        wishes = [[marks.head(each.points, x)[1] for each in self._named] for x in heads]
        return smoothed(np.array([spread(each, self._pitch, top, bottom) for each in wishes]), 5)

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        style, focus = self._stage.style, self._series[0]
        day = self._head.at(time)
        head = self._x(day)
        self._axis.draw_rules(canvas)
        self._axis.draw_labels(canvas)
        self._dates.draw(canvas)
        told = marks.between(focus.points, 0, head)
        marks.area(canvas, told, focus.colour, np.nanmin(focus.points[:, 1]), self._y.start + 14)
        for series in reversed(self._series):
            marks.curve(canvas, marks.between(series.points, head, np.inf), series.colour, 4, 0.26)
            drawn = marks.between(series.points, 0, head)
            named = any(series is each for each in self._named)
            marks.curve(canvas, drawn, series.colour, series.width, 1 if named else 0.35)
        marks.retrace(canvas, told, style.palette.text, focus.width, pulse)
        if self._crossing:
            arrival = self._crossed.linear(time)
            self._crossing.draw(canvas, arrival)
            marks.dot(canvas, self._crossing.point, style.palette.text, arrival)

        places = self._places[min(round(time * FPS), len(self._places) - 1)].tolist()
        opacities = uncovered(places, self._pitch - 1)
        for series, middle, opacity in zip(self._named, places, opacities, strict=True):
            at = marks.head(series.points, head)
            if series is focus:
                marks.dot(canvas, at, series.colour, pulse=pulse)
            else:
                canvas.circle(at, 8, series.colour)
            text = style.number(marks.head(series.data, day)[1], self._format)
            value = style.line(text, 38, self._label_width)
            with canvas.faded(opacity):
                write(canvas, series.name, (head + _GAP, middle - 21), series.colour)
                write(canvas, value, (head + _GAP, middle + series.name.height / 2), series.colour)

    def spot(self, time: float) -> Spot:
        focus = self._series[0]
        at = marks.head(focus.points, self._x(self._head.at(time)))
        return marks.dot_spot(at, focus.colour, focus.points, focus.data[:, 1])


def _by_importance(chart: Lines) -> list[Trace]:
    """The focus, its rival, then the rest from the highest end down."""
    known = [(each, [v for v in each.values if v is not None]) for each in chart.traces]
    ranked = sorted(
        (each for each in known if each[1]),
        key=lambda each: (
            each[0].subject != chart.focus,
            each[0].subject != chart.rival,
            -each[1][-1],
        ),
    )
    return [trace for trace, _ in ranked]
