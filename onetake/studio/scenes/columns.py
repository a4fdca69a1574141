"""A column for each date, from zero. The story's columns rise one by one."""

import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from onetake.model.charts import Columns, Mark
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.axes import AXIS_HEIGHT, BottomAxis, ValueAxis
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.labels import Callout, Space
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import DONE, Span, ease, mix, swell, wave
from onetake.studio.scenes.parts.scales import Scale, as_days
from onetake.studio.scenes.parts.tally import TALLY_ROOM, Tally

_WIDEST = 150
_LABEL_ROOM = 150
_CLOSE_PITCH = 32
_ZOOM_SECONDS = 1.2
_SLOWEST_ZOOM = 3
_SLOWEST_FILL = 4


class _Earlier(NamedTuple):
    """A labelled column before the last, such as the old record."""

    place: int
    mark: Mark
    arrival: Span


class ColumnsScene(Drawing):
    def __init__(self, stage: Stage, chart: Columns) -> None:
        style, box = stage.style, stage.box
        self._stage, self._chart, self._palette = stage, chart, style.palette
        self._values = {at: each for at, each in enumerate(chart.trace.values) if each is not None}
        self._last = last = max(self._values)
        since = min(last, bisect.bisect_left(chart.dates, chart.since)) if chart.since else last
        self._story = [at for at in self._values if at >= since]
        self._context = [at for at in self._values if at < since]
        told, latest = [self._values[at] for at in self._story], self._values[last]
        is_streak = chart.diverging == "change" and len(told) > 1 and min(told) * max(told) > 0
        labelled = chart.marks or (
            Mark(date=chart.dates[last], value=latest, text=style.number(latest, chart.format)),
        )

        self._y = y = self._scale(labelled, is_streak)
        self._plot = plot = box._replace(
            left=box.left + ValueAxis.gutter(style, y, chart.format),
            bottom=box.bottom - AXIS_HEIGHT,
        )
        count = len(chart.dates)
        self._wide = min(_WIDEST, (plot.width - 24) / count)
        self._right = plot.centre[0] + (count - 1) / 2 * self._wide
        """The middle of the last date's column, which stays there as the view closes in."""
        self._time([mark for mark in labelled if mark.date < chart.dates[last]])

        self._close_y = self._close_scale()
        self._axes = [
            ValueAxis(style, Space(plot._replace(left=box.left)), each, chart.format, box.right, 0)
            for each in (y, self._close_y)
        ]
        self._dates = [self._date_axis(pitch) for pitch in (self._wide, self._close)]
        self._place_labels([mark for mark in labelled if mark.date >= chart.dates[last]], is_streak)

    def _scale(self, labelled: Sequence[Mark], is_streak: bool) -> Scale:
        """It leaves room for the labels."""
        box, values = self._stage.box, [0, *self._values.values()]
        bottom, top = box.bottom - AXIS_HEIGHT - 8, box.top + 44
        if is_streak:
            reach = max(values) if self._values[self._last] > 0 else min(values)
            values.append(-reach * TALLY_ROOM / (bottom - top - TALLY_ROOM))
        else:
            bottom -= (_LABEL_ROOM - 8) * any(mark.value < 0 for mark in labelled)
            top += (_LABEL_ROOM - 24) * any(mark.value >= 0 for mark in labelled)
        return Scale.over(values, bottom, top)

    def _close_scale(self) -> Scale:
        """If the close view has nothing below zero, its columns take that room too."""
        y, values = self._y, self._values
        shown = [each for at, each in values.items() if self._x(at, self._close) > self._plot.left]
        # The last column's label stays where it is, so that column's tip must too.
        if self._zoom is DONE or min(shown) < 0 or not 0 < values[self._last] == y.high:
            return y
        return Scale(0, y.high, y.start, y.end)

    def _scale_at(self, pitch: float) -> Scale:
        if self._close_y is self._y:
            return self._y
        return self._y.towards(self._close_y, Span(self._wide, self._close).linear(pitch))

    def _time(self, earlier: Sequence[Mark]) -> None:
        speech, dates, count = self._stage.speech, self._chart.dates, len(self._story)
        # The headline tells the outcome, so the columns do not wait long for their figure.
        landing = speech.landing(self._values[self._last])
        end = min(landing, 1.6 + min(1.2, 0.2 * count))
        self._entrance = self._stage.entrance(1)
        self._rise = speech.move(max(speech.first, end - 0.8 - 0.3 * count), end)
        self._labelled = speech.arrival(end)
        if self._stage.opening and count == 1:
            self._rise = self._labelled = DONE
        self._fill = DONE
        if self._stage.opening and count == 1:
            # The outcome is there from the first frame, and the dates before it fill in.
            self._fill = speech.move(0, min(speech.sentence_end(0), _SLOWEST_FILL, speech.latest))
        is_late = landing > self._labelled.end + 0.5
        self._stress = speech.move(landing - 0.3, landing + 0.7) if is_late else DONE
        self._earlier = [
            _Earlier(
                bisect.bisect_left(dates, mark.date),
                mark,
                speech.arrival(max(speech.cue_of(mark) or 0, end)),
            )
            for mark in earlier
        ]

        # Thin columns cannot be compared, so the view closes in before a recent one is named.
        self._close, self._zoom = self._wide, DONE
        if self._earlier and count == 1:
            back = len(dates) - min(each.place for each in self._earlier)
            close = min(_CLOSE_PITCH, 0.6 * self._plot.width / back)
            named = min(each.arrival.start for each in self._earlier)
            if close > 2 * self._wide and named - _ZOOM_SECONDS > self._labelled.end + 1:
                start = min(speech.sentence_end(self._labelled.end), named - _ZOOM_SECONDS)
                self._close = close
                self._zoom = speech.move(start, min(named, start + _SLOWEST_ZOOM))
        arrivals = (each.arrival for each in self._earlier)
        self.moves = [self._fill, self._rise, self._labelled, self._stress, self._zoom, *arrivals]

    def _place_labels(self, own: Sequence[Mark], is_streak: bool) -> None:
        style, space, pitch = self._stage.style, Space(self._plot), self._close
        for at in self._values:
            space.add_shape(self._column(at, pitch))
        self._tally = self._callout = None
        below, point = self._values[self._last] < 0, self._tip(self._last, pitch)
        if is_streak:
            columns = [self._column(at, pitch) for at in self._story]
            self._tally = Tally(style, columns, self._y(0), below=not below)
            space.add_shape(self._tally.box)
            below, point = not below, self._tally.point
        if own:
            colour = self._colour(self._last)
            self._callout = Callout.place(
                style,
                space,
                own[0].text,
                point,
                colour,
                size=56,
                filled=True,
                below=below,
                reach=24,
            )
        self._notes = [
            Callout.place(
                style,
                space,
                mark.text,
                self._tip(at, pitch),
                self._palette.text,
                size=42,
                below=mark.value < 0,
                reach=12,
            )
            for at, mark, _ in self._earlier
        ]

    def _date_axis(self, pitch: float) -> BottomAxis:
        chart = self._chart
        shown = [at for at in range(len(chart.dates)) if self._x(at, pitch) > self._plot.left]
        dates = [chart.dates[at] for at in shown]
        days, xs = as_days(dates), [self._x(at, pitch) for at in shown]
        style, box = self._stage.style, self._stage.box
        if pitch > self._wide and all(self._values.get(at, 0) >= 0 for at in shown):
            box = box._replace(bottom=min(box.bottom, self._close_y(0) + AXIS_HEIGHT + 8))
        return BottomAxis.of_dates(
            style, box, dates, chart.cadence, lambda day: float(np.interp(day, days, xs))
        )

    def _x(self, at: int, pitch: float) -> float:
        return self._right - (len(self._chart.dates) - 1 - at) * pitch

    def _tip(self, at: int, pitch: float) -> XY:
        value = self._values.get(at, 0)
        return self._x(at, pitch), self._scale_at(pitch)(value) + (8 if value < 0 else -8)

    def _column(self, at: int, pitch: float, grown: float = 1) -> Box:
        x, half = self._x(at, pitch), pitch * (0.39 if pitch > 4 else 0.5)
        y = self._scale_at(pitch)
        top, bottom = sorted((y(0), y(grown * self._values.get(at, 0))))
        return Box(x - half, min(top, bottom - 2), x + half, bottom)

    def _colour(self, at: int) -> Colour:
        palette, value = self._palette, self._values[at]
        if self._chart.diverging == "change":
            return palette.trend(value)
        if self._chart.diverging == "level" and (value < 0 or at < self._story[0]):
            return palette.warm if value >= 0 else palette.cool
        return palette.accent if at >= self._story[0] else palette.muted

    def _shade(self, at: int) -> float:
        if self._chart.diverging == "level":
            return 0.45 + 0.35 * abs(self._values[at]) / max(-self._y.low, self._y.high)
        return 0.38

    def _pitch(self, time: float) -> float:
        return float(self._wide * (self._close / self._wide) ** self._zoom.smooth(time))

    def _risen(self, time: float) -> list[float]:
        count = len(self._story)
        overlap = clamp(1.6 / count, 0.2, 1)
        return [self._rise.staggered(at, count, overlap).smooth(time) for at in range(count)]

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        plot, pitch, zoomed = self._plot, self._pitch(time), self._zoom.linear(time)
        zero, axis = round(self._scale_at(pitch)(0)), self._axes[zoomed >= 0.5]
        # An axis is true only near either end of a zoom.
        settled = clamp(abs(zoomed - 0.5) * 6 - 2)
        ruled = 1 if self._close_y is self._y else settled
        with canvas.faded(ruled):
            axis.draw_rules(canvas)
        self._draw_columns(canvas, pitch, time, pulse)
        canvas.box(Box(self._stage.box.left, zero - 1, plot.right, zero + 1), self._palette.muted)
        with canvas.faded(ruled):
            axis.draw_labels(canvas)
        with canvas.faded(settled):
            self._dates[zoomed >= 0.5].draw(canvas)

        colour, labelled = self._colour(self._last), self._labelled.linear(time)
        if self._tally:
            self._tally.draw(canvas, colour, self._risen(time))
        elif pitch < marks.DOT:
            # A thin column would be lost among the others.
            tip = self._x(self._last, pitch), self._y(self._values[self._last])
            with canvas.faded(clamp((marks.DOT - pitch) / 3)):
                marks.dot(canvas, tip, colour, labelled, pulse)
        if self._callout:
            stress = swell(self._stress.linear(time))
            halo = self._callout.box.inset(-14 * stress)
            canvas.box(halo, colour, radius=26, opacity=0.4 * stress)
            self._callout.draw(canvas, labelled)
        for note, earlier in zip(self._notes, self._earlier, strict=True):
            if note:
                note.draw(canvas, earlier.arrival.linear(time))

    def _draw_columns(self, canvas: Canvas, pitch: float, time: float, pulse: float) -> None:
        palette, radius, entrance = self._palette, _radius(pitch), self._entrance.linear(time)
        filled = self._fill.steady(time)
        for at in self._context:
            place = (self._x(at, pitch) - self._plot.left) / self._plot.width
            if place < 0:
                continue
            grown = ease(clamp((1.25 * filled - place) * 4))
            if grown < 1:
                canvas.box(self._column(at, pitch), self._colour(at), radius=radius, opacity=0.34)
            if grown:
                column = self._column(
                    at, pitch, grown * mix(0.3, 1, ease(clamp(2 * entrance - place)))
                )
                light = max(0.7 * wave(pulse, place), wave(filled, place))
                opacity = mix(self._shade(at), 1, light)
                canvas.box(column, self._colour(at), radius=radius, opacity=opacity)
        for at, mark, arrival in self._earlier:
            if drawn := arrival.out(time):
                column, level = self._column(at, pitch), self._close_y(mark.value)
                canvas.box(column, palette.text, radius=radius, opacity=drawn)
                # A rule carries its level across to the last column.
                end = mix(column.right, self._right, drawn)
                canvas.line((column.right, level), (end, level), palette.text, 3, dash=(2, 8))
        for index, (at, risen) in enumerate(zip(self._story, self._risen(time), strict=True)):
            colour = self._colour(at)
            if risen < 1:
                canvas.box(self._column(at, pitch), colour, radius=radius, opacity=0.5 * entrance)
            if risen:
                light = 0.4 * wave(pulse, 0.5 + 0.5 * (index + 1) / len(self._story))
                lit = colour.towards(palette.text, light)
                canvas.box(self._column(at, pitch, risen), lit, radius=radius)

    def spot(self, time: float) -> Spot:
        pitch = self._pitch(time)
        return Spot(self._column(self._last, pitch), _radius(pitch), self._colour(self._last))

    def strongest_time(self, seconds: float) -> float:
        """Before the view closes in."""
        return seconds + 1 if self._zoom is DONE else self._zoom.start


def _radius(pitch: float) -> float:
    return min(10, pitch / 5) if pitch > 10 else 0
