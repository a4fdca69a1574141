"""Before and after. The second bar starts level with the first, then gains or loses a slice."""

from onetake.model.charts import Bars
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import Box
from onetake.studio.drawing.typeface import HEAVY
from onetake.studio.drawing.typesetting import CENTRE
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Drawing, Spot, Stage
from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import mix, swell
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
        width = (box.width - _GAP) / 2
        self._lanes = box._replace(right=box.left + width), box._replace(left=box.right - width)
        self._labels = [
            style.name(text, 40, width, _LABEL_HEIGHT - 8)
            for text in (chart.before_label, chart.after_label)
        ]
        self._value = Counter(style, chart.after, self._before, 92, width - 48)
        self._first = style.line(
            style.figure(chart.before), self._value.final.size, width - 48, HEAVY
        )
        self._unknown = style.line("?", self._value.final.size, weight=HEAVY)
        self._difference = Counter(style, chart.difference, 0, 96, width)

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
        self._entrance = stage.entrance()
        spoken = (
            chart.after if stage.speech.cue(chart.difference.value) is None else chart.difference
        )
        self._change = stage.speech.run_up(spoken.value, 4 if stage.opening else 2.2)
        self.moves = [self._entrance, self._change]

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
        canvas.box(first, palette.text, radius=_RADIUS, opacity=0.2)
        canvas.box(second, palette.accent, radius=_RADIUS)
        marks.sheen(canvas, second, _RADIUS, pulse)
        colour, piece = palette.trend(self._after - self._before), self._bar(1, before, now)
        top, radius = min(second.top, piece.top), min(_RADIUS, piece.height / 2)
        if progress and not second.contains(piece):
            # What is lost comes away from the bar.
            lift = (8 * progress + 12 * swell(pulse)) * (1 if before > 0 else -1)
            canvas.box(piece.moved(0, -lift), colour, radius=radius, opacity=0.3)
            canvas.box(piece.moved(0, -lift).inset(1.5), colour, radius=radius, stroke=3)
            top -= 8 * progress
        elif progress:
            level = (second.left + 6, self._y(before)), (second.right - 6, self._y(before))
            canvas.line(*level, palette.on(palette.accent), 4, dash=(10, 12), opacity=progress)

        with canvas.faded(self._entrance.linear(time) ** 2):
            y = first.top + (min(78, first.height / 2) if self._inside[0] else -56)
            write(canvas, self._first, (first.centre[0], y), palette.text, CENTRE)
            if self._inside[1] and second.height > 0.8 * _FIGURE_HEIGHT:
                # It keeps below the line of the earlier level until there is room above it.
                gain = self._y(self._before) - self._y(self._after)
                edge = (
                    self._y(before)
                    if 0 < gain < _FIGURE_HEIGHT + 10 and self._inside[0]
                    else second.top
                )
                y, ink = edge + min(78, (second.bottom - edge) / 2), palette.on(palette.accent)
            else:
                y, ink, top = top - 56, palette.text, top - _FIGURE_HEIGHT + 20
            figure = self._value.at(progress) if progress else self._unknown
            write(canvas, figure, (second.centre[0], y), ink, CENTRE)
        if progress:
            at = second.centre[0], max(top - 62, self._stage.box.top + 40)
            write(canvas, self._difference.at(progress), at, colour, CENTRE, clamp(5 * progress))
        for lane, label, ink in zip(
            self._lanes, self._labels, (palette.muted, palette.text), strict=True
        ):
            write(canvas, label, (lane.centre[0], lane.bottom - _LABEL_HEIGHT / 2 + 4), ink, CENTRE)

    def spot(self, time: float) -> Spot:
        return Spot(
            self._bar(1, 0, self._levels(time)[1]), _RADIUS, self._stage.style.palette.accent
        )
