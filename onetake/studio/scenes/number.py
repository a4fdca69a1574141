"""One large figure that counts, over the line that led to it."""

import numpy as np

from onetake.model.charts import Number
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.typeface import MEDIUM
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import DONE, Journey, mix, swell
from onetake.studio.scenes.parts.scales import Scale, as_array
from onetake.studio.scenes.parts.style import Counter, write

_ARROW = 120


class NumberScene(Drawing):
    def __init__(self, stage: Stage, chart: Number) -> None:
        style, box, palette = stage.style, stage.box, stage.style.palette
        self._stage = stage
        self._colour = palette.trend(chart.direction) if chart.direction else palette.accent
        self._counter = Counter(style, chart.figure, chart.start, 250, box.width)
        height = self._counter.final.size * 1.06
        self._ends = None
        if chart.before and chart.after:
            width = (box.width - _ARROW) / 2
            after = Counter(style, chart.after, chart.before.value, 64, width)
            self._ends = (
                style.line(style.figure(chart.before), after.final.size, width, MEDIUM),
                after,
            )
        whole = height + (100 if self._ends else 0)
        top = box.top if len(chart.trail) > 1 else box.centre[1] - whole / 2 - 60
        self._figure_y, self._ends_y = top + height / 2, top + height + 50

        self._values = as_array(chart.trail)
        self._trail = None
        if len(chart.trail) > 1:
            self._y = Scale.over(self._values, box.bottom - 70, top + whole + 70)
            xs = np.linspace(box.left + 4, box.right - marks.HALO, len(chart.trail))
            self._trail = np.column_stack([xs, self._y.each(self._values)])

        self._run = stage.speech.run_up(chart.figure.value, 4)
        self._head = Journey(self._run, box.left + 4, box.right - marks.HALO)
        self._follows_line = bool(chart.before) and not stage.opening
        if self._trail is not None:
            # The figure's stretch starts at the value that it is measured from.
            start = chart.before.value if chart.before else chart.trail[-2]
            self._since = self._trail[-2 - np.abs(self._values[-2::-1] - start).argmin(), 0]
            self._head.pass_through(self._since, self._run.part(0, 0.6).end)
            if self._follows_line:
                self._head = Journey(self._run, self._since, box.right - marks.HALO)
        # A first frame that read "0.00%" would be untrue, so there the figure is stressed instead.
        self._count = DONE if stage.opening else self._run
        self._stress = stage.speech.move(self._run.end - 0.25, self._run.end + 0.3)
        said = stage.speech.cue(chart.after.value) if chart.after else None
        self._said = None if said is None else stage.speech.arrival(max(said - 0.3, self._run.end))
        self.moves = [self._run] if self._trail is not None or not stage.opening else [self._stress]

    def _counted(self, time: float) -> float:
        """The share of the change that is shown. It agrees with the head of the line."""
        if self._trail is None or not self._follows_line or time >= self._run.end:
            return self._count.smooth(time)
        start, now, end = (
            marks.head(self._trail, x)[1] for x in (self._since, self._head.at(time), np.inf)
        )
        return (now - start) / (end - start) if end != start else 1

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, left = self._stage.style.palette, self._stage.box.left
        stress = swell(self._stress.linear(time)) + (swell(pulse) if self._trail is None else 0)
        counted = self._counted(time)
        with canvas.scaled(1 - 0.05 * stress, (left, self._figure_y)):
            opacity = mix(0.35, 1, clamp(3 * self._count.smooth(time)))
            write(
                canvas,
                self._counter.at(counted),
                (left, self._figure_y),
                self._colour if counted >= 0 else palette.muted,
                opacity=opacity,
            )
        if self._ends:
            before, after = self._ends
            x, y = left + 6 + before.width, self._ends_y
            write(canvas, before, (left + 6, y), palette.muted)
            marks.arrow(canvas, (x + 26, y), (x + _ARROW - 34, y), palette.muted, 4)
            level = write(canvas, after.at(counted), (x + _ARROW - 8, y), palette.text)
            if self._said and time >= self._run.end:
                whole = range(len(after.final.text))
                marks.highlight(
                    canvas, palette, after.final, level[:2], whole, self._said.out(time)
                )
        if self._trail is not None:
            head, since = self._head.at(time), self._since
            story = marks.between(self._trail, since, head)
            marks.area(canvas, story, self._colour, self._y.end, self._stage.box.bottom)
            marks.curve(canvas, marks.between(self._trail, head, np.inf), palette.muted, 5, 0.6)
            marks.curve(canvas, marks.between(self._trail, 0, min(head, since)), palette.muted, 6)
            marks.curve(canvas, story, self._colour, 10)
            marks.retrace(canvas, marks.between(self._trail, 0, head), palette.text, 6, pulse)
            colour = self._colour if head > since else palette.text
            marks.dot(canvas, marks.head(self._trail, head), colour, pulse=pulse)

    def spot(self, time: float) -> Spot | None:
        if self._trail is None:
            return None
        at = marks.head(self._trail, self._head.at(time))
        return marks.dot_spot(at, self._colour, self._trail, self._values)
