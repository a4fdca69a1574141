"""A league table. It opens as it stood before, and the rows change places."""

from dataclasses import dataclass

from onetake.model.charts import Standing, Standings
from onetake.model.measure import Figure
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import CENTRE, RIGHT, Block
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import Span, mix, swell, uncovered, wave
from onetake.studio.scenes.parts.style import Counter, write

_MOST_ROWS = 7
_PITCH = (88, 180)
_RADIUS = 20
_DATE_HEIGHT = 64
_GAINS, _GAIN_PITCH = 5, 31


@dataclass(frozen=True)
class _Row:
    standing: Standing
    before: int
    after: int
    name: Block
    value: Counter | None
    named: Span | None
    """When the narration names it."""


class TableScene(Drawing):
    def __init__(self, stage: Stage, chart: Standings) -> None:
        style, box, speech = stage.style, stage.box, stage.speech
        self._stage, self._focus = stage, chart.focus
        self._dates = [
            style.line(each, 44, box.width, HEAVY)
            for each in (chart.earlier_label, chart.label)
            if each and chart.earlier_label
        ]
        box = box._replace(top=box.top + _DATE_HEIGHT * bool(self._dates))
        ranked = sorted(chart.rows, key=lambda row: row.rank)
        count = max(1, min(_MOST_ROWS, int(box.height // _PITCH[0])))
        place = next((at for at, row in enumerate(ranked) if row.subject == chart.focus), 0)
        first = 0 if place < count else min(place - count // 2, len(ranked) - count)
        shown = ranked[first : first + count]
        earlier = sorted(shown, key=lambda row: row.previous_rank or row.rank)
        self._pitch = min(_PITCH[1], box.height / len(shown))

        longest = max(style.line(row.label, 42).width for row in shown)
        value_width = clamp(box.width - 280 - longest, 250, 440)
        self._top = box.top + (box.height - len(shown) * self._pitch) / 3
        values = [
            Counter(
                style,
                Figure(value=row.value.value, format=stage.brief(row.value.format)),
                row.value.value if row.previous is None else row.previous,
                52,
                value_width,
            )
            if row.value
            else None
            for row in shown
        ]
        self._best_gain = max((gain for row in shown for gain in row.gains[-_GAINS:]), default=0)
        self._gains_right = box.right - 28 - max(each.width if each else 0 for each in values) - 36
        self._rank_width = 30 * len(str(max(max(r.rank, r.previous_rank or 0) for r in shown)))
        moved = any(row.previous_rank not in (None, row.rank) for row in shown)
        self._name_left = box.left + 28 + self._rank_width + (100 if moved else 28)
        room = self._gains_right - self._name_left
        if self._best_gain <= 0 or room < 300 + _GAINS * _GAIN_PITCH:
            self._best_gain = 0
        else:
            room -= _GAINS * _GAIN_PITCH + 8
        names = style.names([row.label for row in shown], 42, room, min(90, self._pitch - 24))
        rows = [
            _Row(row, earlier.index(row), at, names[at], values[at], speech.said(row.label))
            for at, row in enumerate(shown)
        ]
        # What climbs is drawn over what it passes.
        self._rows = sorted(
            rows, key=lambda r: (r.standing.subject == chart.focus, r.before - r.after)
        )
        # The headline already tells the outcome, so an opening table does not wait long for it.
        end = min(speech.landing(), 2.4) if stage.opening else speech.landing()
        run = speech.move(max(speech.first, end - 2.2), end)
        self._count, self._swap = run.part(0, 0.55), run.part(0.45, 1)
        self._arrows = speech.arrival(run.end)
        self.moves = [run, self._arrows]

    def _card(self, row: _Row, time: float) -> Box:
        box = self._stage.box
        top = self._top + mix(row.before, row.after, self._swap.smooth(time)) * self._pitch
        return Box(box.left, top, box.right, top + self._pitch - 12)

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette = self._stage.style.palette
        cards = [self._card(row, time) for row in self._rows]
        if self._dates:
            # The earlier date fades out as the values start to change.
            turn = self._count.linear(time)
            at = self._stage.box.left, self._top - _DATE_HEIGHT * 0.6
            write(canvas, self._dates[turn >= 0.5], at, palette.text, opacity=abs(2 * turn - 1))
        clear = uncovered([card.top for card in cards], 0.8 * self._pitch)
        for row, card, opacity in zip(self._rows, cards, clear, strict=True):
            focus = row.standing.subject == self._focus
            if focus:
                canvas.box(card, palette.accent, radius=_RADIUS)
                marks.sheen(canvas, card, _RADIUS, pulse)
            else:
                canvas.box(card, palette.text, radius=_RADIUS, opacity=0.085)
                if row.named and (
                    light := row.named.out(time) - row.named.then(2).part(0.8, 1).linear(time)
                ):
                    canvas.box(card.inset(2), palette.text, radius=_RADIUS, stroke=4, opacity=light)
            with canvas.faded(opacity):
                ink = palette.on(palette.accent) if focus else palette.text
                self._draw_row(canvas, row, card, ink, time, pulse)

    def _draw_row(
        self, canvas: Canvas, row: _Row, card: Box, ink: Colour, time: float, pulse: float
    ) -> None:
        style, standing, y = self._stage.style, row.standing, card.centre[1]
        previous = standing.previous_rank or standing.rank
        rank = standing.rank if self._swap.linear(time) >= 0.5 else previous
        x = card.left + 28 + self._rank_width / 2
        write(canvas, style.line(str(rank), 46, weight=HEAVY), (x, y), ink, CENTRE)
        if climb := previous - standing.rank:
            colour = ink if standing.subject == self._focus else style.palette.trend(climb)
            x, arrival = x + self._rank_width / 2 + 28, self._arrows.out(time)
            with canvas.faded(arrival), canvas.moved(0, (1 - arrival) * (20 if climb > 0 else -20)):
                marks.triangle(canvas, (x, y), 22, climb, colour)
                write(canvas, style.line(str(abs(climb)), 32, 42, HEAVY), (x + 15, y), colour)
        write(canvas, row.name, (self._name_left, y), ink)
        counted = self._count.smooth(time)
        if row.value:
            write(canvas, row.value.at(counted), (card.right - 28, y), ink, RIGHT)
        for age, gain in enumerate(standing.gains[: -_GAINS - 1 : -1] if self._best_gain else ()):
            at = self._gains_right - (age + 0.5) * _GAIN_PITCH, y
            radius = 10.5 * (1 + 0.25 * wave(pulse, 1 - age / _GAINS))
            if not age:
                radius *= counted + 0.5 * swell(counted)
            if gain > 0 and radius:
                canvas.circle(at, radius, ink, opacity=clamp(0.2 + 0.8 * gain / self._best_gain))
            elif radius > 2:
                canvas.circle(at, radius - 1, ink, opacity=0.5, stroke=2)

    def spot(self, time: float) -> Spot:
        return Spot(self._card(self._rows[-1], time), _RADIUS, self._stage.style.palette.accent)
