"""From values and dates to pixels, with round ticks."""

import datetime as dt
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from onetake.model.measure import Cadence, Figure, Format
from onetake.studio.scenes.parts.figures import Notation
from onetake.studio.scenes.parts.motion import Array, mix
from onetake.studio.scenes.parts.style import Style


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    end: float
    """The pixels of `low` and `high`."""

    @classmethod
    def over(cls, values: Iterable[float], start: float, end: float) -> "Scale":
        """Holds all the values. If they are all alike, they lie in the middle."""
        known = [value for value in values if not math.isnan(value)] or [0]
        low, high = float(min(known)), float(max(known))
        if high - low <= abs(high) * 1e-9:
            margin = abs(high) / 10 or 1
            low, high = low - margin, high + margin
        return cls(low, high, start, end)

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def each(self, values: Array) -> Array:
        return self.start + (values - self.low) / (self.high - self.low) * (self.end - self.start)

    def towards(self, other: "Scale", progress: float) -> "Scale":
        """A zoom at an even pace: the range shrinks by the same factor in each frame."""
        ratio = (other.high - other.low) / (self.high - self.low)
        if abs(ratio - 1) > 1e-6:
            progress = (ratio**progress - 1) / (ratio - 1)
        return Scale(
            *(
                mix(a, b, progress)
                for a, b in zip(vars(self).values(), vars(other).values(), strict=True)
            )
        )


def as_array(values: Sequence[float | None]) -> Array:
    """A gap is NaN."""
    return np.array(values, dtype=np.float64)


def as_days(dates: Sequence[dt.date]) -> Array:
    return as_array([date.toordinal() for date in dates])


def value_ticks(
    style: Style, scale: Scale, format: Format, most: int = 4
) -> list[tuple[float, str]]:
    """Round values, lowest first. Only the last is given a unit that is a word."""
    rough = (scale.high - scale.low) / most
    power = math.floor(math.log10(rough))
    step = next(size for each in (1, 2, 5, 10) if (size := each * 10.0**power) >= rough)
    counts = range(math.ceil(scale.low / step - 1e-9), math.floor(scale.high / step + 1e-9) + 1)
    largest = max(abs(scale.low), abs(scale.high))
    # A shortened figure has one decimal, which must be enough to tell the ticks apart.
    compact = step >= 1000 ** math.floor(math.log10(largest) / 3) / 10
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    full = format.model_copy(update={"decimals": decimals, "compact": compact})
    bare = full.model_copy(update={"suffix": ""}) if format.suffix.startswith(" ") else full
    ticks = []
    for count in counts:
        # Under 1.2M stands 0.8M, and not 800,000.
        notation = Notation.shared(style, full if count == counts[-1] else bare, [], largest)
        figure = notation.figure(count * step)
        if notation.unit > 1:
            places = {"decimals": int(step < notation.unit)}
            figure = Figure(value=figure.value, format=figure.format.model_copy(update=places))
        ticks.append((count * step, style.figure(figure) if count else "0"))
    return ticks


def date_ticks(
    style: Style, first: dt.date, last: dt.date, cadence: Cadence
) -> list[tuple[dt.date, str]]:
    """Both ends, then the starts of round years or of months between them."""
    years, days = last.year - first.year, (last - first).days
    if days > 4 * 365:
        cadence = Cadence.YEAR
    elif days > 300 and cadence in (Cadence.DAY, Cadence.WEEK):
        cadence = Cadence.MONTH
    ends = [
        (date, style.date(date, cadence, year=years > 0)) for date in sorted({first, last})[::-1]
    ]
    if cadence in (Cadence.DAY, Cadence.WEEK):
        months = (dt.date(y, m, 1) for y in {first.year, last.year} for m in range(1, 13))
        between = sorted(each for each in months if first < each < last)
        return ends + [(each, style.date(each, cadence)) for each in between[:: 1 + days // 150]]
    step = next(each for each in (1, 2, 5, 10, 20, 50, 100, 500, 5000) if years / each <= 4)
    between = [dt.date(y, 1, 1) for y in range(first.year + 1, last.year + 1) if y % step == 0]
    return ends + [(each, style.date(each, cadence, year=True)) for each in between if each < last]
