"""A share as a hundred squares, which fill from what it was to what it is."""

from onetake.model.charts import Grid
from onetake.model.locale import rounded
from onetake.model.measure import Figure
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import HEAVY, MEDIUM
from onetake.studio.drawing.typesetting import Block
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.labels import spread
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import DONE, Span, mix, overshoot, swell, wave
from onetake.studio.scenes.parts.style import Counter, write

_LABEL_WIDTH = 212
_GAP = 20


class GridScene(Drawing):
    def __init__(self, stage: Stage, chart: Grid) -> None:
        style, box, speech = stage.style, stage.box, stage.speech
        self._palette = style.palette
        side = min(box.height, box.width - _LABEL_WIDTH - _GAP)
        self._pitch, top = side / 10, box.top + (box.height - side) / 2
        self._left, self._bottom = box.left, top + side
        self._share, self._earlier = _squares(chart.share), _squares(chart.earlier)
        self._x = box.left + side + _GAP
        width = box.right - self._x
        start = chart.earlier.value if chart.earlier else 0
        self._counter = Counter(style, chart.share, start, 104, width)
        self._label = style.name(chart.label, 36, width, 76, MEDIUM)
        self._before = None
        if chart.earlier:
            figure = style.line(style.figure(chart.earlier), 60, width, HEAVY)
            self._before = figure, style.name(chart.earlier_label, 36, width, 76, MEDIUM)
        levels = [
            self._bottom - (each // 10 + 0.5) * self._pitch for each in (self._share, self._earlier)
        ]
        self._heights = spread(levels[: 1 + bool(chart.earlier)], 180, top + 84, self._bottom - 64)
        self._entrance = stage.entrance()
        self._fill, self._recall = speech.run_up(chart.share.value, 3.5), DONE
        if chart.earlier and (said := speech.cue(chart.earlier.value)):
            if said < self._fill.end - 0.6:
                self._fill = speech.move(max(self._fill.start, said), self._fill.end)
            elif said > self._fill.end:
                self._recall = Span(max(self._fill.end, said - 1), said + 1.2)
        self.moves = [self._entrance, self._fill, self._recall]

    def _square(self, index: int, size: float = 1) -> Box:
        row, column = divmod(index, 10)
        centre = (
            self._left + (column + 0.43) * self._pitch,
            self._bottom - (row + 0.43) * self._pitch,
        )
        return around(centre, 0.86 * self._pitch * size, 0.86 * self._pitch * size)

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, radius = self._palette, 0.18 * self._pitch
        progress, entrance = self._fill.steady(time), self._entrance.linear(time)
        filled, grew = mix(self._earlier, self._share, progress), self._share >= self._earlier
        # The earlier share stands out again if it is spoken last.
        recall = clamp(2 * swell(self._recall.linear(time)))
        for index in range(100):
            diagonal = sum(divmod(index, 10)) / 18
            size = mix(0.6, 1, clamp(entrance * 2 - diagonal)) - 0.18 * wave(pulse, diagonal)
            part = clamp(filled - index)
            if part < 1:
                canvas.box(self._square(index, size), palette.text, radius=radius, opacity=0.11)
            if not grew and part < 1 and index < self._earlier:
                lost = self._square(index, size)
                canvas.box(lost.inset(2), palette.text, radius=radius, stroke=3)
                canvas.box(lost, palette.text, radius=radius, opacity=recall)
            if part:
                old = grew and index + 0.5 < self._earlier < self._share
                square = self._square(index, size * (overshoot(part) if progress < 1 else 1))
                if progress == 1:
                    square = square._replace(right=mix(square.left, square.right, part))
                colour = palette.text if old else palette.accent
                opacity = 1 - 0.7 * recall if grew and not old else 1
                canvas.box(square, colour, radius=radius, opacity=opacity)
        with canvas.faded((clamp(6 * progress) if self._before else 1) * (1 - 0.5 * recall)):
            # The date belongs to the final figure only.
            figure, dated = self._counter.at(progress), clamp(20 * progress - 19)
            self._draw_label(canvas, figure, self._label, self._heights[0], palette.accent, dated)
        if self._before:
            self._draw_label(canvas, *self._before, self._heights[1], palette.text, 1)

    def _draw_label(
        self, canvas: Canvas, figure: Block, date: Block, y: float, colour: Colour, dated: float
    ) -> None:
        write(canvas, figure, (self._x, y - date.height / 2), colour)
        at = self._x + 2, y + figure.height / 2 - 4
        write(canvas, date, at, self._palette.muted, opacity=dated)

    def spot(self, time: float) -> Spot:
        filled = mix(self._earlier, self._share, self._fill.steady(time))
        square = self._square(int(clamp(filled - 1, 0, 99)))
        return Spot(square, 0.18 * self._pitch, self._palette.accent)


def _squares(share: Figure | None) -> float:
    """As many as the figure says, once it is rounded."""
    return clamp(float(rounded(share.value, share.format.decimals)), 0, 100) if share else 0
