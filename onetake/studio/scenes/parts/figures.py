"""Figures that are read against each other share one unit and one number of decimals."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from onetake.model.locale import rounded
from onetake.model.measure import Figure, Format
from onetake.studio.scenes.parts.style import Style

_SHORTENED_FROM = 1e6
_MOST_DIGITS = 6


class Notation(NamedTuple):
    format: Format
    unit: int = 1
    """Such as a million, for `1,305M` above `297M`."""

    @classmethod
    def shared(
        cls, style: Style, format: Format, values: Iterable[float], main: float
    ) -> "Notation":
        """`main` keeps three digits, and the smallest value two.

        The format stays as it is if one unit cannot hold them all.
        """
        sizes = [abs(value) for value in (main, *values) if value]
        if not format.compact or min(sizes, default=0) < _SHORTENED_FROM:
            return cls(format)
        least = _power(min(sizes))
        power = least // 3 * 3
        decimals = max(0, power + 1 - least, power + 2 - _power(main or max(sizes)))
        # Not every language has a word for each power of a thousand.
        word = re.fullmatch(r"1(\D+)", style.number(10**power, Format(compact=True)))
        if not word or _power(max(sizes)) - power + decimals >= _MOST_DIGITS:
            return cls(format)
        changes = {"suffix": word[1] + format.suffix, "decimals": decimals, "compact": False}
        return cls(format.model_copy(update=changes), 10**power)

    @classmethod
    def adding_up(cls, style: Style, before: Figure, after: Figure, change: Figure) -> "Notation":
        """With the decimals that a reader needs to get the change: 127.8M, 140.5M and +12.7M."""
        first = cls.shared(style, after.format, [before.value], after.value)
        stated = style.figure(change)
        for more in range(5):
            decimals = first.format.decimals + more
            start, end = (rounded(each.value / first.unit, decimals) for each in (before, after))
            format = first.format.model_copy(update={"decimals": decimals, "compact": False})
            if style.number(float((end - start) * first.unit), change.format) == stated:
                return cls(format, first.unit)
        return cls(after.format.model_copy(update={"compact": False}))

    def figure(self, value: float) -> Figure:
        return Figure(value=value / self.unit, format=self.format)


def _power(value: float) -> int:
    """Of ten, for the first digit."""
    return Decimal(value).adjusted()
