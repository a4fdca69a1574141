"""Easing, and the timing of one movement."""

import bisect
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onetake.studio.drawing.geometry import Box
from onetake.studio.scenes.parts.layout import clamp

Array = NDArray[np.float64]
_PAUSE_SECONDS, _PULSE_SECONDS = 0.7, 1.5


class Span(NamedTuple):
    """Seconds from the start of a scene. Each method gives the progress at a time, from 0 to 1."""

    start: float
    end: float

    def linear(self, time: float) -> float:
        if time >= self.end:
            return 1
        return 0 if time <= self.start else (time - self.start) / (self.end - self.start)

    def out(self, time: float) -> float:
        """Starts fast and settles: for what arrives."""
        return ease_out(self.linear(time))

    def smooth(self, time: float) -> float:
        """Starts and ends gently: for what changes place."""
        return ease(self.linear(time))

    def steady(self, time: float) -> float:
        """Nearly even: for time passing along an axis."""
        return mix(self.linear(time), self.smooth(time), 0.4)

    def then(self, seconds: float) -> "Span":
        return Span(self.end, self.end + seconds)

    def part(self, start: float, end: float) -> "Span":
        return Span(mix(*self, start), mix(*self, end))

    def staggered(self, index: int, count: int, overlap: float = 0.5) -> "Span":
        """The turn of one of several things. Each takes the share `overlap` of the whole."""
        start = (1 - overlap) * (index / (count - 1) if count > 1 else 1)
        return self.part(start, start + overlap)


DONE = Span(-2, -1)
"""A movement that is over before the scene begins."""


class Journey:
    """A position that only goes forward, and passes given places at given times."""

    def __init__(self, span: Span, start: float, end: float) -> None:
        self.span = span
        self._times, self._places = [span.start, span.end], [start, end]

    @classmethod
    def by_way_of(
        cls, span: Span, start: float, end: float, place: float, time: float
    ) -> "Journey":
        """Passes one place near a time. It ends early if the rest would be very slow."""
        share, seconds = Span(start, end).linear(place), span.end - span.start
        time = clamp(time, *span.part(0.65 * share, 0.7 + 0.3 * share))
        finish = min(span.end, time + max(0.8, 1.5 * (1 - share) * seconds)) if share < 1 else time
        journey = cls(Span(span.start, finish), start, end)
        journey.pass_through(place, time)
        return journey

    def pass_through(self, place: float, time: float) -> None:
        """Keeps as near that time as it can without rushing either side of it."""
        after = bisect.bisect(self._places, place)
        if 0 < after < len(self._places) and place > self._places[after - 1]:
            leg = Span(*self._times[after - 1 : after + 1])
            share = Span(*self._places[after - 1 : after + 1]).linear(place)
            self._times.insert(after, clamp(time, *leg.part(0.3 * share, 0.7 + 0.3 * share)))
            self._places.insert(after, place)

    def at(self, time: float) -> float:
        if time >= self.span.end:
            return self._places[-1]
        leg = max(1, bisect.bisect(self._times, time))
        progress = Span(*self._times[leg - 1 : leg + 1]).steady(time)
        return mix(self._places[leg - 1], self._places[leg], progress)

    def reaches(self, place: float) -> float:
        return float(np.interp(place, self._places, self._times))


def ease(progress: float) -> float:
    return progress * progress * (3 - 2 * progress)


def ease_out(progress: float) -> float:
    return 1 - (1 - progress) ** 3


def overshoot(progress: float) -> float:
    """Goes a little past 1 and comes back."""
    return 1 + 2.4 * (progress - 1) ** 3 + 1.4 * (progress - 1) ** 2


def swell(progress: float) -> float:
    """From 0 up to 1 and back."""
    return math.sin(math.pi * progress) ** 2 if 0 < progress < 1 else 0


def wave(progress: float, place: float, width: float = 0.35) -> float:
    """A swell that travels over places from 0 to 1."""
    return swell((progress * (1 + width) - place) / width)


def mix(start: float, end: float, progress: float) -> float:
    return end if progress == 1 else start + (end - start) * progress


def mix_boxes(start: Box, end: Box, progress: float) -> Box:
    return Box(*(mix(a, b, progress) for a, b in zip(start, end, strict=True)))


def smoothed(frames: Array, reach: int) -> Array:
    """Turns each jump in a column into a glide of `reach` frames either side."""
    weights = np.hanning(2 * reach + 3)[1:-1]
    padded = np.pad(frames, ((reach, reach), (0, 0)), mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, len(weights), axis=0)
    return np.asarray(windows @ (weights / weights.sum())).round(4)


def uncovered(places: list[float], clearance: float) -> list[float]:
    """Opacities for labels that pass each other: each fades while a later one is over it."""
    gaps = (
        min((abs(place - other) for other in places[index + 1 :]), default=math.inf)
        for index, place in enumerate(places)
    )
    return [clamp((gap / clearance - 0.85) / 0.15) for gap in gaps]


def pulses(moves: Sequence[Span], seconds: float) -> list[Span]:
    """When to stress the subject again, so that a picture at rest does not stand still for long."""
    found, still_from = [], 0.0
    for move in (*sorted(moves), Span(seconds, seconds)):
        while (start := still_from + _PAUSE_SECONDS) + 0.6 * _PULSE_SECONDS <= move.start:
            still_from = min(start + _PULSE_SECONDS, move.start)
            found.append(Span(start, still_from))
        still_from = max(still_from, move.end)
    return found
