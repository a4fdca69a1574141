"""Lays each subject's cells out by date."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from onetake.model.errors import InputError
from onetake.sources.reader.cadence import RECENT_DATES
from onetake.sources.reader.grid import Indexes, listed
from onetake.sources.reader.layout import Track
from onetake.sources.reader.market import split_ratios
from onetake.sources.reader.rows import DatedRows
from onetake.sources.reader.values import ValueReader


@dataclass(frozen=True)
class Observations:
    """One subject, date by date."""

    numbers: NDArray[np.float64]
    places: NDArray[np.int8]
    unit: str


class Observer:
    """A flaw in a recent row stops the run. An older one is left out, with a note."""

    def __init__(self, rows: DatedRows, reader: ValueReader) -> None:
        self._grid, self._reader = rows.grid, reader
        self.days, self._day_of = np.unique(rows.days, return_inverse=True)
        self._recent = self._day_of >= len(self.days) - RECENT_DATES
        self._left_out, self._first_flaw = 0, ""
        self._splits: list[str] = []

    @property
    def notes(self) -> list[str]:
        count = f"{self._left_out:,} old value{'s' * (self._left_out > 1)}"
        return [f"Left out {count}, as at {self._first_flaw}"] * bool(self._left_out) + self._splits

    def flaw(self, rows: Indexes, cause: str | NDArray[np.object_]) -> None:
        """`cause` is one for all of the rows, or one for each row of the grid."""
        if not rows.size:
            return
        row = int(rows[self._recent[rows].argmax()])
        message = f"{self._grid.place(row)}: {cause if isinstance(cause, str) else cause[row]}"
        if self._recent[row]:
            raise InputError(message)
        self._left_out += rows.size
        self._first_flaw = self._first_flaw or message

    def is_live(self, track: Track) -> bool:
        values, rows = self._reader.read(track.column), track.rows[self._recent[track.rows]]
        return bool((~np.isnan(values.numbers[rows]) | values.flaws[rows].astype(bool)).any())

    def observe(self, track: Track) -> Observations:
        values = self._reader.read(track.column)
        # At any age: to leave out every 1,234 and keep every 987 would make false records.
        if (ambiguous := track.rows[values.ambiguous[track.rows]]).size:
            raise InputError(f"{self._grid.place(ambiguous[0])}: {values.flaws[ambiguous[0]]}")
        self.flaw(track.rows[values.flaws[track.rows].astype(bool)], values.flaws)
        rows = track.rows[~np.isnan(values.numbers[track.rows])]

        unit, with_unit = "", rows[values.units[rows].astype(bool)]
        if with_unit.size:
            unit = values.units[with_unit[self._day_of[with_unit].argmax()]]
            others = with_unit[values.units[with_unit] != unit]
            self.flaw(others, f"a value is not in {unit}, as the latest is. Use one unit.")
            rows = np.setdiff1d(rows, others)

        numbers = self._by_day(track.column, rows)
        seconds = rows[numbers[self._day_of[rows]] != values.numbers[rows]]
        if seconds.size:
            day = self.days[self._day_of[seconds[self._recent[seconds].argmax()]]]
            self.flaw(
                seconds,
                f"{track.key} has a second value for {day}. Keep one row for each date, or tell "
                f"them apart with `by` or `where`. The columns are: {listed(self._grid.headings)}.",
            )
            numbers[self._day_of[seconds]] = np.nan
        places = np.zeros(len(self.days), np.int8)
        places[self._day_of[rows]] = values.places[rows]
        if track.adjusted is not None or track.splits is not None:
            self._adjust_for_splits(track, numbers)
        return Observations(numbers, places, unit)

    def _by_day(self, column: int | None, rows: Indexes) -> NDArray[np.float64]:
        """Of a date's rows, the first counts."""
        numbers = np.full(len(self.days), np.nan)
        if column is not None:
            days, first = np.unique(self._day_of[rows], return_index=True)
            numbers[days] = self._reader.read(column).numbers[rows[first]]
        return numbers

    def _adjust_for_splits(self, track: Track, numbers: NDArray[np.float64]) -> None:
        """Restates earlier prices in the shares of the last date."""
        priced = np.flatnonzero(numbers > 0)
        if len(priced) < 2:
            return
        # An open or a high can move otherwise than the adjusted close with no split.
        close = track.column if track.close is None else track.close
        columns = (close, track.adjusted, track.splits)
        ratios = split_ratios(*(self._by_day(each, track.rows)[priced] for each in columns))
        numbers[priced[:-1]] /= np.cumprod(ratios[::-1])[::-1][1:]
        if (splits := priced[ratios != 1]).size:
            days = listed(map(str, self.days[splits]))
            self._splits.append(f"{track.key}: earlier prices are adjusted for a split on {days}.")
