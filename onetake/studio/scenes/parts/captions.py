"""Captions, with a pill that slides to the word being spoken."""

import bisect
from collections.abc import Sequence

from onetake.model.video import Word
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.typeface import HEAVY, printable
from onetake.studio.drawing.typesetting import CENTRE, fit
from onetake.studio.phrases import phrases, written
from onetake.studio.scenes.parts.layout import CAPTIONS
from onetake.studio.scenes.parts.motion import Span, mix_boxes
from onetake.studio.scenes.parts.style import Style

_CHARACTERS = 22
_SIZE = 66
_PADDING = 14
_EXTRA_SPACE = 12
"""Every gap is wide enough for the pill, so that no word moves as it passes."""
_SLIDE_SECONDS = 0.07


class Captions:
    def __init__(self, style: Style, words: Sequence[Word], *, over_footage: bool) -> None:
        self._lines = [
            _Line(style, run, over_footage) for run in phrases(words, _CHARACTERS) if run
        ]

    def draw(self, canvas: Canvas, time: float) -> None:
        if self._lines:
            started = bisect.bisect(self._lines, time, key=lambda line: line.starts[0])
            self._lines[max(0, started - 1)].draw(canvas, time)


class _Line:
    def __init__(self, style: Style, words: Sequence[Word], over_footage: bool) -> None:
        self._palette, self._edge = style.palette, 6 * over_footage
        self.starts = [word.start for word in words]
        text = written(words)
        extra = _EXTRA_SPACE if text.count(" ") == len(words) - 1 else 0
        width = CAPTIONS.width - 2 * _PADDING - extra * (len(words) - 1)
        height = None if len(words) > 1 else CAPTIONS.height - 12
        self._block = block = fit(style.typeface, text, _SIZE, width, height, HEAVY)
        x, top = CAPTIONS.centre[0], CAPTIONS.centre[1] - block.height / 2
        parts = character_ranges(words)
        lefts = [
            min((box.left for box in block.boxes((x, top), CENTRE, part)), default=x)
            for part in parts
        ]
        self._words = []
        for part, left in zip(parts, lefts, strict=True):
            at = x + extra * (sorted(lefts).index(left) - (len(words) - 1) / 2), top
            boxes = block.boxes(at, CENTRE, part)
            padding = _PADDING if extra else 2
            pill = Box(
                min((box.left for box in boxes), default=x) - padding,
                top - 6,
                max((box.right for box in boxes), default=x) + padding,
                top + block.height + 8,
            )
            self._words.append((part, at, pill if boxes else None))

    def draw(self, canvas: Canvas, time: float) -> None:
        palette, block = self._palette, self._block
        for part, at, _ in self._words:
            canvas.text(
                block,
                at,
                palette.text,
                CENTRE,
                only=part,
                edge=self._edge,
                edge_colour=palette.background,
            )
        spoken = max(0, bisect.bisect(self.starts, time) - 1)
        near = self._words[max(0, spoken - 1) : spoken + 1]
        if pill := near[-1][2]:
            slide = Span(self.starts[spoken] - 0.03, self.starts[spoken] + _SLIDE_SECONDS)
            pill = mix_boxes(near[0][2] or pill, pill, slide.out(time))
            canvas.box(pill, palette.accent, radius=18)
            with canvas.clipped(pill):
                for part, at, _ in near:
                    canvas.text(block, at, palette.on(palette.accent), CENTRE, only=part)


def character_ranges(words: Sequence[Word]) -> list[range]:
    """Where each word is in the block that is set from them all."""
    ends = (len(printable(written(words[: at + 1]))) for at in range(len(words)))
    return [
        range(end - len(printable(word.text)), end) for word, end in zip(words, ends, strict=True)
    ]
