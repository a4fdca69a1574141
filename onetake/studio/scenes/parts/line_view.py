"""The layout of a line chart over one range of dates."""

import datetime as dt
import math

import numpy as np

from onetake.model.charts import Line, Mark
from onetake.model.measure import Figure
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typesetting import CENTRE
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.averages import AVERAGES_GUTTER, Averages
from onetake.studio.scenes.parts.axes import AXIS_HEIGHT, BottomAxis, ValueAxis
from onetake.studio.scenes.parts.drawing import Stage
from onetake.studio.scenes.parts.labels import Callout, Space
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import Array, mix, swell
from onetake.studio.scenes.parts.scales import Scale
from onetake.studio.scenes.parts.style import Counter


class LineView:
    """The scales and labels for the dates from `start` on."""

    def __init__(
        self,
        stage: Stage,
        chart: Line,
        data: Array,
        start: dt.date,
        since: XY,
        labelled: list[Mark],
        colour: Colour,
    ) -> None:
        style, box = stage.style, stage.box
        self._palette, self._colour = style.palette, colour
        self.space = space = Space(box._replace(bottom=box.bottom - AXIS_HEIGHT))
        seen = marks.between(data, start.toordinal(), np.inf)
        in_view = [mark for mark in labelled if mark.date >= start]
        self.y = y = _value_scale(chart, seen, in_view, space.bounds)
        # A change that has both its ends labelled needs no axis.
        has_axis = not chart.change or len(in_view) < 2
        left = box.left + (ValueAxis.gutter(style, y, stage.brief(chart.format)) if has_axis else 4)
        if chart.average:
            left = box.left + AVERAGES_GUTTER
        has_arrow = chart.change or chart.average
        self.x = x = Scale.over(seen[:, 0], left, box.right - (76 if has_arrow else 28))
        space.add_line(np.column_stack([x.each(seen[:, 0]), y.each(seen[:, 1])]))
        self._dates = BottomAxis.of_dates(style, box, (start, chart.dates[-1]), chart.cadence, x)

        # The more a line doubles back, the thinner it must be to stay legible.
        told = marks.between(seen, since[0], np.inf)
        length = np.nansum(np.abs(np.diff(y.each(told[:, 1]))))
        self.line_width = clamp(24 * (x.end - x(told[0, 0]) + 100) / (length + 1), 3.5, 9)

        last = marks.head(data, np.inf)
        self._from = max(x.start, x(since[0])), y(since[1])
        self._arrow = (box.right - 20, self._from[1]), (box.right - 20, y(last[1]))
        self._measured = bool(chart.change) and since[0] >= x.low
        if self._measured:
            space.add_line(np.array([self._from, self._arrow[0]]))
            heights = sorted(end[1] for end in self._arrow)
            space.add_shape(Box(box.right - 40, heights[0], box.right, heights[1]))
        if chart.threshold:
            level = y(chart.threshold.value)
            space.add_line(np.array([(box.left, level), (box.right, level)]))

        self._level = None
        threshold = chart.threshold
        if threshold and all(abs(y(threshold.value) - y(mark.value)) > 0.01 for mark in labelled):
            whole = {"decimals": 0} if threshold.value.is_integer() else {}
            text = style.number(
                threshold.value, stage.brief(threshold.format).model_copy(update=whole)
            )
            at = box.left, y(threshold.value)
            self._level = Callout.place(style, space, text, at, style.palette.text, reach=10)
        self.averages = chart.average and Averages(stage, space, chart.average, y)
        self.value_axis = None
        if has_axis:
            marked = threshold.value if threshold else None
            self.value_axis = ValueAxis(
                style, space, y, stage.brief(chart.format), box.right, marked
            )
        self.callouts = self._place_marks(stage, labelled, None if chart.change else last[0])
        self._change = self._place_change(stage, chart)
        self._is_clear = not self._change or space.is_free(self._change[1])

    def _place_marks(
        self, stage: Stage, labelled: list[Mark], main_day: float | None
    ) -> dict[int, Callout]:
        """The labels of the marks in view, by their place in the list. The latest chooses first."""
        style, x, y = stage.style, self.x, self.y
        shown = sorted(
            (
                (mark.date.toordinal(), index, mark)
                for index, mark in enumerate(labelled)
                if mark.date.toordinal() >= x.low
            ),
            reverse=True,
        )
        for day, _, mark in shown:
            self.space.take(around((x(day), y(mark.value)), 48, 48))
        placed = {
            index: Callout.place(
                style,
                self.space,
                mark.text,
                (x(day), y(mark.value)),
                self._colour if day == main_day else style.palette.text,
                size=56 if day == main_day else 42,
                filled=day == main_day,
                below=y(mark.value) > (y.start + y.end) / 2,
                reach=40 if day == main_day else 30,
            )
            for day, index, mark in shown
        }
        return {index: callout for index, callout in placed.items() if callout}

    def _place_change(self, stage: Stage, chart: Line) -> tuple[Counter, Box] | None:
        """Large, and near the story's start. It covers the line only if no size fits beside it."""
        if not chart.change:
            return None
        bounds = self.space.bounds
        change = Figure(value=chart.change.value, format=stage.brief(chart.change.format))
        # It lies beside the story's tint or on it, never across its edge.
        self.space.add_line(np.array([self._from, (self._from[0], bounds.bottom)]))
        middle = (self._arrow[0][1] + self._arrow[1][1]) / 2
        options: list[tuple[float, Counter, Box]] = []
        for size in 190, 160, 136, 120, 108, 96, 80, 64:
            counter = Counter(stage.style, change, 0, size, 0.48 * bounds.width)
            wish = self._from[0] - 30 - counter.width / 2, middle
            height = counter.final.size * 0.96
            may_cover = size == 64 and not options
            if box := self.space.find(counter.width, height, [wish], 24, may_cover=may_cover):
                options.append((counter.final.size - math.dist(box.centre, wish) / 8, counter, box))
        return max(options, key=lambda option: option[0])[1:] if options else None

    def draw_axes(self, canvas: Canvas) -> None:
        self._dates.draw(canvas)
        if self.value_axis:
            self.value_axis.draw_labels(canvas)
        if self._level:
            self._level.draw(canvas, 1)

    def draw_change(self, canvas: Canvas, level: float, change: float, pulse: float) -> None:
        # On its way to a fall, a line may rise above where it began.
        palette, ((x, start), (_, end)) = self._palette, self._arrow
        colour = palette.muted if (level - start) * (end - start) < 0 else self._colour
        if self._measured:
            canvas.line(
                (self._from[0] + marks.HALO, start),
                (x, start),
                palette.muted,
                3,
                dash=(1, 11),
            )
            marks.arrow(canvas, (x, start), (x, level), colour)
        if self._change:
            counter, box = self._change
            with canvas.scaled(1 - 0.04 * swell(pulse), box.centre):
                block, edge = counter.showing(change), 0 if self._is_clear else 8
                at = box.centre[0], box.centre[1] - block.height / 2
                canvas.text(block, at, colour, CENTRE, edge=edge, edge_colour=palette.background)


