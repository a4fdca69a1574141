"""Captions that light up the word being spoken."""

from collections.abc import Sequence

from onetake.model.video import Word
from onetake.studio.graphics.canvas import Canvas, frame_at
from onetake.studio.graphics.shapes import CAPTION_STRIP, STAGE
from onetake.studio.graphics.typeface import printable
from onetake.studio.graphics.typesetting import CENTRE, LEFT, fit
from onetake.studio.phrases import written


def draw_captions(
    canvas: Canvas, statements: Sequence[Sequence[Word]], captions: Sequence[Sequence[Word]]
) -> None:
    """Statements fill the stage. The captions that follow them run in the strip below it."""
    runs = [*statements, *captions]
    starts = [canvas.frames.start] + [frame_at(run[0].start) for run in runs[1:]]
    stops = [*starts[1:], canvas.frames.stop]
    for index, run in enumerate(runs):
        _draw_run(canvas.during(starts[index], stops[index]), run, index < len(statements))


def _draw_run(canvas: Canvas, words: Sequence[Word], on_stage: bool) -> None:
    text, palette = written(words), canvas.palette
    if on_stage:
        canvas = canvas.entering()
        block = fit(canvas.typeface, text, 116, STAGE.width, 720)
        at, align = (STAGE.left, STAGE.centre[1] - block.height / 2), LEFT
        canvas.text(block, at, palette.text)
    else:
        block = fit(canvas.typeface, text, 76, CAPTION_STRIP.width, CAPTION_STRIP.height)
        x, middle = CAPTION_STRIP.centre
        at, align = (x, middle - block.height / 2), CENTRE
        for path in block.paths(at, align):
            canvas.shape(path, palette.text, edge=7, edge_colour=palette.background)
    stops = [frame_at(word.start) for word in words[1:]] + [frame_at(words[-1].end) + 6]
    for index, word in enumerate(words):
        end = len(printable(written(words[: index + 1])))
        characters = range(end - len(printable(word.text)), end)
        spoken = canvas.during(frame_at(word.start), stops[index])
        spoken.text(block, at, palette.accent, align, only=characters)
