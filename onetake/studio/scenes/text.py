"""A headline. Under it, the narration's figures and key words land as they are spoken."""

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typesetting import CENTRE, Block
from onetake.studio.phrases import phrases
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Stage
from onetake.studio.scenes.parts.heading import two_colours
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import Span, mix, overshoot
from onetake.studio.scenes.parts.style import find, write
from onetake.studio.scenes.parts.terms import Term, is_negated, key_term

_CHARACTERS_A_TERM = 48
_ROWS = 3
_PITCH = 136
_PADDING = 32


class TextScene(Drawing):
    def __init__(self, stage: Stage, headline: str, emphasis: str) -> None:
        style, box, speech = stage.style, stage.box, stage.speech
        self._palette = style.palette
        self._block = block = style.display(headline, 124, box.width - 28, 540, emphasis)
        terms = _terms(stage, emphasis)
        repeated = (term.text for term in terms if find(block, term.text))
        self._emphasis = find(block, emphasis or next(repeated, ""))
        said = speech.said(block.text[self._emphasis.start : self._emphasis.stop])
        start = clamp(said.start if said else speech.earliest, 0.2, speech.latest)
        self._highlight = Span(start, start + 0.35)

        terms = _not_in(headline, terms)
        below = 56 + min(len(terms), _ROWS) * _PITCH if terms else 0
        self._at = (
            style.flush(block, box.inset(14)),
            box.centre[1] - 20 - (block.height + below) / 2,
        )
        self._terms = []
        for index, term in enumerate(terms):
            text = style.display(term.text, 80, box.width - 3 * _PADDING, 92)
            top = self._at[1] + block.height + 56 + index % _ROWS * _PITCH
            left = style.flush(text, box.inset(_PADDING)) - _PADDING
            pill = Box(left, top, left + text.width + 2 * _PADDING, top + _PITCH - 22)
            self._terms.append((term, text, pill))

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, block = self._palette, self._block
        two_colours(canvas, block, self._at, palette.text, self._emphasis, palette.accent)
        marks.highlight(canvas, palette, block, self._at, self._emphasis, self._highlight.out(time))
        said = [each for each in self._terms if each[0].start <= time]
        for each in said[-_ROWS:]:
            fill = palette.background.towards(palette.text, 1 if each is said[-1] else 0.16)
            _draw_term(canvas, *each, fill, palette.on(fill), time)


class TermsScene(Drawing):
    """One term at a time over footage. Over an owner's picture, only figures, and at its foot."""

    def __init__(self, stage: Stage, headline: str, *, over_picture: bool) -> None:
        self._palette, box = stage.style.palette, stage.box
        self._terms = []
        for term in _not_in(headline, _terms(stage, "")):
            if term.is_figure or (len(term.text) > 4 and not over_picture):
                text = stage.style.display(term.text, 112, box.width - 4 * _PADDING, 124)
                middle = box.bottom - 90 if over_picture else box.top + 240
                pill = around((box.centre[0], middle), text.width + 2 * _PADDING, 156)
                self._terms.append((term, text, pill))

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette = self._palette
        if said := [each for each in self._terms if each[0].start <= time]:
            _draw_term(canvas, *said[-1], palette.text, palette.on(palette.text), time)


def _terms(stage: Stage, emphasis: str) -> list[Term]:
    return [
        term
        for run in phrases(stage.speech.words, _CHARACTERS_A_TERM)
        if (term := key_term(run, emphasis)) and not is_negated(run, term.places.start)
    ]


def _not_in(headline: str, terms: list[Term]) -> list[Term]:
    return [term for term in terms if term.text.casefold() not in headline.casefold()]


def _draw_term(
    canvas: Canvas, term: Term, text: Block, pill: Box, fill: Colour, ink: Colour, time: float
) -> None:
    arrival = Span(term.start - 0.03, term.start + 0.3).linear(time)
    with (
        canvas.faded(clamp(4 * arrival)),
        canvas.scaled(mix(0.7, 1, overshoot(arrival)), pill.centre),
    ):
        canvas.box(pill, fill, radius=24)
        write(canvas, text, pill.centre, ink, CENTRE)
