"""A headline. Under it, the narration's figures and key words land as they are spoken."""

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.typesetting import CENTRE
from onetake.studio.phrases import phrases
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Stage
from onetake.studio.scenes.parts.heading import two_colours
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import Span, mix, overshoot
from onetake.studio.scenes.parts.style import find, write
from onetake.studio.scenes.parts.terms import QuotedFigure, Term, is_negated, key_term

_CHARACTERS_A_TERM = 48
_ROWS = 3
_PITCH = 136


class TextScene(Drawing):
    def __init__(self, stage: Stage, headline: str, emphasis: str, *, over_picture: bool) -> None:
        """Over an owner's picture only figures land, one at a time, at the foot of the stage."""
        style, box, speech = stage.style, stage.box, stage.speech
        self._palette = style.palette
        terms = [
            term
            for run in phrases(speech.words, _CHARACTERS_A_TERM)
            if (term := key_term(run, emphasis)) and not is_negated(run, term)
            if term.is_figure or not over_picture
        ]
        self._block = block = style.display(headline, 124, box.width - 28, 540, emphasis)
        repeated = [term for term in terms if find(block, term.text)]
        self._emphasis = find(block, emphasis or (repeated[0].text if repeated else ""))
        said = speech.said(block.text[self._emphasis.start : self._emphasis.stop])
        start = clamp(said.start if said else speech.earliest, 0.2, speech.latest)
        self._highlight = Span(start, start + 0.35)

        terms = [term for term in terms if term.text.casefold() not in block.text.casefold()]
        self._rows = min(len(terms), _ROWS if headline else 1)
        gap = 56 * bool(headline and terms)
        top = box.centre[1] - 20 - (block.height + gap + self._rows * _PITCH) / 2
        self._at = box.left + 14, top
        self._first_row = top + block.height + gap if headline else box.bottom - _PITCH
        self._terms = [
            (term, QuotedFigure(style, term.text, 84 if term.is_figure else 72, box.width - 80))
            for term in terms
        ]
        self.moves = [Span(0, speech.seconds)]

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, block = self._palette, self._block
        two_colours(canvas, block, self._at, palette.text, self._emphasis, palette.accent)
        marks.highlight(canvas, palette, block, self._at, self._emphasis, self._highlight.out(time))
        said = [each for each in self._terms if each[0].start - 0.05 <= time]
        for index, (term, figure) in list(enumerate(said))[-self._rows :]:
            top = self._first_row + index % self._rows * _PITCH
            self._draw_term(canvas, term, figure, top, time, latest=index == len(said) - 1)

    def _draw_term(
        self,
        canvas: Canvas,
        term: Term,
        figure: QuotedFigure,
        top: float,
        time: float,
        *,
        latest: bool,
    ) -> None:
        palette, left = self._palette, self._at[0] - 10
        arrival = Span(term.start - 0.05, term.start + 0.3).linear(time)
        counted = Span(term.start - 0.05, term.start + 0.5).out(time) if term.is_figure else 1
        pill = Box(left, top, left + figure.final.width + 64, top + _PITCH - 22)
        fill = palette.text if latest else palette.background.towards(palette.text, 0.16)
        with (
            canvas.faded(clamp(4 * arrival)),
            canvas.scaled(mix(0.7, 1, overshoot(arrival)), (left, pill.centre[1])),
        ):
            canvas.box(pill, fill, radius=24)
            write(canvas, figure.at(counted), pill.centre, palette.on(fill), CENTRE)
