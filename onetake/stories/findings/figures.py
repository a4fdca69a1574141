"""A subject's figures: exact for the screen, and rounded for the ear."""

import math
import re
from dataclasses import dataclass

from onetake.model.locale import rounded, write_figure
from onetake.model.measure import Figure, Format, Measure
from onetake.stories.findings.english import is_plural, number, only
from onetake.stories.findings.series import Series

_SCALES = ((1e12, " trillion"), (1e9, " billion"), (1e6, " million"))
_MOST_DECIMALS = 14


def place_figure(rank: float) -> Figure:
    return Figure(value=rank, format=Format(prefix="#"))


def digits(value: float, decimals: int) -> str:
    """Without its sign or trailing zeros."""
    text = f"{abs(rounded(value, decimals)):,f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def decimals_for(value: float, significant: int) -> int:
    return significant - 1 - math.floor(math.log10(abs(value))) if value else 0


def percent(value: float, *, rough: bool = False) -> str:
    """`0.46%`, `33.9%`, `almost 20%`. One that shows as 19.97% is never called 20%."""
    size = abs(value)
    decimals = min(2, max(0, decimals_for(size, 2 if rough else 3)))
    if size < 0.005:
        return "less than 0.01%"
    shown = rounded(size, decimals)
    is_landmark = shown % (5 if decimals == 0 else 1) == 0
    return only(is_landmark and shown > rounded(size, 2), "almost ") + f"{digits(size, decimals)}%"


def multiple(ratio: float) -> tuple[str, int]:
    """A ratio of two or more, as a hedge and a whole number: `almost `, 5."""
    whole = round(ratio)
    if 0 <= ratio / whole - 1 < 0.02:
        return "", whole
    return ("almost ", whole) if 0 < whole - ratio < 0.25 else ("more than ", math.floor(ratio))


def fold(ratio: float) -> str:
    """`15-fold`, `more than fourfold`."""
    hedge, whole = multiple(ratio)
    return f"{hedge}{number(whole)}{only(whole > 10, '-')}fold"


def times(ratio: float) -> str:
    """`twice`, `almost five times`."""
    hedge, whole = multiple(ratio)
    return hedge + ("twice" if whole == 2 else f"{number(whole)} times")


