"""Before and after. The second bar starts level with the first, then gains or loses a slice."""

from onetake.model.charts import Bars
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import CENTRE, Block
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import mix, swell
from onetake.studio.scenes.parts.scales import Scale
from onetake.studio.scenes.parts.style import Counter, write

_GAP = 44
_RADIUS = 20
_FIGURE_HEIGHT = 130
_LABEL_HEIGHT = 76


class BarsScene(Drawing):
    def __init__(self, stage: Stage, chart: Bars) -> None:
        style, box = stage.style, stage.box
        self._stage, self._before, self._after = stage, chart.before.value, chart.after.value
        width = (box.width - _GAP) / 2
        self._lanes = box._replace(right=box.left + width), box._replace(left=box.right - width)
        self._labels = [
            style.name(text, 40, width, _LABEL_HEIGHT - 8)
            for text in (chart.before_label, chart.after_label)
        ]
        self._value = Counter(style, chart.after, self._before, 92, width - 48)
        self._first = style.line(
            style.figure(chart.before), self._value.final.size, width - 48, HEAVY
        )
        self._difference = Counter(style, chart.difference, 0, 96, width)

        def scale(room: float) -> Scale:
            return Scale.over(
                [0, self._before, self._after], box.bottom - _LABEL_HEIGHT, box.top + room
            )

        self._y = y = scale(_FIGURE_HEIGHT)
        # A figure goes inside its bar if both bars stand up and are tall enough.
        self._inside = y(0) - y(min(self._before, self._after)) > _FIGURE_HEIGHT + 10
        if not self._inside:
            self._y = scale(2 * _FIGURE_HEIGHT - 16)
        self._entrance = stage.entrance()
        self._change = stage.speech.run_up(chart.difference.value, 1.8)
        self.moves = [self._entrance, self._change]

    def _bar(self, lane: int, start: float, end: float) -> Box:
        top, bottom = sorted((self._y(start), self._y(end)))
        return self._lanes[lane]._replace(top=min(top, bottom - 4), bottom=bottom)

    def _levels(self, time: float) -> tuple[float, float]:
        """The first bar's value and the second's."""
        grown = mix(0.55, 1, self._entrance.out(time))
        return self._before * grown, mix(
            self._before, self._after, self._change.smooth(time)
        ) * grown

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, progress = self._stage.style.palette, self._change.smooth(time)
        before, now = self._levels(time)
        first, second = self._bar(0, 0, before), self._bar(1, 0, now)
        canvas.box(first, palette.text, radius=_RADIUS, opacity=0.2)
        canvas.box(second, palette.accent, radius=_RADIUS)
        marks.sheen(canvas, second, _RADIUS, pulse)
        colour, piece = palette.trend(self._after - self._before), self._bar(1, before, now)
        lift, top = 0.0, min(second.top, piece.top)
        if progress and 0 <= now < before:
            # What is lost comes away from the bar.
            lift = 8 * progress + 12 * swell(pulse)
            canvas.box(
                piece.moved(0, -lift), colour, radius=min(_RADIUS, piece.height / 2), opacity=0.3
            )
            canvas.box(
                piece.moved(0, -lift).inset(1.5),
                colour,
                radius=min(_RADIUS, piece.height / 2),
                stroke=3,
            )
        elif progress and now != before:
            with canvas.clipped(piece):
                canvas.box(second, colour, radius=_RADIUS)

        with canvas.faded(self._entrance.linear(time) ** 2):
            self._draw_figure(canvas, self._first, first, first.top, palette.text)
            ink = palette.on(palette.accent) if self._inside else palette.text
            edge = max(second.top, piece.bottom) if self._inside else top - lift
            self._draw_figure(canvas, self._value.at(progress), second, edge, ink)
        if progress:
            y = top - lift - 58 - (0 if self._inside else _FIGURE_HEIGHT - 20)
            y = max(y, self._stage.box.top + self._difference.final.height / 2 - 16)
            figure = self._difference.at(progress)
            write(canvas, figure, (second.centre[0], y), colour, CENTRE, clamp(5 * progress))
        for lane, label, ink in zip(
            self._lanes, self._labels, (palette.muted, palette.text), strict=True
        ):
            write(canvas, label, (lane.centre[0], lane.bottom - _LABEL_HEIGHT / 2 + 4), ink, CENTRE)

    def _draw_figure(
        self, canvas: Canvas, figure: Block, bar: Box, edge: float, ink: Colour
    ) -> None:
        y = min(edge + 78, bar.bottom - 56) if self._inside else edge - 56
        write(canvas, figure, (bar.centre[0], y), ink, CENTRE)

    def spot(self, time: float) -> Spot:
        return Spot(
            self._bar(1, 0, self._levels(time)[1]), _RADIUS, self._stage.style.palette.accent
        )
