"""A figure quoted from prose, which counts up to land as it is spoken."""

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.scenes.parts.drawing import Drawing, Stage
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import DONE, Span, mix, swell
from onetake.studio.scenes.parts.terms import QuotedFigure


class FigureScene(Drawing):
    def __init__(self, stage: Stage, headline: str, figure: str) -> None:
        style, box, speech = stage.style, stage.box, stage.speech
        self._palette = style.palette
        self._headline = style.display(headline, 100, box.width, 400)
        self._figure = QuotedFigure(style, figure, 250, box.width)
        top = box.centre[1] - 40 - (self._headline.height + self._figure.final.height) / 2
        self._at = style.flush(self._headline, box), top
        self._figure_at = style.flush(self._figure.final, box), top + self._headline.height + 8
        said = speech.said(figure)
        end = clamp(said.start + 0.4 if said else 0, speech.earliest, speech.latest)
        self._run = Span(max(0.1, end - 3), end)
        self._count = DONE if stage.opening else self._run
        self.moves = [self._run]

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, final = self._palette, self._figure.final
        canvas.text(self._headline, self._at, palette.text)
        (x, y), counted = self._figure_at, self._count.smooth(time)
        with canvas.scaled(1 - 0.04 * swell(pulse), (x, y + final.height / 2)):
            canvas.text(self._figure.at(counted), (x, y), palette.accent)
        rule = Box(x + 4, y + final.height + 16, x + final.width, y + final.height + 30)
        canvas.box(rule, palette.text, radius=7, opacity=0.14)
        right = mix(rule.left, rule.right, self._run.smooth(time))
        canvas.box(rule._replace(right=right), palette.accent, radius=7)
