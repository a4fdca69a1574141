"""The narration itself in large type. Words light up as they are spoken, and the key one lands."""

import bisect
from collections.abc import Sequence

from onetake.model.video import Word
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.phrases import phrases, written
from onetake.studio.scenes.parts.captions import character_ranges
from onetake.studio.scenes.parts.drawing import Drawing, Stage
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.marks import highlight
from onetake.studio.scenes.parts.motion import DONE, Span, mix, swell
from onetake.studio.scenes.parts.terms import QuotedFigure, Term, key_term

CHARACTERS = 76
_UNSPOKEN = 0.3


class StatementScene(Drawing):
    def __init__(self, stage: Stage, words: Sequence[Word], emphasis: str) -> None:
        runs = [run for run in phrases(words, CHARACTERS) if run]
        self._starts = [0.0, *(run[0].start - 0.1 for run in runs[1:])]
        self._statements = [
            _Statement(stage, run, emphasis, start, complete=stage.opening and not start)
            for run, start in zip(runs, self._starts, strict=False)
        ]
        self.moves = [Span(0, stage.speech.seconds)]

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        if not self._statements:
            return
        index = bisect.bisect(self._starts, time) - 1
        change = Span(self._starts[index], self._starts[index] + 0.3) if index else DONE
        if (leaving := change.part(0, 0.4).linear(time)) < 1:
            with canvas.faded(1 - leaving), canvas.moved(0, -30 * leaving):
                self._statements[index - 1].draw(canvas, time)
        arrival = change.part(0.25, 1).out(time)
        with canvas.faded(arrival), canvas.moved(0, 36 * (1 - arrival)):
            self._statements[index].draw(canvas, time)

    def strongest_time(self, seconds: float) -> float:
        return self._starts[1] - 0.01 if self._starts[1:] else seconds + 1


class _Statement:
    """A figure gets a line of its own, between the words before it and after it."""

    def __init__(
        self, stage: Stage, words: Sequence[Word], emphasis: str, start: float, *, complete: bool
    ) -> None:
        style, box = stage.style, stage.box
        self._palette, self._complete = style.palette, complete
        self._term = term = key_term(words, emphasis)
        self._figure = None
        groups, size, room = [words], 140.0 if len(written(words)) < 36 else 120.0, box.height - 260
        if term and term.is_figure:
            text = written(words[term.places.start : term.places.stop]).rstrip(".,;:")
            self._figure = QuotedFigure(style, text, 230, box.width - 28)
            groups = [words[: term.places.start], words[term.places.stop :]]
            size, room = 92, (box.height - 340) / (2 if all(groups) else 1.4)
            self._count = Span(max(start, term.start - 0.45), term.start + 0.25)
        size = min(style.display(written(each), size, box.width - 28, room).size for each in groups)
        blocks = [style.display(written(each), size, box.width - 28, room) for each in groups]
        between = self._figure.final.height if self._figure else 0
        top = box.centre[1] - 20 - (sum(block.height for block in blocks) + between) / 2
        inner, below = box.inset(14), top + blocks[0].height
        self._figure_at = style.flush(self._figure.final, inner) if self._figure else 0, below
        self._words = [
            (block, (style.flush(block, inner), y), part, Span(word.start - 0.06, word.start + 0.1))
            for group, block, y in zip(groups, blocks, (top, below + between), strict=False)
            for word, part in zip(group, character_ranges(group), strict=True)
        ]

    def draw(self, canvas: Canvas, time: float) -> None:
        palette, term = self._palette, self._term
        for block, at, part, spoken in self._words:
            lit = 1 if self._complete else spoken.linear(time)
            is_figure = lit and any(map(str.isdigit, block.text[part.start : part.stop]))
            colour = palette.accent if is_figure else palette.text
            canvas.text(block, at, colour, only=part, opacity=mix(_UNSPOKEN, 1, lit))
        if self._complete:
            self._underline(canvas, time)
        if term and self._figure:
            self._draw_figure(canvas, self._figure, term, time)
        elif term:
            block, at, part, spoken = self._words[term.places.start]
            highlight(
                canvas, palette, block, at, part, Span(spoken.start, spoken.start + 0.3).out(time)
            )

    def _draw_figure(self, canvas: Canvas, figure: QuotedFigure, term: Term, time: float) -> None:
        """A blank holds its place until it is spoken, since a slow count would read as a claim."""
        palette, (x, y) = self._palette, self._figure_at
        counted = 1 if self._complete else self._count.out(time)
        blank = figure.final.box(self._figure_at)
        blank = blank._replace(top=blank.top + 0.16 * blank.height, bottom=y + 0.86 * blank.height)
        canvas.box(blank, palette.text, radius=24, opacity=0.08 * clamp(1 - 3 * counted))
        stress = swell(Span(term.start, term.start + 0.6).linear(time))
        with canvas.scaled(1 - 0.05 * stress, (x, blank.centre[1])):
            canvas.text(figure.at(counted), (x, y), palette.accent, opacity=clamp(2 * counted))

    def _underline(self, canvas: Canvas, time: float) -> None:
        """Marks the word being spoken, in a scene whose words are all lit from the start."""
        said = [each for each in self._words if each[3].start <= time]
        if said and time < said[-1][3].end + 0.5:
            block, at, part, spoken = said[-1]
            for box in block.boxes(at, only=part):
                right = mix(box.left, box.right, spoken.out(time))
                canvas.box(
                    Box(box.left, box.bottom - 8, right, box.bottom), self._palette.accent, radius=4
                )
