"""One subject's values, and the traits that decide what may be said about them."""

import datetime as dt
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from onetake.model.measure import Cadence, Measure, Subject

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
Dates = NDArray[np.datetime64]

DAYS = {
    Cadence.DAY: 1.0,
    Cadence.WEEK: 7.0,
    Cadence.MONTH: 30.44,
    Cadence.QUARTER: 91.31,
    Cadence.YEAR: 365.25,
}
MONTHS = {Cadence.MONTH: 1, Cadence.QUARTER: 3, Cadence.YEAR: 12}
_LONGEST_HOLIDAY = 5
_LONGEST_CLOSURE = 7


@dataclass(frozen=True)
class Series:
    """Oldest first, without gaps. An array about steps has the step to each row at that row."""

    subject: Subject
    cadence: Cadence
    dates: Dates
    values: Floats
    table_dates: Dates
    """Every date of its table, including those on which only other subjects have a value."""

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | Flags) -> "Series":
        return replace(self, dates=self.dates[rows], values=self.values[rows])

    @property
    def last(self) -> int:
        return len(self) - 1

    @property
    def value(self) -> float:
        return float(self.values[-1])

    def date(self, row: int = -1) -> dt.date:
        date: dt.date = self.dates[row].item()
        return date

    def row_at(self, date: dt.date) -> int:
        """The last row on or before the date, or -1."""
        return int(np.searchsorted(self.dates, np.datetime64(date), "right")) - 1

    def row_near(self, date: dt.date) -> int | None:
        """The row that was current on the date, unless the data has a hole there."""
        row = self.row_at(date)
        if row < 0:
            return None
        if self.cadence in MONTHS:
            is_current = (
                np.datetime64(date, "M").astype(int) - self.months[row] < MONTHS[self.cadence]
            )
        else:
            slack = _LONGEST_HOLIDAY if self.cadence is Cadence.DAY else 6
            is_current = (date - self.date(row)).days <= slack
        return row if is_current else None

    def row_on(self, date: dt.date) -> int | None:
        row = self.row_at(date)
        return row if row >= 0 and self.date(row) == date else None

    def days_since(self, row: int) -> int:
        return (self.date() - self.date(row)).days

    @cached_property
    def months(self) -> Rows:
        """Counted from January 1970."""
        return self.dates.astype("datetime64[M]").astype(np.intp)

    @cached_property
    def departures(self) -> Floats:
        """How far each value is from the average of its month of the year."""
        months = self.months % 12
        means = np.bincount(months, self.values) / np.maximum(np.bincount(months), 1)
        return np.round(self.values - means[months], 9)

    @cached_property
    def intervals(self) -> Rows:
        """Days since the row before."""
        return np.diff(self.dates, prepend=self.dates[:1]).astype(np.intp)

    @cached_property
    def stride(self) -> int:
        """Periods from one row to the next: 5 for five-yearly rows."""
        if self.cadence is Cadence.DAY or len(self) < 3:
            return 1
        return max(1, round(np.quantile(self.intervals[1:], 0.25) / DAYS[self.cadence]))

    @property
    def row_days(self) -> float:
        return DAYS[self.cadence] * self.stride

    @cached_property
    def open_days(self) -> list[bool]:
        """From Monday to Sunday, whether it usually has a row. A stray row does not count."""
        if self.cadence is not Cadence.DAY:
            return [True] * 7
        counts = np.bincount((self.dates.astype(np.intp) + 3) % 7, minlength=7)
        usual = counts > counts.max() / 3
        if len(self) >= 28 and usual.sum() >= 5:
            return [bool(each) for each in usual]
        return [True] * 5 + [bool(counts[:5].sum() <= 0.8 * len(self))] * 2

    @cached_property
    def rests_at_weekends(self) -> bool:
        return not any(self.open_days[5:])

    @property
    def has_sessions(self) -> bool:
        return self.rests_at_weekends and self.subject.measure in (Measure.PRICE, Measure.YIELD)

    @cached_property
    def joined(self) -> Flags:
        """Steps of one period. Where it closes each week, a day with no row at all is a holiday."""
        if all(self.open_days):
            return (self.intervals > 0) & (self.intervals <= self.row_days * 1.45)
        weekdays = self.table_dates[np.is_busday(self.table_dates, self.open_days)]
        passed = np.searchsorted(weekdays, self.dates, "left")
        passed[1:] -= np.searchsorted(weekdays, self.dates[:-1], "right")
        joined: Flags = (self.intervals > 0) & (self.intervals <= _LONGEST_HOLIDAY) & (passed == 0)
        return joined

    @cached_property
    def counted(self) -> Flags:
        """Steps that a period's change is compared with. A market may close for a week."""
        if self.rests_at_weekends:
            return (self.intervals > 0) & (self.intervals <= _LONGEST_CLOSURE)
        return self.joined

    def has_holes(self, since: int) -> bool:
        """Whether enough is missing after this row to hide a higher or a lower value."""
        intervals = self.intervals[since + 1 :]
        return bool(intervals[~self.counted[since + 1 :]].sum() > 0.1 * intervals.sum())

    @cached_property
    def in_percent(self) -> bool:
        """Whether its changes are compared in percent, and not as differences."""
        measure = self.subject.measure
        return measure is Measure.PRICE or (measure is Measure.AMOUNT and self.values.min() > 0)

    def change(self, before: Floats, after: Floats) -> Floats:
        """Rounded, so that binary fractions break no tie. NaN where percent means nothing."""
        if not self.in_percent:
            return np.round(after - before, 10)
        before = np.where((before > 0) & (after > 0), before, np.nan)
        return np.round((after / before - 1) * 100, 10)

    def change_between(self, start: int, end: int = -1) -> float:
        return float(self.change(self.values[[start]], self.values[[end]])[0])

    @cached_property
    def changes(self) -> Floats:
        """Each period's change. NaN for the first row and after a gap."""
        return np.where(self.counted, self.change(np.roll(self.values, 1), self.values), np.nan)

    @cached_property
    def signs(self) -> Floats:
        """Each step's direction. 0 for no change, for the first row and after a gap."""
        return np.where(self.joined, np.sign(np.diff(self.values, prepend=self.values[0])), 0)

    @cached_property
    def usual_change(self) -> float:
        sizes = np.abs(self.changes[~np.isnan(self.changes)])
        return float(sizes.mean()) if len(sizes) else 0.0

    @cached_property
    def is_sparse(self) -> bool:
        """Often zero, as rain is."""
        zeros = int((self.values == 0).sum())
        if self.subject.measure not in (Measure.AMOUNT, Measure.LEVEL) or self.is_cumulative:
            return False
        return zeros >= max(2, 0.2 * len(self)) and bool(self.values.min() == 0)

    @cached_property
    def is_cumulative(self) -> bool:
        """It only adds up, as league points do, so a new high is no news."""
        if self.subject.measure not in (Measure.AMOUNT, Measure.LEVEL) or self.is_temperature:
            return False
        falls = int((np.diff(self.values) < 0).sum())
        return len(self) > 1 and falls <= len(self) // 100 and bool(self.values.min() >= 0)

    @property
    def is_temperature(self) -> bool:
        return self.subject.format.suffix.strip() in ("°C", "°F")

    @cached_property
    def is_seasonal(self) -> bool:
        """A month is more like the same month a year ago than like the one six months ago."""
        if self.cadence is Cadence.YEAR or self.subject.measure in (Measure.PRICE, Measure.YIELD):
            return False
        if self.is_temperature:
            return True
        months = self.months - self.months[0]
        if months[-1] < 23 or self.is_cumulative:
            return False
        counts = np.bincount(months)
        means = np.bincount(months, self.values) / np.where(counts, counts, np.nan)
        return _distance(means, 12) < 0.8 * _distance(means, 6)

    @cached_property
    def has_weekly_cycle(self) -> bool:
        """A day is more like the same day a week ago than like yesterday."""
        is_market = self.subject.measure in (Measure.PRICE, Measure.YIELD)
        if self.cadence is not Cadence.DAY or is_market or len(self) < 28:
            return False
        days = (self.dates - self.dates[0]).astype(np.intp)
        by_day = np.full(days[-1] + 1, np.nan)
        by_day[days] = self.values
        return _distance(by_day, 7) < 0.7 * _distance(self.values, 1)

    @cached_property
    def trends(self) -> bool:
        """It stays near where it was, as a price does and the wind does not."""
        if self.subject.measure in (Measure.PRICE, Measure.YIELD) or self.is_cumulative:
            return True
        if self.is_seasonal or self.is_sparse or self.has_weekly_cycle:
            return False
        spread = np.abs(self.values - self.values.mean()).mean()
        return len(self) < 12 or bool(_distance(self.values, 1) < 0.9 * spread)


def _distance(values: Floats, lag: int) -> float:
    """The mean difference between values that many rows apart."""
    differences = np.abs(values[lag:] - values[:-lag])
    differences = differences[~np.isnan(differences)]
    return float(differences.mean()) if len(differences) else np.nan


def last_where(flags: Flags) -> int | None:
    rows = np.flatnonzero(flags)
    return int(rows[-1]) if len(rows) else None


def last_highest(values: Floats) -> int:
    """The row of the highest value, and the latest of them if they tie."""
    return len(values) - 1 - int(np.nanargmax(values[::-1]))


def run_lengths(flags: Flags) -> Rows:
    """For each row, how many rows in a row are flagged, up to and including it."""
    rows = np.arange(len(flags))
    return rows - np.maximum.accumulate(np.where(flags, -1, rows))
