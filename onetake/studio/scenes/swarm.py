"""A dot for each period's change. The latest leaves the middle and travels to its place."""

import itertools

import numpy as np

from onetake.model.charts import Swarm
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.drawing.typesetting import CENTRE
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.axes import AXIS_HEIGHT, BottomAxis
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.labels import Callout, Space
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import DONE, Array, Span, mix
from onetake.studio.scenes.parts.scales import Scale, as_array, value_ticks
from onetake.studio.scenes.parts.style import Counter, write

_RADII = (18, 15, 12, 10, 8, 7, 6, 5)
_CROWDED_RADIUS = 3.2
_LABEL_HEIGHT = 96


class SwarmScene(Drawing):
    def __init__(self, stage: Stage, chart: Swarm) -> None:
        style, box = stage.style, stage.box
        self._palette, self._box = style.palette, box
        values, latest = as_array(chart.values), chart.figure.value
        if len(values) and np.abs(values - latest).min() <= 0.51 / 10**chart.figure.format.decimals:
            values = np.delete(values, np.abs(values - latest).argmin())
        values = np.random.default_rng(0).permutation(values)
        x = Scale.over([0, latest, *values], box.left + 44, box.right - 44)
        ticks = value_ticks(style, x, chart.figure.format, 6)
        ticks.sort(key=lambda tick: abs(tick[0]))
        self._axis = BottomAxis(style, box, [(x(value), text) for value, text in ticks])
        self._floor = box.bottom - AXIS_HEIGHT
        top = box.top + _LABEL_HEIGHT + 20
        self._middle, self._from, self._to = (top + self._floor) / 2, x(0), x(latest)

        reach = (self._floor - top) / 2 - 10
        # The latest is placed first, so that the middle of its stack is kept free for it.
        points, radii, self._opacity = _arrange(x.each(np.append(latest, values)) - x(0), reach)
        points, radii = points[1:] + np.array([x(0), self._middle]), radii[1:]
        as_large = values * np.sign(latest) >= abs(latest)
        colours = {-1: style.palette.down, 0: style.palette.muted, 1: style.palette.up}
        self._groups = [
            (points[chosen], float(radius), colours[sign], large)
            for sign, radius, large in itertools.product(colours, np.unique(radii), (False, True))
            if (chosen := (np.sign(values) == sign) & (radii == radius) & (as_large == large)).any()
        ]

        self._counter = Counter(style, chart.figure, 0, 58, box.width / 2)
        self._label_width = self._counter.width + 52
        label = self._label(self._to, 0)
        below = points[(points[:, 0] > label.left - 24) & (points[:, 0] < label.right + 24), 1]
        highest = min(below.min(initial=self._middle) - 44, self._middle - 110)
        self._label_y = max(box.top + _LABEL_HEIGHT / 2, highest - _LABEL_HEIGHT / 2)

        self._flight = stage.speech.run_up(latest, 8 if stage.opening else 2.4)
        self._gather = stage.entrance(1)
        if not stage.opening:
            self._gather = stage.speech.move(0.1, clamp(self._flight.start, self._gather.end, 3))
        # If a few were as large, the rest then fade, so that the few can be counted.
        self._dim = 0.45 if as_large.any() and as_large.mean() < 0.2 else 0
        self._sorting = stage.speech.arrival(self._flight.end + 1.3) if self._dim else DONE
        self.moves = [self._gather, self._flight, self._sorting]

        # The largest of the others is pointed out if the narration gives it.
        self._rival: tuple[Callout, Span] | None = None
        rival = int((values * np.sign(latest)).argmax()) if len(values) else None
        if (
            rival is not None
            and (cue := stage.speech.cue(values[rival]))
            and cue > self._flight.end + 0.5
        ):
            space = Space(box._replace(top=self._middle + marks.HALO, bottom=self._floor))
            for point in points[points[:, 1] > self._middle].tolist():
                space.add_shape(around(point, 8, 8))
            text, point = (
                style.number(values[rival], chart.figure.format),
                tuple(points[rival].tolist()),
            )
            if callout := Callout.place(
                style, space, text, point, style.palette.text, below=True, reach=70
            ):
                self._rival = callout, stage.speech.arrival(cue)

    def _label(self, x: float, y: float) -> Box:
        half = self._label_width / 2
        x = clamp(x, self._box.left + half, self._box.right - half)
        return around((x, y), self._label_width, _LABEL_HEIGHT)

    def _dot(self, time: float) -> XY:
        return mix(self._from, self._to, self._flight.steady(time)), self._middle

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, gathered = self._palette, self._gather.smooth(time)
        dim = self._dim * self._sorting.smooth(time)
        canvas.cached((self, gathered, dim), lambda each: self._draw_dots(each, gathered, dim))
        at, progress = self._dot(time), self._flight.steady(time)
        if progress:
            label = self._label(
                at[0], mix(self._box.top + _LABEL_HEIGHT / 2, self._label_y, progress)
            )
            with canvas.faded(clamp(12 * progress)):
                canvas.line(at, (at[0], label.bottom - 4), palette.accent, 4)
                canvas.box(label, palette.accent, radius=18)
                figure = self._counter.at(progress)
                write(canvas, figure, label.centre, palette.on(palette.accent), CENTRE)
        if self._rival:
            callout, arrival = self._rival
            callout.draw(canvas, arrival.linear(time))
            canvas.circle(callout.point, 11 * arrival.out(time), palette.text)
        canvas.circle(at, marks.DOT + 6, palette.background)
        marks.dot(canvas, at, palette.accent, pulse=pulse)

    def _draw_dots(self, canvas: Canvas, gathered: float, dim: float) -> None:
        rule = Box(
            round(self._from) - 1, self._box.top + _LABEL_HEIGHT, round(self._from) + 1, self._floor
        )
        canvas.box(rule, self._palette.text, opacity=0.14)
        self._axis.draw(canvas)
        for points, radius, colour, large in self._groups:
            shown = points[: round(len(points) * mix(0.15, 1, gathered**2))]
            if len(shown):
                canvas.dots(
                    shown,
                    radius,
                    colour,
                    opacity=mix(self._opacity, 1, dim) if large else self._opacity * (1 - dim),
                )

    def spot(self, time: float) -> Spot:
        return marks.dot_spot(self._dot(time), self._palette.accent)


