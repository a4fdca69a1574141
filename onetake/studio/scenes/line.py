"""One subject over time. The story's stretch is traced as it is told, and the view may close in."""

import datetime as dt
import math

import numpy as np

from onetake.model.charts import Line, Mark
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Path
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.line_view import LineView
from onetake.studio.scenes.parts.motion import DONE, Array, Journey, Span, mix
from onetake.studio.scenes.parts.scales import Scale, as_array, as_days

_ZOOM_SECONDS = 1.2
_WIDE_SECONDS = 0.5
"""For how long the wide view is seen before it closes in."""


class LineScene(Drawing):
    def __init__(self, stage: Stage, chart: Line) -> None:
        self._stage, self._chart = stage, chart
        self._palette, speech = stage.style.palette, stage.speech
        self._values = as_array(chart.trace.values)
        self._data = np.column_stack([as_days(chart.dates), self._values])
        first = self._data[0, 0]
        self._since = marks.head(self._data, chart.since.toordinal() if chart.since else first)
        self._last = marks.head(self._data, np.inf)
        rise = self._last[1] - self._since[1]
        self._colour = self._palette.trend(rise) if chart.change and rise else self._palette.accent

        self._marks = list(chart.marks)
        if not chart.average and all(m.date.toordinal() != self._last[0] for m in chart.marks):
            day, value = self._last
            text = stage.style.number(value, chart.format)
            self._marks.append(Mark(date=dt.date.fromordinal(int(day)), value=value, text=text))

        level = chart.threshold
        looks_back = bool(level and math.isclose(level.value, self._last[1], rel_tol=1e-6))
        figure = chart.change.value if chart.change else self._last[1]
        figure = chart.average.now.value if chart.average else figure
        landing = speech.landing(figure)
        if looks_back and speech.cue(figure) is None:
            landing = max(speech.earliest, 0.6 * landing)

        self._wide = self._close = self._view(
            chart.average.now.date if chart.average else chart.dates[0]
        )
        self._zoom, start = DONE, speech.first
        if chart.zoom_from and first < chart.zoom_from.toordinal() < self._last[0]:
            self._close, self._zoom = (
                self._view(chart.zoom_from),
                self._time_zoom(chart.zoom_from, landing),
            )
            if self._zoom.end < landing:
                start = max(start, self._zoom.end - 0.2)
        self._head, self._arrivals = self._time_tracing(speech.move(start, landing))
        # A record's level is carried back to the last time that it was matched.
        matched = max([landing + 0.5, *(each.start for each in self._arrivals)])
        self._rule = speech.move(landing, matched) if looks_back else DONE
        self._named = [
            self._time_naming(*each) for each in zip(self._marks, self._arrivals, strict=True)
        ]
        self.moves = [self._head.span, self._zoom, self._rule, *self._arrivals, *self._named]
        if self._close.averages:
            self.moves += self._close.averages.moves

    def _time_naming(self, mark: Mark, arrival: Span) -> Span:
        """A label that is already there is highlighted while the voice gives it."""
        speech = self._stage.speech
        cue = speech.cue(mark.value) or speech.cue_of(mark)
        if not cue or cue < arrival.end + 0.3:
            return DONE
        return Span(cue - 0.2, min(cue + 2, speech.seconds))

    def _time_tracing(self, span: Span) -> tuple[Journey, list[Span]]:
        """The line's head, which reaches each mark as it is named, and when each label appears."""
        speech, start = self._stage.speech, self._since[0]
        cues = [(mark.date.toordinal(), speech.cue_of(mark)) for mark in self._marks]
        named = next((cue for day, cue in cues if day == start), None)
        if named and named + 1 < span.end:
            span = speech.move(max(span.start, named), span.end)
        head = Journey(span, start, self._last[0])
        for day, cue in cues:
            if cue is not None and cue < span.end:
                head.pass_through(day, cue)

        def arrival(day: int, cue: float | None) -> Span:
            # A change cannot be read without the point that it is measured from.
            needed = day == start and self._chart.change and cue and cue > span.start
            if needed or (day <= start and cue is None) or (day == start and speech.opening):
                return DONE
            return speech.arrival(max(cue or 0, head.reaches(day)))

        return head, [arrival(day, cue) for day, cue in cues]

    def _time_zoom(self, zoom_from: dt.date, landing: float) -> Span:
        """After any mark that only the wide view shows. Else before the tracing, or not at all."""
        speech = self._stage.speech
        start = speech.first + _WIDE_SECONDS
        if earlier := [mark for mark in self._marks if mark.date < zoom_from]:
            start = max(landing, *(speech.cue_of(mark) or 0 for mark in earlier)) + 1.5
        elif start + _ZOOM_SECONDS + 1 > landing:
            return DONE
        end = min(start + _ZOOM_SECONDS, speech.latest)
        return speech.move(max(0, end - _ZOOM_SECONDS), end)

    def _view(self, start: dt.date) -> LineView:
        return LineView(
            self._stage, self._chart, self._data, start, self._since, self._marks, self._colour
        )

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, box = self._palette, self._stage.box
        x, y = self._scales(time)
        points = self._points(x, y)
        since, head = x(self._since[0]), x(self._head.at(time))
        zoom = self._zoom.linear(time)
        view = self._close if zoom > 0.5 else self._wide
        labelled = clamp(abs(zoom - 0.5) * 14 - 6)

        if view.value_axis:
            with canvas.faded(labelled):
                view.value_axis.draw_rules(canvas)
        if (threshold := self._chart.threshold) and (ruled := self._rule.smooth(time)):
            level = y(threshold.value)
            rule = Path.through([(box.right, level), (mix(box.right, box.left, ruled), level)])
            canvas.stroke(rule, palette.text, 3, opacity=0.7, dash=(10, 12))
        story = marks.between(points, max(since, x.start), head)
        floor = view.space.bounds.bottom
        marks.area(canvas, story, self._colour, y.end, floor)
        thin = min(5, view.line_width)
        width = thin if view.averages else view.line_width
        context = marks.between(points, x.start, min(since, head))
        to_come = marks.between(points, max(head, x.start), x.end)
        if self._stage.opening:
            # The first frame must already read as the chart.
            with canvas.faded(0.5):
                marks.area(canvas, to_come, self._colour, y.end, floor)
            marks.curve(canvas, to_come, self._colour, width, 0.6)
        else:
            marks.curve(canvas, to_come, self._colour, thin, 0.5)
        marks.curve(canvas, context, palette.muted, thin)
        marks.curve(canvas, story, self._colour, width)
        marks.retrace(canvas, story, palette.text, width, pulse)

        for mark, arrival in zip(self._marks, self._arrivals, strict=True):
            at = x(mark.date.toordinal()), y(mark.value)
            if x.start - 1 <= at[0] < x(self._last[0]):
                marks.dot(canvas, at, palette.text, arrival.linear(time))
        if head > max(x.start, since) or not self._chart.change:
            marks.dot(canvas, marks.head(points, max(head, x.start)), self._colour, pulse=pulse)
        if view.averages:
            view.averages.draw(canvas, time)
        self._draw_callouts(canvas, time, view, labelled, x, y)
        if labelled:
            with canvas.faded(labelled):
                view.draw_axes(canvas)
                with canvas.faded(clamp(8 * self._head.span.linear(time))):
                    view.draw_change(canvas, marks.head(points, head)[1], self._change(time), pulse)

    def _draw_callouts(
        self, canvas: Canvas, time: float, view: LineView, labelled: float, x: Scale, y: Scale
    ) -> None:
        """During a zoom, the label at the story's start moves with its point. The others fade."""
        for index, callout in view.callouts.items():
            mark, arrival = self._marks[index], self._arrivals[index].linear(time)
            wide, close = self._wide.callouts.get(index), self._close.callouts.get(index)
            shown, opacity = callout, labelled
            if wide and close and mark.date == self._chart.since:
                at = x(self._since[0]), y(mark.value)
                shown, opacity = wide.towards(close, at, self._zoom.smooth(time)), 1
            with canvas.faded(opacity):
                shown.draw(canvas, arrival)
                shown.highlight(canvas, self._palette, self._named[index].linear(time))

    def _change(self, time: float) -> float:
        """The change as far as the line's head, so that the figure agrees with the arrow."""
        change, whole = self._chart.change, self._last[1] - self._since[1]
        if not change or not whole or time >= self._head.span.end:
            return change.value if change else 0
        share = (marks.head(self._data, self._head.at(time))[1] - self._since[1]) / whole
        return mix(1 if change.format.suffix == "×" else 0, change.value, share)

    def spot(self, time: float) -> Spot:
        x, y = self._scales(time)
        points = self._points(x, y)
        shown = points[:, 0] >= x.start - 1
        at = marks.head(points, max(x.start, x(self._head.at(time))))
        return marks.dot_spot(at, self._colour, points[shown], self._values[shown])

    def _scales(self, time: float) -> tuple[Scale, Scale]:
        zoom = self._zoom.smooth(time)
        x = self._wide.x.towards(self._close.x, zoom)
        y = self._wide.y.towards(self._close.y, zoom)
        if 0 < zoom < 1:
            # The values must not close in faster than the dates, or the line would leave the plot.
            seen = marks.between(self._data, x.low, x.high)[:, 1]
            y = Scale.over([y.low, y.high, *seen], y.start, y.end)
        return x, y

    def _points(self, x: Scale, y: Scale) -> Array:
        return np.column_stack([x.each(self._data[:, 0]), y.each(self._values)])
