"""A stretch's average as a rule across a line, with an earlier average and the gap between them."""

from typing import NamedTuple

import numpy as np

from onetake.model.charts import Average
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.geometry import XY, Box
from onetake.studio.scenes.parts import marks
from onetake.studio.scenes.parts.drawing import Stage
from onetake.studio.scenes.parts.labels import Callout, Space
from onetake.studio.scenes.parts.motion import DONE, Span, mix
from onetake.studio.scenes.parts.scales import Scale

AVERAGES_GUTTER = 310
"""The room for their labels, to the left of the line."""
_RULE_SECONDS = 0.7


class _Rule(NamedTuple):
    y: float
    drawn: Span


class Averages:
    def __init__(self, stage: Stage, space: Space, average: Average, y: Scale) -> None:
        style, speech, palette = stage.style, stage.speech, stage.style.palette
        left = stage.box.left
        self._palette, self._left, self._right = palette, left, stage.box.right
        now, earlier, gap = average.now, average.earlier, average.gap
        landing = speech.landing(now.value)
        drawn = DONE if stage.opening else speech.move(landing - _RULE_SECONDS, landing)
        self._now, self._earlier = _Rule(y(now.value), drawn), None
        if earlier and gap:
            end = min(max(speech.cue(gap.value) or 0, landing + _RULE_SECONDS), speech.latest)
            self._earlier = _Rule(y(earlier.value), speech.move(end - _RULE_SECONDS, end))
        rules = [each for each in (self._now, self._earlier) if each]
        for rule in rules:
            space.add_line(np.array([(left, rule.y), (self._right, rule.y)]))
        self._labels: list[tuple[Callout | None, Span]] = []
        is_lower = bool(earlier and now.value < earlier.value)

        def label(text: str, at: XY, rule: _Rule, *, is_main: bool, below: bool) -> None:
            colour, size = (palette.accent, 56) if is_main else (palette.text, 42)
            callout = Callout.place(
                style, space, text, at, colour, size=size, filled=is_main, below=below, reach=20
            )
            arrival = DONE if rule.drawn is DONE else speech.arrival(rule.drawn.end - 0.2)
            self._labels.append((callout, arrival))

        label(now.text, (left + 60, self._now.y), self._now, is_main=True, below=is_lower)
        if self._earlier and earlier and gap:
            rule = self._earlier
            top, bottom = sorted((rule.y, self._now.y))
            space.add_shape(Box(self._right - 40, top, self._right, bottom))
            label(
                style.figure(gap),
                (self._right - 20, rule.y),
                rule,
                is_main=False,
                below=not is_lower,
            )
            label(earlier.text, (left + 60, rule.y), rule, is_main=False, below=not is_lower)
        self.moves = [*(rule.drawn for rule in rules), *(arrival for _, arrival in self._labels)]

    def draw(self, canvas: Canvas, time: float) -> None:
        palette, left, right = self._palette, self._left, self._right
        if drawn := self._now.drawn.smooth(time):
            canvas.line(
                (left, self._now.y), (mix(left, right, drawn), self._now.y), palette.accent, 6
            )
        if self._earlier and (drawn := self._earlier.drawn.smooth(time)):
            # It parts from the present average, so that the gap is seen to open.
            y = mix(self._now.y, self._earlier.y, drawn)
            canvas.line((left, y), (right, y), palette.text, 4, dash=(10, 12), opacity=drawn)
            marks.arrow(canvas, (right - 20, y), (right - 20, self._now.y), palette.text)
        for callout, arrival in self._labels:
            if callout:
                callout.draw(canvas, arrival.linear(time))
