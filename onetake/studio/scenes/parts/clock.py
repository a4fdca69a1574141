"""Keeps a chart at each date for as long as the narration speaks of it."""

import bisect
from collections.abc import Iterable
from typing import NamedTuple

from onetake.studio.scenes.parts.layout import clamp
from onetake.studio.scenes.parts.motion import DONE, Span, mix
from onetake.studio.scenes.parts.speech import Speech

_QUICKEST = 0.7
"""Seconds for a step back, or a short step forward."""


class Stop(NamedTuple):
    said: Span
    place: float
    """From 0 at the chart's first date to 1 at its last."""


class _Leg(NamedTuple):
    span: Span
    start: float
    end: float


class Clock:
    """It reaches a date as it is spoken, and leaves when that sentence is over."""

    def __init__(
        self,
        speech: Speech,
        stops: Iterable[Stop],
        *,
        shortest: float,
        longest: float,
        outcome: float = 1,
    ) -> None:
        """All the dates take from `shortest` to `longest` seconds, if the scene has the time.

        The place `outcome` proves the headline, so it is reached even if it is never spoken.
        """
        place = float(speech.continued)
        self._legs = [_Leg(DONE, place, place)]
        # It must not leave before `held`, and should not before `free`.
        held = free = speech.first

        def go(to: float, due: Span) -> None:
            start = self._legs[-1].end
            least = max(_QUICKEST, shortest * (to - start))
            most = longest if to > start else least
            end = min(max(clamp(free + least, *due), held + least), speech.latest)
            begin = max(clamp(free, end - most, end - least), self._legs[-1].span.end, speech.first)
            self._legs.append(_Leg(Span(min(begin, end), end), start, to))

        for said, place in sorted(stops):
            if place != self._legs[-1].end:
                go(place, said.part(0.4, 1))
            held = max(said.end, self._legs[-1].span.end)
            free = max(held, speech.sentence_end(said.end))
        has_time = speech.latest - free >= shortest
        if self._legs[-1].end < 1 and (has_time or max(leg.end for leg in self._legs) < outcome):
            go(1, Span(speech.latest, speech.latest))
        self.moves = [leg.span for leg in self._legs]

    def at(self, time: float) -> float:
        leg = self._legs[bisect.bisect(self.moves, time, key=lambda span: span.start) - 1]
        return mix(leg.start, leg.end, leg.span.steady(time))

    def furthest(self, seconds: float) -> float:
        """The last moment at which it stands at its latest date, in a scene of that length."""
        leaves = [*(span.start for span in self.moves[1:]), seconds]
        return max(zip((leg.end for leg in self._legs), leaves, strict=True))[1]
