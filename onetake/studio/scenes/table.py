"""A league table. It opens as it stood before, and the rows change places."""

import functools
import itertools
from dataclasses import dataclass

from onetake.model.charts import Mark, Standing, Standings
from onetake.model.locale import write_date
from onetake.model.measure import Cadence, Figure
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.paint import Colour
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import CENTRE, RIGHT, Block
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.clock import Clock, Stop
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.figures import Notation
from onetake.studio.scenes.parts.layout import around, clamp
from onetake.studio.scenes.parts.motion import DONE, Span, ease, mix, swell, wave
from onetake.studio.scenes.parts.rows import Spotlight, draw_gap
from onetake.studio.scenes.parts.style import Counter, write

_MOST_ROWS = 7
_PITCH = (88, 180)
_RADIUS = 20
_SPACING = 12
_DATE_HEIGHT = 64
_LIFT, _DIMMING = 0.04, 0.5
_GAINS, _GAIN_PITCH = 5, 31


@dataclass(frozen=True)
class _Row:
    standing: Standing
    before: int
    after: int
    name: Block
    value: Counter | None
    light: Spotlight


class TableScene(Drawing):
    def __init__(self, stage: Stage, chart: Standings) -> None:
        box, speech = stage.box, stage.speech
        self._stage, self._focus = stage, chart.focus
        self._lay_out_dates(chart)
        box = box._replace(top=box.top + _DATE_HEIGHT * bool(self._dates or self._notes))
        ranked = sorted(chart.rows, key=lambda row: row.rank)
        count = max(1, min(_MOST_ROWS, int(box.height // _PITCH[0])))
        place = next((at for at, row in enumerate(ranked) if row.subject == chart.focus), 0)
        first = 0 if place < count else min(place - count // 2, len(ranked) - count)
        shown = ranked[first : first + count]
        earlier = sorted(shown, key=_previous_rank)
        self._pitch = min(_PITCH[1], box.height / len(shown))
        self._top = box.top + (box.height - len(shown) * self._pitch) / 3
        names, values = self._lay_out_columns(shown, ranked[place])
        lights = [Spotlight(speech, row.label, [each.label for each in ranked]) for row in shown]
        rows = [
            _Row(row, earlier.index(row), at, names[at], values[at], lights[at])
            for at, row in enumerate(shown)
        ]
        # What climbs is drawn over what it passes.
        self._rows = sorted(
            rows, key=lambda r: (r.standing.subject == chart.focus, r.before - r.after)
        )
        self._gaps = (
            _gaps([_previous_rank(row) for row in earlier]),
            _gaps([row.rank for row in shown]),
        )
        self._clock = _clock(stage, chart, ranked[place].label)
        value = ranked[place].value
        cue = speech.cue(value.value) if value else None
        self._stress = Span(cue - 0.3, cue + 0.9) if cue else DONE
        by_rank = {row.standing.rank: row for row in reversed(rows)}
        self._rings = [
            (by_rank[rank], speech.move(arrival.start, arrival.end + 0.6))
            for mark, (_, arrival) in zip(chart.marks, self._notes, strict=False)
            if (rank := round(mark.value)) in by_rank and rank != ranked[place].rank
        ]
        self.moves = [*self._clock.moves, self._stress]
        self.moves += [span for _, span in (*self._notes, *self._rings)]

    def _lay_out_dates(self, chart: Standings) -> None:
        stage = self._stage
        style, box, speech = stage.style, stage.box, stage.speech
        self._notes = [
            (style.line(mark.text, 40, box.width / 3, HEAVY), speech.arrival(cue))
            for mark in chart.marks[:1]
            if (cue := _cue_of(stage, mark))
        ]
        # At the end both dates stand there, since the arrows tell the change between them.
        texts = chart.earlier_label, f"{chart.earlier_label} →", chart.label
        width = (box.width - sum(note.width + 64 for note, _ in self._notes) - 16) / 2
        size = min(style.line(each, 44, width, HEAVY).size for each in texts)
        self._dates = [style.line(each, size, weight=HEAVY) for each in texts if texts[0]]

    def _lay_out_columns(
        self, shown: list[Standing], focus: Standing
    ) -> tuple[list[Block], list[Counter | None]]:
        """Rank, arrow, name, recent gains if they fit, and value. Returns the names and values."""
        style, box = self._stage.style, self._stage.box
        longest = max(style.line(row.label, 42).width for row in shown)
        value_width = clamp(box.width - 280 - longest, 250, 440)
        values = _counters(self._stage, shown, focus, value_width)
        self._best_gain = max((gain for row in shown for gain in row.gains[-_GAINS:]), default=0)
        self._gains_right = box.right - 28 - max(each.width if each else 0 for each in values) - 36
        self._rank_width = 30 * len(str(max(max(r.rank, r.previous_rank or 0) for r in shown)))
        climb = max(abs(_previous_rank(row) - row.rank) for row in shown)
        self._arrow_width = 76 + 22 * len(str(climb)) if climb else 0
        self._name_left = box.left + 28 + self._rank_width + (self._arrow_width or 28)
        room = self._gains_right - self._name_left
        if self._best_gain <= 0 or room < 300 + _GAINS * _GAIN_PITCH:
            self._best_gain = 0
        else:
            room -= _GAINS * _GAIN_PITCH + 20
        names = style.names([row.label for row in shown], 42, room, min(90, self._pitch - 24))
        return names, values

    def _card(self, row: _Row, progress: float) -> Box:
        box = self._stage.box
        top = self._top + mix(row.before, row.after, ease(progress)) * self._pitch
        return Box(box.left, top, box.right, top + self._pitch - _SPACING)

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, box, progress = self._stage.style.palette, self._stage.box, self._clock.at(time)
        is_now, settled = progress >= 0.5, clamp(abs(progress - 0.5) * 10 - 4)
        if self._dates:
            self._draw_dates(canvas, progress)
        for note, arrival in self._notes:
            self._draw_note(canvas, note, arrival.out(time))
        for place in self._gaps[is_now]:
            draw_gap(canvas, palette, box, self._top + place * self._pitch - _SPACING / 2, settled)
        cards = [self._card(row, progress) for row in self._rows]
        lights = [row.light.at(time) for row in self._rows]
        # A row comes forward as it is named, and those that it is not compared with step back.
        dimming = _DIMMING * max(lights[:-1], default=0)
        for index, (row, card, light) in enumerate(zip(self._rows, cards, lights, strict=True)):
            is_focus = row.standing.subject == self._focus
            with (
                canvas.scaled(1 + _LIFT * light, card.centre),
                canvas.faded(1 if is_focus else 1 - dimming * (1 - light)),
                canvas.clipped(_uncovered(card, cards[index + 1 :])),
            ):
                ink = self._draw_card(canvas, row, card, light, pulse)
                words = functools.partial(self._draw_words, row, ink, progress)
                canvas.cached((self, index, progress), words)
                self._draw_gains(canvas, row, card.centre[1], ink, ease(progress), pulse)
                if row.value:
                    at = card.right - 28, card.centre[1]
                    with canvas.scaled(1 + 0.2 * is_focus * swell(self._stress.linear(time)), at):
                        write(canvas, row.value.at(ease(progress)), at, ink, RIGHT)
        for row, span in self._rings:
            with canvas.faded(clamp(10 * progress - 9) * clamp(4 * span.linear(time))):
                self._draw_ring(canvas, cards[-1], self._card(row, 1), span.smooth(time))

    def _draw_card(
        self, canvas: Canvas, row: _Row, card: Box, light: float, pulse: float
    ) -> Colour:
        """Returns the colour for its text."""
        palette, subject = self._stage.style.palette, row.standing.subject
        if subject == self._focus:
            canvas.box(card, palette.accent, radius=_RADIUS)
            marks.sheen(canvas, card, _RADIUS, pulse)
            return palette.on(palette.accent)
        ink = self._stage.colours.get(subject, palette.text)
        tint = 0.2 if subject in self._stage.colours else 0.085
        canvas.box(card, ink, radius=_RADIUS, opacity=tint + 0.075 * light)
        canvas.box(card.inset(2), ink, radius=_RADIUS, stroke=4, opacity=light)
        return ink

    def _draw_ring(self, canvas: Canvas, start: Box, end: Box, progress: float) -> None:
        """It goes from the focus's rank to the one that it held before."""
        x, y = start.left + 28 + self._rank_width / 2, mix(start.top, end.top, progress)
        ring = around((x, y + start.height / 2), self._rank_width + 28, 58)
        canvas.box(ring, self._stage.style.palette.accent, radius=29, stroke=6)

    def _draw_dates(self, canvas: Canvas, progress: float) -> None:
        """The date that the figures belong to is bright. On the way, neither is."""
        palette, (earlier, leaving, now) = self._stage.style.palette, self._dates
        x, y = self._stage.box.left, self._top - _DATE_HEIGHT * 0.6
        ink = palette.text.towards(palette.muted, clamp(10 * progress))
        write(canvas, leaving if progress else earlier, (x, y), ink)
        at = x + leaving.width + 14, y
        write(canvas, now, at, palette.text, opacity=clamp(10 * progress - 9))

    def _draw_note(self, canvas: Canvas, note: Block, arrival: float) -> None:
        """An earlier place of the focus, across from the date."""
        accent, right = self._stage.style.palette.accent, self._stage.box.right
        pill = Box(right - note.width - 44, self._top - 72, right, self._top - _SPACING)
        with canvas.faded(arrival), canvas.moved(0, 20 * (1 - arrival)):
            canvas.box(pill.inset(2), accent, radius=_RADIUS - 4, stroke=4)
            write(canvas, note, pill.centre, accent, CENTRE)

    def _draw_words(self, row: _Row, ink: Colour, progress: float, canvas: Canvas) -> None:
        """The rank, the arrow and the name."""
        card = self._card(row, progress)
        style, standing, y = self._stage.style, row.standing, card.centre[1]
        previous, counted = _previous_rank(standing), ease(progress)
        rank = style.line(str(round(mix(previous, standing.rank, counted))), 46, weight=HEAVY)
        write(canvas, rank, (card.left + 28 + self._rank_width / 2, y), ink, CENTRE)
        x, arrival = card.left + self._rank_width + 56, clamp(4 * progress - 3)
        if climb := previous - standing.rank:
            colour = ink if standing.subject == self._focus else style.palette.trend(climb)
            with canvas.faded(arrival), canvas.moved(0, (1 - arrival) * (20 if climb > 0 else -20)):
                marks.triangle(canvas, (x, y), 22, climb, colour)
                write(canvas, style.line(str(abs(climb)), 32, weight=HEAVY), (x + 15, y), colour)
        elif self._arrow_width:
            canvas.line((x - 8, y), (x + 8, y), ink, 4, opacity=0.5 * arrival)
        write(canvas, row.name, (self._name_left, y), ink)

    def _draw_gains(
        self, canvas: Canvas, row: _Row, y: float, ink: Colour, counted: float, pulse: float
    ) -> None:
        latest = row.standing.gains[: -_GAINS - 1 : -1] if self._best_gain else ()
        for age, gain in enumerate(latest):
            at = self._gains_right - (age + 0.5) * _GAIN_PITCH, y
            radius = 10.5 * (1 + 0.25 * wave(pulse, 1 - age / _GAINS))
            if not age:
                radius *= counted + 0.5 * swell(counted)
            if gain > 0 and radius:
                canvas.circle(at, radius, ink, opacity=clamp(0.2 + 0.8 * gain / self._best_gain))
            elif radius > 2:
                canvas.circle(at, radius - 1, ink, opacity=0.5, stroke=2)

    def spot(self, time: float) -> Spot:
        card = self._card(self._rows[-1], self._clock.at(time))
        return Spot(card, _RADIUS, self._stage.style.palette.accent)

    def strongest_time(self, seconds: float) -> float:
        return self._clock.furthest(seconds + 2)


def _previous_rank(row: Standing) -> int:
    return row.previous_rank or row.rank


def _counters(
    stage: Stage, rows: list[Standing], focus: Standing, width: float
) -> list[Counter | None]:
    """Each counts from the row's previous value. A ranking has none."""
    values = [each for row in rows if row.value for each in (row.value.value, row.previous or 0)]
    main = focus.value.value if focus.value else 0

    def counter(value: Figure, previous: float | None) -> Counter:
        notation = Notation.shared(stage.style, stage.brief(value.format), values, main)
        start = value.value if previous is None else previous
        return Counter(stage.style, notation.figure(value.value), start / notation.unit, 52, width)

    return [counter(row.value, row.previous) if row.value else None for row in rows]


def _gaps(ranks: list[int]) -> list[int]:
    """The rows above which some places are left out."""
    return [
        row
        for row, (above, rank) in enumerate(itertools.pairwise(ranks), 1)
        if rank > above + ranks.count(above)
    ]


def _uncovered(card: Box, over: list[Box]) -> Box:
    """The part of a card that others do not hide as they pass."""
    top, bottom = card.top, card.bottom
    for other in over:
        if other.top <= card.top:
            top = max(top, other.bottom + _SPACING / 2)
        else:
            bottom = min(bottom, other.top - _SPACING / 2)
    return Box(card.left, top, card.right, max(top, bottom))


def _cue_of(stage: Stage, mark: Mark) -> float | None:
    """Its day comes first, since another date in the narration may have the same year."""
    day = stage.speech.said(write_date(mark.date, Cadence.DAY, stage.style.language, spoken=True))
    return day.start if day else stage.speech.cue_of(mark)


def _clock(stage: Stage, chart: Standings, name: str) -> Clock:
    """The headline tells the outcome, so the rows move early, unless the past is spoken first."""
    speech = stage.speech
    past = speech.mentions(chart.earlier_label)
    stops = [Stop(said, 0) for said in past]
    stops += [Stop(said, 1) for said in speech.mentions(chart.label)]
    named = speech.said(name)
    due = min(speech.landing(), named.end + 0.5 if named else 2.4, 2.4)
    if not past or past[0].start > speech.sentence_end(due):
        stops.append(Stop(Span(due, due), 1))
    return Clock(speech, stops, shortest=1, longest=1.8)