def _value_scale(chart: Line, seen: Array, labelled: list[Mark], plot: Box) -> Scale:
    """Fills the plot, less the room that each label needs above or below the line."""
    levels = [mark.value for mark in labelled] + (
        [chart.threshold.value] if chart.threshold else []
    )
    if chart.average:
        levels += [each.value for each in (chart.average.now, chart.average.earlier) if each]
    y = Scale.over([*seen[:, 1], *levels], plot.bottom - 36, plot.top + 44)
    under = over = 0.0
    if chart.average:
        # Their labels lie above the higher one and below the lower.
        under = max(0, 140 - (y.start - y(min(levels))))
        over = max(0, 140 - (y(max(levels)) - y.end))
    for mark in labelled:
        near, room = np.array([mark.value]), 92
        if mark.date.toordinal() >= seen[-1, 0]:
            # The last point's label must clear the line's last stretch too.
            near = np.append(near, seen[seen[:, 0] >= mix(seen[0, 0], seen[-1, 0], 0.8), 1])
            room = 92 if chart.change else 130
        if mark.value < (y.low + y.high) / 2:
            under = max(under, room - (y.start - y(np.nanmin(near))))
        else:
            over = max(over, room - (y(np.nanmax(near)) - y.end))
    return Scale(y.low, y.high, y.start - under, y.end + over)
