"""Before and after. The second bar starts level with the first, then gains or loses a slice."""

from onetake.model.charts import Bars
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import CENTRE
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.figures import Notation
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import DONE, Span, mix, swell
from onetake.studio.scenes.parts.scales import Scale
from onetake.studio.scenes.parts.style import Counter, write

_GAP = 44
_RADIUS = 20
_FIGURE_HEIGHT = 130
_LABEL_HEIGHT = 76


class BarsScene(Drawing):
    def __init__(self, stage: Stage, chart: Bars) -> None:
        style, box = stage.style, stage.box
        self._stage, self._before, self._after = stage, chart.before.value, chart.after.value
        self._is_rival = chart.rival
        # A lead over a rival is neither a rise nor a fall.
        trend = style.palette.trend(self._after - self._before)
        self._colour = style.palette.accent if chart.rival else trend
        width = (box.width - _GAP) / 2
        self._lanes = box._replace(right=box.left + width), box._replace(left=box.right - width)
        self._labels = [
            style.name(text, 44, width, _LABEL_HEIGHT - 8)
            for text in (chart.before_label, chart.after_label)
        ]
        notation = Notation.adding_up(style, chart.before, chart.after, chart.difference)
        before, after = notation.figure(self._before), notation.figure(self._after)
        self._value = Counter(style, after, before.value, 92, width - 72)
        self._first = style.line(style.figure(before), self._value.final.size, width - 72, HEAVY)
        self._difference = style.line(style.figure(chart.difference), 96, width, HEAVY)

        def scale(room: float) -> Scale:
            return Scale.over(
                [0, self._before, self._after], box.bottom - _LABEL_HEIGHT, box.top + room
            )

        self._y = y = scale(_FIGURE_HEIGHT)
        # A figure goes inside its bar if the bar stands up and is always tall enough.
        self._inside = [y(0) - y(each) > _FIGURE_HEIGHT for each in (self._before, self._after)]
        if not self._inside[1]:
            self._y = y = scale(2 * _FIGURE_HEIGHT - 16)
            self._inside[0] = y(0) - y(self._before) > _FIGURE_HEIGHT
        self._are_close = all(self._inside) and abs(y(self._before) - y(self._after)) < 140
        self._time(chart)

    def _time(self, chart: Bars) -> None:
        """Each of the three figures is shown or stressed as it is spoken."""
        speech = self._stage.speech
        before, after, difference = (
            speech.cue(each.value) for each in (chart.before, chart.after, chart.difference)
        )
        if before is None and (named := speech.said(chart.before_label)):
            before = named.start
        # The headline tells the outcome, so the bar does not wait long for its figure.
        end = clamp(min(filter(None, (after, difference, 2))), speech.earliest, speech.latest)
        self._entrance = self._stage.entrance()
        self._change = DONE if self._stage.opening else speech.move(speech.first, end)
        self._stress = (
            Span(after - 0.3, after + 0.9) if after and after > self._change.end else DONE
        )
        self._compared = speech.arrival(max(end, difference or (before or 0) + 0.4))
        self._recall = Span(before - 0.6, min(before + 1.2, speech.seconds)) if before else DONE
        self.moves = [self._entrance, self._change, self._stress, self._compared, self._recall]

    def _bar(self, lane: int, start: float, end: float) -> Box:
        top, bottom = sorted((self._y(start), self._y(end)))
        return self._lanes[lane]._replace(top=min(top, bottom - 4), bottom=bottom)

    def _levels(self, time: float) -> tuple[float, float]:
        """The first bar's value and the second's."""
        grown = mix(0.55, 1, self._entrance.out(time))
        now = mix(self._before, self._after, self._change.smooth(time))
        return self._before * grown, now * grown

    def draw(self, canvas: Canvas, time: float, pulse: float) -> None:
        palette, progress = self._stage.style.palette, self._change.smooth(time)
        before, now = self._levels(time)
        first, second = self._bar(0, 0, before), self._bar(1, 0, now)
        recall, colour = clamp(2 * swell(self._recall.linear(time))), self._colour
        if self._is_rival:
            canvas.box(first, palette.cool, radius=_RADIUS)
        else:
            canvas.box(first, palette.text, radius=_RADIUS, opacity=0.2)
        canvas.box(first.inset(-9), palette.text, radius=_RADIUS + 8, stroke=5, opacity=recall)
        canvas.box(second, palette.accent, radius=_RADIUS)
        marks.sheen(canvas, second, _RADIUS, pulse)
        piece = self._bar(1, before, now)
        top, radius = min(second.top, piece.top), min(_RADIUS, piece.height / 2)
        if progress and not second.contains(piece):
            # What is lost comes away from the bar. At rest it ends level with the first.
            gap, away = min(8, piece.height / 4), -1 if before > 0 else 1
            piece = (
                piece._replace(bottom=piece.bottom - gap)
                if before > 0
                else piece._replace(top=piece.top + gap)
            )
            piece = piece.moved(0, 12 * swell(pulse) * away)
            canvas.box(piece, colour, radius=radius, opacity=0.3)
            canvas.box(piece.inset(1.5), colour, radius=radius, stroke=3)
        elif progress:
            level = (second.left + 6, self._y(before)), (second.right - 6, self._y(before))
            canvas.line(*level, palette.on(palette.accent), 4, dash=(10, 12), opacity=progress)
        self._draw_texts(canvas, first, second, top, time)

    def _draw_texts(self, canvas: Canvas, first: Box, second: Box, top: float, time: float) -> None:
        """`top` is that of the second bar and any slice that it lost."""
        palette, colour, progress = (
            self._stage.style.palette,
            self._colour,
            self._change.smooth(time),
        )
        first_ink = palette.on(palette.cool) if self._is_rival else palette.text
        with canvas.faded(self._entrance.linear(time) ** 2):
            # Figures of much the same size stand side by side, under the lower top.
            lower = min(first, self._bar(1, 0, self._after), key=lambda bar: bar.height)
            if self._inside[0]:
                y = _within(lower if self._are_close else first)
            else:
                y, first_ink = first.top - 56, palette.text
            write(canvas, self._first, (first.centre[0], y), first_ink, CENTRE)
            if self._inside[1] and second.height > 0.8 * _FIGURE_HEIGHT:
                y, ink = _within(lower if self._are_close else second), palette.on(palette.accent)
            else:
                y, ink, top = top - 56, palette.text, top - _FIGURE_HEIGHT + 20
            figure, at = self._value.at(progress), (second.centre[0], y)
            with canvas.scaled(1 + 0.12 * swell(self._stress.linear(time)), at):
                write(canvas, figure, at, ink, CENTRE, clamp(5 * progress))
        arrival = self._compared.out(time) if progress == 1 else 0
        at = second.centre[0], max(top - 62, self._stage.box.top + 40)
        with canvas.scaled(mix(0.7, 1, arrival), at):
            write(canvas, self._difference, at, colour, CENTRE, arrival)
        inks = (palette.cool, colour) if self._is_rival else (palette.muted, palette.text)
        for lane, label, ink in zip(self._lanes, self._labels, inks, strict=True):
            write(canvas, label, (lane.centre[0], lane.bottom - _LABEL_HEIGHT / 2 + 6), ink, CENTRE)

    def spot(self, time: float) -> Spot:
        return Spot(
            self._bar(1, 0, self._levels(time)[1]), _RADIUS, self._stage.style.palette.accent
        )


def _within(bar: Box) -> float:
    """The height of a figure inside a bar."""
    return bar.top + min(78, bar.height / 2)
