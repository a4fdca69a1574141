"""A dot for each period's change. The latest leaves the middle and travels to its place.

A light then passes over the others, from the far side up to it.
"""

from typing import NamedTuple

import numpy as np

from onetake.model.charts import Swarm
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typesetting import CENTRE
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.axes import AXIS_HEIGHT, BottomAxis
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.labels import Callout, Space
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import Array, Span, mix, swell, wave
from onetake.studio.scenes.parts.scales import Scale, as_array, value_ticks
from onetake.studio.scenes.parts.style import Counter, write

_RADII = (18, 15, 12, 10, 8, 7, 6, 5)
_CROWDED_RADIUS = 3.2
_LABEL_HEIGHT = 96
_STRIPS = 24
"""The light moves strip by strip, so that a frame repaints few of the dots."""


class _Group(NamedTuple):
    """Dots that look alike."""

    points: Array
    radius: float
    colour: Colour
    place: float
    """Along the light's way, from 0 to 1."""
    as_large: bool
    """As the latest change, in the same direction."""


class SwarmScene(Drawing):
    def __init__(self, stage: Stage, chart: Swarm) -> None:
        style, box = stage.style, stage.box
        self._palette, self._box, self._opening = style.palette, box, stage.opening
        values, latest = as_array(chart.values), chart.figure.value
        if len(values) and np.abs(values - latest).min() <= 0.51 / 10**chart.figure.format.decimals:
            values = np.delete(values, np.abs(values - latest).argmin())
        values = np.random.default_rng(0).permutation(values)
        x = Scale.over([0, latest, *values], box.left + 44, box.right - 44)
        for most in 8, 6, 4, 3:
            ticks = value_ticks(style, x, chart.figure.format, most)
            self._axis = BottomAxis(style, box, [(x(value), text) for value, text in ticks])
            if self._axis.is_complete:
                break
        self._floor = box.bottom - AXIS_HEIGHT
        top = box.top + _LABEL_HEIGHT + 20
        self._middle, self._from, self._to = (top + self._floor) / 2, x(0), x(latest)

        reach = (self._floor - top) / 2 - 10
        # The latest is placed first, so that the middle of its stack is kept free for it.
        points, radii, self._opacity = _arrange(x.each(np.append(latest, values)) - x(0), reach)
        points, radii = points[1:] + np.array([x(0), self._middle]), radii[1:]
        as_large = values * np.sign(latest) >= abs(latest)
        colours = {-1: style.palette.down, 0: style.palette.muted, 1: style.palette.up}
        if not chart.figure.format.signed:  # Amounts, and not changes.
            colours = dict.fromkeys(colours, style.palette.cool)
        # On a theme whose rises already have the accent colour, the latest could not be found.
        accent = style.palette.accent
        self._colour = style.palette.text if accent in colours.values() else accent
        along = (points[:, 0] - box.left) / box.width
        strips = ((along if latest > 0 else 1 - along) * _STRIPS).round()
        kinds = np.column_stack([strips, np.sign(values), radii, as_large])
        self._groups = [
            _Group(points[(kinds == kind).all(axis=1)], radius, colours[sign], at / _STRIPS, large)
            for kind in np.unique(kinds, axis=0)
            for at, sign, radius, large in [kind.tolist()]
        ]

        self._counter = Counter(style, chart.figure, 0, 58, box.width / 2)
        self._label_width = self._counter.width + 52
        self._flying_y = self._clear_of(points, self._from)
        self._resting_y = self._clear_of(points, self._to)

        speech = stage.speech
        self._flight, self._gather = speech.run_up(latest, 2.4), stage.entrance(1)
        self._said = Span(self._flight.end - 0.25, self._flight.end + 0.35)
        if stage.opening:
            self._flight = Span(speech.first, min(2, self._flight.end))
        else:
            self._gather = speech.move(0.1, clamp(self._flight.start, self._gather.end, 3))
        start = self._flight.end + 0.5
        end = min(speech.latest, clamp(self._said.start, start + 3.2, start + 5))
        self._sweep = speech.move(start, max(start + 0.3, end))
        # If a few were as large, the light leaves the rest faded, so that the few can be counted.
        self._dim = 0.45 if as_large.any() and as_large.mean() < 0.2 else 0
        self.moves = [self._gather, self._flight, self._sweep]

        # Other periods are labelled under the dots, as they are named.
        space = Space(box._replace(top=self._middle + marks.HALO, bottom=self._floor))
        for point in points[points[:, 1] > self._middle].tolist() if chart.marks else ():
            space.add_shape(around(point, 8, 8))
        self._others: list[tuple[Callout, Span]] = []
        for mark in chart.marks if len(values) else ():
            point = tuple(points[np.abs(values - mark.value).argmin()].tolist())
            ink = style.palette.text
            if callout := Callout.place(style, space, mark.text, point, ink, below=True, reach=70):
                # One that ties with the latest is named only by its date.
                ties = speech.cue(mark.value) == speech.cue(latest)
                cue = speech.cue_of(mark.model_copy(update={"value": 0}) if ties else mark)
                said = max(cue or self._sweep.end, self._flight.end)
                self._others.append((callout, speech.arrival(said)))

    def _clear_of(self, points: Array, start: float) -> float:
        """The height at which the label clears every dot, from that x to the latest's place."""
        way = self._label(start, 0).union(self._label(self._to, 0)).inset(-44)
        below = points[(points[:, 0] > way.left) & (points[:, 0] < way.right), 1]
        highest = min(below.min(initial=self._middle) - 44, self._middle - 110)
        return max(self._box.top + _LABEL_HEIGHT / 2, highest - _LABEL_HEIGHT / 2)

    def _label(self, x: float, y: float) -> Box:
        half = self._label_width / 2
        x = clamp(x, self._box.left + half, self._box.right - half)
        return around((x, y), self._label_width, _LABEL_HEIGHT)

    def _dot(self, time: float) -> XY:
        return mix(self._from, self._to, self._flight.steady(time)), self._middle

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, colour = self._palette, self._colour
        state = self._gather.smooth(time), self._sweep.linear(time)
        canvas.cached((self, state), lambda each: self._draw_dots(each, *state))
        at, progress = self._dot(time), self._flight.steady(time)
        if self._opening:
            # The first frame has the true figure, at the place that the dot is bound for.
            place = self._to, self._middle
            self._draw_label(canvas, place, self._resting_y, 1, time)
            canvas.circle(place, marks.DOT, palette.background)
            canvas.circle(place, marks.DOT, colour, stroke=4)
        else:
            y = mix(self._flying_y, self._resting_y, self._flight.then(0.5).smooth(time))
            with canvas.faded(clamp(12 * progress)):
                self._draw_label(canvas, at, y, progress, time)
        for callout, arrival in self._others:
            callout.draw(canvas, arrival.linear(time))
            canvas.circle(callout.point, 11 * arrival.out(time), palette.text)
        canvas.circle(at, marks.DOT + 6, palette.background)
        marks.dot(canvas, at, colour, pulse=pulse)

    def _draw_label(self, canvas: Canvas, at: XY, y: float, counted: float, time: float) -> None:
        label, colour = self._label(at[0], y), self._colour
        canvas.line(at, (at[0], y), colour, 4)
        with canvas.scaled(1 - 0.08 * swell(self._said.linear(time)), label.centre):
            canvas.box(label, colour, radius=18)
            write(canvas, self._counter.at(counted), label.centre, self._palette.on(colour), CENTRE)

    def _draw_dots(self, canvas: Canvas, gathered: float, sweep: float) -> None:
        rule = Box(
            round(self._from) - 1, self._box.top + _LABEL_HEIGHT, round(self._from) + 1, self._floor
        )
        canvas.box(rule, self._palette.text, opacity=0.14)
        self._axis.draw(canvas)
        for points, radius, colour, place, as_large in self._groups:
            light = 0 if as_large else wave(sweep, place, 0.25)
            dim = self._dim * clamp((sweep * 1.25 - place) / 0.25)
            opacity = 1 if as_large and self._dim else mix(self._opacity * (1 - dim), 1, light)
            shown = points[: round(len(points) * mix(0.15, 1, gathered**2))]
            canvas.dots(
                shown, radius, colour.towards(self._palette.text, 0.6 * light), opacity=opacity
            )

    def spot(self, time: float) -> Spot:
        return marks.dot_spot(self._dot(time), self._colour)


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