@dataclass(frozen=True)
class Figures:
    series: Series

    @property
    def format(self) -> Format:
        return self.series.subject.format

    @property
    def measure(self) -> Measure:
        return self.series.subject.measure

    def exact(self, value: float) -> Figure:
        return Figure(value=value, format=self.format)

    @property
    def change_format(self) -> Format:
        """For `Series.changes`, once `scaled`."""
        if self.series.in_percent:
            return Format(suffix="%", decimals=2, signed=True)
        return self._difference_format

    @property
    def _difference_format(self) -> Format:
        if self.measure is Measure.YIELD:
            return Format(suffix=" bp", decimals=max(0, self.format.decimals - 2), signed=True)
        suffix = " pp" if self._is_percentage else self.format.suffix
        return self.format.model_copy(update={"signed": True, "suffix": suffix})

    @property
    def _is_percentage(self) -> bool:
        return self.format.suffix.strip() == "%"

    def scaled(self, difference: float) -> float:
        return round(difference * (100 if self.measure is Measure.YIELD else 1), 10)

    def difference(self, difference: float) -> Figure:
        return Figure(value=self.scaled(difference), format=self._difference_format)

    def is_relative(self, before: float, after: float) -> bool:
        """Whether this change is told in percent. From 2 to 6 of something is not."""
        if min(before, after) <= 0:
            return False
        if self.measure is Measure.AMOUNT:
            return not self.series.is_sparse and (before >= 20 or self.series.in_percent)
        return self.measure is Measure.PRICE

    def change(self, before: float, after: float) -> Figure:
        if not self.is_relative(before, after):
            return self.difference(after - before)
        size = round((after / before - 1) * 100, 10)
        decimals = 2 if abs(size) < 10 else 1 if abs(size) < 100 else 0
        if decimals == 1 and rounded(size, 1) % 1 == 0 and abs(rounded(size, 1)) > abs(size):
            decimals = 2  # 11.98% is not 12.0%.
        if decimals == 2 and rounded(size, 2) == rounded(size, 1):
            decimals = 1
        return Figure(value=size, format=Format(suffix="%", decimals=decimals, signed=True))

    def shown_change(self, before: float, after: float) -> Figure:
        """As `way` tells it: a large rise is a multiple."""
        if self.is_relative(before, after) and after >= 4 * before:
            ratio = after / before
            return Figure(value=ratio, format=Format(suffix="×", decimals=int(ratio < 10)))
        return self.change(before, after)

    def level(self, value: float, *beside: float) -> str:
        """`2,386`, `140 million`. It keeps the digits that tell it from the values `beside` it."""
        size = abs(value)
        scale, word = next((each for each in _SCALES if size >= each[0]), (1.0, ""))
        decimals = self.format.decimals
        if word:
            decimals = max(0, decimals_for(size / scale, 3))
        elif size >= 1000:
            decimals = 0
        elif self.measure is Measure.PRICE and size < 1:
            decimals = min(decimals, decimals_for(size, 4))
        others = [other / scale for other in beside if other != value]
        while decimals < _MOST_DECIMALS and any(
            rounded(other, decimals) == rounded(value / scale, decimals) for other in others
        ):
            decimals += 1
        written = digits(size / scale, decimals)
        if self.measure is Measure.PRICE and not word and ("." in written or self.format.prefix):
            written = write_figure(size, Format(decimals=decimals), "en")
        if written + word == "1" and is_plural(self._unit("1").strip()):
            written = "1.0"
        sign = only(rounded(value / scale, decimals) < 0, "−")
        return f"{sign}{self.format.prefix}{written}{word}{self._unit(written + word)}"

    def _unit(self, written: str) -> str:
        """`1 point`, but `1 bps`."""
        unit = self.format.suffix
        is_plural_word = re.fullmatch(r" [a-z]{2,}[^sieh]s| [a-z]{2,}[^ih]es", unit)
        return unit.removesuffix("s") if written == "1" and is_plural_word else unit

    def gap(self, difference: float) -> str:
        """The size of a difference: `7 basis points`, `one point`, `2.5 °C`."""
        size = abs(self.scaled(difference))
        if self.measure is Measure.YIELD:
            written = digits(size, max(1, decimals_for(size, 1)))
            return f"{written} basis point{only(written != '1', 's')}"
        if self._is_percentage:
            written = digits(size, max(self.format.decimals, decimals_for(size, 1)))
            return f"{written} percentage point{only(written != '1', 's')}"
        if 1e5 <= size < 1e6 and (rough := float(f"{size:.3g}")) != size:
            return f"about {self.level(rough)}"
        written = self.level(size, 0)
        count = re.fullmatch(r"(\d|10)( [a-z]{4,})", written)
        return number(int(count[1])) + count[2] if count else written

    def size(self, before: float, after: float, *, rough: bool = False) -> str:
        if self.is_relative(before, after):
            return percent(self.change(before, after).value, rough=rough)
        return self.gap(after - before)

    def way(self, before: float, after: float, *, rough: bool = False) -> str:
        """`down 0.46%`, `up 15-fold`, `unchanged`."""
        if before == after:
            return "unchanged"
        if self.is_relative(before, after) and after >= 4 * before:
            return f"up {fold(after / before)}"
        return f"{'up' if after > before else 'down'} {self.size(before, after, rough=rough)}"

    def went(self, before: float, after: float, *, rough: bool = False, verb: str = "") -> str:
        """`fell 0.46%`, `more than doubled`, `rose from 4.4% to 4.5%`."""
        if before == after:
            return "held steady"
        grows = self.measure is Measure.AMOUNT and self.series.trends
        verb = verb or ("fell" if after < before else "grew" if grows else "rose")
        if self.measure is Measure.RATE:
            return f"{verb} {self.journey(before, after)}"
        if self.is_relative(before, after) and after >= 2 * before:
            hedge, whole = multiple(after / before)
            word = {2: "doubled", 3: "tripled"}.get(whole)
            return hedge + word if word else f"{verb} {fold(after / before)}"
        return f"{verb} {self.size(before, after, rough=rough)}"

    def journey(self, before: float, after: float) -> str:
        """`from 1,437 to 21,933 GWh`."""
        start = self.level(before, after)
        if not self._is_percentage and not self.format.prefix:
            start = start.removesuffix(self.format.suffix)
        return f"from {start} to {self.level(after, before)}"