def _arrange(xs: Array, reach: float) -> tuple[Array, Array, float]:
    """Each dot's place, counted from zero on the axis, with its radius and the dots' opacity.

    Dots are stacked while they fit. More than that overlap, in a cloud as tall as they are dense.
    """
    for radius in _RADII:
        pitch = 2.2 * radius
        # No stack mixes rises and falls. Zeros, if there are any, have the middle one.
        steps = np.abs(xs) / pitch
        stacks = np.sign(xs) * (steps // 1 + 0.5 if xs.all() else np.maximum(1, steps.round()))
        order, sizes = _turns(stacks)
        if sizes.max(initial=0) * pitch <= 2 * reach:
            ys = (order + 1) // 2 * np.where(order % 2, -pitch, pitch)
            return np.column_stack([stacks * pitch, ys]), np.full(len(xs), radius), 0.72
    bins = np.round((xs - xs.min()) / 2).astype(int) + 12
    counts = np.bincount(bins, minlength=bins.max() + 13)
    density = np.convolve(counts, np.hanning(13), "same")[bins]
    ys = np.random.default_rng(0).uniform(-reach, reach, len(xs)) * np.sqrt(density / density.max())
    return np.column_stack([xs, ys]), np.where(density < 3.5, 6.5, _CROWDED_RADIUS), 0.6


def _turns(stacks: Array) -> tuple[Array, Array]:
    """How many dots came before each in its stack, and the stacks' sizes."""
    order = np.argsort(stacks, kind="stable")
    _, firsts, sizes = np.unique(stacks[order], return_index=True, return_counts=True)
    turns = np.empty(len(stacks))
    turns[order] = np.arange(len(stacks)) - np.repeat(firsts, sizes)
    return turns, sizes.astype(float)
