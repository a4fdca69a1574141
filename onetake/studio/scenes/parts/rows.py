"""What the race and the table share: a row lights up as it is named, and a rule marks a gap."""

from collections.abc import Sequence

from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.palette import Palette
from onetake.studio.scenes.parts.motion import Span
from onetake.studio.scenes.parts.speech import Speech

_FADE = 0.3
_LEAST_SECONDS = 1.0


class Spotlight:
    """On from each mention of a name until the end of that sentence."""

    def __init__(self, speech: Speech, name: str, others: Sequence[str]) -> None:
        """`others` are the chart's names. "South Sudan" is no mention of Sudan."""
        longer = [each for each in others if len(each) > len(name) and name in each]
        taken = [span for each in longer for span in speech.mentions(each)]
        self._turns = []
        for said in speech.mentions(name):
            if any(span.start <= said.start and said.end <= span.end for span in taken):
                continue
            off = max(speech.sentence_end(said.end), said.start + _LEAST_SECONDS)
            self._turns.append((Span(said.start, said.start + _FADE), Span(off, off + _FADE)))
        self.moves = [on for on, _ in self._turns]

    def at(self, time: float) -> float:
        return max((on.out(time) - off.smooth(time) for on, off in self._turns), default=0)


def draw_gap(canvas: Canvas, palette: Palette, box: Box, y: float, opacity: float = 1) -> None:
    """Where places are left out between two rows."""
    canvas.line(
        (box.left + 8, y), (box.right - 8, y), palette.muted, 3, dash=(1, 11), opacity=opacity
    )
