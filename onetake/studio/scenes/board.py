"""Each subject's latest change. A row lights up as it is cited."""

import bisect
import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from onetake.model.charts import Board, BoardRow
from onetake.model.locale import rounded
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import MEDIUM
from onetake.studio.drawing.typesetting import Block
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import DONE, Array, Span, mix, mix_boxes, swell
from onetake.studio.scenes.parts.scales import Scale, as_array
from onetake.studio.scenes.parts.style import Counter, write

_MOST_ROWS = 7
_PITCH = (112, 210)
_RADIUS = 22
_PADDING = 34
_NAME_WIDTH, _CHANGE_WIDTH = 330, 270


@dataclass(frozen=True)
class _Row:
    card: Box
    name: Block
    value: Block
    change: Counter
    colour: Colour
    """Of its change."""
    accent: Colour
    values: Array
    trail: Array | None
    entrance: Span


class _Turn(NamedTuple):
    row: int
    start: float
    cue: float | None = None
    """When the row's change is spoken."""


class BoardScene(Drawing):
    def __init__(self, stage: Stage, chart: Board, subjects: Mapping[str, str]) -> None:
        """`subjects` gives the subject of each finding, by its ID."""
        self._stage, box, speech = stage, stage.box, stage.speech
        cited = [(each.finding, span) for each, span in speech.citations()]
        named = {subjects.get(finding) for finding, _ in cited}
        count = max(1, min(_MOST_ROWS, int(box.height // _PITCH[0])))
        kept = sorted(chart.rows, key=lambda row: row.subject not in named)[:count]
        shown = [row for row in chart.rows if row in kept]
        self._pitch = min(_PITCH[1], box.height / len(shown))
        self._top = box.top + (box.height - len(shown) * self._pitch) / 3
        self._size = clamp(0.34 * self._pitch, 40, 56)
        names = stage.style.names(
            [row.label for row in shown], self._size, _NAME_WIDTH, 1.2 * self._size
        )
        texts = [(name, *self._figures(row)) for name, row in zip(names, shown, strict=True)]
        left = box.left + _PADDING + max(max(a.width, b.width) for a, b, _ in texts) + 36
        right = box.right - _PADDING - max(change.width for _, _, change in texts) - 40
        self._rows = [
            self._row(
                row, at, texts[at], (left, right), stage.entrance(1).staggered(at, len(shown), 0.7)
            )
            for at, row in enumerate(shown)
        ]

        places = {row.subject: at for at, row in enumerate(shown)}
        turns = [
            _Turn(at, span.start - 0.2, speech.cue(shown[at].change.value, finding))
            for finding, span in cited
            if (at := places.get(subjects.get(finding, ""))) is not None
        ]
        if not turns:
            step = max(1.6, speech.seconds / len(shown))
            turns = [_Turn(at, at * step) for at in range(len(shown)) if at * step < speech.latest]
        turns = [next(same) for _, same in itertools.groupby(turns, lambda turn: turn.row)]
        self._lit = [turn.row for turn in turns]
        self._turns = [DONE, *(Span(turn.start, turn.start + 0.3) for turn in turns[1:])]
        self._tracings = []
        for _, start, cue in turns:
            start = max(start, stage.entrance(1).end)
            self._tracings.append(Span(start, max(start + 0.5, cue + 0.1 if cue else start + 1.4)))
        self.moves = [stage.entrance(1), *self._turns, *self._tracings]

    def _figures(self, row: BoardRow) -> tuple[Block, Counter]:
        style, size = self._stage.style, self._size
        return (
            style.line(style.figure(row.value), 0.74 * size, _NAME_WIDTH, MEDIUM),
            Counter(style, row.change, 0, 1.12 * size, _CHANGE_WIDTH),
        )

    def _row(
        self,
        row: BoardRow,
        place: int,
        texts: tuple[Block, Block, Counter],
        between: tuple[float, float],
        entrance: Span,
    ) -> _Row:
        box, values, trail = self._stage.box, as_array(row.trail), None
        top = self._top + place * self._pitch
        card = Box(box.left, top, box.right, top + self._pitch - 14)
        if len(values) > 1:
            y = Scale.over(values, card.bottom - 0.24 * card.height, top + 0.24 * card.height)
            trail = np.column_stack([np.linspace(*between, len(values)), y.each(values)])
        change = float(rounded(row.change.value, row.change.format.decimals))
        colours = self._stage.style.palette.trend(change), self._stage.colour_of(row.subject)
        return _Row(card, *texts, *colours, values, trail, entrance)

    def _turn(self, time: float) -> int:
        return bisect.bisect(self._turns, time, key=lambda span: span.start) - 1

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, turn = self._stage.style.palette, self._turn(time)
        was, now = self._rows[self._lit[max(0, turn - 1)]], self._rows[self._lit[turn]]
        turned = self._turns[turn].smooth(time)
        for row in self._rows:
            light = turned if row is now else 1 - turned if row is was else 0
            canvas.box(row.card, palette.text, radius=_RADIUS, opacity=mix(0.06, 0.12, light))
            with canvas.faded(mix(0.82, 1, light)):
                self._draw_row(canvas, row, row.entrance.out(time))
            if light:
                traced = self._tracings[turn].smooth(time) if row is now else 1
                with canvas.faded(light):
                    self._draw_lit(canvas, row, traced, pulse)
        frame = mix_boxes(was.card, now.card, turned)
        with canvas.faded(0.5):
            marks.sheen(canvas, frame, _RADIUS, pulse, palette.muted)
        canvas.box(frame.inset(2), was.accent.towards(now.accent, turned), radius=_RADIUS, stroke=4)

    def _draw_row(self, canvas: Canvas, row: _Row, arrival: float) -> None:
        palette, x, y = self._stage.style.palette, row.card.left + _PADDING, row.card.centre[1]
        write(canvas, row.name, (x, y - row.value.height / 2), palette.text)
        write(canvas, row.value, (x, y + row.name.height / 2), palette.muted)
        change = row.change.at(arrival)
        write(
            canvas,
            change,
            (row.card.right - _PADDING - change.width, y),
            row.colour,
            opacity=arrival,
        )
        if row.trail is not None:
            head = mix(row.trail[0, 0], row.trail[-1, 0], arrival)
            marks.curve(canvas, marks.between(row.trail, 0, head), palette.muted, 4)
            canvas.circle(marks.head(row.trail, head), 8, row.colour)

    def _draw_lit(self, canvas: Canvas, row: _Row, traced: float, pulse: float) -> None:
        """The row's line is traced, and then its change is filled in."""
        palette, figure = self._stage.style.palette, row.change.final
        if row.trail is not None and traced:
            head = mix(row.trail[0, 0], row.trail[-1, 0], clamp(traced / 0.8))
            marks.curve(canvas, marks.between(row.trail, 0, head), row.accent, 6)
            canvas.circle(marks.head(row.trail, head), 10 + 4 * swell(pulse), row.accent)
        at = row.card.right - _PADDING - figure.width, row.card.centre[1] - figure.height / 2
        whole, filled = range(len(figure.text)), clamp((traced - 0.8) / 0.2)
        marks.highlight(canvas, replace(palette, accent=row.colour), figure, at, whole, filled)

    def strongest_time(self, seconds: float) -> float:
        """A moment at which the first row to be cited is still lit."""
        return min([self._tracings[0].end, *(each.start for each in self._turns[1:])])

    def spot(self, time: float) -> Spot | None:
        row = self._rows[self._lit[self._turn(time)]]
        if row.trail is None:
            return None
        end = around(marks.head(row.trail, np.inf), 16, 16)
        return Spot(end, 8, row.colour, row.trail, row.values.tolist())
