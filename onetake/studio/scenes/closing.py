"""The last card: a headline, and the call to action as a button."""

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.typesetting import CENTRE
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Stage
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import DONE, Span, mix, overshoot, swell
from onetake.studio.scenes.parts.style import write


class ClosingScene(Drawing):
    def __init__(self, stage: Stage, headline: str, action: str, *, over_picture: bool) -> None:
        style, box, speech = stage.style, stage.box, stage.speech
        self._palette = style.palette
        self._headline = style.display(headline, 116, box.width, 520)
        self._label = style.display(
            action, 64 if headline or over_picture else 84, box.width - 150, 280
        )
        height, gap = self._label.height + 72, 64 * bool(headline)
        top = box.centre[1] - 20 - (self._headline.height + gap + height) / 2
        self._at = box.centre[0], top
        middle = (
            box.bottom - height / 2
            if over_picture
            else top + self._headline.height + gap + height / 2
        )
        self._button = around((box.centre[0], middle), self._label.width + 112, height)
        said = speech.said(action.rstrip(".!"))
        start = min(said.start if said else 0.2, speech.latest - 0.3) if headline else 0
        self._arrival = DONE if stage.opening else Span(start, start + 0.4)
        self.moves = [self._arrival]

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, button, arrival = self._palette, self._button, self._arrival.linear(time)
        canvas.text(self._headline, self._at, palette.text, CENTRE)
        size = mix(0.7, 1, overshoot(arrival)) - 0.04 * swell(pulse)
        with canvas.faded(clamp(3 * arrival)), canvas.scaled(size, button.centre):
            canvas.box(button, palette.accent, radius=min(70, button.height / 2))
            marks.sheen(canvas, button, min(70, button.height / 2), pulse)
            write(canvas, self._label, button.centre, palette.on(palette.accent), CENTRE)
